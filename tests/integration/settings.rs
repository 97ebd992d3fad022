//! The places that list settings keep up with the command.

use std::collections::BTreeSet;

use regex::Regex;

use crate::cli::run;

fn variables(text: &str) -> BTreeSet<&str> {
    Regex::new(r"\bLECTERN_[A-Z][A-Z0-9_]*").unwrap().find_iter(text).map(|found| found.as_str()).collect()
}

#[tokio::test]
async fn every_setting_is_in_the_example_file_and_the_docs() {
    let (_, help, _) = run(&["serve", "--help"], b"").await;
    let declared = variables(&help);
    assert!(declared.contains("LECTERN_LISTEN"), "{help}");
    for file in [".env.example", "docs/operations.md"] {
        let text = std::fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let missing = &declared - &variables(&text);
        assert!(missing.is_empty(), "{file} lacks {missing:?}");
    }
}
