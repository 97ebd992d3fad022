//! What a browser must offer, whatever its protocol. Tabs, sessions and tools are written against these traits alone.
//!
//! The address guard does not depend on a driver: every context is given a proxy. A protocol with no events can make
//! them by polling, and one that cannot pause requests never sends those events.

mod cookie;
mod event;
mod input;
mod page_setup;
mod picture;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::BoxStream;
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::cookie::Cookie;
pub use self::event::*;
pub use self::input::{Input, KeyPress, Point};
pub use self::page_setup::{Geolocation, PageSetup, Viewport};
pub use self::picture::{Area, Picture};
use super::error::Result;

#[async_trait]
pub trait Browser: Send + Sync {
    /// Starts the browser if it is not running. The stream gives the pages that the context's own pages open. It
    /// must be polled for [`Context::new_page`] to return.
    async fn new_context(&self, proxy: &str) -> Result<(Box<dyn Context>, BoxStream<'static, NewPage>)>;
    async fn stop(&self);
}

/// Cookies and storage of its own. Dropping it closes its pages.
#[async_trait]
pub trait Context: Send + Sync {
    async fn new_page(&self) -> Result<NewPage>;
    async fn cookies(&self) -> Result<Vec<Cookie>>;
    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()>;
    async fn allow_geolocation(&self) -> Result<()>;
    /// Asks the browser, so that a death that has only just happened comes to light.
    async fn ping(&self);
    fn is_lost(&self) -> bool;
}

/// It makes no request until [`Page::start`].
pub struct NewPage {
    pub page: Arc<dyn Page>,
    pub events: BoxStream<'static, Event>,
}

/// Where a script runs.
#[derive(Debug, Clone, Copy)]
pub enum Realm<'a> {
    /// Among the main frame's own scripts.
    Main,
    /// In a frame, out of reach of the page's scripts.
    Isolated(&'a str),
    Worker(&'a str),
}

pub enum Navigation<'a> {
    To { url: &'a str, referer: Option<&'a str> },
    Reload,
    History(&'a HistoryEntry),
}

pub struct History {
    pub entries: Vec<HistoryEntry>,
    pub current: usize,
}

pub struct HistoryEntry {
    pub id: i64,
    pub url: String,
}

/// Which requests are paused.
#[derive(Debug, Clone, PartialEq)]
pub enum RequestFilter {
    Kind(ResourceKind),
    UrlPrefix(String),
}

/// What becomes of a paused request.
pub enum RequestAction {
    /// `headers` replace the request's own, and do not follow a redirect.
    Continue {
        headers: Option<Headers>,
        pauses_response: bool,
    },
    Fulfil(Response),
    Abort,
}

#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Bytes,
}

pub enum FileInput<'a> {
    /// An expression in the isolated realm of a frame.
    Element {
        frame: &'a str,
        expression: &'a str,
    },
    Chooser(FileChooser),
}

/// Methods that are not `async` return before the browser has acted, but act in the order of the calls.
#[async_trait]
pub trait Page: Send + Sync {
    /// Also the id of its main frame.
    fn id(&self) -> &str;
    /// Applies the setup, and lets a new page run.
    async fn start(&self, setup: &PageSetup) -> Result<()>;
    fn resize(&self, viewport: &Viewport);
    fn close(&self);
    fn is_lost(&self) -> bool;

    /// Returns when the navigation has begun.
    async fn navigate(&self, navigation: Navigation<'_>) -> Result<()>;
    async fn history(&self) -> Result<History>;
    /// Stops loading, and any script that does not yield. Returns whether there was such a script.
    async fn interrupt(&self, keeps_scripts_off: bool) -> bool;
    /// It answers even while a dialog is open.
    async fn title(&self) -> Result<String>;

    /// The expression's value as JSON, once any promise has settled. `None` for `undefined`.
    async fn evaluate(&self, realm: Realm<'_>, expression: &str) -> Result<Option<Box<RawValue>>>;
    /// Runs a caller's expression, statements or function as a console would. The inner error is what it threw.
    async fn evaluate_as_console(&self, script: &str) -> Result<Result<Value, String>>;
    /// Calls `function` in the isolated realm of `parent`, with the element that holds `frame` as `this`.
    async fn call_on_frame_owner(&self, frame: &str, parent: &str, function: &str, argument: &str) -> Result<()>;
    /// Where a frame's content begins in the viewport.
    async fn frame_origin(&self, frame: &str) -> Result<Point>;
    /// The frame that shows at a point of the whole page.
    async fn frame_at(&self, point: Point) -> Result<String>;

    /// Returns when the page has handled the last of them.
    async fn input(&self, inputs: Vec<Input>) -> Result<()>;
    async fn set_files(&self, input: FileInput<'_>, files: &[PathBuf]) -> Result<()>;
    async fn screenshot(&self, area: Area) -> Result<Picture>;
    /// The text of a script or document, if the browser still has it.
    async fn source(&self, url: &str) -> Result<Option<String>>;

    async fn intercept(&self, filters: &[RequestFilter]) -> Result<()>;
    fn answer_request(&self, id: &str, action: RequestAction);
    /// The decoded body of a paused response, which can then only be aborted.
    async fn take_body(&self, id: &str, limit: usize) -> Result<Bytes>;
    /// With a user name and a password, or with none to cancel.
    fn answer_challenge(&self, id: &str, credentials: Option<(&str, &str)>);
    fn answer_dialog(&self, accepts: bool, text: &str);
    async fn stop_service_workers(&self) -> Result<()>;

    fn virtual_clock(&self) -> Option<&dyn VirtualClock> {
        None
    }
}

/// A clock that jumps to the page's next timer, so that seconds of timers take milliseconds.
#[async_trait]
pub trait VirtualClock: Send + Sync {
    /// Lets it run on. [`Event::ClockStopped`] says when it has. Unless it runs `past_requests`, it stands still
    /// while a request of the page is open.
    async fn advance(&self, milliseconds: f64, past_requests: bool) -> Result<()>;
}
