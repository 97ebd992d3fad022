//! A rendered page into a [`Dom`].
//!
//! A snapshot is a flat JSON array: `[name, computed style, attribute, value, …]` opens an element, a string is
//! text and `0` closes. It is not HTML because scripts build trees that the HTML parser would rearrange.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::Builder;
use super::parse::embed_fragment;
use super::{Dom, DomError};

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Dom {
    pub fn from_snapshot(snapshot: &str) -> Result<Self, DomError> {
        let items: Vec<&RawValue> = decode(snapshot)?;
        let mut builder = Builder::new(true, items.len() * 3 / 4, items.len() / 2);
        let mut in_noscript = false;
        for item in items {
            let item = item.get();
            let follows_noscript = std::mem::take(&mut in_noscript);
            if item.starts_with('[') {
                let fields: Vec<Text> = decode(item)?;
                let [name, style, attributes @ ..] = fields.as_slice() else { return Err(DomError::BadSnapshot) };
                let attributes = attributes.chunks_exact(2).map(|pair| ((&*pair[0].0).into(), (&*pair[1].0).into()));
                builder.open((&*name.0).into(), attributes, (&*style.0).into(), 0)?;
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
