//! What a caller should know about a read that succeeded.

use serde::{Deserialize, Serialize};

use crate::advice::{Advice, Interface};
use crate::missing::{Kind, Missing};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Warning {
    Unfinished,
    /// The content itself shows that more was to come.
    Placeholders,
    SelectorMissing,
    Unanswered,
    FailedPart,
    FrameMissing,
    BrokenOff,
    /// With how many were read.
    TooManyFrames(usize),
    Missing(Missing),
    Cropped,
    /// With why Chrome could not be used.
    NotRendered(String),
    LoginWall,
    ConsentWall,
    Unavailable,
    /// Rendering lost the page, so this is what the server sent.
    ScriptsFailed,
    Empty,
    Truncated {
        percent: usize,
        cursor: String,
    },
    QueryUnmatched,
    QueryMatchesOnly,
    NoHeadings,
    /// From a document's converter or about an option. It is worded the same for every interface.
    Other(String),
}

impl Warning {
    /// The entry for `data.missing`, if it says that content is missing.
    pub fn missing(&self, interface: Interface) -> Option<Missing> {
        match self {
            Self::Missing(missing) => Some(missing.clone()),
            Self::Unfinished
            | Self::Placeholders
            | Self::SelectorMissing
            | Self::FailedPart
            | Self::FrameMissing
            | Self::BrokenOff
            | Self::NotRendered(_) => Some(Missing { kind: Kind::Request, message: self.text(interface)? }),
            _ => None,
        }
    }

    /// `None` where the interface has a field that says the same.
    pub fn text(&self, interface: Interface) -> Option<String> {
        let (message, advice): (&str, &[Advice]) = match self {
            Self::Unfinished => ("The page had not finished loading, so this is partial.", &[Advice::LongerTimeout]),
            Self::Placeholders => {
                ("The page had not finished loading, so this is partial.", &[Advice::LongerTimeout, Advice::UseBrowser])
            }
            Self::SelectorMissing => ("A selector that was waited for never matched, so this is partial.", &[]),
            Self::Unanswered => {
                ("A request of the page went unanswered, so a part may be missing.", &[Advice::WaitForNetwork])
            }
            Self::FailedPart => (
                "A script or data request of the site failed and left a place empty, so this is partial. Try again later.",
                &[],
            ),
            Self::FrameMissing => ("A frame of the page could not be read, so this is partial. Try again later.", &[]),
            Self::BrokenOff => ("The page broke off while it was loading, so this is partial. Try again later.", &[]),
            Self::TooManyFrames(most) => {
                (&format!("The page has more than {most} frames. The later ones leave only their URLs."), &[])
            }
            Self::Missing(Missing { kind, message }) => {
                let advice: &[Advice] = match kind {
                    Kind::Picture => &[Advice::LookAtScreenshot],
                    _ => &[Advice::UseBrowserTools],
                };
                (&format!("{} This is partial.", message), advice)
            }
            Self::Cropped => ("The page goes on below the edge of the picture.", &[]),
            Self::NotRendered(cause) => (&format!("This page needs rendering, so this is partial. {cause}"), &[]),
            Self::LoginWall => {
                ("The page is a login wall or a paywall, so its content is missing or cut.", &[Advice::SendLogin])
            }
            Self::ConsentWall => ("The page is a consent wall.", &[Advice::SendConsent]),
            Self::Unavailable => {
                ("The page is a not-found, error or maintenance screen. Check the address, or try again later.", &[])
            }
            Self::ScriptsFailed => ("The page's scripts failed, so this is the page as its server sent it.", &[]),
            Self::Empty => ("The page is empty. Check the address.", &[Advice::LookAtScreenshot]),
            Self::Truncated { percent, cursor } => {
                let option = match interface {
                    Interface::Http => "X-Cursor:",
                    Interface::Cli => "--cursor",
                    Interface::Tool => return None,
                };
                (&format!("The content was truncated at {percent}% of the page. Continue with {option} {cursor}"), &[])
            }
            Self::QueryUnmatched => {
                ("No word of the query is on the page. Try other words, or choose a section from the outline.", &[])
            }
            Self::QueryMatchesOnly => ("Only the passages that best match the query are shown.", &[]),
            Self::NoHeadings => ("The page has no headings. Search it with a query, or read it in parts.", &[]),
            Self::Other(text) => (text, &[]),
        };
        Some(interface.advise(message, advice))
    }
}
