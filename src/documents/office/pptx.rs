//! PowerPoint presentations: each slide's title, then its shapes, then its notes.

use super::drawing::{equation, picture_description, write_graphic};
use super::package::{Package, Relationships};
use crate::documents::html::{Blocks, Cell, Format, Inline, charge, escape};
use crate::documents::pages::{page_warning, select};
use crate::documents::xml::{self, Element};
use crate::documents::{Document, DocumentError, Result};
use crate::text::one_line;

const LEVELS: usize = 9;

pub fn read(bytes: &[u8], page: Option<usize>) -> Result<Document> {
    let mut package = Package::open(bytes)?;
    let (source, relationships) = package.main_part()?;
    let presentation = xml::parse(&source)?;
    let slides: Vec<_> = presentation.child("sldIdLst").into_iter().flat_map(Element::elements).collect();

    let mut reader = SlideReader { package, relationships: Relationships::default(), text_bytes: 0 };
    let mut blocks = Blocks::default();
    let mut first_title = None;
    let (mut hidden, mut textless) = (Vec::new(), Vec::new());
    for number in select(page, slides.len())? {
        let path = relationships.target(slides[number - 1], "id");
        let path = path.ok_or_else(|| DocumentError::damaged(format!("slide {number} is missing")))?;
        let source = reader.package.read(path)?;
        let slide = xml::parse(&source)?;
        if page.is_none() && slide.flag("show") == Some(false) {
            hidden.push(number);
            continue;
        }
        if number == 1 {
            first_title = title(&slide);
        }
        let html = reader.slide(&slide, path)?;
        if !html.is_empty() {
            blocks.marker("slide", number);
            blocks.append(&html);
        } else if !slide.find_all("pic").is_empty() {
            textless.push(number);
        }
    }

    let mut document = reader.package.document(blocks.finish())?;
    // The title property is usually the template's.
    document.title = first_title.or(document.title);
    document.pages = Some(slides.len());
    document.warnings.extend(page_warning("Hidden slides were left out", &hidden));
    document.warnings.extend(page_warning("Content is missing from slides that are only pictures", &textless));
    Ok(document)
}

/// The part that a shape plays in the slide's layout, if any.
fn placeholder(shape: &Element) -> Option<String> {
    Some(shape.at(&["nvSpPr", "nvPr", "ph"])?.attribute("type").as_deref().unwrap_or("body").to_owned())
}

fn is_title(shape: &Element) -> bool {
    matches!(placeholder(shape).as_deref(), Some("title" | "ctrTitle"))
}

fn is_hidden(shape: &Element) -> bool {
    shape.elements().next().and_then(|properties| properties.child("cNvPr")?.flag("hidden")) == Some(true)
}

fn title(slide: &Element) -> Option<String> {
    let shapes = slide.find_all("sp").into_iter().filter(|shape| is_title(shape) && !is_hidden(shape));
    let lines = shapes.flat_map(|shape| shape.find_all("p")).map(|line| line.elements().map(run_text).collect());
    Some(one_line(&lines.collect::<Vec<String>>().join(" "))).filter(|title| !title.is_empty())
}

fn run_text(run: &Element) -> String {
    match run.name() {
        "r" | "fld" => run.child("t").map(Element::text).unwrap_or_default(),
        "br" => "\n".into(),
        "m" => run.elements().map(equation).collect(),
        _ => String::new(),
    }
}

struct SlideReader<'a> {
    package: Package<'a>,
    /// The relationships of the part being read.
    relationships: Relationships,
    text_bytes: usize,
}

impl SlideReader<'_> {
    fn slide(&mut self, slide: &Element, path: &str) -> Result<String> {
        self.relationships = self.package.relationships(path)?;
        let mut blocks = Blocks::default();
        blocks.heading(2, &escape(&title(slide).unwrap_or_default()));
        if let Some(shapes) = slide.at(&["cSld", "spTree"]) {
            self.write_shapes(shapes, &mut blocks)?;
        }
        if let Some(path) = self.relationships.of_kind("notesSlide").map(str::to_owned) {
            self.relationships = self.package.relationships(&path)?;
            let mut notes = Blocks::default();
            for shape in xml::parse(&self.package.read(&path)?)?.find_all("sp") {
                if placeholder(shape).is_none_or(|kind| kind == "body") {
                    self.write_text(shape, false, &mut notes)?;
                }
            }
            let notes = notes.finish_compact();
            if !notes.is_empty() {
                blocks.push("blockquote", &format!("Notes: {notes}"));
            }
        }
        Ok(blocks.finish())
    }

    fn write_shapes(&mut self, parent: &Element, blocks: &mut Blocks) -> Result<()> {
        for shape in parent.elements().filter(|shape| !is_hidden(shape) && !is_title(shape)) {
            match shape.name() {
                "sp" => match placeholder(shape).as_deref() {
                    Some("sldNum" | "dt" | "ftr" | "hdr") => {}
                    kind => self.write_text(shape, matches!(kind, Some("body" | "obj")), blocks)?,
                },
                "pic" => {
                    let description = shape.at(&["nvPicPr", "cNvPr"]).and_then(picture_description);
                    blocks.push("p", &escape(&description.unwrap_or_default()));
                }
                "tbl" => self.write_table(shape, blocks)?,
                "Fallback" => {}
                _ => {
                    write_graphic(shape, &mut self.package, &self.relationships, blocks)?;
                    self.write_shapes(shape, blocks)?;
                }
            }
        }
        Ok(())
    }

    /// `bulleted` is the default for paragraphs that do not set a bullet style.
    fn write_text(&mut self, shape: &Element, bulleted: bool, blocks: &mut Blocks) -> Result<()> {
        let mut counts = [None::<u32>; LEVELS];
        for paragraph in shape.find_all("p") {
            let html = self.inline(paragraph)?;
            if html.is_empty() {
                continue;
            }
            let property = |name| paragraph.at(&["pPr", name]);
            let depth = paragraph.child("pPr").and_then(|found| found.number("lvl")).unwrap_or(0).min(LEVELS - 1);
            let following = counts[depth].map(|count| count.saturating_add(1));
            counts[depth..].fill(None);
            counts[depth] = property("buAutoNum").map(|auto| following.or(auto.number("startAt")).unwrap_or(1));
            let has_marker = ["buAutoNum", "buChar", "buBlip"].into_iter().any(|name| property(name).is_some());
            if has_marker || bulleted && property("buNone").is_none() {
                blocks.item(depth, counts[depth], &html);
            } else {
                blocks.push("p", &html);
            }
        }
        Ok(())
    }

    fn inline(&mut self, paragraph: &Element) -> Result<String> {
        let mut inline = Inline::default();
        for run in paragraph.elements() {
            let format = run.child("rPr").map_or_else(Format::default, |properties| Format {
                bold: properties.flag("b") == Some(true),
                italic: properties.flag("i") == Some(true),
                struck: properties.attribute("strike").is_some_and(|strike| strike != "noStrike"),
                superscript: properties.number("baseline").is_some_and(|shift: i32| shift > 0),
                subscript: properties.number("baseline").is_some_and(|shift: i32| shift < 0),
                link: properties.child("hlinkClick").and_then(|link| self.relationships.url(link)).map(str::to_owned),
            });
            let text = run_text(run);
            charge(&mut self.text_bytes, text.len() + format.link.as_ref().map_or(0, String::len))?;
            inline.push(&format, &text);
        }
        Ok(inline.html())
    }

    fn write_table(&mut self, table: &Element, blocks: &mut Blocks) -> Result<()> {
        let mut rows = Vec::new();
        for row in table.children("tr") {
            let mut cells = Vec::new();
            for cell in row.children("tc") {
                if cell.flag("hMerge") != Some(true) && cell.flag("vMerge") != Some(true) {
                    let mut content = Blocks::default();
                    self.write_text(cell, false, &mut content)?;
                    let span = |name| cell.number::<u8>(name).map_or(1, usize::from);
                    cells.push(Cell {
                        html: content.finish_compact(),
                        columns: span("gridSpan"),
                        rows: span("rowSpan"),
                    });
                }
            }
            rows.push(cells);
        }
        blocks.table(rows);
        Ok(())
    }
}
