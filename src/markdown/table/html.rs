//! A table as HTML with nothing but its structure and text.

use crate::dom::Node;

pub fn bare_html(node: Node) -> String {
    let inner = || node.children().map(bare_html).collect::<String>();
    let name = node.name();
    match name {
        "caption" => String::new(),
        "td" | "th" => {
            let spans =
                ["colspan", "rowspan"].map(|it| Some(format!(" {it}=\"{}\"", node.attr(it)?.parse::<u32>().ok()?)));
            let text = node.text().replace('&', "&amp;").replace('<', "&lt;");
            let text = if text.is_empty() { super::stand_in(node) } else { &text };
            format!("<{name}{}>{text}</{name}>", spans.into_iter().flatten().collect::<String>())
        }
        "table" | "thead" | "tbody" | "tfoot" | "tr" => format!("<{name}>{}</{name}>", inner()),
        _ if node.is_element() => inner(),
        _ => node.text().replace('&', "&amp;").replace('<', "&lt;") + if node.has_text() { " " } else { "" },
    }
}
