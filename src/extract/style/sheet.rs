//! Style sheets and declaration blocks, split by cssparser.

use std::borrow::Cow;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
};

use super::value::media_matches;

/// Nested rules repeat their parent's selector, which could otherwise double in size at each level.
const LONGEST_NESTED_SELECTOR: usize = 2_000;

const DEEPEST_BLOCK: usize = 16;

pub struct Declaration<'a> {
    pub property: CowRcStr<'a>,
    pub value: &'a str,
    pub important: bool,
}

pub struct Rule<'a> {
    pub selectors: Cow<'a, str>,
    pub declarations: Vec<Declaration<'a>>,
    /// Rules in a cascade layer lose to all others.
    pub layered: bool,
}

/// The rules that apply on a desktop screen, in order.
pub fn rules(css: &str) -> Vec<Rule<'_>> {
    let mut collector = RuleCollector::default();
    StyleSheetParser::new(&mut Parser::new(css), &mut collector).for_each(drop);
    collector.rules
}

pub fn declarations(block: &str) -> Vec<Declaration<'_>> {
    let mut collector = RuleCollector { selectors: Some("".into()), ..RuleCollector::default() };
    collector.body(&mut Parser::new(block));
    collector.declarations
}

#[derive(Default)]
struct RuleCollector<'a> {
    rules: Vec<Rule<'a>>,
    /// Those of the style rule that is being read, if any.
    selectors: Option<Cow<'a, str>>,
    declarations: Vec<Declaration<'a>>,
    layered: bool,
    depth: usize,
}

type Outcome<T> = Result<T, ParseError<()>>;

impl<'a> RuleCollector<'a> {
    fn body(&mut self, input: &mut Parser<'a>) {
        if self.depth < DEEPEST_BLOCK {
            self.depth += 1;
            RuleBodyParser::new(input, self).for_each(drop);
            self.depth -= 1;
        }
    }

    fn end_rule(&mut self) {
        if let Some(selectors) = self.selectors.clone().filter(|it| !it.is_empty() && !self.declarations.is_empty()) {
            let declarations = std::mem::take(&mut self.declarations);
            self.rules.push(Rule { selectors, declarations, layered: self.layered });
        }
    }
}

fn remainder<'a>(input: &mut Parser<'a>) -> &'a str {
    crate::budget::checkpoint();
    let start = input.position();
    while input.next().is_ok() {}
    input.slice_from(start).trim()
}

impl<'a> DeclarationParser<'a> for RuleCollector<'a> {
    type Declaration = ();
    type Error = ();

    fn parse_value(&mut self, name: CowRcStr<'a>, input: &mut Parser<'a>, _: &ParserState) -> Outcome<()> {
        let value = remainder(input);
        if value.contains('{') && !value.contains(['"', '\'', '(']) {
            // Not a declaration after all, but a nested rule such as `a:hover { … }`.
            return Err(ParseError::unexpected_token());
        }
        let marked = value.rsplit_once('!').filter(|(_, mark)| mark.trim().eq_ignore_ascii_case("important"));
        let is_as_written = name.starts_with("--") || !name.bytes().any(|it| it.is_ascii_uppercase());
        let property = if is_as_written { name } else { name.to_ascii_lowercase().into() };
        let (value, important) = marked.map_or((value, false), |(value, _)| (value, true));
        self.declarations.push(Declaration { property, value, important });
        Ok(())
    }
}

impl<'a> QualifiedRuleParser<'a> for RuleCollector<'a> {
    type Prelude = Cow<'a, str>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'a>) -> Outcome<Cow<'a, str>> {
        let own = remainder(input);
        let Some(parent) = &self.selectors else { return Ok(own.into()) };
        if own.len() + parent.len() * own.matches('&').count().max(1) > LONGEST_NESTED_SELECTOR {
            return Err(ParseError::unexpected_token());
        }
        let parent = format!(":is({parent})");
        Ok(if own.contains('&') { own.replace('&', &parent) } else { format!("{parent} :is({own})") }.into())
    }

    fn parse_block(&mut self, selectors: Cow<'a, str>, _: &ParserState, input: &mut Parser<'a>) -> Outcome<()> {
        if self.selectors.as_deref() == Some("") {
            return Ok(());
        }
        self.end_rule();
        let outer = self.selectors.replace(selectors);
        self.body(input);
        self.end_rule();
        self.selectors = outer;
        Ok(())
    }
}

impl<'a> AtRuleParser<'a> for RuleCollector<'a> {
    /// Whether the rule opens a cascade layer.
    type Prelude = bool;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'a>, input: &mut Parser<'a>) -> Outcome<bool> {
        let condition = remainder(input);
        match &*name.to_ascii_lowercase() {
            "layer" => Ok(true),
            "media" if media_matches(condition) => Ok(false),
            "supports" if !condition.starts_with("not") => Ok(false),
            _ => Err(ParseError::unexpected_token()),
        }
    }

    fn parse_block(&mut self, is_layer: bool, _: &ParserState, input: &mut Parser<'a>) -> Outcome<()> {
        let outer = self.layered;
        self.layered |= is_layer;
        self.body(input);
        self.layered = outer;
        Ok(())
    }
}

impl<'a> RuleBodyItemParser<'a, (), ()> for RuleCollector<'a> {
    fn parse_declarations(&self) -> bool {
        self.selectors.is_some()
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
