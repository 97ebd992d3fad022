//! A caller's cookies and headers reach one origin, whatever else a request reads.

use serde_json::{Value, json};

use crate::support::*;

const UNCLEAR: &str = "credentialsOrigin";

/// Each needs rendering, so both engines get the chance to leak.
async fn two_sites() -> [Site; 2] {
    let routes = || [("/", page(article() + "<script src=/a.js></script>")), ("/a.js", slowly(0, ""))];
    [Site::of(routes()).await, Site::at("127.0.0.2", routes()).await]
}

fn credentials_at(site: &Site) -> [String; 4] {
    [("/", "cookie"), ("/", "x-token"), ("/a.js", "cookie"), ("/a.js", "x-token")]
        .map(|(path, name)| site.header(path, name))
}

#[tokio::test]
async fn a_list_must_say_which_origin_its_credentials_are_for() {
    let lectern = Lectern::with(&["--allow-private", "127.0.0.2"]);
    for route in ["/crawl", "/r"] {
        let [own, other] = two_sites().await;
        let post = async |more: Value| {
            let mut body = json!({"urls": [own.url("/"), other.url("/")], "noCache": true});
            body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            lectern.post(route, body).reply().await
        };
        post(json!({"setCookies": "id=ada"})).await.assert_fails(400, UNCLEAR);
        post(json!({"customHeader": {"X-Token": "t"}})).await.assert_fails(400, UNCLEAR);
        assert!(own.asked().is_empty() && other.asked().is_empty());

        post(json!({"setCookies": "id=ada", "customHeader": {"X-Token": "t"}, "credentialsOrigin": own.base}))
            .await
            .ok();
        assert_eq!(
            (credentials_at(&own), credentials_at(&other)),
            (["id=ada", "t", "id=ada", "t"].map(String::from), Default::default())
        );

        post(json!({"setCookies": "id=bob; Domain=127.0.0.1"})).await.ok();
        assert_eq!(
            (credentials_at(&own), credentials_at(&other)),
            (["id=bob", "", "id=bob", ""].map(String::from), Default::default())
        );

        post(json!({"urls": [own.url("/")], "setCookies": "id=eve"})).await.ok();
        assert_eq!(own.header("/", "cookie"), "id=eve");
    }
}

#[tokio::test]
async fn so_must_a_search() {
    let [own, other] = two_sites().await;
    let results = json!({"results": [{"url": own.url("/"), "title": "A"}, {"url": other.url("/"), "title": "B"}]});
    let engine = Site::of([("/search", slowly(0, axum::Json(results)))]).await;
    let lectern = Lectern::with(&["--allow-private", "127.0.0.2", "--search-url", &engine.base]);
    let search = || {
        lectern.post("/s", json!({"q": "harbour", "customHeader": {"X-Token": "t"}})).header("x-set-cookie", "id=ada")
    };
    search().reply().await.assert_fails(400, UNCLEAR);
    search().header("x-credentials-origin", &own.base).reply().await.ok();
    assert_eq!(
        (credentials_at(&own), credentials_at(&other)),
        (["id=ada", "t", "id=ada", "t"].map(String::from), Default::default())
    );
}
