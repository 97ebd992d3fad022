//! Nothing passes from one read to the next, in a new tab or in one that is used again.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::{Html, IntoResponse};
use axum::routing::{MethodRouter, any};
use http::{HeaderMap, StatusCode};

use crate::support::*;

/// Two tabs take turns, so the last of these reads come to tabs that earlier ones have used.
const READS: usize = 8;

/// Reports what `finds` gives, an object of things found, and then runs `leaves`.
fn probe(finds: &str, leaves: &str) -> String {
    format!(
        "<body><script>(async () => {{
            const found = Object.entries({finds}).filter(([, it]) => it?.length).map(([name]) => name);
            {leaves};
            document.body.append(`Found: ${{found.join(' ') || 'nothing'}}.`);
        }})()</script>"
    )
}

async fn read_finding_nothing(lectern: &Lectern, site: &Site) {
    for read in 0..READS {
        assert_has(lectern.read(site.url(&format!("/?{read}"))).reply().await.content(), &["Found: nothing."]);
    }
}

async fn reused(lectern: &Lectern) -> f64 {
    lectern.metric(r#"lectern_tabs_total{tab="reused"}"#).await
}

fn script(source: &'static str) -> MethodRouter {
    slowly(0, ([("content-type", "text/javascript"), ("cache-control", "max-age=999")], source))
}

#[tokio::test]
async fn a_reused_tab_has_no_cookies_storage_or_history() {
    let finds = "{
        cookie: document.cookie, local: Object.keys(localStorage), session: Object.keys(sessionStorage), name,
        referrer: document.referrer, history: 'x'.repeat(history.length > 2), global: window.left,
        caches: await caches.keys(), databases: await indexedDB.databases(),
        files: await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
        buckets: await navigator.storageBuckets.keys(), locks: (await navigator.locks.query()).held,
        sent: await (await fetch('/cookies')).text(),
    }";
    let leaves = "
        const write = () => {
            document.cookie = 'a=1; max-age=99'; document.cookie = 'b=1; secure; partitioned';
            localStorage.a = sessionStorage.a = name = window.left = 'left';
        };
        write(); onunload = document.onvisibilitychange = write;
        onpagehide = () => { write(); navigator.sendBeacon('/login'); };
        fetch('/login'); navigator.locks.request('a', () => new Promise(() => {}));
        await (await caches.open('a')).put('/a', new Response('a'));
        await new Promise((done) => indexedDB.open('a').onsuccess = done);
        await (await navigator.storage.getDirectory()).getFileHandle('a', {create: true});
        await navigator.storageBuckets.open('a'); history.pushState('a', '', '/secret')";
    let cookies =
        any(async |headers: HeaderMap| headers.get("cookie").map(|it| it.as_bytes().to_vec()).unwrap_or_default());
    let site = Site::of([
        ("/", page(probe(finds, leaves))),
        ("/cookies", cookies),
        ("/login", slowly(0, ([("set-cookie", "login=1; httponly")], ""))),
    ])
    .await;
    let lectern = Lectern::start();
    read_finding_nothing(&lectern, &site).await;
    assert!(reused(&lectern).await > 0.0);
}

#[tokio::test]
async fn a_reused_tab_has_no_cached_answers() {
    let cached = |kind| slowly(0, ([("content-type", kind), ("cache-control", "max-age=999, immutable")], " "));
    let head = "<link rel=stylesheet href=/a.css><script src=/a.js></script>";
    let site = Site::of([
        ("/", page(head.to_owned() + &probe("{}", "await (await fetch('/a.txt')).text()"))),
        ("/a.css", cached("text/css")),
        ("/a.js", cached("text/javascript")),
        ("/a.txt", cached("text/plain")),
    ])
    .await;
    let lectern = Lectern::start();
    read_finding_nothing(&lectern, &site).await;
    assert_eq!(["/a.css", "/a.js", "/a.txt"].map(|path| site.hits(path)), [READS; 3]);
    assert!(reused(&lectern).await > 0.0);
}

#[tokio::test]
async fn an_answer_that_comes_after_the_read_sets_no_cookie() {
    let html = probe(
        "{ cookie: await fetch('/wait').then(() => document.cookie) }",
        "navigator.sendBeacon('/late'); window.fetchLater?.('/now')",
    );
    let setting = |delay| slowly(delay, ([("set-cookie", "late=1")], ""));
    let site =
        Site::of([("/", page(html)), ("/wait", slowly(300, "")), ("/late", setting(450)), ("/now", setting(0))]).await;
    let lectern = Lectern::start();
    read_finding_nothing(&lectern, &site).await;
    assert!(reused(&lectern).await > 0.0);
}

#[tokio::test]
async fn a_tab_whose_state_cannot_be_wiped_is_closed() {
    let frame =
        Site::with_page("<script>parent.postMessage(localStorage.a ?? '', '*'); localStorage.a = 1</script>").await;
    let framed = format!(
        "{{ framed: await new Promise((done) => {{
            onmessage = (event) => done(event.data);
            document.body.appendChild(document.createElement('iframe')).src = '{}';
        }}) }}",
        frame.url("/")
    );
    let password = "{ password: await (await fetch('/private/who')).text() }";
    let in_worker = |source: &str| {
        format!(
            "const worker = new Worker({source}); await new Promise((done) => worker.onmessage = done); worker.terminate()"
        )
    };
    let logs_in = "if (self.XMLHttpRequest) {
        const request = new XMLHttpRequest();
        request.open('GET', `${origin}/private/login`, false, 'me', 'secret'); request.send(); postMessage('');
    }";
    let probes = [
        probe(
            "{ workers: await navigator.serviceWorker.getRegistrations() }",
            "await navigator.serviceWorker.register('/worker.js')",
        ),
        probe(
            "{ shared: await new Promise((done) => new SharedWorker('/shared.js').port.onmessage = (it) => done(it.data)) }",
            "",
        ),
        probe(&framed, ""),
        probe(password, &in_worker("'/worker.js?login'")),
        probe(password, &in_worker("URL.createObjectURL(new Blob([`importScripts('${origin}/worker.js?login')`]))")),
        probe(
            password,
            "await new Promise((done) => {
                const request = new XMLHttpRequest();
                request.open('GET', '/private/login', true, 'me', 'secret'); request.onload = done; request.send();
            })",
        ),
    ];
    for html in probes {
        let login = async |headers: HeaderMap| match headers.contains_key("authorization") {
            true => ().into_response(),
            false => (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=a")]).into_response(),
        };
        let site = Site::of([
            ("/", page(&html)),
            ("/worker.js", script(logs_in)),
            ("/shared.js", script("let seen = ''; onconnect = (it) => { it.ports[0].postMessage(seen); seen = 'a'; }")),
            ("/private/login", any(login)),
            ("/private/who", any(async |headers: HeaderMap| "a".repeat(headers.contains_key("authorization").into()))),
        ])
        .await;
        let lectern = Lectern::start();
        read_finding_nothing(&lectern, &site).await;
        assert_eq!(reused(&lectern).await, 0.0, "{html}");
    }
}

#[tokio::test]
async fn a_tab_serves_one_key_one_origin_and_no_login() {
    let html = probe("{}", "");
    let (site, other) = (Site::with_page(&html).await, Site::with_page(&html).await);
    let lectern = Lectern::with(&["--api-keys", "one,two"]);
    let read = |site: &Site, key| lectern.read(site.url("/")).header("x-no-cache", "1").bearer_auth(key);
    let count = async || {
        let metrics = lectern.get("/metrics").bearer_auth("one").reply().await.text;
        metrics.lines().find(|line| line.contains(r#"tab="reused""#)).map(str::to_owned)
    };
    eventually("a tab is reused", async || read(&site, "one").reply().await.status == 200 && count().await.is_some())
        .await;
    let before = count().await;
    read(&site, "two").reply().await.ok();
    read(&other, "one").reply().await.ok();
    for (name, value) in [("x-set-cookie", "a=1"), ("x-user-agent", "Mine"), ("x-respond-with", "screenshot")] {
        for _ in 0..4 {
            read(&site, "one").header(name, value).reply().await.ok();
        }
    }
    assert_eq!(count().await, before);
}

#[tokio::test]
async fn reuse_can_be_turned_off() {
    let (site, lectern) = (Site::with_page(probe("{}", "")).await, Lectern::with(&["--no-tab-reuse"]));
    read_finding_nothing(&lectern, &site).await;
    assert_eq!(reused(&lectern).await, 0.0);
}

#[tokio::test]
async fn a_page_in_a_reused_tab_has_its_own_time_and_policy() {
    let html = format!(
        "<!doctype html>{}<p id=count></p><script>const start = performance.now(), skew = new Date() - NOW;
        let first;
        requestAnimationFrame(function step(time) {{
            count.textContent = `Counted to ${{Math.min(100, Math.round((time - (first ??= time)) / 2))}}.`;
            if (time - first < 200) requestAnimationFrame(step);
        }});
        setTimeout(() => document.body.append(`Began ${{Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 50}}, waited ${{performance.now() - start >= 2999}},
            dated ${{Math.abs(skew) < 4000}}.`), 3000)</script>",
        article()
    );
    // Each of these, left over from the page before, would stop the script or move the page to another process.
    let policies = [
        ("x-none", ""),
        ("cross-origin-opener-policy", "same-origin"),
        ("content-security-policy", "default-src 'none'; script-src 'unsafe-inline'"),
        ("content-security-policy", "sandbox allow-scripts"),
    ];
    let served = Arc::new(AtomicUsize::new(0));
    let answer = async move || {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis().to_string();
        ([policies[served.fetch_add(1, Ordering::Relaxed) / 3 % policies.len()]], Html(html.replace("NOW", &now)))
    };
    let (site, lectern) = (Site::of([("/", any(answer))]).await, Lectern::start());
    for read in 0..30 {
        let reply = lectern.read(site.url(&format!("/?{read}"))).reply().await;
        assert_has(reply.content(), &["Began true, waited true, dated true.", "Counted to 100."]);
        assert_eq!(reply.field("verdict"), "ok");
    }
    assert!(reused(&lectern).await > 5.0);
}

#[tokio::test]
async fn every_clock_of_a_reused_tab_agrees_with_its_date() {
    let script = "addEventListener('load', (event) => {
        const second = new Intl.DateTimeFormat('en', {second: 'numeric'}).format();
        const clocks = {
            temporal: globalThis.Temporal?.Now.instant().epochMilliseconds ?? Date.now(),
            intl: Date.now() + (((second - new Date().getSeconds() + 90) % 60) - 30) * 1000,
            event: performance.timeOrigin + event.timeStamp,
            timeline: performance.timeOrigin + document.timeline.currentTime,
            file: new File([], 'a').lastModified,
            document: Date.parse(document.lastModified),
        };
        const report = () => {
            const off = Object.keys(clocks).filter((name) => Math.abs(clocks[name] - now) > 2500);
            document.body.append(`Off: ${off.join(' ') || 'none'}.`);
        };
        const now = Date.now();
        if (!location.search.endsWith('7')) return report();
        new Worker(URL.createObjectURL(new Blob(['postMessage(Date.now())']))).onmessage = ({data}) => {
            clocks.worker = now + data - Date.now();
            report();
        };
    })";
    let (site, lectern) = (Site::with_page(format!("{}<script>{script}</script>", article())).await, Lectern::start());
    for read in 0..READS {
        assert_has(lectern.read(site.url(&format!("/?{read}"))).reply().await.content(), &["Off: none."]);
    }
    assert!(reused(&lectern).await > 1.0);
}
