//! Open WebUI's external web loader: `POST /r` with `urls`.

use std::sync::Arc;

use axum::Json;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::advice::Interface;
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::reader::options::RawOption;
use crate::reader::{ReadOptions, Reader, Source, Target};

/// Open WebUI sends twenty at a time.
const AT_ONCE: usize = 20;

#[derive(Serialize, JsonSchema)]
pub struct LoadedPage {
    /// Empty if the page could not be read.
    page_content: String,
    metadata: LoadedMetadata,
}

/// Only strings, since vector stores refuse anything else.
#[derive(Default, Serialize, JsonSchema)]
struct LoadedMetadata {
    source: String,
    title: String,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub async fn load(
    reader: &Arc<Reader>,
    urls: &Value,
    mut options: ReadOptions,
    caller: Caller,
) -> Result<Response, Failure> {
    let urls = RawOption::new(urls.clone(), None).map_or(Ok(Vec::new()), |urls| urls.items(|url| vec![url]));
    let urls = urls.map_err(|why| Fault::BadRequest("urls").because(format!("urls {why}.")))?;
    options.bind_credentials(urls.iter().filter_map(|url| Target::parse(url).ok()))?;
    let pages = stream::iter(urls).map(|url| one(reader, url, options.clone(), caller)).buffered(AT_ONCE);
    Ok(Json(pages.collect::<Vec<_>>().await).into_response())
}

async fn one(reader: &Arc<Reader>, source: String, options: ReadOptions, caller: Caller) -> LoadedPage {
    match async { reader.read(Source::Url(Target::parse(&source)?), options, caller).await }.await.map(|it| it.data) {
        Ok(data) => LoadedPage {
            page_content: data.body(),
            metadata: LoadedMetadata {
                source,
                title: data.title,
                description: data.description,
                warning: data.warning,
                error: None,
            },
        },
        Err(error) => LoadedPage {
            page_content: String::new(),
            metadata: LoadedMetadata {
                source,
                error: Some(Failure::from(error).text(Interface::Http)),
                ..LoadedMetadata::default()
            },
        },
    }
}
