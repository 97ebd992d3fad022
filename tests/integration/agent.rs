//! The agent's loop: its bounds, its failures, its stream and its command.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::model::*;
use crate::support::*;

fn ask(mut more: Value) -> Value {
    more["question"] = "Why?".into();
    more
}

/// The events of a streamed run.
struct Events(reqwest::Response, String);

impl Events {
    async fn of(lectern: &Lectern, body: Value) -> Self {
        let request =
            lectern.request(reqwest::Method::POST, "/agent").header("accept", "text/event-stream").json(&body);
        Self(request.send().await.unwrap(), String::new())
    }

    async fn next(&mut self, name: &str) -> Value {
        loop {
            let after =
                self.1.split_once(&format!("event: {name}\ndata: ")).and_then(|(_, rest)| rest.split_once("\n\n"));
            if let Some((data, rest)) = after {
                let data = serde_json::from_str(data).unwrap();
                self.1 = rest.to_owned();
                return data;
            }
            let chunk = self.0.chunk().await.unwrap().unwrap_or_else(|| panic!("no {name} in {}", self.1));
            self.1 += &String::from_utf8_lossy(&chunk);
        }
    }
}

#[tokio::test]
async fn with_no_model_the_route_says_how_to_set_one() {
    let lectern = Lectern::start();
    lectern.post("/agent", ask(json!({}))).reply().await.assert_fails(503, "GOOGLE_API_KEY");
    lectern
        .post("/r", json!({"html": "<p>Hi", "instruction": "Sum up"}))
        .reply()
        .await
        .assert_fails(400, "--llm-model");
    assert_lacks(&lectern.get("/tools").reply().await.text, &["clone_page"]);
}

#[tokio::test]
async fn a_google_key_is_enough_and_history_is_carried() {
    let model = Model::new(Provider::Gemini, |asked| say(asked.texts.join(" / "))).await;
    let lectern =
        Lectern::from(command().args(["serve", "--llm-base-url", &model.flags[3]]).env("GOOGLE_API_KEY", KEY));
    let reply =
        lectern.post("/agent", ask(json!({"history": [{"question": "What?", "answer": "Tides."}]}))).reply().await;
    assert_eq!(reply.ok().json["answer"], "What? / Tides. / Why?");
}

#[tokio::test]
async fn a_model_that_never_stops_is_stopped_and_its_context_is_trimmed() {
    let site = Site::of([("/{page}", page(article().repeat(8)))]).await;
    let base = site.base.clone();
    let model = Model::new(Provider::Anthropic, move |asked| match (&*asked.texts[0], asked.turn) {
        ("Hang", 1) => Say::Nothing,
        (_, turn) => call("read_webpage", json!({"url": format!("{base}/{turn}")})),
    })
    .await;
    let lectern = model.serve(&["--llm-context", "4000"]);
    let bounds = [
        (ask(json!({"maxTurns": 8})), "out_of_turns", 8),
        (ask(json!({"tokenBudget": 200})), "out_of_budget", 2),
        (json!({"question": "Hang", "timeout": 2}), "timed_out", 1),
    ];
    for (body, status, pages) in bounds {
        let result = lectern.post("/agent", body).reply().await.json;
        assert_eq!((&result["status"], result["sources"].as_array().unwrap().len()), (&json!(status), pages));
        assert_has(result["answer"].as_str().unwrap(), &[&site.url("/0"), "Paragraph 1"]);
    }
    let eighth = &model.asked()[7];
    assert!(
        eighth.results.concat().len() < 13_000
            && eighth.results[0].contains("trimmed")
            && !eighth.last().contains("trimmed")
    );
    assert_has(eighth.last(), &["last turn"]);
}

#[tokio::test]
async fn reads_run_together_and_mistakes_go_back_to_the_model() {
    let meeting = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let site =
        Site::of([("/meet/{who}", axum::routing::get(async move || (meeting.wait().await, "Both came").1))]).await;
    let urls = ["/meet/a", "/meet/b", "/gone"].map(|path| site.url(path));
    for provider in PROVIDERS {
        let reads = urls.clone().map(|url| ("read_webpage", json!({"url": url, "noCache": true})));
        let mistakes =
            [("fly", json!({})), ("read_webpage", json!({"address": 1})), ("browser_click", json!({"ref": "e1"}))];
        let model = Model::new(provider, move |asked| {
            if asked.turn == 0 { Say::Calls([reads.clone(), mistakes.clone()].concat()) } else { say("Done") }
        })
        .await;
        model.serve(&[]).post("/agent", ask(json!({"readOnly": true}))).reply().await.ok();
        let last = model.asked().pop().unwrap();
        let expected = ["Both came", "Both came", "404", "no tool \"fly\"", "missing field `url`", "read-only"];
        expected.iter().zip(&last.results).for_each(|(words, result)| assert_has(result, &[words]));
        assert!(last.results.len() == 6 && !last.tools.contains(&"browser_click".into()));
    }
}

#[tokio::test]
async fn arguments_that_are_not_json_go_back_to_the_model_too() {
    let calls = [("read_webpage", json!("{\"url\": \"http")), ("browser_close", json!(""))];
    let model = Model::new(Provider::OpenAi, move |asked| {
        if asked.turn == 0 { Say::Calls(calls.to_vec()) } else { say(asked.results.concat()) }
    })
    .await;
    let result = model.serve(&[]).post("/agent", ask(json!({}))).reply().await;
    assert_has(result.ok().json["answer"].as_str().unwrap(), &["not valid JSON", "The browser is closed"]);
}

#[tokio::test]
async fn a_busy_provider_is_retried_and_other_failures_are_clear() {
    let tries = AtomicUsize::new(0);
    let model =
        Model::new(Provider::OpenAi, move |asked| match (&*asked.texts[0], tries.fetch_add(1, Ordering::SeqCst)) {
            (_, 0) => Say::Raw((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")], "Slow down").into_response()),
            (_, 1) => Say::Raw(StatusCode::SERVICE_UNAVAILABLE.into_response()),
            ("Key", _) => Say::Raw(
                (StatusCode::UNAUTHORIZED, axum::Json(json!({"error": {"message": format!("Bad key {KEY}")}})))
                    .into_response(),
            ),
            ("Long", _) => Say::Raw(
                axum::Json(json!({"choices": [{"message": {"content": "It costs 1"}, "finish_reason": "length"}]}))
                    .into_response(),
            ),
            _ => say("Plain words"),
        })
        .await;
    let lectern = model.serve(&[]);
    assert_eq!(lectern.post("/agent", ask(json!({}))).reply().await.ok().json["answer"], "Plain words");
    lectern.post("/agent", json!({"question": "Key"})).reply().await.assert_fails(502, "401: Bad key [key]");
    lectern.post("/agent", ask(json!({"schema": {"type": "object"}}))).reply().await.assert_fails(422, "schema");
    assert_eq!(model.asked().len(), 3 + 1 + 3);
    assert_eq!(lectern.post("/agent", json!({"question": "Long"})).reply().await.json["status"], "out_of_budget");
    lectern.post("/agent", ask(json!({"require_approval": []}))).reply().await.assert_fails(400, "requireApproval");
    lectern.post("/r", json!({"urls": [], "instruction": "Sum up"})).reply().await.assert_fails(400, "one page");
    for (name, value) in [
        ("schema", json!({"$ref": "file:///nothing.json"})),
        ("maxTurns", json!(0)),
        ("requireApproval", json!(["click"])),
    ] {
        lectern.post("/agent", ask(json!({name: value}))).reply().await.assert_fails(400, name);
    }
}

async fn clicking_model(site: &Site) -> Model {
    let url = site.base.clone();
    Model::new(Provider::OpenAi, move |asked| match asked.turn {
        0 => call("browser_navigate", json!({"url": url})),
        1 => call("browser_click", json!({"ref": asked.reference("Pay")})),
        _ => say(asked.last()),
    })
    .await
}

#[tokio::test]
async fn a_named_tool_waits_for_approval_and_silence_refuses() {
    let site = Site::with_page("<button onclick=\"fetch('/paid')\">Pay</button>").await;
    let lectern = clicking_model(&site).await.serve(&[]);
    for (decision, payments) in [(Some(false), 0), (None, 0), (Some(true), 1)] {
        let patience = if decision.is_some() { 60 } else { 1 };
        let mut events =
            Events::of(&lectern, ask(json!({"requireApproval": ["browser_click"], "approvalTimeout": patience}))).await;
        assert_eq!(events.next("step").await["inputTokens"], 100);
        let approval = events.next("approval").await;
        assert_eq!([&approval["tool"], &approval["elements"][0]], ["browser_click", "button \"Pay\""]);
        let answer = |approve| {
            lectern
                .post(&format!("/agent/approvals/{}", approval["id"].as_str().unwrap()), json!({"approve": approve}))
                .reply()
        };
        if let Some(approve) = decision {
            answer(approve).await.ok();
        }
        assert_eq!(events.next("result").await["answer"].as_str().unwrap().contains("refused"), payments == 0);
        answer(true).await.assert_fails(404, "No approval");
        assert_eq!(site.hits("/paid"), payments);
    }
    assert_has(
        &lectern.post("/agent", ask(json!({"requireApproval": ["browser_click"]}))).reply().await.text,
        &["only a streamed run"],
    );
}

#[tokio::test]
async fn approval_for_acting_leaves_no_way_to_submit() {
    let site = Site::with_page("<form action=/paid><input aria-label=Card autofocus><button>Pay</button></form>").await;
    let url = site.url("/");
    let model = Model::new(Provider::OpenAi, move |asked| match asked.turn {
        0 => call("browser_navigate", json!({"url": url})),
        1 => call("browser_type", json!({"ref": asked.reference("Card"), "text": "1", "submit": true})),
        2 => call("browser_press_key", json!({"key": "Enter"})),
        3 => call("write_file", json!({"path": "a.html", "content": "a"})),
        _ => say("Done."),
    })
    .await;
    let reply = model.serve(&[]).post("/agent", ask(json!({"requireApproval": ["acting"]}))).reply().await;
    let steps = reply.ok().json["steps"].as_array().unwrap().iter();
    assert_eq!(steps.filter(|step| step["error"].as_str().is_some_and(|it| it.contains("needs approval"))).count(), 3);
    assert!(!site.asked().iter().any(|path| path.starts_with("/paid")));
}

#[tokio::test]
async fn a_hang_up_closes_the_browser_and_a_given_session_stays_open() {
    let site = Site::with_page("<button onclick='this.append(` done`)'>Pay</button>").await;
    let lectern = clicking_model(&site).await.serve(&["--max-sessions", "1"]);
    let mut events = Events::of(&lectern, ask(json!({"requireApproval": ["browser_click"]}))).await;
    events.next("approval").await;
    let session = lectern.session(json!({})).await;
    session.attempt("snapshot", json!({})).await.assert_fails(503, "--max-sessions");
    drop(events);
    eventually("the run's browser has closed", async || session.attempt("snapshot", json!({})).await.status == 200)
        .await;

    let id = session.path.rsplit('/').next();
    lectern
        .post("/agent", ask(json!({"sessionId": id, "readOnly": false})))
        .reply()
        .await
        .assert_fails(400, "readOnly");
    lectern.post("/agent", ask(json!({"sessionId": id}))).reply().await.ok();
    assert_has(session.snapshot().await, &["Pay done"]);
}

#[tokio::test]
async fn one_page_is_put_to_the_model() {
    let picture = b"\x89PNG\r\n\x1a\n and so on".to_vec();
    let site = Site::of([
        ("/", page(format!("{}<img src=/a.png?(1)><img src=/gone.png><img src=/a.png?2 alt=Known>", article()))),
        ("/a.png", slowly(0, picture)),
    ])
    .await;
    let model = Model::new(Provider::Anthropic, |asked| match &asked.texts[0] {
        _ if asked.images == 1 => say("A [red] buoy"),
        text if text.contains("JSON Schema") => say(r#"{"paragraphs": 6}"#),
        text => say(format!("Saw {} paragraphs", text.matches("Paragraph").count())),
    })
    .await;
    let lectern = model.serve(&[]);
    assert_eq!(
        lectern.post("/r", json!({"url": site.base, "instruction": "Count"})).reply().await.content(),
        "Saw 6 paragraphs"
    );
    assert_eq!(
        lectern
            .post("/r", json!({"url": site.base, "jsonSchema": {"required": ["paragraphs"]}}))
            .reply()
            .await
            .content(),
        r#"{"paragraphs":6}"#
    );
    let captioned = lectern.read(&site.base).header("x-with-generated-alt", "true").reply().await;
    assert_has(captioned.content(), &[r"![Image 1: A \[red\] buoy](", "![Image 2](", "![Image 3: Known]("]);
    assert_has(captioned.field("warning"), &["1 images have no caption"]);
    let only_alt = lectern.read(&site.base).header("x-retain-images", "alt_p").reply().await;
    assert_has(only_alt.content(), &[r"(Image 1: A \[red\] buoy)", "(Image 3: Known)"]);
    let none = lectern.read(&site.base).header("x-retain-images", "none").header("x-with-generated-alt", "true");
    assert!(!none.reply().await.content().contains("Image"));
}

#[tokio::test]
async fn the_command_asks_at_the_terminal_saves_files_and_exports_spans() {
    let spans = std::sync::Arc::new(std::sync::Mutex::new(String::new()));
    let kept = spans.clone();
    let collector = Site::of([(
        "/v1/traces",
        axum::routing::post(async move |body: bytes::Bytes| {
            kept.lock().unwrap().push_str(&String::from_utf8_lossy(&body))
        }),
    )])
    .await;
    let write = |path: &str| ("write_file", json!({"path": path, "content": "<p>Hi"}));
    let model = Model::new(Provider::Gemini, move |asked| {
        if asked.turn == 0 {
            Say::Calls(vec![write("a/yes.html"), write("no.html")])
        } else {
            say("Built \u{1b}[2Jit.")
        }
    })
    .await;
    let folder = tempfile::tempdir().unwrap();
    let mut asking = command();
    asking
        .args(["ask", "Build a page", "--require-approval", "write_file", "--llm-trace", "--out"])
        .arg(folder.path())
        .args(&model.flags);
    let (code, answer, progress) =
        crate::cli::finish(asking.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.base), b"y\nn\n").await;
    assert_eq!((code, &*answer), (0, "Built [2Jit.\n"));
    assert_has(progress, &["gemini-3-flash: 110 tokens", "Allow write_file"]);
    assert!(folder.path().join("a/yes.html").exists() && !folder.path().join("no.html").exists());
    let spans = spans.lock().unwrap();
    assert_has(
        &*spans,
        &[
            "invoke_agent lectern",
            "chat gemini-3-flash",
            "execute_tool write_file",
            "gen_ai.usage.input_tokens",
            "gcp.gemini",
            "Build a page",
        ],
    );
    assert_lacks(&*spans, &[KEY]);
}
