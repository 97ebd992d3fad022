//! Takes the tree of a page, with its frames and computed styles.

use crate::browser::driver::{Page, Realm};
use crate::browser::error::{BrowserError, Result};

pub const MAX_FRAMES_READ: usize = 64;
const HAND_UP: &str = "function (snapshot) { lectern.framed.set(this, snapshot); }";

/// In the form that [`Dom::from_snapshot`](crate::dom::Dom::from_snapshot) reads. `frames` pairs each frame with its
/// parent, parents first. `lens` names one of `lectern.lenses`, or none.
pub async fn snapshot(page: &dyn Page, frames: &[(String, String)], lens: &str) -> Result<String> {
    let expression = format!("lectern.snapshot({lens:?})");
    let take = async |frame: &str| {
        let json = page.evaluate(Realm::Isolated(frame), &expression).await?;
        json.and_then(|json| serde_json::from_str::<String>(json.get()).ok()).ok_or(BrowserError::TooLarge)
    };
    // A frame's script cannot see into a frame of another origin, so each is taken alone and handed to its parent.
    for (frame, parent) in frames.iter().take(MAX_FRAMES_READ).rev() {
        let handed = async { page.call_on_frame_owner(frame, parent, HAND_UP, &take(frame).await?).await };
        if let Err(error @ (BrowserError::Lost | BrowserError::Crashed)) = handed.await {
            return Err(error);
        }
    }
    take(page.id()).await
}
