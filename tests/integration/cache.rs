use axum::response::Html;
use futures_util::future::join_all;
use http::StatusCode;

use crate::support::*;

#[tokio::test]
async fn the_cache_obeys_its_headers() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::start());
    let steps = [
        ("dnt", "1", "miss"),
        ("x-no-cache", "false", "miss"),
        ("x-retain-links", "text", "hit"),
        ("dnt", "1", "hit"),
        ("x-no-cache", "true", "miss"),
        ("x-cache-tolerance", "0", "miss"),
        ("x-cache-tolerance", "600", "hit"),
        ("x-locale", "de-DE", "miss"),
        ("x-set-cookie", "a=1", "miss"),
        ("x-set-cookie", "a=1", "miss"),
    ];
    for (name, value, expected) in steps {
        assert_eq!(
            lectern.read(site.url("/")).header(name, value).reply().await.ok().header("x-cache"),
            expected,
            "{name}: {value}"
        );
    }
    assert_eq!(site.hits("/"), 7);
}

#[tokio::test]
async fn a_personal_page_reaches_nobody_else() {
    let greeting =
        axum::routing::get(async |headers: http::HeaderMap| Html(format!("<p>Hello {:?}</p>", headers.get("cookie"))));
    let (site, lectern) = (Site::of([("/", greeting)]).await, Lectern::start());
    assert_has(lectern.read(site.url("/")).header("x-set-cookie", "user=ada").reply().await.content(), &["ada"]);
    assert_lacks(lectern.read(site.url("/")).reply().await.content(), &["ada"]);
}

#[tokio::test]
async fn concurrent_misses_share_one_load_that_outlives_its_first_caller() {
    let (site, lectern) = (Site::of([("/", slowly(1_500, Html(article())))]).await, Lectern::start());
    let first = tokio::spawn(lectern.read(site.url("/")).send());
    eventually("the load has begun", async || site.hits("/") == 1).await;
    let hang_up = async {
        tokio::time::sleep(std::time::Duration::from_millis(700)).await;
        first.abort();
    };
    let (replies, ()) = tokio::join!(join_all((0..8).map(|_| lectern.read(site.url("/")).reply())), hang_up);
    replies.iter().for_each(|reply| assert_has(reply.content(), &["Paragraph 6"]));
    assert_eq!(site.hits("/"), 1);
}

#[tokio::test]
async fn failures_are_not_stored() {
    let (site, lectern) = (Site::of([("/", slowly(0, StatusCode::BAD_GATEWAY))]).await, Lectern::start());
    for _ in 0..2 {
        lectern.read(site.url("/")).reply().await.assert_fails(422, "Target URL returned error 502");
    }
    assert_eq!(site.hits("/"), 2);
}

#[tokio::test]
async fn the_cache_obeys_the_target() {
    let served =
        |policy: &'static str, script: &str| slowly(0, ([("cache-control", policy)], Html(article() + script)));
    let site = Site::of([
        ("/no-store", served("private, no-store", "")),
        ("/private", served("private, max-age=600", "<script>0</script>")),
        ("/no-cache", served("no-cache", "")),
        ("/public", served("max-age=600", "")),
        ("/guarded", slowly(0, (StatusCode::FOUND, [("location", "/public"), ("cache-control", "no-store")]))),
        ("/by-script", page("<script>location = '/no-store'</script>")),
        ("/private-data", page(article() + "<script>fetch('/private')</script>")),
    ])
    .await;
    let lectern = Lectern::with(&["--api-keys", "one,two"]);
    for (path, expected) in [
        ("/no-store", "miss miss miss miss miss"),
        ("/guarded", "miss miss miss miss miss"),
        ("/by-script", "miss miss miss miss miss"),
        ("/private", "miss hit miss hit hit"),
        ("/private-data", "miss hit miss hit hit"),
        ("/no-cache", "miss miss miss miss hit"),
        ("/public", "miss hit hit hit hit"),
    ] {
        let mut found = Vec::new();
        for (key, tolerance) in [("one", ""), ("one", ""), ("two", ""), ("one", ""), ("two", "600")] {
            let reply =
                lectern.read(site.url(path)).bearer_auth(key).header("x-cache-tolerance", tolerance).reply().await;
            assert_eq!(reply.ok().header("age").parse::<u64>().is_ok(), reply.header("x-cache") == "hit");
            found.push(reply.header("x-cache").to_owned());
        }
        assert_eq!(found.join(" "), expected, "{path}");
    }
}

#[tokio::test]
async fn a_page_that_may_not_be_stored_has_its_cursor_and_is_not_shared_while_it_loads() {
    let site = Site::of([("/", slowly(700, ([("cache-control", "no-store")], Html(article()))))]).await;
    let lectern = Lectern::with(&["--api-keys", "one,two"]);
    let read = |key| lectern.read(site.url("/")).bearer_auth(key).header("x-max-chars", "400");
    let (first, _) = tokio::join!(read("one").reply(), read("two").reply());
    assert_eq!(site.hits("/"), 2);
    assert_has(read("one").header("x-cursor", first.field("nextCursor")).reply().await.content(), &["Paragraph 4"]);
    assert_eq!(site.hits("/"), 2);
}
