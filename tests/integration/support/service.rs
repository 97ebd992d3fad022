//! A running `lectern serve`, and its answers.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use reqwest::header::HeaderMap;
use reqwest::{Client, Method, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub struct Lectern {
    pub base: String,
    pub child: Child,
    /// Its `TMPDIR`, which the command line of each of its Chrome processes names.
    pub folder: TempDir,
    log: Arc<Mutex<String>>,
    client: Client,
}

/// The binary, with none of the developer's own settings.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lectern"));
    let kept = ["PATH", "HOME", "LECTERN_CHROME", "LECTERN_NO_SANDBOX"];
    command.env_clear().envs(std::env::vars().filter(|(name, _)| kept.contains(&name.as_str())));
    command
}

impl Lectern {
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// It may read 127.0.0.1, and no other private address.
    pub fn with(flags: &[&str]) -> Self {
        Self::from(command().args(["serve", "--allow-private", "127.0.0.1"]).args(flags))
    }

    pub fn from(command: &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        command.env("LECTERN_LISTEN", "127.0.0.1:0").env("TMPDIR", folder.path());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.next().unwrap_or_default();
        let listening: Value = serde_json::from_str(&first).unwrap_or_else(|_| panic!("it did not start: {first}"));
        let log = Arc::new(Mutex::new(String::new()));
        let kept = log.clone();
        std::thread::spawn(move || lines.for_each(|line| kept.lock().unwrap().push_str(&(line + "\n"))));
        lectern::egress::crypto().as_ref().clone().install_default().ok();
        let client = Client::builder().no_proxy().build().unwrap();
        Self { base: listening["url"].as_str().unwrap().to_owned(), child, folder, log, client }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.base))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str, body: Value) -> RequestBuilder {
        self.request(Method::POST, path).header("accept", "application/json").json(&body)
    }

    /// A read that answers in JSON.
    pub fn read(&self, url: impl AsRef<str>) -> RequestBuilder {
        self.read_text(url).header("accept", "application/json")
    }

    pub fn read_text(&self, url: impl AsRef<str>) -> RequestBuilder {
        self.get(&format!("/r/{}", url.as_ref()))
    }

    /// The sum of the series whose line starts with `name`.
    pub async fn metric(&self, name: &str) -> f64 {
        let metrics = self.get("/metrics").reply().await;
        let lines = metrics.ok().text.lines().filter(|line| line.starts_with(name));
        lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).ok();
    }

    pub fn chrome_processes(&self) -> Vec<Pid> {
        processes_in(&self.folder)
    }

    pub fn kill_chrome(&self) {
        for process in self.chrome_processes() {
            kill_process(process, Signal::KILL).ok();
        }
    }
}

/// The processes whose command line names the folder.
pub fn processes_in(folder: &TempDir) -> Vec<Pid> {
    let listing = Command::new("ps").args(["-A", "-ww", "-o", "pid=,args="]).output().unwrap().stdout;
    let listing = String::from_utf8_lossy(&listing);
    let own = listing.lines().filter(|line| line.contains(folder.path().to_str().unwrap()));
    own.filter_map(|line| Pid::from_raw(line.split_whitespace().next()?.parse().ok()?)).collect()
}

impl Drop for Lectern {
    fn drop(&mut self) {
        self.kill_chrome();
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

pub trait Sending {
    async fn reply(self) -> Reply;
}

impl Sending for RequestBuilder {
    async fn reply(self) -> Reply {
        let response = self.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = response.bytes().await.unwrap().to_vec();
        let json = serde_json::from_slice(&bytes).unwrap_or_default();
        Reply { status, headers, text: String::from_utf8_lossy(&bytes).into_owned(), json, bytes }
    }
}

impl Reply {
    #[track_caller]
    pub fn ok(&self) -> &Self {
        assert_eq!(self.status, 200, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn data(&self) -> &Value {
        &self.ok().json["data"]
    }

    #[track_caller]
    pub fn field(&self, name: &str) -> &str {
        self.data()[name].as_str().unwrap_or_else(|| panic!("no {name} in {}", self.text))
    }

    #[track_caller]
    pub fn content(&self) -> &str {
        self.field("content")
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn assert_fails(&self, status: u16, words: &str) {
        assert_eq!((self.status, &self.json["code"]), (status, &status.into()), "{}", self.text);
        super::assert_has(self.json["message"].as_str().unwrap(), &[words]);
    }
}
