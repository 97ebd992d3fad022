//! Lectern reads the web for programs and language models.

pub mod browser;
pub mod documents;
pub mod dom;
pub mod egress;
pub mod extract;
pub mod fetch;
pub mod markdown;
mod sync;
pub mod text;
