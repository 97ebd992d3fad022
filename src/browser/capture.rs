//! Takes a page out of its tab: the tree with its computed styles, and pictures.

use serde::Deserialize;
use serde_json::json;

use super::BrowserError;
use super::render::Picture;
use super::tab::Tab;

pub const MAX_FRAMES_READ: usize = 64;
const MAX_PICTURE_WIDTH: f64 = 4_096.0;
const MAX_PICTURE_HEIGHT: f64 = 16_384.0;

/// `frames` pairs each frame with its parent, parents first. `lens` names one of `lectern.lenses`, or none.
pub async fn snapshot(tab: &Tab, frames: &[(String, String)], lens: &str) -> Result<String, BrowserError> {
    // A frame's script cannot see into a frame of another origin, so each is taken alone and handed to its parent.
    for (frame, parent) in frames.iter().take(MAX_FRAMES_READ).rev() {
        if let Err(error @ (BrowserError::Lost | BrowserError::Crashed)) = hand_up(tab, frame, parent, lens).await {
            return Err(error);
        }
    }
    take(tab, &tab.main_frame, lens).await
}

async fn take(tab: &Tab, frame: &str, lens: &str) -> Result<String, BrowserError> {
    tab.evaluate(Some(&tab.world(frame).await?), &format!("lectern.snapshot({lens:?})"))
        .await?
        .ok_or(BrowserError::TooLarge)
}

async fn hand_up(tab: &Tab, frame: &str, parent: &str, lens: &str) -> Result<(), BrowserError> {
    let snapshot = take(tab, frame, lens).await?;
    let owner = tab.page.call("DOM.getFrameOwner", json!({"frameId": frame})).await?;
    let in_parent = json!({"backendNodeId": owner["backendNodeId"], "executionContextId": tab.world(parent).await?});
    let element = tab.page.call("DOM.resolveNode", in_parent).await?;
    let call = json!({
        "objectId": element["object"]["objectId"],
        "functionDeclaration": "function (snapshot) { lectern.framed.set(this, snapshot); }",
        "arguments": [{"value": snapshot}],
    });
    tab.page.call("Runtime.callFunctionOn", call).await.map(drop)
}

#[derive(Clone, Copy)]
pub enum Area {
    Viewport,
    Page,
    /// Left, top, width and height in the viewport.
    Box([f64; 4]),
}

pub async fn picture(tab: &Tab, area: Area) -> Result<Picture, BrowserError> {
    #[derive(Deserialize)]
    struct Captured {
        data: String,
    }
    let mut request = json!({"format": "png", "optimizeForSpeed": true});
    let mut is_cropped = false;
    if !matches!(area, Area::Viewport) {
        let metrics = tab.page.call("Page.getLayoutMetrics", json!({})).await?;
        let view = |field| metrics["cssLayoutViewport"][field].as_f64().unwrap_or(0.0);
        let [x, y, width, height] = match area {
            Area::Box([left, top, width, height]) => [left + view("pageX"), top + view("pageY"), width, height],
            _ => [0.0, 0.0, view("clientWidth"), metrics["cssContentSize"]["height"].as_f64().unwrap_or(0.0)],
        };
        is_cropped = height > MAX_PICTURE_HEIGHT;
        let (width, height) = (width.clamp(1.0, MAX_PICTURE_WIDTH), height.clamp(1.0, MAX_PICTURE_HEIGHT));
        request["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": 1});
        request["captureBeyondViewport"] = (height > view("clientHeight") || width > view("clientWidth")).into();
    }
    let captured: Captured = tab.page.call_for("Page.captureScreenshot", request).await?;
    Ok(Picture { base64: captured.data, is_cropped })
}
