//! The options that decide what is made of a loaded page.

use crate::advice::Interface;
use crate::extract;
use crate::paging::{Chunking, SizeLimit};
use crate::reader::ReadError;

#[derive(Debug, Clone, Default)]
pub struct OutputOptions {
    pub extract: extract::Options,
    pub formats: Formats,
    pub reports_final_url: bool,
    pub links_summary: LinksSummary,
    pub images_summary: bool,
    pub bound: SizeLimit,
    pub token_budget: Option<usize>,
    /// One page of a document, where no URL can say so with `#N`.
    pub page_number: Option<usize>,
    pub cursor: Option<String>,
    pub section: Option<String>,
    pub query: Option<String>,
    /// A page that fits is given whole, and one that matches nothing gives its start.
    pub is_query_a_hint: bool,
    pub chunking: Option<Chunking>,
    /// Counting needs the tokenizer's tables, which a short-lived process should not load for nothing.
    pub skips_usage: bool,
    /// Warnings are worded for it.
    pub interface: Interface,
    /// About options that could not be honoured.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Formats {
    pub markdown: bool,
    pub outline: bool,
    pub html: bool,
    pub text: bool,
    pub picture: bool,
    /// How many known formats were named, if any name was given.
    pub(super) named: Option<usize>,
}

impl Formats {
    /// A text answer has room for exactly one.
    pub fn require_one(&self) -> Result<(), ReadError> {
        let refusal = "respondWith must be one of content, markdown, outline, html, text, screenshot or \
            pageshot. To combine them, ask for JSON.";
        if self.named.is_none_or(|count| count == 1) { Ok(()) } else { Err(ReadError::option("respondWith", refusal)) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum LinksSummary {
    #[default]
    None,
    Distinct,
    All,
    /// Those that are nowhere in the whole content: the menus.
    Dropped,
}
