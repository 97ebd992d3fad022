//! What a caller asks of a crawl.

use serde_json::{Map, Value};

use super::scope::Pattern;
use crate::reader::options::{RawOption, Shape};
use crate::reader::{ReadError, ReadOptions, Target};

const DEFAULT_PAGES: usize = 1_000;
const MAX_PAGES: usize = 100_000;
const MAX_LISTED: usize = 10_000;
/// The name that robots.txt is read for, unless the caller gives another.
const AGENT: &str = "Lectern";

pub const FIELDS: [(&str, Shape, &str); 7] = [
    ("url", Shape::Text, "Where to start. Links and sitemaps are followed to the pages under it"),
    ("urls", Shape::List, "In place of `url`: up to 10,000 pages to read, with no links followed"),
    ("maxPages", Shape::Number, "The most pages to report, failed ones included; 1,000 by default, up to 100,000"),
    ("maxDepth", Shape::Number, "The most links to follow in a row; a sitemap's pages are one link away"),
    ("include", Shape::List, "Follow only addresses that match one of these, written as in robots.txt"),
    ("exclude", Shape::List, "Leave out addresses that match one of these"),
    ("ignoreRobots", Shape::Flag, "Do not obey robots.txt, as for a site of your own"),
];

pub enum Seeds {
    Site(Target),
    List(Vec<String>),
}

pub struct Plan {
    pub seeds: Seeds,
    pub max_pages: usize,
    pub max_depth: usize,
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// `None` if robots.txt is ignored.
    pub agent: Option<String>,
    pub options: ReadOptions,
}

impl Plan {
    pub fn parse(fields: &Map<String, Value>, mut options: ReadOptions) -> Result<Self, ReadError> {
        if options.output.cursor.is_some() {
            return Err(ReadError::option(
                "cursor",
                "A cursor continues one page. Send it to /r with that page's URL.",
            ));
        }
        let seeds = match (field(fields, "url", RawOption::text)?, fields.get("urls").filter(|urls| !urls.is_null())) {
            (Some(url), None) => Seeds::Site(Target::parse(&url)?),
            (None, Some(urls)) => Seeds::List(listed(urls)?),
            _ => return Err(ReadError::option("url", "Give either url, to follow a site, or urls, to read a list.")),
        };
        match &seeds {
            Seeds::Site(start) => options.bind_credentials([start.clone()].into_iter())?,
            Seeds::List(urls) => options.bind_credentials(urls.iter().filter_map(|url| Target::parse(url).ok()))?,
        }
        let pages = |given: &RawOption| {
            given.positive().ok().filter(|it| *it <= MAX_PAGES).ok_or_else(|| given.expected("from 1 to 100000"))
        };
        let depth = |given: &RawOption| given.word().parse().map_err(|_| given.expected("a whole number"));
        let patterns = |given: &RawOption| given.items(|text| vec![text])?.iter().map(|text| text.parse()).collect();
        let ignores_robots =
            field(fields, "ignoreRobots", |given| given.check_word(&[]).map(|()| given.flag()))?.unwrap_or(false);
        Ok(Self {
            seeds,
            max_pages: field(fields, "maxPages", pages)?.unwrap_or(DEFAULT_PAGES),
            max_depth: field(fields, "maxDepth", depth)?.unwrap_or(usize::MAX),
            include: field(fields, "include", patterns)?.unwrap_or_default(),
            exclude: field(fields, "exclude", patterns)?.unwrap_or_default(),
            agent: options.robots_agent.take().or(Some(AGENT.into())).filter(|_| !ignores_robots),
            options,
        })
    }
}

fn field<T>(
    fields: &Map<String, Value>,
    name: &'static str,
    parse: impl Fn(&RawOption) -> Result<T, String>,
) -> Result<Option<T>, ReadError> {
    let given = fields.get(name).and_then(|value| RawOption::new(value.clone(), None));
    given.map(|given| parse(&given)).transpose().map_err(|why| ReadError::option(name, format!("{name} {why}.")))
}

fn listed(urls: &Value) -> Result<Vec<String>, ReadError> {
    let urls = urls.as_array().map_or(std::slice::from_ref(urls), Vec::as_slice);
    let texts: Option<Vec<_>> = urls.iter().map(|url| url.as_str().map(str::to_owned)).collect();
    texts
        .filter(|texts| (1..=MAX_LISTED).contains(&texts.len()))
        .ok_or(ReadError::option("urls", "urls must be a list of 1 to 10,000 strings. Divide a longer one."))
}
