//! The options of a read. Each is declared once, in `table.rs`; headers, body fields, flags and OpenAPI follow from it.

mod given;
mod table;

use std::time::Duration;

use serde_json::{Map, Value, json};
use url::Url;

pub use given::Given;
pub use table::OPTIONS;

use super::{ReadError, Target};
use crate::browser::Wishes;
use crate::egress::Route;
use crate::extract;
use crate::fetch::Identity;
use crate::paging::{Bound, Chunking};
use crate::spelling;

/// More than a few unknown fields are one mistake.
const MAX_MISTAKES_TOLD: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub load: LoadOptions,
    pub extract: extract::Options,
    pub formats: Formats,
    pub timeout: Option<Duration>,
    /// The oldest cached copy that will do.
    pub max_age: Option<Duration>,
    pub no_cache: bool,
    pub do_not_store: bool,
    pub robots_agent: Option<String>,
    pub reports_final_url: bool,
    pub links_summary: LinksSummary,
    pub images_summary: bool,
    pub bound: Bound,
    pub token_budget: Option<usize>,
    /// One page of a document, where no URL can say so with `#N`.
    pub page_number: Option<usize>,
    pub cursor: Option<String>,
    pub section: Option<String>,
    pub query: Option<String>,
    /// A page that fits is given whole, and one that matches nothing gives its start.
    pub is_query_a_hint: bool,
    /// These three are for the model, which only a read of one page can ask.
    pub wants_captions: bool,
    pub instruction: Option<String>,
    pub json_schema: Option<Value>,
    pub chunking: Option<Chunking>,
    /// Counting needs the tokenizer's tables, which a short-lived process should not load for nothing.
    pub skips_usage: bool,
    /// The only origin that gets the caller's headers, and its cookies that name no domain.
    pub credentials_origin: Option<Target>,
    /// About options that could not be honoured.
    pub warnings: Vec<String>,
    /// While parsing: what was not understood. [`Unknown`] says what becomes of it.
    pub(crate) mistakes: Vec<String>,
}

/// What a route does about a field or a value that it does not know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unknown {
    Refuse,
    /// On Jina's routes, whose clients send what Jina passes over.
    Warn,
}

/// Everything that can change the page that is loaded.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LoadOptions {
    pub engine: EngineChoice,
    pub identity: Identity,
    pub route: Route,
    pub wishes: Wishes,
}

impl LoadOptions {
    /// Whether the page would be the caller's own, and must never reach anyone else.
    pub fn is_personal(&self) -> bool {
        !self.identity.cookies.is_empty()
            || !self.identity.headers.is_empty()
            || self.route.proxy.is_some()
            || self.runs_scripts()
    }

    pub fn runs_scripts(&self) -> bool {
        !self.wishes.page_scripts.is_empty() || !self.wishes.frame_scripts.is_empty()
    }

    pub fn needs_browser(&self) -> bool {
        self.engine == EngineChoice::Browser || self.wishes.pictures.any() || self.runs_scripts()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum EngineChoice {
    #[default]
    Auto,
    Adaptive,
    Browser,
    Direct,
}

#[derive(Debug, Clone, Default)]
pub struct Formats {
    pub markdown: bool,
    pub outline: bool,
    pub html: bool,
    pub text: bool,
    /// How many known formats were named, if any name was given.
    named: Option<usize>,
}

impl Formats {
    /// A text answer has room for exactly one.
    pub fn require_one(&self) -> Result<(), ReadError> {
        let refusal = "respondWith (X-Respond-With) must be one of content, markdown, outline, html, text, screenshot or \
            pageshot. To combine them, ask for JSON.";
        if self.named.is_none_or(|count| count == 1) { Ok(()) } else { Err(ReadError::option("respondWith", refusal)) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum LinksSummary {
    #[default]
    None,
    Distinct,
    All,
    /// Those that are nowhere in the whole content: the menus.
    Dropped,
}

/// What an option's value looks like, for OpenAPI and `--help`.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Flag,
    Number,
    Text,
    List,
    Object,
    /// The usual values, the default first.
    Choice(&'static [&'static str]),
}

impl Shape {
    /// For an option that is on or off: the words that it takes beside those.
    fn words(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Flag => Some(&[]),
            Self::Choice(words) if words.contains(&"true") => Some(words),
            _ => None,
        }
    }
}

fn unknown_fields(body: &Map<String, Value>, own_fields: &[&str]) -> Vec<String> {
    if body.is_empty() {
        return Vec::new();
    }
    let known: Vec<&str> = OPTIONS.iter().map(|spec| spec.name).chain(own_fields.iter().copied()).collect();
    let names = body.iter().filter(|(_, value)| !value.is_null()).flat_map(|(name, value)| match value.as_object() {
        Some(inner) if name == "markdown" => inner.keys().map(|inner| format!("{name}.{inner}")).collect(),
        _ => vec![name.clone()],
    });
    let unknown = names.filter(|name| !known.contains(&name.as_str()));
    unknown.take(MAX_MISTAKES_TOLD).map(|name| spelling::unknown_field(&name, &known)).collect()
}

pub struct Spec {
    /// The body field; a dot leads into an object.
    pub name: &'static str,
    /// The first is the usual one. Some options have none.
    pub headers: &'static [&'static str],
    pub shape: Shape,
    pub help: &'static str,
    /// When both are given, as in Jina.
    body_wins: bool,
    set: fn(&mut ReadOptions, Given) -> Result<(), String>,
}

impl ReadOptions {
    /// `header` looks up a request header by name. `own_fields` are those of the body that the route reads itself.
    pub fn parse(
        header: impl Fn(&str) -> Option<String>,
        body: &Map<String, Value>,
        own_fields: &[&str],
        unknown: Unknown,
    ) -> Result<Self, ReadError> {
        let mut options = Self { mistakes: unknown_fields(body, own_fields), ..Self::default() };
        options.settle_mistakes("body", unknown)?;
        for spec in OPTIONS {
            let given = |value: Value, header| match spec.name {
                // An empty list of what is allowed must not pass as no list.
                "allowedDomains" if value.is_string() => Given::new(value, header).or(Given::new(json!([]), header)),
                _ => Given::new(value, header),
            };
            let from_header = spec.headers.iter().find_map(|name| given(header(name)?.into(), Some(*name)));
            let field = body
                .get(spec.name)
                .or_else(|| spec.name.split_once('.').and_then(|(outer, inner)| body.get(outer)?.get(inner)));
            let from_body = field.and_then(|value| given(value.clone(), None));
            if let Some(given) = if spec.body_wins { from_body.or(from_header) } else { from_header.or(from_body) } {
                let shown = given.header.unwrap_or(spec.name);
                let odd_word = spec.shape.words().and_then(|words| given.check_word(words).err());
                (spec.set)(&mut options, given)
                    .map_err(|why| ReadError::option(spec.name, format!("{shown} {why}.")))?;
                options.mistakes.extend(odd_word.map(|why| format!("{shown} {why}.")));
                options.settle_mistakes(spec.name, unknown)?;
            }
        }
        options.reconcile()?;
        Ok(options)
    }

    pub fn from_body(body: &Map<String, Value>) -> Result<Self, ReadError> {
        Self::parse(|_| None, body, &[], Unknown::Refuse)
    }

    fn settle_mistakes(&mut self, name: &'static str, unknown: Unknown) -> Result<(), ReadError> {
        if unknown == Unknown::Refuse && !self.mistakes.is_empty() {
            return Err(ReadError::option(name, self.mistakes.join(" ")));
        }
        self.warnings.append(&mut self.mistakes);
        Ok(())
    }

    /// For a request that reads several pages: settles which origin the caller's credentials are for. They are for
    /// `targets` if those share one. A search, whose pages are not yet known, gives none.
    pub fn bind_credentials(&mut self, mut targets: impl Iterator<Item = Target>) -> Result<(), ReadError> {
        if self.credentials_origin.is_some() || !self.load.identity.has_credentials_of_origin() {
            return Ok(());
        }
        let first = targets.next().filter(|first| targets.all(|other| other.url.origin() == first.url.origin()));
        self.credentials_origin = Some(first.ok_or(ReadError::option(
            "credentialsOrigin",
            "This request reads several sites, so it is not clear which may get its cookies and headers. Name that \
             origin in credentialsOrigin (X-Credentials-Origin), or give each cookie a Domain.",
        ))?);
        Ok(())
    }

    /// Leaves out the credentials that are for another origin than that of `url`.
    pub fn drop_credentials_not_for(&mut self, url: &Url) {
        if self.credentials_origin.as_ref().is_some_and(|origin| !origin.shares_origin_with(url)) {
            self.load.identity.drop_credentials_of_origin();
        }
    }

    /// The evidence of `adaptive` is about the main content that anyone gets, as Markdown.
    fn can_be_inferred(&self) -> bool {
        let Self { load, extract, formats, .. } = self;
        let is_usual_content =
            extract.scope == extract::Scope::MainContent && !extract.has_selectors() && !extract.keep_overlays;
        is_usual_content && !formats.html && !formats.text && !load.is_personal() && load.wishes == Wishes::default()
    }

    /// Whether a model is to answer from the page.
    pub fn has_task(&self) -> bool {
        self.instruction.is_some() || self.json_schema.is_some()
    }

    /// For the routes that read many pages.
    pub fn without_model(mut self) -> Result<Self, ReadError> {
        if std::mem::take(&mut self.wants_captions) {
            self.warnings.push("Images were not captioned: that is done only for a read of one page.".into());
        }
        match [("instruction", self.instruction.is_some()), ("jsonSchema", self.json_schema.is_some())]
            .iter()
            .find(|(_, is_given)| *is_given)
        {
            Some((name, _)) => {
                Err(ReadError::option(name, format!("{name} works on one page at a time. Leave it out here.")))
            }
            None => Ok(self),
        }
    }

    fn reconcile(&mut self) -> Result<(), ReadError> {
        let Formats { outline, html, text, .. } = self.formats;
        self.formats.markdown |= !(outline || html || text || self.load.wishes.pictures.any());
        if self.load.wishes.wait_for.is_empty() {
            self.load.wishes.wait_for = self.extract.target_selectors.clone();
        }
        if self.load.engine == EngineChoice::Adaptive && !self.can_be_inferred() {
            self.load.engine = EngineChoice::Auto;
        }
        if self.load.engine == EngineChoice::Direct && self.load.needs_browser() {
            return Err(ReadError::option(
                "engine",
                "Screenshots and injected scripts need a browser. Leave out X-Engine: direct.",
            ));
        }
        if self.section.is_some() && !self.formats.markdown && (html || text) {
            return Err(ReadError::option(
                "section",
                "Only Markdown has sections. Leave out X-Respond-With, or use X-Target-Selector.",
            ));
        }
        if self.query.is_some() && self.cursor.is_some() {
            return Err(ReadError::option("cursor", "A cursor continues a cut, not a query. Send one of the two."));
        }
        Ok(())
    }
}
