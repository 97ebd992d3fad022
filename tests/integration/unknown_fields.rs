//! What Lectern does not understand is refused on its own routes, and warned of on Jina's.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn our_routes_refuse_and_name_the_nearest_field() {
    let site = Site::with_page(article() + "<button>Go</button>").await;
    let model = model::Model::new(model::Provider::OpenAi, |_| model::say("No.")).await;
    let lectern = model.serve(&[]);
    let url = site.url("/");
    let many_headers: Value = (0..101).map(|it| (format!("x-{it}"), json!("a"))).collect();
    for (route, body, advice) in [
        ("/crawl", json!({"url": url, "limit": 2}), "Did you mean maxPages?"),
        ("/crawl", json!({"url": url, "allowedDomain": "a.test"}), "Did you mean allowedDomains?"),
        ("/crawl?max_depth=1", json!({"url": url}), "Did you mean maxDepth?"),
        ("/crawl", json!({"url": url, "markdown": {"linkstyle": "inlined"}}), "Did you mean markdown.linkStyle?"),
        ("/crawl", json!({"url": url, "respondWith": "json"}), "must be among content"),
        ("/crawl", json!({"url": url, "ignoreRobots": "never"}), "must be true or false"),
        ("/crawl", json!({"url": url, "noCache": "nope"}), "must be true or false"),
        ("/crawl", json!({"url": url, "engine": "quick"}), "takes only auto"),
        ("/crawl", json!({"url": url, "customHeader": many_headers}), "up to 100 headers"),
        ("/crawl", json!({"url": url, "allowedDomains": []}), "is empty"),
        ("/r", json!({"url": url, "allowedDomains": []}), "is empty"),
        ("/r", json!({"url": url, "allowedDomains": ""}), "is empty"),
        ("/sessions", json!({"allowedDomains": []}), "is empty"),
        ("/sessions", json!({"readonly": true}), "Did you mean readOnly?"),
        ("/sessions", json!({"viewport": {"widht": 400}}), "Did you mean width?"),
        ("/sessions", json!({"geolocation": {"latitude": 1, "longitude": 1, "acuracy": 5}}), "Did you mean accuracy?"),
        ("/agent", json!({"question": "Well?", "blockedDomain": ["a.test"]}), "Did you mean blockedDomains?"),
        ("/tools/read_webpage", json!({"url": url, "max_chars": 9}), "Did you mean maxChars?"),
    ] {
        lectern.post(route, body).reply().await.assert_fails(400, advice);
    }
    assert!(site.asked().is_empty());

    let session = lectern.browse(&url).await;
    let click = json!({"ref": session.find("Go"), "force": true});
    session.attempt("click", click).await.assert_fails(400, r#"no field "force". The fields are ref"#);
    session.attempt("press_key", json!({"key": "Alt+Alt+Alt+Alt+Alt+a"})).await.assert_fails(400, "is not a key");
}

#[tokio::test]
async fn jinas_routes_warn_and_go_on() {
    let lectern = Lectern::start();
    let body =
        json!({"html": article(), "maxToken": 5, "respondWith": "json", "withLinksSummary": "nope", "_token": "a"});
    let reply = lectern.post("/r", body).header("x-max-char", "5").header("x-request-start", "1").reply().await;
    assert_has(reply.content(), &["Paragraph 6"]);
    let advice = ["Did you mean maxTokens?", "must be among content", r#"not "nope""#, "Did you mean X-Max-Chars?"];
    assert_has(reply.field("warning"), &advice);
    assert_eq!(reply.field("warning").lines().count(), advice.len());
}

#[tokio::test]
async fn a_long_list_in_a_form_is_taken_whole() {
    let form: String = (0..1_500).map(|it| format!("urls[]=http://a.test/{it}&")).collect();
    let lectern = Lectern::start();
    let reply = lectern.request(http::Method::POST, "/crawl").body(form + "exclude=/").reply().await;
    assert_eq!(reply.ok().json["summary"]["skipped"]["outside"], 1_500);
}
