//! The levels of a page's headings under its title.

use crate::dom::Node;

/// How a page's headings make way for the title, which is the only one of the first level.
#[derive(Clone, Copy)]
pub enum Demotion {
    None,
    FirstLevel,
    /// The page heads its sections with `h1`, so their subsections must move down with them.
    EveryLevel,
}

impl Demotion {
    pub fn under(title: &str, roots: &[Node]) -> Self {
        let all = roots.iter().flat_map(|root| root.descendants());
        if title.is_empty() {
            Self::None
        } else if all.filter(|node| node.name() == "h1" && node.has_text()).nth(1).is_some() {
            Self::EveryLevel
        } else {
            Self::FirstLevel
        }
    }

    pub fn apply(self, level: usize) -> usize {
        match self {
            Self::None => level.clamp(1, 6),
            Self::FirstLevel => level.clamp(2, 6),
            Self::EveryLevel => level.clamp(1, 5) + 1,
        }
    }
}
