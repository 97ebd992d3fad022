//! What was read, and whether the model's quotes are in it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::browser::session::Files;
use crate::reader::Target;
use crate::text::{one_line, pattern, shortened};
use crate::tools::PageExcerpt;

const MAX_CITATIONS: usize = 100;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub url: String,
    pub title: String,
    /// When the page was loaded, which for a cached one is before the run.
    pub fetched_at: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Citation {
    /// As the answer refers to it.
    pub number: u32,
    pub url: String,
    pub quote: String,
    /// Whether the quote is in what was read from that URL. It says nothing of whether it supports the claim.
    pub verified: bool,
}

#[derive(Default)]
pub struct PagesRead(Vec<PageExcerpt>);

impl PagesRead {
    /// Files that the model wrote do not count as sources, since it could put any quote in them.
    pub fn add(&mut self, seen: Vec<PageExcerpt>) {
        let is_web = |seen: &PageExcerpt| {
            seen.urls.first().and_then(|url| Target::parse(url).ok()).is_some_and(|it| !Files::holds(&it.url))
        };
        let now = format!("{:.3}", jiff::Timestamp::now());
        self.0.extend(
            seen.into_iter()
                .filter(is_web)
                .map(|seen| PageExcerpt { fetched_at: seen.fetched_at.or(Some(now.clone())), ..seen }),
        );
    }

    fn first_of_each(&self) -> impl Iterator<Item = &PageExcerpt> {
        let mut listed = std::collections::HashSet::new();
        self.0.iter().filter(move |seen| listed.insert(page_of(&seen.urls[0])))
    }

    pub fn sources(&self) -> Vec<Source> {
        let source = |seen: &PageExcerpt| Source {
            url: seen.urls[0].clone(),
            title: seen.title.clone(),
            fetched_at: seen.fetched_at.clone().unwrap_or_default(),
        };
        self.first_of_each().map(source).collect()
    }

    /// A line for each page, with how it begins.
    pub fn digest(&self) -> Vec<String> {
        self.first_of_each()
            .map(|seen| format!("- {}: {}", seen.urls[0], shortened(&one_line(&without_markup(&seen.text)), 400)))
            .collect()
    }

    fn hold(&self, url: &str, quote: &str) -> bool {
        let (page, quote) = (page_of(url), terms(&without_markup(quote)));
        let mut texts = self.0.iter().filter(|seen| page.is_some() && seen.urls.iter().any(|url| page_of(url) == page));
        !quote.trim().is_empty()
            && texts.any(|seen| {
                [without_markup(&seen.text), seen.text.clone()].iter().any(|text| terms(text).contains(&quote))
            })
    }

    /// The reply without its closing list of sources, and that list, checked.
    pub fn cite(&self, reply: &str) -> (String, Vec<Citation>) {
        let entry = pattern!(
            r#"(?m)^[ \t>*-]*\[(\d{1,6})\]:?[ \t]*(?:\[[^\]\n]*\]\((https?://\S+)\)|<?(https?://[^\s<>"“]+)>?)[ \t:,–—-]*(?:["“„«「](.*)["”“»」])?[ \t.]*\r?$"#
        );
        let citations = entry.captures_iter(reply).take(MAX_CITATIONS).map(|found| {
            let text = |group| found.get(group).map_or("", |part| part.as_str());
            let (url, quote) =
                ([text(2), text(3)].concat().trim_end_matches([':', ',']).to_owned(), text(4).replace("\\\"", "\""));
            Citation { number: text(1).parse().unwrap_or(0), verified: self.hold(&url, &quote), url, quote }
        });
        let citations: Vec<Citation> = citations.collect();
        let body = entry.replacen(reply, MAX_CITATIONS, "");
        let list_heading = pattern!(r"(?i)\n[\s#*_-]*(?:sources?|references|citations)[\s:*_]*$");
        let body = if citations.is_empty() { body.clone() } else { list_heading.replace(&body, "") };
        (if body.trim().is_empty() { reply } else { body.trim() }.to_owned(), citations)
    }
}

fn page_of(url: &str) -> Option<String> {
    Some(Target::parse(url).ok()?.page().url.as_str().trim_end_matches('/').to_owned())
}

/// Without link targets.
fn without_markup(text: &str) -> String {
    pattern!(r"\]\((?:\\.|[^()\\\n]|\([^()\n]*\))*\)|<br>").replace_all(text, " ").into_owned()
}

/// Words, whole numbers and the signs that change their meaning. Case, spacing and other punctuation do not count.
fn terms(text: &str) -> String {
    let term = pattern!(
        r"(?:\B[-−])?\d+(?:[.,]\d+)*|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{L}\p{M}--\p{Han}--\p{Hiragana}--\p{Katakana}--\p{Thai}]+|[\p{Sc}%]"
    );
    term.find_iter(text).fold(" ".to_owned(), |terms, term| terms + &term.as_str().to_lowercase() + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages_read() -> PagesRead {
        let seen = |url: &str, text: &str| PageExcerpt {
            urls: vec![url.into()],
            title: String::new(),
            text: text.into(),
            fetched_at: None,
        };
        let mut pages_read = PagesRead::default();
        pages_read.add(vec![
            seen("https://a.com/p", "The **Pro** plan [costs](https://a.com/x_(y)) $19.99 a\nmonth, at -5%.\n\n| Team | €49 |\n\n図書室は二階です。"),
            seen("https://a.com/live", "Read\nthe terms\nfirst."),
            seen(&Files::url("made-up.html"), "Anything at all"),
        ]);
        pages_read
    }

    #[test]
    fn a_quote_is_verified_only_where_it_was_read() {
        let cases = [
            ("https://a.com/p#plans", "The Pro plan costs $19.99 a month", true),
            ("https://a.com/p/", "Team €49", true),
            ("https://a.com/p", "二階です", true),
            ("https://a.com/live", "Read the terms first.", true),
            ("https://a.com/p", "costs $19", false),
            ("https://a.com/p", "Team $49", false),
            ("https://a.com/p", "at 5%", false),
            ("https://a.com/p", "- never costs $19.99", false),
            ("https://a.com/p", "The Pro plan … a month", false),
            ("https://a.com/p", "…", false),
            ("https://a.com/live", "Team €49", false),
            (&Files::url("made-up.html"), "Anything at all", false),
        ];
        for (url, quote, expected) in cases {
            assert_eq!(pages_read().hold(url, quote), expected, "{quote}");
        }
    }

    #[test]
    fn the_list_is_read_as_models_write_it() {
        let reply = "It is $19.99 [1].\n[2] is another matter.\n\n**Sources:**\n- [1] <https://a.com/p> — “costs $19.99”\n[2]: [Live](https://a.com/live) \"Read \\\"the terms\\\"\"\n[3] https://b.com";
        let (answer, citations) = pages_read().cite(reply);
        assert_eq!(answer, "It is $19.99 [1].\n[2] is another matter.");
        let brief: Vec<_> = citations.iter().map(|it| (it.number, &*it.url, it.verified)).collect();
        assert_eq!(brief, [(1, "https://a.com/p", true), (2, "https://a.com/live", true), (3, "https://b.com", false)]);
    }
}
