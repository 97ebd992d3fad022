//! MCP on the wire, over standard input and output and over HTTP.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use reqwest::{Method, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const COUNTER: &str = "<button onclick='this.textContent++'>41</button>";

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn greeting(version: &str) -> [Value; 2] {
    let hello = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    [request("initialize", hello), json!({"jsonrpc": "2.0", "method": "notifications/initialized"})]
}

trait Client {
    async fn exchange(&mut self, request: Value) -> Value;

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.exchange(request("tools/call", json!({"name": name, "arguments": arguments}))).await["result"].take()
    }

    async fn tool_names(&mut self) -> String {
        let listed = self.exchange(request("tools/list", json!({}))).await;
        let names = listed["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    }
}

#[track_caller]
fn assert_says(result: &Value, is_error: bool, words: &str) {
    assert_eq!(result["isError"], is_error, "{result}");
    assert_has(result["content"][0]["text"].as_str().unwrap(), &[words]);
}

struct Piped {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    folder: TempDir,
}

impl Piped {
    async fn start(flags: &[&str]) -> Self {
        let (folder, mut command) = (TempDir::new().unwrap(), command());
        command.args(["mcp", "--allow-private", "127.0.0.1"]).args(flags);
        command.env("TMPDIR", folder.path()).env("LECTERN_LOG", "debug");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut client = Self { output: BufReader::new(child.stdout.take().unwrap()).lines(), child, folder };
        let [hello, ready] = greeting("2025-06-18");
        assert_eq!(client.exchange(hello).await["result"]["serverInfo"]["name"], "lectern");
        client.send(&ready);
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    async fn assert_ends_cleanly(&mut self) {
        eventually("the exit", async || self.child.try_wait().unwrap().is_some()).await;
        assert!(self.child.wait().unwrap().success());
        eventually("Chrome's exit", async || processes_in(&self.folder).is_empty()).await;
        assert!(self.output.next().is_none());
    }
}

impl Client for Piped {
    /// The very next line must be the answer, so a log line on standard output fails every test.
    async fn exchange(&mut self, request: Value) -> Value {
        self.send(&request);
        serde_json::from_str(&tokio::task::block_in_place(|| self.output.next()).unwrap().unwrap()).unwrap()
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        // This closes its input first.
        self.child.wait().ok();
    }
}

struct Remote<'a> {
    lectern: &'a Lectern,
    key: &'a str,
    id: String,
    version: Value,
}

impl<'a> Remote<'a> {
    async fn connect(lectern: &'a Lectern, key: &'a str) -> Self {
        let mut client = Self { lectern, key, id: String::new(), version: Value::Null };
        let [hello, ready] = greeting("2026-07-28");
        let reply = client.request(Method::POST).json(&hello).reply().await;
        client.id = reply.header("mcp-session-id").to_owned();
        client.version = message_in(&reply)["result"]["protocolVersion"].take();
        assert_eq!(client.request(Method::POST).json(&ready).reply().await.status, 202);
        client
    }

    fn request(&self, method: Method) -> RequestBuilder {
        let request = self.lectern.request(method, "/mcp").header("accept", "application/json, text/event-stream");
        if self.id.is_empty() { request } else { request.header("mcp-session-id", &self.id) }.bearer_auth(self.key)
    }
}

fn message_in(reply: &Reply) -> Value {
    let mut events = reply.ok().text.lines().filter_map(|line| line.strip_prefix("data:"));
    events.find_map(|data| serde_json::from_str(data).ok()).unwrap_or_else(|| panic!("no message in {}", reply.text))
}

impl Client for Remote<'_> {
    async fn exchange(&mut self, request: Value) -> Value {
        message_in(&self.request(Method::POST).json(&request).reply().await)
    }
}

async fn browse(client: &mut impl Client) {
    let site = Site::with_page(COUNTER).await;
    assert_says(&client.call("browser_navigate", json!({"url": site.base})).await, false, "button \"41\" [ref=e1]");
    assert_says(&client.call("browser_click", json!({"ref": "e1"})).await, false, "button \"42\"");
    let image = &client.call("browser_screenshot", json!({})).await["content"][1];
    assert_eq!([&image["type"], &image["mimeType"]], ["image", "image/png"]);
    assert!(image["data"].as_str().unwrap().starts_with("iVBORw0KGgo"));
    assert_says(&client.call("browser_click", json!({"ref": "e9"})).await, true, "new snapshot");
    assert_says(&client.call("browser_click", json!({})).await, true, "missing field `ref`");
    assert_says(&client.call("read_webpage", json!({"url": "http://127.0.0.2/"})).await, true, "--allow-private");
    let unknown = client.exchange(request("tools/call", json!({"name": "browser_fly"}))).await;
    assert_eq!(unknown["error"]["code"], -32602);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_keeps_a_browser_until_its_input_ends() {
    let mut client = Piped::start(&[]).await;
    browse(&mut client).await;
    assert!(!processes_in(&client.folder).is_empty());
    client.child.stdin.take();
    client.assert_ends_cleanly().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_stops_on_a_signal_with_its_input_open() {
    let mut client = Piped::start(&[]).await;
    assert_says(&client.call("browser_tab_list", json!({})).await, false, "about:blank");
    kill_process(Pid::from_child(&client.child), Signal::TERM).unwrap();
    client.assert_ends_cleanly().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn policy_hides_and_refuses_on_both_transports() {
    let mut piped = Piped::start(&["--tools", "reader"]).await;
    assert_lacks(piped.tool_names().await, &["browser_"]);
    assert_has(piped.tool_names().await, &["read_webpage"]);
    assert_says(&piped.call("browser_snapshot", json!({})).await, true, "--tools");

    let lectern = Lectern::with(&["--read-only"]);
    let mut remote = Remote::connect(&lectern, "none").await;
    assert_has(remote.tool_names().await, &["browser_navigate"]);
    assert_lacks(remote.tool_names().await, &["browser_click", "browser_evaluate"]);
    assert_says(&remote.call("browser_click", json!({"ref": "e1"})).await, true, "read-only");
}

#[tokio::test]
async fn a_connection_belongs_to_its_key_and_gives_its_browser_back() {
    let lectern = Lectern::with(&["--api-keys", "one,two", "--max-sessions", "1"]);
    let (mut first, mut second) = (Remote::connect(&lectern, "one").await, Remote::connect(&lectern, "two").await);
    assert_eq!(first.version, "2025-11-25", "the latest version that has sessions");
    browse(&mut first).await;

    let ping = request("ping", json!({}));
    for (key, status) in [("two", 404), ("three", 401)] {
        let other = Remote { key, id: first.id.clone(), version: Value::Null, lectern: &lectern };
        assert_eq!(other.request(Method::POST).json(&ping).reply().await.status, status);
        other.request(Method::DELETE).reply().await;
    }
    assert_says(&first.call("browser_snapshot", json!({})).await, false, "button \"42\"");

    assert_says(&second.call("browser_tab_list", json!({})).await, true, "--max-sessions");
    assert_eq!(first.request(Method::DELETE).reply().await.status, 204);
    eventually("a free browser", async || second.call("browser_tab_list", json!({})).await["isError"] == false).await;
    assert_eq!(first.request(Method::POST).json(&ping).reply().await.status, 404);
}

#[tokio::test]
async fn an_open_stream_does_not_hold_up_a_shutdown() {
    let mut lectern = Lectern::start();
    let stream = Remote::connect(&lectern, "none").await.request(Method::GET).send().await.unwrap();
    assert_eq!(stream.status(), 200);
    lectern.signal(Signal::TERM);
    // A stream that was left to the end of the grace period would be cut, and fail here.
    stream.bytes().await.unwrap();
    eventually("the exit", async || lectern.child.try_wait().unwrap().is_some()).await;
    assert!(lectern.child.wait().unwrap().success());
}

#[tokio::test(flavor = "multi_thread")]
async fn only_tools_that_change_nothing_are_marked_read_only() {
    let listed = Piped::start(&["--llm-model", "ollama::any"]).await.exchange(request("tools/list", json!({}))).await;
    let hint = |name: &str| {
        let tool = listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        tool["annotations"]["readOnlyHint"] == true
    };
    let names = ["read_webpage", "browser_snapshot", "clone_page", "browser_close", "browser_tab_close", "write_file"];
    assert_eq!(names.map(hint), [true, true, false, false, false, false]);
}
