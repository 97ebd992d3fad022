//! Keys, other sites' pages, and what the log holds.

use reqwest::Method;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn another_sites_page_cannot_use_a_keyless_service() {
    let lectern = Lectern::with(&["--allowed-hosts", "lectern"]);
    let with = async |name, value: &str| lectern.get("/tools").header(name, value).reply().await;
    with("host", "rebound.example").await.assert_fails(403, "--allowed-hosts");
    for (name, value) in [
        ("origin", "https://a.example"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        with(name, value).await.assert_fails(403, "another site");
    }
    for (name, value) in
        [("host", "lectern:8080"), ("host", "localhost"), ("origin", &lectern.base), ("sec-fetch-site", "none")]
    {
        assert_eq!(with(name, value).await.ok().header("access-control-allow-origin"), "");
    }
}

#[tokio::test]
async fn cors_is_for_the_origins_named() {
    let lectern = Lectern::with(&["--cors-origins", "https://app.example"]);
    let preflight = lectern.request(Method::OPTIONS, "/r").header("access-control-request-method", "POST");
    let preflight = preflight.header("origin", "https://app.example").reply().await;
    assert_eq!(preflight.ok().header("access-control-allow-origin"), "https://app.example");
    lectern.get("/tools").header("origin", "https://app.example").reply().await.ok();
    lectern.get("/tools").header("origin", "https://a.example").reply().await.assert_fails(403, "another site");
}

#[tokio::test]
async fn keys_are_required_and_never_logged() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::with(&["--api-keys", "first-key,second-key"]));
    let read = || lectern.read(site.url("/?token=url-secret")).header("x-set-cookie", "a=cookie-secret");
    read().reply().await.assert_fails(401, "Authorization");
    read().bearer_auth("wrong-key").reply().await.assert_fails(401, "--api-keys");
    read().header("authorization", "first-key").reply().await.ok();
    let reply = read().bearer_auth("second-key").reply().await;
    lectern.get("/healthz").reply().await.ok();
    eventually("the request is logged", async || lectern.log().contains(reply.ok().header("x-request-id"))).await;
    assert_lacks(lectern.log(), &["-key", "-secret"]);
    assert_eq!(site.header("/?token=url-secret", "authorization"), "");
    lectern.post("/tools/read_webpage", json!({})).reply().await.assert_fails(401, "key");
}

#[test]
fn listening_beyond_loopback_needs_a_decision() {
    let output = command().args(["serve", "--listen", "0.0.0.0:0"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_has(String::from_utf8_lossy(&output.stderr), &["--api-keys", "--no-auth"]);
}
