//! `X-Engine: adaptive` skips Chrome on evidence, and only then.

use std::ops::Range;

use axum::extract::Path;
use axum::response::Html;
use axum::routing::get;

use crate::support::*;

const SCRIPT: &str = "
    for (const slot of document.querySelectorAll('#slot, #price')) slot.textContent = 'A script wrote this sentence.';
    document.querySelector('.internal')?.remove();
    if (location.pathname.length > '/page/99'.length) document.querySelector('p').append(' It was amended.');
    if (document.querySelector('.talk')) fetch(`/comments${location.pathname}`);";

/// Pages `/page/N` of one template, with `extra(N)` inside the article.
async fn site(extra: fn(usize) -> &'static str) -> Site {
    let page = async move |Path(number): Path<usize>| {
        Html(format!(
            "<!doctype html><title>The harbour</title><link rel=stylesheet href=/site.css><script defer src=/site.js></script>
            <main>{}<h2 id=part-{number}>Part {number}</h2>{}<p class=draft>A draft that nobody sees.</p>
            <p>The ships came back in the spring of that year, and the town grew.</p></main>",
            article(),
            extra(number)
        ))
    };
    let css = |rules| slowly(0, ([("content-type", "text/css")], rules));
    Site::of([
        ("/page/{number}", get(page)),
        ("/site.css", css("@import url('base.css'); .secret { display: none }")),
        ("/base.css", css(".draft { display: none }")),
        ("/site.js", slowly(0, ([("content-type", "text/javascript")], SCRIPT))),
    ])
    .await
}

async fn read(lectern: &Lectern, site: &Site, number: usize, engine: &str) -> Reply {
    lectern.read(site.url(&format!("/page/{number}"))).header("x-engine", engine).reply().await
}

async fn count_inferred(lectern: &Lectern, site: &Site, numbers: Range<usize>) -> usize {
    let mut inferred = 0;
    for number in numbers {
        let reply = read(lectern, site, number, "adaptive").await;
        assert_has(reply.content(), &[&format!("Part {number}")]);
        assert_lacks(reply.content(), &["A draft"]);
        inferred += usize::from(reply.field("engine") == "inferred");
    }
    inferred
}

#[tokio::test]
async fn most_of_a_uniform_site_skips_chrome_but_only_for_who_asked() {
    let (site, lectern) = (site(|_| "").await, Lectern::start());
    assert_eq!(count_inferred(&lectern, &site, 0..3).await, 0);
    assert!((40..57).contains(&count_inferred(&lectern, &site, 3..60).await));

    let (inferred, rendered) = (read(&lectern, &site, 59, "adaptive").await, read(&lectern, &site, 59, "auto").await);
    assert_eq!((inferred.field("engine"), inferred.header("x-cache")), ("inferred", "hit"));
    assert_eq!((rendered.field("engine"), rendered.header("x-cache")), ("browser", "miss"));
    assert_eq!(inferred.content(), rendered.content());

    for (name, value) in [("x-set-cookie", "a=1"), ("x-respond-with", "html"), ("x-target-selector", "main")] {
        let request = lectern.read(site.url("/page/60")).header("x-engine", "adaptive").header(name, value);
        assert_eq!(request.reply().await.field("engine"), "browser", "{name}");
    }
    let with_query = lectern.read(site.url("/page/60?search=a")).header("x-engine", "adaptive").reply().await;
    assert_eq!(with_query.field("engine"), "browser");
}

#[tokio::test]
async fn an_odd_page_among_many_reads_as_in_a_browser() {
    let extra = |number| match number % 10 {
        _ if number < 10 => "",
        0 => "<div id=slot></div>",
        1 => "<p>The harbour dues come to <span id=price>a sum yet to be worked out</span></p>",
        2 => "<p class=secret>The harbour master was paid twice for the same work.</p>",
        3 => "<p class=internal>The harbour master was never paid for any of the work.</p>",
        4 => "<script>document.write('<p>The harbour has a page with a script of its own.</p>')</script>",
        _ => "",
    };
    let (site, lectern) = (site(extra).await, Lectern::start());
    assert!(count_inferred(&lectern, &site, 0..10).await > 0);
    for number in (10..15).chain(20..25) {
        let (adaptive, browser) =
            tokio::join!(read(&lectern, &site, number, "adaptive"), read(&lectern, &site, number, "browser"));
        assert_eq!(adaptive.content(), browser.content(), "page {number}");
    }
    assert!(count_inferred(&lectern, &site, 25..29).await > 0);
}

#[tokio::test]
async fn a_sample_that_disagrees_withdraws_the_trust() {
    let (site, lectern) = (site(|_| "").await, Lectern::start());
    assert!(count_inferred(&lectern, &site, 0..8).await > 0);
    assert!(count_inferred(&lectern, &site, 100..108).await < 8);
    assert_eq!(count_inferred(&lectern, &site, 8..14).await, 0);
}

#[tokio::test]
async fn pages_that_fetch_data_of_their_own_are_always_rendered() {
    let (site, lectern) = (site(|_| "<div class=talk></div>").await, Lectern::start());
    assert_eq!(count_inferred(&lectern, &site, 0..9).await, 0);
}
