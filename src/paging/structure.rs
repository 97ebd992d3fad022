//! Where a text's blocks, headings and unbreakable pieces lie.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Syntax {
    Markdown,
    /// Blocks are what blank lines separate.
    Plain,
    /// Plain text that may be Markdown: it has an outline, and is still cut to the byte.
    Headed,
}

#[derive(Debug)]
pub(super) struct Heading {
    pub level: usize,
    pub text: String,
    /// Of the heading itself.
    pub range: Range<usize>,
    /// Where its section ends, subsections included.
    pub end: usize,
}

/// A code block or a table. A part that starts inside it must repeat its head: the opening fence or the header row.
#[derive(Debug)]
pub(super) struct HeadedBlock {
    pub head: Range<usize>,
    /// The lines between the head and any closing fence.
    pub body: Range<usize>,
    /// What closes a code block, with its newline before it.
    pub fence: String,
}

#[derive(Debug)]
pub struct Structure {
    pub(super) syntax: Syntax,
    /// The start of each top-level block.
    pub(super) blocks: Vec<usize>,
    /// The start of each item of a top-level list.
    pub(super) items: Vec<usize>,
    pub(super) headings: Vec<Heading>,
    pub(super) headed_blocks: Vec<HeadedBlock>,
    /// Links, images and code spans.
    pub(super) atoms: Vec<Range<usize>>,
    /// Changes whenever the text does.
    pub digest: [u8; 6],
}

impl Structure {
    pub fn of(text: &str, syntax: Syntax) -> Self {
        let hash = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
        let digest = std::array::from_fn(|index| hash.as_ref()[index]);
        let mut structure = Self {
            syntax,
            blocks: vec![0],
            items: Vec::new(),
            headings: Vec::new(),
            headed_blocks: Vec::new(),
            atoms: Vec::new(),
            digest,
        };
        match syntax {
            Syntax::Markdown => structure.read_markdown(text),
            Syntax::Headed => {
                structure.read_markdown(text);
                (structure.headed_blocks, structure.atoms) = Default::default();
            }
            Syntax::Plain => structure
                .blocks
                .extend(crate::text::pattern!(r"\n(?:[ \t\r]*\n)+").find_iter(text).map(|gap| gap.end())),
        }
        structure.blocks.dedup();
        let mut section_ends = [text.len(); 7];
        for heading in structure.headings.iter_mut().rev() {
            heading.end = section_ends[heading.level];
            section_ends[heading.level..].fill(heading.range.start);
        }
        structure
    }

    fn read_markdown(&mut self, text: &str) {
        let mut depth = 0;
        let mut in_heading = false;
        let mut atom_end = 0;
        for (event, range) in
            Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES).into_offset_iter()
        {
            if depth == 0 {
                self.blocks.push(text[..range.start].rfind(['\n', '\r']).map_or(0, |end| end + 1));
            }
            match &event {
                Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                    in_heading = true;
                    self.headings.push(Heading {
                        level: *level as usize,
                        text: String::new(),
                        range: range.clone(),
                        end: 0,
                    });
                }
                Event::Start(Tag::Item) if depth == 1 => self.items.push(line_start(text, range.start)),
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => self.headed_blocks.push(fenced(text, &range)),
                Event::Start(Tag::Table(_)) => {
                    let head = line_start(text, range.start)..line_end(text, line_end(text, range.start));
                    self.headed_blocks.push(HeadedBlock { body: head.end..range.end, head, fence: String::new() });
                }
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::Code(_) if range.start >= atom_end => {
                    atom_end = range.end;
                    self.atoms.push(range.clone());
                }
                _ => {}
            }
            match (event, self.headings.last_mut()) {
                (Event::Start(_), _) => depth += 1,
                (Event::End(_), _) => depth -= 1,
                (Event::Text(words) | Event::Code(words), Some(heading)) if in_heading => heading.text.push_str(&words),
                _ => {}
            }
        }
    }

    /// The code block or table whose body holds `at`.
    pub(super) fn headed_block_at(&self, at: usize) -> Option<&HeadedBlock> {
        self.headed_blocks
            .get(self.headed_blocks.partition_point(|headed| headed.body.end <= at))
            .filter(|headed| headed.body.contains(&at))
    }

    pub(super) fn atom_around(&self, at: usize) -> Option<&Range<usize>> {
        self.atoms.get(self.atoms.partition_point(|atom| atom.end <= at)).filter(|atom| atom.start < at)
    }

    /// The block that `at` lies in.
    pub(super) fn block_at(&self, at: usize, text: &str) -> Range<usize> {
        let next = self.blocks.partition_point(|start| *start <= at);
        self.blocks[next - 1]..self.blocks.get(next).copied().unwrap_or(text.len())
    }

    pub(super) fn is_heading(&self, block: &Range<usize>) -> bool {
        let first = self.headings.partition_point(|heading| heading.range.start < block.start);
        self.headings.get(first).is_some_and(|heading| block.contains(&heading.range.start))
    }
}

fn fenced(text: &str, range: &Range<usize>) -> HeadedBlock {
    let head = line_start(text, range.start)..line_end(text, range.start);
    let opening = text[range.start..head.end].trim_start();
    let ticks = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
    let indent = text[head.start..range.start].replace(|it| it != '>', " ");
    let last_line = line_start(text, range.start + text[range.clone()].trim_end().len());
    let is_closed = last_line >= head.end && text[last_line..range.end].trim_end().ends_with(ticks);
    HeadedBlock {
        body: head.end..if is_closed { last_line } else { range.end.max(head.end) },
        head,
        fence: format!("\n{indent}{ticks}"),
    }
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The start of the next line.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1)
}
