//! Lectern reads the web for programs and language models.

pub mod text;
