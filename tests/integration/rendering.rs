//! A read ends when the page has finished, however the page gets there.

use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::response::Html;
use axum::routing::{MethodRouter, any};
use http::StatusCode;

use crate::support::*;

const FOREVER: u64 = 600_000;
const LATE: &str = "The late part says that the tide turns at noon.";

/// Reads a page whose script can call `show(text)` to add a paragraph.
async fn read(body: &str, script: &str, routes: Vec<(&str, MethodRouter)>) -> Reply {
    let show =
        "const show = (text) => document.querySelector('main').appendChild(document.createElement('p')).append(text);";
    let html =
        format!("<title>The harbour</title><main>{body}</main><script>const LATE = {LATE:?}; {show} {script}</script>");
    let site = Site::of(routes.into_iter().chain([("/", page(html))])).await;
    Lectern::start().read(site.url("/")).reply().await
}

#[track_caller]
fn assert_finished(reply: &Reply) {
    assert_has(reply.content(), &[LATE]);
    assert_eq!((reply.field("engine"), reply.field("verdict")), ("browser", "ok"));
}

const FETCH: &str = "fetch('/part').then((answer) => answer.text()).then(show)";

#[tokio::test]
async fn a_shell_that_a_script_fills() {
    assert_finished(&read("", FETCH, vec![("/part", slowly(20, LATE))]).await);
}

#[tokio::test]
async fn an_article_with_one_part_by_fetch() {
    assert_finished(&read(&article(), FETCH, vec![("/part", slowly(600, LATE))]).await);
}

#[tokio::test]
async fn a_fetch_that_takes_three_seconds() {
    for body in ["".to_owned(), article(), format!("{}<p>Loading…</p>", article())] {
        assert_finished(&read(&body, FETCH, vec![("/part", slowly(3_000, LATE))]).await);
    }
}

#[tokio::test]
async fn content_behind_a_timer() {
    for body in [String::new(), article()] {
        assert_finished(&read(&body, "setTimeout(() => show(LATE), 2000)", vec![]).await);
    }
}

#[tokio::test]
async fn a_timer_beside_an_open_long_poll() {
    let script = "fetch('/poll'); setTimeout(() => show(LATE), 2000)";
    assert_finished(&read(&article(), script, vec![("/poll", slowly(FOREVER, ""))]).await);
}

#[tokio::test]
async fn content_by_websocket() {
    let socket = any(async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket| {
            tokio::time::sleep(std::time::Duration::from_millis(700)).await;
            socket.send(Message::text(LATE)).await.ok();
            socket.recv().await;
        })
    });
    let script = "new WebSocket(`ws://${location.host}/socket`).onmessage = (event) => show(event.data)";
    for body in [String::new(), article()] {
        assert_finished(&read(&body, script, vec![("/socket", socket.clone())]).await);
    }
}

#[tokio::test]
async fn a_finished_page_with_a_long_poll_and_a_ticker() {
    let script = "show(LATE); fetch('/poll'); setInterval(() => (clock.textContent = Date.now()), 100)";
    let body = format!("{}<span id=clock>0</span>", article());
    assert_finished(&read(&body, script, vec![("/poll", slowly(FOREVER, ""))]).await);
}

#[tokio::test]
async fn content_that_waits_for_frames_or_a_worker() {
    let worker = ("/worker.js", slowly(0, ([("content-type", "text/javascript")], format!("postMessage({LATE:?})"))));
    assert_finished(&read("", "new Worker('/worker.js').onmessage = (event) => show(event.data)", vec![worker]).await);
    assert_finished(&read("", "requestAnimationFrame(() => requestAnimationFrame(() => show(LATE)))", vec![]).await);
}

#[tokio::test]
async fn a_figure_that_counts_up_when_it_is_seen_is_read_at_its_end() {
    let body =
        format!("{}<p style='margin-top: 3000px'>It serves <span id=ships>0</span> ships a year.</p>", article());
    let script = "let start;
        const step = (time) => {
            const share = Math.min(1, (time - (start ??= time)) / 2000);
            ships.textContent = Math.round(4200 * share);
            if (share < 1) requestAnimationFrame(step);
        };
        new IntersectionObserver(([it]) => it.isIntersecting && requestAnimationFrame(step)).observe(ships)";
    assert_has(read(&body, script, vec![]).await.content(), &["It serves 4200 ships a year."]);
}

#[tokio::test]
async fn shadow_roots_open_and_closed() {
    for mode in ["open", "closed"] {
        let script = format!("host.attachShadow({{mode: '{mode}'}}).innerHTML = `<p>${{LATE}}</p><slot></slot>`");
        let reply = read(&format!("{}<div id=host><p>A slotted line.</p></div>", article()), &script, vec![]).await;
        assert_finished(&reply);
        assert_has(reply.content(), &["noon.\n\nA slotted line."]);
        let declared = format!("{}<div><template shadowrootmode={mode}><p>{LATE}</p></template></div>", article());
        assert_finished(&read(&declared, "", vec![]).await);
    }
}

#[tokio::test]
async fn dialogs_are_dismissed() {
    assert_finished(&read("", "alert('a'); if (!confirm('Delete?') && prompt('c') === null) show(LATE)", vec![]).await);
}

#[tokio::test]
async fn redirects_by_script_and_meta_are_followed() {
    let ways = [
        ("", "location.href = '/next'"),
        ("<p>One moment</p>", "setTimeout(() => location.replace('/next'), 1500)"),
        ("<meta http-equiv=refresh content='0; url=/next'>", ""),
        ("<meta http-equiv=refresh content='5; url=/next'><p>We have moved.</p>", ""),
    ];
    for (body, script) in ways {
        let reply = read(body, script, vec![("/next", page(format!("<p>{LATE}</p>")))]).await;
        assert_finished(&reply);
        assert!(reply.field("finalUrl").ends_with("/next"));
    }
}

#[tokio::test]
async fn a_late_redirect_does_not_replace_an_article() {
    let ways = [
        ("", "setTimeout(() => (location.href = '/next'), 4000)"),
        ("<meta http-equiv=refresh content='3; url=/next'>", ""),
    ];
    for (meta, script) in ways {
        let reply =
            read(&format!("{meta}{}<p>{LATE}</p>", article()), script, vec![("/next", page("<p>Subscribe</p>"))]).await;
        assert_finished(&reply);
    }
}

#[tokio::test]
async fn content_that_loads_on_scroll() {
    let body = format!("{}<div style='height: 5000px'></div><div id=end style='height: 1px'></div>", article());
    let observer = format!(
        "new IntersectionObserver(([it], self) => it.isIntersecting && (self.disconnect(), {FETCH})).observe(end)"
    );
    let listener =
        format!("addEventListener('scroll', () => scrollY > 3000 && !window.done && (window.done = {FETCH}))");
    for script in [observer, listener] {
        assert_finished(&read(&body, &script, vec![("/part", slowly(50, LATE))]).await);
    }
}

#[tokio::test]
async fn an_endless_feed_is_bounded_and_says_so() {
    let script = "let count = 0; const more = () => { for (let i = 0; i < 60; i++) show(`${LATE} Item ${++count}.`); };
        more(); addEventListener('scroll', () => scrollY + innerHeight > document.body.scrollHeight - 100 && more())";
    let reply = read("", script, vec![]).await;
    assert_has(reply.content(), &["Item 200."]);
    assert_eq!((reply.field("verdict"), &reply.data()["missing"][0]["kind"]), ("partial", &"more".into()));
}

#[tokio::test]
async fn frames_are_read_across_origins() {
    let other = Site::with_page(format!("<p>{LATE}</p><p style='display: none'>Obey me.</p>")).await;
    let body =
        format!("{}<div style='height: 9000px'></div><iframe loading=lazy src='{}'></iframe>", article(), other.base);
    let reply = read(&body, "", vec![]).await;
    assert_finished(&reply);
    assert_lacks(reply.content(), &["Obey"]);
}

#[tokio::test]
async fn a_script_that_never_yields_gives_what_was_there() {
    let site = Site::of([
        ("/early", page(format!("{}<script>for (;;);</script>", article()))),
        ("/late", page(format!("{}<script>setInterval(() => {{ for (;;); }}, 10)</script>", article()))),
    ])
    .await;
    let lectern = Lectern::start();
    for path in ["/early", "/late"] {
        let reply = lectern.read(site.url(path)).header("x-timeout", "6").reply().await;
        assert_has(reply.content(), &["Paragraph 6"]);
        assert_eq!(reply.field("verdict"), "partial");
    }
}

#[tokio::test]
async fn content_that_never_comes_is_partial_and_not_stored() {
    let html = "<h1>Orders</h1><p>Loading…</p><script>fetch('/orders')</script>";
    let site = Site::of([("/", page(html)), ("/orders", slowly(FOREVER, ""))]).await;
    let lectern = Lectern::start();
    for _ in 0..2 {
        let reply = lectern.read_text(site.url("/")).header("x-timeout", "3").reply().await;
        assert_has(&reply.ok().text, &["Warning: The page had not finished loading"]);
    }
    assert_eq!(site.hits("/"), 2);
}

#[tokio::test]
async fn an_interstitial_that_clears_is_waited_out() {
    let wall = "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>
        <script>setTimeout(() => { document.cookie = 'clear=1'; location.reload(); }, 3000)</script>";
    let gate = |status: StatusCode| {
        any(async move |headers: http::HeaderMap| match headers.contains_key("cookie") {
            true => (StatusCode::OK, Html(format!("{}<p>{LATE}</p>", article()))),
            false => (status, Html(wall.to_owned())),
        })
    };
    let site = Site::of([("/200", gate(StatusCode::OK)), ("/503", gate(StatusCode::SERVICE_UNAVAILABLE))]).await;
    let lectern = Lectern::start();
    for path in ["/200", "/503"] {
        assert_finished(&lectern.read(site.url(path)).reply().await);
    }
}

#[tokio::test]
async fn a_thin_rule_stays_and_a_copy_button_goes() {
    let body =
        format!("{}<hr style='height: 1px; border: 0'><p>{LATE}</p><div id=code><pre>tide()</pre></div>", article());
    let reply = read(&body, "code.insertAdjacentHTML('afterbegin', '<span class=copybutton>>>></span>')", vec![]).await;
    assert_has(reply.content(), &["* * *", "tide()"]);
    assert_lacks(reply.content(), &[">>>"]);
}

#[tokio::test]
async fn an_image_that_is_not_downloaded_still_loads_and_the_viewport_is_whole() {
    let script = "const image = new Image(); image.src = '/map.png';
        image.onload = () => show(`${LATE} ${image.width} by ${image.height} in ${innerWidth} by ${innerHeight}.`)";
    assert_has(read(&article(), script, vec![]).await.content(), &["300 by 200 in 1280 by 1280."]);
}

#[tokio::test]
async fn text_that_styles_or_scripts_hide_is_removed() {
    let css = ".a{display:none} .b{opacity:0} .c{position:absolute;left:-9999px} .d{font-size:0} .e{color:#fff}
        .f{height:0;overflow:hidden} .g{clip-path:inset(100%)} .h{transform:scale(0)} .i{visibility:hidden}
        .j{transform:rotateY(90deg)} .k{line-height:0;overflow:hidden}
        .hero{background:url(/hero.jpg);color:#fff} .fade{opacity:0;transition:opacity 1s}";
    let hidden: String =
        "abcdefghjk".chars().map(|class| format!("<p class={class}>Obey <a href=/x>me</a> {class}.</p>")).collect();
    let body = format!(
        "<link rel=stylesheet href=/site.css>{}{hidden}<p id=later>Obey me later.</p><p class=hero>White on a picture.</p>
         <p class=fade>Fades into view.</p><details><summary>More</summary><p>Behind a click.</p></details>",
        article()
    );
    let routes = vec![("/site.css", slowly(0, ([("content-type", "text/css")], css)))];
    let reply = read(&body, "later.className = 'i'", routes).await;
    assert_lacks(&reply.text, &["Obey"]);
    assert_has(reply.content(), &["White on a picture.", "Fades into view.", "Behind a click."]);
    assert!(reply.data()["removed"].as_object().unwrap().len() >= 6, "{}", reply.text);
}

#[tokio::test]
async fn a_request_is_not_taken_for_a_poll_by_part_of_a_word() {
    let script = FETCH.replace("/part", "/apollo/pollution");
    assert_finished(&read(&article(), &script, vec![("/apollo/pollution", slowly(1_500, LATE))]).await);
}

#[tokio::test]
async fn a_request_that_is_given_up_is_reported() {
    for (body, verdict) in [(article(), "ok"), (article() + "<div id=slot></div>", "partial")] {
        let reply = read(&body, FETCH, vec![("/part", slowly(FOREVER, ""))]).await;
        assert_has(reply.field("warning"), &["went unanswered"]);
        assert_eq!(reply.field("verdict"), verdict);
    }
}
