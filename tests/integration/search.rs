//! Search, against a scripted server that speaks SearXNG's JSON.

use std::collections::HashMap;

use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use http::{StatusCode, Uri};
use regex::Regex;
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

/// Follows SearXNG's rules for commands, languages and failed engines. Its one result is titled with what the engines
/// were asked. They find nothing for `nothing`, one is always suspended, and the other fails for `down`.
async fn strict_searxng(uri: Uri) -> Response {
    let form: HashMap<String, String> =
        url::form_urlencoded::parse(uri.query().unwrap().as_bytes()).into_owned().collect();
    let is = |pattern: &str, text: &str| Regex::new(pattern).unwrap().is_match(text);
    if form.get("language").is_some_and(|it| !is("^[a-z]{2,3}(-[a-zA-Z]{2})?$", it)) {
        return (StatusCode::BAD_REQUEST, axum::Json(json!({"error": "Invalid value for language"}))).into_response();
    }
    if form["q"].split_whitespace().any(|word| word.starts_with("!!")) {
        return Redirect::to("/elsewhere").into_response();
    }
    let words: Vec<_> = form["q"].split_whitespace().filter(|word| !is("^(<[0-9]+|:[a-z]{2,3}|!wp)$", word)).collect();
    let mut answer = json!({"results": [], "answers": [], "unresponsive_engines": [["brave", "Suspended: CAPTCHA"]]});
    let mut timing = "total;dur=9, render;dur=0, total_0_bing;dur=8";
    match words[0] {
        "random" => (answer["answers"], timing) = (json!(["#C0FFEE"]), "total;dur=1, render;dur=0"),
        "down" => {
            answer["unresponsive_engines"].as_array_mut().unwrap().push(json!(["bing", "timeout"]));
            timing = "total;dur=9, render;dur=0";
        }
        "nothing" => {}
        _ => answer["results"] = json!([{"url": "https://example.com/", "title": words.join(" ")}]),
    }
    ([("server-timing", timing)], axum::Json(answer)).into_response()
}

#[tokio::test]
async fn the_words_reach_the_engines_and_an_empty_search_is_not_an_outage() {
    let searxng = Site::of([("/search", get(strict_searxng))]).await;
    let lectern = Lectern::with(&["--search-url", &searxng.base]);
    let search = |words: &str| {
        lectern.post("/s", json!({"q": words, "hl": "zh-Hans"})).header("x-respond-with", "no-content").reply()
    };
    for words in ["css :has selector", "laptops <500 dollars", "!!a in js", "!! bash", "!wp tides", "random color"] {
        assert_eq!(search(words).await.data()[0]["title"].as_str().unwrap().replace('"', ""), words);
    }
    search("nothing here").await.assert_fails(422, "brave (Suspended: CAPTCHA)");
    search("down again").await.assert_fails(503, "bing (timeout)");
}

#[tokio::test]
async fn a_redirect_away_from_the_provider_is_not_followed() {
    for address in ["127.0.0.1", "127.0.0.2"] {
        let elsewhere = Site::at(address, [("/", page("Elsewhere"))]).await;
        let searxng = Site::of([("/search", slowly(0, Redirect::to(&elsewhere.url("/"))))]).await;
        Lectern::with(&["--search-url", &searxng.base]).get("/s/quay").reply().await.assert_fails(503, "redirected");
        assert!(elsewhere.asked().is_empty());
    }
}
