//! A request that Chrome holds until we have decided on it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::cdp::{Session, text};

pub struct Paused<'a> {
    page: &'a Session,
    event: &'a Value,
}

impl<'a> Paused<'a> {
    pub fn new(page: &'a Session, event: &'a Value) -> Self {
        Self { page, event }
    }

    pub fn url(&self) -> Option<Url> {
        Url::parse(text(&self.event["request"], "url")).ok()
    }

    pub fn kind(&self) -> &'a str {
        text(self.event, "resourceType")
    }

    pub fn frame(&self) -> &'a str {
        text(self.event, "frameId")
    }

    pub fn refuse(self) {
        self.answer("Fetch.failRequest", json!({"errorReason": "Aborted"}));
    }

    pub fn fulfil<'h>(self, status: u16, headers: impl IntoIterator<Item = (&'h str, &'h str)>, body: &[u8]) {
        let mut response = json!({"responseCode": status, "responsePhrase": "OK", "responseHeaders": entries(headers)});
        response["body"] = STANDARD.encode(body).into();
        self.answer("Fetch.fulfillRequest", response);
    }

    /// Lets it go with `own` headers, which do not follow a redirect.
    pub fn release(self, own: &[(String, String)]) {
        if own.is_empty() {
            return self.answer("Fetch.continueRequest", json!({}));
        }
        let usual = self.event["request"]["headers"].as_object().into_iter().flatten();
        let usual = usual.filter(|(name, _)| !own.iter().any(|(other, _)| other.eq_ignore_ascii_case(name)));
        let usual = usual.map(|(name, value)| (name.as_str(), value.as_str().unwrap_or("")));
        let headers = entries(usual.chain(own.iter().map(|(name, value)| (&**name, &**value))));
        self.answer("Fetch.continueRequest", json!({"headers": headers}));
    }

    pub fn answer(self, method: &str, mut params: Value) {
        params["requestId"] = self.event["requestId"].clone();
        self.page.send(method, params);
    }
}

fn entries<'a>(headers: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    headers.into_iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}
