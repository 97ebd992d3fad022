//! Imports point one way, as docs/architecture.md says.

use std::path::Path;

/// The modules in the order of the page's table.
fn order(page: &str) -> Vec<&str> {
    let rows =
        page.lines().skip_while(|line| !line.starts_with("| Interfaces")).take_while(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('|').nth(2).unwrap().split('`').skip(1).step_by(2)).collect()
}

fn sources(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
        // A module's tests may use what stands above it.
        Err(_) if path.ends_with("tests.rs") => String::new(),
        Err(_) => std::fs::read_to_string(path.with_extension("rs")).unwrap_or_default(),
    }
}

#[test]
fn no_module_imports_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let order = order(&page);
    assert!(order.len() > 15);
    for (place, module) in order.iter().enumerate() {
        let source = sources(&root.join("src").join(module));
        let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let upward: Vec<_> = order[..place]
            .iter()
            .filter(|above| ["::", ";"].iter().any(|end| code.contains(&format!("crate::{above}{end}"))))
            .collect();
        assert!(upward.is_empty(), "{module} imports {upward:?}");
    }
}
