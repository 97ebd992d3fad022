//! Browsing in real time, for sessions. They have a browser of their own, so they can neither starve nor crash a read.

mod actions;
mod browser;
mod context;
mod error;
mod keys;
mod login;
mod setup;
mod storage;
mod tab;

pub use self::actions::{Direction, Inspection};
pub use self::browser::SessionBrowser;
pub use self::context::SessionContext;
pub use self::error::SessionError;
pub use self::login::StorageState;
pub use self::setup::SessionSetup;
pub use self::tab::{SessionTab, TabEvents};
pub use super::driver::{Cookie, Dialog, Geolocation, Level, ResourceKind};
pub use super::tab::{Confinement, Credentials, Files, LoggedMessage, LoggedRequest};

/// For [`SessionTab::measure`].
pub const AUDIT: &str = include_str!("scripts/audit.js");
