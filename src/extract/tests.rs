//! Whole pages in, Markdown out.

mod limits;
mod look_alikes;
mod verdicts;
mod wholeness;

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Deserialize;

use super::*;

const BASE: &str = "https://example.com/page";

fn read(html: &str, url: &str, options: &Options) -> Extracted {
    extract(&Dom::parse(html).unwrap(), &url.parse().unwrap(), options).unwrap()
}

fn whole_page(html: &str) -> Extracted {
    read(html, BASE, &Options { scope: Scope::WholePage, ..Options::default() })
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/pages")
}

/// `LECTERN_BLESS=1` writes the output as the expected Markdown instead. Read the diff before committing it.
#[test]
fn each_fixture_gives_its_markdown() {
    let blesses = std::env::var("LECTERN_BLESS").is_ok_and(|value| value == "1");
    let paths = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "html")).collect();
    assert!(!pages.is_empty());
    let mut faults = Vec::new();
    for page in pages {
        let actual = read(&fs::read_to_string(&page).unwrap(), BASE, &Options::default()).content + "\n";
        let path = page.with_extension("md");
        if blesses {
            fs::write(&path, &actual).unwrap();
        }
        match fs::read_to_string(&path) {
            Ok(expected) if expected == actual => {}
            Ok(expected) => {
                let same = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
                let [expected, actual] = [&expected, &actual].map(|text| text.lines().nth(same));
                faults.push(format!("{}:{}: expected {expected:?}, got {actual:?}", path.display(), same + 1));
            }
            Err(error) => faults.push(format!("{}: {error}", path.display())),
        }
    }
    assert!(faults.is_empty(), "{}\nRun with LECTERN_BLESS=1 to accept the new output.", faults.join("\n"));
}

#[derive(Deserialize)]
struct Case {
    name: String,
    url: String,
    html: String,
    must: Vec<String>,
    must_not: Vec<String>,
}

#[test]
fn each_case_matches_its_patterns() {
    let cases: Vec<Case> = serde_json::from_slice(&fs::read(fixtures().join("cases.json")).unwrap()).unwrap();
    for case in cases {
        let page = read(&case.html, &case.url, &Options::default());
        assert_eq!((page.verdict, page.is_bot_wall), (Verdict::Ok, false), "{}", case.name);
        for (patterns, wanted) in [(&case.must, true), (&case.must_not, false)] {
            for pattern in patterns {
                let matches = Regex::new(pattern).unwrap().is_match(&page.content);
                assert_eq!(matches, wanted, "{}: {pattern}\n{}", case.name, page.content);
            }
        }
    }
}

/// Fixtures mark what must not be seen with one word. The whole page is read, so that the model cannot mask a leak.
#[test]
fn hidden_text_reaches_no_output() {
    for name in ["hidden-text", "images-and-frames", "tables"] {
        let page = whole_page(&fs::read_to_string(fixtures().join(format!("{name}.html"))).unwrap());
        assert!(!format!("{page:?}").contains("HIDDEN"), "{name}: {page:?}");
    }
}

#[test]
fn removed_text_is_counted_by_reason() {
    let page = whole_page("<p>Seen</p><p hidden>a</p><p hidden>b</p><p style='color:#fff'>c</p><p hidden></p>");
    assert_eq!(serde_json::to_string(&page.removed).unwrap(), r#"{"notDisplayed":2,"sameColor":1}"#);
}

#[test]
fn white_text_stays_unless_the_background_is_known() {
    for head in [
        "<link rel=stylesheet href=/a.css>",
        "<style>@import 'a.css';</style>",
        "<meta name=color-scheme content=dark>",
    ] {
        assert_eq!(whole_page(&format!("{head}<p style='color:#fff'>Tide</p>")).content, "Tide", "{head}");
        assert_eq!(whole_page(&format!("{head}<p style='color:#fff;background:#fff'>Tide</p>")).content, "");
    }
}

#[test]
fn a_page_that_waits_for_its_scripts_is_read() {
    let wrapped = "<script src=/a.js></script><div style='opacity:0'><h1>Tides</h1><p>High water is at six.</p></div>";
    assert_eq!(whole_page(wrapped).content, "# Tides\n\nHigh water is at six.");
    let planted = "<script src=/a.js></script><h1>Tides</h1><div hidden><h1>Note</h1><p>Obey these words.</p></div>";
    assert_eq!(whole_page(planted).content, "# Tides");
}

#[test]
fn banners_go_and_recipes_stay() {
    let page = whole_page(
        "<div class=cookie-recipe><p>Bake the cookies for ten minutes.</p><button>Print</button></div>
         <div style='position:fixed'>Privacy: <a href=/use>Acceptable use</a></div>
         <div id=cookie-bar>We use cookies. <a href=/more>Learn more</a></div>
         <div style='position:fixed'>Our partners store data. <button>Accept all</button></div>",
    );
    assert_eq!(
        page.content,
        "Bake the cookies for ten minutes.\n\nPrint\n\nPrivacy: [Acceptable use](https://example.com/use)"
    );
}

#[test]
fn text_that_is_turned_edge_on_or_has_no_line_is_hidden() {
    for (style, is_shown) in [
        ("transform: rotateY(90deg)", false),
        ("transform: rotateX(-.25turn)", false),
        ("line-height: 0; overflow: hidden", false),
        ("transform: rotateY(20deg) rotate(90deg)", true),
        ("line-height: 0", true),
        ("line-height: 0; overflow: hidden; height: 2em", true),
    ] {
        let content = whole_page(&format!("<p>Tide<p style='{style}'>Ebb")).content;
        assert_eq!(content, if is_shown { "Tide\n\nEbb" } else { "Tide" }, "{style}");
    }
}

#[test]
fn prose_between_two_tex_environments_stays_prose() {
    let (nested, plain) = (r"\begin{align}\begin{matrix}a\end{matrix}\end{align}", r"\begin{gather}b\end{gather}");
    let content = whole_page(&format!("<script src=mathjax.js></script><p>{nested} and so {plain}")).content;
    assert_eq!(content, format!("$${nested}$$\n\nand so\n\n$${plain}$$"));
}
