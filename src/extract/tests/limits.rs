//! Hostile sizes and shapes: no panic, no stack overflow, and output in proportion to the input.

use super::{BASE, read, whole_page};
use crate::dom::{Dom, DomError, MAX_DEPTH};
use crate::extract::Options;

#[test]
fn deep_nesting_fits_a_small_stack() {
    let openings = [
        "<div>",
        "<b><span>",
        "<ul><li>",
        "<blockquote>",
        "<table><tr><th>a<th>b<tr><td>c<td>",
        "<math><mrow>",
        "<pre><span>",
        "<sup><q>",
        "<div role=grid><div role=row><div role=columnheader>a</div><div role=cell>",
    ];
    let check = move || {
        for opening in openings {
            let html = format!("{}bottom", opening.repeat(MAX_DEPTH / 5));
            let content = whole_page(&html).content;
            assert!(content.contains("bottom") && content.len() < 8 * html.len(), "{opening}: {}", content.len());
            assert!(read(&html, BASE, &Options::default()).content.len() <= content.len());
        }
        let css = [".a{", "@media screen{", ":is(", ":not(", "a{color:rgb("].map(|opening| opening.repeat(20_000));
        for css in css {
            assert_eq!(whole_page(&format!("<style>{css}{{top:0}}</style><p class=a>Tide")).content, "Tide");
        }
        let long_selector =
            format!("<style>{}p{{top:0}}</style>{}<p>Tide", "i+".repeat(20_000), "<i></i>".repeat(20_000));
        assert_eq!(whole_page(&long_selector).content, "Tide");
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn deeper_nesting_is_refused() {
    assert_eq!(Dom::parse(&"<div>".repeat(MAX_DEPTH + 1)).err(), Some(DomError::TooDeep));
}

#[test]
fn a_long_table_keeps_every_row() {
    let rows: String = (0..50_000).map(|row| format!("<tr><td>{row}<td>x")).collect();
    let content = whole_page(&format!("<table><tr><th>Row<th>Mark{rows}")).content;
    assert_eq!((content.lines().count(), content.lines().last()), (50_002, Some("| 49999 | x |")));
}

#[test]
fn a_sheet_repeated_with_each_component_stays_within_the_budget() {
    let sheet = "<style>* { color: navy } b { display: none }</style>";
    for component in [
        format!("<p>{sheet}a<b>b</b></p>"),
        format!("<p><template shadowrootmode=open>{sheet}a<b>b</b></template></p>"),
    ] {
        assert_eq!(whole_page(&component.repeat(8_000)).content, ["a"; 8_000].join("\n\n"));
    }
}

#[test]
fn spans_cannot_multiply_the_output() {
    let html = format!("<table><tr><th>a<th>b{}", "<tr><td colspan=1000 rowspan=1000>c<td>d".repeat(1_000));
    assert!(whole_page(&html).content.len() < 20 * html.len());
}
