//! What a tool does, as far as a policy cares.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Read,
    Search,
    /// Opens a page in a tab of its own.
    Check,
    /// The same, with the model.
    Clone,
    /// Moves the browser or looks at its page.
    Observe,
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

    /// Whether a list of tools means this kind by `class`: `reader` needs no session, and `acting` gives a page input.
    pub fn is_in_class(self, class: &str) -> bool {
        (class == "reader" && !self.needs_session()) || (class == "acting" && self.acts())
    }

    /// Whether it leaves the site and the session's own data as they were.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Read | Self::Search | Self::Check | Self::Observe)
    }
}
