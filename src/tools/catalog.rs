//! Every tool.

use std::sync::LazyLock;

use super::tool::Tool;
use super::{browser, build, read_webpage, search_web};
use crate::failure::{Failure, Fault};

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let own = [Tool::of::<read_webpage::ReadWebpage>(), Tool::of::<search_web::SearchWeb>()];
    own.into_iter().chain(build::tools()).chain(browser::tools()).collect()
});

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
