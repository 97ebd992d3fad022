//! TeX rebuilt from MathJax's HTML or SVG. Both name the MathML element that each box draws, but put the parts in the
//! order of drawing. Whatever is not understood gives `None` for the whole formula.

use unicode_normalization::UnicodeNormalization;

use super::tex;
use crate::dom::Node;
use crate::text::pattern;

pub fn to_tex(formula: Node) -> Option<String> {
    // A long formula is drawn in several pieces.
    let pieces: Option<Vec<String>> = parts(formula).into_iter().map(element).collect();
    Some(tex::join(&pieces?))
}

/// The name of the MathML element that `node` draws, if it is more than a box for layout.
fn kind(node: Node<'_>) -> Option<&str> {
    let drawn =
        node.name().strip_prefix("mjx-").filter(|it| (it.starts_with('m') && *it != "mark") || *it == "texatom");
    node.attr("data-mml-node").or(drawn)
}

/// The outermost elements inside `node` that draw MathML.
fn parts(node: Node) -> Vec<Node> {
    let mut parts = Vec::new();
    for child in node.child_elements().filter(|it| it.name() != "mjx-surd") {
        // The base and the lower limit of an operator with two limits share a box.
        let is_layout = child.name() == "mjx-munder"
            && node.name() == "mjx-box"
            && node.parent().and_then(kind) == Some("munderover");
        if kind(child).is_some() && !is_layout { parts.push(child) } else { parts.extend(self::parts(child)) }
    }
    parts
}

fn element(node: Node) -> Option<String> {
    let kind = kind(node)?;
    match kind {
        "mi" if is_calligraphic(node) => return Some(format!("\\mathcal{{{}}}", tex::symbols(&glyphs(node)?))),
        "mi" => return Some(tex::name(&glyphs(node)?)),
        "mn" | "mo" => return token(node),
        "mtext" | "ms" => return Some(tex::text(&glyphs(node)?)),
        "mspace" => return Some("\\;".to_owned()),
        "mphantom" => return Some(String::new()),
        _ => {}
    }
    let nodes = parts(node);
    let parts: Vec<String> = nodes.iter().map(|it| element(*it)).collect::<Option<_>>()?;
    let is_svg = node.has_attr("data-mml-node");
    let starts_above = node.child_elements().next().is_some_and(|it| it.name() == "mjx-over");
    Some(match (kind, &parts[..]) {
        ("mfrac", [above, below]) => {
            let has_line = match is_svg {
                true => node.child_elements().any(|it| it.name() == "rect"),
                false => !node.child_elements().any(|it| it.has_attr("atop")),
            };
            tex::fraction(above, below, has_line)
        }
        ("msqrt", [body @ .., _sign]) if is_svg => tex::root(&tex::join(body), ""),
        ("msqrt", body) => tex::root(&tex::join(body), ""),
        ("mroot", [body, index, _sign]) if is_svg => tex::root(body, index),
        ("mroot", [index, body]) if !is_svg => tex::root(body, index),
        ("msub", [base, below]) => tex::scripts(base, below, ""),
        ("msup", [base, above]) => tex::scripts(base, "", above),
        ("munder", [base, below]) => tex::limits(base, below, ""),
        ("mover", [above, base]) if starts_above => tex::limits(base, "", above),
        ("mover", [base, above]) => tex::limits(base, "", above),
        ("munderover", [above, base, below]) if starts_above => tex::limits(base, below, above),
        ("msubsup" | "munderover", [base, first, second]) => {
            let is_first_above = !is_svg || rise(nodes[1])? > rise(nodes[2])?;
            let (below, above) = if is_first_above { (second, first) } else { (first, second) };
            if kind == "msubsup" { tex::scripts(base, below, above) } else { tex::limits(base, below, above) }
        }
        ("mtable", rows) => tex::table("matrix", rows),
        ("mtr", cells) => cells.join(" & "),
        (
            "math" | "mrow" | "inferredMrow" | "mstyle" | "mpadded" | "mtd" | "semantics" | "texatom" | "TeXAtom",
            parts,
        ) => tex::join(parts),
        _ => return None,
    })
}

/// These letters have the code points of plain ones, in another font.
fn is_calligraphic(token: Node) -> bool {
    token.has_class("mjx-cal")
        || token.child_elements().flat_map(Node::attributes).any(|(_, value)| value.contains("-TEX-C-"))
}

fn rise(node: Node) -> Option<f32> {
    pattern!(r"translate\([^,]*, ?(-?[0-9.]+)").captures(node.attr("transform")?)?[1].parse().ok()
}

fn token(node: Node) -> Option<String> {
    let glyphs = glyphs(node)?;
    match glyphs.chars().find_map(tex::stretched) {
        Some(delimiter) => Some(delimiter.to_owned()),
        // Other pieces of a tall sign, or of a wide one, do not say what they add up to.
        None if glyphs.contains(|it| matches!(it, '\u{239B}'..='\u{23B7}' | '\u{E000}'..='\u{F8FF}')) => None,
        None if node.find("svg").is_some() && glyphs.chars().any(|it| !glyphs.starts_with(it)) => None,
        None if node.find("svg").is_some() => Some(tex::symbols(&glyphs.chars().take(1).collect::<String>())),
        None if glyphs.bytes().all(|it| it.is_ascii_alphabetic()) => Some(tex::name(&glyphs)),
        None => Some(tex::symbols(&glyphs)),
    }
}

/// Glyphs are outlines or generated content, and only an attribute has their code points.
fn glyphs(token: Node) -> Option<String> {
    let mut glyphs = String::new();
    let mut drawn_until = 0;
    for node in token.descendants() {
        if node.id() < drawn_until {
            continue;
        }
        let code = node.attr("data-c").or_else(|| {
            node.classes().find_map(|class| {
                class.strip_prefix("mjx-c").filter(|code| code.bytes().all(|it| it.is_ascii_hexdigit()))
            })
        });
        if let Some(code) = code {
            glyphs.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
            drawn_until = node.end();
        } else {
            glyphs.push_str(node.as_text().unwrap_or(""));
        }
    }
    Some(glyphs.chars().filter(|it| !matches!(it, '\u{2061}'..='\u{2064}')).map(upright).collect())
}

/// TeX slants letters itself.
fn upright(letter: char) -> char {
    match letter {
        '𝜖' => 'ϵ',
        '𝜗' => 'ϑ',
        '𝜙' => 'ϕ',
        'ℎ' | '\u{1D434}'..='\u{1D467}' | '\u{1D6E2}'..='\u{1D715}' => letter.nfkc().next().unwrap_or(letter),
        _ => letter,
    }
}
