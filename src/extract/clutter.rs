//! Markup that a browser never draws as text.

use super::{Options, Removed};
use crate::dom::{Dom, Node};
use crate::markdown::{self, address};

/// Calls `visit` on each remaining element, but does not enter formulas: their insides follow rules of their own.
pub fn each_element<'a>(dom: &'a Dom, mut visit: impl FnMut(Node<'a>)) {
    let mut formula_end = 0;
    for node in dom.root().descendants().filter(|node| node.is_element()) {
        if node.id() < formula_end {
            continue;
        }
        if markdown::is_formula(node) {
            formula_end = node.end();
        } else {
            visit(node);
        }
    }
}

pub fn text_size(node: Node) -> usize {
    node.descendants().filter_map(Node::as_text).map(|text| text.trim().len()).sum()
}

pub fn remove_unseen(dom: &Dom, options: &Options, removed: &mut Removed) {
    let mut fallbacks = Vec::new();
    each_element(dom, |node| match node.name() {
        "head" | "script" | "style" | "title" | "template" | "noembed" | "noframes" | "datalist" | "canvas"
        | "link" | "meta" | "desc" | "defs" | "symbol" | "metadata" | "clipPath" | "mask" | "pattern" | "marker" => {
            node.remove();
        }
        "iframe" if options.skip_frames => node.children().for_each(Node::remove),
        "video" | "audio" | "object" | "meter" | "progress" => {
            node.children().filter(|child| child.name() != "source").for_each(Node::remove);
        }
        // Icons are made of many elements, and no later pass needs to look at them.
        "svg" if is_only_shapes(node) => node.children().for_each(Node::remove),
        "svg" | "g" => node.children().filter(|child| !child.is_element()).for_each(Node::remove),
        // SVG draws only the first alternative.
        "switch" => node.child_elements().skip(1).for_each(Node::remove),
        "noscript" => fallbacks.push(node),
        _ if markdown::repeats_formula(node) => node.remove(),
        _ => {}
    });

    let fallback_size: usize = fallbacks.iter().map(|node| text_size(*node)).sum();
    // Some sites put the whole page in `<noscript>` for clients that run no scripts, which is what we are here.
    let is_the_page = || {
        let has_structure = |node: &Node| node.descendants().any(|it| it.name() == "a" || it.heading_level().is_some());
        fallback_size * 4 > text_size(dom.root()) * 3 && fallbacks.iter().any(has_structure)
    };
    if !dom.is_rendered() && fallback_size > 400 && is_the_page() {
        return;
    }
    for fallback in fallbacks {
        match fallback.find("img").filter(|_| !fallback.has_text()) {
            Some(image) => stand_in(fallback, image).into_iter().for_each(Node::remove),
            None => removed.take(fallback, "notDisplayed"),
        }
    }
}

fn is_only_shapes(drawing: Node) -> bool {
    // Stopping at an inner drawing keeps nested ones from being walked again and again.
    let is_more =
        |node: Node| matches!(node.name(), "a" | "svg") || node.as_text().is_some_and(|it| !it.trim().is_empty());
    !drawing.descendants().skip(1).any(is_more)
}

/// The image beside a `<noscript>` that a script would turn into the one inside it.
fn stand_in<'a>(fallback: Node<'a>, real: Node) -> Option<Node<'a>> {
    let beside = fallback.preceding().take(3).chain(fallback.following().take(2));
    let mut images = beside.flat_map(|it| it.descendants().take(12)).filter(|it| it.name() == "img");
    images.find(|image| {
        let source = address::real_source(*image);
        let is_lazy = image.attributes().any(|(name, value)| name.contains("lazy") || value.contains("lazy"));
        let is_twin =
            image.attr("alt") == real.attr("alt") && (is_lazy || image.attr("alt").is_some_and(|it| !it.is_empty()));
        source.is_none() || source == address::real_source(real) || is_twin
    })
}
