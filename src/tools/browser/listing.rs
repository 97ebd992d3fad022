//! The lines of a snapshot, a part at a time.

use std::fmt::Write;

use crate::failure::{Failure, Fault};
use crate::tools::{Output, PageExcerpt};
use crate::tree::{Line, Refs};

/// The size of one part of a snapshot.
const MAX_CHARS: usize = 24_000;
const LONGEST_LINE: usize = 8_000;

pub struct Listing {
    id: String,
    rows: Vec<Row>,
    page: PageExcerpt,
}

/// A line, or a piece of a very long one.
struct Row {
    written: String,
    /// What the page itself says on this line, with its first piece.
    page_text: String,
}

impl Listing {
    pub fn new(lines: &[Line], refs: &mut Refs, has_room: bool, page: PageExcerpt) -> Self {
        let mut rows = Vec::with_capacity(lines.len());
        for line in lines {
            let (written, mut page_text) = (refs.write(line, has_room), line.page_text().join(" "));
            let mut rest = written.as_str();
            while !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.floor_char_boundary(LONGEST_LINE));
                rows.push(Row { written: piece.to_owned(), page_text: std::mem::take(&mut page_text) });
                rest = after;
            }
        }
        Self { id: crate::random::id()[..6].to_owned(), rows, page }
    }

    /// The part of the `latest` listing that `cursor` points to.
    pub fn resume(latest: Option<&Self>, cursor: &str) -> Result<Output, Failure> {
        let place = cursor.split_once('-').and_then(|(id, row)| {
            latest.filter(|it| it.id == id).zip(row.parse::<usize>().ok()).filter(|(it, row)| *row < it.rows.len())
        });
        let (listing, row) = place.ok_or(
            Fault::Changed.because("The cursor is not of the latest snapshot. Take a new one with browser_snapshot."),
        )?;
        Ok(listing.part(String::new(), row).0)
    }

    /// `text`, followed by the rows from `first` on that fit. Also returns whether there are more.
    pub fn part(&self, mut text: String, first: usize) -> (Output, bool) {
        let mut size = 0;
        let fits = |row: &&Row| {
            size += row.written.len() + 1;
            size <= MAX_CHARS
        };
        let end = first + self.rows[first..].iter().take_while(fits).count();
        let joined = |field: fn(&Row) -> &str| self.rows[first..end].iter().map(field).collect::<Vec<_>>().join("\n");
        text += &joined(|row| &row.written);
        if end < self.rows.len() {
            let left = self.rows.len() - end;
            write!(
                text,
                "\n{left} more lines. Call browser_snapshot with cursor: {}-{end}, or narrow it with find or ref.",
                self.id
            )
            .ok();
        }
        let seen = vec![PageExcerpt { text: joined(|row| &row.page_text), ..self.page.clone() }];
        (Output { text: text.trim_end().to_owned(), seen, ..Output::default() }, end < self.rows.len())
    }
}
