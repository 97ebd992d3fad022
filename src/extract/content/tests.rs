//! What must hold whatever the model has learnt. Small pages are in `tests/fixtures/pages/content-*`.

use super::Model;
use crate::dom::Dom;
use crate::extract::{Extracted, Options, extract};

fn read(body: &str) -> Extracted {
    let html = format!("<title>Log</title><nav><a href=/>Home</a> <a href=/all>Archive</a></nav><h1>Log</h1>{body}");
    let options = Options { explain: true, ..Options::default() };
    extract(&Dom::parse(&html).unwrap(), &"https://example.com/page".parse().unwrap(), &options).unwrap()
}

fn sentence(number: usize) -> String {
    format!("On day {number} the wind backed to the south, and we held our course until the light had gone.")
}

#[test]
fn the_model_file_reads_back_exactly() {
    assert!(Model::embedded().to_bytes() == include_bytes!("model.bin"));
    assert!(Model::from_bytes(&include_bytes!("model.bin")[..1_000]).is_none());
}

#[test]
fn long_runs_are_kept_to_the_end() {
    const COUNT: usize = 1_000;
    let items: [&dyn Fn(usize) -> String; 4] = [
        &|n| format!("<p>{} MARK</p>", sentence(n)),
        &|n| format!("<div class=card><a href=/p/{n}>MARK {n}</a><div>${n}</div></div>"),
        &|n| format!("<div class=post><div><a href=/u/{n}>MARK</a></div><p>{}</p></div>", sentence(n)),
        &|n| format!("<figure><img src=/MARK/{n}.jpg></figure>"),
    ];
    for item in items {
        let page = read(&format!("<div>{}</div>", (0..COUNT).map(item).collect::<String>()));
        assert_eq!(page.content.matches("MARK").count(), COUNT, "{}", item(0));
        assert!(!page.content.contains("Archive"));
    }
}

#[test]
fn a_second_layout_of_the_same_text_is_dropped() {
    let text: String = (0..3).map(|n| format!("<p>{}</p>", sentence(n))).collect();
    let page = read(&format!("<div class=wide>{text}</div><div class=narrow>{text}</div>"));
    assert!((0..3).all(|n| page.content.matches(&sentence(n)).count() == 1), "{}", page.content);
    assert!(page.decisions.iter().any(|it| !it.kept && it.reason == "copy of other text"));
}

#[test]
fn plans_keep_the_lines_that_they_share() {
    let line = "Builds run on any branch, as often as you push, with logs kept for a year.";
    let plan = |name: &str, price: u32| format!("<div class={name}><h2>{name}</h2><p>${price}</p><p>{line}</p></div>");
    let page = read(&(plan("Solo", 5) + &plan("Team", 20)));
    assert_eq!(page.content.matches(line).count(), 2, "{}", page.content);
}
