//! A session's options, its policy and its life.

use axum::response::{Html, IntoResponse, Redirect};
use http::{HeaderMap, StatusCode};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

async fn login_site() -> Site {
    let who = page(
        "<body><script>document.body.append(`Cookie (${document.cookie}) token (${localStorage.token ?? ''})`)</script>",
    );
    let login = ([("set-cookie", "user=ada; Path=/")], Html("<p>In</p><script>localStorage.token = 't1'</script>"));
    Site::of([("/", who), ("/login", slowly(0, login))]).await
}

#[tokio::test]
async fn a_login_stays_in_its_session_until_it_is_exported() {
    let (site, other, lectern) = (login_site().await, Site::with_page("Away").await, Lectern::start());
    let first = lectern.browse(site.url("/login")).await;
    assert_has(first.go(&site.base).await, &["Cookie (user=ada) token (t1)"]);
    assert_has(lectern.session(json!({})).await.go(&site.base).await, &["Cookie () token ()"]);
    assert_has(lectern.read(&site.base).reply().await.content(), &["Cookie () token ()"]);

    let read = lectern.post(&format!("{}/tools/read_webpage", first.path), json!({"url": site.base})).reply().await;
    assert_has(&read.ok().text, &["Cookie (user=ada)"]);
    first.go(&other.base).await;
    let state = lectern.get(&format!("{}/state", first.path)).reply().await.json;
    let cookie = json!({"name": "user", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": -1.0, "httpOnly": false, "secure": false, "sameSite": "Lax"});
    assert_eq!(
        state,
        json!({"cookies": [cookie], "origins": [{"origin": site.base, "localStorage": [{"name": "token", "value": "t1"}]}]})
    );
    assert_eq!(first.call("tab_list", json!({})).await.lines().count(), 1);
    assert_has(
        lectern.session(json!({"storageState": state})).await.go(&site.base).await,
        &["Cookie (user=ada) token (t1)"],
    );
}

#[tokio::test]
async fn a_read_leaves_out_the_cookies_that_have_expired() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::start());
    let cookies = [("old", 1e9), ("lasting", 1e10)]
        .map(|(name, expires)| json!({"name": name, "value": "1", "url": site.base, "expires": expires}));
    let session = lectern.session(json!({"cookies": cookies})).await;
    lectern.post(&format!("{}/tools/read_webpage", session.path), json!({"url": site.base})).reply().await.ok();
    assert_eq!(site.header("/", "cookie"), "lasting=1");
}

#[tokio::test]
async fn what_one_session_copies_no_other_can_paste() {
    let html = "<input aria-label=From value=secret><input aria-label=To>
        <button onclick='navigator.clipboard.readText().catch(() => `Denied`).then((it) => (textContent = it))'>Read</button>";
    let (site, lectern) = (Site::with_page(html).await, Lectern::start());
    let (first, second) = (lectern.browse(&site.base).await, lectern.browse(&site.base).await);
    for key in ["Control+a", "Control+c"] {
        first.call("press_key", json!({"ref": first.find("From"), "key": key})).await;
    }
    for key in ["Control+v", "Control+Shift+V", "Shift+Insert"] {
        let pasted = second.attempt("press_key", json!({"ref": second.find("To"), "key": key})).await;
        pasted.assert_fails(409, "Nothing has been copied");
    }
    second.click("Read").await;
    second.call("wait_for", json!({"text": "Denied"})).await;
    assert_has(first.call("press_key", json!({"ref": first.find("To"), "key": "Control+v"})).await, &[": secret"]);
}

#[tokio::test]
async fn every_option_reaches_the_page_and_secrets_only_their_origin() {
    let guarded = || {
        axum::routing::get(async |headers: HeaderMap| match headers.contains_key("authorization") {
            true => "Let in".into_response(),
            false => (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=a")], "Kept out").into_response(),
        })
    };
    let other = Site::of([("/guarded", guarded())]).await;
    let script = "navigator.geolocation.getCurrentPosition(({coords}) => document.body.append([innerWidth, navigator.language,
        Intl.DateTimeFormat().resolvedOptions().timeZone, coords.latitude, navigator.userAgent, document.cookie].join(' ')))";
    let away = slowly(0, Redirect::to(&other.url("/guarded")));
    let site =
        Site::of([("/", page(format!("<body><script>{script}</script>"))), ("/guarded", guarded()), ("/away", away)])
            .await;
    let lectern = Lectern::start();
    let options = json!({
        "viewport": {"width": 500, "height": 600}, "locale": "fr-FR", "timezone": "Asia/Tokyo", "userAgent": "Probe/1",
        "geolocation": {"latitude": 48.5, "longitude": 2}, "cookies": [{"name": "a", "value": "1", "url": site.base}],
        "headers": {&site.base: {"X-Token": "t"}}, "httpCredentials": {"username": "me", "password": "secret", "origin": site.base},
    });
    let session = lectern.session(options).await;
    session.go(&site.base).await;
    session.call("wait_for", json!({"text": "500 fr-FR Asia/Tokyo 48.5 Probe/1 a=1"})).await;
    assert_has(session.go(site.url("/guarded")).await, &["Let in"]);
    assert_has(
        &lectern
            .post(&format!("{}/tools/read_webpage", session.path), json!({"url": site.url("/guarded")}))
            .reply()
            .await
            .text,
        &["Let in"],
    );
    assert_has(session.go(site.url("/away")).await, &["HTTP status: 401"]);
    assert_has(session.call("read", json!({})).await, &["status is 401"]);
    assert_eq!(
        [
            site.header("/away", "x-token"),
            other.header("/guarded", "x-token"),
            other.header("/guarded", "authorization")
        ],
        ["t", "", ""]
    );

    let bad = [
        (json!({"headers": {"X-Token": "t"}}), "origin"),
        (json!({"httpCredentials": {"username": "a", "password": "b"}}), "origin"),
        (json!({"cookies": [{"name": "a", "value": "1"}]}), "url or a domain"),
        (json!({"tools": ["browser_fly"]}), "browser_fly"),
        (json!({"read_only": true}), "readOnly"),
        (json!({"timezone": "Mars/Olympus"}), "timezone"),
    ];
    for (options, words) in bad {
        lectern.post("/sessions", options).reply().await.assert_fails(400, words);
    }
}

#[tokio::test]
async fn policy_both_hides_and_refuses() {
    let site = Site::with_page("<script>alert('Hello')</script><button>Go</button>").await;
    let names = |reply: Reply| {
        reply.json.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let lectern = Lectern::with(&["--read-only"]);
    assert_lacks(names(lectern.get("/tools").reply().await).join(" "), &["browser_click", "browser_fill"]);
    let session = lectern.session(json!({"readOnly": false, "tools": ["browser_navigate", "browser_click"]})).await;
    assert_eq!(names(lectern.get(&format!("{}/tools", session.path)).reply().await), ["browser_navigate"]);
    assert_has(session.go(&site.base).await, &["dismissed: alert \"Hello\""]);
    session.attempt("click", json!({"ref": session.find("Go")})).await.assert_fails(403, "read-only");
    session.attempt("snapshot", json!({})).await.assert_fails(403, "list of tools");
    assert_lacks(names(Lectern::with(&["--tools", "reader"]).get("/tools").reply().await).join(" "), &["browser_"]);
    lectern
        .post("/tools/browser_navigate", json!({"url": site.base}))
        .reply()
        .await
        .assert_fails(400, "POST /sessions");
}

#[tokio::test]
async fn domain_lists_and_the_guard_hold_for_every_way_out() {
    let (outside, private) = (Site::with_page("Outside").await, Site::at("127.0.0.2", [("/", page("Secret"))]).await);
    let away = format!("http://away.localhost:{}/", outside.port);
    let html = format!(
        "<a href={away}>Link</a><a href=/hop>Hop</a><a href={away} target=_blank>Tab</a><button onclick=\"window.open('{away}')\">Pop</button><iframe src={away}></iframe>"
    );
    let site = Site::of([
        ("/", page(html)),
        ("/hop", slowly(0, Redirect::to(&away))),
        ("/in", page(format!("<a href={0}>Inward</a><iframe src={0}></iframe>", private.base))),
    ])
    .await;
    let lectern = Lectern::start();
    let session = lectern.session(json!({"allowedDomains": ["home.localhost"]})).await;
    session.attempt("navigate", json!({"url": away})).await.assert_fails(451, "allow list");
    lectern
        .post(&format!("{}/tools/read_webpage", session.path), json!({"url": away}))
        .reply()
        .await
        .assert_fails(451, "allow list");
    session.go(format!("http://home.localhost:{}/", site.port)).await;
    for way in ["Link", "Hop", "Tab", "Pop"] {
        assert_has(session.click(&format!("\"{way}\"")).await, &["allow list"]);
    }

    let open = lectern.browse(site.url("/in")).await;
    assert_has(open.click("Inward").await, &["--allow-private"]);
    open.attempt("navigate", json!({"url": private.base})).await.assert_fails(451, "--allow-private");
    open.attempt("navigate", json!({"url": "file:///nothing"})).await.assert_fails(400, "http");
    assert_eq!((outside.asked(), private.asked()), (vec![], vec![]));
}

#[tokio::test]
async fn a_session_belongs_to_its_key() {
    let lectern = Lectern::with(&["--api-keys", "one,two"]);
    let id = lectern.post("/sessions", json!({})).bearer_auth("one").reply().await.json["id"].clone();
    let close =
        |key| lectern.request(Method::DELETE, &format!("/sessions/{}", id.as_str().unwrap())).bearer_auth(key).reply();
    close("two").await.assert_fails(404, "no such session");
    close("one").await.ok();
    close("one").await.assert_fails(404, "no such session");
}

#[tokio::test]
async fn one_key_cannot_take_every_session_or_every_browser() {
    let (site, lectern) =
        (Site::with_page("Hi").await, Lectern::with(&["--api-keys", "one,two", "--max-sessions", "2"]));
    let post = |key, path: &str, body| lectern.post(path, body).bearer_auth(key).reply();
    let open = async |key| {
        let path = format!("/sessions/{}", post(key, "/sessions", json!({})).await.ok().json["id"].as_str().unwrap());
        post(key, &format!("{path}/tools/browser_tab_list"), json!({})).await.ok();
        path
    };
    let first = open("one").await;
    post("one", "/sessions", json!({})).await.assert_fails(429, "its share");
    // This needs a browser, and no session.
    post("one", "/tools/check_page", json!({"url": site.base})).await.assert_fails(429, "its share");
    open("two").await;
    lectern.request(Method::DELETE, &first).bearer_auth("one").reply().await.ok();
    post("one", "/sessions", json!({})).await.ok();
}

#[tokio::test]
async fn sessions_are_bounded_and_go_when_idle() {
    let (site, lectern) = (
        Site::with_page("<script>setInterval(() => fetch('/poll'), 50)</script>Hi").await,
        Lectern::with(&["--max-sessions", "1", "--session-idle", "3"]),
    );
    let session = lectern.browse(&site.base).await;
    lectern.post("/sessions", json!({})).reply().await.assert_fails(503, "--max-sessions");
    assert_eq!(lectern.read(&site.base).reply().await.field("engine"), "browser");
    eventually("the page stops", async || {
        let polls = site.hits("/poll");
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        site.hits("/poll") == polls
    })
    .await;
    session.attempt("snapshot", json!({})).await.assert_fails(404, "idle");
    lectern.browse(&site.base).await;
}

#[tokio::test]
async fn a_long_call_is_not_idleness() {
    let lectern = Lectern::with(&["--session-idle", "2"]);
    let session = lectern.session(json!({})).await;
    session.call("wait_for", json!({"time": 2.1})).await;
    assert_eq!(session.snapshot().await, "URL: about:blank\nThe page is empty.");
}

#[tokio::test]
async fn after_a_crash_the_next_call_says_what_was_lost_and_works() {
    let (site, lectern) = (login_site().await, Lectern::start());
    let session = lectern.browse(site.url("/login")).await;
    lectern.kill_chrome();
    eventually("Chrome is gone", async || lectern.chrome_processes().is_empty()).await;
    assert_has(
        session.go(&site.base).await,
        &["Chrome crashed", "cookies and storage are lost", "/login", "Cookie () token ()"],
    );
    assert_lacks(session.snapshot().await, &["crashed"]);
}

/// The keywords that each provider documents for a tool's parameters, and their rules for names.
#[tokio::test]
async fn definitions_stay_within_each_providers_subset() {
    fn check(schema: &Value) {
        let keywords = schema.as_object().unwrap().keys();
        assert!(
            keywords
                .into_iter()
                .all(|it| ["type", "description", "properties", "required", "items", "enum"].contains(&&**it)),
            "{schema}"
        );
        assert!(
            ["object", "array", "string", "integer", "number", "boolean"].contains(&schema["type"].as_str().unwrap()),
            "{schema}"
        );
        assert_eq!(schema["type"] == "array", schema["items"].is_object());
        assert!(
            schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .all(|name| schema["properties"][name.as_str().unwrap()].is_object())
        );
        schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(_, it)| it)
            .chain(schema.get("items"))
            .for_each(check);
    }
    let lectern = Lectern::with(&["--allow-evaluate", "--search-url", "http://127.0.0.2:1"]);
    for (format, pointer) in [
        ("openai", "/function/parameters"),
        ("anthropic", "/input_schema"),
        ("gemini", "/parameters"),
        ("mcp", "/inputSchema"),
    ] {
        let reply = lectern.get(&format!("/tools?format={format}&prefix=web_")).reply().await;
        assert!(reply.json.as_array().unwrap().len() >= 30);
        for tool in reply.json.as_array().unwrap() {
            let name = tool.get("function").unwrap_or(tool)["name"].as_str().unwrap();
            assert!(
                name.starts_with("web_")
                    && name.len() <= 64
                    && name.chars().all(|it| it.is_ascii_lowercase() || it == '_')
            );
            match tool.pointer(pointer) {
                Some(schema) if format == "gemini" => assert!(schema["properties"] != json!({})),
                schema => assert!(schema.is_some() || format == "gemini"),
            }
            tool.pointer(pointer).into_iter().for_each(check);
        }
    }
    let tokens = lectern::paging::tokens(&lectern.get("/tools").reply().await.text);
    assert!(tokens <= 2_300, "{tokens}");
}
