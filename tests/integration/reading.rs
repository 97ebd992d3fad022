//! Engines, encodings and the shape of an answer.

use std::io::Write;

use axum::response::{Html, Redirect};
use axum::routing::any;
use http::{HeaderMap, StatusCode};
use serde_json::json;

use crate::support::*;

const ENGINES: [&str; 2] = ["browser", "direct"];

#[tokio::test]
async fn the_text_answer_has_jinas_layout() {
    let html = "<title>Tides</title><meta property='article:published_time' content='2026-03-01'>
        <nav><a href=/pricing>Pricing</a></nav><main><h1>Tides</h1><p>See <a href='a?b=1'>the table</a>.</p>
        <img src=/moon.png alt=Moon></main>";
    let (site, lectern) = (Site::with_page(html).await, Lectern::start());
    let base = &site.base;
    let expected = format!(
        "Title: Tides\n\nURL Source: {base}/\n\nPublished Time: 2026-03-01\n\nMarkdown Content:\n# Tides\n\n\
         See [the table]({base}/a?b=1).\n\n![Image 1: Moon]({base}/moon.png)\n\nImages:\n- ![Image 1: Moon]({base}/moon.png)\n\n\
         Links/Buttons:\n- [Pricing]({base}/pricing)\n- [the table]({base}/a?b=1)\n"
    );
    for engine in ENGINES {
        let request = lectern.read_text(site.url("/")).header("x-engine", engine);
        let reply =
            request.header("x-with-links-summary", "true").header("x-with-images-summary", "true").reply().await;
        assert_eq!(reply.text, expected);
        assert_eq!(reply.header("content-type"), "text/plain; charset=utf-8");
        assert_has(reply.header("server-timing"), &["load;dur="]);
    }
}

#[tokio::test]
async fn auto_renders_only_where_that_can_matter_and_asks_once() {
    let media = "<img src=/a.png><video src=/a.mp4 autoplay></video><style>@font-face{font-family:a;src:url(/a.woff)}p{font-family:a}</style>";
    let site =
        Site::of([("/plain", page(article())), ("/script", page(format!("{}{media}<script>1</script>", article())))])
            .await;
    let lectern = Lectern::start();
    assert_eq!(lectern.read(site.url("/plain")).reply().await.field("engine"), "direct");
    assert_eq!(lectern.read(site.url("/script")).reply().await.field("engine"), "browser");
    assert_eq!(site.asked(), ["/plain", "/script"]);
}

#[tokio::test]
async fn chrome_asks_for_itself_when_a_plain_fetch_is_turned_away() {
    let picky = any(async |headers: HeaderMap| match headers.contains_key("sec-fetch-mode") {
        true => (StatusCode::OK, Html(article())),
        false => (StatusCode::FORBIDDEN, Html("No".to_owned())),
    });
    let site = Site::of([("/", picky)]).await;
    assert_has(Lectern::start().read(site.url("/")).reply().await.content(), &["Paragraph 6"]);
    assert_lacks(site.header("/", "user-agent") + &site.header("/", "sec-ch-ua"), &["Headless"]);
}

#[tokio::test]
async fn text_and_json_pass_through() {
    let (text, json) = ("fn f() -> Vec<String> {\n\t*a_b*  \n}\n", "{\"a\": \"<b>\",\n \"n\": 1.50}");
    let site =
        Site::of([("/a.txt", slowly(0, text)), ("/a", slowly(0, ([("content-type", "application/json")], json)))])
            .await;
    let lectern = Lectern::start();
    for (engine, (path, body)) in ENGINES.into_iter().flat_map(|it| [(it, ("/a.txt", text)), (it, ("/a", json))]) {
        assert_eq!(lectern.read(site.url(path)).header("x-engine", engine).reply().await.content(), body);
    }
}

#[tokio::test]
async fn charsets_compression_and_redirects_work_on_both_engines() {
    let japanese = encoding_rs::SHIFT_JIS.encode("<meta charset=shift_jis><p>図書室は二階です。<a href=next>次</a>").0;
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(&japanese).unwrap();
    let site = Site::of([
        ("/old", slowly(0, ([("set-cookie", "seen=1; Path=/")], Redirect::permanent("/new/page")))),
        (
            "/new/page",
            slowly(0, ([("content-type", "text/html"), ("content-encoding", "gzip")], zipped.finish().unwrap())),
        ),
        (
            "/latin",
            slowly(0, ([("content-type", "text/html; charset=iso-8859-1")], b"<p>caf\xE9 \x93au lait\x94".to_vec())),
        ),
    ])
    .await;
    let lectern = Lectern::start();
    for engine in ENGINES {
        let reply = lectern.read(site.url("/old")).header("x-engine", engine).reply().await;
        assert_has(reply.content(), &["図書室は二階です。", &site.url("/new/next")]);
        assert_eq!([reply.field("url"), reply.field("finalUrl")], [site.url("/old"), site.url("/new/page")]);
        assert_eq!(site.header("/new/page", "cookie"), "seen=1");
        assert_has(
            lectern.read(site.url("/latin")).header("x-engine", engine).reply().await.content(),
            &["café “au lait”"],
        );
    }
    assert_eq!((site.hits("/old"), site.hits("/new/page")), (2, 2));
}

#[tokio::test]
async fn a_url_reaches_the_target_as_written() {
    let (site, lectern) = (Site::of([("/{*rest}", page(article()))]).await, Lectern::start());
    let path = "/a%2Fb//c?x=1%26y&base=usd&timeout=999&query=boots";
    lectern.read(site.url(path)).reply().await.ok();
    lectern.post(&format!("/r/{}", site.url(path)), json!({"noCache": true})).reply().await.ok();
    assert_eq!(site.asked(), [path, path]);
}

#[tokio::test]
async fn posted_html_fetches_nothing() {
    let site = Site::with_page("").await;
    let html = format!(
        "<script src=/a.js></script><link rel=stylesheet href=/a.css>{}<p><a href=b>Dredgers</a> dig.</p>",
        article()
    );
    let reply = Lectern::start().post("/r", json!({"html": html, "url": site.url("/a/")})).reply().await;
    assert_has(reply.content(), &["# The harbour\n", &site.url("/a/b")]);
    assert!(site.asked().is_empty());
}

#[tokio::test]
async fn walls_and_empty_pages_are_named() {
    let site = Site::of([
        ("/bot", page("<title>Just a moment...</title><p>Verify you are human by completing the action below.</p>")),
        (
            "/login",
            page(
                "<title>Sign in</title><h1>Sign in to continue</h1><form><input name=user><input type=password></form>",
            ),
        ),
        ("/empty", page("<div id=root></div><script>1</script>")),
    ])
    .await;
    let lectern = Lectern::start();
    lectern.read(site.url("/bot")).reply().await.assert_fails(422, "bot wall");
    for verdict in ["login", "empty"] {
        assert_eq!(lectern.read(site.url(&format!("/{verdict}"))).reply().await.field("verdict"), verdict);
    }
}

#[tokio::test]
async fn a_script_takes_after_the_charset_of_its_page() {
    let script = encoding_rs::WINDOWS_1251.encode("document.body.append('Привет из гавани')").0.into_owned();
    let site = Site::of([
        ("/", slowly(0, ([("content-type", "text/html; charset=windows-1251")], "<body><script src=/a.js></script>"))),
        ("/a.js", slowly(0, ([("content-type", "text/javascript")], script))),
    ])
    .await;
    assert_has(Lectern::start().read(&site.base).reply().await.content(), &["Привет из гавани"]);
}

#[tokio::test]
async fn xhtml_may_close_any_tag_by_itself() {
    let xhtml = format!(
        "<html xmlns='http://www.w3.org/1999/xhtml'><head><script src='/a.js'/></head><body>{}</body></html>",
        article()
    );
    let (site, lectern) =
        (Site::of([("/", slowly(0, ([("content-type", "application/xhtml+xml")], xhtml)))]).await, Lectern::start());
    for engine in ENGINES {
        assert_has(lectern.read(&site.base).header("x-engine", engine).reply().await.content(), &["Paragraph 6"]);
    }
}

#[tokio::test]
async fn a_fragment_is_rendered_only_where_it_may_be_a_route() {
    let router = "const show = () => (view.textContent = `The ${location.hash || 'home'} view.`); addEventListener('hashchange', show); show()";
    let site =
        Site::of([("/", page("<p id=view></p><script src=/a.js></script>")), ("/a.js", slowly(0, router))]).await;
    let lectern = Lectern::start();
    for (fragment, view, loads) in [("", "home", 1), ("#view", "home", 1), ("#pricing", "#pricing", 2)] {
        assert_has(
            lectern.post("/r", json!({"url": site.url(&format!("/{fragment}"))})).reply().await.content(),
            &[view],
        );
        assert_eq!(site.hits("/"), loads);
    }
}

#[tokio::test]
async fn only_a_real_meta_element_declares_the_encoding() {
    let lectern = Lectern::start();
    let decoys = [
        "<!-- <meta charset=iso-8859-5> -->",
        "<script>'<meta charset=iso-8859-5>'</script>",
        "<meta name=description content='On charset=iso-8859-5'>",
        "<meta charset=no-such-thing>",
    ];
    for decoy in decoys {
        let head = format!("{decoy}<meta http-equiv=Content-Type content='text/html; charset=iso-8859-15'>");
        let post = lectern.request(http::Method::POST, "/r").header("content-type", "text/html");
        assert_has(
            &post.body([head.as_bytes(), b"<p>Caf\xE9 for 5 \xA4"].concat()).reply().await.ok().text,
            &["Café for 5 €"],
        );
    }
}

#[tokio::test]
async fn links_with_one_label_all_stay_in_the_summary() {
    let html: String = (1..=3).map(|it| format!("<p>Story {it}. <a href=/{it}>Read more</a></p>")).collect();
    let body = serde_json::json!({"html": html, "url": "https://a.test/", "withLinksSummary": true});
    let links = serde_json::json!({
        "Read more": "https://a.test/1", "Read more (2)": "https://a.test/2", "Read more (3)": "https://a.test/3",
    });
    assert_eq!(Lectern::start().post("/r", body).reply().await.data()["links"], links);
}

#[tokio::test]
async fn a_fragment_gives_its_view_however_the_script_reads_it() {
    let script = "const {hash} = new URL(document.URL);
        view.textContent = `This is the ${hash.slice(1) || 'home'} view.`; terms.style.display = hash == '#terms' ? '' : 'none'";
    let html = format!(
        "<nav><a id=berths href=#berths>Berths</a></nav><main>{}<p id=view></p><p id=terms>Pay first.</p></main><script src=/a.js></script>",
        article()
    );
    let (site, lectern) = (Site::of([("/", page(html)), ("/a.js", slowly(0, script))]).await, Lectern::start());
    for (fragment, view, loads) in [
        ("view", "home", 1),
        ("pricing", "pricing", 2),
        ("berths", "berths", 3),
        ("terms", "terms", 4),
        ("pricing", "pricing", 4),
    ] {
        let reply = lectern.post("/r", serde_json::json!({"url": site.url(&format!("/#{fragment}"))})).reply().await;
        assert_has(reply.content(), &[&format!("the {view} view")]);
        assert_eq!(site.hits("/"), loads, "{fragment}");
    }
}
