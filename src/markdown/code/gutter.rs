//! Line numbers inside a code block. A class or a style only suggests them: they must also stand where line numbers
//! do, and count the lines.

use foldhash::HashSet;

use crate::dom::Node;
use crate::text::pattern;

pub fn is_named(node: Node) -> bool {
    node.is_named(pattern!(r"(?i-u)gutter|line[-_]?n(?:o|um)|\bln[t]?\b|blob-num|hljs-ln-n|code-?num|-nums\b"))
}

/// Whether the page keeps this from a selection or from a screen reader. Editors do that to code as well.
pub fn is_withheld(node: Node) -> bool {
    node.layout().unselectable || node.attr("aria-hidden") == Some("true")
}

/// The numbers in `node`, if it holds nothing else but the signs that set line numbers off.
pub fn numbers(node: Node) -> Option<Vec<u32>> {
    let words = node.descendants().filter_map(Node::as_text).flat_map(str::split_whitespace);
    let words = words.map(|word| word.trim_end_matches(['.', ':', '|', '│'])).filter(|word| !word.is_empty());
    words.map(|word| word.bytes().all(|byte| byte.is_ascii_digit()).then(|| word.parse().ok())?).collect()
}

pub fn counts_up(numbers: &[u32]) -> bool {
    numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}

/// The elements that one kind of hint suggests as a gutter.
#[derive(Default)]
struct Candidates {
    ids: Vec<usize>,
    /// Each number, with the line of code that it stands before.
    numbers: Vec<(usize, u32)>,
    /// Places in the gutter that have no number.
    blanks: usize,
}

impl Candidates {
    /// The share of the numbers that continue a count. A diff can mix two counts, and some gutters number every fifth
    /// line.
    fn counting_share(&self) -> f32 {
        let continues = |index: &usize| {
            let (line, number) = self.numbers[*index];
            self.numbers[index.saturating_sub(2)..*index].iter().any(|(earlier_line, earlier)| {
                number.checked_sub(*earlier).is_some_and(|step| step == 1 || step as usize == line - earlier_line)
            })
        };
        match self.numbers.len() {
            0 | 1 => 1.0,
            count => (1..count).filter(continues).count() as f32 / (count - 1) as f32,
        }
    }

    fn covers(&self, lines: usize) -> bool {
        4 * (self.numbers.len() + self.blanks) >= 3 * lines
    }
}

/// Collects what may be line numbers while a block is written without them, then says which of them are.
#[derive(Default)]
pub struct Survey {
    certain: Vec<usize>,
    named: Candidates,
    withheld: Candidates,
    /// What follows a line's number: a separator, the other column of a diff, or code.
    second: Candidates,
    has_selectable_code: bool,
    line: usize,
    /// How much of the code `line` has counted.
    counted: usize,
    last_marked_line: Option<usize>,
}

impl Survey {
    /// Whether to leave out `node`, which follows the code in `before`.
    pub fn takes(&mut self, node: Node, before: &str) -> bool {
        let (is_named, is_withheld) = (is_named(node), is_withheld(node));
        if !(is_named || is_withheld) {
            return false;
        }
        let Some(numbers) = numbers(node) else { return false };
        let is_blank = !node.has_text();
        if is_blank && node.name() != "td" && node.source_text().contains('\n') {
            return false;
        }
        self.line += before.bytes().skip(self.counted).filter(|byte| *byte == b'\n').count();
        self.counted = before.len();
        let padding = if is_named { 8 } else { 0 };
        let starts_line = before
            .bytes()
            .rev()
            .take(padding + 1)
            .find(|byte| *byte != b' ')
            .map_or(before.len() <= padding, |byte| byte == b'\n');
        let is_apart = node.layout().block || node.layout().spaced || node.name() == "td";
        let is_column = numbers.len() > 1 && counts_up(&numbers) && node.end() - node.id() > 2;
        let is_margin = |it: Node| {
            it.layout().block && it.end() - it.id() < 20 && self::is_named(it) && self::numbers(it).is_some()
        };
        if is_named
            && (is_apart
                || is_column
                || node.parent().is_some_and(is_margin)
                || (starts_line && (is_withheld || is_blank)))
        {
            self.certain.push(node.id());
            self.named.blanks += usize::from(is_blank);
            return true;
        }
        let follows_mark = self.last_marked_line == Some(self.line);
        // Indentation comes after a line's number, and a separator never comes before it.
        let is_in_place = !numbers.is_empty() || is_named || is_blank != follows_mark;
        if !((starts_line && is_in_place) || (is_column && is_apart)) {
            return false;
        }
        let ends_line = node.layout().block || node.source_text().contains('\n');
        self.last_marked_line = (!ends_line).then_some(self.line);
        let candidates = match () {
            _ if follows_mark => &mut self.second,
            _ if is_named => &mut self.named,
            _ => &mut self.withheld,
        };
        candidates.ids.push(node.id());
        candidates.blanks += usize::from(numbers.is_empty() && (is_blank || follows_mark));
        candidates.numbers.extend(numbers.into_iter().map(|number| (self.line, number)));
        true
    }

    /// Notes a text that is written as code.
    pub fn saw_code(&mut self, text: Node) {
        self.has_selectable_code =
            self.has_selectable_code || (text.has_text() && !text.parent().is_some_and(is_withheld));
    }

    /// The ids of the real gutter, unless that is all that was left out of `code`.
    pub fn correction(&self, code: &str) -> Option<HashSet<usize>> {
        let lines = code.lines().filter(|line| !line.trim().is_empty()).count();
        let (named, withheld) = (&self.named, &self.withheld);
        let named_are_gutter = !named.numbers.is_empty()
            && named.counting_share() >= 0.5
            && (named.covers(lines) || (named.numbers.len() > 2 && named.counting_share() == 1.0));
        let shows_a_count = match withheld.numbers[..] {
            [] => false,
            [(_, only)] => only == 1 && !pattern!(r"^\s*[-+*/=.,;:)]\s|^ \w").is_match(code),
            _ => withheld.counting_share() >= 0.5,
        };
        let withheld_are_gutter = self.has_selectable_code && shows_a_count && withheld.covers(lines);
        let second = &self.second;
        let second_is_gutter = (named_are_gutter || withheld_are_gutter)
            && second.numbers.len() != 1
            && second.counting_share() >= 0.5
            && second.covers(lines);
        let verdicts = [(named, named_are_gutter), (withheld, withheld_are_gutter), (second, second_is_gutter)];
        let gutter = verdicts.iter().filter(|(_, is_gutter)| *is_gutter).flat_map(|(it, _)| &it.ids);
        let took_code = verdicts.iter().any(|(it, is_gutter)| !is_gutter && !it.ids.is_empty());
        took_code.then(|| gutter.chain(&self.certain).copied().collect())
    }
}
