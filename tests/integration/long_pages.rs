//! Cuts, cursors, outlines, sections and queries, over HTTP and as a tool.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::Html;
use serde_json::json;

use crate::support::*;

fn manual() -> String {
    let chapter = |number: usize| {
        let fact = if number == 37 {
            "<p>The winch password is reset with the brass key.</p><p>Ask <a href=/smith>the smith</a> for the brass key.</p>"
        } else {
            ""
        };
        format!(
            "<h2>Chapter {number}</h2>{}{fact}",
            article().replace("<h1>The harbour</h1>", "").replace("Paragraph ", &format!("Rule {number}."))
        )
    };
    let menu = "<nav><a href=/pricing>Pricing</a></nav>";
    format!("<title>Manual</title>{menu}<main><h1>Manual</h1>{}</main>", (1..=60).map(chapter).collect::<String>())
}

#[tokio::test]
async fn the_parts_hold_the_page_once_from_one_load() {
    let (site, lectern) = (Site::with_page(manual()).await, Lectern::start());
    let whole = lectern.read(site.url("/")).reply().await;
    for (name, bound) in [("maxChars", 3_000), ("maxTokens", 900)] {
        let (mut parts, mut cursor) = (Vec::new(), json!(null));
        while parts.is_empty() || !cursor.is_null() {
            let reply = lectern.post("/r", json!({"url": site.url("/"), name: bound, "cursor": cursor})).reply().await;
            let size = if name == "maxChars" {
                reply.content().chars().count() as u64
            } else {
                reply.data()["usage"]["tokens"].as_u64().unwrap()
            };
            cursor = reply.data()["nextCursor"].clone();
            assert!(size <= bound && reply.data()["truncated"] == cursor.is_string());
            parts.push(reply.content().to_owned());
        }
        assert_eq!(parts.join("\n\n"), whole.content());
    }
    assert_eq!(site.hits("/"), 1);
}

#[tokio::test]
async fn bare_text_is_continued_by_a_header_and_joins_to_the_byte() {
    let script = "# Moor the boat\nmoor --at quay  \n\n\n```\n".repeat(20);
    let (site, lectern) = (Site::of([("/a.sh", slowly(0, script.clone()))]).await, Lectern::start());
    let (mut joined, mut cursor) = (String::new(), String::new());
    while joined.is_empty() || !cursor.is_empty() {
        let request = lectern.read_text(site.url("/a.sh")).header("x-respond-with", "text");
        let reply = request.header("x-max-chars", "100").header("x-cursor", &cursor).reply().await;
        assert_eq!(reply.header("x-verdict"), "ok");
        joined += &reply.ok().text;
        cursor = reply.header("x-next-cursor").to_owned();
    }
    assert_eq!(joined, script);
}

#[tokio::test]
async fn outline_section_and_query_find_one_fact() {
    let (site, lectern) = (Site::with_page(manual()).await, Lectern::start());
    let with = async |name, value: &str| lectern.read(site.url("/")).header(name, value).reply().await;
    let outline = with("x-respond-with", "outline").await;
    let entry = &outline.data()["outline"][37];
    assert_eq!(entry["heading"], "Chapter 37");
    for name in [entry["id"].as_str().unwrap(), "chapter 37"] {
        let section = with("x-section", name).await;
        assert!(section.content().starts_with("## Chapter 37") && section.content().ends_with("brass key."));
    }
    let found = with("x-query", "how do I reset passwords?").await;
    assert_has(found.content(), &["# Manual", "## Chapter 37", "brass key", "skipped"]);
    with("x-section", "Appendix").await.assert_fails(400, "outline");
    assert_eq!(site.hits("/"), 1);
}

#[tokio::test]
async fn a_changed_page_never_gives_shifted_text() {
    let edition = Arc::new(AtomicUsize::new(0));
    let changing = axum::routing::get(async move || {
        Html(manual().replace("Rule 1.1", &"New ".repeat(edition.fetch_add(1, Ordering::SeqCst))))
    });
    let (site, lectern) = (Site::of([("/", changing)]).await, Lectern::start());
    let first = lectern.read(site.url("/")).header("x-max-chars", "2000").reply().await;
    let (cursor, id) = (first.field("nextCursor"), first.data()["outline"][0]["id"].as_str().unwrap());
    let expected = lectern.read(site.url("/")).header("x-cursor", cursor).reply().await;
    lectern
        .read(site.url("/"))
        .header("x-no-cache", "1")
        .header("x-section", id)
        .reply()
        .await
        .assert_fails(409, "changed");
    assert_eq!(lectern.read(site.url("/")).header("x-cursor", cursor).reply().await.content(), expected.content());
    Lectern::start().read(site.url("/")).header("x-cursor", cursor).reply().await.assert_fails(409, "changed");
}

#[tokio::test]
async fn read_webpage_has_an_agents_defaults() {
    let (site, lectern) = (Site::with_page(manual()).await, Lectern::start());
    let first = lectern.post("/tools/read_webpage", json!({"url": site.url("/")})).reply().await.json;
    assert!((15_000..=20_000).contains(&first["content"].as_str().unwrap().len()));
    assert_eq!(
        [&first["truncated"], &first["title"], &first["verdict"]],
        [&json!(true), &json!("Manual"), &json!("ok")]
    );
    assert_eq!(
        [&first["originalUrl"], &first["links"]["Pricing"]],
        [&json!(site.url("/")), &json!(site.url("/pricing"))]
    );
    assert_eq!(first["links"].as_object().unwrap().len(), 1);
    let next = json!({"url": site.url("/"), "cursor": first["nextCursor"]});
    let second = lectern.post("/tools/web_read_webpage?prefix=web_", next).reply().await;
    assert_has(&second.ok().text, &["brass key"]);
    assert_lacks(&second.text, &["Pricing", "Rule 1.1 "]);
    lectern.post("/tools/read_webpage", json!({"url": 1})).reply().await.assert_fails(400, "url");
    lectern
        .post("/tools/read_webpage", json!({"url": site.url("/"), "maxChars": -1}))
        .reply()
        .await
        .assert_fails(400, "maxChars");
    lectern.post("/tools/read_mind", json!({})).reply().await.assert_fails(404, "read_webpage");
}
