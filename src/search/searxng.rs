//! SearXNG's JSON API.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::{Query, SearchError, syntax};
use crate::egress::{self, Allowance, DomainLists, Egress, EgressError, Route, TlsError};
use crate::fetch::{FetchError, Fetcher, Identity};
use crate::limits::RequestContext;
use crate::text::{one_line, pattern, shortened, without_invisible};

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

struct Answer {
    hits: Vec<Hit>,
    /// The engines that failed or are suspended, each with the reason.
    unresponsive: Vec<String>,
    /// Whether any engine answered, even with nothing. `None` if a proxy has dropped the header that tells.
    engines_answered: Option<bool>,
    has_instant_answer: bool,
}

impl Provider {
    /// The provider has a way out of its own: it is usually on a private address, which reads must not reach.
    /// That way leads to the provider alone, so a redirect to anywhere else fails.
    pub fn new(mut url: Url, network: &egress::Settings) -> Result<Self, TlsError> {
        let own = url.host().map(|host| Allowance::Host(host.to_owned(), url.port_or_known_default()));
        let allowed = url.host_str().and_then(|host| format!("={host}").parse().ok()).into_iter().collect();
        let domains = DomainLists { allowed, blocked: Vec::new() };
        let egress =
            Egress::new(egress::Settings { allow_private: own.into_iter().collect(), domains, ..network.clone() })?;
        let mut identity = Identity::default();
        if let Some(password) = url.password() {
            let pair: Vec<u8> = percent_decode_str(&format!("{}:{password}", url.username())).collect();
            identity.headers.push(crate::fetch::basic_authorization(&pair));
        }
        url.set_path(&format!("{}/search", url.path().trim_end_matches('/').trim_end_matches("/search")));
        Ok(Self { url, identity, fetcher: Fetcher::new(egress) })
    }

    pub(super) async fn ask(&self, query: &Query, context: &RequestContext) -> Result<Vec<Hit>, SearchError> {
        let words = syntax::as_text(&query.words);
        let mut answer = self.request(&words, query, context).await?;
        let skipped_engines =
            answer.hits.is_empty() && answer.has_instant_answer && answer.engines_answered != Some(true);
        if let Some(words) = syntax::without_keyword(&words).filter(|_| skipped_engines) {
            answer = self.request(&words, query, context).await?;
        }
        if !answer.hits.is_empty() || answer.unresponsive.is_empty() {
            return Ok(answer.hits);
        }
        let engines = shortened(&answer.unresponsive.join(", "), 300).into_owned();
        Err(match answer.engines_answered.unwrap_or(query.engine.is_none()) {
            true => SearchError::NoResultsFromSome { words: shortened(&query.words, 100).into_owned(), engines },
            false => SearchError::EnginesDown(engines),
        })
    }

    async fn request(&self, words: &str, query: &Query, context: &RequestContext) -> Result<Answer, SearchError> {
        let mut url = self.url.clone();
        let engine = query.engine.map(|engine| match query.category {
            "general" => engine.to_owned(),
            category => format!("{engine} {category}"),
        });
        url.query_pairs_mut()
            .extend_pairs([("q", words), ("format", "json"), ("pageno", &query.page.to_string())])
            // Given both, SearXNG asks the engine and the whole category.
            .extend_pairs([engine.map_or(("categories", query.category.to_owned()), |engine| ("engines", engine))])
            .extend_pairs(query.language.iter().map(|language| ("language", language)));
        let fetched = self.fetcher.get(&url, &self.identity, &Route::default(), context).await;
        let fetched = fetched.map_err(|error| match error {
            FetchError::Egress(EgressError::NotAllowed(_) | EgressError::Private(_)) => SearchError::Redirected,
            error => SearchError::Provider(error.to_string()),
        })?;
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
        let failure = |failure: &Value| Some(format!("{} ({})", failure[0].as_str()?, failure[1].as_str()?));
        // The JSON names only the engines that failed. This header has a time for each of the others.
        let timing =
            fetched.last.headers.get_all("server-timing").iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        let timing = timing.collect::<Vec<_>>().join(",");
        let mut seen = HashSet::new();
        Ok(Answer {
            hits: results.iter().filter_map(hit).filter(|hit| seen.insert(hit.url.clone())).collect(),
            unresponsive: answer["unresponsive_engines"].as_array().into_iter().flatten().filter_map(failure).collect(),
            engines_answered: timing.contains("total;").then(|| pattern!(r"\btotal_[0-9]+_").is_match(&timing)),
            has_instant_answer: answer["answers"].get(0).is_some(),
        })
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
