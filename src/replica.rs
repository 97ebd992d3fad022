//! Ids for state that lives in one process. Each holds its replica's name, which a proxy routes by.

use std::str::FromStr;
use std::sync::OnceLock;

use crate::failure::{Failure, Fault};
use crate::text::pattern;

static OWN: OnceLock<Name> = OnceLock::new();

#[derive(Debug, Clone)]
pub struct Name(String);

impl FromStr for Name {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_valid = pattern!("^[A-Za-z0-9_-]{1,63}$").is_match(text);
        is_valid.then(|| Self(text.to_owned())).ok_or("write up to 63 letters, digits, _ or -")
    }
}

impl Name {
    /// Names this process. It must come before the first id.
    pub fn adopt(self) {
        OWN.set(self).ok();
    }
}

pub fn name() -> &'static str {
    // Docker and Kubernetes set it to the name of the container or pod.
    let of_host = || std::env::var("HOSTNAME").ok()?.split('.').next()?.parse().ok();
    &OWN.get_or_init(|| of_host().unwrap_or(Name("local".into()))).0
}

/// A new id that cannot be guessed, as `<replica>.<secret>`.
pub fn id() -> String {
    id_for(&crate::random::id())
}

/// The id for a secret that a library has chosen.
pub fn id_for(secret: &str) -> String {
    format!("{}.{secret}", name())
}

/// Refuses another replica's id, and returns the secret of any other.
pub fn check(id: &str) -> Result<&str, Failure> {
    match id.split_once('.').filter(|(owner, _)| owner.parse::<Name>().is_ok()) {
        Some((owner, _)) if owner != name() => Err(Fault::Misdirected.because(format!(
            "This id belongs to the replica {owner}, and this is {}. Route by the name before the id's dot, as \
             docker/nginx.conf does. If {owner} is gone, start anew.",
            name()
        ))),
        parts => Ok(parts.map_or(id, |(_, secret)| secret)),
    }
}
