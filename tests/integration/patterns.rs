//! A pattern is compiled on first use, so a mistake in a rare one would otherwise wait for a user to find it.

use std::path::Path;

use regex::Regex;

fn sources(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: std::path::PathBuf| match path.extension() {
        None => sources(&path),
        Some(kind) if kind == "rs" => vec![std::fs::read_to_string(path).unwrap()],
        Some(_) => Vec::new(),
    };
    paths.flat_map(read).collect()
}

#[test]
fn every_pattern_compiles() {
    let literal = Regex::new(r##"(?s)pattern!\(\s*(?:r#"(.*?)"#|r"([^"]*)"|"([^"\\]*)")\s*\)"##).unwrap();
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let patterns = sources.iter().flat_map(|it| literal.captures_iter(it)).map(|it| it.extract::<1>().1[0]);
    let patterns: Vec<&str> = patterns.collect();
    assert!(patterns.len() > 100, "{}", patterns.len());
    for pattern in patterns {
        assert_eq!(Regex::new(pattern).err(), None);
    }
}
