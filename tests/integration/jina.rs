//! What programs written for r.jina.ai send, and what they read from the answer.

use reqwest::Method;
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::*;

async fn start() -> (Site, Lectern, String) {
    let html = format!(
        "<html lang=en><title>The harbour</title><meta name=description content='On dredging'><link rel=icon href=/i.png>
         <nav><a href=/>Home</a> <a href=/>Start</a></nav><main>{}<h2>Costs</h2><p id=cost>It cost <em>much</em>, says
         <a href=/audit>the audit</a>.</p><img src=/quay.jpg alt=Quay><ul><li>Silt<li>Sand</ul></main><footer>Small print</footer>",
        article()
    );
    let site = Site::of([("/", page(html)), ("/robots.txt", slowly(0, "User-agent: nosy\nDisallow: /"))]).await;
    let url = site.url("/");
    (site, Lectern::start(), url)
}

#[tokio::test]
async fn the_requests_of_public_clients() {
    let (site, lectern, url) = start().await;
    let send = async |method: Method, headers: &[(&str, &str)]| {
        let request = if method == Method::GET {
            lectern.read_text(&url)
        } else {
            lectern.request(method, "/r/").json(&json!({"url": url}))
        };
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).reply().await
    };
    let json = ("Accept", "application/json");

    let crewai = send(Method::GET, &[("Authorization", "Bearer jina_key")]).await;
    assert!(
        crewai
            .ok()
            .text
            .starts_with(&format!("Title: The harbour\n\nURL Source: {url}\n\nMarkdown Content:\n# The harbour\n"))
    );
    let agentic = send(
        Method::GET,
        &[json, ("x-no-cache", "false"), ("x-with-links-summary", "false"), ("x-with-generated-alt", "false")],
    )
    .await;
    assert_eq!([&agentic.data()["links"], &agentic.data()["warning"]], [&Value::Null; 2]);
    let agentic_shot = send(Method::GET, &[("Accept", "text/plain"), ("x-return-format", "screenshot")]).await;
    assert!(agentic_shot.bytes.starts_with(b"\x89PNG") && agentic_shot.header("content-type") == "image/png");

    let lean = [json, ("X-Md-Link-Style", "discarded"), ("X-With-Links-Summary", "all"), ("X-Retain-Images", "none")];
    let mcp = send(Method::POST, &lean).await;
    assert_has(mcp.content(), &["says the audit."]);
    assert_lacks(mcp.content(), &["quay.jpg"]);
    assert_eq!(mcp.data()["links"], json!([["Home", url], ["Start", url], ["the audit", site.url("/audit")]]));
    let mcp_github = send(Method::POST, &[json, ("X-Engine", "direct"), ("X-Return-Format", "text")]).await;
    assert_has(mcp_github.field("text"), &["It cost much, says the audit."]);

    let research = send(Method::POST, &[json, ("X-Respond-With", "markdown"), ("X-Retain-Images", "none")]).await;
    assert_has(research.content(), &["Small print"]);
    assert_eq!(research.data()["usage"], research.json["meta"]["usage"]);
    assert_eq!(research.data()["usage"]["tokens"].to_string(), research.header("x-usage-tokens"));

    let lobe = send(Method::GET, &[json, ("Authorization", ""), ("x-send-from", "LobeChat Community")]).await;
    assert_eq!([&lobe.json["code"], &lobe.json["status"]], [200, 20_000]);
    assert_eq!(
        [lobe.field("title"), lobe.field("description"), lobe.field("url")],
        ["The harbour", "On dredging", &url]
    );
    assert_eq!(lobe.data()["metadata"]["lang"], "en");
    assert!(lobe.data()["external"]["icon"][site.url("/i.png")].is_object());

    let dify = [
        json,
        ("X-Target-Selector", "#cost"),
        ("X-Wait-For-Selector", "main"),
        ("X-With-Generated-Alt", "true"),
        ("X-No-Cache", "true"),
        ("DNT", "1"),
    ];
    let dify = send(Method::GET, &dify).await;
    assert_eq!(dify.content(), format!("# The harbour\n\nIt cost _much_, says [the audit]({url}audit)."));
    assert_has(dify.field("warning"), &["not captioned"]);
    let n8n = send(
        Method::GET,
        &[json, ("X-Return-Format", ""), ("X-Remove-Selector", "#cost, ul"), ("X-Target-Selector", "")],
    )
    .await;
    assert_lacks(n8n.content(), &["audit", "Silt", "Small print"]);
    let deer_flow = send(Method::POST, &[("X-Return-Format", "html")]).await;
    assert!(deer_flow.ok().text.starts_with("<!doctype html>") && deer_flow.text.contains("<p id=cost>"));
}

#[tokio::test]
async fn accept_picks_the_envelope_for_answers_and_errors() {
    let (site, lectern, url) = start().await;
    let accepting = async |accept, url: &str| lectern.read_text(url).header("accept", accept).reply().await;
    for accept in ["*/*", "application/json, text/plain, */*", "text/html"] {
        assert!(accepting(accept, &url).await.text.starts_with("Title: "));
        accepting(accept, "ftp://a").await.assert_fails(400, "url");
    }
    assert!(accepting("text/plain", "ftp://a").await.text.starts_with("ParamValidationError(url): "));
    let stream = accepting("text/event-stream", &url).await;
    let frame = stream.text.strip_prefix("event: data\ndata: ").unwrap().strip_suffix("\n\n").unwrap();
    assert_eq!(serde_json::from_str::<Value>(frame).unwrap()["title"], "The harbour");
    assert!(accepting("text/event-stream", &site.url("/gone")).await.text.starts_with("event: error\ndata: {"));
    lectern.read_text(&url).header("x-respond-with", "markdown,html").reply().await.assert_fails(400, "JSON");
    assert_has(&lectern.get("/r/").reply().await.ok().text, &["[Read] GET /r/<url>"]);
}

#[tokio::test]
async fn bodies_may_be_forms_or_multipart() {
    let (_site, lectern, url) = start().await;
    let post = |path: &str| lectern.request(Method::POST, path);
    let form = format!("url={url}&retainLinks=text&markdown[emDelimiter]=*");
    let replies = [
        post("/r").header("content-type", "application/x-www-form-urlencoded").body(form.clone()).reply().await,
        post(&format!("/r?{form}")).reply().await,
        post("/r")
            .multipart(Form::new().text("url", url).text("retainLinks", "text").text("markdown.emDelimiter", "*"))
            .reply()
            .await,
    ];
    replies.iter().for_each(|reply| assert_has(&reply.ok().text, &["It cost *much*, says the audit."]));
}

#[tokio::test]
async fn output_options_shape_the_markdown() {
    let (_site, lectern, url) = start().await;
    let cases = [
        ("X-Md-Heading-Style", "setext", "Costs\n---"),
        ("X-Md-Bullet-List-Marker", "+", "+   Silt"),
        ("X-Md-Link-Style", "referenced", "[the audit][1]"),
        ("X-Retain-Links", "gpt-oss", "【1†the audit】"),
        ("X-Retain-Images", "alt", "(Image 1: Quay)"),
        ("X-Markdown-Chunking", "s2", "\n\n\u{1D}# The harbour\n## Costs"),
        ("X-Debug", "true", "- dropped"),
    ];
    for (name, value, expected) in cases {
        assert_has(&lectern.read_text(&url).header(name, value).reply().await.ok().text, &[expected]);
    }
    let with = async |name, value| lectern.read(&url).header(name, value).reply().await;
    with("X-Token-Budget", "10").await.assert_fails(409, "budget");
    with("X-Token-Budget", "0").await.ok();
    let section_as_text = lectern.read(&url).header("X-Section", "Costs").header("X-Respond-With", "text");
    section_as_text.reply().await.assert_fails(400, "Only Markdown");
    with("X-Robots-Txt", "nosy").await.assert_fails(409, "robots.txt");
    with("X-Robots-Txt", "*").await.ok();
    with("X-Target-Selector", "#none").await.assert_fails(422, "#none");
}

#[tokio::test]
async fn the_callers_identity_reaches_the_target_on_both_engines() {
    let other = Site::with_page("").await;
    let report = "document.body.append([navigator.language, navigator.userAgent, document.cookie, document.referrer, innerWidth].join(' '))";
    let site =
        Site::of([("/", page(format!("<body><script>fetch('/api'); fetch('{}'); {report}</script>", other.base)))])
            .await;
    let body = json!({
        "url": site.url("/"), "userAgent": "Probe/1", "locale": "de-DE", "referer": "http://from.example/a",
        "setCookies": ["a=1"], "customHeader": {"X-Token": "t"}, "viewport": {"width": 400, "height": 700},
    });
    assert_has(
        Lectern::start().post("/r", body).reply().await.content(),
        &["de-DE Probe/1 a=1 http://from.example/a 400"],
    );
    for path in ["/", "/api"] {
        let sent = ["user-agent", "accept-language", "cookie", "x-token"].map(|name| site.header(path, name));
        assert_eq!(sent, ["Probe/1", "de-DE,de;q=0.9", "a=1", "t"]);
    }
    assert_eq!(other.header("/", "x-token"), "");
}

#[tokio::test]
async fn pictures_have_the_size_of_the_viewport_or_the_page() {
    let (site, lectern) =
        (Site::with_page("<body style='margin: 0; height: 3000px'>Tall<img src=/a.png>").await, Lectern::start());
    for (format, height) in [("screenshot", 1_280_u32), ("pageshot", 3_000)] {
        let png = lectern.read_text(site.url("/")).header("x-respond-with", format).reply().await;
        assert_eq!(png.ok().bytes[16..24], [1_280_u32.to_be_bytes(), height.to_be_bytes()].concat());
    }
    assert_eq!(site.hits("/a.png"), 2);
    let reply = lectern.read(site.url("/")).header("x-respond-with", "screenshot").reply().await;
    assert!(reply.field("screenshotUrl").starts_with("data:image/png;base64,"));
}

#[tokio::test]
async fn injected_scripts_need_the_operators_leave() {
    let site = Site::with_page(article()).await;
    let body = json!({"url": site.url("/"), "injectPageScript": ["document.querySelector('p').append(' Injected.')"]});
    Lectern::start().post("/r", body.clone()).reply().await.assert_fails(400, "--allow-evaluate");
    assert_has(Lectern::with(&["--allow-evaluate"]).post("/r", body).reply().await.content(), &["Injected."]);
}

#[tokio::test]
async fn open_webui_loads_a_batch() {
    let (site, lectern, url) = start().await;
    let pages = lectern.post("/r", json!({"urls": [url, site.url("/gone")]})).reply().await.json;
    assert_has(pages[0]["page_content"].as_str().unwrap(), &["Paragraph 6"]);
    assert_eq!(pages[0]["metadata"], json!({"source": url, "title": "The harbour", "description": "On dredging"}));
    assert_has(pages[1]["metadata"]["error"].as_str().unwrap(), &["404"]);
}
