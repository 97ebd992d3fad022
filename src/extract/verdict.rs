//! Whether a page is what was asked for, or something that stands in its way.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::overlays::{is_consent_button, is_cookie_notice};
use super::{VisiblePage, challenge};
use crate::dom::Node;
use crate::markdown::address;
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
pub fn judge(page: &VisiblePage) -> (Verdict, bool) {
    let root = page.dom.root();
    let text = text_outside(root, is_menu);
    let size = words(&text).count();
    let is_picture = |node: Node| node.name() == "img" && address::image(node, &page.base).is_some();
    let is_blank = !root.has_text() && !root.descendants().any(is_picture);
    let verdict = if size <= MOST_WORDS_IN_A_CONSENT_PAGE && asks_for_consent(page, &text, size) {
        Verdict::Consent
    } else if size <= MOST_WORDS_IN_A_LOGIN_PAGE && asks_for_login(page, size) {
        Verdict::Login
    } else if size <= 25 && is_unfinished(page, &text) {
        Verdict::Partial
    } else if is_blank {
        Verdict::Empty
    } else {
        Verdict::Ok
    };
    (verdict, verdict != Verdict::Login && challenge::is_shown(page.dom, &text, size))
}

fn is_menu(node: Node) -> bool {
    matches!(node.name(), "nav" | "footer") || matches!(node.role(), "navigation" | "contentinfo")
}

/// The start of the text outside some parts of the page: enough to tell a wall from a page.
fn text_outside(root: Node, is_left_out: fn(Node) -> bool) -> String {
    let mut text = String::new();
    let mut skip_until = 0;
    for node in root.descendants() {
        if node.id() >= skip_until && is_left_out(node) {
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

fn asks_for_login(page: &VisiblePage, size: usize) -> bool {
    let demands = pattern!(
        r"(?i)(?:(?:sign|log) ?(?:in|up)|subscribe(?: now)?|register|create an? (?:free )?account)(?: or \w+(?: \w+){0,3})? to (?:continue(?: reading| to \w+| ?[.!]| $)|keep reading|(?:view|read|see|access|unlock) (?:this|the (?:full|rest)))|(?:must|need to) (?:be (?:logged|signed)|log|sign) ?in to (?:view|read|see|access|continue)|^(?:login|authentication) required|(?:article|content|page|post|story) is (?:only (?:available )?(?:to|for)|reserved for|for) (?:\w+ )?(?:subscribers|members)"
    );
    let titles = pattern!(
        r"(?i)^(?:(?:please|member|customer|account|user) )?(?:(?:sign|log)[ -]?(?:in|on)|welcome back|anmeld\w+|connexion|se connecter|iniciar sesión|accedi|entrar|inloggen|вход|войти|ログイン|登录|로그인)(?:\W*$| to | [-|–·•/] | or )"
    );
    let root = page.dom.root();
    let is_box = |node: Node| {
        is_menu(node)
            || matches!(node.name(), "form" | "aside" | "header")
            || node.is_named(pattern!("(?i-u)sidebar|widget"))
    };
    let own_text = text_outside(root, is_box);
    let own_size = words(&own_text).count();
    let heading = root.find("h1").map(|it| it.text_up_to(80)).unwrap_or_default();
    let is_titled = titles.is_match(&page.metadata.title) || titles.is_match(&heading);
    let has_form = page.has_password_field || (size <= 60 && page.dom.all_elements().any(|it| it.name() == "form"));
    let only_introduces_form = own_size <= 20
        && pattern!("(?i)please (?:sign|log) ?in|password.protected|enter (?:your|the) password").is_match(&own_text);
    demands.is_match(&own_text)
        || (is_titled && own_size <= if has_form { 100 } else { 20 })
        || (page.has_password_field && size <= 60 && (own_size < FEWEST_OWN_WORDS || only_introduces_form))
}

fn asks_for_consent(page: &VisiblePage, text: &str, size: usize) -> bool {
    let headline = pattern!(
        r"(?i)^(?:before you continue|we (?:value|care about|respect) your privacy|your privacy|cookie consent|bevor sie|avant d.accéder|avant de continuer|antes de (?:ir|continuar))"
    );
    let heading = page.dom.root().descendants().find(|it| it.heading_level().is_some()).map(|it| it.text_up_to(80));
    let is_titled = [text, &page.metadata.title].into_iter().chain(heading.as_deref()).any(|it| headline.is_match(it));
    let most_words = if heading.is_some() { 30 } else { 120 };
    let opens_with_request = size <= most_words && is_cookie_notice(&text[..text.floor_char_boundary(100)]);
    let is_answer = |node: Node| node.name() != "a" && is_consent_button(node);
    let is_only_a_request = (is_titled || opens_with_request)
        && pattern!("(?i)cookies|consent").is_match(text)
        && page.dom.all_elements().any(|node| (node.name() == "input" || !node.is_removed()) && is_answer(node));
    is_only_a_request || (page.had_consent_banner && size < FEWEST_OWN_WORDS)
}

/// A shell that only says that it is loading, or whose scripts we did not run.
fn is_unfinished(page: &VisiblePage, text: &str) -> bool {
    let runs_script =
        |node: Node| node.name() == "script" && node.attr("type").is_none_or(|kind| !kind.contains("json"));
    let is_waiting = pattern!(
        r"(?i)\bloading(?: \w+){0,2} ?(?:…|\.\.\.)|^\W*(?:loading|please wait)\W*$|(?:enable|requires) javascript"
    )
    .is_match(text);
    (is_waiting || (text.is_empty() && !page.dom.is_rendered() && page.dom.root().find("img").is_none()))
        && page.dom.all_elements().any(runs_script)
}
