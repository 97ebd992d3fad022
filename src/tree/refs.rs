//! The short names, such as `e12`, by which an agent refers to elements.

use foldhash::{HashMap, HashSet};

use super::line::Line;

/// Past this, the refs of elements that are no longer on the page are forgotten.
const MAX_REFS: usize = 100_000;

/// The refs of one session. Each names one element for its life, and is never given to another.
#[derive(Default)]
pub struct Refs {
    numbers: HashMap<String, u64>,
    keys: HashMap<u64, String>,
    last: u64,
}

impl Refs {
    pub fn name(&mut self, key: &str) -> String {
        if !self.numbers.contains_key(key) {
            self.last += 1;
            self.numbers.insert(key.to_owned(), self.last);
            self.keys.insert(self.last, key.to_owned());
        }
        format!("e{}", self.numbers[key])
    }

    /// Also takes `[ref=e12]` and `@e12`, since models often copy the punctuation around a ref.
    pub fn key(&self, name: &str) -> Option<&str> {
        let number = name.trim_matches(['[', ']', '@', ' ']).trim_start_matches("ref=").strip_prefix('e')?;
        self.keys.get(&number.parse().ok()?).map(String::as_str)
    }

    pub fn prune(&mut self, current: &[Line]) {
        if self.keys.len() > MAX_REFS {
            let kept: HashSet<&String> = current.iter().filter_map(|line| line.key.as_ref()).collect();
            self.numbers.retain(|key, _| kept.contains(key));
            self.keys.retain(|_, key| kept.contains(key));
        }
    }

    /// With `has_room`, every element gets a ref and every link its address.
    pub fn write(&mut self, line: &Line, has_room: bool) -> String {
        let reference = line.key.as_ref().filter(|_| line.needs_ref || has_room).map(|key| self.name(key));
        format!("{}- {}", "  ".repeat(line.depth), line.written(reference.as_deref(), has_room))
    }
}
