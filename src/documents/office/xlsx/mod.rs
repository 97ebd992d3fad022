//! Excel workbooks: each visible sheet as a table of displayed values.

mod number_formats;

use std::collections::BTreeSet;

use regex::Captures;

use self::number_formats::NumberFormats;
use super::package::{Package, Relationships};
use crate::documents::grid::Grid;
use crate::documents::html::{Blocks, charge, escape, escape_lines, link};
use crate::documents::pages::select;
use crate::documents::xml::{self, Element};
use crate::documents::{Document, DocumentError, Result};
use crate::text::pattern;

const MAX_COLUMNS: usize = 16_384;

pub fn read(bytes: &[u8], page: Option<usize>) -> Result<Document> {
    let mut package = Package::open(bytes)?;
    let (source, relationships) = package.main_part()?;
    let workbook = xml::parse(&source)?;
    let (sheets, hidden): (Vec<_>, Vec<_>) = (workbook.find_all("sheet").into_iter())
        .partition(|sheet| sheet.attribute("state").is_none_or(|state| state == "visible"));

    let counts_from_1904 = workbook.child("workbookPr").and_then(|found| found.flag("date1904")) == Some(true);
    let formats = NumberFormats::new(&xml::parse(&package.read_related(&relationships, "styles")?)?, counts_from_1904);
    let mut reader = SheetReader { strings: Vec::new(), formats, text_bytes: 0, warnings: BTreeSet::new() };
    xml::parse_streaming(&package.read_related(&relationships, "sharedStrings")?, "si", |item| {
        reader.strings.push(rich_text(item));
        Ok(())
    })?;
    reader.warnings.extend((!hidden.is_empty()).then_some("Hidden sheets were left out."));

    let mut blocks = Blocks::default();
    for number in select(page, sheets.len())? {
        let sheet = sheets[number - 1];
        let path = relationships.target(sheet, "id");
        let path = path.ok_or_else(|| DocumentError::damaged(format!("sheet {number} is missing")))?;
        let html = reader.sheet(&package.read(path)?, &package.relationships(path)?)?;
        if !html.is_empty() {
            blocks.heading(2, &escape(&sheet.attribute("name").unwrap_or_default()));
            blocks.append(&html);
        }
    }
    let warnings = reader.warnings.into_iter().map(String::from).collect();
    Ok(Document { pages: Some(sheets.len()), warnings, ..package.document(blocks.finish())? })
}

struct SheetReader {
    strings: Vec<String>,
    formats: NumberFormats,
    text_bytes: usize,
    warnings: BTreeSet<&'static str>,
}

impl SheetReader {
    fn sheet(&mut self, source: &str, relationships: &Relationships) -> Result<String> {
        let mut grid = Grid::default();
        let mut row_number = 0;
        let mut has_hidden_cells = false;
        let sheet = xml::parse_streaming(source, "row", |row| {
            row_number = row.number::<u32>("r").map_or(row_number + 1, |number| number as usize);
            if is_hidden(row) {
                has_hidden_cells |= row.elements().any(|cell| cell.elements().next().is_some());
                return Ok(());
            }
            let mut column = 0;
            for cell in row.children("c") {
                column = cell.attribute("r").and_then(|name| position(&name)).map_or(column + 1, |(_, column)| column);
                let html = escape_lines(&self.display(cell)?);
                charge(&mut self.text_bytes, html.len())?;
                grid.push(row_number, column, html)?;
            }
            Ok(())
        })?;

        let hidden_columns = hidden_columns(&sheet);
        has_hidden_cells |= grid.remove_columns(|column| hidden_columns.get(column) == Some(&true));
        self.warnings.extend(has_hidden_cells.then_some("Hidden or filtered rows or columns were left out."));
        for merge in sheet.find_all("mergeCell") {
            if let Some(((top, left), (bottom, right))) = range(merge)
                && let Some(cell) = grid.cell_mut(top, left)
            {
                (cell.rows, cell.columns) = (bottom.saturating_sub(top) + 1, right.saturating_sub(left) + 1);
            }
        }
        for hyperlink in sheet.find_all("hyperlink") {
            if let Some((((row, column), _), url)) = range(hyperlink).zip(relationships.url(hyperlink))
                && let Some(cell) = grid.cell_mut(row, column).filter(|cell| !cell.html.starts_with("<a "))
            {
                charge(&mut self.text_bytes, url.len())?;
                cell.html = link(url, &cell.html);
            }
        }
        let mut blocks = Blocks::default();
        grid.write(&mut blocks)?;
        let html = blocks.finish();
        // The empty cells of a sparse table count too.
        charge(&mut self.text_bytes, html.matches("<td></td>").count() * "<td></td>".len())?;
        Ok(html)
    }

    fn display(&mut self, cell: &Element) -> Result<String> {
        let kind = cell.attribute("t");
        let value = cell.child("v").map(Element::text).unwrap_or_default();
        Ok(match (kind.as_deref(), cell.child("f")) {
            (Some("inlineStr"), _) => cell.child("is").map(rich_text).unwrap_or_default(),
            (Some("str" | "e" | "d"), _) => value,
            (_, Some(formula)) if value.is_empty() => {
                self.warnings.insert("Some formulas were saved without their results, so the formulas are shown.");
                format!("={}", formula.text())
            }
            _ if value.is_empty() => value,
            (Some("s"), _) => (value.trim().parse().ok().and_then(|index: usize| self.strings.get(index).cloned()))
                .ok_or_else(|| DocumentError::damaged("a cell's text is missing"))?,
            (Some("b"), _) => if value == "0" { "FALSE" } else { "TRUE" }.into(),
            _ => match value.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => self.formats.display(number, cell.number("s").unwrap_or(0)),
                _ => value,
            },
        })
    }
}

/// Rows and columns in a collapsed group are one click away, so they count as visible.
fn is_hidden(row_or_column: &Element) -> bool {
    row_or_column.flag("hidden") == Some(true) && row_or_column.number("outlineLevel").unwrap_or(0) == 0
}

fn hidden_columns(sheet: &Element) -> Vec<bool> {
    let mut hidden = Vec::new();
    for column in sheet.find_all("col").into_iter().filter(|column| is_hidden(column)) {
        let bound = |name| column.number(name).unwrap_or(0).min(MAX_COLUMNS);
        // Ranges come in ascending order.
        hidden.resize(hidden.len().max(bound("min")), false);
        hidden.resize(hidden.len().max(bound("max") + 1), true);
    }
    hidden
}

/// A string's runs without their phonetic guides, and with escapes such as `_x000D_` resolved.
fn rich_text(item: &Element) -> String {
    let runs = item.children("t").chain(item.children("r").filter_map(|run| run.child("t")));
    let character = |found: &Captures| {
        u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32).map(String::from).unwrap_or_default()
    };
    pattern!("_x([0-9A-Fa-f]{4})_").replace_all(&runs.map(Element::text).collect::<String>(), character).into_owned()
}

type Position = (usize, usize);

/// The row and column of a name such as `B7`, counted from 1.
fn position(name: &str) -> Option<Position> {
    let (letters, digits) = name.split_at(name.bytes().take(3).take_while(u8::is_ascii_uppercase).count());
    let column = letters.bytes().fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1);
    Some((digits.parse::<u32>().ok()? as usize, column))
}

fn range(element: &Element) -> Option<(Position, Position)> {
    let reference = element.attribute("ref")?;
    let (first, last) = reference.split_once(':').unwrap_or((&reference, &reference));
    position(first).zip(position(last))
}
