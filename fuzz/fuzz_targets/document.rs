//! No feed, table or text causes a panic. PDF and Office files are left out: they are read in a process that may die.
#![no_main]

use lectern::documents::{self, Kind};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    documents::identify(bytes, None, None).ok();
    for kind in [Kind::Xml, Kind::Csv, Kind::Text] {
        documents::convert(bytes, kind, None, None).ok();
    }
});
