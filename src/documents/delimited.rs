//! CSV and its relatives. Values stay as written.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use super::grid::Grid;
use super::html::{Blocks, escape_lines};
use super::{Body, Document, DocumentError, Result};

/// A tie goes to the later one: commas also occur within values, tabs hardly ever.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const SAMPLED_RECORDS: usize = 200;
/// A sentinel that is appended as a last record. If the parser does not return it, a quote was left unclosed.
const END_MARK: &str = "\0";

pub fn read(text: &str) -> Result<Document> {
    let (delimiter, text) = declared_delimiter(text).unwrap_or_else(|| (likely_delimiter(text), text));
    let marked = format!("{}\n{END_MARK}", text.trim_end_matches('\u{1A}'));
    let mut records = records(&marked, delimiter).enumerate().peekable();
    let mut grid = Grid::default();
    while let Some((row, record)) = records.next() {
        if records.peek().is_some() {
            for (column, value) in record.iter().enumerate() {
                grid.push(row, column, escape_lines(value))?;
            }
        } else if record != vec![END_MARK] {
            return Err(DocumentError::damaged(format!("a quote in row {} is never closed", row + 1)));
        }
    }
    let mut blocks = Blocks::default();
    grid.write(&mut blocks)?;
    Ok(Document::new(Body::Html(blocks.finish())))
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Valid UTF-8 in memory, split at ASCII bytes into rows of any length, cannot fail.
    reader.into_records().map_while(Result::ok)
}

/// Excel's `sep=;` line, and the text after it.
fn declared_delimiter(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_once(['\r', '\n'])?;
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter] => Some((*delimiter, rest)),
        _ => None,
    }
}

/// The delimiter that splits the most records into one same number of fields.
fn likely_delimiter(text: &str) -> u8 {
    let agreement = |delimiter: &u8| {
        let mut widths = BTreeMap::new();
        for record in records(text, *delimiter).take(SAMPLED_RECORDS) {
            *widths.entry(record.len()).or_insert(0) += 1;
        }
        // A delimiter that leaves most records whole is only punctuation in a single column.
        let whole = widths.remove(&1).unwrap_or(0);
        let split: usize = widths.values().sum();
        widths.into_values().max().filter(|_| split * 4 > whole)
    };
    DELIMITERS.into_iter().max_by_key(agreement).unwrap_or(b',')
}
