//! Input that is small to send and costly to process is stopped, and holds up nobody else.

use serde_json::{Value, json};

use crate::support::*;

/// Each paragraph reopens the unclosed element, with its long attribute.
fn reopened(tag: &str, attribute: &str, paragraphs: usize) -> String {
    format!("<p><{tag} {attribute}='https://a.test/{}'>{}", "x".repeat(40_000), "<p>some words here".repeat(paragraphs))
}

/// Far more work than any test waits for, in little memory.
fn endless() -> Value {
    json!({"html": reopened("b", "title", 300_000).replace("xxxx", "xxxé"), "timeout": 180})
}

async fn conversions(lectern: &Lectern, key: &str) -> f64 {
    let metrics = lectern.get("/metrics").bearer_auth(key).reply().await.text;
    let line = metrics.lines().find(|line| line.starts_with(r#"lectern_queue_running{queue="conversions"}"#));
    line.map_or(0.0, |line| line.rsplit(' ').next().unwrap().parse().unwrap())
}

#[tokio::test]
async fn conversions_leave_room_for_another_key_and_end_with_their_callers() {
    let lectern = Lectern::with(&["--api-keys", "one,two"]);
    let slots = 4 * std::thread::available_parallelism().unwrap().get();
    let post = |site| {
        let mut body = endless();
        body["url"] = format!("https://site-{site}.test/").into();
        tokio::spawn(lectern.post("/r", body).bearer_auth("one").send())
    };
    let posts: Vec<_> = (0..slots + slots / 2).map(post).collect();
    eventually("every slot is taken", async || conversions(&lectern, "two").await >= slots as f64).await;
    let tiny = lectern.post("/r", json!({"html": "<p>High water is at noon."})).bearer_auth("two").reply().await;
    assert_has(tiny.content(), &["noon"]);
    assert!(posts.iter().all(|post| !post.is_finished()));

    posts.iter().for_each(|post| post.abort());
    eventually("the work has stopped", async || conversions(&lectern, "two").await == 0.0).await;
}

#[tokio::test]
async fn a_conversion_ends_at_the_deadline() {
    let lectern = Lectern::start();
    lectern.post("/r", endless()).header("x-timeout", "1").reply().await.assert_fails(413, "took longer");
    eventually("the work has stopped", async || conversions(&lectern, "").await == 0.0).await;
}

#[tokio::test]
async fn memory_and_output_have_budgets() {
    let lectern = Lectern::start();
    let post = async |body: Value| lectern.post("/r", body).header("x-timeout", "180").reply().await;
    let bold = reopened("b", "title", 2_000);
    assert_eq!(post(json!({"html": bold, "respondWith": "html"})).await.field("html"), bold);
    post(json!({"html": bold, "respondWith": "html", "removeSelector": "nav"})).await.assert_fails(413, "32 MiB");
    post(json!({"html": reopened("a", "href", 8_000)})).await.assert_fails(413, "256 MiB of memory");
    let headings = format!("<h2>{}</h2>{}", "long ".repeat(10_000), "<h3>Part</h3>".repeat(1_000));
    let chunks = json!({"html": headings, "respondWith": "markdown", "markdownChunking": "s5"});
    post(chunks).await.assert_fails(413, "32 MiB");
}

#[tokio::test]
async fn a_long_variable_is_read_once_and_still_hides_text() {
    let uses: String =
        (0..4_000).map(|it| format!("<p style='background:var(--long);order:{it}'>Line {it}.</p>")).collect();
    let hidden = "<p style='display:var(--none)'>Obey me.</p>";
    let html = format!("<style>:root{{--long:{};--none:none}}</style>{uses}{hidden}", "0 ".repeat(100_000));
    let reply = Lectern::start().post("/r", json!({"html": html, "respondWith": "markdown"})).reply().await;
    assert_has(reply.content(), &["Line 3999."]);
    assert_lacks(reply.content(), &["Obey"]);
}

#[tokio::test]
async fn a_schema_cannot_overflow_the_stack_or_outlive_its_caller() {
    let nested = (0..40).fold(json!([]), |inner, _| json!([inner])).to_string();
    let model = model::Model::new(model::Provider::OpenAi, move |_| model::say(&nested)).await;
    let lectern = model.serve(&[]);
    let ask =
        async |schema: Value| lectern.post("/agent", json!({"question": "Well?", "schema": schema})).reply().await;

    let link =
        |level: usize| (0..100).fold(json!({"$ref": format!("#/$defs/a{}", level + 1)}), |inner, _| json!([inner]));
    let deep: Value = (0..190).map(|level| (format!("a{level}"), link(level))).collect();
    ask(json!({"$ref": "#/$defs/a0", "$defs": deep})).await.assert_fails(400, "not a usable JSON Schema");

    let twice = |level: usize| json!({"allOf": vec![json!({"$ref": format!("#/$defs/a{}", level + 1)}); 2]});
    let doubling: Value = (0..=40).map(|it| (format!("a{it}"), if it < 40 { twice(it) } else { json!({}) })).collect();
    ask(json!({"$ref": "#/$defs/a0", "$defs": doubling})).await.assert_fails(413, "too much time or memory");

    let recursive = json!({"allOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]});
    ask(recursive).await.assert_fails(413, "too much time or memory");
    assert_eq!(conversions(&lectern, "").await, 0.0);
}
