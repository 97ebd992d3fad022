//! The information dictionary.

use encoding_rs::{Encoding, WINDOWS_1252};
use hayro_interpret::hayro_syntax::metadata::Metadata;
use hayro_interpret::hayro_syntax::object::DateTime;

use crate::documents::Document;
use crate::text::one_line;

/// What PDFDocEncoding has from 0x80 to 0xA0. The rest is Latin-1.
const PDF_DOC_ENCODING: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";
/// What producers write when the author left a field blank.
const PLACEHOLDERS: [&str; 5] = ["", "untitled", "anonymous", "unspecified", "unknown"];

pub fn describe(info: &Metadata, document: &mut Document) {
    document.title = text(info.title.as_deref());
    document.published = info.creation_date.as_ref().map(date);
    let entries = [
        ("author", text(info.author.as_deref())),
        ("subject", text(info.subject.as_deref())),
        ("keywords", text(info.keywords.as_deref())),
        ("creator", text(info.creator.as_deref())),
        ("producer", text(info.producer.as_deref())),
        ("created", document.published.clone()),
        ("modified", info.modification_date.as_ref().map(date)),
    ];
    document.metadata.extend(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
}

fn text(bytes: Option<&[u8]>) -> Option<String> {
    let bytes = bytes?;
    let decoded: String = if Encoding::for_bom(bytes).is_some() {
        WINDOWS_1252.decode(bytes).0.into_owned()
    } else {
        let special = |byte: u8| PDF_DOC_ENCODING.chars().nth(byte.checked_sub(0x80)?.into());
        bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
    };
    let text = one_line(&decoded.replace('\0', ""));
    (!PLACEHOLDERS.contains(&text.to_lowercase().trim_matches(['(', ')']))).then_some(text)
}

fn date(DateTime { year, month, day, hour, minute, second, utc_offset_hour, utc_offset_minute }: &DateTime) -> String {
    format!(
        "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{utc_offset_hour:+03}:{utc_offset_minute:02}"
    )
}
