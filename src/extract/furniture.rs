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
            "button" => is_copy_button(node) || pattern!(r"(?i)^(?:×|✕|x$)").is_match(&node.text_up_to(16)),
            "svg" => words(&node.text_up_to(16)).next().is_none(),
            "div" => node.is_named(editor_parts),
            _ => false,
        };
        let is_small_part = || {
            // The id of a section is made from its heading, which may be "Copy button".
            let is_section =
                || node.attr("id").is_some_and(|id| small_parts.is_match(id)) && node.descendants().any(is_heading);
            node.end() - node.id() < 40
                && node.is_named(small_parts)
                && node.heading_level() != Some(1)
                && !is_section()
        };
        if is_furniture || is_small_part() {
            node.remove();
        } else if node.id() >= code_end && markdown::is_code_block(node) {
            code_end = node.end();
            remove_around_code(node);
        }
    });
}

fn is_heading(node: Node) -> bool {
    node.heading_level().is_some() || node.role() == "heading" || matches!(node.name(), "summary" | "dt")
}

/// Whether these are all the words of a control that copies, and not a phrase that begins like one.
fn is_copy_label(label: &str) -> bool {
    pattern!(
        r"(?i)^(?:cop(?:y|ied)(?: (?:the|this|to|as|for|all|code|link|url|text|page|snippet|command|source|contents?|output|prompt|markdown|html|json|clipboard|llms?))*[^\w:…]*)+$"
    )
    .is_match(label)
}

/// The header of a fold or a tab, whose words are the heading of what it shows.
fn opens_content(button: Node) -> bool {
    let is_wired =
        ["aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle"].iter().any(|it| button.has_attr(it));
    let is_whole_heading = |heading: Node| is_heading(heading) && heading.text_up_to(80) == button.text_up_to(80);
    let is_tip = button.attributes().any(|(name, value)| name == "aria-haspopup" || value == "tooltip");
    (is_wired && !is_tip)
        || button.role() == "tab"
        || button.is_named(pattern!("(?i-u)accordion|collaps"))
        || button.ancestors().take(2).any(is_whole_heading)
        || button.descendants().take(12).any(is_heading)
}

fn is_copy_button(button: Node) -> bool {
    let label = button.text_up_to(60);
    let is_marked = || {
        let names = pattern!("(?i-u)copy|clipboard");
        button
            .attributes()
            .any(|(name, value)| names.is_match(if matches!(name, "class" | "id") { value } else { name }))
    };
    pattern!("(?i-u)^cop(?:y|ied)").is_match(&label) && (is_copy_label(&label) || is_marked()) && !opens_content(button)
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
        neighbours.into_iter().flatten().filter(|it| markdown::is_gutter_of(*it, code)).for_each(Node::remove);
        let is_small = |part: &Node| part.end() - part.id() < 40 && part.find("pre").is_none();
        for bar in beside().filter(is_small) {
            let is_own = |part: &Node| {
                let mut around = part.lineage().take_while(|it| bar.contains(*it));
                !around.any(|it| is_heading(it) || opens_content(it) || is_in_sentence(it))
                    && !part.descendants().any(|it| is_heading(it) || opens_content(it))
            };
            let parts = bar.descendants().filter(|it| it.is_element() && is_code_control(*it, &language));
            parts.filter(is_own).for_each(Node::remove);
        }
    }
}

fn is_code_control(part: Node, language: &str) -> bool {
    let text = part.text_up_to(40).to_lowercase();
    let is_tool = part.name() == "button" && words(&text).count() <= 3 && !text.starts_with("copy ");
    is_tool || is_copy_label(&text) || (text == language && !text.is_empty())
}

fn is_in_sentence(node: Node) -> bool {
    let mut beside = node.preceding().take(1).chain(node.following().take(1));
    node.name() != "button" && !node.layout().block && beside.any(|it| !it.is_element() && it.has_text())
}
