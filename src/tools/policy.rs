//! Which tools may be used. A caller can narrow the operator's policy and never widen it.

use super::{Tool, all, check_names};
use crate::failure::{Failure, Fault};

#[derive(Debug, Clone, Default)]
pub struct Policy {
    read_only: bool,
    /// `None` is every tool.
    tools: Option<Vec<&'static str>>,
}

impl Policy {
    pub fn narrowed(&self, read_only: bool, names: Option<&[String]>) -> Result<Self, Failure> {
        check_names("tools", names.unwrap_or_default())?;
        let is_named = |tool: &Tool| names.is_none_or(|names| names.iter().any(|name| tool.is_named(name)));
        let tools = all().iter().filter(|tool| self.lists(tool) && is_named(tool)).map(|tool| tool.name);
        Ok(Self { read_only: self.read_only || read_only, tools: Some(tools.collect()) })
    }

    fn lists(&self, tool: &Tool) -> bool {
        self.tools.as_ref().is_none_or(|tools| tools.contains(&tool.name))
    }

    pub fn check(&self, tool: &Tool) -> Result<(), Failure> {
        let why = match () {
            () if self.read_only && tool.kind.acts() => "the session is read-only (readOnly or --read-only)",
            () if !self.lists(tool) => "it is not on the list of tools (tools or --tools)",
            () => return Ok(()),
        };
        Err(Fault::NotAllowed.because(format!("{} is not allowed: {why}. Use another tool.", tool.name)))
    }
}
