//! What the model knows about a block from the page's shape alone. Nothing here depends on the language.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::names::{ROLES, Role};
use super::row::{GROUP, GROUPS, LEVELS, NEIGHBOUR, OWN, PAGE, PLACE, Row};
use super::segments::{Block, KINDS_WITHIN, Kind, Segments, Totals, Within};
use super::term::term;
use crate::extract::VisiblePage;
use crate::text::{pattern, words};

pub fn ratio(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

fn share(part: usize, whole: usize) -> f32 {
    ratio(part as f32, whole as f32)
}

/// Counts of characters that mean the same in every script.
#[derive(Default, Clone, Copy)]
struct CharacterCounts {
    characters: usize,
    commas: usize,
    stops: usize,
    digits: usize,
    capitals: usize,
    currencies: usize,
    symbols: usize,
}

impl CharacterCounts {
    fn of(text: &str) -> Self {
        let mut marks = Self::default();
        for character in text.chars().filter(|it| !it.is_whitespace()) {
            marks.characters += 1;
            match character {
                'a'..='z' => {}
                ',' | '，' | '、' | '،' | ';' => marks.commas += 1,
                _ if is_stop(character) => marks.stops += 1,
                _ if is_currency(character) => marks.currencies += 1,
                _ if character.is_numeric() => marks.digits += 1,
                _ if character.is_uppercase() => marks.capitals += 1,
                _ => marks.symbols += usize::from(!character.is_alphabetic()),
            }
        }
        marks
    }
}

pub fn is_stop(character: char) -> bool {
    matches!(character, '.' | '!' | '?' | '。' | '！' | '？' | '؟' | '।' | '۔')
}

pub fn is_currency(character: char) -> bool {
    matches!(character, '$' | '£' | '¥' | '円' | '元' | '원' | '￥' | '\u{20A0}'..='\u{20BF}')
}

/// Words that read as running text: in a long block, and not in a link.
fn prose(block: &Block) -> f32 {
    if block.words >= 15 { (block.words - block.link_words) as f32 } else { 0.0 }
}

struct Sums {
    words: Totals,
    link_words: Totals,
    prose: Totals,
    images: Totals,
    headings: Totals,
    prices: Totals,
}

/// One row for each block, with the first [`PAGE_FEATURES`](super::PAGE_FEATURES) columns filled.
pub fn page_features<'a>(page: &'a VisiblePage, segments: &'a Segments) -> impl Iterator<Item = Row> + 'a {
    let blocks = &segments.blocks;
    let marks: Vec<CharacterCounts> = blocks.iter().map(|block| CharacterCounts::of(&block.text)).collect();
    let sums = Sums {
        words: segments.totals(|_, block| block.words as f32),
        link_words: segments.totals(|_, block| block.link_words as f32),
        prose: segments.totals(|_, block| prose(block)),
        images: segments.totals(|_, block| block.images as f32),
        headings: segments.totals(|_, block| f32::from(block.is_within(Within::Heading))),
        prices: segments.totals(|index, block| f32::from(marks[index].currencies > 0 && block.words < 12)),
    };
    let readability = readability_scores(segments, &marks, &sums);
    let best = (0..readability.len()).max_by(|a, b| readability[*a].total_cmp(&readability[*b]));
    let (best_blocks, best_score) =
        best.map_or((0..0, 0.0), |best| (segments.groups[best].blocks.clone(), readability[best]));
    let groups: Vec<[f32; GROUP]> = (0..segments.groups.len())
        .map(|id| group_features(segments, id, &sums, ratio(readability[id], best_score)))
        .collect();
    let roles = role_sizes(segments, &sums.words);
    let whole = whole_page(page, segments, &sums, &best_blocks, &roles);
    let (topic, echoes) = (Topic::of(page, segments), echoes(blocks));

    let mut repeats: HashMap<&[u32], usize> = HashMap::with_capacity(blocks.len());
    let mut paths: HashMap<u32, [usize; 3]> = HashMap::new();
    let mut earlier = Vec::with_capacity(blocks.len());
    for block in blocks {
        earlier.push(*repeats.entry(&block.terms).and_modify(|count| *count += 1).or_insert(1) - 1);
        let path = paths.entry(block.path).or_default();
        *path = [path[0] + 1, path[1] + block.words, path[2] + block.link_words];
    }

    let title = segments.title.unwrap_or(0);
    let with_title = segments.nearest_around(|group| group.blocks.contains(&title));
    let named = |role: Role| {
        segments.totals(|_, block| f32::from(roles[block.group][role as usize] < 0.5) * block.words as f32)
    };
    // Once the comments or the reviews have begun, little content follows.
    let endings = [Role::Comment, Role::Review, Role::Related].map(named);
    let mut last_heading: Option<usize> = None;
    let row = move |(index, block): (usize, &Block)| {
        let (owner, marks) = (page.dom.node(block.owner), marks[index]);
        let last = block.text.trim_end().chars().next_back().unwrap_or(' ');
        let own: [f32; OWN] = [
            block.words as f32,
            share(block.link_words, block.words),
            share(block.strong_words, block.words),
            block.links as f32,
            share(block.fragment_links, block.links),
            share(block.outward_links, block.links),
            block.images as f32,
            share(marks.commas, block.words),
            marks.stops as f32,
            share(marks.digits, marks.characters),
            share(marks.capitals, marks.characters),
            share(marks.symbols, marks.characters),
            marks.currencies as f32,
            f32::from(is_stop(last)) + f32::from(matches!(last, '?' | '？' | '؟'))
                - f32::from(matches!(last, ':' | '：')),
            f32::from(last == '…' || block.text.trim_end().ends_with("...") || last == ']'),
            owner.heading_level().unwrap_or(0) as f32,
            f32::from(owner.name() == "p"),
            f32::from(block.kind == Kind::Code) - f32::from(block.kind == Kind::Table),
            f32::from(block.touches & (1 << Within::Time as u32) != 0),
            f32::from(owner.has_attr("class")),
            repeats[&*block.terms] as f32,
            earlier[index] as f32,
            segments.groups[block.group].alike as f32,
            echoes[index][0],
            echoes[index][1],
        ];
        let [path_blocks, path_words, path_links] = paths[&block.path];
        let with_title = with_title[block.group];
        let [in_title, in_declared, on_topic] = topic.overlap(block);
        let passed = endings.each_ref().map(|words| words.over(&(title..index.max(title))).min(200.0));
        let place: [f32; PLACE] = [
            share(index, blocks.len()),
            ratio(sums.prose.over(&(0..index)), sums.prose.all()),
            ratio(sums.words.over(&(index + 1..usize::MAX)), sums.words.all()),
            if segments.title.is_some() { index as f32 - title as f32 } else { -1e6 },
            with_title.map_or(-1.0, |(_, level)| level as f32),
            with_title.map_or(1.0, |(group, _)| ratio(sums.words.over(&group.blocks), sums.words.all())),
            block.depth as f32 - blocks[best_blocks.start].depth as f32,
            distance(index, &best_blocks),
            path_blocks as f32,
            ratio(path_words as f32, sums.words.all()),
            share(path_words, path_blocks),
            share(path_links, path_words),
            last_heading.map_or(-1.0, |heading| (index - heading) as f32),
            in_title,
            in_declared,
            on_topic,
            sums.prose.over(&(title..index.max(title))).min(600.0),
            passed[0],
            passed[1],
            passed[2],
            sums.headings.over(&(title..index.max(title))).min(12.0),
            last_heading.and_then(|it| page.dom.node(blocks[it].owner).heading_level()).unwrap_or(0) as f32,
            ratio(sums.prose.over(&(index + 1..best_blocks.end.max(index + 1))), sums.prose.all()),
        ];
        if block.is_within(Within::Heading) {
            last_heading = Some(index);
        }
        let windows = [
            index.saturating_sub(1)..index,
            index + 1..index + 2,
            index.saturating_sub(5)..index,
            index + 1..index + 6,
        ];
        let neighbours = windows.each_ref().map(|window| -> [f32; NEIGHBOUR] {
            let words = sums.words.over(window);
            [words, ratio(sums.link_words.over(window), words), sums.headings.over(window), sums.images.over(window)]
        });
        let within: [f32; KINDS_WITHIN] = std::array::from_fn(|bit| f32::from(block.within & (1 << bit) != 0));
        let group = &segments.groups[block.group];
        let levels = segments.around(block).map(Some).chain(std::iter::repeat(None)).take(LEVELS);
        let mut levels = levels.chain([group.record, Some(group.region)]);
        let around: [_; GROUPS] =
            std::array::from_fn(|_| levels.next().flatten().map_or([-1.0; GROUP], |id| groups[id]));
        let (neighbours, around) = (neighbours.as_flattened(), around.as_flattened());
        Row::starting_with(&[&own, &within, &roles[block.group], &place, neighbours, around, &whole])
    };
    blocks.iter().enumerate().map(row)
}

/// For each block, the share of its phrases that an earlier block has, and that a later one has. Teasers, quotations
/// and layouts for other screens repeat text without being exact copies.
fn echoes(blocks: &[Block]) -> Vec<[f32; 2]> {
    fn phrases(block: &Block) -> impl Iterator<Item = u32> {
        let hashes = block.terms.windows(3).map(|it| it[0] ^ it[1].rotate_left(11) ^ it[2].rotate_left(22));
        // Sample half of the phrases by their hash, so that every block samples the same ones.
        hashes.filter(|hash| hash & 16 == 0)
    }
    let mut spans: HashMap<u32, (u32, u32)> = HashMap::with_capacity(blocks.iter().map(|it| it.words / 2).sum());
    for (block, index) in blocks.iter().zip(0..) {
        phrases(block).for_each(|phrase| spans.entry(phrase).or_insert((index, index)).1 = index);
    }
    let echo = |(block, index): (&Block, u32)| {
        let [all, earlier, later] =
            phrases(block).map(|phrase| spans[&phrase]).fold([0; 3], |counts, (first, last)| {
                [counts[0] + 1, counts[1] + usize::from(first < index), counts[2] + usize::from(last > index)]
            });
        [share(earlier, all), share(later, all)]
    };
    blocks.iter().zip(0..).map(echo).collect()
}

/// How many blocks lie between `index` and `range`: negative before it, and zero inside.
pub fn distance(index: usize, range: &Range<usize>) -> f32 {
    (index + 1).saturating_sub(range.end) as f32 - range.start.saturating_sub(index) as f32
}

/// The idea of Mozilla's Readability: paragraphs vote for the containers just above them.
fn readability_scores(segments: &Segments, marks: &[CharacterCounts], sums: &Sums) -> Vec<f32> {
    let mut scores = vec![0.0; segments.groups.len()];
    for (block, marks) in segments.blocks.iter().zip(marks).filter(|(block, _)| block.words >= 6) {
        let vote = 1.0 + marks.commas.min(10) as f32 + (block.words as f32 / 18.0).min(3.0);
        segments.around(block).zip([1.0, 0.5, 0.17, 0.11]).for_each(|(group, weight)| scores[group] += vote * weight);
    }
    for (score, group) in scores.iter_mut().zip(&segments.groups) {
        *score *= 1.0 - ratio(sums.link_words.over(&group.blocks), sums.words.over(&group.blocks));
    }
    scores
}

fn group_features(segments: &Segments, id: usize, sums: &Sums, readability: f32) -> [f32; GROUP] {
    let group = &segments.groups[id];
    let (words, count) = (sums.words.over(&group.blocks), group.blocks.len() as f32);
    [
        count,
        words / count,
        ratio(words, sums.words.all()),
        ratio(sums.prose.over(&group.blocks), sums.prose.all()),
        ratio(sums.link_words.over(&group.blocks), words),
        sums.images.over(&group.blocks) / count,
        sums.headings.over(&group.blocks) / count,
        sums.prices.over(&group.blocks) / count,
        group.alike as f32,
        group.place as f32,
        readability,
    ]
}

/// For each group and role, the share of the page in the nearest group with that role. A large share suggests a
/// wrapper, whose name says little.
fn role_sizes(segments: &Segments, words: &Totals) -> Vec<[f32; ROLES]> {
    let mut sizes = vec![[2.0; ROLES]; segments.groups.len()];
    for (id, group) in segments.groups.iter().enumerate().rev() {
        let (outer, has) = (sizes[group.parent.unwrap_or(id)], group.roles.each());
        let size = ratio(words.over(&group.blocks), words.all());
        sizes[id] = std::array::from_fn(|role| if has[role] { size } else { outer[role] });
    }
    sizes
}

fn whole_page(
    page: &VisiblePage,
    segments: &Segments,
    sums: &Sums,
    best: &Range<usize>,
    roles: &[[f32; ROLES]],
) -> [f32; PAGE] {
    let named = |role: Role| {
        let blocks = segments.blocks.iter().filter(|block| roles[block.group][role as usize] < 0.9);
        ratio(blocks.map(|block| block.words as f32).sum(), sums.words.all())
    };
    let address = &page.base[url::Position::BeforeHost..url::Position::AfterPath];
    let words = sums.words.all();
    let inside =
        |kind| ratio(segments.totals(|_, it| if it.is_within(kind) { it.words as f32 } else { 0.0 }).all(), words);
    let declares = |names: &[&str]| f32::from(page.metadata.declares(names));
    [
        words,
        sums.prose.all(),
        ratio(sums.link_words.all(), words),
        sums.prices.all(),
        ratio(sums.prose.over(best), sums.prose.all()),
        sums.words.over(best),
        inside(Within::Main),
        inside(Within::Article),
        inside(Within::Code),
        segments.totals(|_, it| f32::from(it.touches & (1 << Within::Time as u32) != 0)).all(),
        declares(&["article", "blogposting"]),
        declares(&["product"]),
        declares(&["discussion", "qapage"]),
        declares(&["itemlist", "collection"]),
        named(Role::Comment),
        named(Role::Post),
        named(Role::Product),
        named(Role::Filter),
        named(Role::Review),
        sums.prices.over(&segments.title.map_or(0..0, |title| title..title + 15)),
        f32::from(pattern!("(?i-u)forum|thread|topic|discuss|community|/t/|/questions/").is_match(address)),
        f32::from(pattern!("(?i-u)/(?:products?|p|dp|item)/").is_match(address)),
        address.split('/').filter(|part| !part.is_empty()).count() as f32,
    ]
}

/// The words that say what the page is about.
struct Topic {
    title: HashSet<u32>,
    /// Pairs of words in the descriptions that the page declares.
    declared: HashSet<(u32, u32)>,
    /// In how many blocks of prose each word stands.
    spread: HashMap<u32, (u32, usize)>,
    prose_blocks: u32,
}

impl Topic {
    fn of(page: &VisiblePage, segments: &Segments) -> Self {
        let metadata = &page.metadata;
        let declared: Vec<u32> = words(&metadata.description).chain(words(&metadata.declared_text)).map(term).collect();
        let mut topic = Self {
            title: words(&metadata.title).map(term).collect(),
            declared: declared.windows(2).map(|pair| (pair[0], pair[1])).collect(),
            spread: HashMap::with_capacity(segments.blocks.iter().map(prose).sum::<f32>().min(9e3) as usize / 3),
            prose_blocks: 0,
        };
        for (index, block) in segments.blocks.iter().enumerate().filter(|(_, block)| prose(block) > 0.0) {
            topic.prose_blocks += 1;
            for term in &block.terms {
                let (count, last) = topic.spread.entry(*term).or_insert((0, usize::MAX));
                *count += u32::from(std::mem::replace(last, index) != index);
            }
        }
        topic
    }

    fn overlap(&self, block: &Block) -> [f32; 3] {
        let sample = &block.terms[..block.terms.len().min(60)];
        let own = u32::from(prose(block) > 0.0);
        // Words in nearly every paragraph are stop words, and say nothing of the topic.
        let topical = own + 1..=own + 1 + self.prose_blocks / 3;
        [
            share(sample.iter().filter(|term| self.title.contains(term)).count(), sample.len()),
            share(sample.windows(2).filter(|pair| self.declared.contains(&(pair[0], pair[1]))).count(), sample.len()),
            share(
                sample.iter().filter(|term| self.spread.get(term).is_some_and(|it| topical.contains(&it.0))).count(),
                sample.len(),
            ),
        ]
    }
}
