//! One option's value as a caller gave it: a header or form field is always text, a JSON field need not be.

use std::fmt::Display;
use std::str::FromStr;

use serde_json::{Map, Value};

use crate::dom::SelectorList;
use crate::text::shortened;

const MAX_ITEMS: usize = 100;
const LONGEST_SELECTOR: usize = 2_000;
const ON: [&str; 4] = ["true", "1", "yes", "on"];
const OFF: [&str; 5] = ["false", "0", "no", "off", "none"];

/// Each error completes a sentence that begins with the option's name.
type Parsed<T> = Result<T, String>;

pub struct RawOption {
    value: Value,
    pub header: Option<&'static str>,
}

impl RawOption {
    /// An empty value counts as absent.
    pub fn new(value: Value, header: Option<&'static str>) -> Option<Self> {
        let is_empty = value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        (!is_empty).then_some(Self { value, header })
    }

    pub fn text(&self) -> Parsed<String> {
        match &self.value {
            Value::String(text) => Ok(text.trim().to_owned()),
            Value::Array(_) | Value::Object(_) => Err("must be a string".into()),
            other => Ok(other.to_string()),
        }
    }

    /// Text that will be sent on in a header.
    pub fn line(&self) -> Parsed<String> {
        single_line(self.text()?)
    }

    /// The text in lower case, to match against keywords.
    pub fn word(&self) -> String {
        self.text().unwrap_or_default().to_lowercase()
    }

    /// As in Jina, whatever does not say off is on.
    pub fn flag(&self) -> bool {
        !OFF.contains(&&*self.word())
    }

    /// Fails unless the value is a boolean or one of the `others`.
    pub fn check_word(&self, others: &[&str]) -> Parsed<()> {
        let word = self.word();
        let is_known = word == "all" || [&ON[..], &OFF, others].iter().any(|words| words.contains(&&*word));
        let choices =
            || if others.is_empty() { "true or false".to_owned() } else { format!("one of {}", others.join(", ")) };
        if is_known { Ok(()) } else { Err(self.expected(&choices())) }
    }

    /// The integer that the value starts with.
    pub fn leading_number(&self) -> Option<u64> {
        let word = self.word();
        let digits = &word[..word.find(|it: char| !it.is_ascii_digit()).unwrap_or(word.len())];
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX))
    }

    pub fn positive(&self) -> Parsed<usize> {
        let number = self.word().parse::<f64>().ok().filter(|number| *number >= 1.0 && number.fract() == 0.0);
        number.map(|number| number as usize).ok_or_else(|| self.expected("a whole number above 0"))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Parsed<T> {
        let word = self.word();
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        choices
            .iter()
            .find(|(name, _)| *name == word)
            .map(|(_, value)| *value)
            .ok_or_else(|| self.expected(&format!("one of {}", names())))
    }

    pub fn expected(&self, what: &str) -> String {
        format!("must be {what}, not {}", shortened(&self.value.to_string(), 60))
    }

    /// An array as it is, or one string as `split` divides it.
    pub fn items(&self, split: impl Fn(&str) -> Vec<&str>) -> Parsed<Vec<String>> {
        let items: Option<Vec<&str>> = match &self.value {
            Value::Array(items) => items.iter().map(Value::as_str).collect(),
            other => other.as_str().map(split),
        };
        let items = items
            .filter(|items| items.len() <= MAX_ITEMS)
            .ok_or(format!("must be a string or a list of up to {MAX_ITEMS} strings"))?;
        Ok(items.into_iter().map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect())
    }

    pub fn list_of<T: FromStr<Err: Display>>(&self) -> Parsed<Vec<T>> {
        let items = self.items(|text| text.split(',').collect())?;
        items.iter().map(|item| item.parse().map_err(|why| format!("has {:?}: {why}", shortened(item, 60)))).collect()
    }

    pub fn selectors(&self) -> Parsed<Vec<String>> {
        let selectors = self.items(split_selectors)?;
        match selectors.iter().find(|it| it.len() > LONGEST_SELECTOR || SelectorList::parse(it).is_none()) {
            Some(bad) => Err(format!("has {:?}, which is not a CSS selector", shortened(bad, 60))),
            None => Ok(selectors),
        }
    }

    /// The comma in an `Expires` date does not start a new cookie.
    pub fn cookies(&self) -> Parsed<Vec<String>> {
        let cookies = self.items(|text| {
            let starts = crate::text::pattern!(r", [^\s=;,]+=").find_iter(text).map(|found| found.start());
            let cuts: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
            cuts.windows(2).map(|cut| text[cut[0]..cut[1]].trim_start_matches(',')).collect()
        })?;
        if cookies.iter().any(|cookie| cookie_store::RawCookie::parse(cookie).is_err()) {
            return Err("must be cookies in Set-Cookie form, such as `name=value; Domain=example.com`".into());
        }
        cookies.into_iter().map(single_line).collect()
    }

    /// A form field holds its object as JSON text.
    pub fn object(&self) -> Parsed<Map<String, Value>> {
        let parsed = self.value.as_str().and_then(|text| serde_json::from_str(text).ok());
        self.value.as_object().cloned().or(parsed).ok_or("must be a JSON object".into())
    }

    pub fn headers(&self) -> Parsed<Vec<(String, String)>> {
        let header = |(name, value): (String, Value)| {
            let is_ours = |name: &http::HeaderName| {
                matches!(
                    name.as_str(),
                    "host" | "content-length" | "transfer-encoding" | "connection" | "upgrade" | "accept-encoding"
                )
            };
            let name = name
                .parse()
                .ok()
                .filter(|name| !is_ours(name))
                .ok_or(format!("cannot set {:?}", shortened(&name, 60)))?;
            Ok((name.to_string(), Self { value, header: None }.line()?))
        };
        let headers = Some(self.object()?).filter(|headers| headers.len() <= MAX_ITEMS);
        headers.ok_or(format!("may have up to {MAX_ITEMS} headers"))?.into_iter().map(header).collect()
    }
}

fn single_line(text: String) -> Parsed<String> {
    if text.contains(char::is_control) || text.len() > 8_192 {
        Err("must be one line of up to 8 KiB".into())
    } else {
        Ok(text)
    }
}

/// Splits at a comma and a space, but not inside brackets or quotes.
fn split_selectors(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_i32);
    for (at, character) in text.char_indices() {
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        if depth == 0 && text[at..].starts_with(", ") {
            parts.push(&text[start..at]);
            start = at + 1;
        }
    }
    parts.push(&text[start..]);
    parts
}
