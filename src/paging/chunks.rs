//! Splits Markdown at its headings, for retrieval.

use super::structure::{Heading, Structure};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Chunking {
    /// The deepest heading that starts a chunk.
    pub depth: usize,
    /// Each chunk begins with the headings above it.
    pub with_context: bool,
}

pub fn chunks(text: &str, structure: &Structure, chunking: Chunking) -> Vec<String> {
    let starts: Vec<&Heading> = structure.headings.iter().filter(|heading| heading.level <= chunking.depth).collect();
    let mut chunks = vec![text[..starts.first().map_or(text.len(), |first| first.range.start)].trim_end().to_owned()];
    let mut above: Vec<&Heading> = Vec::new();
    for (index, heading) in starts.iter().enumerate() {
        // The title stays above everything, other top-level headings included.
        above.retain(|outer| outer.level < heading.level || outer.range.start == 0);
        let context = above.iter().filter(|_| chunking.with_context).map(|outer| text[outer.range.clone()].trim_end());
        let body = &text[heading.range.start..starts.get(index + 1).map_or(text.len(), |next| next.range.start)];
        let chunk = context.chain([body.trim_end()]).collect::<Vec<_>>().join("\n");
        // A long heading is repeated in every chunk below it.
        crate::budget::count_output(chunk.len());
        chunks.push(chunk);
        above.push(heading);
    }
    chunks.retain(|chunk| !chunk.is_empty());
    chunks
}
