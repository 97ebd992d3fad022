//! The browser: a clean tab for each read, and a lasting context for each session.
//!
//! | Module | Job |
//! |---|---|
//! | `read`, `session` | The two users of a tab |
//! | `explore` | Scrolls a read's page and opens what is closed |
//! | `wait` | When a page has finished loading, or an action has had its effect |
//! | `tab` | One page: its events, its state, and the policy for its requests and dialogs |
//! | `driver` | What a browser must offer, whatever its protocol |
//! | `chrome` | That interface over the DevTools protocol, which no other module knows |

mod chrome;
mod driver;
mod error;
mod explore;
mod read;
pub mod session;
mod settings;
mod tab;
mod wait;

pub use driver::{Area, Picture, Viewport};
pub use error::{BrowserError, INSTALL_HINT};
pub use read::{Pictures, RenderJob, RenderOptions, Rendered, RenderedPage, Replay, TabPool};
pub use settings::Settings;
pub use tab::{Downloads, RequestLog};
