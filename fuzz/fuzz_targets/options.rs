//! No value of any option, as a header or in a body, causes a panic. The first byte chooses the option.
#![no_main]

use lectern::crawl::{FIELDS, Plan};
use lectern::reader::ReadOptions;
use lectern::reader::options::{OPTIONS, Unknown};
use serde_json::Map;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, text)) = input.split_first() else { return };
    let (choice, text) = (usize::from(*choice), String::from_utf8_lossy(text).into_owned());
    let spec = &OPTIONS[choice % OPTIONS.len()];
    ReadOptions::parse(|name| spec.headers.contains(&name).then(|| text.clone()), &Map::new(), &[], Unknown::Warn).ok();

    let value = serde_json::from_str(&text).unwrap_or(serde_json::Value::String(text));
    let mut body = Map::from_iter([("url".to_owned(), "a.test".into())]);
    body.extend([spec.name, FIELDS[choice % FIELDS.len()].0].map(|name| (name.to_owned(), value.clone())));
    Plan::parse(&body, ReadOptions::from_body(&body, Default::default()).unwrap_or_default()).ok();
});
