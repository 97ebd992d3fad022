//! Asks a target whether a stale page still stands.
//!
//! That is sound only where one answer was the whole page. A rendered page also depends on its scripts and their
//! data, and a redirect may lead elsewhere by now.

use std::time::SystemTime;

use http::{StatusCode, header};
use serde::{Deserialize, Serialize};

use crate::fetch::Fetched;
use crate::metrics;
use crate::reader::load::Load;
use crate::reader::page::Page;
use crate::reader::{ReadError, Target};

#[derive(Clone, Serialize, Deserialize)]
pub struct Validators {
    etag: Option<String>,
    last_modified: Option<String>,
}

impl Validators {
    pub fn of(fetched: &Fetched) -> Option<Self> {
        let time = |name| httpdate::parse_http_date(fetched.last.header(name)?).ok();
        let text = |name| fetched.last.header(name).map(str::to_owned);
        // A page that changed in the second in which it was sent may have changed twice in it.
        let is_settled = time(header::LAST_MODIFIED).zip(time(header::DATE)).is_some_and(|(then, sent)| then < sent);
        let (etag, last_modified) = (text(header::ETAG), text(header::LAST_MODIFIED).filter(|_| is_settled));
        (fetched.redirects.is_empty() && (etag.is_some() || last_modified.is_some()))
            .then_some(Self { etag, last_modified })
    }

    /// A date is the weaker proof, and some servers let it win over a tag.
    fn condition(&self) -> Option<(String, String)> {
        let by_date = || Some(("if-modified-since".into(), self.last_modified.clone()?));
        self.etag.clone().map(|etag| ("if-none-match".into(), etag)).or_else(by_date)
    }
}

impl Load<'_> {
    /// The page as it is now. An unchanged one keeps its id, and so its views and cursors.
    pub async fn renewed(&self, target: &Target, stale: Option<&Page>) -> Result<Page, ReadError> {
        let known = stale.and_then(|page| Some((page, page.url.clone()?, page.validators.as_ref()?.condition()?)));
        let Some((stale, url, condition)) = known else { return self.page(target).await };
        let mut identity = self.options.identity.clone();
        identity.headers.push(condition);
        let fetched = match self.deadline.bound(self.reader.fetcher.get(&url, &identity, &self.options.route)).await {
            Err(ReadError::Fetch(error)) if error.may_spare_a_browser() => return self.page(target).await,
            fetched => fetched?,
        };
        let is_unchanged = fetched.last.status == StatusCode::NOT_MODIFIED && fetched.redirects.is_empty();
        metrics::revalidation(is_unchanged);
        match fetched.last.status {
            _ if is_unchanged => {
                // A 304 need not repeat the policy.
                let has_policy = fetched.last.headers.contains_key(header::CACHE_CONTROL);
                let cache_policy = if has_policy { fetched.cache_policy() } else { stale.cache_policy };
                Ok(Page { fetched_at: SystemTime::now(), cache_policy, ..stale.clone() })
            }
            StatusCode::NOT_MODIFIED => self.page(target).await,
            _ => self.page_of(url, fetched).await,
        }
    }
}
