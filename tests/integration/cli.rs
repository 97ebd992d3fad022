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
