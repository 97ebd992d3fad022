use super::{fixture, zip};
use crate::documents::{DocumentError, Kind, identify};

#[test]
fn a_signature_outranks_any_label() {
    let files =
        [("report.pdf", Kind::Pdf), ("report.docx", Kind::Docx), ("deck.pptx", Kind::Pptx), ("fees.xlsx", Kind::Xlsx)];
    for (name, kind) in files {
        for label in [None, Some("text/html"), Some("text/plain"), Some("application/octet-stream")] {
            assert_eq!(identify(&fixture(name), label, Some("page.html")), Ok(kind));
        }
    }
    let after_notice = [b"<b>Warning</b>: deprecated\n".as_slice(), &fixture("report.pdf")].concat();
    assert_eq!(identify(&after_notice, Some("text/html"), None), Ok(Kind::Pdf));
}

#[test]
fn text_is_told_by_label_then_name_then_content() {
    let cases = [
        ("\u{FEFF} <!DOCTYPE html><title>a</title>", None, None, Kind::Html),
        ("<!-- a > b --><DIV>a</DIV>", Some("application/octet-stream"), None, Kind::Html),
        ("<html><p>Not found", Some("application/pdf"), Some("a.pdf"), Kind::Html),
        ("<html><p>Log in", Some("text/csv"), None, Kind::Html),
        ("<?xml version='1.0'?><html/>", Some("application/xml"), None, Kind::Html),
        ("<p>A PDF starts with %PDF-1.7</p>", Some("text/html"), None, Kind::Html),
        ("[draft] Hello", Some("text/html"), None, Kind::Html),
        ("<html><p>source</p></html>", Some("text/plain; charset=utf-8"), Some("a.html"), Kind::Text),
        ("<p align=center>logo</p>\n# Title", None, Some("README.md"), Kind::Text),
        (r#"{"a": "<p>"}"#, Some("text/html"), None, Kind::Text),
        (r#"{"a": 1}"#, Some("application/ld+json"), None, Kind::Text),
        ("\u{1B}[1mfn main() {}\u{1B}[0m", None, Some("main.rs"), Kind::Text),
        ("a,b\n1,2", Some("application/vnd.ms-excel"), None, Kind::Csv),
        ("a\tb\n1\t2", Some("application/octet-stream"), Some("A.TSV"), Kind::Csv),
        ("<?xml version='1.0'?><rss><channel/></rss>", Some("text/html"), None, Kind::Xml),
        ("<urlset><url/></urlset>", None, None, Kind::Xml),
    ];
    for (text, label, name, kind) in cases {
        assert_eq!(identify(text.as_bytes(), label, name), Ok(kind), "{text}");
    }
}

#[test]
fn an_unsupported_type_is_named() {
    let archive = zip(&[("notes.txt".into(), b"a".to_vec())]);
    let cases: [(&[u8], &str); 5] = [
        (b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", "image/png"),
        (b"\x1F\x8B\x08\0\0\0\0\0", "application/gzip"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0", "an old Office file (.doc, .xls, .ppt or .msg)"),
        (b"\x01\x02\x03\x04", "unknown binary data"),
        (&archive, "a ZIP archive"),
    ];
    for (bytes, name) in cases {
        assert_eq!(identify(bytes, Some("text/html"), None), Err(DocumentError::Unsupported(name.into())));
    }
}
