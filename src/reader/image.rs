//! An image that a page names, fetched with no more reach than that page has.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;

use super::Reader;
use crate::egress::{Place, Route};

impl Reader {
    /// Its media type and its bytes in base64; `None` if it cannot be had. The caller bounds the time.
    pub async fn image(
        &self,
        url: &Url,
        page: Option<&Url>,
        route: &Route,
        largest: usize,
    ) -> Option<(&'static str, String)> {
        let mut route = route.clone();
        if let Some(page) = page {
            route.public_only |= self.egress.judge(&Place::of(page).ok()?, &route).await.ok()?.is_public;
        }
        let fetched = self.fetcher.get(url, &Default::default(), &route).await.ok()?;
        let kind = infer::get(&fetched.body).filter(|kind| kind.matcher_type() == infer::MatcherType::Image)?;
        (fetched.last.status.is_success() && fetched.body.len() <= largest)
            .then(|| (kind.mime_type(), STANDARD.encode(&fetched.body)))
    }
}
