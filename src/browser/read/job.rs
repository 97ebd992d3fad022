//! What a read asks of the browser, and what it gets.

use std::time::Duration;

use url::Url;

use crate::browser::driver::{Picture, Viewport};
use crate::browser::tab::{Downloads, RequestLog};
use crate::egress::Route;
use crate::fetch::{CachePolicy, Fetched, Identity};
use crate::limits::RequestContext;
use crate::warning::Warning;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pictures {
    pub viewport: bool,
    pub whole_page: bool,
}

impl Pictures {
    pub fn any(self) -> bool {
        self.viewport || self.whole_page
    }
}

/// What a caller can ask of the browser beyond loading the page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct RenderOptions {
    pub viewport: Option<Viewport>,
    pub pictures: Pictures,
    pub wait_for: Vec<String>,
    pub waits_for_network: bool,
    pub skips_exploring: bool,
    pub page_scripts: Vec<String>,
    pub frame_scripts: Vec<String>,
}

/// The answer that a plain fetch already has.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub fetched: &'a Fetched,
    pub html: &'a str,
    /// The page goes to the browser in this again, since its scripts, styles and queries take after it.
    pub encoding: &'static encoding_rs::Encoding,
}

pub struct RenderJob<'a> {
    pub url: &'a Url,
    /// Without it the browser asks for itself.
    pub replay: Option<Replay<'a>>,
    pub downloads: Downloads,
    pub identity: &'a Identity,
    pub route: &'a Route,
    pub options: &'a RenderOptions,
    pub context: &'a RequestContext,
    /// The most time that the page gets once it has a tab.
    pub timeout: Duration,
}

pub enum Rendered {
    Page(Box<RenderedPage>),
    /// The address led to a file.
    File(Box<Fetched>),
}

pub struct RenderedPage {
    /// In the form that [`Dom::from_snapshot`](crate::dom::Dom::from_snapshot) reads.
    pub snapshot: String,
    pub url: Option<Url>,
    pub status: u16,
    pub last_modified: Option<String>,
    pub cache_policy: CachePolicy,
    pub is_public: bool,
    /// Some of its content is known to be missing.
    pub is_partial: bool,
    /// No script or refresh has led on from the page that was asked for.
    pub is_first_document: bool,
    pub has_script_failure: bool,
    pub warnings: Vec<Warning>,
    pub screenshot: Option<Picture>,
    pub pageshot: Option<Picture>,
    pub requests: RequestLog,
}
