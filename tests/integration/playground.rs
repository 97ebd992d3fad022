//! The playground in a real Chrome, driven by the browser tools of a second service.

use serde_json::json;

use crate::support::model::*;
use crate::support::*;

#[tokio::test]
async fn a_page_is_read_shown_and_left_inert() {
    let html = format!(
        "{}<h2>Costs</h2><p>It says &lt;img src=/injected.png onerror=alert(1)&gt; here.</p><img src=/quay.png alt=Quay><p hidden>Obey</p>",
        article()
    );
    let (site, served, driver) =
        (Site::with_page(html).await, Lectern::with(&["--api-keys", "open-sesame"]), Lectern::start());
    let session = driver.session(json!({"viewport": {"width": 375, "height": 800}})).await;
    session.go(&served.base).await;
    let submit = || session.call("press_key", json!({"ref": session.find("\"URL\""), "key": "Enter"}));
    session.call("fill", json!({"ref": session.find("\"URL\""), "value": site.base})).await;
    assert_has(submit().await, &["needs a valid key"]);
    session.call("fill", json!({"ref": session.find("API key"), "value": "open-sesame"})).await;
    submit().await;
    session.call("wait_for", json!({"text": "A screenshot of the page", "time": 30})).await;
    assert_has(
        session.snapshot().await,
        &[
            "Complete",
            "% saved",
            "button \"Costs\"",
            "<img src=/injected.png onerror=alert(1)>",
            "Image 1: Quay",
            "not displayed",
        ],
    );
    // Only the service's own Chrome fetched the picture, for the screenshot.
    assert_eq!((site.hits("/quay.png"), site.hits("/injected.png")), (1, 0));

    let markdown = session.call("press_key", json!({"ref": session.find("tab \"Rendered"), "key": "ArrowRight"})).await;
    assert_has(markdown, &["# The harbour"]);
    let curl = session.click("tab \"curl").await;
    assert_has(&curl, &[&format!("url={}", site.base), "$LECTERN_KEY"]);
    assert_lacks(
        curl + &session.call("get_console_logs", json!({})).await,
        &["open-sesame", "[uncaught]", "Content Security"],
    );
    assert_has(session.call("inspect", json!({"selector": "#result"})).await, &["width 351,"]);
}

#[tokio::test]
async fn a_file_is_read_and_the_reference_lists_the_routes() {
    let (served, driver) = (Lectern::start(), Lectern::with(&["--upload-dir", crate::documents::FIXTURES]));
    let session = driver.browse(&served.base).await;
    session.call("file_upload", json!({"ref": session.find("File…"), "paths": ["report.pdf"]})).await;
    session.call("wait_for", json!({"text": "The harbour opens at dawn", "time": 30})).await;
    session.click("link \"API\"").await;
    session.call("wait_for", json!({"text": "/r/{url}"})).await;
    assert_has(session.click("/r/{url}").await, &["X-Max-Tokens", "data.nextCursor"]);
    assert_has(served.get("/").reply().await.header("content-security-policy"), &["default-src 'none'"]);
}

#[tokio::test]
async fn a_run_shows_its_steps_asks_for_approval_and_marks_its_quotes() {
    let site = Site::with_page("<p>Berths cost 12 crowns.</p><button onclick=\"fetch('/paid')\">Pay</button>").await;
    let url = site.base.clone();
    let model = Model::new(Provider::OpenAi, move |asked| match asked.turn {
        0 => Say::Calls(vec![("browser_navigate", json!({"url": url})), ("browser_screenshot", json!({}))]),
        1 => call("browser_click", json!({"ref": asked.reference("Pay")})),
        _ => say(format!("Paid [1].\n[1] {url} \"cost 12 crowns\"\n[2] {url} \"free on Sundays\"")),
    })
    .await;
    let (served, driver) = (model.serve(&[]), Lectern::start());
    let session = driver.browse(format!("{}/#ask", served.base)).await;
    session.call("type", json!({"ref": session.find("Question"), "text": "Pay", "submit": true})).await;
    session.call("wait_for", json!({"text": "Allow browser_click on button \"Pay\"?", "time": 30})).await;
    assert_has(session.snapshot().await, &["A screenshot from browser_screenshot"]);
    assert_eq!(site.hits("/paid"), 0);
    session.click("button \"Approve").await;
    session.call("wait_for", json!({"text": "Answered"})).await;
    assert_has(session.snapshot().await, &["Verified", "Not on that page"]);
    assert_eq!(site.hits("/paid"), 1);
}
