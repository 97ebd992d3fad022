//! The style of each element: from the cascade for markup, and from the computed declarations for a rendered page.

mod declaration;
mod index;
mod presentation;
mod sheet;
mod value;

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashMapExt};

pub use declaration::{Display, Flag, Style};
pub use value::{Paint, ROOT_FONT_SIZE};

use self::declaration::Effect;
use self::index::{Index, Indexed, Subject};
use self::sheet::Declaration;
use super::ExtractError;
use crate::budget::checkpoint;
use crate::dom::{Dimension, Dom, Facts, Matcher, Node, SelectorKey};
use crate::text::pattern;

/// The style of each node, by its id. Most nodes have none of their own, and share the first entry.
pub struct Styles {
    of_node: Vec<u32>,
    entries: Vec<Style>,
}

impl std::ops::Index<usize> for Styles {
    type Output = Style;

    fn index(&self, node: usize) -> &Style {
        &self.entries[self.of_node[node] as usize]
    }
}

impl Styles {
    fn set(&mut self, node: Node, style: Style) {
        if style != self.entries[0] {
            if self.entries.last() != Some(&style) {
                self.entries.push(style);
            }
            self.of_node[node.id()] = self.entries.len() as u32 - 1;
        }
    }
}

pub fn compute(dom: &Dom) -> Result<Styles, ExtractError> {
    let sheets = live_sheets(dom);
    let rules: Vec<(u32, sheet::Rule)> =
        sheets.iter().flat_map(|(scope, css)| sheet::rules(css).into_iter().map(|rule| (*scope, rule))).collect();
    let blocks = dom.all_elements().map(Node::own_style).filter(|block| block.contains("--"));
    let inline: Vec<Declaration> =
        blocks.collect::<foldhash::HashSet<_>>().into_iter().flat_map(sheet::declarations).collect();
    let variables = Variables::of(rules.iter().flat_map(|(_, rule)| &rule.declarations).chain(&inline));
    let selectors = index::selectors(&rules, dom);
    let mut indexes: HashMap<u32, Index> = HashMap::new();
    let effects: Vec<OnceCell<Effects>> = rules.iter().map(|_| OnceCell::new()).collect();
    let effects_of = |it: &Indexed| effects[it.rule].get_or_init(|| variables.effects(&rules[it.rule].1.declarations));
    // A selector with no class or id is tried on many elements, so it is worth asking first whether its rule says anything.
    let is_rare = |it: &Indexed| matches!(it.selector.key(), SelectorKey::Id(_) | SelectorKey::Class(_));
    for indexed in selectors.iter().filter(|it| is_rare(it) || effects_of(it).matter_to(it.subject)) {
        indexes.entry(rules[indexed.rule].0).or_default().add(indexed);
    }

    let mut own_effects: HashMap<&str, Effects> = HashMap::new();
    let mut styles = Styles { of_node: vec![0; dom.node_count()], entries: vec![Style::default()] };
    let mut matcher = Matcher::default();
    let mut matched: Vec<&Indexed> = Vec::new();
    for node in dom.root().descendants().filter(|node| node.is_element()) {
        matched.clear();
        if !selectors.is_empty() {
            matcher.visit(node);
            let candidates = indexes.get(&node.scope()).into_iter().flat_map(|index| index.candidates(node));
            matched.extend(candidates.filter(|candidate| matcher.matches_by_key(&candidate.selector, node)));
        }
        if dom.is_matching_exhausted() {
            return Err(ExtractError::TooMuchStyle);
        }
        matched.sort_unstable_by_key(|it| (!rules[it.rule].1.layered, it.selector.specificity(), it.rule));

        let mut style = Style::default();
        presentation::apply(node, &mut style);
        if matched.iter().any(|it| it.subject == Subject::PseudoElement && effects_of(it).paints()) {
            style.apply(Effect::Flag(Flag::Backdrop, true));
        }
        if matched.iter().any(|it| it.subject == Subject::WhenSwitched && effects_of(it).shows()) {
            style.apply(Effect::Flag(Flag::Switchable, true));
        }
        let own = Some(node.own_style()).filter(|block| !block.is_empty());
        let own = own
            .map(|block| &*own_effects.entry(block).or_insert_with(|| variables.effects(&sheet::declarations(block))));
        let cascade = matched.iter().filter(|it| it.subject == Subject::Element).map(|it| effects_of(it)).chain(own);
        cascade
            .clone()
            .flat_map(|it| &it.normal)
            .chain(cascade.flat_map(|it| &it.important))
            .for_each(|it| style.apply(*it));
        if dom.is_rendered() {
            apply_geometry(node.facts(), &mut style);
        }
        styles.set(node, style);
    }
    Ok(styles)
}

/// Adds what the browser measured, which for markup is inferred from declarations.
fn apply_geometry(facts: &Facts, style: &mut Style) {
    let flags = [
        (Flag::OffScreen, facts.off_screen),
        (Flag::ClipsOverflow, facts.zero_size.is_some()),
        (Flag::NoWidth, facts.zero_size == Some(Dimension::Width)),
        (Flag::NoHeight, facts.zero_size == Some(Dimension::Height) || facts.tiny_frame),
        (Flag::Backdrop, facts.backdrop),
    ];
    flags.into_iter().filter(|(_, is_set)| *is_set).for_each(|(flag, _)| style.apply(Effect::Flag(flag, true)));
}

/// Each sheet with its scope. Components repeat theirs with every instance, and only the last copy matters.
fn live_sheets(dom: &Dom) -> Vec<(u32, &str)> {
    let elements = dom.root().subtree().rev().filter(|&node| is_live_sheet(node));
    let mut sheets: Vec<_> = elements.map(|it| (it.scope(), it.sheet_text())).collect();
    let mut seen = foldhash::HashSet::default();
    sheets.retain(|sheet| seen.insert(*sheet));
    sheets.reverse();
    sheets
}

/// Whether rules that we cannot see may apply as well.
pub fn has_unseen_sheets(dom: &Dom) -> bool {
    let links_sheet = |node: Node| match node.name() {
        "link" => node.attr("rel").is_some_and(|it| it.contains("stylesheet")) && !is_font_sheet(node),
        "style" => node.sheet_text().trim_start().starts_with("@import"),
        _ => false,
    };
    !dom.is_rendered() && dom.all_elements().any(links_sheet)
}

fn is_font_sheet(link: Node) -> bool {
    link.attr("href").is_some_and(|href| href.contains("?family="))
}

/// Whether the browser's own colours are light text on a dark page.
pub fn asks_for_dark_canvas(dom: &Dom) -> bool {
    let declares = pattern!(r"(?-u)[{;\s]color-scheme:\s*(?:only )?dark\s*[;}]");
    let asks = |node: Node| match node.name() {
        "meta" => node.attr("name") == Some("color-scheme") && node.attr("content") == Some("dark"),
        "style" => declares.is_match(node.sheet_text()),
        _ => false,
    };
    !dom.is_rendered() && dom.all_elements().any(asks)
}

fn is_live_sheet(node: Node) -> bool {
    node.name() == "style"
        && !node.dom().is_rendered()
        && node.attr("media").is_none_or(value::media_matches)
        && node.parent().is_none_or(|parent| parent.name() != "noscript")
}

/// What one block of declarations does to a style.
#[derive(Default)]
struct Effects {
    normal: Vec<Effect>,
    important: Vec<Effect>,
}

impl Effects {
    fn matter_to(&self, subject: Subject) -> bool {
        match subject {
            Subject::Element => !self.normal.is_empty() || !self.important.is_empty(),
            Subject::PseudoElement => self.paints(),
            Subject::WhenSwitched => self.shows(),
        }
    }

    fn shows(&self) -> bool {
        self.normal.iter().chain(&self.important).any(|effect| match *effect {
            Effect::Display(display) => display != Display::None,
            Effect::Opacity(opacity) => opacity > 0.5,
            effect => matches!(effect, Effect::Visible(true) | Effect::Flag(Flag::NoHeight | Flag::NoMaxHeight, false)),
        })
    }

    fn paints(&self) -> bool {
        self.normal.iter().chain(&self.important).any(|effect| match effect {
            Effect::Background(paint) => *paint != Paint::TRANSPARENT,
            effect => matches!(effect, Effect::Flag(Flag::BackgroundImage, true)),
        })
    }
}

/// Custom properties that have a single value in the whole page. The others would need inheritance, and stay unknown.
struct Variables<'a> {
    values: HashMap<&'a str, Option<&'a str>>,
    /// The parsed effects of each variable, by property. A long value may be used thousands of times.
    readings: RefCell<HashMap<(String, &'a str), Vec<Effect>>>,
}

impl<'a> Variables<'a> {
    fn of(declarations: impl Iterator<Item = &'a Declaration<'a>>) -> Self {
        let mut values = HashMap::new();
        for declaration in declarations.filter(|it| it.property.starts_with("--")) {
            let value = values.entry(&*declaration.property).or_insert(Some(declaration.value));
            *value = value.filter(|value| *value == declaration.value);
        }
        Self { values, readings: RefCell::default() }
    }

    fn effects(&self, declarations: &[Declaration]) -> Effects {
        let (mut effects, mut latest) = (Effects::default(), Vec::new());
        for declaration in declarations {
            checkpoint();
            let name = declaration.value.trim().strip_prefix("var(").and_then(|rest| rest.split([',', ')']).next());
            let (name, property) = (name.map(str::trim), &*declaration.property);
            let beside = name.and_then(|name| declarations.iter().take(32).find(|other| other.property == name));
            match name.filter(|_| beside.is_none()).and_then(|name| self.values.get_key_value(name)) {
                Some((name, Some(value))) => {
                    let mut readings = self.readings.borrow_mut();
                    latest.extend(&*readings.entry((property.to_owned(), name)).or_insert_with(|| {
                        let mut effects = Vec::new();
                        declaration::read(property, value, &mut effects);
                        effects
                    }));
                }
                _ => declaration::read(property, beside.unwrap_or(declaration).value, &mut latest),
            }
            let list = if declaration.important { &mut effects.important } else { &mut effects.normal };
            for effect in latest.drain(..) {
                list.retain(|earlier| !effect.replaces(earlier));
                list.push(effect);
            }
        }
        effects
    }
}
