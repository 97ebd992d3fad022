//! Whether a page is what was asked for, or something that stands in its way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::overlays::{is_consent_button, is_cookie_notice};
use super::screens::{self, Screen};
use super::{VisiblePage, challenge, paywall};
use crate::dom::Node;
use crate::markdown::address;
use crate::phrases::Phrase;
use crate::text::{pattern, words};

/// A page with more words than this, outside its menus, is never a login, consent or bot wall.
const MOST_WORDS_IN_A_LOGIN_PAGE: usize = 200;
const MOST_WORDS_IN_A_CONSENT_PAGE: usize = 400;
/// With its banner or its login form left out, a page this short has nothing of its own.
const FEWEST_OWN_WORDS: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Ok,
    /// Some of the page is known to be missing.
    Partial,
    /// The page asks for a login or a subscription.
    Login,
    /// The page asks for consent before it shows anything.
    Consent,
    /// The page is a not-found, error or maintenance screen.
    Unavailable,
    /// The page has no text.
    Empty,
}

pub struct Judgement {
    pub verdict: Verdict,
    pub is_bot_wall: bool,
    pub is_error_screen: bool,
}

pub fn judge(page: &VisiblePage) -> Judgement {
    let root = page.dom.root();
    let text = text_outside(root, is_menu);
    let size = words(&text).count();
    let is_picture = |node: Node| node.name() == "img" && address::image(node, &page.base).is_some();
    let is_blank = !root.has_text() && !root.descendants().any(is_picture);
    let is_short = size <= MOST_WORDS_IN_A_CONSENT_PAGE;
    let screen = is_short.then(|| screens::find(page, &text_outside(root, is_box))).flatten();
    let verdict = if is_short && asks_for_consent(page, &text, size) {
        Verdict::Consent
    } else if (size <= MOST_WORDS_IN_A_LOGIN_PAGE && asks_for_login(page, size)) || paywall::cuts_story(page) {
        Verdict::Login
    } else if screen.is_some() {
        Verdict::Unavailable
    } else if size <= 25 && is_unfinished(page, &text) {
        Verdict::Partial
    } else if is_blank {
        Verdict::Empty
    } else {
        Verdict::Ok
    };
    let is_bot_wall = verdict != Verdict::Login && challenge::is_shown(page.dom, &text, size);
    Judgement {
        verdict,
        is_bot_wall,
        is_error_screen: verdict == Verdict::Unavailable && screen == Some(Screen::Error),
    }
}

/// What stands around the words that are the page's own.
fn is_box(node: Node) -> bool {
    let is_page_head =
        || node.name() == "header" && !node.ancestors().any(|it| matches!(it.name(), "main" | "article"));
    let is_part = matches!(node.name(), "form" | "aside") || node.is_named(pattern!("(?i-u)sidebar|widget"));
    is_menu(node) || is_page_head() || (is_part && !matches!(node.name(), "html" | "body" | "main"))
}

fn is_menu(node: Node) -> bool {
    matches!(node.name(), "nav" | "footer") || matches!(node.role(), "navigation" | "contentinfo")
}

/// The start of the text outside some parts of the page, a line for each block: enough to tell a wall from a page.
fn text_outside(root: Node, is_left_out: fn(Node) -> bool) -> String {
    let mut text = String::new();
    let mut skip_until = 0;
    for node in root.descendants() {
        if node.id() >= skip_until && is_left_out(node) {
            skip_until = node.end();
        }
        if let Some(piece) = node.as_text().filter(|piece| node.id() >= skip_until && !piece.trim().is_empty()) {
            text.extend([&crate::text::one_line(piece), " "]);
        } else if node.layout().block && text.ends_with(' ') {
            text.push('\n');
        }
        if text.len() > 16 * MOST_WORDS_IN_A_CONSENT_PAGE {
            break;
        }
    }
    text
}

fn asks_for_login(page: &VisiblePage, size: usize) -> bool {
    let root = page.dom.root();
    let own_text = text_outside(root, is_box);
    let own_size = words(&own_text).count();
    let heading = root.find("h1").map(|it| it.text_up_to(80)).unwrap_or_default();
    let says_login = |title: &str| {
        let opening = pattern!(r" (?:to|or|[-|–·•/]) ").split(title).next().unwrap_or("");
        Phrase::Login.is(opening)
            || (page.has_password_field && words(opening).count() <= 5 && Phrase::Login.begins(opening))
    };
    let is_titled = says_login(&page.metadata.title) || says_login(&heading);
    let has_form = page.has_password_field || (size <= 60 && page.dom.all_elements().any(|it| it.name() == "form"));
    let only_introduces_form = own_size <= 20
        && (Phrase::Login.begins(&own_text)
            || pattern!("(?i-u)please (?:sign|log) ?in|password[ -]protected|enter (?:your|the) password")
                .is_match(&own_text));
    let is_demand =
        |line: &str| line.len() < 400 && line.split_inclusive(['.', '!']).any(|it| Phrase::MembersOnly.is_said_in(it));
    (own_text.lines().any(is_demand) && root.find("pre").is_none())
        || (is_titled && own_size <= if has_form { 100 } else { 20 })
        || (page.has_password_field && size <= 60 && (own_size < FEWEST_OWN_WORDS || only_introduces_form))
}

fn asks_for_consent(page: &VisiblePage, text: &str, size: usize) -> bool {
    let heading = page.dom.root().descendants().find(|it| it.heading_level().is_some()).map(|it| it.text_up_to(80));
    let is_titled = [text, &page.metadata.title]
        .into_iter()
        .chain(heading.as_deref())
        .any(|it| Phrase::ConsentTitle.begins(&it[..it.floor_char_boundary(100)]));
    let most_words = if heading.is_some() { 30 } else { 120 };
    let opens_with_request = size <= most_words && is_cookie_notice(&text[..text.floor_char_boundary(100)]);
    let is_answer = |node: Node| node.name() != "a" && is_consent_button(node);
    let has_answer =
        || page.dom.all_elements().any(|node| (node.name() == "input" || !node.is_removed()) && is_answer(node));
    // Accept or pay: the page says nothing at length but what it would do with a reader's data, and what it would cost.
    let is_aside_from_it =
        |line: &&str| words(line).count() > 20 && !Phrase::Privacy.is_in(line) && !Phrase::AdFree.is_in(line);
    let offers_choice = || Phrase::AdFree.is_said_in(text) && text.lines().filter(is_aside_from_it).count() <= 1;
    (has_answer() && Phrase::Privacy.is_in(text) && (is_titled || opens_with_request || offers_choice()))
        || (page.had_consent_banner && size < FEWEST_OWN_WORDS)
}

/// A shell that only says that it is loading, or whose scripts we did not run.
fn is_unfinished(page: &VisiblePage, text: &str) -> bool {
    let runs_script =
        |node: Node| node.name() == "script" && node.attr("type").is_none_or(|kind| !kind.contains("json"));
    let trails_off = |line: &str| line.trim_end().ends_with('…') || line.trim_end().ends_with("...");
    let is_waiting = Phrase::Loading.is(text)
        || text.lines().any(|line| trails_off(line) && Phrase::Loading.is_in(line))
        || Phrase::NeedsScript.is_in(text);
    (is_waiting || (text.is_empty() && !page.dom.is_rendered() && page.dom.root().find("img").is_none()))
        && page.dom.all_elements().any(runs_script)
}
