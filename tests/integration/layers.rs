//! Imports point one way: down the layers, and never in a circle.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::imports::{self, Graph};

/// From the top. A module may import only those that come after it.
#[rustfmt::skip]
const LAYERS: &[&[&str]] = &[
    &["cli", "api", "mcp"],
    &["agent"],
    &["tools"],
    &["crawl", "search", "llm"],
    &["reader"],
    &["browser", "fetch"],
    &["compute", "limits", "store"],
    &["egress"],
    &["tree", "paging", "documents", "extract", "markdown", "dom"],
    &["metrics", "replica", "spelling", "phrases", "text", "warning", "missing", "failure", "advice", "budget", "random", "sync"],
];

fn library() -> Graph {
    imports::graph(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
}

fn rank(file: &str) -> usize {
    let module = file.split(['/', '.']).next().unwrap();
    let rank = LAYERS.iter().copied().flatten().position(|name| *name == module);
    rank.unwrap_or_else(|| panic!("add {module} to LAYERS"))
}

fn reachable<'a>(graph: &'a Graph, start: &str) -> BTreeSet<&'a str> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![&graph[start]]);
    while let Some(imports) = pending.pop() {
        pending.extend(imports.keys().filter(|file| reached.insert(file.as_str())).map(|file| &graph[file]));
    }
    reached
}

/// Every import that is part of a circle.
fn circular_imports(graph: &Graph) -> Vec<String> {
    let mut found = Vec::new();
    for (file, imports) in graph {
        for (other, names) in imports.iter().filter(|(other, _)| reachable(graph, other).contains(file.as_str())) {
            found.push(format!("{file} -> {other} {names:?}"));
        }
    }
    found
}

#[test]
fn no_module_imports_one_above_it() {
    let graph = library();
    assert!(!graph["reader/mod.rs"].is_empty(), "no imports were found");
    let imports = graph.iter().flat_map(|(file, imports)| imports.keys().map(move |other| (file, other)));
    let upward: Vec<_> = imports.filter(|(file, other)| rank(other) < rank(file)).collect();
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circular = circular_imports(&library());
    assert!(circular.is_empty(), "these imports form circles:\n{}", circular.join("\n"));
}

#[test]
fn a_circle_is_followed_through_re_exports_and_macros_but_not_through_tests() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("shop")).unwrap();
    let files = [
        ("lib.rs", "mod shop; mod bank;"),
        ("shop/mod.rs", "mod cart; mod till; pub use cart::Cart as Basket; pub use till::*; pub struct Shop;"),
        ("shop/cart.rs", "use super::{Shop, Till}; pub struct Cart(Shop, Till); #[cfg(test)] use crate::bank::pay;"),
        ("shop/till.rs", "pub struct Till; impl Till { fn ring() { println!(\"{}\", crate::bank::pay()); } }"),
        ("bank.rs", "use crate::shop; pub fn pay() -> shop::Basket { todo!() }"),
    ];
    for (name, source) in files {
        std::fs::write(folder.path().join(name), source).unwrap();
    }
    assert_eq!(
        circular_imports(&imports::graph(folder.path())),
        [
            r#"bank.rs -> shop/cart.rs {"Cart"}"#,
            r#"shop/cart.rs -> shop/till.rs {"Till"}"#,
            r#"shop/till.rs -> bank.rs {"pay"}"#
        ]
    );
}
