//! What tags and attributes say about style. Any rule overrides them.

use super::declaration::{self, Display, Fact, Flag, Style};
use super::value::Paint;
use crate::dom::Node;
use crate::text::pattern;

pub fn apply(node: Node, style: &mut Style) {
    if node.name() == "svg" {
        // Its text is painted by `fill`, over shapes that we do not lay out.
        style.apply(Fact::Flag(Flag::Outlined, true));
    }
    if node.dom().is_rendered() {
        return;
    }
    let mut facts = Vec::new();
    match node.name() {
        "dialog" if !node.has_attr("open") => facts.push(Fact::Display(Display::None)),
        "a" if node.has_attr("href") => facts.push(Fact::Color(Paint::Unknown)),
        "button" | "mark" => facts.extend([Fact::Color(Paint::Unknown), Fact::Background(Paint::Unknown)]),
        _ => {}
    }
    for (name, value) in node.attributes() {
        match name {
            "hidden" | "popover" => facts.push(Fact::Display(Display::None)),
            "bgcolor" => declaration::read("background-color", value, &mut facts),
            "background" | "data-bg" | "data-background" => facts.push(Fact::Flag(Flag::BackgroundImage, true)),
            "color" if node.name() == "font" => declaration::read(name, value, &mut facts),
            "text" if node.name() == "body" => declaration::read("color", value, &mut facts),
            "display" | "visibility" | "opacity" | "font-size"
                if matches!(node.name(), "svg" | "g" | "text" | "tspan") =>
            {
                declaration::read(name, value, &mut facts);
            }
            "fill" | "fill-opacity" if node.name() == "text" && !node.has_attr("stroke") => {
                facts.extend(matches!(value, "none" | "transparent" | "0").then_some(Fact::Opacity(0.0)));
            }
            // The sheet that strikes out an old price is seldom in the page.
            "class" if node.end() - node.id() < 12 && names_old_price(value) => {
                facts.push(Fact::Flag(Flag::Struck, true))
            }
            "width" | "height" if node.name() == "iframe" => declaration::read(name, value, &mut facts),
            _ => {}
        }
    }
    facts.into_iter().for_each(|fact| style.apply(fact));
}

fn names_old_price(classes: &str) -> bool {
    pattern!("(?i-u)through|price").is_match(classes) && pattern!(r"(?i-u)(?:^|\s)(?:(?:text-decoration-)?line-through|strike-?through|(?:old|was|compare-at)[-_]?price|price[-_]+(?:old|was))(?:\s|$)")
        .is_match(classes)
}
