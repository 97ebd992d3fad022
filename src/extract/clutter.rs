//! Parts of a page that are never its content, whichever scope was asked for.

use super::{Options, Removed};
use crate::dom::{Dom, Node};
use crate::markdown::{self, address};
use crate::text::{pattern, words};

/// Calls `visit` on each remaining element, but does not enter formulas: their insides follow rules of their own.
fn each_element<'a>(dom: &'a Dom, mut visit: impl FnMut(Node<'a>)) {
    let mut formula_end = 0;
    for node in dom.root().descendants().filter(|node| node.is_element()) {
        if node.id() < formula_end {
            continue;
        }
        if markdown::is_formula(node) {
            formula_end = node.end();
        } else {
            visit(node);
        }
    }
}

/// Removes what a browser never draws as text.
pub fn remove_unseen(dom: &Dom, options: &Options, removed: &mut Removed) {
    let mut fallbacks = Vec::new();
    each_element(dom, |node| match node.name() {
        "head" | "script" | "style" | "title" | "template" | "noembed" | "noframes" | "datalist" | "desc" | "defs"
        | "symbol" | "metadata" | "map" | "canvas" | "link" | "meta" => node.remove(),
        "iframe" if options.skip_frames => node.children().for_each(Node::remove),
        "video" | "audio" | "object" => {
            node.children().filter(|child| child.name() != "source").for_each(Node::remove);
        }
        "noscript" => fallbacks.push(node),
        _ if markdown::repeats_formula(node) => node.remove(),
        _ => {}
    });

    let size = |node: Node| node.descendants().filter_map(Node::as_text).map(|text| text.trim().len()).sum::<usize>();
    let fallback_size: usize = fallbacks.iter().map(|node| size(*node)).sum();
    // Some sites put the whole page in `<noscript>` for clients that run no scripts, which is what we are here.
    if !dom.is_rendered() && fallback_size > 400 && fallback_size * 4 > size(dom.root()) * 3 {
        return;
    }
    for fallback in fallbacks {
        let stand_in = fallback
            .preceding()
            .take(3)
            .chain(fallback.following().take(2))
            .filter_map(|it| it.descendants().take(6).find(|it| it.name() == "img"))
            .next();
        match (fallback.find("img"), stand_in) {
            (Some(_), Some(image)) if address::real_source(image).is_some() => fallback.remove(),
            (Some(_), _) if !fallback.has_text() => stand_in.into_iter().for_each(Node::remove),
            _ => removed.take(fallback, "notDisplayed"),
        }
    }
}

/// Removes cookie banners and pop-ups. Returns whether there was a banner.
pub fn remove_overlays(dom: &Dom, removed: &mut Removed) -> bool {
    let consent_names = pattern!(
        r"(?i-u)cookie|consent|gdpr|onetrust|didomi|usercentrics|truste|osano|iubenda|qc-cmp|sp_message|cky-|cmplz|\bcmp\b|cc-window"
    );
    let consent_words = pattern!(r"(?i)cookie|consent|einwillig|datenschutz|куки|クッキー|쿠키|partners|privacy");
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
        let text = node.text_up_to(4_000);
        let asks = node.descendants().any(is_consent_button);
        let in_content =
            !is_dialog && !node.layout().fixed && node.ancestors().any(|it| matches!(it.name(), "main" | "article"));
        let has_button = node.descendants().any(|it| it.name() == "button" || it.name() == "iframe");
        let is_banner = match (
            is_named,
            consent_words.is_match(&text) || node.attr("aria-label").is_some_and(|it| consent_words.is_match(it)),
        ) {
            (true, true) => asks || (has_button && !in_content),
            (true, false) => asks && !in_content,
            (false, mentions) => mentions && asks && (is_dialog || text.len() < 1_500),
        };
        if is_banner {
            had_banner |= !node.layout().collapsed;
            removed.take(node, "cookieBanner");
        } else if is_dialog {
            dialogs.push(node);
        }
    });
    // Some sites show the very thing that was asked for in a dialog.
    let size = |node: Node| node.descendants().filter_map(Node::as_text).map(|text| text.trim().len()).sum::<usize>();
    let page_size = if dialogs.is_empty() { 0 } else { size(dom.root()) };
    for dialog in dialogs.into_iter().filter(|dialog| size(*dialog) * 2 < page_size) {
        removed.take(dialog, "overlay");
    }
    had_banner
}

pub fn is_consent_button(node: Node) -> bool {
    let answers = pattern!(
        r"(?i)^(?:i )?(?:accept|agree|allow|reject|refuse|decline|got it|ok\b|alle? |akzeptier|zustimm|ablehn|tout |j.accepte|acept|accett|aceit|akkoord|godkänn|принять|同意|接受|동의)"
    );
    (matches!(node.name(), "button" | "a") || node.role() == "button") && answers.is_match(&node.text_up_to(40))
}

/// Removes small controls that sit among the words: permalinks, edit links, copy buttons, icons and form fields.
pub fn remove_furniture(dom: &Dom) {
    each_element(dom, |node| {
        let is_furniture = match node.name() {
            "input" => !is_task_box(node),
            "select" => true,
            "textarea" => !node.has_attr("readonly"),
            "a" => is_permalink(node),
            "button" => is_beside_code(node) || pattern!("(?i)^(?:copy|copied|×|✕|x$)").is_match(&node.text_up_to(16)),
            "svg" => words(&node.text_up_to(16)).next().is_none(),
            _ => false,
        };
        let names = pattern!(
            r"(?-u)(?:^|\s)(?:mw-editsection|headerlink|hash-link|sr-only|visually-?hidden|screen-reader-text|material-(?:icons|symbols)[\w-]*|skip-link)(?:\s|$)"
        );
        if is_furniture || (node.is_named(names) && node.end() - node.id() < 40 && node.heading_level() != Some(1)) {
            node.remove();
        }
    });
}

fn is_task_box(input: Node) -> bool {
    input.attr("type") == Some("checkbox")
        && input.has_attr("disabled")
        && input.ancestors().take(2).any(|it| it.name() == "li")
}

/// A link to the heading that it sits in keeps its words; only a bare sign goes.
fn is_permalink(link: Node) -> bool {
    link.attr("href").is_some_and(|href| href.contains('#'))
        && matches!(&*link.text_up_to(8), "#" | "¶" | "§" | "🔗" | "↑" | "⚓")
}

fn is_beside_code(button: Node) -> bool {
    let holds_code = |wrapper: Node| wrapper.child_elements().take(4).any(|child| child.name() == "pre");
    let opens_something = button.has_attr("aria-expanded") || button.role() == "tab";
    let is_wrapper = |node: &Node| node.name() == "div" && node.child_elements().nth(3).is_none();
    !opens_something && button.ancestors().take(3).take_while(is_wrapper).any(holds_code)
}
