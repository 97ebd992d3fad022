//! What Word's styles and direct formatting make of a paragraph or a run.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::documents::xml::Element;

/// Ends a chain of styles that are based on each other in a circle.
const MAX_INHERITANCE: usize = 16;
/// The outline level of body text.
const BODY_LEVEL: usize = 9;

/// The `w:val` of a child, which is how Word writes nearly every property.
pub fn value<'a>(parent: &Element<'a>, name: &str) -> Option<Cow<'a, str>> {
    parent.child(name)?.attribute("val")
}

pub fn number<T: std::str::FromStr>(parent: &Element, name: &str) -> Option<T> {
    value(parent, name)?.parse().ok()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Title,
    Heading(usize),
    Quote,
    Code,
    Body,
}

/// Each is `None` where it is inherited.
#[derive(Clone, Copy, Default)]
pub struct Properties {
    pub role: Option<Role>,
    pub list: Option<u32>,
    pub list_level: Option<usize>,
    /// "List Bullet 2" is the first level of a list of its own, and only looks nested.
    pub list_indent: Option<usize>,
    pub hidden: Option<bool>,
    pub bold: Option<bool>,
    pub italic: Option<bool>,
    pub struck: Option<bool>,
}

impl Properties {
    /// What a style, paragraph or run sets itself.
    fn of(element: &Element) -> Self {
        let toggle = |name| Some(element.at(&["rPr", name])?.flag("val").unwrap_or(true));
        let numbering = element.at(&["pPr", "numPr"]);
        let outline = element.child("pPr").and_then(|properties| number(properties, "outlineLvl"));
        let by_outline =
            outline.map(|level: usize| if level < BODY_LEVEL { Role::Heading(level + 1) } else { Role::Body });
        Self {
            role: value(element, "name").and_then(|name| role_named(&name)).or(by_outline),
            list: numbering.and_then(|numbering| number(numbering, "numId")),
            list_level: numbering.and_then(|numbering| number(numbering, "ilvl")),
            list_indent: value(element, "name").and_then(|name| list_indent_named(&name)),
            hidden: toggle("vanish"),
            bold: toggle("b"),
            italic: toggle("i"),
            struck: toggle("strike").or_else(|| toggle("dstrike")),
        }
    }

    pub fn or(self, base: Self) -> Self {
        Self {
            role: self.role.or(base.role),
            list: self.list.or(base.list),
            list_level: self.list_level.or(base.list_level),
            list_indent: self.list_indent.or(base.list_indent),
            hidden: self.hidden.or(base.hidden),
            bold: self.bold.or(base.bold),
            italic: self.italic.or(base.italic),
            struck: self.struck.or(base.struck),
        }
    }
}

/// Built-in styles keep their English names in every language.
fn role_named(name: &str) -> Option<Role> {
    match name.to_lowercase().as_str() {
        "title" => Some(Role::Title),
        "quote" | "intense quote" | "block text" | "quotations" => Some(Role::Quote),
        "code" | "source code" | "html preformatted" | "preformatted text" => Some(Role::Code),
        name => name.strip_prefix("heading ")?.parse().ok().map(Role::Heading),
    }
}

fn list_indent_named(name: &str) -> Option<usize> {
    let level = name.strip_prefix("List Bullet ").or_else(|| name.strip_prefix("List Number "))?;
    level.parse::<usize>().ok()?.checked_sub(1)
}

pub struct Styles(HashMap<String, Properties>);

impl Styles {
    pub fn new(root: &Element) -> Self {
        let declared: HashMap<_, _> = root
            .children("style")
            .filter_map(|style| Some((style.attribute("styleId")?, (Properties::of(style), value(style, "basedOn")))))
            .collect();
        let resolved = declared.iter().map(|(id, style)| {
            let chain = std::iter::successors(Some(style), |(_, base)| declared.get(base.as_ref()?));
            (id.to_string(), chain.take(MAX_INHERITANCE).fold(Properties::default(), |own, base| own.or(base.0)))
        });
        Self(resolved.collect())
    }

    /// The properties of a paragraph or run, with those of its style.
    pub fn resolve(&self, element: &Element) -> Properties {
        let style = element.at(&["pPr", "pStyle"]).or_else(|| element.at(&["rPr", "rStyle"]));
        let inherited = style.and_then(|style| self.0.get(&*style.attribute("val")?));
        Properties::of(element).or(inherited.copied().unwrap_or_default())
    }
}
