//! Takes the tree of a page, with its frames and computed styles.

use crate::browser::driver::{Page, Realm};
use crate::browser::error::{BrowserError, Result};

pub const MAX_FRAMES_READ: usize = 64;
const HAND_UP: &str = "function (snapshot) { lectern.framed.set(this, snapshot); }";

pub struct Snapshot {
    /// In the form that [`Dom::from_snapshot`](crate::dom::Dom::from_snapshot) reads.
    pub json: String,
    /// The frames that were too large to take.
    pub unread_frames: Vec<String>,
}

/// `frames` pairs each frame with its parent, parents first. `mode` names one of `lectern.modes`, or none.
pub async fn snapshot(page: &dyn Page, frames: &[(String, String)], mode: &str) -> Result<Snapshot> {
    let mut unread_frames = Vec::new();
    let expression = format!("lectern.snapshot({mode:?})");
    let take = async |frame: &str| {
        let json = page.evaluate(Realm::Isolated(frame), &expression).await?;
        json.and_then(|json| serde_json::from_str::<String>(json.get()).ok()).ok_or(BrowserError::TooLarge)
    };
    // A frame's script cannot see into a frame of another origin, so each is taken alone and handed to its parent.
    for (frame, parent) in frames.iter().take(MAX_FRAMES_READ).rev() {
        let handed = async { page.call_on_frame_owner(frame, parent, HAND_UP, &take(frame).await?).await };
        match handed.await {
            Err(error @ (BrowserError::Lost | BrowserError::Crashed)) => return Err(error),
            Err(BrowserError::TooLarge) => unread_frames.push(frame.clone()),
            // Other failures are those of a frame that is between documents, as adverts often are.
            _ => {}
        }
    }
    Ok(Snapshot { json: take(page.id()).await?, unread_frames })
}
