//! No markup causes a panic on its way to Markdown, and none passes its budget of memory by far. The input is also
//! repeated, so that a cost that grows faster than the page shows as a slow unit.
#![no_main]

use lectern::budget::{self, Budget};
use lectern::dom::Dom;
use lectern::extract::{self, Options, Scope};

const REPEATED_BYTES: usize = 32 << 10;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (html, url) = (String::from_utf8_lossy(input), "https://a.test/page".parse().unwrap());
    let (start, rest) = html.split_at(html.floor_char_boundary(html.len() / 2));
    let repeated = start.to_owned() + &rest.repeat(REPEATED_BYTES / rest.len().max(1));
    for (html, scope) in [(&*html, Scope::WholePage), (&repeated, Scope::MainContent)] {
        let convert = || extract::extract(&Dom::parse(html)?, &url, &Options { scope, ..Options::default() });
        budget::enforce(Budget::for_input(html.len()), Default::default(), convert).ok();
    }
});
