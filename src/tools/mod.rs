//! Tools for language models. Each is defined once, with its name, description, typed arguments and handler, and
//! serves HTTP, MCP and the agent.

mod arguments;
mod browser;
mod build;
mod catalog;
mod context;
mod definition;
mod kind;
mod options;
mod output;
mod policy;
mod read_webpage;
mod registry;
mod search_web;
mod session;
mod tool;
mod toolbox;

pub use arguments::{field_names, parse};
pub use catalog::{all, check_names, named};
pub use context::ToolContext;
pub use definition::Dialect;
pub use kind::Kind;
pub use options::SessionOptions;
pub use output::{Image, Output, PageExcerpt};
pub use policy::Policy;
pub use read_webpage::Webpage;
pub use registry::Registry;
pub use session::Session;
use tool::Call;
pub use tool::Tool;
pub use toolbox::Toolbox;
