//! TeX rebuilt from the boxes that KaTeX draws. They hold a fraction's denominator first, so their text alone is
//! wrong. Whatever is not understood gives `None` for the whole formula.

use super::tex;
use crate::dom::Node;
use crate::text::pattern;

/// Boxes that may hold glyphs.
const ATOMS: [&str; 10] =
    ["mord", "mbin", "mrel", "mop", "mopen", "mclose", "mpunct", "minner", "mspace", "delimsizing"];
const FONTS: [&str; 9] =
    ["mathbb", "mathbf", "mathcal", "mathfrak", "mathscr", "mathsf", "mathtt", "mathrm", "boldsymbol"];
/// The stroke that negates a relation, in KaTeX's fonts.
const NEGATION: &str = "\u{E020}";

pub fn to_tex(formula: Node) -> Option<String> {
    sequence(formula.descendants().find(|node| is(*node, "katex-html"))?)
}

/// Newer versions put a prefix on some classes.
fn is(node: Node, name: &str) -> bool {
    node.classes().any(|class| class == name || class.strip_prefix("katex-") == Some(name))
}

fn child<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.child_elements().find(|it| is(*it, name))
}

fn sequence(node: Node) -> Option<String> {
    let mut parts = Vec::new();
    for child in node.children() {
        let part = match child.as_text() {
            Some(text) if text.trim_ascii().is_empty() => continue,
            Some(text) => glyphs(node, text)?,
            None if is(child, "msupsub") => scripts(&tex::join(&std::mem::take(&mut parts)), child)?,
            None => element(child)?,
        };
        parts.push(part);
    }
    Some(tex::join(&parts))
}

fn glyphs(parent: Node, text: &str) -> Option<String> {
    if !ATOMS.iter().any(|atom| is(parent, atom)) {
        return None;
    }
    Some(match FONTS.iter().find(|font| is(parent, font)) {
        _ if text.trim().is_empty() => "\\;".to_owned(),
        Some(font) => format!("\\{font}{{{}}}", tex::symbols(text)),
        None if is(parent, "mop") => tex::name(text),
        None => tex::symbols(text),
    })
}

fn element(node: Node) -> Option<String> {
    let style = node.attr("style").unwrap_or("");
    let is_stack = child(node, "vlist-t").is_some();
    Some(match () {
        _ if !matches!(node.name(), "span" | "a") || is(node, "vlist") => return None,
        _ if !is_stack && ["mfrac", "sqrt", "op-limits", "accent"].iter().any(|it| is(node, it)) => return None,
        // A phantom only takes up room.
        _ if style.contains("transparent") => String::new(),
        _ if is(node, "newline") => " \\\\ ".to_owned(),
        _ if is(node, "mspace") && length(node, "margin-right").is_some_and(|it| it >= 0.6) => "\\quad".to_owned(),
        _ if is(node, "tag") && !node.has_text() => String::new(),
        _ if is(node, "tag") => format!("\\tag*{{{}}}", plain_text(node)?),
        _ if is(node, "text") => tex::text(&plain_text(node)?),
        _ if is(node, "rlap") || is(node, "llap") => match &*node.text_up_to(4) {
            NEGATION => "\\not".to_owned(),
            "" => String::new(),
            _ => return None,
        },
        _ if is(node, "mrel") && node.text_up_to(8) == "∈/" => "\\notin".to_owned(),
        // The letters of a name such as "log" can be in boxes of their own.
        _ if is(node, "mop") && tex::is_function(&node.text_up_to(8)) && plain_text(node).is_some() => {
            tex::name(&node.text())
        }
        _ if is(node, "mtable") => table(node)?,
        _ if is_stack && is(node, "delimsizing") => tall_delimiter(node)?.to_owned(),
        _ if is_stack => stack(node)?,
        _ => sequence(node)?,
    })
}

/// It is made of glyphs or drawn as an outline. Only the bars have a width that no other outline shares.
fn tall_delimiter(node: Node) -> Option<&'static str> {
    node.text().chars().find_map(tex::stretched).or_else(|| match node.find("svg")?.attr("width")? {
        "0.333em" => Some("|"),
        "0.556em" => Some("\\|"),
        _ => None,
    })
}

fn plain_text(node: Node) -> Option<String> {
    let is_flat = !node.descendants().any(|it| is(it, "vlist") || it.name() == "svg");
    is_flat.then(|| node.descendants().filter_map(Node::as_text).collect())
}

/// In ems.
fn length(node: Node, property: &str) -> Option<f32> {
    let mut lengths = pattern!(r"([a-z-]+): ?(-?[0-9.]+)em").captures_iter(node.attr("style")?);
    lengths.find(|found| &found[1] == property)?[2].parse().ok()
}

/// One of the boxes that are set above one another.
struct Row<'a> {
    content: Node<'a>,
    /// How far it is above the baseline.
    rise: Option<f32>,
}

/// From the bottom up, except in a table.
fn rows(node: Node) -> Option<Vec<Row>> {
    let list = child(child(child(node, "vlist-t")?, "vlist-r")?, "vlist")?;
    let rows = list.child_elements().map(|row| {
        let strut = row.all_children().find(|it| is(*it, "pstrut"));
        let rise = length(row, "top").zip(strut.and_then(|it| length(it, "height"))).map(|(top, strut)| -top - strut);
        Some(Row { content: row.child_elements().find(|it| !is(*it, "pstrut"))?, rise })
    });
    rows.collect()
}

fn scripts(base: &str, node: Node) -> Option<String> {
    let (below, above) = match &rows(node)?[..] {
        [below, above] => (element(below.content)?, element(above.content)?),
        [only] if only.rise? < 0.0 => (element(only.content)?, String::new()),
        [only] => (String::new(), element(only.content)?),
        _ => return None,
    };
    Some(tex::scripts(base, &below, &above))
}

fn stack(node: Node) -> Option<String> {
    let rows: Vec<Node> = rows(node)?.iter().map(|row| row.content).collect();
    Some(match rows[..] {
        [below, line, above] if is(line, "frac-line") => tex::fraction(&element(above)?, &element(below)?, true),
        [below, above] if is(node, "mfrac") => tex::fraction(&element(above)?, &element(below)?, false),
        [body, _] if is(node, "sqrt") => {
            let index =
                child(node, "root").map_or(Some(String::new()), |root| element(self::rows(root)?.first()?.content));
            tex::root(&element(body)?, &index?)
        }
        [body, line] if is(line, "overline-line") => format!("\\overline{{{}}}", element(body)?),
        [line, body] if is(line, "underline-line") => format!("\\underline{{{}}}", element(body)?),
        [body, frame] if is(frame, "fbox") => format!("\\boxed{{{}}}", element(body)?),
        [body, mark] if is(mark, "accent-body") => {
            let accent = if child(mark, "overlay").is_some() { "vec" } else { tex::accent(&mark.text_up_to(4))? };
            let accented = format!("\\{accent}{{{}}}", element(body)?);
            child(node, "msupsub").map_or(Some(accented.clone()), |node| scripts(&accented, node))?
        }
        _ if is(node, "op-limits") && rows.len() <= 3 => {
            // The operator is the one row that has no size of its own.
            let base = rows.iter().position(|row| row.classes().next().is_none())?;
            let limit =
                |index: Option<usize>| index.and_then(|it| rows.get(it)).map_or(Some(String::new()), |it| element(*it));
            tex::limits(&element(rows[base])?, &limit(base.checked_sub(1))?, &limit(Some(base + 1))?)
        }
        _ => return None,
    })
}

/// A table is drawn column by column, and a short row has no cell in the last ones.
fn table(node: Node) -> Option<String> {
    let columns: Vec<Node> = node.child_elements().filter(|it| child(*it, "vlist-t").is_some()).collect();
    let first = rows(*columns.first()?)?;
    let mut lines: Vec<Vec<String>> = vec![Vec::new(); first.len()];
    for column in &columns {
        let mut places = first.iter().zip(&mut lines);
        for cell in rows(*column)? {
            let rise = cell.rise?;
            let (_, line) = places.find(|(row, _)| row.rise.is_some_and(|it| (it - rise).abs() < 0.01))?;
            line.push(element(cell.content)?);
        }
    }
    let is_aligned = matches!(columns[..], [left, right, ..] if is(left, "col-align-r") && is(right, "col-align-l"));
    let lines: Vec<String> = lines.iter().map(|cells| cells.join(" & ")).collect();
    Some(tex::table(if is_aligned { "aligned" } else { "matrix" }, &lines))
}
