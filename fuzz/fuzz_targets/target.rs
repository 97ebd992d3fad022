//! Whatever follows `/r/` is refused, or is a web address with no credentials and a safe file name.
#![no_main]

use lectern::crawl::names;
use lectern::reader::Target;

libfuzzer_sys::fuzz_target!(|path: &str| {
    let Ok(target) = Target::from_path(path) else { return };
    let url = target.page().url;
    assert!(matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none());
    for name in names::candidates(&url) {
        assert!(name.split('/').all(|part| (1..=255).contains(&part.len()) && !part.starts_with(['.', '-'])));
    }
});
