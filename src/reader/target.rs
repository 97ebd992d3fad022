//! The address that a caller means.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::Url;

use super::ReadError;
use crate::egress::EgressError;
use crate::fetch::FetchError;
use crate::text::{pattern, shortened};

const LONGEST: usize = 16_384;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Target {
    pub url: Url,
    /// The caller named no scheme, so https is only a first guess.
    pub may_be_http: bool,
}

impl Target {
    /// A target in a request's path may be percent-encoded as a whole. A plain one is never decoded.
    pub fn from_path(path: &str) -> Result<Self, ReadError> {
        let is_encoded = pattern!(r"(?i)^(?:[a-z]+(?:%3A|:%2F)|[^/?]*%2F)").is_match(path);
        Self::parse(&if is_encoded { percent_decode_str(path).decode_utf8_lossy() } else { Cow::from(path) })
    }

    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let refuse = |why: &str| {
            ReadError::option("url", format!("The url {:?} {why}.", shortened(&hide_credentials(text), 100)))
        };
        let text = text.trim();
        if text.is_empty() {
            return Err(ReadError::option("url", "No URL provided. Put it after /r/, or in the body's url field."));
        }
        // Of stacked prefixes the last one counts, and proxies collapse the slashes after it.
        let prefixes = pattern!(r"(?i)^(?:view-source:)?(?:(https?):/+)*").captures(text);
        let rest = &text[prefixes.as_ref().map_or(0, |found| found[0].len())..];
        let scheme = prefixes.as_ref().and_then(|found| found.get(1)).map(|scheme| scheme.as_str());
        if scheme.is_none() && pattern!(r"^[A-Za-z][A-Za-z0-9+.-]*:(?:[^0-9]|$)").is_match(rest) {
            return Err(refuse("is not an http or https address. Only those can be read"));
        }
        let parsed = Url::parse(&format!("{}://{rest}", scheme.unwrap_or("https")));
        let mut url =
            parsed.map_err(|why| refuse(&format!("is not valid: {why}. Write it as https://example.com/page")))?;
        if url.as_str().len() > LONGEST {
            return Err(refuse("is longer than 16 KiB. Shorten it"));
        }
        url.set_username("").and(url.set_password(None)).ok();
        if let Some(query) = url.query().filter(|query| query.contains("utm_")) {
            let kept = query.split('&').filter(|pair| !pair.starts_with("utm_")).collect::<Vec<_>>().join("&");
            url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
        }
        Ok(Self { url, may_be_http: scheme.is_none() })
    }

    /// The same address over plain http.
    pub fn over_http(&self) -> Option<Url> {
        let mut url = self.url.clone();
        url.set_scheme("http").ok().filter(|()| self.may_be_http).map(|()| url)
    }

    /// The same host over https counts too, as does plain http if the caller named no scheme.
    pub fn shares_origin_with(&self, url: &Url) -> bool {
        let is_upgrade = url.scheme() == "https" && url.authority() == self.url.authority();
        is_upgrade
            || [Some(&self.url), self.over_http().as_ref()].iter().flatten().any(|it| it.origin() == url.origin())
    }

    /// Where to try next, if https was only our guess and `outcome` shows that it took no connection.
    pub(super) fn retry_over_http<T>(&self, outcome: &Result<T, ReadError>) -> Option<Url> {
        match outcome {
            Err(ReadError::Fetch(FetchError::Egress(EgressError::Connect { .. }))) => self.over_http(),
            _ => None,
        }
    }

    /// Without a fragment that only names a place in the page. One that looks like a route or a state stays.
    pub fn page(&self) -> Self {
        let mut page = self.clone();
        page.url.set_fragment(self.url.fragment().filter(|fragment| fragment.contains(['/', '!', '=', '?'])));
        page
    }

    /// `#3` asks for the third page of a document.
    pub fn page_number(&self) -> Option<usize> {
        self.url.fragment()?.trim_start_matches("page=").parse().ok()
    }
}

fn hide_credentials(text: &str) -> Cow<'_, str> {
    pattern!("[^/@]*@").replace(text, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_repaired_but_not_reinterpreted() {
        for (path, expected) in [
            ("https://a.com/x%2Fy//z?q=x%26y", "https://a.com/x%2Fy//z?q=x%26y"),
            ("http%3A%2F%2Fa.com%2Fp%3Fq%3D1%23f", "http://a.com/p?q=1#f"),
            ("https:/a.com", "https://a.com/"),
            ("a.com:8000/p", "https://a.com:8000/p"),
            ("view-source:https://http://a.com", "http://a.com/"),
            ("https://me:secret@a.com/?utm_source=x&k=1", "https://a.com/?k=1"),
            ("http://0x7f.1/", "http://127.0.0.1/"),
        ] {
            assert_eq!(Target::from_path(path).unwrap().url.as_str(), expected);
        }
        for bad in
            ["", "file:///etc/passwd", "javascript:alert(1)", "ftp://a.com", "http://", "http://a b/", "http://[::1"]
        {
            assert!(matches!(Target::from_path(bad), Err(ReadError::Option { name: "url", .. })), "{bad}");
        }
    }
}
