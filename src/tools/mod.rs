//! Tools for language models. Each is defined once, with its name, description, typed arguments and handler, and
//! serves HTTP, MCP and the agent.

mod arguments;
mod browser;
mod build;
mod definition;
mod options;
mod policy;
mod read_webpage;
mod registry;
mod search_web;
mod session;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use arguments::{field_names, parse};
pub use definition::Dialect;
pub use options::SessionOptions;
pub use policy::Policy;
pub use read_webpage::Webpage;
pub use registry::{Owner, Registry};
pub use session::Session;

use crate::browser::Picture;
use crate::browser::live::Desk;
use crate::failure::{Failure, Fault};
use crate::limits::Seats;
use crate::llm::{LlmError, Model};
use crate::reader::Reader;
use crate::search::Provider;

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let own = [Tool::of::<read_webpage::ReadWebpage>(), Tool::of::<search_web::SearchWeb>()];
    own.into_iter().chain(build::tools()).chain(browser::tools()).collect()
});

/// Everything that tools work with.
pub struct Toolbox {
    pub reader: Arc<Reader>,
    pub desk: Arc<Desk>,
    pub search: Option<Provider>,
    /// A model that is set up wrongly fails only what needs it.
    pub llm: Result<Arc<Model>, LlmError>,
    /// The widest that any session's can be.
    pub policy: Policy,
    pub allow_evaluate: bool,
    pub upload_dir: Option<PathBuf>,
    /// For the sessions that are held by id. The desk has as many for browsers.
    pub session_seats: Seats,
    pub session_idle: Duration,
}

impl Toolbox {
    pub fn model(&self) -> Result<&Arc<Model>, LlmError> {
        self.llm.as_ref().map_err(LlmError::clone)
    }

    pub async fn stop(&self) {
        tokio::join!(self.reader.browser.stop(), self.desk.stop());
    }
}

/// The arguments of one tool, which know how to run it.
trait Call: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    const KIND: Kind;

    fn run(self, session: &Session) -> impl Future<Output = Result<Output, Failure>> + Send;
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Read,
    Search,
    /// Opens a page in a tab of its own.
    Check,
    /// The same, with the model.
    Clone,
    /// Moves the browser or looks at its page.
    Look,
    /// Closes a tab or the browser, and loses what was in it.
    Close,
    /// Gives a page input.
    Act,
    Evaluate,
}

impl Kind {
    pub fn needs_session(self) -> bool {
        !matches!(self, Self::Read | Self::Search | Self::Check | Self::Clone)
    }

    pub fn acts(self) -> bool {
        matches!(self, Self::Act | Self::Evaluate)
    }

    /// Whether it leaves the site and the session's own data as they were.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Read | Self::Search | Self::Check | Self::Look)
    }
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema, in the subset that every provider accepts.
    pub parameters: Value,
    pub kind: Kind,
    run: fn(&Session, Value) -> BoxFuture<'_, Result<Output, Failure>>,
}

impl Tool {
    /// By its own name, or by that of a class: `reader` needs no session, and `acting` gives a page input.
    pub fn is_named(&self, name: &str) -> bool {
        match name {
            "reader" => !self.kind.needs_session(),
            "acting" => self.kind.acts(),
            _ => name == self.name,
        }
    }

    fn of<C: Call>() -> Self {
        Self {
            name: C::NAME,
            description: C::DESCRIPTION,
            parameters: definition::parameters::<C>(),
            kind: C::KIND,
            run: |session, arguments| async { parse::<C>(C::NAME, arguments)?.run(session).await }.boxed(),
        }
    }
}

pub fn all() -> &'static [Tool] {
    &TOOLS
}

/// Refuses a list in the parameter `field` that names what is neither a tool nor a class of them.
pub fn check_names(field: &'static str, names: &[String]) -> Result<(), Failure> {
    let Some(unknown) = names.iter().find(|name| !TOOLS.iter().any(|tool| tool.is_named(name))) else { return Ok(()) };
    let unknown = crate::text::shortened(unknown, 60);
    Err(Fault::BadRequest(field).because(format!("{field} has {unknown:?}, which is no tool. See GET /tools.")))
}

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "ToolResult")]
pub struct Output {
    /// What a model reads.
    pub text: String,
    pub images: Vec<Image>,
    /// The same for a program.
    #[serde(skip)]
    pub fields: Value,
    /// The pages that `text` tells of.
    #[serde(skip)]
    pub seen: Vec<Seen>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub mime_type: &'static str,
    /// In base64.
    pub data: String,
}

#[derive(Debug, Clone)]
pub struct Seen {
    /// Where the page is, then any address that led there.
    pub urls: Vec<String>,
    pub title: String,
    pub text: String,
    /// When it was loaded, if that was earlier.
    pub fetched_at: Option<String>,
}

impl From<Picture> for Image {
    fn from(picture: Picture) -> Self {
        Self { mime_type: "image/png", data: picture.base64 }
    }
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Seen {
    fn of(data: &crate::reader::Data) -> Self {
        let urls = data.final_url.iter().chain([&data.url]).cloned().collect();
        Self {
            urls,
            title: data.title.clone(),
            text: data.content.clone().unwrap_or_default(),
            fetched_at: data.fetched_at.clone(),
        }
    }
}
