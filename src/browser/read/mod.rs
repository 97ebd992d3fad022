//! Rendering for reads: each gets a clean tab, runs its page on a virtual clock, and takes what is there.

mod job;
mod pool;
mod render;
mod reuse;
mod tab;

pub use job::{Pictures, RenderJob, RenderOptions, Rendered, RenderedPage, Replay};
pub use pool::TabPool;
