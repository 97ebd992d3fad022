//! Properties of the writer on seeded random pages, and its style options.

mod code;
mod math;
mod tables;

use std::time::{Duration, Instant};

use fastrand::Rng;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{Images, Links, References, Style, Tables};
use crate::dom::Dom;
use crate::extract::{Options, Scope, extract};

const ROUNDS: u64 = 3_000;

fn convert(html: &str, scope: Scope, style: Style) -> String {
    let options = Options { scope, style, title: Some(String::new()), ..Options::default() };
    extract(&Dom::parse(html).unwrap(), &"https://example.com/".parse().unwrap(), &options).unwrap().content
}

fn markdown(html: &str, style: Style) -> String {
    convert(html, Scope::WholePage, style)
}

/// The text that a GitHub-flavoured parser shows. Anything that it takes for HTML is lost, as it would be on screen.
fn parsed_text(markdown: &str) -> String {
    use pulldown_cmark::Options as Flavour;
    let flavour = Flavour::ENABLE_TABLES | Flavour::ENABLE_STRIKETHROUGH | Flavour::ENABLE_FOOTNOTES;
    let pieces = Parser::new_ext(markdown, flavour).map(|event| match event {
        Event::Text(text) | Event::Code(text) => text.to_string(),
        Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
        | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => String::new(),
        _ => " ".to_owned(),
    });
    pieces.collect()
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A random page, with the text that it shows.
struct Page {
    random: Rng,
    html: String,
    text: String,
}

impl Page {
    fn new(seed: u64) -> Self {
        let mut page = Self { random: Rng::with_seed(seed), html: String::new(), text: String::new() };
        page.blocks(2);
        page
    }

    fn blocks(&mut self, depth: usize) {
        for _ in 0..self.random.usize(1..3) {
            match self.random.usize(..if depth == 0 { 6 } else { 9 }) {
                0..3 => self.within("<p>", "</p>", |page| page.spans(3, false)),
                3 => self.within("<h2>", "</h2>", |page| page.spans(2, false)),
                4 => self.within("<pre>", "</pre>", Self::words),
                5 => {
                    self.text.push_str(" a b c");
                    self.within("<table><tr><th>a<th>b<tr><td>c<td>", "</table>", |page| page.spans(2, false));
                }
                6 => self.within("<blockquote>", "</blockquote>", |page| page.blocks(depth - 1)),
                7 => self.within("<ul><li>", "</ul>", |page| page.blocks(depth - 1)),
                _ => self.within("<ol start=9><li>", "</ol>", |page| page.blocks(depth - 1)),
            }
        }
    }

    fn within(&mut self, open: &str, close: &str, fill: impl FnOnce(&mut Self)) {
        self.html.push_str(open);
        self.text.push(' ');
        fill(self);
        self.html.push_str(close);
    }

    fn spans(&mut self, depth: usize, in_link: bool) {
        for _ in 0..self.random.usize(1..4) {
            match pick(&mut self.random, &["", "", "", "", "b", "i", "del", "code", "a", "br"]) {
                "br" => self.within("<br>", "", |_| {}),
                tag if tag.is_empty() || depth == 0 || (tag == "a" && in_link) => self.words(),
                tag => {
                    self.html.extend(["<", tag, if tag == "a" { " href='/a_(b'>" } else { ">" }]);
                    self.spans(depth - 1, in_link || tag == "a");
                    self.html.extend(["</", tag, ">"]);
                }
            }
        }
    }

    fn words(&mut self) {
        #[rustfmt::skip]
        const PIECES: &[&str] = &[
            " ", " ", " ", "\n", "tide", "a", "é", "港", "。", "1", "1.", "2)", "*", "**", "_", "__", "`", "```", "~", "~~", "[", "]",
            "(", ")", "[^", "]:", "!", "<", ">", "<b>", "&", "&amp;", "\\", "#", "-", "---", "+", "=", "|", ":", ".", "$",
        ];
        for _ in 0..self.random.usize(1..5) {
            let piece = pick(&mut self.random, PIECES);
            self.text.push_str(piece);
            self.html.push_str(&piece.replace('&', "&amp;").replace('<', "&lt;"));
        }
    }
}

/// Whether `read` is `source`, but for spaces that the writer added to keep delimiters apart.
fn reads_as(read: &str, source: &str) -> bool {
    let mut read = read.split_whitespace();
    let same_words = source.split_whitespace().all(|mut word| {
        while let Some(rest) = (!word.is_empty()).then(|| word.strip_prefix(read.next()?)).flatten() {
            word = rest;
        }
        word.is_empty()
    });
    same_words && read.next().is_none()
}

#[test]
fn parsing_the_markdown_gives_back_the_text() {
    let other = Style {
        setext_headings: true,
        bullet: '-',
        emphasis: '*',
        strong: '_',
        references: Some(References::Full),
        ..Style::default()
    };
    let mut faults = Vec::new();
    for seed in 0..ROUNDS {
        let page = Page::new(seed);
        let written = markdown(&page.html, if seed % 4 == 0 { other.clone() } else { Style::default() });
        if !reads_as(&parsed_text(&written), &page.text) {
            faults.push((page.html.len(), format!("seed {seed}: {:?} became {written:?}", page.html)));
        }
    }
    faults.sort();
    let shortest: Vec<_> = faults.iter().take(5).map(|(_, fault)| fault.as_str()).collect();
    assert!(faults.is_empty(), "{} pages differ:\n{}", faults.len(), shortest.join("\n"));
}

#[test]
fn ordinary_prose_has_no_escapes() {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "the", "tide,", "(high)", "[1]", "[sic]:", "snake_case", "a__b", "3 * 4", "a - b", "C#", "#7", "1.", "50%", "$5", "R&amp;D",
        "a &lt; b", "x &gt; 2", "~5", "wait!", "a|b", "C:\\tide", "it's", "https://example.com/a_b?c=d&amp;e", "<b>bold</b>",
        "<i>slanted</i>", "<a href=/a>a link</a>", "<code>*p</code>",
    ];
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let words: Vec<_> = (0..12).map(|_| pick(random, WORDS)).collect();
        let written = markdown(&format!("<p>So {}.", words.join(" ")), Style::default());
        assert!(!written.replace("C:\\t", "").contains('\\'), "{written}");
    }
}

#[test]
fn tag_soup_never_panics_or_leaks() {
    const TAGS: &str = "a b p div span pre code table tr td th thead ul ol li dl dt dd h1 h2 sup sub br img svg text math
        mfrac mi script style template slot noscript iframe details summary button input select blockquote del q ruby rt";
    const ATTRIBUTES: &str = "id=a href=#a class=a class=line class=katex class=math class=gutter class=view-lines
        class=price-monthly class=cents role=tab role=tablist role=tabpanel role=row role=grid role=heading aria-level=0
        aria-controls=b colspan=0 rowspan=99999999999 start=4294967295 reversed srcset=,é, srcdoc=<p>é type=math/tex
        shadowrootmode=open alt=é src=//[";
    const CSS: &str = ".a #a p * > + ~ , & :is( :has( :not( :checked ::before ) ( { { } } ; ; : @media @layer é \\ \" /*
        display: none flex color: #fff rgb( hsl( 1e99 -1e99px 0 50% var(--a) --a: clip-path: polygon( inset( font: !important";
    const TEXTS: &str = "é tide 1 $ $$ \\( \\) [1] Monthly Yearly \u{200D} \u{1F3F4}\u{E0067} &nbsp; * `";
    let [tags, attributes, css, texts] =
        [TAGS, ATTRIBUTES, CSS, TEXTS].map(|it| it.split_whitespace().collect::<Vec<_>>());
    for seed in 0..ROUNDS / 5 {
        let random = &mut Rng::with_seed(seed);
        let rules = |random: &mut Rng| (0..random.usize(..24)).map(|_| pick(random, &css)).collect::<String>();
        let mut html = format!("<div style='display:none!important'>HIDDEN</div><style>{}</style>", rules(random));
        for _ in 0..60 {
            html += &match random.usize(..8) {
                0..3 => {
                    format!("<{} {} {}>", pick(random, &tags), pick(random, &attributes), pick(random, &attributes))
                }
                3 => format!("<{} style='{}'>", pick(random, &tags), rules(random)),
                4 => format!("</{}>", pick(random, &tags)),
                _ => pick(random, &texts).to_owned(),
            };
        }
        let scope = if seed % 2 == 0 { Scope::WholePage } else { Scope::MainContent };
        assert!(!convert(&html, scope, Style::default()).contains("HIDDEN"), "{html}");
    }
}

#[test]
fn a_short_row_reaches_the_cell_above_it_within_a_bound() {
    let table = |size: usize| {
        let (wide, short) = ("<td>x".repeat(size), "<tr><td>z".repeat(size));
        markdown(&format!("<table><tr><th>a<th>b<tr>{wide}<td rowspan=0>y{short}"), Style::default())
    };
    assert_eq!(table(2), "| a | b | |\n| --- | --- | --- |\n| x | x | y |\n| z | | y |\n| z | | y |");
    let large = table(2_000);
    assert_eq!(large.matches("| z |").count(), 2_000);
    assert!(large.len() < 400_000, "{} bytes", large.len());
}

#[test]
fn a_link_is_repeated_on_its_lines_within_a_bound() {
    let link =
        |path: &str, lines| markdown(&format!("<a href=/{path}>{}</a>", "x<br>".repeat(lines)), Style::default());
    assert_eq!(link("a", 2), "[x](https://example.com/a)  \n[x](https://example.com/a)");
    let large = link(&"a".repeat(100_000), 500);
    assert_eq!((large.lines().count(), large.matches("[x](").count()), (500, 11));
}

/// Each page would take minutes if every part of it looked at all the others.
#[test]
fn many_siblings_take_linear_time() {
    let started = Instant::now();
    let rules = format!("<table><tr><th>a<th>b<tr><td>c<td>{}d", "<hr>".repeat(60_000));
    assert_eq!(markdown(&rules, Style::default()), "| a | b |\n| --- | --- |\n| c | d |");
    let marks = format!("<b>{}", "a <i>b</i> ".repeat(80_000));
    assert!(markdown(&marks, Style { plain: true, ..Style::default() }) == "a b ".repeat(80_000).trim_end());
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn block_styles() {
    let html = "<h2>Tides</h2><hr><ul><li><i>low</i><ul><li><b>high</b></ul></ul>";
    assert_eq!(markdown(html, Style::default()), "## Tides\n\n* * *\n\n*   _low_\n    *   **high**");
    let rule = "---".to_owned();
    let other = Style { setext_headings: true, rule, bullet: '+', emphasis: '*', strong: '_', ..Style::default() };
    assert_eq!(markdown(html, other), "Tides\n-----\n\n---\n\n+   *low*\n    +   __high__");
    assert_eq!(markdown(html, Style { plain: true, ..Style::default() }), "Tides\n\n- low\n  - high");
}

#[test]
fn link_styles() {
    let with = |links, references| {
        markdown("See <a href=/a>one</a> or <a href=//b.test>two</a>.", Style { links, references, ..Style::default() })
    };
    let numbered = "\n\n[1]: https://example.com/a\n[2]: https://b.test/";
    let named = "\n\n[one]: https://example.com/a\n[two]: https://b.test/";
    assert_eq!(with(Links::Whole, None), "See [one](https://example.com/a) or [two](https://b.test/).");
    assert_eq!(with(Links::Label, None), "See one or two.");
    assert_eq!(with(Links::None, None), "See or.");
    assert_eq!(with(Links::Numbered, None), "See 【1†one】 or 【2†two†b.test】.");
    assert_eq!(with(Links::Whole, Some(References::Full)), format!("See [one][1] or [two][2].{numbered}"));
    assert_eq!(with(Links::Whole, Some(References::Collapsed)), format!("See [one][] or [two][].{named}"));
    assert_eq!(with(Links::Whole, Some(References::Shortcut)), format!("See [one] or [two].{named}"));
}

#[test]
fn image_styles() {
    let html = "<img src=/a.png> <img src='data:image/png;base64,AA' alt=Map>";
    let with = |images, keep_data_urls| markdown(html, Style { images, keep_data_urls, ..Style::default() });
    assert_eq!(with(Images::Whole, false), "![Image 1](https://example.com/a.png) (Image 2: Map)");
    assert!(with(Images::Whole, true).ends_with("![Image 2: Map](data:image/png;base64,AA)"));
    assert_eq!(with(Images::Alt, false), "(Image 1: Map)");
    assert_eq!(with(Images::None, false), "");
}

#[test]
fn table_styles() {
    let with = |tables| markdown("<table><tr><th colspan=2>a<tr><td>b<td>&lt;c", Style { tables, ..Style::default() });
    assert_eq!(with(Tables::Pipes), "| a | |\n| --- | --- |\n| b | <c |");
    assert_eq!(with(Tables::Text), "a  \nb <c");
    assert_eq!(
        with(Tables::Html),
        "<table><tbody><tr><th colspan=\"2\">a</th></tr><tr><td>b</td><td>&lt;c</td></tr></tbody></table>"
    );
}
