//! Cookie banners and pop-ups.

use super::Removed;
use super::clutter::{each_element, text_size};
use crate::dom::{Dom, Node};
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
    let subject = pattern!(r"(?i)cookie|consent|einwillig|datenschutz|куки|クッキー|쿠키|partners|privacy");
    let text = format!("{} {}", node.attr("aria-label").unwrap_or(""), node.text_up_to(4_000));
    let asks = node.descendants().any(is_consent_button);
    let floats = is_dialog || node.layout().fixed;
    let in_content = !floats && node.ancestors().any(|it| matches!(it.name(), "main" | "article"));
    let is_short = text.len() < 1_500;
    if !is_named {
        return asks && (is_dialog || is_short) && subject.is_match(&text);
    }
    let has_control = || node.descendants().any(|it| matches!(it.name(), "button" | "iframe"));
    let is_bar = || node.is_named(pattern!("(?i-u)banner|notice|bar|popup")) && is_short;
    (asks && (!in_content || subject.is_match(&text)))
        || (!in_content
            && is_cookie_notice(&text)
            && (floats || is_bar() || (has_control() && pattern!("(?i)cookie|куки|クッキー|쿠키").is_match(&text))))
        || (floats && !node.has_text() && has_control())
}

/// The word alone is not enough: a bakery has cookies too.
pub fn is_cookie_notice(text: &str) -> bool {
    let notice = pattern!(
        r"(?i)(?:\bus(?:e|es|ing)|\bof|verwende[nt]|nutz(?:t|en)|utili[sz]\w+|gebruik\w*)(?: \w+){0,2} cookies|cookies? (?:policy|settings|preferences|notice)|consent"
    );
    notice.is_match(text)
}

pub fn is_consent_button(node: Node) -> bool {
    let answers = pattern!(
        r"(?i)^(?:yes,? )?(?:i )?(?:(?:accept|agree|allow|consent|reject|refuse|decline|got it|ok|okay|understand|alle|alles|tout)\b|accepte[rn]|akzeptier|zustimm|einverstanden|ablehn|j.accepte|acept|accett|aceit|akkoord|godkänn|принять|同意|接受|동의)"
    );
    match node.name() {
        "input" => node.attr("value").is_some_and(|label| answers.is_match(label)),
        name => (matches!(name, "button" | "a") || node.role() == "button") && answers.is_match(&node.text_up_to(40)),
    }
}
