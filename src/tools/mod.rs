//! Tools for language models. Each is defined once, with its name, description, typed arguments and handler.

mod definition;
mod read_webpage;
mod search_web;

use std::sync::{Arc, LazyLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use definition::Dialect;
pub use read_webpage::Webpage;

use crate::failure::{Failure, Fault};
use crate::reader::Reader;
use crate::search::Provider;
use crate::text::shortened;

static TOOLS: LazyLock<Vec<Tool>> =
    LazyLock::new(|| vec![Tool::of::<read_webpage::ReadWebpage>(), Tool::of::<search_web::SearchWeb>()]);

/// Everything that tools work with.
pub struct Toolbox {
    pub reader: Arc<Reader>,
    pub search: Option<Provider>,
}

/// The arguments of one tool, which know how to run it.
trait Call: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    const KIND: Kind;

    fn run(self, toolbox: &Toolbox) -> impl Future<Output = Result<Output, Failure>> + Send;
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Read,
    Search,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema, in the subset that every provider accepts.
    pub parameters: Value,
    kind: Kind,
    run: fn(&Toolbox, Value) -> BoxFuture<'_, Result<Output, Failure>>,
}

impl Tool {
    fn of<C: Call>() -> Self {
        Self {
            name: C::NAME,
            description: C::DESCRIPTION,
            parameters: definition::parameters::<C>(),
            kind: C::KIND,
            run: |toolbox, arguments| async { parse::<C>(C::NAME, arguments)?.run(toolbox).await }.boxed(),
        }
    }
}

pub fn parse<T: DeserializeOwned>(what: &str, arguments: Value) -> Result<T, Failure> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let why = shortened(&error.to_string(), 300).into_owned();
        Fault::BadRequest("arguments")
            .because(format!("The arguments of {what} are not valid: {why}. Check them against its schema."))
    })
}

#[derive(Debug, Default)]
pub struct Output {
    /// What a model reads.
    pub text: String,
    /// The same for a program.
    pub fields: Value,
}

impl Output {
    fn new(text: String, fields: impl Serialize) -> Self {
        Self { text, fields: serde_json::json!(fields) }
    }
}

pub fn all() -> &'static [Tool] {
    &TOOLS
}

impl Toolbox {
    pub fn offered(&self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(|tool| tool.kind != Kind::Search || self.search.is_some())
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Result<Output, Failure> {
        let unknown = || {
            let names: Vec<_> = self.offered().map(|tool| tool.name).collect();
            Fault::NotFound.because(format!(
                "There is no tool {:?}. Use one of: {}.",
                shortened(name, 60),
                names.join(", ")
            ))
        };
        (TOOLS.iter().find(|tool| tool.name == name).ok_or_else(unknown)?.run)(self, arguments).await
    }
}
