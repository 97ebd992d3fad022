//! The real binary, a real Chrome and real servers on loopback, in one test program.

mod access;
mod acting;
mod agent;
mod bad_input;
mod building;
mod cache;
mod cli;
mod crawl;
mod documents;
mod guard;
mod jina;
mod limits;
mod long_pages;
mod mcp;
mod network;
mod pool;
mod reading;
mod rendering;
mod replicas;
mod research;
mod search;
mod seeing;
mod sessions;
mod settings;
mod support;
