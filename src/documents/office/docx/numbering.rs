//! Word stores no list numbers, only the rules to count them by. Text refers to "clause 4.2(a)", so we count too.

use std::collections::HashMap;

use super::styles::{number, value};
use crate::documents::xml::Element;

const LEVELS: usize = 9;
const MAX_PATTERN_CHARS: usize = 100;

pub enum Marker {
    Bullet,
    /// A plain `1.`, which Markdown can write itself.
    Number(u32),
    Label(String),
}

#[derive(Clone, Default)]
struct Level {
    start: u32,
    format: String,
    /// Such as `%1.%2)`.
    pattern: String,
}

struct List {
    /// Lists with one definition count on from each other.
    definition: u32,
    levels: [Level; LEVELS],
    /// Where the count starts afresh, on the list's first use of a level.
    restarts: [Option<u32>; LEVELS],
}

pub struct Numbering {
    lists: HashMap<u32, List>,
    counts: HashMap<u32, [Option<u32>; LEVELS]>,
}

impl Numbering {
    pub fn new(root: &Element) -> Self {
        let mut definitions: HashMap<u32, [Level; LEVELS]> = HashMap::new();
        let mut by_style = HashMap::new();
        let mut styled = HashMap::new();
        for definition in root.children("abstractNum") {
            let Some(id) = definition.number("abstractNumId") else { continue };
            read_levels(definition, definitions.entry(id).or_default());
            by_style.extend(value(definition, "styleLink").map(|style| (style, id)));
            styled.extend(value(definition, "numStyleLink").map(|style| (id, style)));
        }
        let list = |element: &Element| {
            let id = number(element, "abstractNumId")?;
            let definition = styled.get(&id).and_then(|style| by_style.get(style)).copied().unwrap_or(id);
            let mut list = List { definition, levels: definitions.get(&definition)?.clone(), restarts: [None; LEVELS] };
            for change in element.children("lvlOverride") {
                read_levels(change, &mut list.levels);
                *list.restarts.get_mut(change.number::<usize>("ilvl")?)? = number(change, "startOverride");
            }
            Some((element.number("numId")?, list))
        };
        Self { lists: root.children("num").filter_map(list).collect(), counts: HashMap::new() }
    }

    /// Counts one more item.
    pub fn next(&mut self, list: u32, depth: usize) -> Option<Marker> {
        let list = self.lists.get_mut(&list)?;
        let level = list.levels.get(depth)?;
        let counts = self.counts.entry(list.definition).or_default();
        let following = counts[depth].map(|count| count.saturating_add(1));
        let count = list.restarts[depth].take().or(following).unwrap_or(level.start);
        counts[depth] = Some(count);
        counts[depth + 1..].fill(None);
        Some(match level.format.as_str() {
            "bullet" => Marker::Bullet,
            _ if level.pattern.is_empty() => return None,
            "decimal" if level.pattern == format!("%{}.", depth + 1) => Marker::Number(count),
            _ => Marker::Label((0..=depth).fold(level.pattern.clone(), |label, index| {
                let Level { start, format, .. } = &list.levels[index];
                label.replace(&format!("%{}", index + 1), &spell(*counts[index].get_or_insert(*start), format))
            })),
        })
    }
}

fn read_levels(parent: &Element, levels: &mut [Level]) {
    for level in parent.children("lvl") {
        if let Some(slot) = level.number("ilvl").and_then(|index: usize| levels.get_mut(index)) {
            let text = |name| value(level, name).map(|text| text.chars().take(MAX_PATTERN_CHARS).collect());
            *slot = Level {
                start: number(level, "start").unwrap_or(1),
                format: text("numFmt").unwrap_or_else(|| "decimal".into()),
                pattern: text("lvlText").unwrap_or_default(),
            };
        }
    }
}

fn spell(count: u32, format: &str) -> String {
    match (format, count) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{count:02}"),
        ("lowerLetter", 1..=780) => {
            char::from(b'a' + ((count - 1) % 26) as u8).to_string().repeat(count.div_ceil(26) as usize)
        }
        ("lowerRoman", 1..=3999) => roman(count as usize),
        ("upperLetter", _) => spell(count, "lowerLetter").to_uppercase(),
        ("upperRoman", _) => spell(count, "lowerRoman").to_uppercase(),
        _ => count.to_string(),
    }
}

fn roman(count: usize) -> String {
    const HUNDREDS: [&str; 10] = ["", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"];
    const TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    "m".repeat(count / 1000) + HUNDREDS[count / 100 % 10] + TENS[count / 10 % 10] + UNITS[count % 10]
}
