//! Two replicas, a real Redis and the shipped proxy.

use std::collections::HashSet;

use axum::response::Html;
use reqwest::{Client, RequestBuilder};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

fn replica(name: &str, redis: &Redis, flags: &[&str]) -> Lectern {
    Lectern::with(&[&["--replica", name, "--redis-url", &redis.url()], flags].concat())
}

async fn pair(flags: &[&str]) -> (Redis, [Lectern; 2]) {
    let mut redis = Redis::new();
    redis.start().await;
    let replicas = ["lectern-1", "lectern-2"].map(|name| replica(name, &redis, flags));
    (redis, replicas)
}

fn post(proxy: &Proxy, path: &str, body: Value) -> RequestBuilder {
    let client = Client::builder().no_proxy().build().unwrap();
    client.post(format!("{}{path}", proxy.base)).header("accept", "application/json, text/event-stream").json(&body)
}

#[tokio::test]
async fn pages_are_shared_unless_the_format_or_the_reach_differs() {
    let site = Site::of([("/", page(article() + "<script>document.body.append('Made by script.')</script>"))]).await;
    let (redis, [one, two]) = pair(&[]).await;
    let (first, second) = (one.read(site.url("/")).reply().await, two.read(site.url("/")).reply().await);
    assert_eq!((second.header("x-cache"), second.field("engine"), site.hits("/")), ("hit", "browser", 1));
    assert_eq!(first.data(), second.data());

    let strict = Lectern::from(command().args(["serve", "--redis-url", &redis.url()]));
    strict.read(site.url("/")).reply().await.assert_fails(451, "--allow-private");

    let keys: Vec<String> = redis.ask(&["KEYS", "lectern:page:*"]);
    redis.ask::<()>(&["SETRANGE", &keys[0], "0", "lectern-page 9"]);
    assert_eq!(replica("lectern-3", &redis, &[]).read(site.url("/")).reply().await.ok().header("x-cache"), "miss");
}

#[tokio::test]
async fn a_cursor_continues_on_another_replica_and_its_copy_is_sealed() {
    let (site, (redis, [one, two])) = (Site::with_page(article()).await, pair(&[]).await);
    let read = |it: &Lectern| it.read(site.url("/")).header("x-set-cookie", "user=ada").header("x-max-chars", "500");
    let first = read(&one).reply().await;
    assert_has(read(&two).header("x-cursor", first.field("nextCursor")).reply().await.content(), &["Paragraph 6"]);
    assert_eq!(site.hits("/"), 1);
    let keys: Vec<String> = redis.ask(&["KEYS", "*"]);
    assert!(keys.len() == 1 && keys[0].starts_with("lectern:copy:"), "{keys:?}");
    assert_lacks(String::from_utf8_lossy(&redis.ask::<Vec<u8>>(&["GET", &keys[0]])), &["harbour", "127.0.0.1"]);
}

#[tokio::test]
async fn a_rate_limit_counts_on_all_replicas() {
    let (_redis, replicas) = pair(&["--rate-limit", "3", "--api-keys", "a"]).await;
    for (index, status) in [200, 200, 200, 429].into_iter().enumerate() {
        assert_eq!(replicas[index % 2].get("/tools").bearer_auth("a").reply().await.status, status);
    }
}

#[tokio::test]
async fn reads_go_on_while_redis_is_absent_frozen_or_dead_and_it_is_found_again() {
    let (site, mut redis) = (Site::with_page(article()).await, Redis::new());
    let lectern = replica("lectern-1", &redis, &["--rate-limit", "9999"]);
    for (round, fault) in [Signal::STOP, Signal::KILL].into_iter().enumerate() {
        lectern.read(site.url(&format!("/?without{round}"))).reply().await.ok();
        redis.start().await;
        eventually("it connects", async || lectern.metric("lectern_redis_connected").await == 1.0).await;
        lectern.read(site.url(&format!("/?with{round}"))).reply().await.ok();
        assert_eq!(redis.ask::<Vec<String>>(&["KEYS", "lectern:page:*"]).len(), 1);
        redis.signal(fault);
        assert_has(lectern.read(site.url(&format!("/?during{round}"))).reply().await.content(), &["Paragraph 6"]);
        assert_eq!(lectern.metric("lectern_redis_connected").await, 0.0);
    }
    assert_has(lectern.log(), &["Redis is away"]);
    assert_lacks(lectern.log(), &[Redis::PASSWORD]);
}

#[tokio::test]
async fn the_proxy_finds_the_owner_of_an_id_and_any_other_replica_names_it() {
    let (site, (_redis, replicas)) = (Site::with_page(article()).await, pair(&[]).await);
    let proxy = Proxy::before(&replicas).await;
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params":
        {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let mut owners = HashSet::new();
    for (own, other) in [(&replicas[0], &replicas[1]), (&replicas[1], &replicas[0])] {
        let session = own.session(json!({})).await.path;
        let owner = session["/sessions/".len()..].split('.').next().unwrap().to_owned();
        let call = format!("{session}/tools/read_webpage");
        let opened = own.request(reqwest::Method::POST, "/mcp").header("accept", "application/json, text/event-stream");
        let opened = opened.json(&hello).reply().await;
        let ping = json!({"jsonrpc": "2.0", "id": 2, "method": "ping"});
        let mcp = |request: RequestBuilder| request.header("mcp-session-id", opened.header("mcp-session-id")).reply();
        for _ in 0..3 {
            assert_has(&post(&proxy, &call, json!({"url": site.url("/")})).reply().await.ok().text, &["Paragraph 6"]);
        }
        for _ in 0..3 {
            assert_has(&mcp(post(&proxy, "/mcp", ping.clone())).await.ok().text, &["\"result\""]);
        }
        other.post(&call, json!({})).reply().await.assert_fails(421, &format!("the replica {owner}"));
        mcp(other.post("/mcp", ping)).await.assert_fails(421, &format!("the replica {owner}"));
        owners.insert(owner);
    }
    assert_eq!(owners.len(), 2);
}

#[tokio::test]
async fn the_proxy_keeps_a_target_as_written_and_outlives_a_replica() {
    let site = Site::of([("/{*any}", slowly(0, Html(article())))]).await;
    // The proxy goes on asking at a dead replica's port.
    let ports = [Port::reserve(), Port::reserve()];
    let replicas = ports.each_ref().map(|port| Lectern::with(&["--listen", &port.address.to_string()]));
    let proxy = Proxy::before(&replicas).await;
    let read = || post(&proxy, &format!("/r/{}", site.url("/a%2Fb//c.html?q=%26")), json!({})).reply();
    let [one, two] = replicas;
    drop(one);
    for _ in 0..4 {
        read().await.ok();
    }
    assert_eq!(site.asked(), ["/a%2Fb//c.html?q=%26"]);
    drop(two);
    let refused = read().await;
    refused.assert_fails(503, "No replica answered");
    assert_eq!((refused.header("content-type"), refused.header("retry-after")), ("application/json", "2"));
}
