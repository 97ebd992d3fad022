//! Lectern reads the web for programs and language models. docs/architecture.md maps these modules.

pub mod agent;
pub mod api;
pub mod browser;
pub mod cli;
pub mod crawl;
pub mod documents;
pub mod dom;
pub mod egress;
pub mod extract;
pub mod failure;
pub mod fetch;
pub mod limits;
pub mod llm;
pub mod markdown;
pub mod mcp;
pub mod metrics;
pub mod paging;
mod random;
pub mod reader;
pub mod replica;
pub mod search;
pub mod store;
mod sync;
pub mod text;
pub mod tools;
pub mod tree;
