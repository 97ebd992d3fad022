//! Makes a model's HTML free of scripts and web fonts, whatever the page that it copied talked it into. Pure.

use crate::dom::{Dom, DomError, Node};
use crate::text::pattern;

/// Markup can parse differently once it has been written out again, so it is cleaned until it stays clean.
const MAX_PASSES: usize = 4;

/// `None` if it will not come clean.
pub fn inert(html: &str) -> Result<Option<String>, DomError> {
    let mut html = html.to_owned();
    for _ in 0..MAX_PASSES {
        let fontless = pattern!(r"(?i)@import\s[^;<]*;|@font-face\s*\{[^}<]*\}").replace_all(&html, "").into_owned();
        let dom = Dom::parse(&fontless)?;
        let is_clean = |node: Node| !is_active(node) && node.attributes().all(|(name, value)| is_harmless(name, value));
        if fontless == html && dom.all_elements().all(is_clean) && !pattern!("(?i)<(?:script|template)").is_match(&html)
        {
            return Ok(Some(html));
        }
        dom.all_elements().filter(|node| is_active(*node)).for_each(Node::remove);
        html = format!("<!doctype html>\n{}", dom.root().to_html_keeping(is_harmless));
    }
    Ok(None)
}

fn is_active(node: Node) -> bool {
    let elements =
        ["script", "noscript", "template", "iframe", "frame", "frameset", "object", "embed", "base", "animate", "set"];
    elements.contains(&node.name())
        || (node.name() == "link" && node.attr("rel").is_none_or(|rel| !rel.contains("icon")))
        || node.attr("http-equiv").is_some_and(|kind| !kind.eq_ignore_ascii_case("content-type"))
}

fn is_harmless(name: &str, value: &str) -> bool {
    let start: String = value.chars().filter(|it| *it > ' ').take(14).collect::<String>().to_lowercase();
    !name.starts_with("on")
        && !["javascript:", "vbscript:", "data:text/html"].iter().any(|scheme| start.starts_with(scheme))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_that_runs_goes_and_a_clean_document_is_untouched() {
        let clean =
            "<!doctype html><style>a>b{color:red}</style><svg viewBox='0 0 1 1'></svg><a href='https://a.com'>A</a>";
        assert_eq!(inert(clean).unwrap().unwrap(), clean);
        let active = "<script>a()</script><img src=a.png onerror=a()><a href=' JaVa\tscript:a()'>B</a><iframe srcdoc='<script>a()</script>'></iframe>
            <meta http-equiv=refresh content=0><link rel=stylesheet href=f.css><style>@import url(f.css); @font-face{src:url(f.woff)}</style>
            <div><template shadowrootmode=open><script>a()</script></template></div><svg><style>&lt;/style>&lt;img src=x onerror=a()></style></svg>";
        let cleaned = inert(&format!("{clean}{active}")).unwrap().unwrap();
        assert!(["a()", "refresh", "f.css", "f.woff"].iter().all(|part| !cleaned.contains(part)), "{cleaned}");
        assert!(
            ["a>b{color:red}", "viewBox", "src=\"a.png\"", ">B</a>"].iter().all(|part| cleaned.contains(part)),
            "{cleaned}"
        );
    }
}
