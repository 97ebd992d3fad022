//! An element's role, name, value and states.

use super::line::{Element, Flag, Hint};
use crate::dom::{Node, State};
use crate::text::{one_line, shortened};

pub const LONGEST_NAME: usize = 160;
/// Text that a person cannot see is cut shorter: enough for a name, too little to hide instructions in.
pub const LONGEST_UNSEEN: usize = 60;

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Control(&'a str),
    /// It has no role, but reacts to the mouse or looks as if it did.
    Listener(&'static str),
    Group(&'a str),
    Image,
    Plain,
}

pub fn role_of(node: Node<'_>) -> Role<'_> {
    if !node.is_element() || node.has_state(State::Hidden) {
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
            _ if node.has_state(State::Scrollable) => Role::Group("group"),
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

/// A control that `extract` found hidden. Checkboxes, radios and file inputs do not count: they are usually hidden
/// behind a styled replacement.
pub fn is_unseen(node: Node) -> bool {
    node.is_removed() && node.name() != "option" && !matches!(node.attr("type"), Some("checkbox" | "radio" | "file"))
}

fn listener(node: Node) -> Option<&'static str> {
    let has = |state, attributes: &[&str]| node.has_state(state) || attributes.iter().any(|name| node.has_attr(name));
    let takes_focus = || {
        node.attr("tabindex").is_some_and(|index| !index.starts_with('-'))
            && !node.has_state(State::Scrollable)
            && node.name() != "pre"
    };
    match () {
        () if node.has_state(State::Delegates) => None,
        () if node.has_state(State::Draggable) || node.attr("draggable") == Some("true") => Some("draggable"),
        () if has(State::Droppable, &["ondrop", "ondragover"]) => Some("droppable"),
        () if has(State::Clickable, &["onclick", "ondblclick", "onmousedown", "onpointerdown"]) || takes_focus() => {
            Some("clickable")
        }
        () if has(State::Hoverable, &["onmouseover", "onmouseenter"]) => Some("hoverable"),
        () => None,
    }
}

fn implicit_role(node: Node<'_>) -> &str {
    let is_page_level =
        || !node.ancestors().any(|it| matches!(it.name(), "article" | "section" | "main" | "aside" | "nav"));
    match node.name() {
        _ if node.has_state(State::Editable) => "textbox",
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

/// The text of the elements that label this one.
fn label(node: Node) -> Option<String> {
    node.facts().label.as_deref().map(one_line).filter(|text| !text.is_empty())
}

pub fn is_labelled(node: Node) -> bool {
    label(node).or_else(|| first_of(node, &["aria-label"])).is_some()
}

fn is_button_input(node: Node) -> bool {
    node.name() == "input" && matches!(node.attr("type"), Some("submit" | "button" | "reset"))
}

/// The name that does not come from the element's content.
pub fn own_name(node: Node) -> String {
    let caption = || is_button_input(node).then(|| first_of(node, &["value", "type"])).flatten();
    let name = label(node)
        .or_else(|| first_of(node, &["aria-label", "alt"]))
        .or_else(caption)
        .or_else(|| first_of(node, &["title", "placeholder"]));
    // A label or a placeholder is visible on the page. Other attributes are not, so they get the shorter limit.
    let is_written =
        node.facts().label.is_some() || ["value", "placeholder"].iter().any(|it| node.attr(it) == name.as_deref());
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
                    let name = first_of(part, &["alt", "aria-label"])
                        .or_else(|| label(part))
                        .or_else(|| first_of(part, &["title"]));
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
    let value = node
        .facts()
        .value
        .as_deref()
        .filter(|_| !has_none)
        .or(node.attr("aria-valuetext"))
        .or(node.attr("aria-valuenow"));
    value.map(str::to_owned).or_else(|| node.has_state(State::Editable).then(|| node.text()))
}

pub fn hint(node: Node) -> Option<Hint> {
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
    named.map(|(attribute, value)| Hint { attribute, value: shortened(&value, 60).into_owned() })
}

pub fn element(role: &str, name: &str, node: Node) -> Element {
    let input_type = node.attr("type").filter(|kind| {
        node.name() == "input"
            && matches!(*kind, "password" | "file" | "date" | "time" | "datetime-local" | "month" | "week" | "color")
    });
    // The browser shows this in a bubble that is no part of the page.
    let error = node.facts().error.as_deref().map(one_line).filter(|error| !error.is_empty());
    Element {
        role: role.to_owned(),
        name: name.to_owned(),
        heading_level: node.heading_level().filter(|_| role == "heading"),
        input_type: input_type.map(str::to_owned),
        flags: flags(node),
        error: error.map(|error| shortened(&error, LONGEST_NAME).into_owned()),
        hint: None,
    }
}

fn flags(node: Node) -> Vec<Flag> {
    let aria_says = |flag: Flag| {
        node.attributes().any(|(name, value)| value == "true" && name.strip_prefix("aria-") == Some(flag.name()))
    };
    let native_or_aria = [
        (Flag::Checked, node.has_state(State::Checked)),
        (Flag::Mixed, node.has_state(State::Mixed)),
        (Flag::Selected, node.has_state(State::Selected)),
        (Flag::Pressed, false),
        (Flag::Expanded, false),
        (Flag::Disabled, node.has_state(State::Disabled)),
        (Flag::Invalid, node.has_state(State::Invalid)),
        (Flag::Required, node.has_attr("required")),
        (Flag::Readonly, node.has_attr("readonly")),
        (Flag::Focused, node.has_state(State::Focused)),
        (Flag::Scrollable, node.has_state(State::Scrollable)),
    ];
    let is_open = node.name() == "summary" && node.parent().is_some_and(|details| details.has_attr("open"));
    let derived = [
        (Flag::Expanded, is_open),
        (Flag::Collapsed, node.attr("aria-expanded") == Some("false") || (node.name() == "summary" && !is_open)),
        (Flag::Mixed, node.attr("aria-checked") == Some("mixed")),
        (Flag::Current, node.attr("aria-current").is_some_and(|it| !matches!(it, "" | "false"))),
        (Flag::Unseen, is_unseen(node)),
    ];
    let all = native_or_aria.into_iter().map(|(flag, is_set)| (flag, is_set || aria_says(flag))).chain(derived);
    all.filter_map(|(flag, is_set)| is_set.then_some(flag)).collect()
}
