//! The options that decide which page is loaded, and whether a cached one will do.

use std::time::Duration;

use crate::browser::RenderOptions;
use crate::egress::Route;
use crate::fetch::Identity;

/// Everything that can change the page that is loaded.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LoadOptions {
    pub engine: EngineChoice,
    pub identity: Identity,
    pub route: Route,
    pub render: RenderOptions,
}

impl LoadOptions {
    /// Whether the page would be the caller's own, and must never reach anyone else.
    pub fn is_personal(&self) -> bool {
        !self.identity.cookies.is_empty()
            || !self.identity.headers.is_empty()
            || self.route.proxy.is_some()
            || self.runs_scripts()
    }

    pub fn runs_scripts(&self) -> bool {
        !self.render.page_scripts.is_empty() || !self.render.frame_scripts.is_empty()
    }

    pub fn needs_browser(&self) -> bool {
        self.engine == EngineChoice::Browser || self.render.pictures.any() || self.runs_scripts()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum EngineChoice {
    #[default]
    Auto,
    Adaptive,
    Browser,
    Direct,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct CacheOptions {
    /// The oldest cached copy that will do.
    pub max_age: Option<Duration>,
    pub no_cache: bool,
    pub do_not_store: bool,
}
