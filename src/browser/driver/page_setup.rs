//! How a page presents itself, and the scripts that run before its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fetch::Identity;

#[derive(Clone, Default)]
pub struct PageSetup {
    /// Only its user agent and locale apply.
    pub identity: Identity,
    pub viewport: Viewport,
    pub timezone: Option<String>,
    pub geolocation: Option<Geolocation>,
    /// They run at the start of each document, among the page's own scripts or out of their reach, and of each worker.
    pub main_scripts: Vec<&'static str>,
    pub isolated_scripts: Vec<&'static str>,
    pub worker_scripts: Vec<&'static str>,
    /// Somebody will look at it and act on it. Otherwise it need not be drawn, nor report its console.
    pub is_interactive: bool,
    /// It takes nothing from the HTTP cache or from a service worker.
    pub bypasses_caches: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub scale_percent: u32,
    pub is_mobile: bool,
    pub is_landscape: bool,
    pub has_touch: bool,
}

impl Viewport {
    pub const SIZES: std::ops::RangeInclusive<u32> = 100..=4_096;
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 1280, scale_percent: 100, is_mobile: false, is_landscape: false, has_touch: false }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
    /// In metres.
    #[serde(default)]
    pub accuracy: f64,
}
