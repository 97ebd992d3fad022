//! What a tool returns.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::browser::Picture;

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "ToolResult")]
pub struct Output {
    /// What a model reads.
    pub text: String,
    pub images: Vec<Image>,
    /// The same for a program.
    #[serde(skip)]
    pub fields: Value,
    /// The pages that `text` tells of.
    #[serde(skip)]
    pub seen: Vec<PageExcerpt>,
    /// It shows the page anew, so that earlier snapshots are out of date.
    #[serde(skip)]
    pub replaces_snapshots: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub mime_type: &'static str,
    /// In base64.
    pub data: String,
}

#[derive(Debug, Clone)]
pub struct PageExcerpt {
    /// Where the page is, then any address that led there.
    pub urls: Vec<String>,
    pub title: String,
    /// Markdown, or the words of a snapshot.
    pub text: String,
    /// When it was loaded, if that was earlier.
    pub fetched_at: Option<String>,
}

impl From<Picture> for Image {
    fn from(picture: Picture) -> Self {
        Self { mime_type: "image/png", data: picture.base64 }
    }
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl PageExcerpt {
    pub(super) fn of(data: &crate::reader::Data) -> Self {
        let urls = data.final_url.iter().chain([&data.url]).cloned().collect();
        Self {
            urls,
            title: data.title.clone(),
            text: data.content.clone().unwrap_or_default(),
            fetched_at: data.fetched_at.clone(),
        }
    }
}
