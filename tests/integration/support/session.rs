//! A browser session, driven as a model would drive it: by the refs in what it was last told.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::{Lectern, Reply, Sending};

pub struct Session<'a> {
    lectern: &'a Lectern,
    pub path: String,
    told: Mutex<String>,
}

impl Lectern {
    pub async fn session(&self, options: Value) -> Session<'_> {
        let created = self.post("/sessions", options).reply().await;
        Session {
            lectern: self,
            path: format!("/sessions/{}", created.ok().json["id"].as_str().unwrap()),
            told: Mutex::default(),
        }
    }

    pub async fn browse(&self, url: impl AsRef<str>) -> Session<'_> {
        let session = self.session(json!({})).await;
        session.go(url).await;
        session
    }
}

impl Session<'_> {
    /// `tool` is the name without `browser_`.
    pub async fn attempt(&self, tool: &str, arguments: Value) -> Reply {
        self.lectern.post(&format!("{}/tools/browser_{tool}", self.path), arguments).reply().await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> String {
        let text = self.attempt(tool, arguments).await.ok().json["text"].as_str().unwrap().to_owned();
        self.told.lock().unwrap().push_str(&format!("{text}\n"));
        text
    }

    pub async fn go(&self, url: impl AsRef<str>) -> String {
        self.call("navigate", json!({"url": url.as_ref()})).await
    }

    pub async fn snapshot(&self) -> String {
        self.call("snapshot", json!({})).await
    }

    /// The ref on the latest line that holds `words`.
    pub fn find(&self, words: &str) -> String {
        let told = self.told.lock().unwrap();
        let line = told.lines().rfind(|line| line.contains(words) && line.contains("[ref="));
        let line = line.unwrap_or_else(|| panic!("no ref for {words:?} in:\n{told}"));
        line.split("[ref=").nth(1).unwrap().split(']').next().unwrap().to_owned()
    }

    pub async fn click(&self, words: &str) -> String {
        self.call("click", json!({"ref": self.find(words)})).await
    }
}
