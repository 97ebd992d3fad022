//! Lectern reads the web for programs and language models.

pub mod dom;
pub mod extract;
pub mod markdown;
pub mod text;
