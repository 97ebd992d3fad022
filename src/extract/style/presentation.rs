//! What tags and attributes say about style. Any rule overrides them.

use super::declaration::{self, Display, Effect, Flag, Style};
use super::value::Paint;
use crate::dom::Node;
use crate::text::pattern;

pub fn apply(node: Node, style: &mut Style) {
    if node.name() == "svg" {
        // Its text is painted by `fill`, over shapes that we do not lay out.
        style.apply(Effect::Flag(Flag::Outlined, true));
    }
    if node.dom().is_rendered() {
        return;
    }
    let mut effects = Vec::new();
    match node.name() {
        "dialog" if !node.has_attr("open") => effects.push(Effect::Display(Display::None)),
        "a" if node.has_attr("href") => effects.push(Effect::Color(Paint::Unknown)),
        "button" | "mark" => effects.extend([Effect::Color(Paint::Unknown), Effect::Background(Paint::Unknown)]),
        _ => {}
    }
    for (name, value) in node.attributes() {
        match name {
            "hidden" | "popover" => effects.push(Effect::Display(Display::None)),
            "bgcolor" => declaration::read("background-color", value, &mut effects),
            "background" | "data-bg" | "data-background" => effects.push(Effect::Flag(Flag::BackgroundImage, true)),
            "color" if node.name() == "font" => declaration::read(name, value, &mut effects),
            "text" if node.name() == "body" => declaration::read("color", value, &mut effects),
            "display" | "visibility" | "opacity" | "font-size"
                if matches!(node.name(), "svg" | "g" | "text" | "tspan") =>
            {
                declaration::read(name, value, &mut effects);
            }
            "fill" | "fill-opacity" if node.name() == "text" && !node.has_attr("stroke") => {
                effects.extend(matches!(value, "none" | "transparent" | "0").then_some(Effect::Opacity(0.0)));
            }
            // Old prices are recognised by name, since the style sheet that strikes them out is seldom in the page.
            "class" if node.end() - node.id() < 12 && names_old_price(value) => {
                effects.push(Effect::Flag(Flag::Struck, true))
            }
            "width" | "height" if node.name() == "iframe" => declaration::read(name, value, &mut effects),
            _ => {}
        }
    }
    effects.into_iter().for_each(|effect| style.apply(effect));
}

fn names_old_price(classes: &str) -> bool {
    pattern!("(?i-u)through|price").is_match(classes) && pattern!(r"(?i-u)(?:^|\s)(?:(?:text-decoration-)?line-through|strike-?through|(?:old|was|compare-at)[-_]?price|price[-_]+(?:old|was))(?:\s|$)")
        .is_match(classes)
}
