//! One tool: its definition, and how it is run.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::arguments::{parameters, parse};
use super::context::ToolContext;
use super::kind::Kind;
use super::output::Output;
use crate::failure::Failure;

/// The arguments of one tool, which know how to run it.
pub trait Call: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    const KIND: Kind;

    fn run(self, context: &ToolContext) -> impl Future<Output = Result<Output, Failure>> + Send;
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema, in the subset that every provider accepts.
    pub parameters: Value,
    pub kind: Kind,
    pub(super) run: fn(&ToolContext, Value) -> BoxFuture<'_, Result<Output, Failure>>,
}

impl Tool {
    /// By its own name, or by that of its class.
    pub fn is_named(&self, name: &str) -> bool {
        name == self.name || self.kind.is_in_class(name)
    }

    pub(super) fn of<C: Call>() -> Self {
        Self {
            name: C::NAME,
            description: C::DESCRIPTION,
            parameters: parameters::<C>(),
            kind: C::KIND,
            run: |context, arguments| async { parse::<C>(C::NAME, arguments)?.run(context).await }.boxed(),
        }
    }
}
