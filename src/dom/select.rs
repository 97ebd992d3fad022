//! CSS selectors over a [`Dom`], through Servo's engine.

use std::fmt;
use std::hash::BuildHasher;

use cssparser::{ParseError, ToCss, Token};
use precomputed_hash::PrecomputedHash;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector};
use selectors::parser::{AncestorHashes, Component, ParseRelative, SelectorParseErrorKind};
use selectors::{Element, OpaqueElement};

use super::{Dom, Node};

/// Parsing and matching recurse once for each bracket and each combinator.
const DEEPEST_BRACKET: usize = 24;
const MOST_COMBINATORS: usize = 250;
/// Rules times elements can grow with the square of a page's size. Real pages need a small part of this.
const MOST_STEPS: usize = 50_000_000;
const MOST_STEPS_FOR_A_NODE: usize = 100;

pub struct SelectorList(Vec<Selector>);

pub struct Selector {
    parsed: selectors::parser::Selector<Grammar>,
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
        let selector = |parsed: &selectors::parser::Selector<Grammar>| Selector {
            ancestors: AncestorHashes::new(parsed, QuirksMode::NoQuirks),
            parsed: parsed.clone(),
        };
        Some(Self(list.slice().iter().map(selector).collect()))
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

    pub fn key(&self) -> SelectorKey<'_> {
        let keys = self.parsed.iter().filter_map(|component| match component {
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
            self.names.push((node.end(), hash(name)));
            self.filter.insert_hash(hash(name));
        }
    }

    pub fn matches(&mut self, selector: &Selector, node: Node) -> bool {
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

fn hash(name: &str) -> u32 {
    foldhash::fast::FixedState::default().hash_one(name) as u32
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Name(Box<str>);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        hash(&self.0)
    }
}

impl selectors::parser::PseudoElement for Name {}

impl selectors::parser::NonTSPseudoClass for Name {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

#[derive(Debug, Clone)]
pub struct Grammar;

impl selectors::SelectorImpl for Grammar {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = Name;
    type BorrowedLocalName = Name;
    type NonTSPseudoClass = Name;
    type PseudoElement = Name;
}

impl<'i> selectors::Parser<'i> for Grammar {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<Name, ParseError<Self::Error>> {
        Ok(name.to_ascii_lowercase().as_str().into())
    }

    fn parse_pseudo_element(&self, name: &str) -> Result<Name, ParseError<Self::Error>> {
        Ok(name.into())
    }
}

impl Element for Node<'_> {
    type Impl = Grammar;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.entry())
    }

    fn parent_element(&self) -> Option<Self> {
        self.parent().filter(|parent| parent.parent().is_some() && self.dom.take_step())
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.preceding().take_while(|_| self.dom.take_step()).find(|node| node.is_element())
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.following().take_while(|_| self.dom.take_step()).find(|node| node.is_element())
    }

    fn first_element_child(&self) -> Option<Self> {
        self.all_children().find(|node| node.is_element())
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.name() == name.as_ref()
    }

    fn has_namespace(&self, _: &Name) -> bool {
        true
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.name() == other.name()
    }

    fn attr_matches(&self, _: &NamespaceConstraint<&Name>, name: &Name, test: &AttrSelectorOperation<&Name>) -> bool {
        self.attr(&name.0).is_some_and(|value| test.eval_str(value))
    }

    fn match_non_ts_pseudo_class(&self, class: &Name, _: &mut MatchingContext<Grammar>) -> bool {
        match class.as_ref() {
            "link" | "any-link" => self.is_link(),
            "checked" | "disabled" | "open" | "required" => self.has_attr(&class.0),
            "defined" => true,
            _ => false,
        }
    }

    fn match_pseudo_element(&self, _: &Name, _: &mut MatchingContext<Grammar>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_link(&self) -> bool {
        self.name() == "a" && self.has_attr("href")
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.attr("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        Node::has_class(*self, &name.0)
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn is_empty(&self) -> bool {
        self.end() == self.id() + 1
    }

    fn is_root(&self) -> bool {
        self.name() == "html"
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
