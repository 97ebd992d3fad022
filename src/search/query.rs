//! What a caller searches for.

use serde_json::{Map, Value};
use url::{Host, Url};

use crate::failure::{Failure, Fault};
use crate::reader::options::RawOption;
use crate::text::pattern;

const MAX_COUNT: u64 = 20;
const LONGEST: usize = 2_000;
const OPERATORS: [&str; 5] = ["site", "ext", "filetype", "intitle", "loc"];

/// Each parameter with its help, for OpenAPI.
pub const PARAMETERS: &[(&str, &str)] = &[
    ("q", "The words to search for"),
    ("count", "How many results, from 0 to 20; 10 by default. `num` is a synonym"),
    ("page", "The page of results, from 1"),
    ("type", "`web`, `news` or `images`"),
    ("provider", "`google` or `bing`: ask only that engine of the SearXNG instance"),
    ("hl", "A language code"),
    ("gl", "A country code, used with `hl`"),
    ("site", "Only these sites; also the header X-Site. `ext`, `filetype`, `intitle` and `loc` work the same way"),
];

#[derive(Debug, Clone)]
pub struct Query {
    /// With the operators, such as `site:`, written in.
    pub words: String,
    pub count: usize,
    pub reads_pages: bool,
    pub(super) wants_favicons: bool,
    pub(super) page: usize,
    pub(super) category: &'static str,
    pub(super) engine: Option<&'static str>,
    pub(super) language: Option<String>,
    sites: Vec<String>,
}

impl Query {
    /// `header` looks up a request header by name.
    pub fn parse(header: impl Fn(&str) -> Option<String>, fields: &Map<String, Value>) -> Result<Self, Failure> {
        let field = |name: &str| RawOption::new(fields.get(name)?.clone(), None);
        let either = |name: &str, headers: &[&str]| {
            field(name).or_else(|| RawOption::new(headers.iter().find_map(|name| header(name))?.into(), None))
        };
        let bad = |name: &'static str| move |why: String| Fault::BadRequest(name).because(format!("{name} {why}."));
        let words = field("q").map(|it| it.line()).transpose().map_err(bad("q"))?.filter(|it| it.len() <= LONGEST);
        let mut words =
            words.ok_or_else(|| bad("q")("must hold the words to search for, in up to 2,000 bytes".into()))?;
        let mut sites = Vec::new();
        for operator in OPERATORS {
            let Some(given) = either(operator, &[&format!("x-{operator}"), operator]) else { continue };
            let mut values = given.items(|text| text.split(',').collect()).map_err(bad(operator))?;
            if operator == "site" {
                values = values
                    .iter()
                    .map(|site| site.rsplit("://").next().unwrap_or(site).trim_end_matches('/').to_lowercase())
                    .collect();
                sites.clone_from(&values);
            }
            let terms: Vec<String> = values.iter().map(|value| format!("{operator}:{value}")).collect();
            words = format!("{words} {}", terms.join(" OR "));
        }
        let count = field("count").or_else(|| field("num")).map(|it| {
            it.leading_number().filter(|count| *count <= MAX_COUNT).ok_or_else(|| it.expected("a number from 0 to 20"))
        });
        let categories = [("web", "general"), ("news", "news"), ("images", "images")];
        let category = field("type").map(|it| it.choice(&categories)).transpose().map_err(bad("type"))?;
        let engine = field("provider").map(|it| it.choice(&[("google", "google"), ("bing", "bing")]));
        let format = either("respondWith", &["x-respond-with", "x-return-format"]);
        let language = field("hl").map(|given| {
            let tag = given.word().replace('_', "-");
            let (language, region) =
                split_tag(&tag).ok_or_else(|| bad("hl")(given.expected("a language such as de or zh-Hans")))?;
            let country = field("gl").map(|it| match it.word() {
                country if pattern!("^[a-z]{2}$").is_match(&country) => Ok(country),
                _ => Err(bad("gl")(it.expected("a country such as at"))),
            });
            let region = region.map(str::to_owned).or(country.transpose()?);
            Ok::<_, Failure>(
                region.map_or(language.to_owned(), |region| format!("{language}-{}", region.to_uppercase())),
            )
        });
        Ok(Self {
            words,
            count: count.transpose().map_err(bad("count"))?.unwrap_or(10) as usize,
            reads_pages: category != Some("images") && format.is_none_or(|it| !it.word().contains("no-content")),
            wants_favicons: either("withFavicons", &["x-with-favicons", "x-with-favicon"]).is_some_and(|it| it.flag()),
            page: field("page").map(|it| it.positive()).transpose().map_err(bad("page"))?.unwrap_or(1),
            category: category.unwrap_or("general"),
            engine: engine.transpose().map_err(bad("provider"))?,
            language: language.transpose()?,
            sites,
        })
    }

    /// Not every engine obeys `site:`.
    pub(super) fn admits(&self, url: &Url) -> bool {
        let host = format!(".{}", url.host_str().unwrap_or(""));
        let covers = |site: &String| {
            let name = site.split(['/', ':']).next().unwrap_or(site).trim_start_matches(['*', '.']);
            Host::parse(name.trim_start_matches("www.")).is_ok_and(|name| host.ends_with(&format!(".{name}")))
        };
        self.sites.is_empty() || self.sites.iter().any(covers)
    }
}

/// The language and the country of a BCP 47 tag in lower case, which is all of it that SearXNG takes.
fn split_tag(tag: &str) -> Option<(&str, Option<&str>)> {
    if !pattern!("^(?:auto|[a-z]{2,3}(?:-[a-z0-9]{1,8})*)$").is_match(tag) {
        return None;
    }
    let mut subtags = tag.split('-');
    let language = subtags.next()?;
    // A subtag of one letter begins an extension.
    let country = subtags.take_while(|it| it.len() > 1).find(|it| pattern!("^[a-z]{2}$").is_match(it));
    let by_script = [("zh-hans", "cn"), ("zh-hant", "tw")].into_iter().find(|(script, _)| tag.starts_with(script));
    Some((language, country.or(by_script.map(|(_, country)| country))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_sent_in_the_form_that_searxng_takes() {
        for (language, country, expected) in [
            ("zh-Hans", None, Some("zh-CN")),
            ("zh-Hant", Some("us"), Some("zh-TW")),
            ("zh-Hant-HK", None, Some("zh-HK")),
            ("sr-Latn", Some("RS"), Some("sr-RS")),
            ("es-419", None, Some("es")),
            ("EN_us", None, Some("en-US")),
            ("de-u-co-phonebk", None, Some("de")),
            ("english", None, None),
            ("en", Some("usa"), None),
        ] {
            let fields = serde_json::json!({"q": "tides", "hl": language, "gl": country});
            let query = Query::parse(|_| None, fields.as_object().unwrap());
            assert_eq!(query.ok().map(|it| it.language.unwrap()).as_deref(), expected, "{language}");
        }
    }

    #[test]
    fn a_site_admits_its_hosts_however_it_is_written() {
        let cases = [
            ("https://www.example.com/docs/", "https://docs.example.com/", true),
            ("example.com", "https://notexample.com/", false),
            (".gov", "https://www.noaa.gov/", true),
            ("*.example.com", "https://docs.example.com/", true),
            ("münchen.de", "https://www.münchen.de/", true),
        ];
        for (site, url, expected) in cases {
            let fields = Map::from_iter([("q".into(), "tides".into()), ("site".into(), site.into())]);
            assert_eq!(Query::parse(|_| None, &fields).unwrap().admits(&url.parse().unwrap()), expected, "{site}");
        }
    }
}
