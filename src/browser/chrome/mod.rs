//! The driver for Chrome and Chromium, over the DevTools protocol.

mod commands;
mod connection;
mod console;
mod context;
mod events;
mod health;
mod input;
mod page;
mod process;
mod profile;
mod scripts;
mod supervisor;
mod translate;

pub use context::ChromeContext;
pub use page::ChromePage;
pub use supervisor::Supervisor;
