//! A story that is cut short for readers who have not paid or logged in.

use super::VisiblePage;
use super::clutter::text_size;
use crate::dom::{Node, SelectorList};
use crate::phrases::Phrase;
use crate::text::pattern;

/// All in bytes of text. An offer is a box with no more than this in it.
const LONGEST_OFFER: usize = 1_200;
/// A paragraph of a story, and not a caption or a prompt.
const SHORTEST_PARAGRAPH: usize = 140;
/// What may stand between the last paragraph and the offer.
const WIDEST_GAP: usize = 400;
/// A story that is marked as not free, and has no more than this, is its teaser.
const LONGEST_BARE_TEASER: usize = 700;
const MAX_OFFERS: usize = 12;

pub fn cuts_story(page: &VisiblePage) -> bool {
    let root = page.dom.root();
    let paid = page.metadata.paid.as_ref();
    let mut offers =
        root.descendants().filter(|node| is_way_in(*node) && !is_in_margin(*node)).take(MAX_OFFERS).peekable();
    if paid.is_none() && offers.peek().is_none() {
        return false;
    }
    let story = story(root);
    let end = story.last().copied().or_else(|| root.find("h1"));
    let follows_story = |offer: &Node| {
        end.is_some_and(|end| {
            let between = (end.end()..offer.id()).map(|id| page.dom.node(id)).filter(|it| !it.is_removed());
            offer.end() > end.id()
                && between.filter_map(Node::as_text).map(|it| it.trim().len()).sum::<usize>() <= WIDEST_GAP
        })
    };
    let offers: Vec<Node> = offers.map(|control| box_around(control, &story)).filter(follows_story).collect();
    if offers.iter().any(|offer| says(*offer, |line| Phrase::MembersOnly.is_said_in(line))) {
        return true;
    }
    let Some(paid) = paid else { return false };
    // Many sites mark every story as not free, and send it whole all the same.
    let parts = paid.selectors.iter().filter_map(|it| SelectorList::parse(it)).flat_map(|list| list.find_all(root));
    let hidden_parts = paid
        .selectors
        .iter()
        .filter_map(|it| it.strip_prefix('.'))
        .any(|class| page.dom.all_elements().any(|it| it.has_class(class)));
    let part_size = parts.map(text_size).max().or(hidden_parts.then_some(0));
    let size: usize = story.iter().map(|it| text_size(*it)).sum();
    let trails_off = end.is_some_and(|it| it.text().ends_with('…') || it.text().ends_with("..."));
    let is_short_of_its_count = paid.words.is_some_and(|words| crate::text::words(&root.text()).count() * 2 < words);
    let has_offer = offers.iter().any(|offer| says(*offer, |line| Phrase::Subscribe.begins(line)));
    is_short_of_its_count
        || trails_off
        || match part_size {
            Some(part) => part < SHORTEST_PARAGRAPH && (has_offer || size < 4 * LONGEST_BARE_TEASER),
            None => size < LONGEST_BARE_TEASER || (has_offer && size < 4 * LONGEST_BARE_TEASER),
        }
}

/// A link or a button to log in or to subscribe, or a box that is named for a paywall.
fn is_way_in(node: Node) -> bool {
    let addresses = pattern!(
        r"(?i-u)log-?in|sign-?(?:in|up)|subscri|regist|member|account|checkout|paywall|premium|\babo|suscri|assin|abbona|prenumer|anmeld|connexion|offer|plans|pricing|join"
    );
    match node.name() {
        "a" => {
            node.attr("href").is_some_and(|href| addresses.is_match(href))
                || (node.is_named(pattern!("(?i-u)btn|button")) && is_labelled(node))
        }
        "button" => is_labelled(node),
        "div" | "section" | "p" => {
            node.end() - node.id() < 300 && node.is_named(pattern!("(?i-u)paywall|regwall|gated?\\b|locked"))
        }
        _ => false,
    }
}

fn is_labelled(control: Node) -> bool {
    let label = control.text_up_to(60);
    !label.is_empty() && (Phrase::Subscribe.begins(&label) || Phrase::Login.begins(&label))
}

fn is_in_margin(node: Node) -> bool {
    let is_margin = |it: Node| {
        matches!(it.name(), "nav" | "aside" | "header" | "li" | "blockquote" | "pre")
            && !it.is_named(pattern!("(?i-u)paywall"))
            || (it.end() - it.id() < 400 && it.is_named(pattern!("(?i-u)comment|respond|newsletter|sidebar")))
    };
    node.ancestors().any(is_margin)
}

/// The paragraphs that share the container with the most prose.
fn story(root: Node) -> Vec<Node> {
    let is_paragraph = |it: &Node| {
        it.name() == "p"
            && text_size(*it) >= SHORTEST_PARAGRAPH
            && !it.ancestors().any(|it| matches!(it.name(), "aside" | "footer" | "nav"))
    };
    let paragraphs: Vec<Node> = root.descendants().filter(is_paragraph).collect();
    // Some sites wrap each paragraph, or each run of them.
    let home = |it: &Node| it.ancestors().take(3).last().map(Node::id);
    let runs = paragraphs.chunk_by(|a, b| home(a) == home(b) || a.parent() == b.parent());
    let longest = runs.max_by_key(|run| run.iter().map(|it| text_size(*it)).sum::<usize>()).unwrap_or_default();
    // An offer may have a long paragraph of its own.
    longest
        .iter()
        .copied()
        .filter(|it| {
            it.parent() == longest[0].parent()
                || !it.ancestors().take(2).any(|outer| outer.descendants().take(60).any(is_way_in))
        })
        .collect()
}

/// The widest small element around a control that has none of the story.
fn box_around<'a>(control: Node<'a>, story: &[Node]) -> Node<'a> {
    let is_box = |it: &Node| {
        it.end() - it.id() < 400
            && text_size(*it) <= LONGEST_OFFER
            && it.find("h1").is_none()
            && !story.iter().any(|paragraph| it.contains(*paragraph))
    };
    control.lineage().take_while(is_box).last().unwrap_or(control)
}

/// Whether a line of the offer, or one right before a bare control, passes the test.
fn says(offer: Node, test: impl Fn(&str) -> bool) -> bool {
    let before =
        offer.preceding().filter(|it| it.is_element()).take(2).filter(|it| text_size(*it) < SHORTEST_PARAGRAPH);
    let is_line = |it: &Node| {
        matches!(it.name(), "a" | "button")
            || (it.is_element() && it.children().any(|child| !child.is_element() && child.has_text()))
    };
    let mut lines = before.chain([offer]).flat_map(Node::descendants).filter(is_line).map(|it| it.text_up_to(300));
    lines.any(|line| line.split_inclusive(['.', '!']).any(&test))
}
