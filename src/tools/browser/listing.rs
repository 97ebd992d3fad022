//! The lines of a snapshot, a part at a time.

use std::fmt::Write;

use super::Browsing;
use crate::failure::{Failure, Fault};
use crate::tools::{Output, Seen};
use crate::tree::Line;

/// The size of one part of a snapshot.
const MAX_CHARS: usize = 24_000;
const LONGEST_LINE: usize = 8_000;

pub struct Listing {
    id: String,
    lines: Vec<String>,
    page: Seen,
}

impl Browsing {
    pub(super) fn list(&mut self, start: String, lines: &[Line], has_room: bool, page: Seen) -> Output {
        let mut written = Vec::with_capacity(lines.len());
        for line in lines {
            let line = self.refs.write(line, has_room);
            let mut rest = line.as_str();
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.floor_char_boundary(LONGEST_LINE));
                written.push(piece.to_owned());
                rest = after;
            }
        }
        let listing = Listing { id: crate::random::id()[..6].to_owned(), lines: written, page };
        let (output, is_cut) = listing.part(start, 0);
        if is_cut {
            self.listing = Some(listing);
        }
        output
    }

    pub(super) fn continue_listing(&self, cursor: &str) -> Result<Output, Failure> {
        let place = cursor.split_once('-').and_then(|(id, line)| {
            self.listing
                .as_ref()
                .filter(|it| it.id == id)
                .zip(line.parse::<usize>().ok())
                .filter(|(it, line)| *line < it.lines.len())
        });
        let (listing, line) = place.ok_or(
            Fault::Changed.because("The cursor is not of the latest snapshot. Take a new one with browser_snapshot."),
        )?;
        Ok(listing.part(String::new(), line).0)
    }
}

impl Listing {
    /// Also returns whether there is more.
    fn part(&self, mut text: String, first: usize) -> (Output, bool) {
        let mut size = 0;
        let end = first
            + self.lines[first..]
                .iter()
                .take_while(|line| {
                    size += line.len() + 1;
                    size <= MAX_CHARS
                })
                .count();
        let part = self.lines[first..end].join("\n");
        text += &part;
        if end < self.lines.len() {
            let left = self.lines.len() - end;
            write!(
                text,
                "\n{left} more lines. Call browser_snapshot with cursor: {}-{end}, or narrow it with find or ref.",
                self.id
            )
            .ok();
        }
        let seen = vec![Seen { text: part, ..self.page.clone() }];
        (Output { text: text.trim_end().to_owned(), seen, ..Output::default() }, end < self.lines.len())
    }
}
