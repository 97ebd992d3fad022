//! A run: a piece of a paragraph with one set of marks and at most one link.

pub const STRONG: u8 = 1;
pub const EMPHASIS: u8 = 2;
pub const STRUCK: u8 = 4;
pub const LINE_BREAK: &str = "  \n";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Code,
    /// Finished Markdown: an image, a formula, a link.
    Markup,
    Break,
}

#[derive(Debug, Clone)]
pub struct Run {
    pub text: String,
    pub kind: Kind,
    pub marks: u8,
    /// The id of the link element that holds it.
    pub link: Option<usize>,
}
