use fastrand::Rng;

use super::{fixture, read, unzip, with_parts, zip};
use crate::documents::{self, DocumentError, Kind};

#[track_caller]
fn assert_too_large(bytes: &[u8], cause: &str) {
    let result = read(bytes, None);
    assert!(matches!(&result, Err(DocumentError::TooLarge(found)) if found.contains(cause)), "{result:?}");
}

#[test]
fn a_truncated_file_is_an_error() {
    for name in ["report.pdf", "report.docx", "deck.pptx", "fees.xlsx"] {
        let bytes = fixture(name);
        for tenths in 1..10 {
            let result = read(&bytes[..bytes.len() * tenths / 10], None);
            assert!(matches!(result, Err(DocumentError::Damaged(_))), "{name}: {result:?}");
        }
    }
}

#[test]
fn a_zip_bomb_is_refused_by_its_stated_size() {
    // In the directory at the end, an entry's size comes 22 bytes before its name.
    let mut bytes = fixture("report.docx");
    let name = bytes.windows(17).rposition(|window| window == b"word/document.xml").unwrap();
    bytes[name - 22..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_too_large(&bytes, "unzipped");
    bytes[name - 22..][..4].copy_from_slice(&10_u32.to_le_bytes());
    assert!(matches!(read(&bytes, None), Err(DocumentError::Damaged(_))));
}

#[test]
fn deep_nesting_is_refused_before_the_stack_ends() {
    let nested = |depth| {
        let (open, close) = ("<tbl><tr><tc>".repeat(depth), "</tc></tr></tbl>".repeat(depth));
        with_parts(
            "report.docx",
            &[("word/document.xml", &format!("<document>{open}<p><t>x</t></p>{close}</document>"))],
        )
    };
    assert!(read(&nested(65), None).is_ok());
    assert_too_large(&nested(1000), "nesting");
}

#[test]
fn a_sheet_that_is_mostly_gaps_is_refused() {
    let wide = format!("<row>{}</row>", "<c><v>1</v></c>".repeat(2500));
    let sheet = format!("<worksheet>{wide}{}</worksheet>", "<row><c><v>1</v></c></row>".repeat(2500));
    assert_too_large(&with_parts("fees.xlsx", &[("xl/worksheets/sheet1.xml", &sheet)]), "cells");
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |offset| at + offset);
        match rng.u8(..4) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes[digit] = rng.digit(10) as u8,
            2 => drop(
                bytes.splice(digit..=digit, rng.choice(["-1", "4294967295", "18446744073709551615"]).unwrap().bytes()),
            ),
            _ => drop(bytes.remove(at)),
        }
    }
}

/// Calls the readers beneath `convert`, which would turn a panic into an error.
#[test]
fn mutated_files_never_panic() {
    let mut rng = Rng::with_seed(7);
    let mut check = |kind, rounds, make: &dyn Fn(&mut Rng) -> Vec<u8>| {
        for _ in 0..rounds {
            let bytes = make(&mut rng);
            let _ = documents::identify(&bytes, None, None);
            let _ = documents::read(&bytes, kind, None, None);
        }
    };
    let feed =
        "<rss><channel><item><title>é &amp; 1</title><description>&lt;p&gt;2</description></item></channel></rss>";
    let plain = [
        (Kind::Pdf, fixture("report.pdf"), 30),
        (Kind::Xml, feed.into(), 200),
        (Kind::Csv, "sep=;\né;\"b\"\n1;2".into(), 100),
    ];
    for (kind, original, rounds) in plain {
        check(kind, rounds, &|rng| {
            let mut bytes = original.clone();
            mutate(&mut bytes, rng);
            bytes
        });
    }
    // A checksum would stop any change to the archive itself, so the parts are changed instead.
    for (kind, name) in [(Kind::Docx, "report.docx"), (Kind::Pptx, "deck.pptx"), (Kind::Xlsx, "fees.xlsx")] {
        let mut original = unzip(&fixture(name));
        original
            .retain(|(path, content)| content.len() < 50_000 && !path.contains("Layout") && !path.contains("theme"));
        check(kind, 100, &|rng| {
            let mut parts = original.clone();
            mutate(&mut rng.choice(&mut parts).unwrap().1, rng);
            zip(&parts)
        });
    }
}
