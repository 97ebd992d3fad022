//! The content of a page: markup, a rendered snapshot, or a file.

use std::sync::Arc;

use bytes::Bytes;
use encoding_rs::Encoding;

use super::ReadError;
use crate::documents::{self, Kind};
use crate::dom;
use crate::fetch::{MAX_FILE_BYTES, MAX_TEXT_BYTES};
use crate::text::{self, pattern};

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
    /// The markup as it came, unless the page was rendered or is a file.
    pub fn html(&self) -> Option<&str> {
        match self {
            Self::Html(html) | Self::Styled(Styled { html, .. }) => Some(html),
            Self::Snapshot(_) | Self::File(_) => None,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Html(text) | Self::Styled(Styled { html: text, .. }) | Self::Snapshot(text) => text.as_bytes(),
            Self::File(file) => &file.bytes,
        }
    }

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
