//! Lines of a tree: choosing some, and writing them with refs.

use foldhash::{HashMap, HashMapExt, HashSet};

/// Past this, the refs of elements that are no longer on the page are forgotten.
const MAX_REFS: usize = 100_000;

#[derive(Debug, Clone)]
pub struct Line {
    pub depth: usize,
    /// The role, the name and the states.
    pub(super) head: String,
    /// The text or the value.
    pub(super) tail: String,
    /// The browser's key for the element.
    key: Option<String>,
    /// Other lines get a ref only where there is room.
    pub(super) needs_ref: bool,
    pub(super) url: Option<String>,
}

impl Line {
    pub(super) fn new(depth: usize, head: String, tail: String, key: Option<&str>) -> Self {
        Self { depth, head, tail, key: key.map(str::to_owned), needs_ref: false, url: None }
    }

    /// The line with no ref and no indent.
    pub fn words(&self) -> String {
        if self.tail.is_empty() { self.head.clone() } else { format!("{}: {}", self.head, self.tail) }
    }

    pub(super) fn texts(&self) -> [&str; 2] {
        let name = self.head.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"')).map_or("", |(name, _)| name);
        [name, &self.tail]
    }
}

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

    /// Models copy a ref with more or less of what stands around it.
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
        let mut text = format!("{}- {}", "  ".repeat(line.depth), line.head);
        if let Some(key) = line.key.as_ref().filter(|_| line.needs_ref || has_room) {
            text.extend([" [ref=", &self.name(key), "]"]);
        }
        if let Some(url) = line.url.as_ref().filter(|_| has_room && !line.head.contains(" [href=")) {
            text.extend([" [href=", url, "]"]);
        }
        if !line.tail.is_empty() {
            text.extend([": ", &line.tail]);
        }
        text
    }
}

fn end_of(lines: &[Line], index: usize) -> usize {
    index + 1 + lines[index + 1..].iter().take_while(|line| line.depth > lines[index].depth).count()
}

/// The chosen lines, each under the lines that contain it.
fn in_context(lines: &[Line], is_chosen: impl Fn(usize) -> bool) -> Vec<Line> {
    let (mut kept, mut wanted_above) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate().rev() {
        if is_chosen(index) || line.depth < wanted_above {
            wanted_above = line.depth;
            kept.push(line.clone());
        }
    }
    kept.reverse();
    kept
}

pub fn subtree(lines: &[Line], key: &str) -> Option<Vec<Line>> {
    let is_own = |line: &Line| line.key.as_deref() == Some(key);
    let (first, last) = (lines.iter().position(is_own)?, lines.iter().rposition(is_own)?);
    let own = &lines[first..end_of(lines, first).max(last + 1)];
    Some(own.iter().map(|line| Line { depth: line.depth.saturating_sub(own[0].depth), ..line.clone() }).collect())
}

/// The lines that hold `words` in any case, each with its neighbours and the first of what it contains.
pub fn find(lines: &[Line], words: &str) -> Vec<Line> {
    const AFTER: usize = 3;
    let (words, mut is_chosen) = (words.to_lowercase(), vec![false; lines.len()]);
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.words().to_lowercase().contains(&words)) {
        is_chosen[index] = true;
        // The button beside a matching row or card is usually what is wanted.
        let beside = lines
            .iter()
            .enumerate()
            .skip(index + 1)
            .take(AFTER)
            .take_while(|(_, it)| it.depth > line.depth || (it.depth == line.depth && line.head == "text"));
        for (index, next) in beside {
            is_chosen[index] |= next.depth > line.depth || next.needs_ref;
            if next.needs_ref && next.depth == line.depth {
                break;
            }
        }
    }
    in_context(lines, |index| is_chosen[index])
}

/// The lines that are new, changed or moved, in context, and those that are gone.
pub fn changes<'a>(before: &'a [Line], after: &[Line]) -> (Vec<Line>, Vec<&'a Line>) {
    let identity = |line: &'_ Line| (line.key.clone(), line.head.replace(" [focused]", ""), line.tail.clone());
    let mut places: HashMap<_, Vec<usize>> = HashMap::with_capacity(before.len());
    before.iter().enumerate().rev().for_each(|(index, line)| places.entry(identity(line)).or_default().push(index));
    let was_at: Vec<Option<usize>> = after.iter().map(|line| places.get_mut(&identity(line))?.pop()).collect();
    let mut is_new: Vec<bool> = was_at.iter().map(Option::is_none).collect();

    // Everything between the first and the last line that is out of order has moved.
    let kept: Vec<(usize, usize)> =
        was_at.iter().enumerate().filter_map(|(index, was)| Some((index, (*was)?))).collect();
    let mut in_order: Vec<usize> = kept.iter().map(|(_, was)| *was).collect();
    in_order.sort_unstable();
    for ((index, was), expected) in kept.into_iter().zip(in_order) {
        let has_gained_focus = after[index].head.len() > before[was].head.len();
        is_new[index] = was != expected || has_gained_focus;
    }

    let changed: HashSet<&Option<String>> =
        after.iter().zip(&is_new).filter(|(_, is_new)| **is_new).map(|(line, _)| &line.key).collect();
    let mut gone: Vec<usize> = places
        .into_values()
        .flatten()
        .filter(|index| before[*index].key.is_some() && !changed.contains(&before[*index].key))
        .collect();
    gone.sort_unstable();
    (in_context(after, |index| is_new[index]), gone.into_iter().map(|index| &before[index]).collect())
}
