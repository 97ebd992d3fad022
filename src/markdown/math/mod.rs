//! Formulas as TeX, once: from the source that the page keeps, else from MathML, else rebuilt from what is drawn.

mod detect;
mod katex;
mod mathjax;
mod mathml;
mod source;
mod tex;

pub use self::detect::{is_formula, repeats_formula};
use crate::dom::{Dom, Node};
use crate::text::{one_line, pattern};

pub struct Formula {
    pub tex: String,
    pub is_display: bool,
}

/// The TeX environment that `text` begins with, and those inside it.
pub fn environment(text: &str) -> &str {
    let (mut depth, mut end) = (0, text.len());
    for sign in pattern!(r"\\(?:begin|end)\{[a-z]+\*?\}").find_iter(text) {
        (depth, end) = (if sign.as_str().starts_with("\\begin") { depth + 1 } else { depth - 1 }, sign.end());
        if depth == 0 {
            break;
        }
    }
    &text[..end]
}

/// `None` if the page has only a drawing that cannot be read: its glyphs in a row would be another formula.
pub fn read(node: Node) -> Option<Formula> {
    let find = |test: &dyn Fn(Node) -> bool| node.subtree().find(|it| test(*it));
    let annotation = find(&|it| {
        it.name() == "annotation" && it.attr("encoding").is_some_and(|it| it.to_lowercase().ends_with("tex"))
    });
    let math = find(&|it| it.name() == "math");
    let attribute = |name: &str| node.subtree().find_map(|it| it.attr(name));
    let quoted_mathml = || Some(mathml::to_tex(Dom::parse(attribute("data-mathml")?).ok()?.root().find("math")?));
    let sources: [&dyn Fn() -> Option<String>; 9] = [
        &|| annotation.or((node.name() == "script").then_some(node)).map(Node::source_text),
        &|| source::declared(node),
        &|| math.map(mathml::to_tex),
        &quoted_mathml,
        &|| attribute("alt").map(str::to_owned),
        &|| source::incidental(node),
        &|| katex::to_tex(node),
        &|| mathjax::to_tex(node),
        &|| awaits_typesetting(node).then(|| node.text()),
    ];
    let tex = sources.iter().filter_map(|source| source()).map(|tex| tidy(&tex)).find(|tex| !tex.is_empty());
    let is_drawn = || node.has_text() || find(&|it| matches!(it.name(), "svg" | "img" | "mjx-c")).is_some();
    let tex = tex.or_else(|| (!is_drawn()).then(String::new))?;
    let is_display = node.is_named(pattern!(r"(?-u)katex-display|_Display|MJXc-display|\bdisplay\b|image-display"))
        || node.attr("type").is_some_and(|kind| kind.contains("display"))
        || [Some(node), math].into_iter().flatten().any(|it| matches!(it.attr("display"), Some("block" | "true")));
    Some(Formula { tex, is_display })
}

/// Whether the text of this element is still the TeX that its author wrote.
fn awaits_typesetting(node: Node) -> bool {
    let is_bare = node.child_elements().next().is_none() && !node.has_class("katex-html");
    is_bare || pattern!(r"^\$|^\\[(\[a-z]").is_match(&node.text_up_to(8))
}

/// What stands for a formula that cannot be read, with the page's words for it if it has any.
pub fn placeholder(node: Node) -> String {
    let label = node.subtree().take(8).find_map(|it| it.attr("aria-label")).map(super::address::description);
    match label.filter(|label| !label.is_empty()) {
        Some(label) => format!("(Formula: {label})"),
        None => "(Formula that could not be read)".to_owned(),
    }
}

pub fn tidy(tex: &str) -> String {
    // A comment would swallow the rest once the lines are joined.
    let uncommented = pattern!(r"(?m)(^|[^\\])%(?:.*\n|\]\]>)").replace_all(tex, "$1\n");
    let tex = one_line(&uncommented);
    let delimiters = [("$$", "$$"), ("$", "$"), ("\\(", "\\)"), ("\\[", "\\]")];
    let tex = delimiters.iter().find_map(|(open, close)| tex.strip_prefix(open)?.strip_suffix(close)).unwrap_or(&tex);
    let styled =
        ["{\\displaystyle ", "{\\textstyle "].iter().find_map(|style| tex.strip_prefix(style)?.strip_suffix('}'));
    styled.unwrap_or(tex).trim().to_owned()
}

/// Whether this is a script that would turn TeX in the page's text into formulas.
pub fn loads_typesetter(node: Node) -> bool {
    let names = pattern!("(?i-u)mathjax|katex");
    let configures = || node.subtree().filter_map(Node::as_text).any(|code| code.len() < 4_000 && names.is_match(code));
    node.name() == "script" && (node.attributes().any(|(_, value)| names.is_match(value)) || configures())
}
