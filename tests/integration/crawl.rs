//! `POST /crawl` and `lectern crawl`.

use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::extract::Path;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{MethodRouter, get};
use http::StatusCode;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::cli::run;
use crate::support::*;

fn linking(title: &str, links: &[&str]) -> String {
    let links: String = links.iter().map(|link| format!("<a href='{link}'>more</a> ")).collect();
    format!("<title>{title}</title><nav>{links}</nav><main><p>This page is all about {title}, at length.</p></main>")
}

fn leading(title: &str, links: &[&str]) -> MethodRouter {
    page(linking(title, links))
}

/// A page that links to `/n/0` and so on.
fn fan(count: usize) -> MethodRouter {
    let links: Vec<_> = (0..count).map(|number| format!("/n/{number}")).collect();
    leading("Fan", &links.iter().map(String::as_str).collect::<Vec<_>>())
}

struct Crawled {
    lines: Vec<Value>,
    summary: Value,
}

impl Crawled {
    /// The paths of the lines that have this field, sorted.
    fn paths(&self, field: &str) -> Vec<&str> {
        let urls = self.lines.iter().filter(|line| line[field].is_object()).map(|line| line["url"].as_str().unwrap());
        let mut paths: Vec<_> = urls.map(|url| url.match_indices('/').nth(2).map_or(url, |it| &url[it.0..])).collect();
        paths.sort_unstable();
        paths
    }
}

async fn crawl(lectern: &Lectern, body: Value) -> Crawled {
    let reply = lectern.post("/crawl", body).reply().await;
    assert_eq!(reply.ok().header("content-type"), "application/x-ndjson");
    let mut lines: Vec<Value> = reply.text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    Crawled { summary: lines.pop().unwrap()["summary"].take(), lines }
}

#[tokio::test]
async fn a_site_is_read_by_its_links_and_sitemaps_within_its_rules() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let (elsewhere, orphans) = (Site::with_page(article()).await, Arc::new(std::sync::OnceLock::<Vec<u8>>::new()));
    let (sitemap, away) = (orphans.clone(), elsewhere.url("/"));
    let index = get(async |headers: http::HeaderMap| {
        format!("<sitemapindex><loc>http://{}/map.gz</loc></sitemapindex>", headers["host"].to_str().unwrap())
    });
    let links = ["a#top", "a?utm_source=x", "twin", "gone", "private", "sneak", "leave", "logo.png", "/blog", &away];
    let site = Site::of([
        ("/robots.txt", slowly(0, "User-agent: *\nDisallow: /docs/private\nSitemap: /maps.xml")),
        ("/maps.xml", index),
        ("/map.gz", get(async move || sitemap.get().unwrap().clone())),
        ("/docs", slowly(0, Redirect::to("/docs/"))),
        ("/docs/", leading("Home", &links)),
        ("/docs/a", page(linking("A", &["twin"]) + "<ul hidden><a href=menu>b</a></ul><a rel=nofollow href=no>c</a>")),
        ("/docs/menu", page("<meta name=robots content='noindex, nofollow'>".to_owned() + &linking("Menu", &["no"]))),
        ("/docs/twin", leading("Home", &links)),
        ("/docs/sneak", slowly(0, Redirect::to("/docs/private/b"))),
        ("/docs/private/b", leading("Private", &[])),
        ("/docs/leave", slowly(0, Redirect::to("/news"))),
        ("/news", leading("News", &[])),
        ("/docs/orphan", leading("Orphan", &[])),
    ])
    .await;
    write!(packed, "<urlset><loc>{0}/docs/orphan</loc><loc>{0}/blog</loc></urlset>", site.base).unwrap();
    orphans.set(packed.finish().unwrap()).unwrap();

    let crawled = crawl(&Lectern::start(), json!({"url": site.url("/docs")})).await;
    assert_eq!(crawled.paths("data"), ["/docs", "/docs/a", "/docs/menu", "/docs/orphan"]);
    assert_eq!(crawled.paths("error"), ["/docs/gone"]);
    assert_eq!(crawled.summary["skipped"], json!({"duplicate": 1, "robots": 2, "endless": 0, "outside": 1}));
    assert_eq!([&crawled.summary["pages"], &crawled.summary["complete"]], [&json!(4), &json!(true)]);
    assert_eq!(["/docs/private", "/blog", "/docs/no", "/robots.txt"].map(|path| site.hits(path)), [0, 0, 0, 1]);
    assert!(elsewhere.asked().is_empty());
}

#[tokio::test]
async fn bounds_patterns_and_read_options_apply() {
    let made = "<script>document.body.append(Object.assign(document.createElement('a'), {href: 'c'}))</script>";
    let site = Site::of([
        ("/", leading("Home", &["a", "b"])),
        ("/a", page(linking("A", &[]) + made)),
        ("/b", leading("B", &[])),
        ("/c", leading("C", &[])),
    ])
    .await;
    let (lectern, url) = (Lectern::start(), site.url("/"));
    for (mut body, expected) in [
        (json!({"targetSelector": "main"}), &["/", "/a", "/b", "/c"][..]),
        (json!({"engine": "direct"}), &["/", "/a", "/b"]),
        (json!({"maxDepth": 0}), &["/"]),
        (json!({"maxDepth": 1}), &["/", "/a", "/b"]),
        (json!({"exclude": ["/a"]}), &["/", "/b"]),
        (json!({"include": "/b$"}), &["/", "/b"]),
    ] {
        body["url"] = json!(url);
        assert_eq!(crawl(&lectern, body.clone()).await.paths("data"), expected, "{body}");
    }
    let cut = crawl(&lectern, json!({"url": url, "maxPages": 2})).await;
    assert_eq!((cut.paths("data"), &cut.summary["complete"]), (vec!["/", "/a"], &json!(false)));
    for (body, status, words) in [
        (json!({}), 400, "either url"),
        (json!({"url": url, "maxPages": 0}), 400, "maxPages"),
        (json!({"urls": [1]}), 400, "urls"),
        (json!({"url": "http://127.0.0.2:1/"}), 451, "--allow-private"),
    ] {
        lectern.post("/crawl", body).reply().await.assert_fails(status, words);
    }
}

#[tokio::test]
async fn a_list_reports_each_page_and_follows_nothing() {
    let robots = slowly(0, "User-agent: lectern\nDisallow: /b");
    let site = Site::of([("/a", leading("A", &["c"])), ("/b", leading("B", &[])), ("/robots.txt", robots)]).await;
    let broken = Site::of([("/robots.txt", slowly(0, StatusCode::INTERNAL_SERVER_ERROR))]).await;
    let urls = [site.url("/a"), site.url("/a"), site.url("/b"), broken.url("/d"), "ftp:x".into()];
    let lectern = Lectern::start();
    let crawled = crawl(&lectern, json!({"urls": urls})).await;
    assert_eq!((crawled.paths("data"), crawled.paths("error")), (vec!["/a"], vec!["/b", "/d", "ftp:x"]));
    assert_eq!((site.hits("/c"), broken.hits("/d")), (0, 0));
    assert_eq!(crawl(&lectern, json!({"urls": urls, "ignoreRobots": true})).await.paths("data"), ["/a", "/b"]);
}

#[tokio::test]
async fn a_host_gets_four_requests_at_once_from_all_crawls_and_the_pause_that_it_asks_for() {
    let [now, most] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let (seen, has_refused) = (most.clone(), Arc::new(AtomicBool::new(false)));
    let numbered = get(async move |Path(number): Path<usize>| {
        seen.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        tokio::time::sleep(Duration::from_millis(30)).await;
        now.fetch_sub(1, SeqCst);
        match number == 3 && !has_refused.swap(true, SeqCst) {
            true => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response(),
            false => Html(linking(&number.to_string(), &[])).into_response(),
        }
    });
    let (site, lectern) = (Site::of([("/", fan(12)), ("/n/{number}", numbered)]).await, Lectern::start());
    let body = json!({"url": site.url("/"), "noCache": true});
    let (first, second) = tokio::join!(crawl(&lectern, body.clone()), crawl(&lectern, body));
    assert_eq!((first.paths("data").len(), second.paths("data").len(), site.hits("/n/3")), (13, 13, 3));
    assert!(most.load(SeqCst) <= 4);

    let closed = slowly(0, (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", "3600")]));
    let site = Site::of([("/", fan(12)), ("/n/{number}", closed)]).await;
    assert_eq!(crawl(&lectern, json!({"url": site.url("/")})).await.summary["failed"], 12);
    assert!(site.asked().iter().filter(|path| path.starts_with("/n/")).count() <= 4);
}

#[tokio::test]
async fn an_endless_calendar_is_left() {
    let month = get(async |Path((year, month)): Path<(i32, i32)>| {
        let link = |at: i32| format!("/events/{}/{}", at / 12, at % 12 + 1);
        Html(linking(&format!("{month}/{year}"), &[&link(year * 12 + month), &link(year * 12 + month - 2)]))
    });
    let site = Site::of([("/", leading("Home", &["/events/2015/6"])), ("/events/{year}/{month}", month)]).await;
    let crawled = crawl(&Lectern::start(), json!({"url": site.url("/")})).await;
    assert!(crawled.lines.len() < 40, "{}", crawled.summary);
    assert_eq!([&crawled.summary["skipped"]["endless"], &crawled.summary["complete"]], [&json!(2), &json!(true)]);
}

#[tokio::test]
async fn cookies_do_not_follow_a_start_that_moves_to_another_site() {
    let other = Site::of([("/", leading("Home", &["a"])), ("/a", leading("A", &[]))]).await;
    let site = Site::of([("/", slowly(0, Redirect::to(&other.url("/"))))]).await;
    let body = json!({"url": site.url("/"), "customHeader": {"x-token": "secret"}, "setCookies": "a=1"});
    assert_eq!(crawl(&Lectern::start(), body).await.paths("data"), ["/", "/a"]);
    assert_eq!(site.header("/", "x-token"), "secret");
    assert_eq!([other.header("/a", "x-token"), other.header("/a", "cookie")], ["", ""]);
}

#[tokio::test]
async fn lines_come_as_pages_finish_and_a_caller_who_leaves_ends_the_crawl() {
    let site = Site::of([("/", fan(50)), ("/n/{number}", slowly(600_000, ""))]).await;
    let lectern = Lectern::start();
    let mut stream = lectern.post("/crawl", json!({"url": site.url("/"), "timeout": 170})).send().await.unwrap();
    assert_has(String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap()), &["\"data\""]);
    drop(stream);
    eventually("all work has ended", async || lectern.metric("lectern_queue_running").await == 0.0).await;
    assert!(site.asked().len() <= 7, "{:?}", site.asked());
}

#[tokio::test]
async fn a_crawl_at_its_rate_limit_waits_and_a_shutdown_ends_it_with_a_summary() {
    let site = Site::of([("/", fan(50)), ("/n/{number}", get(async |Path(it): Path<String>| Html(linking(&it, &[]))))]);
    let (site, lectern) = (site.await, Lectern::with(&["--rate-limit", "2"]));
    let stop = async {
        eventually("it is past the first page", async || site.hits("/sitemap.xml") == 1).await;
        lectern.signal(Signal::TERM);
    };
    let (crawled, ()) = tokio::join!(crawl(&lectern, json!({"url": site.url("/")})), stop);
    assert_eq!((crawled.paths("data"), &crawled.summary["complete"]), (vec!["/"], &json!(false)));
    assert_eq!(crawled.summary["pages"], 1);
}

#[tokio::test]
async fn the_command_writes_files_and_continues_after_it_is_killed() {
    let gate = tokio_util::sync::CancellationToken::new();
    let opened = gate.clone();
    let last = get(async move || {
        opened.cancelled().await;
        Html(linking("Last", &[]))
    });
    let site = Site::of([
        ("/", leading("Home ](x)", &["a", "A", "a.html", "notes", "last"])),
        ("/a", leading("One", &[])),
        ("/A", leading("Two", &[])),
        ("/a.html", leading("Three", &[])),
        ("/notes", leading("Notes", &[])),
        ("/last", last),
    ])
    .await;
    let (folder, url) = (tempfile::tempdir().unwrap(), site.url("/"));
    let text = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    std::fs::write(folder.path().join("notes.md"), "mine").unwrap();
    let arguments = ["crawl", &url, "--out", folder.path().to_str().unwrap(), "--chrome", "/usr/bin/false"];
    let mut first = command().args(arguments).stderr(Stdio::null()).spawn().unwrap();
    eventually("five pages are saved", async || text(".lectern-journal").lines().count() == 6).await;
    assert_has(run(&arguments, b"").await.2, &["another crawl is writing there"]);
    kill_process(Pid::from_child(&first), Signal::KILL).unwrap();
    first.wait().unwrap();

    gate.cancel();
    let (code, _, notes) = run(&arguments, b"").await;
    assert_eq!((code, site.hits("/"), site.hits("/A")), (0, 1, 1), "{notes}");
    assert_has(notes, &["6 pages", "5 kept"]);
    assert_has(text("last.md"), &[&format!("---\nurl: \"{url}last\"\ntitle: \"Last\"\n"), "---\n\n# Last\n"]);
    assert_eq!(text("notes.md"), "mine");
    let index = text("llms.txt");
    assert_has(&index, &["- [Home \\](x)](index.md)"]);
    for title in ["One", "Two", "Three", "Notes"] {
        let file = index.split(&format!("[{title}](")).nth(1).unwrap().split(')').next().unwrap();
        assert_has(text(file), &[&format!("# {title}")]);
    }

    assert_eq!(run(&[&arguments[..], &["--fresh"]].concat(), b"").await.0, 0);
    assert_eq!((site.hits("/"), text("llms.txt")), (2, index));
    assert_eq!(run(&["crawl", &site.url("/gone"), "--out", arguments[3]], b"").await.0, 4);
}

#[tokio::test]
async fn two_versions_with_the_same_index_are_both_read() {
    let index = || leading("Index", &["install"]);
    let site = Site::of([
        ("/", leading("Home", &["/v1/", "/v2/"])),
        ("/v1/", index()),
        ("/v2/", index()),
        ("/v1/install", leading("the old way", &[])),
        ("/v2/install", leading("the new way", &[])),
    ])
    .await;
    assert_has(
        &Lectern::start().post("/crawl", json!({"url": site.url("/")})).reply().await.ok().text,
        &["the old way", "the new way"],
    );
}
