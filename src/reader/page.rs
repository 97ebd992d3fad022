//! A page as it was loaded, before any output option has been applied. This is what the cache holds.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use encoding_rs::Encoding;
use http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use super::ReadError;
use super::cache::Validators;
use super::view::View;
use crate::browser::{Picture, Requests};
use crate::documents::{self, Kind};
use crate::dom;
use crate::fetch::{CachePolicy, MAX_FILE_BYTES, MAX_TEXT_BYTES};
use crate::text::{self, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Browser,
    Direct,
    Inferred,
}

/// Random, so that a cursor that holds one is a key to that copy of the page.
pub type PageId = [u8; 16];

#[derive(Clone)]
pub struct Page {
    pub id: PageId,
    /// The address that was asked for, once its scheme was settled. Posted content may have none.
    pub url: Option<Url>,
    pub final_url: Option<Url>,
    /// `None` for posted content.
    pub status: Option<StatusCode>,
    pub last_modified: Option<String>,
    /// Only where the target's one answer is the whole page.
    pub validators: Option<Validators>,
    pub fetched_at: SystemTime,
    pub cache_policy: CachePolicy,
    /// It came from a public address.
    pub is_public: bool,
    pub body: Body,
    pub is_partial: bool,
    pub warnings: Vec<String>,
    pub screenshot: Option<Picture>,
    pub pageshot: Option<Picture>,
    pub requests: Requests,
    /// Its view with no options, if loading it took one.
    pub usual_view: Option<Arc<View>>,
}

#[derive(Clone)]
pub enum Body {
    Html(String),
    Styled(Styled),
    Snapshot(String),
    File(File),
}

/// Markup with the sheets that it links to.
#[derive(Clone)]
pub struct Styled {
    pub html: String,
    pub sheets: Arc<[String]>,
}

#[derive(Clone)]
pub struct File {
    pub bytes: Bytes,
    pub kind: Kind,
    pub charset: Option<String>,
    pub name: Option<String>,
}

impl Body {
    /// Decides what the bytes are. The type and the name may be missing or wrong.
    pub fn identify(bytes: Bytes, content_type: Option<&str>, name: Option<&str>) -> Result<Self, ReadError> {
        let kind = documents::identify(&bytes, content_type, name)?;
        let limit = if kind.is_binary() { MAX_FILE_BYTES } else { MAX_TEXT_BYTES };
        if bytes.len() > limit {
            return Err(ReadError::TooLarge(limit));
        }
        if kind != Kind::Html {
            return Ok(Self::File(File {
                bytes,
                kind,
                charset: charset_in(content_type),
                name: name.map(str::to_owned),
            }));
        }
        let html = html_encoding(&bytes, content_type).decode(&bytes).0;
        let is_xhtml = content_type.is_some_and(|kind| kind.contains("xhtml"))
            || name.is_some_and(|name| name.ends_with(".xhtml"));
        // To an HTML parser these would only open, and swallow the rest of the page.
        let self_closed = pattern!(
            r"<(script|style|title|textarea|iframe|noscript|a|span|div|i|b|p|video|object|canvas)(\s[^<>]*)?/>"
        );
        Ok(Self::Html(if is_xhtml {
            self_closed.replace_all(&html, "<$1$2></$1>").into_owned()
        } else {
            html.into_owned()
        }))
    }
}

pub fn html_encoding(html: &[u8], content_type: Option<&str>) -> &'static Encoding {
    let in_header = charset_in(content_type).and_then(|label| Encoding::for_label(label.as_bytes()));
    text::encoding_of(html, in_header.or_else(|| dom::declared_encoding(html)).map(Encoding::name))
}

fn charset_in(content_type: Option<&str>) -> Option<String> {
    Some(content_type?.parse::<mime::Mime>().ok()?.get_param(mime::CHARSET)?.to_string())
}

impl Page {
    pub fn new(body: Body, url: Option<Url>) -> Self {
        Self {
            id: crate::random::bytes(),
            final_url: url.clone(),
            url,
            status: None,
            last_modified: None,
            validators: None,
            fetched_at: SystemTime::now(),
            cache_policy: CachePolicy::default(),
            is_public: false,
            body,
            is_partial: false,
            warnings: Vec::new(),
            screenshot: None,
            pageshot: None,
            requests: Requests::default(),
            usual_view: None,
        }
    }

    /// The same answer of the target, in another form.
    pub fn with_body(&self, body: Body) -> Self {
        let (final_url, last_modified) = (self.final_url.clone(), self.last_modified.clone());
        let Self { status, cache_policy, is_public, .. } = *self;
        Self { final_url, last_modified, status, cache_policy, is_public, ..Self::new(body, self.url.clone()) }
    }

    /// The markup as it came, unless the page was rendered or is a file.
    pub fn html(&self) -> Option<&str> {
        match &self.body {
            Body::Html(html) | Body::Styled(Styled { html, .. }) => Some(html),
            Body::Snapshot(_) | Body::File(_) => None,
        }
    }

    /// Another replica's clock may be ahead of ours.
    pub fn age(&self) -> Duration {
        self.fetched_at.elapsed().unwrap_or_default()
    }

    pub fn engine(&self) -> Engine {
        match self.body {
            Body::Snapshot(_) => Engine::Browser,
            Body::Styled(_) => Engine::Inferred,
            Body::Html(_) | Body::File(_) => Engine::Direct,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Html(text) | Body::Styled(Styled { html: text, .. }) | Body::Snapshot(text) => text.as_bytes(),
            Body::File(file) => &file.bytes,
        }
    }

    pub fn size(&self) -> usize {
        self.bytes().len()
            + self.usual_view.as_ref().map_or(0, |view| view.size())
            + self.requests.data.iter().map(String::len).sum::<usize>()
            + [&self.screenshot, &self.pageshot].into_iter().flatten().map(|it| it.base64.len()).sum::<usize>()
    }
}
