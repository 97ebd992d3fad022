//! What a target needs to say whether a stale page still stands.
//!
//! That is sound only where one answer was the whole page. A rendered page also depends on its scripts and their
//! data, and a redirect may lead elsewhere by now.

use http::header;
use serde::{Deserialize, Serialize};

use crate::fetch::Fetched;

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
    pub fn condition(&self) -> Option<(String, String)> {
        let by_date = || Some(("if-modified-since".into(), self.last_modified.clone()?));
        self.etag.clone().map(|etag| ("if-none-match".into(), etag)).or_else(by_date)
    }
}
