//! Bounds the output of links that span many lines.

/// A link is written again on each of its lines. Once that has cost a page this many bytes, only the first is linked.
const MAX_REPEATED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Repeats {
    last_link: usize,
    bytes: usize,
}

impl Repeats {
    /// Whether the link with this node id may be written, for the first time or again.
    pub fn admit(&mut self, link: usize, href: &str) -> bool {
        if link > self.last_link {
            self.last_link = link;
            return true;
        }
        self.bytes += href.len();
        self.bytes <= MAX_REPEATED_BYTES
    }
}
