mod identify;
mod office;
mod pdf;
mod robustness;
mod text;

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Body, Document, Result};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/documents/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(bytes: &[u8], page: Option<usize>) -> Result<Document> {
    super::convert(bytes, super::identify(bytes, None, None)?, None, page)
}

/// The body without the line breaks between its blocks.
fn html(document: &Document) -> String {
    let Body::Html(html) = &document.body else { panic!("not HTML: {document:?}") };
    html.replace(">\n", ">")
}

#[track_caller]
fn assert_contains(html: &str, expected: &str) {
    assert!(html.contains(expected), "{expected}\nis not in\n{html}");
}

fn unzip(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let names: Vec<_> = archive.file_names().map(|name| name.unwrap().into_owned()).collect();
    let part = |name: String| {
        let mut content = Vec::new();
        archive.by_name(&name).unwrap().read_to_end(&mut content).unwrap();
        (name, content)
    };
    names.into_iter().map(part).collect()
}

fn zip(parts: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A fixture with some of its parts replaced.
fn with_parts(name: &str, replacements: &[(&str, &str)]) -> Vec<u8> {
    let mut parts = unzip(&fixture(name));
    for (path, content) in replacements {
        parts.iter_mut().find(|part| part.0 == *path).unwrap().1 = content.as_bytes().to_vec();
    }
    zip(&parts)
}
