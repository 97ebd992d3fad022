//! Word documents, as they read with tracked changes accepted.

mod numbering;
mod styles;

use std::collections::HashMap;
use std::mem::take;

use self::numbering::{Marker, Numbering};
use self::styles::{Properties, Role, Styles, number, value};
use super::drawing::{equation, picture_description, write_graphic};
use super::package::{Package, Relationships};
use crate::documents::html::{Blocks, Cell, Format, Inline, charge, escape};
use crate::documents::xml::{self, Element};
use crate::documents::{Document, Result};
use crate::text::one_line;

/// Word allows 63 columns.
const MAX_SPAN: usize = 64;

pub fn read(bytes: &[u8]) -> Result<Document> {
    let mut package = Package::open(bytes)?;
    let (source, relationships) = package.main_part()?;
    let mut reader = DocumentReader {
        styles: Styles::new(&xml::parse(&package.read_related(&relationships, "styles")?)?),
        numbering: Numbering::new(&xml::parse(&package.read_related(&relationships, "numbering")?)?),
        package,
        relationships,
        title: None,
        notes: HashMap::new(),
        fields: Vec::new(),
        text_bytes: 0,
        has_unread_objects: false,
    };
    let mut blocks = Blocks::default();
    reader.write_blocks(&xml::parse(&source)?, &mut blocks)?;
    reader.write_notes(&mut blocks)?;

    let mut document = reader.package.document(blocks.finish())?;
    document.title = reader.title.or(document.title);
    if reader.has_unread_objects {
        document.warnings.push("Content is missing: the document embeds other files, which were not read.".into());
    }
    Ok(document)
}

struct DocumentReader<'a> {
    package: Package<'a>,
    /// The relationships of the part being read.
    relationships: Relationships,
    styles: Styles,
    numbering: Numbering,
    title: Option<String>,
    /// The number given to each note, by its element's name and its id.
    notes: HashMap<(&'static str, String), usize>,
    /// The fields that have begun and not ended, outermost first.
    fields: Vec<Field>,
    text_bytes: usize,
    has_unread_objects: bool,
}

#[derive(Default)]
struct Field {
    instruction: String,
    /// A field's instruction comes first, then the result that a reader sees.
    in_result: bool,
}

#[derive(Default)]
struct Paragraph {
    properties: Properties,
    text: Inline,
    /// Text boxes and charts anchored in the paragraph, which follow it.
    anchored: Blocks,
}

impl DocumentReader<'_> {
    fn write_blocks(&mut self, parent: &Element, blocks: &mut Blocks) -> Result<()> {
        // Each line of a listing is a paragraph of its own.
        let mut code = String::new();
        for child in parent.elements() {
            let properties = self.styles.resolve(child);
            if properties.role != Some(Role::Code) {
                blocks.push("pre", &escape(take(&mut code).trim_end()));
            }
            match child.name() {
                "p" => {
                    let mut paragraph = Paragraph { properties, ..Paragraph::default() };
                    self.read_inline(child, &Format::default(), &mut paragraph)?;
                    if properties.role == Some(Role::Code) {
                        code += &(paragraph.text.text() + "\n");
                    } else if !paragraph.text.text().trim().is_empty() {
                        self.write_paragraph(&paragraph, blocks);
                    } else if is_shown_when_blank(child, properties) {
                        self.next_marker(&properties);
                    }
                    blocks.append(&paragraph.anchored.finish());
                }
                "tbl" => self.write_table(child, blocks)?,
                "altChunk" => self.has_unread_objects = true,
                "del" | "moveFrom" | "Fallback" => {}
                _ => self.write_blocks(child, blocks)?,
            }
        }
        blocks.push("pre", &escape(code.trim_end()));
        Ok(())
    }

    fn next_marker(&mut self, properties: &Properties) -> Option<Marker> {
        self.numbering.next(properties.list?, properties.list_level.unwrap_or(0))
    }

    fn write_paragraph(&mut self, Paragraph { properties, text, .. }: &Paragraph, blocks: &mut Blocks) {
        let marker = self.next_marker(properties);
        let depth = properties.list_level.max(properties.list_indent).unwrap_or(0);
        let html = text.html();
        let labelled = match &marker {
            Some(Marker::Number(number)) => format!("{number}. {html}"),
            Some(Marker::Label(label)) => format!("{} {html}", escape(label)),
            _ => html.clone(),
        };
        match (properties.role, marker) {
            (Some(Role::Title), _) => {
                self.title.get_or_insert_with(|| one_line(&text.text()));
                blocks.heading(1, &labelled);
            }
            // A title takes the first level.
            (Some(Role::Heading(level)), _) => {
                blocks.heading(level.min(6) + usize::from(self.title.is_some()), &labelled)
            }
            (_, Some(Marker::Number(number))) => blocks.item(depth, Some(number), &html),
            (_, Some(_)) => blocks.item(depth, None, &labelled),
            (Some(Role::Quote), None) => blocks.push("blockquote", &html),
            (_, None) => blocks.push("p", &html),
        }
    }

    fn read_inline(&mut self, parent: &Element, format: &Format, paragraph: &mut Paragraph) -> Result<()> {
        for child in parent.elements() {
            let linked = |link: Option<String>| Format { link, ..format.clone() };
            match child.name() {
                "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" | "rt" => {}
                "r" => self.read_run(child, format, paragraph)?,
                "hyperlink" => {
                    let fragment = child.attribute("anchor").map(|anchor| format!("#{anchor}")).unwrap_or_default();
                    let url = self.relationships.url(child).map(|url| format!("{url}{fragment}"));
                    self.read_inline(child, &linked(url), paragraph)?;
                }
                "fldSimple" => {
                    let url = child.attribute("instr").and_then(|instruction| field_url(&instruction));
                    self.read_inline(child, &linked(url), paragraph)?;
                }
                "fldChar" => self.read_field_mark(child),
                "instrText" => self.fields.last_mut().into_iter().for_each(|field| field.instruction += &child.text()),
                "txbxContent" => self.write_blocks(child, &mut paragraph.anchored)?,
                "graphicData" => {
                    write_graphic(child, &mut self.package, &self.relationships, &mut paragraph.anchored)?;
                    self.read_inline(child, &Format::default(), paragraph)?;
                }
                "OLEObject" => self.has_unread_objects = true,
                "footnoteReference" => self.cite("footnote", child, paragraph),
                "endnoteReference" => self.cite("endnote", child, paragraph),
                "inline" | "anchor" if child.child("docPr").and_then(|shape| shape.flag("hidden")) == Some(true) => {}
                _ => match visible_text(child) {
                    Some(_) if self.fields.last().is_some_and(|field| !field.in_result) => {}
                    Some(text) => {
                        charge(&mut self.text_bytes, text.len())?;
                        paragraph.text.push(format, &text);
                    }
                    None => self.read_inline(child, format, paragraph)?,
                },
            }
        }
        Ok(())
    }

    fn read_run(&mut self, run: &Element, outer: &Format, paragraph: &mut Paragraph) -> Result<()> {
        let own = self.styles.resolve(run);
        if own.or(paragraph.properties).hidden == Some(true) {
            run.children("fldChar").for_each(|mark| self.read_field_mark(mark));
            return Ok(());
        }
        // Emphasis that a paragraph's style gives to all of it says nothing more.
        let is_heading = matches!(paragraph.properties.role, Some(Role::Title | Role::Heading(_)));
        let alignment = run.child("rPr").and_then(|properties| value(properties, "vertAlign"));
        let format = Format {
            bold: own.bold == Some(true) && !is_heading,
            italic: own.italic == Some(true),
            struck: own.struck == Some(true),
            superscript: alignment.as_deref() == Some("superscript"),
            subscript: alignment.as_deref() == Some("subscript"),
            link: outer.link.clone().or_else(|| field_url(&self.fields.last()?.instruction)),
        };
        charge(&mut self.text_bytes, format.link.as_ref().map_or(0, String::len))?;
        self.read_inline(run, &format, paragraph)
    }

    fn read_field_mark(&mut self, mark: &Element) {
        match (mark.attribute("fldCharType").as_deref(), self.fields.last_mut()) {
            (Some("begin"), _) => self.fields.push(Field::default()),
            (Some("separate"), Some(field)) => field.in_result = true,
            _ => drop(self.fields.pop()),
        }
    }

    fn cite(&mut self, kind: &'static str, reference: &Element, paragraph: &mut Paragraph) {
        let next = self.notes.len() + 1;
        let id = reference.attribute("id").unwrap_or_default().into_owned();
        let number = self.notes.entry((kind, id)).or_insert(next);
        let format = Format { superscript: true, link: Some(format!("#note-{number}")), ..Format::default() };
        paragraph.text.push(&format, &number.to_string());
    }

    /// Writes the notes that the visible text cites, in that order.
    fn write_notes(&mut self, blocks: &mut Blocks) -> Result<()> {
        let main = take(&mut self.relationships);
        let mut notes = Vec::new();
        for (part, kind) in [("footnotes", "footnote"), ("endnotes", "endnote")] {
            let Some(path) = main.of_kind(part).filter(|_| !self.notes.is_empty()) else { continue };
            self.relationships = self.package.relationships(path)?;
            for note in xml::parse(&self.package.read(path)?)?.children(kind) {
                let id = note.attribute("id").unwrap_or_default().into_owned();
                if let Some(&number) = self.notes.get(&(kind, id)) {
                    let mut content = Blocks::default();
                    self.write_blocks(note, &mut content)?;
                    notes.push((number, content.finish_compact()));
                }
            }
        }
        notes.sort();
        for (number, html) in notes {
            blocks.append(&format!("<div id=\"note-{number}\">{html}</div>\n"));
        }
        Ok(())
    }

    fn write_table(&mut self, table: &Element, blocks: &mut Blocks) -> Result<()> {
        let mut rows: Vec<Vec<Cell>> = Vec::new();
        // For each column, the row and index of the cell that a vertical merge would extend.
        let mut above: HashMap<usize, (usize, usize)> = HashMap::new();
        for row in table.find_all("tr").into_iter().filter(|row| row.at(&["trPr", "del"]).is_none()) {
            let skipped = row.child("trPr").and_then(|properties| number(properties, "gridBefore"));
            let mut column = skipped.unwrap_or(0).min(MAX_SPAN);
            let mut cells = vec![Cell::new(String::new()); column];
            for cell in row.find_all("tc") {
                let span = cell.child("tcPr").and_then(|properties| number(properties, "gridSpan"));
                let columns = span.unwrap_or(1).clamp(1, MAX_SPAN);
                let merge = cell.at(&["tcPr", "vMerge"]);
                let continues = merge.is_some_and(|merge| merge.attribute("val").as_deref() != Some("restart"));
                if let Some(&(row, index)) = above.get(&column).filter(|_| continues) {
                    rows[row][index].rows += 1;
                } else {
                    let mut content = Blocks::default();
                    self.write_blocks(cell, &mut content)?;
                    above.insert(column, (rows.len(), cells.len()));
                    cells.push(Cell { html: content.finish_compact(), columns, rows: 1 });
                }
                column += columns;
            }
            rows.push(cells);
        }
        match rows.as_slice() {
            // A table of one cell is only a border around text.
            [row] if row.len() == 1 => blocks.push("div", &row[0].html),
            _ => blocks.table(rows),
        }
        Ok(())
    }
}

/// Word numbers a paragraph that has no text, such as a picture, unless its mark is gone or only ends a section.
fn is_shown_when_blank(paragraph: &Element, properties: Properties) -> bool {
    let is_gone = ["del", "moveFrom", "vanish"].iter().any(|name| paragraph.at(&["pPr", "rPr", name]).is_some());
    !is_gone && properties.hidden != Some(true) && paragraph.at(&["pPr", "sectPr"]).is_none()
}

/// The text of an element that shows some itself.
fn visible_text(element: &Element) -> Option<String> {
    Some(match element.name() {
        "t" => element.text().replace('\n', " "),
        "tab" | "ptab" => "\t".into(),
        "br" | "cr" => "\n".into(),
        "noBreakHyphen" => "-".into(),
        "oMath" => equation(element),
        "docPr" => picture_description(element)?,
        _ => return None,
    })
}

/// The target of a field such as `HYPERLINK "https://example.com"`.
fn field_url(instruction: &str) -> Option<String> {
    let target = instruction.trim_start().strip_prefix("HYPERLINK")?.trim_start();
    let url = target.strip_prefix('"').map_or_else(|| target.split(' ').next(), |quoted| quoted.split('"').next())?;
    url.contains(':').then(|| url.to_owned())
}
