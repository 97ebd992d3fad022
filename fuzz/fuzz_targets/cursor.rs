//! A cursor survives being written out, and a cut from any place that one may name moves forward.
#![no_main]

use lectern::paging::{self, SizeLimit, Structure, Syntax};
use lectern::reader::Cursor;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [start, length, most, text @ ..] = input else { return };
    let text = String::from_utf8_lossy(text);
    if let Ok(cursor) = Cursor::parse(&text) {
        assert_eq!(Cursor::parse(&cursor.to_string()).ok(), Some(cursor));
    }
    let rest = usize::from(*start)..text.len().min(usize::from(*start) + 4 * usize::from(*length));
    if text.get(rest.clone()).is_some() {
        let bound = SizeLimit { chars: Some(usize::from(*most) + 1), tokens: None };
        let part = paging::cut(&text, &Structure::of(&text, Syntax::Markdown), rest.clone(), bound);
        assert!(part.next.is_none_or(|next| next > rest.start && text.get(next..rest.end).is_some()));
    }
});
