//! Each is refused with its cause, and the service carries on.

use std::io::Write;

use axum::response::Redirect;
use reqwest::Method;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_bad_url_or_option_is_named() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::start());
    for url in ["file:///a", "ftp://a", "http://", "http://[1", "?url=a"] {
        lectern.read(url).reply().await.assert_fails(400, "url");
    }
    let options = [
        ("X-Max-Chars", "0"),
        ("X-Max-Tokens", "many"),
        ("X-Base", "first"),
        ("X-Md-Heading-Style", "big"),
        ("X-Target-Selector", "p["),
        ("X-Respond-Timing", "soon"),
        ("X-Proxy-Url", "ftp://a"),
        ("X-Markdown-Chunking", "h9"),
    ];
    for (name, value) in options {
        lectern.read(site.url("/")).header(name, value).reply().await.assert_fails(400, name);
    }
    for (name, value) in
        [("timeout", json!(999)), ("viewport", json!({"width": 1e9})), ("cursor", json!("x")), ("html", json!(1))]
    {
        let reply = lectern.post("/r", json!({"url": site.url("/"), name: value})).reply().await;
        assert_eq!((reply.status, &reply.json["path"]), (400, &json!(name)));
    }
    lectern.request(Method::POST, "/r").body("{\"url\":").reply().await.assert_fails(400, "JSON");
    lectern.post("/r", json!({})).reply().await.assert_fails(400, "No URL provided");
    lectern.request(Method::PUT, "/r").reply().await.assert_fails(405, "method");
    lectern.get("/nowhere").reply().await.assert_fails(404, "/r/");
    assert!(site.asked().is_empty());
}

#[tokio::test]
async fn a_target_that_fails_says_how() {
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    (0..33).for_each(|_| bomb.write_all(&[b' '; 1 << 20]).unwrap());
    let site = Site::of([
        ("/slow", slowly(600_000, "")),
        ("/loop", slowly(0, Redirect::to("/loop"))),
        ("/script-loop", page("<script>location.search = Math.random()</script>")),
        ("/bomb", slowly(0, ([("content-type", "text/html"), ("content-encoding", "gzip")], bomb.finish().unwrap()))),
        ("/deep", page("<div>".repeat(100_000))),
        ("/", page(article())),
    ])
    .await;
    let lectern = Lectern::start();
    let closed = Port::reserve();
    lectern.read(format!("http://{}/", closed.address)).reply().await.assert_fails(422, "Could not connect");
    lectern.read(site.url("/slow")).header("x-timeout", "1").reply().await.assert_fails(422, "timed out");
    let failures = [
        ("/missing", 422, "Target URL returned error 404: Not Found"),
        ("/loop", 422, "redirected more than"),
        ("/script-loop", 422, "kept redirecting"),
        ("/bomb", 413, "32 MiB"),
        ("/deep", 422, "nests"),
    ];
    for (path, status, words) in failures {
        lectern.read(site.url(path)).reply().await.assert_fails(status, words);
    }
    assert_has(lectern.read(site.url("/")).header("x-engine", "browser").reply().await.content(), &["Paragraph 6"]);
}
