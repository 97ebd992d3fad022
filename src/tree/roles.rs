//! An element's role, name, value and states. Attributes that begin with a space are live facts from the browser.

use super::{LONGEST_NAME, LONGEST_UNSEEN};
use crate::dom::Node;
use crate::text::{one_line, shortened};

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Control(&'a str),
    /// It has no role, but reacts to the mouse or looks as if it did.
    Listener(&'static str),
    Group(&'a str),
    Image,
    Plain,
}

pub fn has_state(node: Node, state: &str) -> bool {
    node.attr(" states").is_some_and(|states| states.split(' ').any(|it| it == state))
}

pub fn role_of(node: Node<'_>) -> Role<'_> {
    if !node.is_element() || has_state(node, "hidden") {
        return Role::Plain;
    }
    let implicit = implicit_role(node);
    let role = node.role().split(' ').next().filter(|role| !matches!(*role, "" | "presentation" | "none"));
    // A link is still one when it calls itself a footnote or a list item.
    match role.filter(|role| is_control(role) || !is_control(implicit)).unwrap_or(implicit) {
        role if is_control(role) => Role::Control(role),
        "listbox" if node.name() == "select" => Role::Control("listbox"),
        role @ ("dialog" | "alertdialog" | "listbox" | "menu" | "menubar" | "tablist" | "tabpanel" | "tree"
        | "grid" | "iframe" | "form" | "main" | "navigation") => Role::Group(role),
        role => match (listener(node), role) {
            (Some(kind), "heading" | "row") if kind != "draggable" => {
                Role::Listener(if role == "row" { "row" } else { "heading" })
            }
            (Some(kind), _) => Role::Listener(kind),
            (_, "img" | "image") => Role::Image,
            (
                _,
                "alert" | "status" | "log" | "tooltip" | "banner" | "contentinfo" | "complementary" | "search"
                | "table" | "row" | "heading" | "listitem" | "article" | "blockquote" | "radiogroup" | "toolbar",
            ) => Role::Group(role),
            (_, "region" | "group") if is_labelled(node) => Role::Group(role),
            _ if has_state(node, "scrollable") => Role::Group("group"),
            _ => Role::Plain,
        },
    }
}

#[rustfmt::skip]
fn is_control(role: &str) -> bool {
    matches!(role, "button" | "link" | "checkbox" | "radio" | "switch" | "tab" | "menuitem" | "menuitemcheckbox"
        | "menuitemradio" | "option" | "treeitem" | "textbox" | "searchbox" | "combobox" | "slider" | "spinbutton"
        | "progressbar" | "meter")
}

/// A control that the reader's rule hides. A toggle or a file input usually has a styled stand-in, and does not count.
pub fn is_unseen(node: Node) -> bool {
    node.is_removed() && node.name() != "option" && !matches!(node.attr("type"), Some("checkbox" | "radio" | "file"))
}

fn listener(node: Node) -> Option<&'static str> {
    let has = |state, attributes: &[&str]| has_state(node, state) || attributes.iter().any(|name| node.has_attr(name));
    let takes_focus = || {
        node.attr("tabindex").is_some_and(|index| !index.starts_with('-'))
            && !has_state(node, "scrollable")
            && node.name() != "pre"
    };
    match () {
        () if has_state(node, "delegates") => None,
        () if has_state(node, "draggable") || node.attr("draggable") == Some("true") => Some("draggable"),
        () if has("droppable", &["ondrop", "ondragover"]) => Some("droppable"),
        () if has("clickable", &["onclick", "ondblclick", "onmousedown", "onpointerdown"]) || takes_focus() => {
            Some("clickable")
        }
        () if has("hoverable", &["onmouseover", "onmouseenter"]) => Some("hoverable"),
        () => None,
    }
}

fn implicit_role(node: Node<'_>) -> &str {
    let is_page_level =
        || !node.ancestors().any(|it| matches!(it.name(), "article" | "section" | "main" | "aside" | "nav"));
    match node.name() {
        _ if has_state(node, "editable") => "textbox",
        "a" | "area" if node.has_attr("href") => "link",
        "button" | "summary" => "button",
        "input" => match &*node.attr("type").unwrap_or("").to_lowercase() {
            "submit" | "button" | "reset" | "image" | "file" => "button",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "range" => "slider",
            "number" => "spinbutton",
            "search" => "searchbox",
            _ => "textbox",
        },
        "textarea" => "textbox",
        "select" if node.has_attr("multiple") => "listbox",
        "select" => "combobox",
        "progress" => "progressbar",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "img" | "canvas" => "img",
        "svg" if is_labelled(node) => "img",
        "nav" => "navigation",
        "aside" => "complementary",
        "header" if is_page_level() => "banner",
        "footer" if is_page_level() => "contentinfo",
        "section" => "region",
        "fieldset" => "group",
        "li" => "listitem",
        "tr" => "row",
        "frame" => "iframe",
        name @ ("main" | "form" | "dialog" | "table" | "iframe" | "article" | "blockquote" | "search" | "meter") => {
            name
        }
        _ => "",
    }
}

fn first_of(node: Node, attributes: &[&str]) -> Option<String> {
    let mut texts = attributes.iter().filter_map(|name| node.attr(name)).map(one_line);
    texts.find(|text| !text.is_empty())
}

pub fn is_labelled(node: Node) -> bool {
    first_of(node, &[" label", "aria-label"]).is_some()
}

fn is_button_input(node: Node) -> bool {
    node.name() == "input" && matches!(node.attr("type"), Some("submit" | "button" | "reset"))
}

/// The name that does not come from the element's content.
pub fn own_name(node: Node) -> String {
    let caption = || is_button_input(node).then(|| first_of(node, &["value", "type"])).flatten();
    let name = first_of(node, &[" label", "aria-label", "alt"])
        .or_else(caption)
        .or_else(|| first_of(node, &["title", "placeholder"]));
    // A label or a placeholder is on the page for all to read; an attribute's words are not.
    let is_written =
        node.has_attr(" label") || ["value", "placeholder"].iter().any(|it| node.attr(it) == name.as_deref());
    shortened(&name.unwrap_or_default(), if is_written { LONGEST_NAME } else { 2 * LONGEST_UNSEEN }).into_owned()
}

/// The text and the images inside a control. Text that only a screen reader gets counts if there is no other.
pub fn content(node: Node) -> String {
    let gather = |takes_unseen: bool| {
        let mut text = String::new();
        for part in node.subtree().skip(1).filter(|it| takes_unseen || !it.is_removed()) {
            let is_apart = |it: Node| it.layout().block || it.layout().spaced || it.name() == "br";
            if is_apart(part) || part.preceding().next().is_some_and(is_apart) {
                text.push(' ');
            }
            match part.as_text() {
                Some(words) => text += words,
                None if matches!(part.name(), "img" | "svg") || part.all_children().next().is_none() => {
                    let name = first_of(part, &["alt", "aria-label", " label", "title"]);
                    text.extend(name.map(|name| format!(" {} ", shortened(&name, 2 * LONGEST_UNSEEN))));
                }
                None => {}
            }
        }
        one_line(&text)
    };
    let seen = gather(false);
    if seen.contains(char::is_alphanumeric) { seen } else { shortened(&gather(true), LONGEST_UNSEEN).into_owned() }
}

pub fn value(node: Node) -> Option<String> {
    let has_none = is_button_input(node) || matches!(node.attr("type"), Some("checkbox" | "radio" | "image"));
    let value =
        node.attr(" value").filter(|_| !has_none).or(node.attr("aria-valuetext")).or(node.attr("aria-valuenow"));
    value.map(|value| value.replace('\n', "\\n")).or_else(|| has_state(node, "editable").then(|| node.text()))
}

/// Something to tell a nameless control by.
pub fn hint(node: Node) -> String {
    let first =
        |node: Node, names: &[&'static str]| names.iter().find_map(|name| Some((*name, first_of(node, &[name])?)));
    // A button's own classes are mostly its looks, while those of its icon say what it does.
    let icon = || {
        let icons = node.subtree().skip(1).filter(|it| matches!(it.name(), "svg" | "use" | "i" | "img"));
        let names =
            icons.filter_map(|it| first(it, &["data-icon", "data-testid", "href", "xlink:href", "src", "class"]));
        names.last().map(|(_, name)| ("icon", name.rsplit(['/', '#']).next().unwrap_or("").to_owned()))
    };
    let named = first(node, &["data-testid", "id", "name"]).or_else(icon).or_else(|| first(node, &["href", "class"]));
    named.map(|(name, value)| format!(" [{name}={}]", shortened(&value, 60))).unwrap_or_default()
}

/// The role, the name and the states.
pub fn head(role: &str, name: &str, node: Node) -> String {
    let mut head = if name.is_empty() { role.to_owned() } else { format!("{role} \"{}\"", name.replace('"', "\\\"")) };
    let level = node.heading_level().filter(|_| role == "heading").map(|level| format!("level={level}"));
    let kind = node.attr("type").filter(|kind| {
        node.name() == "input"
            && matches!(*kind, "password" | "file" | "date" | "time" | "datetime-local" | "month" | "week" | "color")
    });
    let is_open = node.name() == "summary" && node.parent().is_some_and(|details| details.has_attr("open"));
    let is_closed = node.attr("aria-expanded") == Some("false") || (node.name() == "summary" && !is_open);
    let is_on = |state: &&str| {
        let is_declared = || matches!(*state, "required" | "readonly") && node.has_attr(state);
        has_state(node, state)
            || is_declared()
            || node.attributes().any(|(name, value)| value == "true" && name.strip_prefix("aria-") == Some(state))
    };
    let states = [
        "checked",
        "mixed",
        "selected",
        "pressed",
        "expanded",
        "disabled",
        "invalid",
        "required",
        "readonly",
        "focused",
        "scrollable",
    ];
    let derived = [
        is_open.then_some("expanded"),
        is_closed.then_some("collapsed"),
        (node.attr("aria-checked") == Some("mixed")).then_some("mixed"),
        node.attr("aria-current").is_some_and(|it| !matches!(it, "" | "false")).then_some("current"),
        is_unseen(node).then_some("unseen"),
    ];
    for state in level
        .as_deref()
        .into_iter()
        .chain(kind)
        .chain(states.into_iter().filter(is_on))
        .chain(derived.into_iter().flatten())
    {
        head.extend([" [", state, "]"]);
    }
    // The browser shows this in a bubble that is no part of the page.
    head.extend(first_of(node, &[" error"]).map(|error| format!(" [error={}]", shortened(&error, LONGEST_NAME))));
    head
}
