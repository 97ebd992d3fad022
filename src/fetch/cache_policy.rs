//! What a target allows a shared cache to do with its answer (RFC 9111).

use std::time::{Duration, SystemTime};

use http::header::{self, HeaderMap};
use serde::{Deserialize, Serialize};

/// From the widest to the narrowest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    #[default]
    Anyone,
    /// `private`: the one who asked.
    Owner,
    /// `no-store`.
    Nobody,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct CachePolicy {
    pub audience: Audience,
    /// How many more seconds the answer is fresh, if the target says.
    max_age: Option<u64>,
}

impl CachePolicy {
    /// Each directive is read alone, so that a malformed one cannot hide a `no-store` beside it.
    pub fn of(headers: &HeaderMap) -> Self {
        let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let lines = headers.get_all(header::CACHE_CONTROL).into_iter();
        let all =
            lines.map(|line| String::from_utf8_lossy(line.as_bytes()).to_lowercase()).collect::<Vec<_>>().join(",");
        let directives = || all.split([',', ';', '\n']).map(|it| it.split_once('=').unwrap_or((it, "")));
        let values =
            |name: &'static str| directives().filter(move |(other, _)| other.trim() == name).map(|(_, value)| value);
        // With a value, `private` and `no-cache` are about some headers only.
        let has = |name| values(name).any(str::is_empty);
        let seconds = |name| values(name).map(|value| value.trim_matches([' ', '"']).parse().unwrap_or(0)).min();

        let date = |name| httpdate::parse_http_date(&text(name)?).ok();
        let until_expiry = || {
            let now = date(header::DATE).unwrap_or_else(SystemTime::now);
            let left = date(header::EXPIRES).and_then(|expiry| expiry.duration_since(now).ok());
            headers.contains_key(header::EXPIRES).then(|| left.map_or(0, |left| left.as_secs()))
        };
        let must_ask =
            has("no-cache") || (all.is_empty() && text(header::PRAGMA).is_some_and(|it| it.contains("no-cache")));
        let lifetime = must_ask.then_some(0).or(seconds("s-maxage")).or(seconds("max-age")).or_else(until_expiry);
        let age = text(header::AGE).and_then(|age| age.parse().ok()).unwrap_or(0);
        let audience = match () {
            () if has("no-store") => Audience::Nobody,
            () if has("private") => Audience::Owner,
            () => Audience::Anyone,
        };
        Self { audience, max_age: lifetime.map(|seconds: u64| seconds.saturating_sub(age)) }
    }

    /// For a page that is made of both answers: the stricter of each rule.
    pub fn and(self, other: Self) -> Self {
        Self {
            audience: self.audience.max(other.audience),
            max_age: self.max_age.into_iter().chain(other.max_age).min(),
        }
    }

    /// For data that a page's script has fetched. Counters and pings say `no-store` as a habit, so that does not keep
    /// the page from the caller who loaded it.
    pub fn for_part(self) -> Self {
        match self.audience {
            Audience::Nobody => Self { audience: Audience::Owner, max_age: Some(0) },
            _ => self,
        }
    }

    pub fn max_age(self) -> Option<Duration> {
        self.max_age.map(Duration::from_secs)
    }
}

#[cfg(test)]
mod tests {
    use super::Audience::*;
    use super::*;

    #[test]
    fn directives_are_read_as_servers_write_them() {
        for (lines, audience, max_age) in [
            ("", Anyone, None),
            ("cache-control: Private, NO-STORE", Nobody, None),
            ("cache-control: max-age=soon\ncache-control: no-store", Nobody, Some(0)),
            ("cache-control: private, max-age=\"30\"", Owner, Some(30)),
            ("cache-control: no-cache=\"set-cookie\", max-age=30", Anyone, Some(30)),
            ("cache-control: no-cache, max-age=30", Anyone, Some(0)),
            ("cache-control: max-age=0, s-maxage=600\nage: 100", Anyone, Some(500)),
            ("date: Mon, 04 Jan 2027 10:00:00 GMT\nexpires: Mon, 04 Jan 2027 10:02:00 GMT", Anyone, Some(120)),
            ("expires: -1", Anyone, Some(0)),
            ("pragma: no-cache", Anyone, Some(0)),
        ] {
            let pairs = lines.lines().map(|line| line.split_once(": ").unwrap());
            let headers = pairs.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            assert_eq!(CachePolicy::of(&headers), CachePolicy { audience, max_age }, "{lines}");
        }
    }
}
