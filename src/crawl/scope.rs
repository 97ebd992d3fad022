//! Which addresses belong to a crawl.

use std::str::FromStr;

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Position, Url};

use crate::reader::Target;
use crate::text::pattern;

const LONGEST_PATTERN: usize = 500;

/// As in robots.txt: `*` is anything and a last `$` is the end. One that starts with `/` or a scheme matches from
/// there, and any other anywhere in the path and query.
#[derive(Debug, Clone)]
pub struct Pattern {
    regex: Regex,
    is_rooted: bool,
    has_scheme: bool,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let has_scheme = text.starts_with("http://") || text.starts_with("https://");
        let is_rooted = has_scheme || text.starts_with('/');
        let (body, end) = text.strip_suffix('$').map_or((text, ""), |body| (body, "$"));
        let body = percent_decode_str(body).decode_utf8_lossy();
        let body = body.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
        let source = format!("{}{body}{end}", if is_rooted { "^" } else { "" });
        let regex = (text.len() <= LONGEST_PATTERN).then(|| Regex::new(&source).ok()).flatten();
        let regex = regex.ok_or(format!("must be patterns of up to {LONGEST_PATTERN} characters"))?;
        Ok(Self { regex, is_rooted, has_scheme })
    }
}

impl Pattern {
    pub fn matches(&self, url: &Url) -> bool {
        let text = if self.has_scheme { url.as_str() } else { &url[Position::BeforePath..] };
        self.regex.is_match(&percent_decode_str(text).decode_utf8_lossy())
    }
}

#[derive(Clone)]
pub struct Scope {
    pub start: Url,
    /// With no slash at its end.
    folder: String,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Scope {
    /// `start` is where the address that was `asked` for led.
    pub fn new(asked: &Url, start: &Url, include: &[Pattern], exclude: &[Pattern]) -> Self {
        // `/docs/` often leads on to `/docs/intro`, and the caller still means all of `/docs/`.
        let folder = Some(folder_of(asked)).filter(|it| is_under(start, it)).unwrap_or_else(|| folder_of(start));
        Self { start: start.clone(), folder: folder.to_owned(), include: include.to_vec(), exclude: exclude.to_vec() }
    }

    pub fn folder(&self) -> &str {
        &self.folder
    }

    /// The one spelling of an address, if the crawl should read it.
    pub fn admit(&self, address: &str) -> Option<Url> {
        let mut url = Target::parse(address).ok()?.page().url;
        // Old links on a secure site still say http.
        if url.port().is_none() && self.start.scheme() == "https" {
            url.set_scheme("https").ok()?;
        }
        if url.query() == Some("") {
            url.set_query(None);
        }
        let is_inside = is_under(&url, &self.folder);
        let is_wanted = match &*self.include {
            [] => is_inside,
            include => include.iter().any(|it| (is_inside || it.is_rooted) && it.matches(&url)),
        };
        let is_left_out = is_asset(&url) || self.exclude.iter().any(|it| it.matches(&url));
        (url.origin() == self.start.origin() && is_wanted && !is_left_out).then_some(url)
    }
}

fn folder_of(url: &Url) -> &str {
    let file = pattern!(r"(?i)/(?:[^/]*\.(?:[sx]?html?|php|aspx?|jsp|md|txt|xml|pdf))?$").find(url.path());
    &url.path()[..file.map_or(url.path().len(), |file| file.start())]
}

fn is_under(url: &Url, folder: &str) -> bool {
    url.path().strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn is_asset(url: &Url) -> bool {
    pattern!(
        r"(?ix)\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|woff2?|ttf|otf|mp[34]|webm|og[gv]|wav|mov|avi|mkv
            |zip|t?gz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl|wasm|epub)$"
    )
    .is_match(url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(asked: &str, start: &str, include: &[&str], exclude: &[&str]) -> Vec<&'static str> {
        let url = |path: &str| Url::parse("https://a.test").unwrap().join(path).unwrap();
        let patterns = |texts: &[&str]| texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<_>>();
        let scope = Scope::new(&url(asked), &url(start), &patterns(include), &patterns(exclude));
        let links = ["/docs", "/docs/é.pdf", "http://a.test/docs/b", "/docs-old/b", "/docs/a.png", "//b.test/docs/"];
        links.into_iter().filter(|link| scope.admit(url(link).as_str()).is_some()).collect()
    }

    #[test]
    fn a_crawl_stays_under_its_start() {
        for (asked, start) in [("/docs", "/docs"), ("/docs/", "/docs/intro"), ("/old", "/docs/index.html")] {
            assert_eq!(admitted(asked, start, &[], &[]), ["/docs", "/docs/é.pdf", "http://a.test/docs/b"], "{asked}");
        }
    }

    #[test]
    fn only_a_rooted_pattern_reaches_beyond_the_start() {
        assert_eq!(admitted("/docs", "/docs", &["b$"], &[]), ["http://a.test/docs/b"]);
        assert_eq!(admitted("/docs", "/docs", &["/*/b", "https://b.test"], &["/docs/"]), ["/docs-old/b"]);
        assert_eq!(admitted("/docs", "/docs", &[], &["é.*$", "https://a.test/docs/b"]), ["/docs"]);
    }
}
