pub mod imports;
pub mod model;
mod port;
mod servers;
mod service;
mod session;
mod site;

use std::time::Duration;

pub use port::Port;
pub use servers::{Proxy, Redis, Server};
pub use service::{Lectern, Reply, Sending, command, processes_in};
pub use site::{Site, page, slowly};

/// Enough running text for a page to count as a finished article.
pub fn article() -> String {
    let paragraph = |number| {
        format!(
            "<p>Paragraph {number} tells how the harbour was dredged, why the work took so long, and who paid for it in the end.</p>"
        )
    };
    format!("<h1>The harbour</h1>{}", (1..=6).map(paragraph).collect::<String>())
}

/// Waits for something that another process does.
pub async fn eventually(what: &str, mut has_happened: impl AsyncFnMut() -> bool) {
    for _ in 0..1_200 {
        if has_happened().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    panic!("never happened: {what}");
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, wanted: &[&str]) {
    let text = text.as_ref();
    wanted.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, unwanted: &[&str]) {
    let text = text.as_ref();
    unwanted.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}
