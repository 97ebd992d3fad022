//! Tells a fragment that names a place in a page from one that may choose what the page shows.

use percent_encoding::percent_decode_str;

use super::body::Body;
use super::page::Page;
use crate::dom::{Dom, Node};
use crate::extract;

/// Whether the page, which was loaded without `#fragment`, could be another one with it.
///
/// A script can read the fragment without leaving a trace. So the page stands only if it already shows that place.
pub fn may_change(page: &Page, fragment: &str) -> bool {
    let dom = match &page.body {
        Body::Snapshot(snapshot) => Dom::from_snapshot(snapshot),
        Body::Styled(styled) => Dom::parse(&styled.html).map(|mut dom| {
            dom.attach_sheets(&styled.sheets);
            dom
        }),
        Body::Html(_) | Body::File(_) => return false,
    };
    let Some(dom) = dom.ok().filter(|dom| extract::remove_hidden(dom).is_ok()) else { return false };
    let name = percent_decode_str(fragment).decode_utf8_lossy();
    let is_place = |node: Node| {
        let is_named = node.attr("id") == Some(&name) || (node.name() == "a" && node.attr("name") == Some(&name));
        // A menu's entry is often named after the view that it opens.
        let is_control =
            || node.name() == "button" || node.role() == "tab" || node.lineage().any(|it| it.name() == "nav");
        is_named && !is_control() && !node.lineage().any(|it| it.layout().collapsed)
    };
    !dom.root().descendants().any(is_place)
}
