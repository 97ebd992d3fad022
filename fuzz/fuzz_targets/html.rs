//! No markup causes a panic on its way to Markdown.
#![no_main]

use lectern::dom::Dom;
use lectern::extract::{self, Options, Scope};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (html, url) = (String::from_utf8_lossy(input), "https://a.test/page".parse().unwrap());
    for scope in [Scope::MainContent, Scope::WholePage] {
        if let Ok(dom) = Dom::parse(&html) {
            extract::extract(&dom, &url, &Options { scope, ..Options::default() }).ok();
        }
    }
});
