//! Whether a page is what was asked for, or something that stands in its way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Visible;
use super::clutter::is_consent_button;
use crate::dom::Node;
use crate::text::{pattern, words};

/// A wall has little to say. A page with more words than this, outside its menus, is never one.
const MOST_WORDS_IN_A_WALL: usize = 130;
const MOST_WORDS_IN_A_CONSENT_PAGE: usize = 400;
/// With a banner gone, a page this short had nothing behind it.
const FEWEST_WORDS_BEHIND_A_BANNER: usize = 15;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Ok,
    /// The page was still waiting for its content.
    Partial,
    /// The page asks for a login or a subscription.
    Login,
    /// The page asks for consent before it shows anything.
    Consent,
    /// The page has no text.
    Empty,
}

/// The verdict, and whether the page is a bot wall.
pub fn judge(page: &Visible) -> (Verdict, bool) {
    let text = own_text(page.dom.root());
    let size = words(&text).count();
    let is_short = size <= MOST_WORDS_IN_A_WALL;
    let title = &page.metadata.title;
    let verdict = if size <= MOST_WORDS_IN_A_CONSENT_PAGE && asks_for_consent(page, &text, size) {
        Verdict::Consent
    } else if is_short && asks_for_login(page, &text) {
        Verdict::Login
    } else if size <= 25 && is_unfinished(page, &text) {
        Verdict::Partial
    } else if !page.dom.root().has_text() && !page.dom.root().descendants().any(|it| it.name() == "img") {
        Verdict::Empty
    } else {
        Verdict::Ok
    };
    (verdict, is_short && is_challenge(page, &format!("{title}. {text}"), size))
}

/// The start of the text outside menus and footers: enough to tell a wall from a page.
fn own_text(root: Node) -> String {
    let mut text = String::new();
    let mut skip_until = 0;
    for node in root.descendants() {
        if node.id() >= skip_until && (matches!(node.name(), "nav" | "footer") || node.role() == "navigation") {
            skip_until = node.end();
        }
        if let Some(piece) = node.as_text().filter(|piece| node.id() >= skip_until && !piece.trim().is_empty()) {
            text.extend([&crate::text::one_line(piece), " "]);
        }
        if text.len() > 16 * MOST_WORDS_IN_A_CONSENT_PAGE {
            break;
        }
    }
    text
}

fn is_challenge(page: &Visible, text: &str, size: usize) -> bool {
    let demands = pattern!(
        r"(?i)^(?:just a moment|attention required|access denied|access to this page has been denied|pardon our interruption|robot check|are you a (?:robot|human)|security check|human verification|bot verification|ddos-guard|vercel security checkpoint)\W*\.|checking (?:your browser|if the site connection)|(?:verify|verifying|confirm|prove) (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot|bot)|mak(?:e|ing) sure you.re not a (?:ro)?bot|enable javascript and cookies to continue|unusual traffic from your|press (?:&|and) hold|you have been blocked|incapsula incident|(?:complete|solve) the (?:security check|captcha)|(?:enter|type) the characters you see|please enable js and disable any ad ?blocker"
    );
    let vendors = pattern!(
        r"(?i-u)captcha-delivery\.com|/cdn-cgi/challenge-platform/h/|_Incapsula_Resource|px-captcha|awswaf\.com|\bchallenge-(?:form|running|stage)\b"
    );
    let widgets = pattern!(r"(?i-u)\b(?:g-recaptcha|h-captcha|cf-turnstile)\b");
    let has = |marks: &regex::Regex| {
        page.dom
            .all_elements()
            .any(|node| node.is_named(marks) || node.attr("src").is_some_and(|src| marks.is_match(src)))
    };
    // A contact or login form may carry a CAPTCHA too, but it asks for something else as well.
    let has_fields = || {
        let is_field =
            |node: Node| node.name() == "textarea" || matches!(node.attr("type"), Some("email" | "password"));
        page.dom.all_elements().any(is_field)
    };
    let is_writing = page.dom.root().descendants().any(|node| matches!(node.name(), "article" | "pre")) && size > 40;
    !is_writing && !has_fields() && (demands.is_match(text) || (size <= 40 && (has(vendors) || has(widgets))))
}

fn asks_for_login(page: &Visible, text: &str) -> bool {
    let demands = pattern!(
        r"(?i)(?:sign|log) ?in (?:or \w+(?: \w+)? )?to (?:continue|view|read|see|access)|(?:must|need to) (?:be logged|be signed|log|sign) in|(?:login|authentication) required|subscribe to (?:continue|read|keep)|(?:only (?:available )?(?:to|for)|reserved for) (?:subscribers|members)"
    );
    let has_prose = || page.dom.root().descendants().filter_map(Node::as_text).any(|it| words(it).nth(25).is_some());
    demands.is_match(text) || (page.has_password_field && !has_prose())
}

fn asks_for_consent(page: &Visible, text: &str, size: usize) -> bool {
    let headline = pattern!(
        r"(?i)^(?:before you continue|we value your privacy|your privacy|bevor sie|avant d.accéder|antes de (?:ir|continuar))"
    );
    let is_only_a_request = (headline.is_match(text) || headline.is_match(&page.metadata.title) || size <= 60)
        && pattern!("(?i)cookies|consent").is_match(text)
        && page.dom.root().descendants().any(|node| node.name() == "button" && is_consent_button(node));
    is_only_a_request || (page.had_consent_banner && size < FEWEST_WORDS_BEHIND_A_BANNER)
}

/// A shell that only says that it is loading, or whose scripts we did not run.
fn is_unfinished(page: &Visible, text: &str) -> bool {
    let runs_script =
        |node: Node| node.name() == "script" && node.attr("type").is_none_or(|kind| !kind.contains("json"));
    let is_waiting = pattern!(
        r"(?i)\bloading(?: \w+){0,2} ?(?:…|\.\.\.)|^\W*(?:loading|please wait)\W*$|(?:enable|requires) javascript"
    )
    .is_match(text);
    (is_waiting || (text.is_empty() && !page.dom.is_rendered())) && page.dom.all_elements().any(runs_script)
}
