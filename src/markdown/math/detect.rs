//! Which elements are formulas.

use crate::dom::Node;
use crate::text::pattern;

/// Whether this element is a whole formula, with all its renderings inside it.
#[inline]
pub fn is_formula(node: Node) -> bool {
    // Every pass asks this of every element.
    node.layout().formula.unwrap_or_else(|| {
        let is_formula = is_marked_as_formula(node);
        node.set_layout(|layout| layout.formula = Some(is_formula));
        is_formula
    })
}

fn is_marked_as_formula(node: Node) -> bool {
    match node.name() {
        "math" | "mjx-container" => true,
        "script" => node.attr("type").is_some_and(|kind| kind.starts_with("math/tex")),
        "img" => is_drawn_formula(node),
        "span" | "div" => node.classes().any(|class| match class {
            "katex" | "katex-display" | "katex-html" | "mwe-math-element" => true,
            "math" => holds_bare_tex(node),
            _ => is_mathjax_class(class) && !has_script(node),
        }),
        _ => false,
    }
}

/// An image that a server drew from the TeX in its `alt`.
fn is_drawn_formula(image: Node) -> bool {
    let names =
        pattern!(r"(?-u)(?:^|\s)(?:latex|tex|math|equation_image|ql-img-[\w-]+|mwe-math-fallback-image-\w+)(?:\s|$)");
    let is_named = || image.lineage().take(3).any(|it| it.attr("class").is_some_and(|class| names.is_match(class)));
    let is_served = || {
        image.attr("src").is_some_and(|src| pattern!(r"latex\.php\?|/(?:svg|png|gif)\.(?:latex|image)\?").is_match(src))
    };
    image.attr("alt").is_some_and(|alt| !alt.is_empty()) && (is_served() || is_named())
}

/// Pandoc leaves TeX without delimiters for KaTeX to find by class.
fn holds_bare_tex(node: Node) -> bool {
    let text = node.subtree().nth(1).and_then(Node::as_text).filter(|_| node.end() == node.id() + 2);
    text.is_some_and(|text| text.contains(['\\', '^', '_']) && !pattern!(r"\\[(\[]|\$").is_match(text))
}

/// What MathJax 2 draws beside the script that holds the source.
pub fn repeats_formula(node: Node) -> bool {
    node.attr("class").is_some_and(|it| it.contains('M')) && node.classes().any(is_mathjax_class) && has_script(node)
}

fn is_mathjax_class(class: &str) -> bool {
    let kind = class.strip_prefix("MathJax");
    matches!(kind, Some("" | "_Preview" | "_Display" | "_SVG" | "_SVG_Display" | "_CHTML" | "_MathML" | "_PHTML"))
        || class == "MJXc-display"
}

fn has_script(output: Node) -> bool {
    let next = output.following().take(8).filter(|node| node.as_text().is_none_or(|text| !text.trim().is_empty()));
    next.take(2).any(|node| node.name() == "script" && is_formula(node))
}
