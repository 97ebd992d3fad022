//! Every option of a read: its names, its help, and what it sets.

use std::time::Duration;

use super::Shape::{self, Choice, Flag, List, Number, Object, Text};
use super::{EngineChoice, LinksSummary, RawOption, ReadOptions, Spec};
use crate::browser::Viewport;
use crate::extract::Scope;
use crate::markdown::{Images, Links, References, Tables};
use crate::paging::Chunking;
use crate::reader::Target;
use crate::spelling;
use crate::text::pattern;

const MAX_TIMEOUT: u64 = 180;
const FORMATS: [&str; 7] = ["content", "markdown", "outline", "html", "text", "screenshot", "pageshot"];
const VIEWPORT_FIELDS: [&str; 6] = ["width", "height", "deviceScaleFactor", "isMobile", "isLandscape", "hasTouch"];

type Outcome = Result<(), String>;
type Setter = fn(&mut ReadOptions, RawOption) -> Outcome;

const fn option(
    name: &'static str,
    headers: &'static [&'static str],
    shape: Shape,
    help: &'static str,
    set: Setter,
) -> Spec {
    Spec { name, headers, shape, help, body_wins: false, set }
}

impl Spec {
    const fn body_wins(self) -> Self {
        Self { body_wins: true, ..self }
    }
}

/// A setter that stores one value.
macro_rules! set {
    ($($field:ident).+ = |$given:ident| $value:expr) => {
        |options, $given| {
            options.$($field).+ = $value;
            Ok(())
        }
    };
}

/// In the order in which they are applied: a later one may override an earlier one.
#[rustfmt::skip]
pub static OPTIONS: &[Spec] = &[
    // What comes back
    option("respondWith", &["X-Respond-With", "X-Return-Format"],
        Choice(&FORMATS),
        "The main content, the whole page as Markdown, the headings, HTML, visible text or a PNG. JSON can combine them",
        formats),
    option("maxChars", &["X-Max-Chars"], Number, "Cut at a block boundary within this many characters",
        set!(output.bound.chars = |it| Some(it.positive()?))),
    option("maxTokens", &["X-Max-Tokens"], Number, "Cut at a block boundary within this many tokens",
        set!(output.bound.tokens = |it| Some(it.positive()?))).body_wins(),
    option("cursor", &["X-Cursor"], Text, "Continue where a cut ended", set!(output.cursor = |it| Some(it.text()?))),
    option("section", &["X-Section"], Text, "One section, by its id in the outline or its heading",
        set!(output.section = |it| Some(it.text()?))),
    option("query", &["X-Query"], Text, "The passages that best match these words, within the bound or 2,000 tokens",
        set!(output.query = |it| Some(it.text()?))),
    option("tokenBudget", &["X-Token-Budget"], Number, "Refuse with 409 if the answer would have more tokens",
        set!(output.token_budget = |it| it.flag().then(|| it.positive()).transpose()?)).body_wins(),
    option("markdownChunking", &["X-Markdown-Chunking"],
        Choice(&["false", "true", "h1", "h2", "h3", "h4", "h5", "structured", "s1", "s2", "s3", "s4", "s5"]),
        "Split at headings down to this level; the `s` forms repeat the headings above each chunk",
        set!(output.chunking = |it| chunking(&it)?)).body_wins(),
    option("withLinksSummary", &["X-With-Links-Summary"], Choice(&["false", "true", "all"]),
        "List the links of the whole page; `all` keeps repeats",
        set!(output.links_summary = |it| match it.flag() {
            false => LinksSummary::None,
            true if it.word() == "all" => LinksSummary::All,
            true => LinksSummary::Distinct,
        })),
    option("withImagesSummary", &["X-With-Images-Summary"], Flag, "List the images of the whole page",
        set!(output.images_summary = |it| it.flag())),
    option("base", &["X-Base"], Choice(&["initial", "final"]), "Which URL is reported after redirects",
        set!(output.reports_final_url = |it| it.choice(&[("initial", false), ("final", true)])?)),
    option("debug", &["X-Debug"], Flag, "Report each block's score, and why it was kept or dropped",
        set!(output.extract.explain = |it| it.flag())),

    // Which part of the page
    option("targetSelector", &["X-Target-Selector"], List, "Keep only what these CSS selectors match, and wait for them",
        target_selectors).body_wins(),
    option("removeSelector", &["X-Remove-Selector"], List, "Remove what these CSS selectors match",
        set!(output.extract.remove_selectors = |it| it.selectors()?)).body_wins(),
    option("removeOverlay", &["X-Remove-Overlay"], Choice(&["true", "false"]), "Remove cookie banners and pop-ups",
        set!(output.extract.keep_overlays = |it| !it.flag())),
    option("withIframe", &["X-With-Iframe"], Choice(&["true", "false", "quoted"]), "Read frames; `quoted` puts them in block quotes",
        frames),
    option("withShadowDom", &["X-With-Shadow-Dom"], Flag, "Accepted; shadow roots are always read", |_, _| Ok(())),

    // Markdown
    option("markdown.headingStyle", &["X-Md-Heading-Style"], Choice(&["atx", "setext"]), "How headings are written",
        set!(output.extract.style.setext_headings = |it| it.choice(&[("atx", false), ("setext", true)])?)).body_wins(),
    option("markdown.hr", &["X-Md-Hr"], Text, "What a horizontal rule is written as; `* * *` by default",
        set!(output.extract.style.rule = |it| Some(it.line()?).filter(|rule| rule.len() <= 128).ok_or("must be 1 to 128 characters")?)).body_wins(),
    option("markdown.bulletListMarker", &["X-Md-Bullet-List-Marker"], Choice(&["*", "-", "+"]), "The bullet of a list",
        set!(output.extract.style.bullet = |it| it.choice(&[("*", '*'), ("-", '-'), ("+", '+')])?)).body_wins(),
    option("markdown.emDelimiter", &["X-Md-Em-Delimiter"], Choice(&["_", "*"]), "The mark for emphasis",
        set!(output.extract.style.emphasis = |it| it.choice(&[("_", '_'), ("*", '*')])?)).body_wins(),
    option("markdown.strongDelimiter", &["X-Md-Strong-Delimiter"], Choice(&["**", "__"]), "The mark for strong emphasis",
        set!(output.extract.style.strong = |it| it.choice(&[("**", '*'), ("__", '_')])?)).body_wins(),
    option("markdown.linkStyle", &["X-Md-Link-Style"], Choice(&["inlined", "referenced", "discarded"]), "Where link targets go",
        link_style).body_wins(),
    option("markdown.linkReferenceStyle", &["X-Md-Link-Reference-Style"], Choice(&["full", "collapsed", "shortcut", "discarded"]),
        "The form of referenced links", reference_style).body_wins(),
    option("retainLinks", &["X-Retain-Links"], Choice(&["all", "text", "none", "gpt-oss"]),
        "Keep links, only their labels, neither, or number them for gpt-oss", retain_links),
    option("retainImages", &["X-Retain-Images"], Choice(&["all", "alt", "none"]), "Keep images, only their alt text, or neither",
        retain_images),
    option("keepImgDataUrl", &["X-Keep-Img-Data-Url"], Flag, "Keep `data:` images, which otherwise leave only their alt text",
        set!(output.extract.style.keep_data_urls = |it| it.flag())),
    option("noGfm", &["X-No-Gfm"], Choice(&["false", "true", "table"]), "Write tables as running text, or with `table` as HTML",
        set!(output.extract.style.tables = |it| match it.flag() {
            false => Tables::Pipes,
            true if it.word() == "table" => Tables::Html,
            true => Tables::Text,
        })),

    // Loading
    option("engine", &["X-Engine"], Choice(&["auto", "adaptive", "browser", "direct"]),
        "`auto` renders unless that cannot matter; `adaptive` also skips it where like pages showed no need; \
         `direct` (or `curl`) fetches only the page", engine),
    option("timeout", &["X-Timeout"], Number, "The most seconds to take, up to 180; by default 30, of which 15 in the browser", timeout),
    option("respondTiming", &["X-Respond-Timing"],
        Choice(&["resource-idle", "html", "visible-content", "mutation-idle", "media-idle", "network-idle"]),
        "`html` skips rendering and `network-idle` waits for every request; the rest wait until the page has finished",
        timing).body_wins(),
    option("explore", &["X-Explore"], Choice(&["true", "false"]),
        "Scroll the page and its panes, and open tabs, folds and \"load more\"; `false` reads it as it first stands",
        set!(load.render.skips_exploring = |it| !it.flag())),
    option("waitForSelector", &["X-Wait-For-Selector"], List, "Wait until each of these CSS selectors matches",
        set!(load.render.wait_for = |it| it.selectors()?)).body_wins(),
    option("noCache", &["X-No-Cache"], Flag, "Load afresh; the result is still stored", set!(cache.no_cache = |it| it.flag())),
    option("cacheTolerance", &["X-Cache-Tolerance"], Number, "The oldest cached copy that will do, in seconds, whatever the target's Cache-Control says of its age", cache_tolerance),
    option("doNotTrack", &["DNT"], Flag, "Do not store the page", set!(cache.do_not_store = |it| it.flag())).body_wins(),
    option("robotsTxt", &["X-Robots-Txt"], Text, "Obey robots.txt as the bot of this name, or `*`",
        set!(robots_agent = |it| it.flag().then_some(it.line()?))).body_wins(),
    option("setCookies", &["X-Set-Cookie"], List, "Cookies for the target, in Set-Cookie form",
        set!(load.identity.cookies = |it| it.cookies()?)),
    option("userAgent", &["X-User-Agent"], Text, "The user agent; by default a desktop Chrome",
        set!(load.identity.user_agent = |it| Some(it.line()?))).body_wins(),
    option("referer", &["X-Referer"], Text, "The Referer header", set!(load.identity.referer = |it| Some(it.line()?))),
    option("locale", &["X-Locale"], Text, "Accept-Language and the browser's language, such as `de-DE`", locale),
    option("customHeader", &[], Object, "More headers, sent only to the target's origin",
        set!(load.identity.headers = |it| it.headers()?)),
    option("credentialsOrigin", &["X-Credentials-Origin"], Text,
        "Where several sites are read: the one origin that gets the headers, and the cookies that name no Domain",
        set!(credentials_origin = |it| Some(Target::parse(&it.text()?).map_err(|_| it.expected("an origin such as https://example.com"))?))),
    option("viewport", &[], Object, "`{width, height, deviceScaleFactor, isMobile, isLandscape, hasTouch}`; 1280 by 1280 by default",
        viewport),
    option("proxyUrl", &["X-Proxy-Url"], Text, "An http, https, socks4 or socks5 proxy, whose address the guard judges too",
        set!(load.route.proxy = |it| Some(it.text()?.parse().map_err(|why| format!("is not valid: {why}"))?))).body_wins(),
    option("allowedDomains", &["X-Allowed-Domains"], List, "Narrow the domains that pages, redirects and frames may be on",
        set!(load.route.domains.allowed = |it| Some(it.list_of()?).filter(|list| !list.is_empty())
            .ok_or("is empty, which would allow nothing. Name a domain, or leave it out to allow all")?)),
    option("blockedDomains", &["X-Blocked-Domains"], List, "More domains that no request may go to",
        set!(load.route.domains.blocked = |it| it.list_of()?)),
    option("injectPageScript", &[], List, "JavaScript to run in the page once it has loaded; needs `--allow-evaluate`",
        set!(load.render.page_scripts = |it| scripts(&it)?)),
    option("injectFrameScript", &[], List, "JavaScript to run in every frame; needs `--allow-evaluate`",
        set!(load.render.frame_scripts = |it| scripts(&it)?)),

    // With a language model
    option("withGeneratedAlt", &["X-With-Generated-Alt"], Flag, "Have the model write alt text for images that have none",
        set!(model.wants_captions = |it| it.flag())),
    option("instruction", &[], Text, "Answer with the model's reply to this, about the page", set!(model.instruction = |it| Some(it.text()?))),
    option("jsonSchema", &[], Object, "Answer with JSON of this schema, which the model takes from the page",
        set!(model.json_schema = |it| Some(it.object()?.into()))),

    // Jina's, which we cannot honour
    option("proxy", &["X-Proxy"], Text, "Not available: there is no proxy pool", proxy_pool).body_wins(),
];

const NEEDS_MODEL: &str =
    "names one of Jina's own models, which this service does not run. Leave it out, or use instruction or jsonSchema";

fn pass_over(options: &mut ReadOptions, mistake: &str) -> Outcome {
    options.mistakes.push(mistake.to_owned());
    Ok(())
}

fn names_model(word: &str) -> bool {
    ["readerlm", "vlm", "ocr"].iter().any(|model| word.contains(model))
}

fn formats(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let word = given.word();
    if names_model(&word) {
        return Err(NEEDS_MODEL.into());
    }
    // A search takes `no-content` too.
    let mut words = word.split([',', '+', ' ', '|']).filter(|word| !matches!(*word, "" | "no-content" | "default"));
    if word.is_empty() || words.any(|word| !FORMATS.contains(&word)) {
        let shown = given.header.unwrap_or("respondWith");
        options.mistakes.push(format!("{shown} {}.", given.expected(&format!("among {}", FORMATS.join(", ")))));
    }
    let named = FORMATS.map(|format| word.contains(format));
    let [content, markdown, outline, html, text, screenshot, pageshot] = named;
    let count = named.iter().filter(|is_named| **is_named).count();
    options.output.formats = super::Formats {
        markdown: content || markdown,
        outline,
        html: html || pageshot,
        text,
        picture: screenshot || pageshot,
        named: Some(count),
    };
    options.output.extract.scope = if markdown && !content { Scope::WholePage } else { Scope::MainContent };
    options.load.render.pictures = crate::browser::Pictures { viewport: screenshot || pageshot, whole_page: pageshot };
    Ok(())
}

fn chunking(given: &RawOption) -> Result<Option<Chunking>, String> {
    let word = given.word();
    let depth = match word.as_bytes() {
        _ if !given.flag() => return Ok(None),
        b"true" | b"1" | b"structured" => 4,
        [b'h' | b's', depth @ b'1'..=b'5'] => usize::from(depth - b'0'),
        _ => return Err(given.expected("true, structured, h1 to h5 or s1 to s5")),
    };
    Ok(Some(Chunking { depth, with_context: word.starts_with('s') }))
}

fn target_selectors(options: &mut ReadOptions, given: RawOption) -> Outcome {
    if given.items(|text| text.split(", ").collect())?.iter().any(|selector| selector.starts_with(['*', ':'])) {
        return Err("must not start with * or a colon. Name a tag, class or id".into());
    }
    options.output.extract.target_selectors = given.selectors()?;
    Ok(())
}

fn frames(options: &mut ReadOptions, given: RawOption) -> Outcome {
    options.output.extract.skip_frames = !given.flag();
    options.output.extract.style.quote_frames = given.word() == "quoted";
    Ok(())
}

fn link_style(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let styles = [
        ("inlined", (Links::Whole, None)),
        ("referenced", (Links::Whole, Some(References::Full))),
        ("discarded", (Links::Label, None)),
    ];
    (options.output.extract.style.links, options.output.extract.style.references) = given.choice(&styles)?;
    Ok(())
}

fn reference_style(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let styles = [
        ("full", Some(References::Full)),
        ("collapsed", Some(References::Collapsed)),
        ("shortcut", Some(References::Shortcut)),
        ("discarded", None),
    ];
    let (chosen, style) = (given.choice(&styles)?, &mut options.output.extract.style);
    if style.references.is_some() {
        style.references = chosen;
        style.links = if chosen.is_some() { Links::Whole } else { Links::Label };
    }
    Ok(())
}

fn retain_links(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let links = given.choice(&[
        ("all", Links::Whole),
        ("text", Links::Label),
        ("none", Links::None),
        ("gpt-oss", Links::Numbered),
    ])?;
    if links != Links::Whole {
        options.output.extract.style.links = links;
    }
    Ok(())
}

fn retain_images(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let word = given.word();
    options.output.extract.style.images = match word.trim_end_matches("_p") {
        _ if !given.flag() => Images::None,
        "alt" => Images::Alt,
        "all" | "true" => Images::Whole,
        _ => return pass_over(options, "X-Retain-Images takes only all, alt or none."),
    };
    options.model.wants_captions = word.ends_with("_p");
    Ok(())
}

fn engine(options: &mut ReadOptions, given: RawOption) -> Outcome {
    options.load.engine = match &*given.word() {
        "auto" => EngineChoice::Auto,
        "adaptive" => EngineChoice::Adaptive,
        "browser" | "cf-browser-rendering" => EngineChoice::Browser,
        "direct" | "curl" => EngineChoice::Direct,
        word if names_model(word) => return Err(NEEDS_MODEL.into()),
        _ => return pass_over(options, "X-Engine takes only auto, adaptive, browser or direct."),
    };
    Ok(())
}

fn timeout(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let seconds = match given.leading_number() {
        Some(seconds @ 1..=MAX_TIMEOUT) => seconds,
        _ if given.header.is_none() => return Err(given.expected("1 to 180 seconds")),
        Some(1..) => MAX_TIMEOUT,
        _ => return pass_over(options, "X-Timeout takes only 1 to 180 seconds."),
    };
    options.timeout = Some(Duration::from_secs(seconds));
    Ok(())
}

fn cache_tolerance(options: &mut ReadOptions, given: RawOption) -> Outcome {
    options.cache.max_age = given.leading_number().map(Duration::from_secs);
    if options.cache.max_age.is_some() {
        Ok(())
    } else {
        pass_over(options, "X-Cache-Tolerance takes only a number of seconds.")
    }
}

fn timing(options: &mut ReadOptions, given: RawOption) -> Outcome {
    given.choice(
        &["html", "visible-content", "mutation-idle", "resource-idle", "media-idle", "network-idle"]
            .map(|name| (name, ())),
    )?;
    options.load.render.waits_for_network = given.word() == "network-idle";
    if given.word() == "html" && !options.load.needs_browser() {
        options.load.engine = EngineChoice::Direct;
    }
    Ok(())
}

fn locale(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let text = given.text()?.replace('_', "-");
    let tag = pattern!("^([A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8}){0,3})(?:$|[,;.])").captures(&text);
    options.load.identity.locale =
        Some(tag.ok_or_else(|| given.expected("a language tag such as de-DE"))?[1].to_owned());
    Ok(())
}

fn viewport(options: &mut ReadOptions, given: RawOption) -> Outcome {
    let (fields, usual) = (given.object()?, Viewport::default());
    let unknown = fields.keys().find(|name| !VIEWPORT_FIELDS.contains(&name.as_str()));
    options
        .mistakes
        .extend(unknown.map(|name| format!("viewport: {}", spelling::unknown_field(name, &VIEWPORT_FIELDS))));
    let number = |name: &str, usual: f64, least: f64, most: f64| {
        let value = fields.get(name).map_or(Some(usual), serde_json::Value::as_f64);
        value.filter(|value| (least..=most).contains(value)).ok_or(format!("must have a {name} from {least} to {most}"))
    };
    let mut flag = |name: &str| {
        let given = fields.get(name).and_then(|value| RawOption::new(value.clone(), None));
        options.mistakes.extend(
            given.iter().filter_map(|it| it.check_word(&[]).err()).map(|why| format!("viewport.{name} {why}.")),
        );
        given.is_some_and(|it| it.flag())
    };
    options.load.render.viewport = Some(Viewport {
        width: number("width", usual.width.into(), 100.0, 4096.0)? as u32,
        height: number("height", usual.height.into(), 100.0, 4096.0)? as u32,
        scale_percent: (number("deviceScaleFactor", 1.0, 0.25, 3.0)? * 100.0) as u32,
        is_mobile: flag("isMobile"),
        is_landscape: flag("isLandscape"),
        has_touch: flag("hasTouch"),
    });
    Ok(())
}

fn scripts(given: &RawOption) -> Result<Vec<String>, String> {
    given.items(|script| vec![script])
}

fn proxy_pool(options: &mut ReadOptions, given: RawOption) -> Outcome {
    match &*given.word() {
        _ if !given.flag() => Ok(()),
        "auto" | "true" => {
            options.output.warnings.push("X-Proxy was ignored: this service has no proxy pool.".into());
            Ok(())
        }
        _ => Err("asks for a country, but this service has no proxy pool. Give your own proxy in X-Proxy-Url".into()),
    }
}
