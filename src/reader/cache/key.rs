//! What a cached page is found by.

use crate::limits::Caller;
use crate::reader::Target;
use crate::reader::options::LoadOptions;

/// The options are whole in the key, domain lists included, so a hit has passed the same policy as its caller's.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub target: Target,
    pub options: LoadOptions,
    /// For a private page: the API key that loaded it.
    owner: Option<Option<usize>>,
}

impl Key {
    pub fn new(target: Target, options: &LoadOptions) -> Self {
        Self { target, options: options.clone(), owner: None }
    }

    pub(super) fn private_to(&self, caller: Caller) -> Self {
        Self { owner: Some(caller.key), ..self.clone() }
    }
}
