//! The TeX that a page keeps in the attributes of a formula or of its wrappers.

use percent_encoding::percent_decode_str;

use super::is_formula;
use crate::dom::Node;
use crate::text::pattern;

const MOST_WRAPPERS: usize = 4;
const MOST_SIBLINGS: usize = 8;

/// TeX in an attribute whose name says that it holds a formula's source.
pub fn declared(formula: Node) -> Option<String> {
    let is_source = |(name, value): &(&str, &str)| {
        let is_flag = pattern!(r"(?i-u)^\s*(?:true|false|inline|block|display|)\s*$").is_match(value);
        let names_tex = pattern!("^(?:alttext|data-(?:.*-)?(?:la|ka)?tex(?:-(?:source|src|code))?)$").is_match(name);
        // These names are also given to ids and numbers.
        let names_formula = pattern!(r"^data-(?:.*-)?(?:math|formula|expr|expression|equation)\b").is_match(name);
        !is_flag && (names_tex || (names_formula && (looks_like_tex(value) || is_subscripted(value))))
    };
    attributes(formula).find(is_source).map(|(_, value)| decoded(value))
}

/// TeX in an attribute that may hold anything, such as `title`.
pub fn incidental(formula: Node) -> Option<String> {
    let is_text = |name: &str| matches!(name, "title" | "aria-label" | "alt") || name.starts_with("data-");
    attributes(formula).find(|(name, value)| is_text(name) && looks_like_tex(value)).map(|(_, value)| decoded(value))
}

fn looks_like_tex(value: &str) -> bool {
    let is_data = pattern!(r#"^\s*(?:\{"|\["|<[a-z])|://"#).is_match(value);
    let is_algebra = || pattern!(r"[\^=+]|_\{").is_match(value) && !pattern!(r"\p{L}{4}").is_match(value);
    !is_data && (pattern!(r"(?:\\|%5C)[A-Za-z]").is_match(value) || is_algebra())
}

fn is_subscripted(value: &str) -> bool {
    pattern!(r"\b[A-Za-z]_\w").is_match(value)
}

fn decoded(value: &str) -> String {
    let is_encoded = !value.contains(['\\', ' ']) && pattern!("%[2357][0-9A-F]").is_match(value);
    if is_encoded { percent_decode_str(value).decode_utf8_lossy().into() } else { value.to_owned() }
}

/// The attributes that speak of the whole formula. Those of its parts hold only parts of the source.
fn attributes<'a>(formula: Node<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_whole = |node: &Node| {
        matches!(node.name(), "mjx-math" | "svg" | "img")
            || node.attr("data-mml-node") == Some("math")
            || is_formula(*node)
    };
    let wrappers = formula.lineage().take(MOST_WRAPPERS).take_while(|it| is_alone(*it)).filter_map(Node::parent);
    let inner = formula.subtree().skip(1).filter(is_whole);
    [formula].into_iter().chain(inner).chain(wrappers).flat_map(Node::attributes)
}

/// Whether nothing is beside `node` but a control or the number of the equation.
fn is_alone(node: Node) -> bool {
    let is_slight = |sibling: Node| {
        let has_formula = || sibling.descendants().take(40).any(is_formula);
        sibling.is_removed()
            || sibling.name() == "button"
            || (!has_formula() && pattern!(r"^[\d\s().,]*$").is_match(&sibling.text_up_to(16)))
    };
    let siblings: Vec<Node> = node.preceding().chain(node.following()).take(MOST_SIBLINGS + 1).collect();
    siblings.len() <= MOST_SIBLINGS && siblings.into_iter().all(is_slight)
}
