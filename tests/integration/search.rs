//! Search, against a scripted server that speaks SearXNG's JSON.

use http::StatusCode;
use serde_json::{Value, json};

use crate::support::*;

pub async fn provider(urls: &[String]) -> Site {
    let result = |(url, number): (&String, usize)| json!({"url": url, "title": format!("Result {number}"), "content": "A snippet", "engine": "bing", "publishedDate": null, "score": 1.0});
    let answer = json!({"query": "q", "results": urls.iter().zip(1..).map(result).collect::<Value>(), "answers": [], "unresponsive_engines": []});
    // Reads may not reach this address; the search must all the same.
    Site::at("127.0.0.2", [("/search", slowly(0, axum::Json(answer)))]).await
}

#[tokio::test]
async fn results_are_read_and_a_failed_one_does_not_fail_the_rest() {
    let site = Site::of([("/", page(article())), ("/slow", slowly(600_000, ""))]).await;
    let searxng = provider(&["/", "/gone", "/slow"].map(|path| site.url(path))).await;
    let lectern = Lectern::with(&["--search-url", &searxng.base]);

    let reply = lectern
        .get("/s/harbour%20%26%20quay")
        .header("accept", "application/json")
        .header("x-timeout", "3")
        .reply()
        .await;
    assert_eq!(searxng.asked(), ["/search?q=harbour+%26+quay&format=json&pageno=1&categories=general"]);
    let [read, gone, slow] = reply.data().as_array().unwrap().as_slice() else { panic!("{}", reply.text) };
    assert_has(read["content"].as_str().unwrap(), &["Paragraph 6"]);
    assert_eq!([&gone["title"], &gone["description"], &gone["content"]], ["Result 2", "A snippet", ""]);
    assert_has(format!("{} {}", gone["warning"], slow["warning"]), &["404", "timed out"]);

    let text = lectern.get("/s/?q=harbour&count=1").reply().await.text;
    assert!(text.starts_with(&format!(
        "[1] Title: The harbour\n[1] URL Source: {}/\n[1] Description: A snippet\n\n# The",
        site.base
    )));
    let open_webui =
        lectern.post("/s/", json!({"q": "harbour", "count": 2})).header("x-retain-images", "none").reply().await;
    assert_eq!(open_webui.data().as_array().unwrap().len(), 2);
    let tool = lectern.post("/tools/search_web", json!({"query": "who paid", "count": 1})).reply().await;
    assert_has(tool.ok().json["results"][0]["content"].as_str().unwrap(), &["who paid"]);
}

#[tokio::test]
async fn no_content_loads_no_page_and_site_narrows() {
    let site = Site::with_page(article()).await;
    let searxng = provider(&[site.url("/"), format!("http://docs.localhost:{}/", site.port)]).await;
    let lectern = Lectern::with(&["--search-url", &searxng.base]);
    let request = lectern.post("/s", json!({"q": "quay"})).header("x-respond-with", "no-content");
    let reply = request.header("x-site", "docs.localhost").reply().await;
    assert_eq!(reply.data().as_array().unwrap().iter().map(|it| &it["title"]).collect::<Vec<_>>(), ["Result 2"]);
    assert_has(&searxng.asked()[0], &["q=quay+site%3Adocs.localhost"]);
    assert!(site.asked().is_empty());
    lectern.post("/s", json!({"q": "quay", "site": "other.localhost"})).reply().await.assert_fails(422, "No results");
    lectern.post("/s", json!({"q": "quay", "count": 21})).reply().await.assert_fails(400, "count");
}

#[tokio::test]
async fn the_words_are_taken_as_each_client_sends_them() {
    let site = Site::with_page(article()).await;
    let searxng = provider(&[site.url("/")]).await;
    let lectern = Lectern::with(&["--search-url", &searxng.base]);
    for (path, sent) in [
        ("/s/Who%20paid?+And%20why", "q=Who+paid%3F+And+why&"),
        ("/s/C++?count=1&page=2&hl=de&gl=at", "q=C%2B%2B&format=json&pageno=2&categories=general&language=de-AT"),
        ("/s/search?q=quay&type=news", "q=quay&format=json&pageno=1&categories=news"),
        ("/s/?q=quay&filetype=pdf&filetype=doc", "q=quay+filetype%3Apdf+OR+filetype%3Adoc&"),
    ] {
        // n8n names a format that Jina does not have.
        let reply =
            lectern.get(path).header("accept", "application/json").header("x-return-format", "json").reply().await;
        assert!(["title", "url", "description", "content"].iter().all(|key| reply.data()[0][key].is_string()));
        assert_has(searxng.asked().last().unwrap(), &[sent]);
    }
}

#[tokio::test]
async fn a_missing_or_closed_provider_says_what_to_do() {
    let lectern = Lectern::start();
    lectern.get("/s/quay").reply().await.assert_fails(503, "--search-url");
    assert_lacks(&lectern.get("/tools").reply().await.ok().text, &["search_web"]);
    let closed = Site::of([("/search", slowly(0, StatusCode::FORBIDDEN))]).await;
    Lectern::with(&["--search-url", &closed.base]).get("/s/quay").reply().await.assert_fails(503, "search.formats");
}
