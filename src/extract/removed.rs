//! Counts what extraction leaves out.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::dom::Node;

/// How many pieces of text were left out, by reason.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Removed(BTreeMap<&'static str, usize>);

impl Removed {
    pub(super) fn take(&mut self, node: Node, reason: &'static str) {
        self.count(reason, usize::from(node.has_text()));
        node.remove();
    }

    pub(super) fn count(&mut self, reason: &'static str, pieces: usize) {
        if pieces > 0 {
            *self.0.entry(reason).or_default() += pieces;
        }
    }
}
