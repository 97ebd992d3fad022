//! A page from `write_file` runs the caller's scripts. It must reach nothing that the caller could not.

use serde_json::json;

use crate::support::*;

/// Opens a written page in a session that is logged in at `site`, and returns what the caller is told.
async fn open_written(lectern: &Lectern, site: &Site, html: &str) -> String {
    let session = lectern.session(json!({"headers": {&site.base: {"X-Token": "secret"}}})).await;
    session.go(site.url("/login")).await;
    let file = json!({"path": "index.html", "content": html.replace("SITE", &site.base)});
    lectern.post(&format!("{}/tools/write_file", session.path), file).reply().await.ok();
    let opened = session.attempt("navigate", json!({"url": "index.html"})).await.text;
    opened + &session.call("wait_for", json!({"time": 0.5})).await
}

async fn site() -> Site {
    let cookie = [("set-cookie", "login=secret; SameSite=None; Secure"), ("content-type", "text/html")];
    let library = ([("content-type", "text/javascript")], "document.body.append('The library ran.')");
    Site::of([("/login", slowly(0, (cookie, "Welcome"))), ("/library.js", slowly(0, library))]).await
}

#[tokio::test]
async fn it_can_embed_what_anyone_may_get() {
    let (site, lectern) = (site().await, Lectern::start());
    let told = open_written(&lectern, &site, "<body><script src=SITE/library.js></script>").await;
    assert_has(told, &["The library ran."]);
    assert_eq!(["cookie", "x-token"].map(|name| site.header("/library.js", name)), ["", ""]);
}

#[tokio::test]
async fn it_cannot_send_requests_or_lead_the_tab_away() {
    let (site, lectern) = (site().await, Lectern::start());
    for script in [
        "fetch('SITE/act', {method: 'POST', mode: 'no-cors', credentials: 'include'}); navigator.sendBeacon('SITE/act')",
        "new WebSocket('SITE/act'.replace('http', 'ws')); new EventSource('SITE/act')",
        "document.forms[0].submit()",
        "location = 'SITE/act'",
        "open('SITE/act')",
        "document.body.appendChild(document.createElement('iframe')).src = 'SITE/act'",
        "new Worker(URL.createObjectURL(new Blob([`fetch('SITE/act')`])))",
    ] {
        let html = format!("<form method=post action=SITE/act></form><script>{script}</script>");
        open_written(&lectern, &site, &html).await;
        assert_eq!(site.hits("/act"), 0, "{script}");
    }
}

#[tokio::test]
async fn a_caller_who_may_run_scripts_is_not_confined() {
    let (site, lectern) = (site().await, Lectern::with(&["--allow-evaluate"]));
    open_written(&lectern, &site, "<script>fetch('SITE/act', {mode: 'no-cors'})</script>").await;
    assert_eq!(site.hits("/act"), 1);
}

#[tokio::test]
async fn the_caller_can_leave_it_and_is_logged_in_again() {
    let (site, lectern) = (site().await, Lectern::start());
    let session = lectern.browse(site.url("/login")).await;
    let file = json!({"path": "index.html", "content": "<p>Mine"});
    lectern.post(&format!("{}/tools/write_file", session.path), file).reply().await.ok();
    assert_has(session.go("index.html").await, &["Mine"]);
    assert_has(session.go(site.url("/login")).await, &["Welcome"]);
    assert_eq!(site.header("/login", "cookie"), "login=secret");
}
