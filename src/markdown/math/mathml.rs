//! Presentation MathML as TeX.

use super::tex::{self, join, symbols};
use crate::dom::Node;

pub fn to_tex(node: Node) -> String {
    // A token is read as text. Converting its children too would repeat that work at every level of nested tokens.
    let is_token = matches!(node.name(), "mi" | "mn" | "mo" | "mtext" | "ms");
    let parts: Vec<String> = if is_token { Vec::new() } else { node.child_elements().map(to_tex).collect() };
    let part = |index: usize| parts.get(index).map_or("", String::as_str);
    match node.name() {
        "mi" | "mn" | "mo" => token(node),
        "mtext" | "ms" => tex::text(&shown_text(node)),
        "mspace" => "\\;".to_owned(),
        "annotation" | "annotation-xml" | "mphantom" => String::new(),
        "mfrac" => tex::fraction(part(0), part(1), !node.attr("linethickness").is_some_and(is_zero)),
        "msqrt" => tex::root(&join(&parts), ""),
        "mroot" => tex::root(part(0), part(1)),
        "msub" | "msubsup" => tex::scripts(part(0), part(1), part(2)),
        "msup" => tex::scripts(part(0), "", part(1)),
        "munder" | "munderover" => tex::limits(part(0), part(1), part(2)),
        "mover" => tex::limits(part(0), "", part(1)),
        "mmultiscripts" => {
            let divider = node.child_elements().position(|it| it.name() == "mprescripts").unwrap_or(parts.len());
            let pairs = |start: usize, end: usize| {
                (start..end).step_by(2).map(|at| tex::scripts("", part(at), part(at + 1))).collect::<String>()
            };
            format!("{}{}{}", pairs(divider + 1, parts.len()), part(0), pairs(1, divider))
        }
        "mfenced" => {
            let fence = |name, default| symbols(node.attr(name).unwrap_or(default));
            let separator = node.attr("separators").unwrap_or(",").trim().chars().take(1).collect::<String>();
            format!("{}{}{}", fence("open", "("), parts.join(&separator), fence("close", ")"))
        }
        "mtable" => tex::table("matrix", &parts),
        "mtr" | "mlabeledtr" => parts.join(" & "),
        "semantics" | "maction" => part(0).to_owned(),
        _ if parts.is_empty() => symbols(shown_text(node).trim()),
        _ => join(&parts),
    }
}

fn shown_text(node: Node) -> String {
    node.descendants().filter_map(Node::as_text).collect()
}

fn is_zero(length: &str) -> bool {
    length.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0)
}

fn token(node: Node) -> String {
    let text = shown_text(node);
    let text = text.trim();
    let font = match node.attr("mathvariant") {
        _ if tex::is_function(text) => return tex::name(text),
        Some("bold") => "mathbf",
        Some("double-struck") => "mathbb",
        Some("script") => "mathcal",
        _ if node.name() == "mi" => return tex::name(text),
        _ => return symbols(text),
    };
    format!("\\{font}{{{}}}", symbols(text))
}
