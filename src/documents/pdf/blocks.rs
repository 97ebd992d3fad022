//! Joins lines into paragraphs, headings, list items and listings.

use super::columns::Region;
use super::line::{LOWER, Line, RAISE, join, to_html};
use super::markers::{Marker, has_leader, leader, list_marker};
use super::spaced_tables::leading_table;
use super::typography::Typography;
use super::unicode::is_unspaced;
use crate::documents::html::{Blocks, escape};

const MAX_HEADING_CHARS: usize = 160;
const MAX_BOLD_HEADING_CHARS: usize = 80;
const MAX_CODE_SPACES: f64 = 120.0;
const SENTENCE_ENDS: [char; 8] = ['.', ':', '?', '!', '。', '：', '？', '！'];

pub fn write_page(regions: impl Iterator<Item = Region>, typography: &Typography, blocks: &mut Blocks) {
    let mut writer = Writer { typography, blocks, open: None, list_indents: Vec::new() };
    regions.for_each(|region| writer.write_region(&region));
    writer.close();
}

struct Writer<'a> {
    typography: &'a Typography,
    blocks: &'a mut Blocks,
    open: Option<Paragraph>,
    /// The left edge of each open list.
    list_indents: Vec<f64>,
}

struct Paragraph {
    text: String,
    left: f64,
    right: f64,
    size: f64,
    is_bold: bool,
    lines: usize,
    marker: Option<(Marker, usize)>,
}

impl Writer<'_> {
    fn write_region(&mut self, region: &[Line]) {
        let right_margin = region.iter().map(Line::right).fold(f64::MIN, f64::max);
        let mut index = 0;
        while let Some(line) = region.get(index) {
            let text = line.text();
            let continues = self.continues(index.checked_sub(1).map(|above| &region[above]), line, &text, right_margin);
            let mut taken = 1;
            if let Some(html) = &line.0[0].table_html {
                self.close();
                self.blocks.append(html);
            } else if let Some((rows, lines)) = leading_table(&region[index..]) {
                self.close();
                self.blocks.table(rows);
                taken = lines;
            } else if let Some(open) = self.open.as_mut().filter(|_| continues) {
                join(&mut open.text, &text, |word| self.typography.is_compound(word));
                open.right = open.right.max(line.right());
                open.is_bold &= line.main().is_bold;
                open.lines += 1;
            } else if line.is_monospace() && self.typography.heading_level(line.main().size).is_none() {
                self.close();
                taken = region[index..].iter().take_while(|line| line.is_monospace()).count();
                self.blocks.push("pre", &escape(&listing(&region[index..index + taken])));
            } else {
                self.close();
                let (left, right, size, is_bold) = (line.left(), line.right(), line.main().size, line.main().is_bold);
                self.open = Some(Paragraph { marker: list_marker(&text), text, left, right, size, is_bold, lines: 1 });
            }
            index += taken;
        }
    }

    /// Whether a line belongs to the open paragraph. It has none above it at the top of a column.
    fn continues(&self, above: Option<&Line>, line: &Line, text: &str, right_margin: f64) -> bool {
        let Some(open) = &self.open else { return false };
        let size = line.main().size;
        let ends_sentence = open.text.ends_with(SENTENCE_ENDS);
        let runs_on = !ends_sentence && text.starts_with(char::is_lowercase) && !line.is_monospace();
        if (size - open.size).abs() > 0.08 * open.size && !(runs_on && size < open.size * 1.3 && size > open.size * 0.8)
        {
            return false;
        }
        let Some(above) = above else { return runs_on && !open.is_bold };
        let is_heading = self.typography.heading_level(size).is_some();
        let pitch = (line.main().baseline - above.main().baseline) / size;
        if pitch > self.typography.leading.max(1.2) + 0.25 || above.0.iter().any(|found| has_leader(&found.text)) {
            return false;
        }
        // A dash or a number can also begin a line by chance, in mid-sentence.
        let is_indented = line.left() > above.left() + 0.7 * size;
        let starts_item = list_marker(text).is_some_and(|(marker, _)| {
            let is_glyph = marker == Marker::Bullet && !text.starts_with(['-', '–', '*']);
            is_glyph || ends_sentence || is_indented || open.marker.is_some() || open.is_bold
        });
        if starts_item || text.starts_with(RAISE) && ends_sentence {
            return false;
        }
        if open.is_bold != line.main().is_bold && !runs_on {
            return false;
        }
        // A line was ended on purpose if the next word would have fitted on it.
        let first_word = text.chars().take_while(|&c| c != ' ' && !is_unspaced(c)).count() as f64;
        let room = right_margin - above.right();
        let is_short = room > above.right() - open.left;
        let edge =
            if is_short || ends_sentence && open.lines == 1 { right_margin } else { open.right.max(line.right()) };
        let has_room = edge - above.right() > (first_word * 0.6 + 2.0) * size;
        let is_hanging = open.lines == 1 && open.marker.is_some();
        is_heading || runs_on && !is_short || !(has_room || is_indented && ends_sentence && !is_hanging)
    }

    fn close(&mut self) {
        let Some(paragraph) = self.open.take() else { return };
        let html = |start: usize| to_html(&leader().replace_all(&paragraph.text[start..], " … $1"));
        match (self.heading_level(&paragraph), paragraph.marker) {
            (None, Some((marker, start))) => {
                self.list_indents.retain(|&indent| indent < paragraph.left - 0.7 * paragraph.size);
                let depth = self.list_indents.len();
                self.list_indents.push(paragraph.left);
                return match marker {
                    Marker::Bullet => self.blocks.item(depth, None, &html(start)),
                    Marker::Number(number) => self.blocks.item(depth, Some(number), &html(start)),
                    Marker::Label => self.blocks.item(depth, None, &html(0)),
                };
            }
            (Some(level), _) => self.blocks.heading(level, &html(0)),
            (None, None) => self.blocks.push("p", &html(0)),
        }
        self.list_indents.clear();
    }

    fn heading_level(&self, Paragraph { text, size, is_bold, lines, marker, .. }: &Paragraph) -> Option<usize> {
        let length = text.chars().count();
        let is_bullet = matches!(marker, Some((Marker::Bullet, _)));
        if length > MAX_HEADING_CHARS || is_bullet || text.matches(char::is_alphabetic).count() < 2 || has_leader(text)
        {
            return None;
        }
        let stands_out = *is_bold && !self.typography.is_body_bold && *size > self.typography.body_size * 0.95;
        let is_label = *lines <= 2 && length <= MAX_BOLD_HEADING_CHARS && !text.ends_with(['.', ',', ':', '。']);
        self.typography.heading_level(*size).or((stands_out && is_label).then(|| self.typography.lowest_level()))
    }
}

/// Monospace lines with their indentation, alignment and blank lines.
fn listing(lines: &[Line]) -> String {
    let margin = lines.iter().map(Line::left).fold(f64::MAX, f64::min);
    let mut code = String::new();
    for (index, line) in lines.iter().enumerate() {
        let main = line.main();
        if index > 0 {
            code += if main.baseline - lines[index - 1].main().baseline > 1.9 * main.size { "\n\n" } else { "\n" };
        }
        let cell = (main.width() / main.text.chars().count() as f64).max(0.1);
        let mut position = margin;
        for fragment in &line.0 {
            code += &" ".repeat(((fragment.left - position) / cell).round().min(MAX_CODE_SPACES) as usize);
            code += &fragment.text;
            position = fragment.right;
        }
    }
    code.replace([RAISE, LOWER], "")
}
