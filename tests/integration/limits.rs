//! Limits for each key, fairness, bad requests, revalidation, recycling and metrics.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::{Html, IntoResponse};
use axum::routing::get;
use futures_util::future::join_all;
use http::{HeaderMap, StatusCode};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Notify;

use crate::support::*;

const SCRIPTED: &str = "<body><script>fetch('/part' + location.search).then((it) => it.text()).then((it) => document.body.append(it))</script>";

#[tokio::test]
async fn a_key_over_its_rate_gets_a_429_and_other_keys_do_not() {
    let lectern = Lectern::with(&["--api-keys", "a,b", "--rate-limit", "2"]);
    let ask = |path, key| lectern.get(path).bearer_auth(key).reply();
    for _ in 0..2 {
        ask("/tools", "a").await.ok();
    }
    let refused = ask("/tools", "a").await;
    refused.assert_fails(429, "2 requests a minute");
    assert_eq!(refused.header("retry-after"), refused.json["retryAfter"].to_string());
    assert!(refused.json["retryAfterDate"].is_string());
    ask("/tools", "b").await.ok();
    ask("/metrics", "a").await.ok();
    ask("/metrics", "wrong").await.assert_fails(401, "--api-keys");
}

#[tokio::test]
async fn a_stream_counts_as_under_way_until_its_caller_leaves() {
    let site = Site::of([("/", slowly(600_000, ""))]).await;
    let lectern = Lectern::with(&["--api-keys", "a,b", "--key-concurrency", "1"]);
    let crawl = lectern.post("/crawl", json!({"url": site.url("/"), "timeout": 170})).bearer_auth("a").send().await;
    lectern.get("/tools").bearer_auth("a").reply().await.assert_fails(429, "--key-concurrency");
    lectern.get("/tools").bearer_auth("b").reply().await.ok();
    drop(crawl);
    eventually("it is free", async || lectern.get("/tools").bearer_auth("a").reply().await.status == 200).await;
}

#[tokio::test]
async fn a_slow_site_that_fills_the_pool_and_its_queue_does_not_hold_up_another() {
    let slow = Site::of([("/", page(SCRIPTED)), ("/part", slowly(600_000, ""))]).await;
    let quick = Site::of([("/", page(SCRIPTED)), ("/part", slowly(0, "It came."))]).await;
    let lectern = Lectern::with(&["--concurrency", "4", "--queue", "1"]);
    let hold = |number| lectern.read(slow.url(&format!("/?{number}"))).header("x-timeout", "170").send();
    let _held: Vec<_> = (0..5).map(|number| tokio::spawn(hold(number))).collect();
    eventually("it is full", async || lectern.metric("lectern_queue_waiting{queue=\"browser\"}").await == 1.0).await;
    lectern.read(slow.url("/?more")).reply().await.assert_fails(503, "Try again");
    assert_eq!(slow.hits("/?more"), 0);
    assert_has(lectern.read(quick.url("/")).reply().await.content(), &["It came."]);
}

#[tokio::test]
async fn sixty_reads_at_once_are_queued_and_served() {
    let (site, lectern) = (Site::with_page(article() + "<script>1</script>").await, Lectern::start());
    let read = |number| lectern.read(site.url(&format!("/?{number}"))).header("x-timeout", "170").reply();
    for reply in join_all((0..60).map(read)).await {
        assert_eq!(reply.field("engine"), "browser");
    }
}

#[tokio::test]
async fn slow_and_oversized_requests_are_cut_off() {
    let lectern = Lectern::with(&["--upload-time", "1"]);
    let send = async |request: String| {
        let mut stream = tokio::net::TcpStream::connect(&lectern.base["http://".len()..]).await.unwrap();
        stream.write_all(request.as_bytes()).await.ok();
        let mut status = [0; 12];
        stream.read_exact(&mut status).await.unwrap();
        String::from_utf8_lossy(&status[9..]).into_owned()
    };
    let accept = "accept: application/json, text/event-stream\r\ncontent-type: application/json\r\nhost: localhost";
    for (path, length, status) in [("/r", 99, "408"), ("/mcp", 99, "408"), ("/r", 1 << 30, "413")] {
        assert_eq!(
            send(format!("POST {path} HTTP/1.1\r\n{accept}\r\ncontent-length: {length}\r\n\r\n{{")).await,
            status
        );
    }
    assert_eq!(send(format!("GET /healthz HTTP/1.1\r\nx: {}", "a".repeat(1 << 18))).await, "431");

    let lectern = Lectern::start();
    lectern.post("/r", json!({"a": vec![0; 300_000]})).reply().await.assert_fails(413, "values");
    let commas = json!({"html": article(), "padding": "\",[".repeat(800_000)});
    assert_has(lectern.post("/r", commas).reply().await.content(), &["Paragraph 6"]);
}

#[tokio::test]
async fn a_stale_page_is_revalidated_only_if_one_answer_was_all_of_it() {
    let edition = Arc::new(AtomicUsize::new(1));
    let tagged = |tail: &'static str| {
        let edition = edition.clone();
        get(async move |headers: HeaderMap| {
            let tag = format!("\"{}\"", edition.load(Ordering::Relaxed));
            match headers.get("if-none-match").is_some_and(|given| *given == tag) {
                true => StatusCode::NOT_MODIFIED.into_response(),
                false => {
                    ([("etag", tag.clone())], Html(format!("<p>This is edition {tag}.</p>{tail}"))).into_response()
                }
            }
        })
    };
    let (long_ago, later) = ("Wed, 01 Jan 2020 00:00:00 GMT", "Thu, 02 Jan 2020 00:00:00 GMT");
    let dated = |sent| slowly(0, ([("last-modified", long_ago), ("date", sent)], Html(article())));
    let routes = [("/", tagged("")), ("/scripted", tagged("<script>1</script>"))];
    let site = Site::of(routes.into_iter().chain([("/dated", dated(later)), ("/just-changed", dated(long_ago))])).await;
    let lectern = Lectern::start();
    let read = |path| lectern.read(site.url(path)).header("x-cache-tolerance", "0").reply();
    for (path, header, condition) in [
        ("/", "if-none-match", "\"1\""),
        ("/scripted", "if-none-match", ""),
        ("/dated", "if-modified-since", long_ago),
        ("/just-changed", "if-modified-since", ""),
    ] {
        assert_eq!(read(path).await.content(), read(path).await.content());
        assert_eq!(site.header(path, header), condition, "{path}");
    }
    edition.store(2, Ordering::Relaxed);
    assert_has(read("/").await.content(), &["\"2\""]);
    assert_eq!(site.hits("/"), 3);
    assert_eq!(lectern.metric("lectern_cache_revalidations_total{page=\"unchanged\"}").await, 1.0);
}

#[tokio::test]
async fn chrome_is_recycled_under_a_read_that_goes_on() {
    let limits = [("--chrome-max-age", "age"), ("--chrome-max-mib", "memory")];
    for (flag, cause) in limits.into_iter().take(if cfg!(target_os = "linux") { 2 } else { 1 }) {
        let release = Arc::new(Notify::new());
        let released = release.clone();
        let part = get(async move || ("It came.", released.notified().await).0);
        let (site, lectern) = (Site::of([("/", page(SCRIPTED)), ("/part", part)]).await, Lectern::with(&[flag, "1"]));
        let restarts = async || lectern.metric(&format!("lectern_chrome_restarts_total{{cause=\"{cause}\"}}")).await;
        let profiles = || std::fs::read_dir(lectern.folder.path()).unwrap().count();
        let recycle = async {
            eventually("the read is under way", async || site.hits("/part") == 1).await;
            eventually("a second Chrome serves", async || restarts().await > 0.0 && profiles() == 2).await;
            release.notify_one();
        };
        let (reply, ()) = tokio::join!(lectern.read(site.url("/")).header("x-timeout", "170").reply(), recycle);
        assert_has(reply.content(), &["It came."]);
        assert_eq!(site.hits("/part"), 1);
        eventually("the old Chrome is gone", async || profiles() == 1).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_page_that_eats_memory_outside_its_heap_is_ended() {
    let script =
        "const kept = []; for (let i = 0; i < 15; i++) kept.push(new Uint8Array(1e8).fill(1)); for (;;) kept.at(0)";
    let (site, lectern) = (Site::with_page(format!("<script>{script}</script>")).await, Lectern::start());
    let _read = tokio::spawn(lectern.read(site.url("/")).header("x-timeout", "170").send());
    eventually("it is ended", async || lectern.metric("lectern_renderers_ended_total").await > 0.0).await;
}

#[tokio::test]
async fn metrics_count_reads_and_name_no_target() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::start());
    for path in ["/?secret", "/?secret", "/missing"] {
        lectern.read(site.url(path)).reply().await;
    }
    lectern.session(json!({})).await;
    let metrics = lectern.get("/metrics").reply().await.text;
    let wanted = [
        "lectern_reads_total{engine=\"direct\",verdict=\"ok\",cache=\"hit\"} 1",
        "lectern_read_seconds_count{stage=\"convert\",engine=\"direct\"} 1",
        "lectern_read_failures_total{fault=\"Unreadable\"} 1",
        "lectern_request_seconds_count{route=\"/r/{*url}\",status=\"200\"} 2",
        "lectern_sessions 1",
        "lectern_model_tokens_total{direction=\"input\"} 0",
    ];
    assert_has(&metrics, &wanted);
    assert_lacks(&metrics, &["secret"]);
}
