//! Everything in a page that its template's scripts and sheets could pick out.

use foldhash::HashSet;

use super::template::digest;
use crate::dom::{Dom, Node};
use crate::text::pattern;

/// The names that a template's files use, as digests.
pub struct Vocabulary(HashSet<u64>);

#[derive(Hash)]
enum Mention<'a> {
    InScript(&'a str),
    /// After `#` or a quote, as an id would be.
    Quoted(&'a str),
    /// In the selector of a rule whose effect may depend on layout, which the static cascade does not know.
    InRule(&'a str),
}

impl Vocabulary {
    pub fn of(scripts: &[String], sheets: &[String]) -> Self {
        let mut mentions = HashSet::default();
        for script in scripts {
            mentions.extend(words(script).map(|word| digest(Mention::InScript(word))));
            let quoted = script.split(['#', '"', '\'', '`']).filter_map(|rest| rest.split(is_boundary).next());
            mentions.extend(quoted.map(|word| digest(Mention::Quoted(word))));
        }
        let may_hide = pattern!(
            r"(?i-u)display|visibility|opacity|position|clip|overflow|transform|translate|scale|indent|filter|background|font-size|animation|var\(|margin[\w\s:.%-]*[:\s]-|\{"
        );
        let rules = sheets.iter().flat_map(|sheet| sheet.split('}')).filter_map(|rule| rule.split_once('{'));
        for (selectors, declarations) in rules.filter(|(_, declarations)| may_hide.is_match(declarations)) {
            let nested = declarations.rsplit_once('{').map_or("", |(selectors, _)| selectors);
            mentions.extend(words(selectors).chain(words(nested)).map(|word| digest(Mention::InRule(word))));
        }
        Self(mentions)
    }

    pub fn size(&self) -> usize {
        16 * self.0.len()
    }

    fn has<'a>(&self, name: &'a str, mention: fn(&'a str) -> Mention<'a>) -> bool {
        words(name).all(|word| self.0.contains(&digest(mention(word))))
    }
}

fn is_boundary(character: char) -> bool {
    !character.is_alphanumeric() && character != '-' && character != '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_boundary).filter(|word| !word.is_empty())
}

/// As digests.
pub struct Shapes {
    pub significant: HashSet<u64>,
    /// Classes and ids that only a script which we have not read could be using.
    pub unmentioned: HashSet<u64>,
}

#[derive(PartialEq, Eq, Hash)]
enum Shape<'a> {
    Element(&'a str),
    Attribute(&'a str),
    Class(&'a str),
    Id(&'a str),
    /// The id of a heading or the like, which is new on every page.
    Anchor(&'a str),
    Handler(&'a str),
    /// An empty container: its tag, class, id and `data-` attributes.
    Vacancy(&'a str, Vec<(&'a str, &'a str)>),
}

impl Shapes {
    pub fn of(dom: &Dom, vocabulary: &Vocabulary) -> Self {
        let mut found = HashSet::default();
        dom.all_elements().for_each(|node| collect(node, &mut found));
        let is_used = |name| vocabulary.has(name, Mention::InScript) || vocabulary.has(name, Mention::InRule);
        let mut shapes = Self { significant: HashSet::default(), unmentioned: HashSet::default() };
        for shape in found {
            match shape {
                Shape::Anchor(id) if !vocabulary.has(id, Mention::Quoted) && !vocabulary.has(id, Mention::InRule) => {
                    false
                }
                Shape::Class(name) | Shape::Id(name) if !is_used(name) => {
                    shapes.unmentioned.insert(digest(name.trim_end_matches(char::is_numeric)))
                }
                shape => shapes.significant.insert(digest(shape)),
            };
        }
        shapes
    }
}

fn collect<'a>(node: Node<'a>, shapes: &mut HashSet<Shape<'a>>) {
    shapes.insert(Shape::Element(node.name()));
    for (name, value) in node.attributes() {
        shapes.insert(Shape::Attribute(name));
        match name {
            "class" => shapes.extend(node.classes().map(Shape::Class)),
            "id" => shapes.extend([if is_anchor(node) { Shape::Anchor(value) } else { Shape::Id(value) }]),
            _ => shapes.extend(name.starts_with("on").then_some(Shape::Handler(value))),
        }
    }
    if is_vacant(node) {
        let marks = node.attributes().filter(|(name, _)| match *name {
            "id" => node.layout().block,
            name => name == "class" || name.starts_with("data-"),
        });
        shapes.insert(Shape::Vacancy(node.name(), marks.collect()));
    }
}

fn is_anchor(node: Node) -> bool {
    let is_heading = |node: Node| node.heading_level().is_some();
    matches!(node.name(), "a" | "dt") || is_heading(node) || node.child_elements().take(3).any(is_heading)
}

fn is_vacant(node: Node) -> bool {
    let is_blank = |child: Node| child.as_text().is_some_and(|text| text.trim().is_empty());
    match node.name() {
        "hr" | "td" | "th" => false,
        "span" => node.all_children().next().is_none(),
        name => (node.layout().block || name.contains('-')) && node.all_children().all(is_blank),
    }
}
