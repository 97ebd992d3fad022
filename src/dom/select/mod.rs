//! CSS selectors over a [`Dom`], through Servo's engine.

mod servo;

use cssparser::{ParseError, Token};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
};
use selectors::matching::matches_selector;
use selectors::parser::{AncestorHashes, Component, ParseRelative};

use self::servo::{Grammar, hash};
use super::{Dom, Node};

/// Parsing and matching recurse once for each bracket and each combinator.
const DEEPEST_BRACKET: usize = 24;
const MOST_COMBINATORS: usize = 250;
/// Rules times elements can grow with the square of a page's size. Real pages need a small part of this.
const MOST_STEPS: usize = 50_000_000;
const MOST_STEPS_FOR_A_NODE: usize = 100;

type Parsed = selectors::parser::Selector<Grammar>;

pub struct SelectorList(Vec<Selector>);

pub struct Selector {
    parsed: Parsed,
    ancestors: AncestorHashes,
}

/// Something that an element must have for a selector to match it.
pub enum SelectorKey<'a> {
    Id(&'a str),
    Class(&'a str),
    Tag(&'a str),
    Attribute(&'a str),
    Any,
}

impl SelectorList {
    pub fn parse(source: &str) -> Option<Self> {
        if is_too_complex(source) {
            return None;
        }
        let mut input = cssparser::Parser::new(source);
        let list = selectors::SelectorList::parse(&Grammar, &mut input, ParseRelative::No).ok()?;
        let selector = |parsed: &Parsed| Selector {
            ancestors: AncestorHashes::new(parsed, QuirksMode::NoQuirks),
            parsed: parsed.clone(),
        };
        // A pseudo-element is not among our nodes.
        Some(Self(list.slice().iter().filter(|it| !it.has_pseudo_element()).map(selector).collect()))
    }

    pub fn into_selectors(self) -> Vec<Selector> {
        self.0
    }

    /// The remaining elements under `root` that match, in document order.
    pub fn find_all<'a>(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let mut matcher = Matcher::default();
        let mut found = Vec::new();
        for node in root.descendants().filter(|node| node.is_element() && node.parent().is_some()) {
            matcher.visit(node);
            if self.0.iter().any(|selector| matcher.matches(selector, node)) {
                found.push(node);
            }
        }
        found
    }
}

fn is_too_complex(list: &str) -> bool {
    fn exceeds(input: &mut cssparser::Parser, depth: usize, combinators: &mut usize) -> bool {
        while let Ok(token) = input.next_including_whitespace() {
            match token {
                Token::Comma if depth == 0 => *combinators = 0,
                Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~') => *combinators += 1,
                Token::Function(_) => {
                    let inner = |input: &mut cssparser::Parser| match depth == DEEPEST_BRACKET
                        || exceeds(input, depth + 1, combinators)
                    {
                        true => Err(ParseError::<()>::unexpected_token()),
                        false => Ok(()),
                    };
                    if input.parse_nested_block(inner).is_err() {
                        return true;
                    }
                }
                _ => {}
            }
            if *combinators > MOST_COMBINATORS {
                return true;
            }
        }
        false
    }
    list.len() > 4 * DEEPEST_BRACKET && exceeds(&mut cssparser::Parser::new(list), 0, &mut 0)
}

impl Dom {
    /// Whether selectors have used up their budget on this page. From then on none matches.
    pub fn is_matching_exhausted(&self) -> bool {
        self.matching_steps.get() > MOST_STEPS + MOST_STEPS_FOR_A_NODE * self.node_count()
    }

    fn take_step(&self) -> bool {
        self.matching_steps.set(self.matching_steps.get() + 1);
        !self.is_matching_exhausted()
    }
}

impl Selector {
    pub fn specificity(&self) -> u32 {
        self.parsed.specificity()
    }

    /// Whether it is a single id, class or tag, so that any element with its key matches.
    fn is_only_its_key(&self) -> bool {
        let parts = self.parsed.iter_raw_match_order().as_slice();
        matches!(parts, [Component::ID(_) | Component::Class(_) | Component::LocalName(_)])
    }

    pub fn key(&self) -> SelectorKey<'_> {
        let keys = compound(&self.parsed).filter_map(|component| match component {
            Component::ID(id) => Some((0, SelectorKey::Id(&id.0))),
            Component::Class(class) => Some((1, SelectorKey::Class(&class.0))),
            Component::AttributeInNoNamespace { local_name, .. }
            | Component::AttributeInNoNamespaceExists { local_name_lower: local_name, .. } => {
                Some((2, SelectorKey::Attribute(&local_name.0)))
            }
            Component::LocalName(tag) => Some((3, SelectorKey::Tag(&tag.lower_name.0))),
            _ => None,
        });
        keys.min_by_key(|(rarity, _)| *rarity).map_or(SelectorKey::Any, |(_, key)| key)
    }
}

/// What the selector asks of the element itself, with what a lone `:is` or `:where` asks of it.
fn compound(selector: &Parsed) -> impl Iterator<Item = &Component<Grammar>> {
    let inner = selector.iter().filter_map(|component| match component {
        Component::Is(list) | Component::Where(list) if list.len() == 1 => Some(list.slice()[0].iter()),
        _ => None,
    });
    selector.iter().chain(inner.flatten())
}

/// Matches elements that are visited in document order, rejecting most selectors by a filter of their ancestors.
#[derive(Default)]
pub struct Matcher {
    caches: SelectorCaches,
    filter: Box<BloomFilter>,
    /// Each name in the filter, with the end of the subtree that it belongs to.
    names: Vec<(usize, u32)>,
}

impl Matcher {
    pub fn visit(&mut self, node: Node) {
        while let Some((_, hash)) = self.names.pop_if(|(end, _)| *end <= node.id()) {
            self.filter.remove_hash(hash);
        }
        for name in node.classes().chain(node.attr("id")).chain([node.name()]) {
            let hash = hash(name);
            self.names.push((node.end(), hash));
            self.filter.insert_hash(hash);
        }
    }

    /// For a node that is known to have the selector's key.
    pub fn matches_by_key(&mut self, selector: &Selector, node: Node) -> bool {
        if selector.is_only_its_key() { node.dom().take_step() } else { self.matches(selector, node) }
    }

    fn matches(&mut self, selector: &Selector, node: Node) -> bool {
        if !node.dom().take_step() || !selectors::matching::selector_may_match(&selector.ancestors, &self.filter) {
            return false;
        }
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        matches_selector(&selector.parsed, 0, None, node, &mut context)
    }
}
