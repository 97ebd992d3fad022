//! `lectern read`, as a shell would run it.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::documents::FIXTURES;
use crate::support::*;

/// The exit code, standard output and standard error.
pub async fn run(arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    finish(command().args(arguments), input).await
}

pub async fn finish(command: &mut std::process::Command, input: &[u8]) -> (i32, String, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = tokio::task::spawn_blocking(|| child.wait_with_output().unwrap()).await.unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[tokio::test]
async fn it_renders_the_host_that_was_typed_and_no_other() {
    let private = Site::at("127.0.0.2", [("/", page("Secret"))]).await;
    let site = Site::of([
        ("/", page("<title>Tides</title><body><script>document.body.append('High at noon.')</script>")),
        ("/away", slowly(0, axum::response::Redirect::to(&private.base))),
    ])
    .await;
    assert_eq!(run(&["read", &site.base], b"").await, (0, "# Tides\n\nHigh at noon.\n".into(), String::new()));
    assert_eq!(run(&["read", &site.url("/away")], b"").await.0, 3);
    let (code, output, error) = run(&["read", &site.url("/gone")], b"").await;
    assert_eq!((code, &*output), (4, ""));
    assert_has(error, &["404"]);
}

#[tokio::test]
async fn it_reads_files_and_standard_input() {
    let (_, page, _) = run(&["read", &format!("{FIXTURES}/report.pdf#2"), "--json"], b"").await;
    let page: Value = serde_json::from_str(&page).unwrap();
    assert_has(page["content"].as_str().unwrap(), &["## Supplies"]);
    assert_lacks(page["content"].as_str().unwrap(), &["gulls"]);
    let piped = run(&["read", "-", "--url", "https://example.com/a/"], b"<p>See <a href=b>this page</a>.</p>").await;
    assert_eq!(piped.1, "See [this page](https://example.com/a/b).\n");
    let (code, _, error) = run(&["read", "missing.pdf"], b"").await;
    assert_eq!(code, 2);
    assert_has(error, &["Cannot read missing.pdf"]);
}

#[tokio::test]
async fn a_cut_is_continued_by_another_process() {
    let html = article();
    let (_, first, warning) = run(&["read", "-", "--max-chars", "300"], html.as_bytes()).await;
    let (_, rest, _) =
        run(&["read", "-", "--cursor", warning.split_whitespace().last().unwrap()], html.as_bytes()).await;
    assert_eq!(format!("{first}\n{rest}"), run(&["read", "-"], html.as_bytes()).await.1);
}

#[tokio::test]
async fn the_doctor_warns_of_what_is_optional_and_fails_on_what_is_broken() {
    let (code, report, _) = run(&["doctor"], b"").await;
    assert_eq!(code, 0, "{report}");
    assert_has(report, &["ok       Chrome", "warning  Model", "warning  Search", "warning  Redis", "--search-url"]);
    let broken = Site::of([("/{*path}", slowly(0, http::StatusCode::FORBIDDEN))]).await;
    let flags = [
        "doctor",
        "--chrome",
        "/usr/bin/false",
        "--search-url",
        &broken.base,
        "--llm-model",
        "m",
        "--llm-base-url",
        &broken.base,
    ];
    let (code, report, _) = run(&flags, b"").await;
    assert_eq!((code, report.matches("FAILED").count()), (5, 3), "{report}");
}

#[tokio::test]
async fn it_completes_in_a_shell_and_is_quiet_in_a_closed_pipe() {
    assert_has(run(&["completions", "bash"], b"").await.1, &["--allow-private"]);
    let mut pipeline = std::process::Command::new("bash");
    pipeline.args(["-o", "pipefail", "-c", "\"$0\" read - | head -n 1", env!("CARGO_BIN_EXE_lectern")]);
    assert_eq!(finish(&mut pipeline, "line\n".repeat(200_000).as_bytes()).await, (0, "line\n".into(), String::new()));
}
