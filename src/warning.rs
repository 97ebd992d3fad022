//! What a caller should know about a read that succeeded.

use serde::{Deserialize, Serialize};

use crate::advice::{Advice, Interface};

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
    Endless,
    Cropped,
    /// With why Chrome could not be used.
    NotRendered(String),
    LoginWall,
    ConsentWall,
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
            Self::Endless => ("The page loads more on every scroll; only its first loads were read.", &[]),
            Self::Cropped => ("The page goes on below the edge of the picture.", &[]),
            Self::NotRendered(cause) => (&format!("This page needs rendering, so this is partial. {cause}"), &[]),
            Self::LoginWall => ("The page is a login wall.", &[Advice::SendLogin]),
            Self::ConsentWall => ("The page is a consent wall.", &[Advice::SendConsent]),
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
