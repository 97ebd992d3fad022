//! Which tools may be used. A caller can narrow the operator's policy and never widen it.

use super::kind::Kind;
use crate::failure::{Failure, Fault};

#[derive(Debug, Clone, Default)]
pub struct Policy {
    read_only: bool,
    /// Names of tools and classes. A tool must be on every list.
    lists: Vec<Vec<String>>,
}

impl Policy {
    pub fn narrowed(&self, read_only: bool, names: Option<&[String]>) -> Self {
        let lists = self.lists.iter().cloned().chain(names.map(Vec::from)).collect();
        Self { read_only: self.read_only || read_only, lists }
    }

    pub fn check(&self, name: &str, kind: Kind) -> Result<(), Failure> {
        let is_on = |list: &Vec<String>| list.iter().any(|entry| entry == name || kind.is_in_class(entry));
        let why = match () {
            () if self.read_only && kind.acts() => "the session is read-only (readOnly or --read-only)",
            () if !self.lists.iter().all(is_on) => "it is not on the list of tools (tools or --tools)",
            () => return Ok(()),
        };
        Err(Fault::NotAllowed.because(format!("{name} is not allowed: {why}. Use another tool.")))
    }
}
