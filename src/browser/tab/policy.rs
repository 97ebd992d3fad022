//! What a tab does about its requests and dialogs. Reads and sessions differ only in these values.

use schemars::JsonSchema;
use serde::Deserialize;
use url::{Origin, Url};

use super::written_site::{Files, WrittenSite};
use crate::browser::driver::{Headers, RequestFilter, ResourceKind, Response, Viewport};

#[derive(Clone, Default)]
pub struct Policy {
    /// The caller's headers, by the origin that they go to.
    pub headers: Vec<(Origin, Headers)>,
    pub credentials: Option<Credentials>,
    /// Images get a stand-in, and fonts and media are refused.
    pub skips_media: bool,
    /// A dialog stays open for the caller to answer. Otherwise it is dismissed.
    pub holds_dialogs: bool,
    /// What a plain fetch has received. The first navigations get these, so that the target is not asked twice.
    pub replay: Vec<Response>,
    pub max_navigations: Option<usize>,
    /// The tab keeps the document that it has.
    pub stays_on_page: bool,
    /// Requests of any other method are refused.
    pub only_gets: bool,
    pub downloads: Downloads,
    pub written_site: Option<WrittenSite>,
    /// Every address gives an empty page, and no request leaves.
    pub is_offline: bool,
    /// What the page is laid out for, where the window has another size.
    pub viewport: Option<Viewport>,
}

/// Which answers to a navigation are taken as a file, and not shown.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Downloads {
    #[default]
    None,
    /// Those that are no web page.
    Documents,
    All,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    pub username: String,
    pub password: String,
    /// The only origin that may ask for them.
    #[schemars(with = "String")]
    pub origin: Url,
}

impl Policy {
    /// The requests that it has a say in. Pausing one costs a round trip.
    pub(super) fn filters(&self) -> Vec<RequestFilter> {
        let media =
            [ResourceKind::Image, ResourceKind::Font, ResourceKind::Media].into_iter().filter(|_| self.skips_media);
        let kinds = [ResourceKind::Document].into_iter().chain(media).map(RequestFilter::Kind);
        let with_headers = self.headers.iter().map(|(origin, _)| origin.clone());
        let origins = with_headers.chain(self.credentials.iter().map(|it| it.origin.origin()));
        let prefixes = origins.map(|origin| format!("{}/", origin.ascii_serialization()));
        let prefixes = prefixes.chain(self.only_gets.then(String::new));
        kinds
            .chain(prefixes.chain(self.written_site.as_ref().map(|_| Files::url(""))).map(RequestFilter::UrlPrefix))
            .collect()
    }
}
