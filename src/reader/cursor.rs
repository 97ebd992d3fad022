//! Where a cut ended: in which copy of a page, in which text, and at which byte.

use std::fmt;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::ReadError;
use super::page::PageId;

#[derive(Debug, Clone, PartialEq)]
pub struct Cursor {
    pub page: PageId,
    /// Lets a fresh load stand in for a copy that has gone, if its text is the same.
    pub digest: [u8; 6],
    /// What is still to be read.
    pub rest: Range<usize>,
}

impl Cursor {
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let read = || {
            let bytes = URL_SAFE_NO_PAD.decode(text.strip_prefix('c')?).ok()?;
            let (page, bytes) = bytes.split_first_chunk()?;
            let (digest, bytes) = bytes.split_first_chunk()?;
            let (start, end) = bytes.split_first_chunk()?;
            let rest = u32::from_be_bytes(*start) as usize..u32::from_be_bytes(end.try_into().ok()?) as usize;
            Some(Self { page: *page, digest: *digest, rest })
        };
        read().ok_or(ReadError::option("cursor", "The cursor is not one that Lectern gave. Pass nextCursor unchanged."))
    }
}

/// The first letter keeps it from starting with a dash, which a command line would take for a flag.
impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [start, end] = [self.rest.start, self.rest.end].map(|offset| (offset as u32).to_be_bytes());
        write!(formatter, "c{}", URL_SAFE_NO_PAD.encode([&self.page[..], &self.digest, &start, &end].concat()))
    }
}
