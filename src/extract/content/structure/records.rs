//! Repeated items: products, plans, results and posts. None goes missing, nor does its name, price or author.

use foldhash::{HashMap, HashMapExt};

use super::chooser::{Chooser, DOUBT, is_button, is_link, is_price};
use crate::extract::content::names::{Role, Roles};
use crate::extract::content::segments::{Group, Kind, Totals, Within};
use crate::text::pattern;

/// Larger items are sections of a page, not records.
const MOST_BLOCKS: usize = 40;
const MOST_PLANS: usize = 6;
/// A grid that starts within this many chosen words of the title is what the page is for.
const LONGEST_INTRODUCTION: f32 = 120.0;
const LONGEST_BYLINE: usize = 16;

/// One part of the items in a run: how many items have it, and in how many it was chosen.
#[derive(Default)]
struct Part {
    last_item: Option<usize>,
    present: usize,
    chosen: usize,
}

impl Chooser<'_> {
    pub(super) fn records(&mut self) {
        let kept = self.kept_words();
        let prices = self.segments.totals(|index, _| f32::from(self.is_own_price(index)));
        let mut runs: HashMap<(Option<usize>, u32), Vec<&Group>> = HashMap::new();
        for group in self.segments.groups.iter().filter(|group| group.alike >= 2 && group.children > 1) {
            runs.entry((group.parent, group.shape)).or_default().push(group);
        }
        let mut additions = Vec::new();
        for items in runs.values() {
            if items.iter().map(|item| item.blocks.len()).sum::<usize>() > MOST_BLOCKS * items.len() {
                continue;
            }
            let count = |totals: &Totals| items.iter().filter(|item| totals.over(&item.blocks) > 0.0).count();
            let (chosen, priced) = (count(&kept), count(&prices));
            let chosen_words: f32 = items.iter().map(|item| kept.over(&item.blocks)).sum();
            let is_chosen = chosen * 2 > items.len() || (chosen >= 2 && chosen_words * 2.0 > kept.all());
            let is_catalogue = priced >= 2 && priced * 2 > items.len() && self.leads_page(items[0], &kept, &prices);
            let has_plans = items.len() <= MOST_PLANS && priced > 0 && self.are_plans(items);
            if has_plans && (is_chosen || is_catalogue) {
                let blocks = items.iter().flat_map(|item| item.blocks.clone());
                additions.extend(
                    blocks.filter(|it| !is_button(&self.segments.blocks[*it]) && !is_link(&self.segments.blocks[*it])),
                );
            }
            if items.len() >= 3 && (is_chosen || is_catalogue) {
                additions.extend(self.essentials(items));
            }
        }
        self.keep_all(additions, "part of a repeated item");
    }

    /// A price that is not in a filter, a basket or an advertisement.
    fn is_own_price(&self, index: usize) -> bool {
        is_price(&self.segments.blocks[index]) && (!self.is_furniture(index) || self.scores[index] > 3.0 * DOUBT)
    }

    /// Whether a run is the first thing with prices after the title, and so not a row of suggestions.
    fn leads_page(&self, first: &Group, kept: &Totals, prices: &Totals) -> bool {
        let start = first.blocks.start;
        let before = self.segments.title.unwrap_or(0).min(start)..start;
        self.segments.title.is_none_or(|title| title < start)
            && kept.over(&before) <= LONGEST_INTRODUCTION
            && prices.over(&before) == 0.0
            && !self.roles[start].has(Role::Carousel)
    }

    /// Plans stand side by side, each with a list of what it includes.
    fn are_plans(&self, items: &[&Group]) -> bool {
        let has_list = |item: &&Group| {
            let is_listed = |index: &usize| self.segments.blocks[*index].is_within(Within::ListItem);
            (1..item.blocks.len()).contains(&item.blocks.clone().filter(is_listed).count())
        };
        items.len() >= 2 && items.iter().all(has_list)
    }

    /// For each item, the parts that were chosen in the others, its name and its price.
    fn essentials(&self, items: &[&Group]) -> Vec<usize> {
        let blocks = &self.segments.blocks;
        let mut parts: HashMap<u32, Part> = HashMap::new();
        let last_chosen = items.iter().rposition(|item| item.blocks.clone().any(|index| self.choices[index].kept));
        let mut judged: HashMap<u32, usize> = HashMap::new();
        for (place, item) in items.iter().enumerate() {
            for index in item.blocks.clone() {
                let part = parts.entry(blocks[index].path).or_default();
                if part.last_item.replace(place) != Some(place) {
                    part.present += 1;
                    part.chosen += usize::from(self.choices[index].kept);
                    // The model scores late items of a long run low, so those say nothing about which parts to keep.
                    *judged.entry(blocks[index].path).or_default() += usize::from(Some(place) <= last_chosen);
                }
            }
        }
        let mut found = Vec::new();
        for item in items {
            let is_shared = |index: &usize| {
                let block = &blocks[*index];
                parts[&block.path].present * 2 > items.len() && block.words > 0 && !is_button(block)
            };
            let shared = item.blocks.clone().filter(is_shared);
            let is_usual = |index: &usize| {
                let path = &blocks[*index].path;
                parts[path].chosen >= 2 && parts[path].chosen * 2 > judged[path]
            };
            found.extend(shared.clone().filter(is_usual));
            let price = item.blocks.clone().find(|index| is_price(&blocks[*index]));
            let heading = shared.clone().find(|index| blocks[*index].is_within(Within::Heading));
            let link = || shared.clone().find(|index| blocks[*index].link_words > 0).filter(|_| price.is_some());
            found.extend(heading.or_else(|| shared.clone().find(|index| self.is_item_name(*index))).or_else(link));
            found.extend(price);
        }
        found
    }

    fn is_item_name(&self, index: usize) -> bool {
        let names = pattern!(r"(?i-u)(?:product|item|card)[-_]*(?:title|name)");
        let first = self.page.dom.node(self.segments.blocks[index].nodes.start);
        first.lineage().take(4).any(|it| it.is_named(names))
    }

    /// Gives each chosen post its author and, where the thread is the content, keeps its shortest posts too.
    pub(super) fn thread(&mut self) {
        let (blocks, kept) = (&self.segments.blocks, self.kept_words());
        let mut bylines: HashMap<_, Vec<usize>> = HashMap::new();
        let all: Vec<usize> = (0..blocks.len()).filter(|index| self.is_byline(*index)).collect();
        for &index in &all {
            let owner = self.owner(index);
            bylines.entry((owner.name(), owner.classes().next())).or_default().push(index);
        }
        let Some(bylines) = bylines.values().max_by_key(|found| (found.len(), usize::MAX - found[0])) else { return };
        if bylines.len() < 2 {
            return;
        }
        // A post runs to the next byline, or to the end of the first group around its own that holds more text.
        let post = |(place, byline): (usize, &usize)| {
            let next = bylines.get(place + 1).copied().unwrap_or(blocks.len());
            let previous = place.checked_sub(1).map_or(0, |place| bylines[place] + 1);
            let around = self.segments.around(&blocks[*byline]).map(|group| &self.segments.groups[group].blocks);
            let own = around.take(6).take_while(|it| it.start >= previous && it.len() < blocks.len()).last();
            *byline..own.map_or(next.min(byline + MOST_BLOCKS), |own| own.end.min(next))
        };
        let posts: Vec<_> = bylines.iter().enumerate().map(post).collect();
        let mut parts: HashMap<u32, f32> = HashMap::new();
        for index in posts.iter().flat_map(Clone::clone).filter(|index| self.choices[*index].kept) {
            *parts.entry(blocks[index].part).or_default() += blocks[index].words as f32;
        }
        let chosen: f32 = posts.iter().map(|post| kept.over(post)).sum();
        let is_content = chosen * 3.0 > kept.all();
        let mut additions = Vec::new();
        for post in &posts {
            let is_text = |index: &usize| parts.get(&blocks[*index].part).is_some_and(|words| words * 4.0 > chosen);
            let before = additions.len();
            additions.extend(post.clone().filter(|index| is_content && is_text(index) && !self.is_furniture(*index)));
            if additions.len() > before || kept.over(post) > 0.0 {
                additions.push(post.start);
            }
        }
        // The opening post is often built apart from the replies.
        let opening = all.iter().find(|index| Some(**index) > self.segments.title && **index < bylines[0]);
        additions.extend(opening.filter(|_| is_content));
        self.keep_all(additions, "part of a post");
        for index in posts.into_iter().flatten() {
            if self.roles[index].has(Role::Signature) && blocks[index].kind == Kind::Text {
                self.set(index, false, "signature");
            }
        }
    }

    fn is_byline(&self, index: usize) -> bool {
        let block = &self.segments.blocks[index];
        let links_to_profile = || {
            let first = self.page.dom.node(block.nodes.start);
            let profile = pattern!(r"(?i-u)(?:^|/)(?:u|users?|members?|profile|people)[/?.]");
            first.ancestors().take(3).filter_map(|it| it.attr("href")).any(|href| profile.is_match(href))
        };
        (1..=LONGEST_BYLINE).contains(&block.words)
            && !self.roles[index].has_any(Roles::of(&[Role::Navigation, Role::Related, Role::Signature]))
            && (self.segments.groups[block.group].roles.has(Role::Author) || (block.links > 0 && links_to_profile()))
    }

    /// The price that follows the title is the price of what the page is about.
    pub(super) fn price(&mut self) {
        const REACH: usize = 12;
        let Some(title) = self.segments.title else { return };
        let near = title + 1..self.segments.blocks.len().min(title + REACH);
        let price = near.into_iter().find(|index| self.is_own_price(*index));
        self.keep_all(price.filter(|index| !is_link(&self.segments.blocks[*index])), "price");
    }
}
