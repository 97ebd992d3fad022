//! Takes a page out of its tab: the tree with its computed styles, and pictures.

use serde::Deserialize;
use serde_json::{Value, json};

use super::BrowserError;
use super::render::Picture;
use super::tab::Tab;

const MAX_FRAMES_READ: usize = 24;
const MAX_PICTURE_HEIGHT: f64 = 16_384.0;

/// `frames` pairs each frame with its parent, parents first.
pub async fn snapshot(tab: &Tab, frames: &[(String, String)]) -> Result<String, BrowserError> {
    // A frame's script cannot see into a frame of another origin, so each is taken alone and handed to its parent.
    for (frame, parent) in frames.iter().take(MAX_FRAMES_READ).rev() {
        if let Err(error @ (BrowserError::Lost | BrowserError::Crashed)) = hand_up(tab, frame, parent).await {
            return Err(error);
        }
    }
    take(tab, &tab.main_frame).await
}

async fn take(tab: &Tab, frame: &str) -> Result<String, BrowserError> {
    tab.evaluate(Some(&tab.world(frame).await?), "lectern.snapshot()").await?.ok_or(BrowserError::TooLarge)
}

async fn hand_up(tab: &Tab, frame: &str, parent: &str) -> Result<(), BrowserError> {
    let snapshot = take(tab, frame).await?;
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

pub async fn picture(tab: &Tab, whole_page: bool) -> Result<Picture, BrowserError> {
    #[derive(Deserialize)]
    struct Captured {
        data: String,
    }
    let mut request = json!({"format": "png", "optimizeForSpeed": true});
    let mut is_cropped = false;
    if whole_page {
        let metrics = tab.page.call("Page.getLayoutMetrics", json!({})).await?;
        let size = |field: &Value| field.as_f64().unwrap_or(1.0).max(1.0);
        let height = size(&metrics["cssContentSize"]["height"]);
        let width = size(&metrics["cssLayoutViewport"]["clientWidth"]);
        is_cropped = height > MAX_PICTURE_HEIGHT;
        request["clip"] = json!({"x": 0, "y": 0, "width": width, "height": height.min(MAX_PICTURE_HEIGHT), "scale": 1});
        request["captureBeyondViewport"] = true.into();
    }
    let captured: Captured = tab.page.call_for("Page.captureScreenshot", request).await?;
    Ok(Picture { base64: captured.data, is_cropped })
}
