//! A finished-looking article with one empty place. It is never `ok` without what a script was about to put there.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::routing::any;
use futures_util::{StreamExt, stream};
use http::StatusCode;

use crate::support::*;

const LATE: &str = "The late part says that the tide turns at noon.";

/// Each script gets `LATE` to `show` in its own way.
const KINDS: [(&str, &str); 13] = [
    ("worker", "new Worker('/worker.js').onmessage = (event) => show(event.data)"),
    ("shared-worker", "new SharedWorker('/shared.js').port.onmessage = (event) => show(event.data)"),
    (
        "database",
        "const opening = indexedDB.open('a' + Math.random());
        opening.onupgradeneeded = () => opening.result.createObjectStore('parts');
        opening.onsuccess = () => {
            const writing = opening.result.transaction('parts', 'readwrite');
            writing.objectStore('parts').put(LATE, 1);
            writing.oncomplete = () => {
                opening.result.transaction('parts').objectStore('parts').get(1).onsuccess = (it) => show(it.target.result);
            };
        }",
    ),
    ("cache", "caches.open('a').then(async (it) => { await it.add('/part'); show(await (await it.match('/part')).text()) })"),
    ("crypto", "(async () => { for (let i = 0; i < 20; i++) await crypto.subtle.digest('SHA-256', new Uint8Array(9e4)); show(LATE) })()"),
    (
        "worker-that-computes",
        "const source = `(async () => {
            const key = await crypto.subtle.importKey('raw', new Uint8Array(8), 'PBKDF2', false, ['deriveBits']);
            await crypto.subtle.deriveBits({name: 'PBKDF2', hash: 'SHA-256', salt: new Uint8Array(8), iterations: 2e6}, key, 8);
            setTimeout(postMessage, 100, 0);
        })()`;
        new Worker(URL.createObjectURL(new Blob([source]))).onmessage = () => show(LATE)",
    ),
    ("frames", "let left = 20; (function step() { left-- ? requestAnimationFrame(step) : show(LATE) })()"),
    ("idle", "requestIdleCallback(() => requestIdleCallback(() => show(LATE)))"),
    ("quiet-name", "get('/api/updates').then(show)"),
    ("two-posts", "get('/api/updates', {method: 'POST'}).then(() => get('/api/updates', {method: 'POST'})).then(show)"),
    ("module", "setTimeout(() => import('/module.js').then((it) => show(it.text)), 1500)"),
    ("socket", "new WebSocket(`ws://${location.host}/socket`).onmessage = (event) => show(event.data)"),
    ("blob", "fetch('/part').then((it) => it.blob()).then((it) => it.text()).then((it) => setTimeout(show, 300, it))"),
];

fn article_with(script: &str) -> String {
    format!(
        "<title>The harbour</title><main>{}<div id=o></div></main><script>const LATE = {LATE:?};
        const show = (text) => (o.textContent = text), get = (...how) => fetch(...how).then((it) => it.text());
        {script}</script>",
        article()
    )
}

async fn site() -> Site {
    let script = |source: String| slowly(0, ([("content-type", "text/javascript")], source));
    let fetch = "fetch('/part').then((it) => it.text())";
    let socket = any(async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket| {
            tokio::time::sleep(Duration::from_millis(300)).await;
            socket.send(Message::text(LATE)).await.ok();
            socket.recv().await;
        })
    });
    let paths = KINDS.map(|(name, _)| format!("/kind/{name}"));
    let pages = paths.iter().zip(KINDS).map(|(path, (_, script))| (path.as_str(), page(article_with(script))));
    let parts = [
        ("/part", slowly(100, LATE)),
        ("/api/updates", slowly(800, LATE)),
        ("/worker.js", script(format!("{fetch}.then(postMessage)"))),
        ("/shared.js", script(format!("onconnect = ({{ports}}) => {fetch}.then((it) => ports[0].postMessage(it))"))),
        ("/module.js", script(format!("export const text = {LATE:?}"))),
        ("/socket", socket),
    ];
    Site::of(pages.chain(parts)).await
}

/// Returns the kind, verdict and warning of each read that lacks the late part.
async fn incomplete_reads(lectern: &Lectern, reads: usize, callers: usize) -> Vec<(&'static str, String, String)> {
    let site = site().await;
    let read = async |number: usize| {
        let kind = KINDS[number % KINDS.len()].0;
        let reply = lectern.read(site.url(&format!("/kind/{kind}?{number}"))).header("x-timeout", "90").reply().await;
        (!reply.content().contains(LATE))
            .then(|| (kind, reply.field("verdict").into(), reply.data()["warning"].to_string()))
    };
    stream::iter(0..reads).map(read).buffer_unordered(callers).filter_map(std::future::ready).collect().await
}

#[tokio::test]
async fn every_kind_is_waited_for_in_new_and_reused_tabs() {
    assert_eq!(incomplete_reads(&Lectern::start(), 2 * KINDS.len(), 2).await, []);
}

#[tokio::test]
#[ignore = "it takes minutes; run it with `make late-content`"]
async fn a_thousand_reads_on_busy_cores_are_never_ok_and_incomplete() {
    let is_running = Arc::new(());
    for _ in 0..std::thread::available_parallelism().unwrap().get() {
        let is_running = Arc::downgrade(&is_running);
        std::thread::spawn(move || while is_running.strong_count() > 0 {});
    }
    let incomplete = incomplete_reads(&Lectern::start(), 1_000, 16).await;
    println!("{} of 1,000 reads were incomplete: {incomplete:#?}", incomplete.len());
    assert!(incomplete.iter().all(|(_, verdict, _)| verdict != "ok"));
}

#[tokio::test]
async fn a_failed_part_of_the_site_is_partial_and_not_cached() {
    let is_up = Arc::new(AtomicUsize::new(0));
    let state = is_up.clone();
    let app = any(async move || match state.load(Ordering::Relaxed) {
        0 => (StatusCode::SERVICE_UNAVAILABLE, ""),
        _ => (StatusCode::OK, "show(LATE)"),
    });
    let site = Site::of([
        ("/script", page(article_with("") + "<script src=/app.js></script>")),
        ("/data", page(article_with("fetch('/app.js').then((it) => it.ok && show(LATE))"))),
        ("/app.js", app),
    ])
    .await;
    let lectern = Lectern::start();
    for verdict in ["partial", "ok"] {
        for path in ["/script", "/data"] {
            let reply = lectern.read(site.url(path)).reply().await;
            assert_eq!((reply.field("verdict"), reply.content().contains(LATE)), (verdict, verdict == "ok"), "{path}");
        }
        is_up.store(1, Ordering::Relaxed);
    }
}

#[tokio::test]
async fn a_failed_counter_or_image_changes_nothing() {
    let elsewhere = Port::reserve();
    let others = format!("<img src=/gone.png><script async src=http://{}/count.js></script>", elsewhere.address);
    let site = Site::with_page(article_with("navigator.sendBeacon('/gone')") + &others).await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    assert_eq!((reply.field("verdict"), &reply.data()["warning"]), ("ok", &serde_json::Value::Null));
}

#[tokio::test]
async fn a_frame_of_the_site_that_fails_makes_the_read_partial() {
    let site = Site::of([
        ("/", page(article() + "<iframe src=/frame></iframe>")),
        ("/frame", slowly(0, StatusCode::BAD_GATEWAY)),
    ])
    .await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    assert_eq!(reply.field("verdict"), "partial");
    assert_has(reply.field("warning"), &["A frame"]);
}

#[tokio::test]
async fn a_read_that_runs_out_of_time_is_partial_whatever_it_was_waiting_for() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::with(&["--allow-evaluate"]));
    let body = serde_json::json!({"url": site.base, "timeout": 6, "injectPageScript": "new Promise(() => {})"});
    assert_eq!(lectern.post("/r", body).reply().await.field("verdict"), "partial");
}

#[tokio::test]
async fn a_click_waits_for_its_query_beside_an_open_one_to_the_same_address() {
    let query = any(async |body: String| {
        tokio::time::sleep(Duration::from_millis(if body == "slow" { 600_000 } else { 600 })).await;
        LATE
    });
    let ask = "const ask = (body) => get('/graphql', {method: 'POST', body}).then(show); ask('slow')";
    let html = article_with(ask) + "<button onclick=\"ask('quick')\">More</button>";
    let (site, lectern) = (Site::of([("/", page(html)), ("/graphql", query)]).await, Lectern::start());
    assert_has(lectern.browse(site.url("/")).await.click("More").await, &[LATE]);
}

#[tokio::test]
async fn a_navigation_that_comes_to_nothing_leaves_the_status() {
    let site = Site::of([
        ("/", page(article() + "<script>setTimeout(() => (location = '/nothing'), 100)</script>")),
        ("/nothing", slowly(0, StatusCode::NO_CONTENT)),
    ])
    .await;
    assert_eq!(Lectern::start().read(site.url("/")).reply().await.data()["httpStatus"], 200);
}

#[tokio::test]
async fn a_session_waits_through_a_conversation_with_a_worker() {
    let script = "const source = 'onmessage = ({data}) => { for (const end = Date.now() + 20; Date.now() < end;); postMessage(data) }';
        const worker = new Worker(URL.createObjectURL(new Blob([source])));
        worker.onmessage = ({data}) => (data ? worker.postMessage(data - 1) : show(LATE));
        worker.postMessage(15)";
    let (site, lectern) = (Site::with_page(article_with(script)).await, Lectern::start());
    assert_has(lectern.session(serde_json::json!({})).await.go(site.url("/")).await, &[LATE]);
}
