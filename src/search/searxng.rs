//! SearXNG's JSON API.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::{Query, SearchError};
use crate::egress::{self, Allowance, Egress, Route, TlsError};
use crate::fetch::{Fetcher, Identity};
use crate::text::{one_line, without_invisible};

pub struct Provider {
    url: Url,
    identity: Identity,
    fetcher: Fetcher,
}

pub struct Hit {
    pub url: String,
    pub title: String,
    pub snippet: String,
    pub date: Option<String>,
    pub source: Option<String>,
    pub image: Option<String>,
    pub image_size: Option<(u32, u32)>,
}

impl Provider {
    /// The provider has a way out of its own: it is usually on a private address, which reads must not reach.
    pub fn new(mut url: Url, network: &egress::Settings) -> Result<Self, TlsError> {
        let allow_private = url.host().map(|host| Allowance::Host(host.to_owned(), None)).into_iter().collect();
        let egress = Egress::new(egress::Settings { allow_private, domains: Default::default(), ..network.clone() })?;
        let mut identity = Identity::default();
        if let Some(password) = url.password() {
            let pair: Vec<u8> = percent_decode_str(&format!("{}:{password}", url.username())).collect();
            identity.headers.push(crate::fetch::basic_authorization(&pair));
        }
        url.set_path(&format!("{}/search", url.path().trim_end_matches('/').trim_end_matches("/search")));
        Ok(Self { url, identity, fetcher: Fetcher::new(egress) })
    }

    pub(super) async fn ask(&self, query: &Query) -> Result<Vec<Hit>, SearchError> {
        let mut url = self.url.clone();
        let engine = query.engine.map(|engine| match query.category {
            "general" => engine.to_owned(),
            category => format!("{engine} {category}"),
        });
        url.query_pairs_mut()
            .extend_pairs([("q", &*query.words), ("format", "json"), ("pageno", &query.page.to_string())])
            // Given both, SearXNG asks the engine and the whole category.
            .extend_pairs([engine.map_or(("categories", query.category.to_owned()), |engine| ("engines", engine))])
            .extend_pairs(query.language.iter().map(|language| ("language", language)));
        let fetched = self.fetcher.get(&url, &self.identity, &Route::default()).await;
        let fetched = fetched.map_err(|error| SearchError::Provider(error.to_string()))?;
        let answer: Value = match fetched.last.status.as_u16() {
            200 => serde_json::from_slice(&fetched.body).unwrap_or_default(),
            403 => return Err(SearchError::JsonIsOff),
            429 => {
                return Err(SearchError::Provider(
                    "It limits our requests: turn off server.limiter in its settings.yml.".into(),
                ));
            }
            status => return Err(SearchError::Provider(format!("It answered {status}."))),
        };
        let results =
            answer["results"].as_array().ok_or(SearchError::Provider("Its answer is not SearXNG's JSON.".into()))?;
        if let Some(failed) = answer["unresponsive_engines"].get(0).filter(|_| results.is_empty()) {
            return Err(SearchError::Provider(format!("Its engines did not answer, such as {failed}.")));
        }
        let mut seen = HashSet::new();
        Ok(results.iter().filter_map(hit).filter(|hit| seen.insert(hit.url.clone())).collect())
    }
}

fn hit(result: &Value) -> Option<Hit> {
    let text = |name: &str| {
        let text = one_line(result[name].as_str()?);
        Some(without_invisible(&text).unwrap_or(text)).filter(|text| !text.is_empty())
    };
    let size = |resolution: String| {
        let (width, height) = resolution.split_once(['x', '×'])?;
        Some((width.trim().parse().ok()?, height.trim().parse().ok()?))
    };
    Some(Hit {
        url: text("url")?,
        title: text("title").unwrap_or_default(),
        snippet: text("content").unwrap_or_default(),
        date: text("publishedDate"),
        source: text("source"),
        image: text("img_src"),
        image_size: text("resolution").and_then(size),
    })
}
