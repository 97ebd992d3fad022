//! Cookie banners and pop-ups.

use super::Removed;
use super::clutter::{each_element, text_size};
use crate::dom::{Dom, Node};
use crate::phrases::Phrase;
use crate::text::pattern;

/// Returns whether the page showed a banner.
pub fn remove(dom: &Dom, removed: &mut Removed) -> bool {
    let consent_names = pattern!(
        r"(?i-u)cookie|consent|gdpr|onetrust|didomi|usercentrics|truste(?:[-_]|\b)|osano|iubenda|qc-cmp|sp_message|cky-|cmplz|cmp-?(?:box|root|banner)|cc-(?:window|banner)"
    );
    let mut had_banner = false;
    let mut judged_until = 0;
    let mut dialogs = Vec::new();
    each_element(dom, |node| {
        let is_dialog =
            matches!(node.role(), "dialog" | "alertdialog") || node.has_attr("aria-modal") || node.name() == "dialog";
        let is_named = node.layout().block && node.is_named(consent_names);
        if node.id() < judged_until || !(is_dialog || is_named || node.layout().fixed) {
            return;
        }
        let is_page =
            |it: Node| matches!(it.name(), "body" | "html" | "main" | "article" | "pre") || it.role() == "main";
        if node.descendants().any(|it| is_page(it) || (it.name() == "h1" && !is_dialog)) {
            return;
        }
        judged_until = node.end();
        if is_banner(node, is_named, is_dialog) {
            had_banner |= !node.layout().collapsed;
            removed.take(node, "cookieBanner");
        } else if is_dialog {
            dialogs.push(node);
        }
    });
    // Some sites show the very thing that was asked for in a dialog.
    let page_size = if dialogs.is_empty() { 0 } else { text_size(dom.root()) };
    for dialog in dialogs.into_iter().filter(|dialog| text_size(*dialog) * 2 < page_size) {
        removed.take(dialog, "overlay");
    }
    had_banner
}

fn is_banner(node: Node, is_named: bool, is_dialog: bool) -> bool {
    let text = format!("{} {}", node.attr("aria-label").unwrap_or(""), node.text_up_to(4_000));
    let floats = is_dialog || node.layout().fixed;
    let in_content =
        !floats && node.ancestors().any(|it| matches!(it.name(), "main" | "article") || it.role() == "main");
    // In the flow of a page, a link that reads "Accept" may well lead to a page about that word.
    let is_section = !floats && is_section(node);
    let may_ask = is_cookie_notice(&text) || node.is_named(bar_names());
    let links_answer = floats || (may_ask && !in_content && !is_section);
    let is_answer = |control: Node| {
        is_consent_button(control)
            && (links_answer || !leads_away(control))
            && (!(in_content || is_section) || is_only_an_answer(&control.text_up_to(60)))
    };
    let asks = node.descendants().any(is_answer);
    if is_section && !(asks && may_ask) {
        return false;
    }
    let is_short = text.len() < 1_500;
    if !is_named {
        return asks && (is_dialog || is_short) && Phrase::Privacy.is_in(&text);
    }
    let has_control = || node.descendants().any(|it| matches!(it.name(), "button" | "iframe"));
    let is_bar = || node.is_named(bar_names()) && is_short;
    (asks && (!in_content || Phrase::Privacy.is_in(&text)))
        || (!in_content
            && is_cookie_notice(&text)
            && (floats
                || is_bar()
                || (is_short && has_control() && pattern!("(?i)cookie|куки|クッキー|쿠키").is_match(&text))))
        || (floats && !node.has_text() && has_control())
}

fn bar_names() -> &'static regex::Regex {
    pattern!("(?i-u)banner|notice|bar|popup")
}

/// "Accept all cookies" is an answer, but "Accept header" and "Allow list" only begin like one.
fn is_only_an_answer(label: &str) -> bool {
    let rest = pattern!(r"(?i)^(?:accept|allow|reject|agree|decline) (\w+)").captures(label);
    let usual = pattern!(
        "(?i)^(?:all|and|to|cookies?|selected|selection|only|necessary|essential|optional|non|additional|analytics)$"
    );
    rest.is_none_or(|rest| usual.is_match(&rest[1]))
}

fn leads_away(control: Node) -> bool {
    control.attr("href").is_some_and(|href| !matches!(href, "" | "#") && !href.starts_with("javascript:"))
        && control.role() != "button"
        && !control.is_named(pattern!("(?i-u)btn|button"))
}

/// Whether `node` is a heading, or opens with one of the same level as a block beside it does.
fn is_section(node: Node) -> bool {
    let level = |block: Node| {
        let first_text = block.descendants().take(40).find(|it| !it.is_element() && it.has_text())?;
        first_text.ancestors().take_while(|it| block.contains(*it)).find_map(Node::heading_level)
    };
    let is_peer = |it: Node| (it.name() == node.name() || it.heading_level().is_some()) && level(it) == level(node);
    let mut beside = node.preceding().take(12).chain(node.following().take(12));
    node.heading_level().is_some() || (level(node).is_some() && beside.any(is_peer))
}

/// The word alone is not enough: a bakery has cookies too.
pub fn is_cookie_notice(text: &str) -> bool {
    Phrase::CookieNotice.is_in(text)
}

pub fn is_consent_button(node: Node) -> bool {
    match node.name() {
        "input" => node.attr("value").is_some_and(|label| Phrase::Accept.begins(label)),
        name => {
            (matches!(name, "button" | "a") || node.role() == "button") && Phrase::Accept.begins(&node.text_up_to(40))
        }
    }
}
