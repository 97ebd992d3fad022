//! Watches a running Chrome: ends it when it is frozen, and ends a page that eats memory.

use std::sync::Weak;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgid, kill_process};
use tokio::time::timeout;

use super::commands::{GetProcessInfo, ProcessInfo};
use super::process::Chrome;
use crate::metrics;

const CHECK_EVERY: Duration = Duration::from_millis(500);
/// A Chrome that leaves a question unanswered for this long is frozen.
const FROZEN_AFTER: Duration = Duration::from_secs(8);
/// Chrome bounds a page's JavaScript heap, but not its buffers or its DOM.
const MAX_RENDERER_BYTES: u64 = 1_280 << 20;

/// Returns when Chrome has stopped, is frozen or is no longer wanted.
pub async fn watch(chrome: Weak<Chrome>) {
    while let Some(browser) = chrome.upgrade().map(|chrome| chrome.connection.browser()) {
        let Ok(listing) = timeout(FROZEN_AFTER, browser.call(GetProcessInfo {})).await else {
            return;
        };
        if let (Ok(listing), Some(chrome)) = (listing, chrome.upgrade()) {
            let bytes = listing.process_info.iter().filter_map(|process| check(process, &chrome)).sum();
            chrome.memory.store(bytes, Ordering::Relaxed);
        }
        tokio::time::sleep(CHECK_EVERY).await;
    }
}

/// Returns the memory that the process goes on holding.
fn check(process: &ProcessInfo, chrome: &Chrome) -> Option<u64> {
    let id = Pid::from_raw(Some(process.id).filter(|id| *id > 0)?)?;
    // A Chrome in a namespace of its own reports ids that are other programs' here.
    if getpgid(Some(id)).ok() != chrome.group {
        return None;
    }
    let bytes = private_bytes(id)?;
    if process.r#type == "renderer" && bytes > MAX_RENDERER_BYTES {
        kill_process(id, Signal::KILL).ok();
        metrics::renderer_ended();
        return None;
    }
    Some(bytes)
}

/// `None` on any system but Linux.
fn private_bytes(id: Pid) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", id.as_raw_nonzero())).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?.split_whitespace().next()?;
    kibibytes.parse::<u64>().ok().map(|kibibytes| kibibytes << 10)
}
