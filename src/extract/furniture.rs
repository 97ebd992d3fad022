//! Small controls that sit among the words: permalinks, edit links, copy buttons, gutters, icons and form fields.

use super::clutter::each_element;
use super::reveal::neighbour;
use crate::dom::{Dom, Node};
use crate::markdown;
use crate::text::{pattern, words};

pub fn remove(dom: &Dom) {
    let small_parts = pattern!(
        r"(?-u)(?:^|\s)(?:mw-editsection|headerlink|hash-link|viewcode-link|sr-only|visually-?hidden|screen-reader-text|material-(?:icons|symbols)[\w-]*|skip-link|copy-?(?:button|btn))(?:\s|$)"
    );
    let editor_parts = pattern!(r"(?-u)cm-gutters|margin-view-overlays|ace_gutter|CodeMirror-measure");
    let mut code_end = 0;
    each_element(dom, |node| {
        let is_furniture = match node.name() {
            "input" => !is_task_box(node),
            "select" | "rustdoc-toolbar" => true,
            "textarea" => !node.has_attr("readonly"),
            "a" => node.id() >= code_end && is_permalink(node),
            "button" => pattern!(r"(?i)^(?:cop(?:y|ied)\b|×|✕|x$)").is_match(&node.text_up_to(16)),
            "svg" => words(&node.text_up_to(16)).next().is_none(),
            "div" => node.is_named(editor_parts),
            _ => false,
        };
        let is_small_part =
            || node.end() - node.id() < 40 && node.is_named(small_parts) && node.heading_level() != Some(1);
        if is_furniture || is_small_part() {
            node.remove();
        } else if node.id() >= code_end && markdown::is_code_block(node) {
            code_end = node.end();
            remove_around_code(node);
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
        && matches!(&*link.text_up_to(8), "#" | "¶" | "§" | "🔗" | "↑" | "⚓" | "\u{F0C1}")
}

/// What the wrappers of a code block add to it: buttons, a column of line numbers and the name of the language.
fn remove_around_code(code: Node) {
    let is_wrapper = |node: &Node| matches!(node.name(), "div" | "figure") && node.children().nth(12).is_none();
    let wrappers = code.ancestors().take(3).take_while(is_wrapper).count();
    let language = markdown::code_language(code).unwrap_or_default();
    let is_prose = |node: Node| matches!(node.name(), "p" | "ul" | "ol" | "table") || node.heading_level().is_some();
    for inner in code.lineage().take(wrappers) {
        let beside = || inner.preceding().take(12).chain(inner.following().take(12)).filter(|it| it.is_element());
        if beside().any(is_prose) {
            return;
        }
        let neighbours = [neighbour(inner.preceding()), neighbour(inner.following())];
        neighbours.into_iter().flatten().filter(|it| counts_lines(*it)).for_each(Node::remove);
        let is_small = |part: &Node| part.end() - part.id() < 40 && part.find("pre").is_none();
        for part in beside().filter(is_small).flat_map(Node::descendants).filter(|it| it.is_element()) {
            let text = part.text_up_to(24).to_lowercase();
            let is_button = part.name() == "button" && !part.has_attr("aria-expanded");
            let is_label = text == language || matches!(&*text, "copy" | "copy code" | "copied" | "copied!");
            if part.role() != "tab" && (is_button || (is_label && !text.is_empty())) {
                part.remove();
            }
        }
    }
}

fn counts_lines(node: Node) -> bool {
    let texts = node.descendants().filter_map(Node::as_text).flat_map(str::split_whitespace);
    let numbers: Option<Vec<u32>> = texts.take(50).map(|word| word.parse().ok()).collect();
    numbers.is_some_and(|numbers| {
        let is_named = node.is_named(pattern!("(?i-u)line-?n|gutter"));
        let is_gutter = is_named || numbers.len() > 1;
        is_gutter
            && !numbers.is_empty()
            && (is_named || node.find("pre").is_none())
            && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
    })
}
