//! A rendered page into a [`Dom`].
//!
//! A snapshot is a flat JSON array: `[name, computed style, [attribute, value, …], facts]` opens an element, a string
//! is text and `0` closes. Most elements have no [`Facts`], and leave them out.
//!
//! It is not HTML because scripts build trees that the HTML parser would rearrange.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::Builder;
use super::parse::embed_fragment;
use super::{Dom, DomError, Facts};

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct StartTag<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    style: Text<'a>,
    attributes: Vec<Text<'a>>,
    #[serde(default)]
    facts: Option<Box<Facts>>,
}

impl Dom {
    pub fn from_snapshot(snapshot: &str) -> Result<Self, DomError> {
        let items: Vec<&RawValue> = decode(snapshot)?;
        let mut builder = Builder::new(true, items.len() * 3 / 4, items.len() / 2);
        let mut in_noscript = false;
        for item in items {
            let item = item.get();
            let follows_noscript = std::mem::take(&mut in_noscript);
            if item.starts_with('[') {
                let StartTag { name, style, attributes, facts } = decode(item)?;
                let attributes =
                    attributes.as_chunks().0.iter().map(|[name, value]| ((&*name.0).into(), (&*value.0).into()));
                let id = builder.open((&*name.0).into(), attributes, (&*style.0).into(), 0)?.id();
                if let Some(facts) = facts {
                    builder.set_facts(id, facts);
                }
                in_noscript = name.0 == "noscript";
            } else if !item.starts_with('"') {
                builder.close();
            } else if follows_noscript {
                embed_fragment(&decode::<Text>(item)?.0, 0, &mut builder)?;
            } else {
                builder.text((&*decode::<Text>(item)?.0).into());
            }
        }
        Ok(builder.finish())
    }
}

fn decode<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, DomError> {
    serde_json::from_str(json).map_err(|_| DomError::BadSnapshot)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dom::State;

    #[test]
    fn facts_are_typed_cleaned_and_apart_from_attributes() {
        let snapshot = r#"[["p","",[" label","forged"]],0,["a","",[],{"label":"Ti\u200bdes","states":["focused"]}],0]"#;
        let dom = Dom::from_snapshot(snapshot).unwrap();
        assert_eq!(*dom.root().find("p").unwrap().facts(), Facts::default());
        let link = dom.root().find("a").unwrap();
        assert_eq!(link.facts().label.as_deref(), Some("Tides"));
        assert!(link.has_state(State::Focused) && !link.has_state(State::Hidden));
        assert_eq!(link.attributes().count(), 0);
    }

    #[test]
    fn an_unknown_fact_or_state_is_an_error() {
        for facts in [r#"{"colour":1}"#, r#"{"states":["asleep"]}"#] {
            assert_eq!(Dom::from_snapshot(&format!(r#"[["a","",[],{facts}],0]"#)).err(), Some(DomError::BadSnapshot));
        }
    }
}
