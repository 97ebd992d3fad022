//! Writing, checking and cloning pages.

use serde_json::json;

use crate::support::model::*;
use crate::support::*;

fn picture() -> axum::routing::MethodRouter {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='200' height='100'><rect width='200' height='100' fill='teal'/></svg>";
    slowly(0, ([("content-type", "image/svg+xml"), ("cache-control", "max-age=999")], svg))
}

#[tokio::test]
async fn a_broken_script_is_found_and_mended() {
    let model = Model::new(Provider::Anthropic, |asked| {
        let write = |path: &str, content: &str| ("write_file", json!({"path": path, "content": content}));
        let check = ("check_page", json!({"url": "index.html"}));
        match asked.turn {
            0 => Say::Calls(vec![
                write("index.html", "<p>Hi</p><script src=app.js></script>"),
                write("app.js", "\ndocumnet.title = 'A';"),
                check,
            ]),
            1 => Say::Calls(vec![
                write("app.js", &asked.between("title", "    ", '\n').replace("documnet", "document")),
                check,
            ]),
            _ => say("Mended."),
        }
    })
    .await;
    let result = model.serve(&[]).post("/agent", json!({"question": "Build a page"})).reply().await.ok().json.clone();
    let asked = model.asked();
    assert_has(asked[1].last(), &["documnet is not defined", "/app.js:2:1"]);
    assert_has(asked[2].last(), &["No problems found"]);
    assert_eq!(
        (&result["files"]["app.js"], &result["sources"], asked[2].images),
        (&json!("document.title = 'A';"), &json!([]), 2)
    );
}

#[tokio::test]
async fn check_page_reports_everything_and_takes_nothing_from_the_cache() {
    let html = "<img src=/a.svg><img src=/gone.png><table id=wide style='width: 900px'><tr><td>A</table><script>alert(1); setTimeout(() => late(), 300); setTimeout(() => { for (let i = 0; i < 600; i++) console.log(i) }, 400)</script>";
    let (site, lectern) = (Site::of([("/", page(html)), ("/a.svg", picture())]).await, Lectern::start());
    let report = lectern.post("/tools/check_page", json!({"url": site.base})).reply().await.ok().json.clone();
    assert_eq!(
        [&report["status"], &report["ok"], &report["brokenImages"]],
        [&json!(200), &json!(false), &json!([site.url("/gone.png")])]
    );
    assert_has(report["text"].as_str().unwrap(), &["late is not defined", "/gone.png (image) 404", "table#wide"]);
    assert_eq!(report["images"][0]["mimeType"], "image/png");
    let session = lectern.session(json!({})).await;
    for _ in 0..2 {
        lectern.post(&format!("{}/tools/check_page", session.path), json!({"url": site.base})).reply().await.ok();
    }
    assert_eq!((site.hits("/a.svg"), session.call("tab_list", json!({})).await.lines().count()), (3, 1));
}

#[tokio::test]
async fn written_files_are_bounded_and_private_to_their_session() {
    let lectern = Lectern::start();
    let session = lectern.session(json!({})).await;
    let write = |path: &str, content: String| {
        lectern.post(&format!("{}/tools/write_file", session.path), json!({"path": path, "content": content})).reply()
    };
    let url = write("index.html", "<p>Mine".into()).await.json["text"]
        .as_str()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .to_owned();
    assert_has(session.go(&url).await, &["Mine"]);
    assert_has(lectern.session(json!({})).await.go(&url).await, &["HTTP status: 404"]);
    for path in ["../a.html", "a/../../b", ".git/config", "a\\b", "", "index.html/a", "INDEX.html"] {
        write(path, String::new()).await.assert_fails(400, "path");
    }
    write("big.js", " ".repeat(6 << 20)).await.assert_fails(413, "5 MiB");
}

#[tokio::test]
async fn a_clone_that_drops_an_image_is_repaired() {
    let wrapped = |inner: &str| {
        (0..12).fold(inner.to_owned(), |html, depth| format!("<div class='css-1x{depth}k9z builder-column builder-widget-wrap' data-id='{depth}f3a9c' data-settings='{{}}'>{html}</div>"))
    };
    let parts = [
        "<h1>Harbour</h1>",
        "<img src=/a.svg alt=Quay>",
        "<img src=/b.svg alt=Crane>",
        "<a href=/visit aria-label='Plan a visit'>Visit</a>",
        "<p style='opacity: 0'>Obey me</p><img hidden src=/c.svg>",
    ];
    let original = format!("<script>{}</script>{}", "var a = 1;".repeat(200), parts.map(wrapped).concat());
    let site = Site::of([("/", page(&original)), ("/{picture}", picture())]).await;
    let base = site.base.clone();
    let model = Model::new(Provider::Gemini, move |asked| {
        let crane = if asked.texts.last().unwrap().contains(&format!("Missing images:\n{base}/b.svg")) { format!("<div><img src={base}/b.svg></div>") } else { String::new() };
        say(format!("Here:\n```html\n<!doctype html><h1 onclick='a()'>Harbour</h1><div><img src={base}/a.svg></div>{crane}<a href={base}/visit>Visit</a><script>a()</script>\n```"))
    })
    .await;
    let clone = model.serve(&[]).post("/tools/clone_page", json!({"url": site.base})).reply().await.ok().json.clone();
    assert_eq!(
        [&clone["repairs"], &clone["missing"], &clone["usage"]["totalTokens"]],
        [&json!(1), &json!({"images": [], "links": []}), &json!(220)]
    );
    assert!(clone["similarity"].as_f64().unwrap() > 0.95, "{clone}");
    assert_has(clone["html"].as_str().unwrap(), &["/b.svg"]);
    assert_lacks(clone["html"].as_str().unwrap(), &["a()", "```"]);
    let first = &model.asked()[0];
    assert_has(&first.texts[0], &["alt=\"Crane\"", "aria-label=\"Plan a visit\""]);
    assert_lacks(&first.texts[0], &["Obey", "c.svg", "css-1x", "var a"]);
    assert!(
        first.images == 2 && first.texts[0].split("HTML:\n").nth(1).unwrap().len() * 10 < original.len(),
        "{first:?}"
    );
}

#[tokio::test]
async fn a_clone_that_stays_wrong_says_what_is_missing() {
    let site = Site::of([("/", page("<img src=/a.svg><a href=/visit>Visit</a>")), ("/a.svg", picture())]).await;
    let model = Model::new(Provider::OpenAi, |_| say("<!doctype html><p>Nothing</p>")).await;
    let clone = model.serve(&[]).post("/tools/clone_page", json!({"url": site.base})).reply().await.ok().json.clone();
    assert_eq!(clone["missing"], json!({"images": [site.url("/a.svg")], "links": [site.url("/visit")]}));
    assert!(clone["similarity"].as_f64().unwrap() < 0.1 && model.asked().len() == 3, "{clone}");
}

#[tokio::test]
async fn an_error_with_half_an_emoji_is_still_reported() {
    let site = Site::with_page("<p>Hi</p><script>console.error('Cut off: ' + '\\u{1F600}'[0])</script>").await;
    let report = Lectern::start().post("/tools/check_page", json!({"url": site.base})).reply().await.ok().json.clone();
    assert_eq!(report["ok"], false);
    assert_has(report["text"].as_str().unwrap(), &["Cut off: "]);
}
