//! The programs in `examples/clients`, run as they are.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::cli::finish;
use crate::support::model::*;
use crate::support::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/clients");

async fn output_of(command: &mut Command, input: &str) -> String {
    let (code, output, error) = finish(command.env("no_proxy", "*"), input.as_bytes()).await;
    assert_eq!(code, 0, "{error}");
    output
}

#[tokio::test]
async fn the_typescript_tool_reads_and_passes_on_refusals() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::start());
    let module = output_of(Command::new("esbuild").arg(format!("{EXAMPLES}/read-webpage.ts")), "").await;
    let calls = format!(
        "{module}; for (const url of {}) console.log(JSON.stringify(await readWebpage.execute({{url}})))",
        json!([site.base, site.url("/gone")])
    );
    let output =
        output_of(Command::new("node").arg("--input-type=module").env("LECTERN_URL", &lectern.base), &calls).await;
    assert_has(output, &["{\"content\":\"# The harbour", "{\"error\":\"Target URL returned error 404"]);
}

#[tokio::test]
async fn the_python_loop_answers_from_a_page() {
    let (site, lectern) = (Site::with_page(article()).await, Lectern::start());
    let model = Model::new(Provider::OpenAi, |asked| {
        if asked.turn == 0 { call("read_webpage", json!({"url": asked.texts[0]})) } else { say(asked.last()) }
    })
    .await;
    let variables = [
        ("LECTERN_URL", &*lectern.base),
        ("OPENAI_BASE_URL", &format!("{}/v1", model.flags[3])),
        ("OPENAI_API_KEY", KEY),
        ("MODEL", "m"),
    ];
    assert_has(
        output_of(Command::new(format!("{EXAMPLES}/research.py")).arg(&site.base).envs(variables), "").await,
        &["Paragraph 6"],
    );
}

#[tokio::test]
async fn the_retrieval_script_gives_a_line_for_each_section() {
    let site = Site::of([
        ("/", page("<h1>Guide</h1><p>See <a href=/tides>the tides</a>.</p>")),
        ("/tides", page("<h1>Tides</h1><p>Twice a day.</p><h2>Springs</h2><p>At full moon.</p>")),
    ])
    .await;
    let folder = tempfile::tempdir().unwrap();
    let path = format!(
        "{}:{}",
        Path::new(env!("CARGO_BIN_EXE_lectern")).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let output = output_of(
        Command::new(format!("{EXAMPLES}/retrieval.sh")).arg(site.url("/")).arg(folder.path()).env("PATH", path),
        "",
    )
    .await;
    let texts: Vec<Value> =
        output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].clone()).collect();
    assert_eq!(texts[1..], ["# Tides\n\nTwice a day.", "# Tides\n## Springs\n\nAt full moon."]);
}
