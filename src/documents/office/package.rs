//! The ZIP container, with a bound on what it may expand to.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::documents::xml::{self, Element};
use crate::documents::{Body, Document, DocumentError, Kind, Result};

const MAX_EXPANDED_BYTES: usize = 512 << 20;
const PROPERTIES: [(&str, &str); 6] = [
    ("creator", "author"),
    ("subject", "subject"),
    ("description", "description"),
    ("keywords", "keywords"),
    ("created", "created"),
    ("modified", "modified"),
];

/// Tells the formats that are ZIP files apart by their directories, expanding nothing.
pub fn identify(bytes: &[u8]) -> Result<Kind> {
    let package = Package::open(bytes)?;
    let has = |prefix: &str| package.entries.keys().any(|name| name.starts_with(prefix));
    let unsupported = match (has("[content_types].xml"), has("mimetype")) {
        (true, _) if has("word/") => return Ok(Kind::Docx),
        (true, _) if has("ppt/") => return Ok(Kind::Pptx),
        (true, _) if has("xl/workbook.bin") => "a binary Excel workbook (.xlsb)",
        (true, _) if has("xl/") => return Ok(Kind::Xlsx),
        (_, true) if has("content.xml") => "an OpenDocument file",
        (_, true) => "an EPUB book",
        _ => "a ZIP archive",
    };
    Err(DocumentError::Unsupported(unsupported.into()))
}

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Indexes by lower-case name, since part names ignore case.
    entries: HashMap<String, usize>,
    expanded_bytes: usize,
}

/// What one part refers to, by id.
#[derive(Default)]
pub struct Relationships(BTreeMap<String, Relationship>);

struct Relationship {
    /// The last segment of the type's URI, which the strict and transitional schemas share.
    kind: String,
    /// A part's path, or a URL.
    target: String,
}

impl Relationships {
    /// Where an attribute such as `r:id` points.
    pub fn target(&self, element: &Element, attribute: &str) -> Option<&str> {
        Some(&self.0.get(&*element.prefixed_attribute(attribute)?)?.target)
    }

    pub fn url(&self, element: &Element) -> Option<&str> {
        let found = self.0.get(&*element.prefixed_attribute("id")?)?;
        (found.kind == "hyperlink").then_some(&found.target)
    }

    pub fn of_kind(&self, kind: &str) -> Option<&str> {
        Some(&self.0.values().find(|found| found.kind == kind)?.target)
    }
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|_| DocumentError::damaged("the ZIP directory at its end is missing or invalid"))?;
        let names =
            archive.file_names_raw().map(|name| String::from_utf8_lossy(name).replace('\\', "/").to_lowercase());
        Ok(Self { entries: names.zip(0..).collect(), archive, expanded_bytes: 0 })
    }

    pub fn read(&mut self, path: &str) -> Result<String> {
        let damaged = |cause: &dyn std::fmt::Display| DocumentError::damaged(format!("{path} is unreadable ({cause})"));
        let index = *self.entries.get(&path.to_lowercase()).ok_or_else(|| damaged(&"missing"))?;
        if self.archive.by_index_raw(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(DocumentError::Encrypted);
        }
        let entry = self.archive.by_index(index).map_err(|error| damaged(&error))?;
        let size = entry.size();
        self.expanded_bytes = self.expanded_bytes.saturating_add(usize::try_from(size).unwrap_or(usize::MAX));
        DocumentError::check_limit(self.expanded_bytes, MAX_EXPANDED_BYTES, "bytes of XML once unzipped")?;
        // The stated size may be false. Reading one byte more either verifies the checksum or reveals the excess.
        let mut bytes = Vec::new();
        if entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))? as u64 > size {
            return Err(damaged(&"longer than stated"));
        }
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| xml::decode(error.as_bytes(), None)))
    }

    /// The part of this kind, or an empty element where there is none.
    pub fn read_related(&mut self, relationships: &Relationships, kind: &str) -> Result<String> {
        match relationships.of_kind(kind) {
            Some(path) if self.entries.contains_key(&path.to_lowercase()) => self.read(path),
            _ => Ok("<none/>".into()),
        }
    }

    pub fn relationships(&mut self, part: &str) -> Result<Relationships> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let path = resolve(folder, &format!("_rels/{name}.rels"));
        if !self.entries.contains_key(&path.to_lowercase()) {
            return Ok(Relationships::default());
        }
        let relationship = |element: &Element| {
            let kind = element.attribute("Type")?.rsplit('/').next()?.to_owned();
            let target = element.attribute("Target")?;
            let is_external = element.attribute("TargetMode").as_deref() == Some("External");
            let target = if is_external { target.into_owned() } else { resolve(folder, &target) };
            Some((element.attribute("Id")?.into_owned(), Relationship { kind, target }))
        };
        Ok(Relationships(xml::parse(&self.read(&path)?)?.elements().filter_map(relationship).collect()))
    }

    /// The source of the document, presentation or workbook part, and what it refers to.
    pub fn main_part(&mut self) -> Result<(String, Relationships)> {
        let root = self.relationships("")?;
        let path = root.of_kind("officeDocument").ok_or_else(|| DocumentError::damaged("it names no main part"))?;
        Ok((self.read(path)?, self.relationships(path)?))
    }

    /// A document with this body and the package's properties.
    pub fn document(&mut self, html: String) -> Result<Document> {
        let root = self.relationships("")?;
        let source = self.read_related(&root, "core-properties")?;
        let properties = xml::parse(&source).unwrap_or_default();
        let value = |name| Some(properties.child(name)?.text().trim().to_owned()).filter(|text| !text.is_empty());
        let metadata = PROPERTIES.iter().filter_map(|&(name, key)| Some((key.to_owned(), value(name)?))).collect();
        Ok(Document { title: value("title"), published: value("created"), metadata, ..Document::new(Body::Html(html)) })
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let base = if target.starts_with('/') { "" } else { folder };
    let mut segments = Vec::new();
    for segment in base.split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}
