//! What kind of file some bytes are. A signature outranks the Content-Type, which outranks the file name.

use memchr::memmem;
use mime::Mime;
use serde::de::IgnoredAny;

use super::{DocumentError, Kind, Result, feed, office, xml};
use crate::text::{decode, pattern};

const HEAD_BYTES: usize = 1024;
const OLE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
/// The start of a stream's name, in UTF-16.
const ENCRYPTED_PACKAGE: &[u8] = b"E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k";
/// Formats whose text may well begin with a tag.
const TEXT_EXTENSIONS: [&str; 10] = ["md", "markdown", "mdx", "txt", "rst", "json", "jsx", "tsx", "vue", "svelte"];
const HTML_OPENERS: [&str; 28] = [
    "html", "head", "body", "title", "meta", "link", "script", "style", "div", "p", "h1", "h2", "h3", "a", "b", "br",
    "span", "table", "ul", "ol", "pre", "img", "main", "article", "section", "header", "nav", "center",
];

/// Decides from the bytes, the Content-Type and the file name, either of which may be missing or wrong.
pub fn identify(bytes: &[u8], content_type: Option<&str>, file_name: Option<&str>) -> Result<Kind> {
    if bytes.is_empty() {
        // A page or a source file may be empty; a document that is has failed to export or download.
        let is_document = |label| pattern!(r"(?i)[./](?:pdf|docx|pptx|xlsx|csv)(?:$|;)|officedocument").is_match(label);
        let is_lost = content_type.into_iter().chain(file_name).any(is_document);
        return if is_lost { Err(DocumentError::Empty) } else { Ok(Kind::Html) };
    }
    if let Some(kind) = by_signature(bytes) {
        return kind;
    }
    let mime = content_type.and_then(|value| value.trim().parse::<Mime>().ok());
    let charset = mime.as_ref().and_then(|mime| mime.get_param(mime::CHARSET));
    // Only ASCII matters here, so any ASCII superset will do, and naming one saves the detection.
    let head = decode(&bytes[..bytes.len().min(HEAD_BYTES)], Some(charset.map_or("utf-8", |name| name.as_str())));
    let root = xml::root_name(&head).map(str::to_ascii_lowercase);
    if root.is_none() && is_binary(&head) {
        let name = infer::get(bytes).map_or("unknown binary data", |found| found.mime_type());
        return Err(DocumentError::Unsupported(name.into()));
    }

    let declared = content_type.and_then(by_media_type);
    let named = file_name.and_then(by_extension);
    let opens_as_html = root.as_deref().is_some_and(|root| HTML_OPENERS.contains(&root))
        || head.trim_start().get(..14).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype html"));
    Ok(match declared.or(named) {
        Some(Kind::Text) => Kind::Text,
        _ if feed::is_feed(&head) => Kind::Xml,
        Some(Kind::Xml) if root.as_deref() != Some("html") => Kind::Xml,
        _ if opens_as_html => Kind::Html,
        Some(Kind::Html) if is_json(&head, bytes) => Kind::Text,
        Some(Kind::Html) if root.is_none() && named == Some(Kind::Csv) => Kind::Csv,
        Some(kind) => kind,
        None if head.trim_start().starts_with("<!--") && root.is_none() => Kind::Html,
        None if root.is_some() || head.starts_with("<?xml") => Kind::Xml,
        None => Kind::Text,
    })
}

fn by_signature(bytes: &[u8]) -> Option<Result<Kind>> {
    let unsupported = |name: &str| Err(DocumentError::Unsupported(name.into()));
    Some(if bytes.starts_with(b"PK\x03\x04") {
        office::identify(bytes)
    } else if bytes.starts_with(OLE_SIGNATURE) {
        if memmem::find(bytes, ENCRYPTED_PACKAGE).is_some() {
            Err(DocumentError::Encrypted)
        } else {
            unsupported("an old Office file (.doc, .xls, .ppt or .msg)")
        }
    } else if bytes.starts_with(b"{\\rtf") {
        unsupported("Rich Text Format")
    } else if is_pdf(bytes) {
        Ok(Kind::Pdf)
    } else {
        return None;
    })
}

/// Servers sometimes print a notice before the signature. Text that only mentions it does not also end as a PDF does.
fn is_pdf(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-")
        || bytes.trim_ascii_end().ends_with(b"%%EOF") && bytes.windows(5).take(HEAD_BYTES).any(|at| at == b"%PDF-")
}

/// Logs hold bells, backspaces and escapes; the other control codes mark binary data.
fn is_binary(head: &str) -> bool {
    let controls = head.bytes().filter(|byte| matches!(byte, 0..=6 | 0x0E..=0x19 | 0x1C..=0x1F)).count();
    controls > 1 && controls * 100 > head.len()
}

fn is_json(head: &str, bytes: &[u8]) -> bool {
    head.trim_start().starts_with(['{', '[']) && serde_json::from_slice::<IgnoredAny>(bytes).is_ok()
}

fn by_media_type(content_type: &str) -> Option<Kind> {
    let essence = content_type.split([';', ',']).next()?.trim().to_ascii_lowercase();
    let (family, subtype) = essence.split_once('/')?;
    match subtype.rsplit('+').next()? {
        _ if matches!(subtype, "html" | "xhtml+xml") => Some(Kind::Html),
        // Windows labels CSV files as Excel's.
        "csv" | "x-csv" | "comma-separated-values" | "tab-separated-values" | "vnd.ms-excel" => Some(Kind::Csv),
        "xml" => Some(Kind::Xml),
        "json" | "x-ndjson" | "javascript" | "yaml" | "toml" => Some(Kind::Text),
        _ => (family == "text").then_some(Kind::Text),
    }
}

fn by_extension(file_name: &str) -> Option<Kind> {
    match file_name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "html" | "htm" | "xhtml" => Some(Kind::Html),
        "csv" | "tsv" => Some(Kind::Csv),
        "xml" | "rss" | "atom" => Some(Kind::Xml),
        extension => TEXT_EXTENSIONS.contains(&extension).then_some(Kind::Text),
    }
}
