//! The signals that a click or a scroll would show something that is hidden now.
//!
//! `docs/extraction.md` lists them; keep the two in step.

use foldhash::{HashMap, HashMapExt};

use super::hidden::Cause;
use super::style::{Flag, Style};
use crate::dom::{Dom, Node};
use crate::markdown::Notes;
use crate::text::pattern;

const LONGEST_LABEL: usize = 80;
/// Bytes of text that make an element more than a note.
const PAGEFUL: usize = 1_500;

/// The visible controls of a page, and what they open.
pub struct Controls<'a> {
    dom: &'a Dom,
    /// By the id, or the tab name, of their target.
    by_target: HashMap<&'a str, Node<'a>>,
    by_own_id: HashMap<&'a str, Node<'a>>,
    /// Controls that switch prices, by billing period.
    by_period: [Option<Node<'a>>; 2],
    is_hidden: Vec<bool>,
    /// How many bytes of text come before each node.
    text_before: Vec<usize>,
    has_tabs: bool,
    has_scripts: bool,
}

#[derive(Clone, Copy)]
enum Period {
    Monthly,
    Yearly,
}

impl<'a> Controls<'a> {
    pub fn find(dom: &'a Dom, hides: impl Fn(Node) -> bool) -> Self {
        let mut controls = Self {
            dom,
            by_target: HashMap::new(),
            by_own_id: HashMap::new(),
            by_period: [None; 2],
            is_hidden: vec![false; dom.node_count()],
            text_before: text_before(dom),
            has_tabs: false,
            has_scripts: false,
        };
        for node in dom.all_elements() {
            controls.has_scripts |= node.name() == "script";
            let is_inside_hidden = node.parent().is_some_and(|parent| controls.is_hidden[parent.id()]);
            // A control in a collapsed pane is one more click away.
            let hidden = is_inside_hidden || (hides(node) && !controls.opens_by_click(node) && !is_page(node));
            controls.is_hidden[node.id()] = hidden;
            if !hidden && is_control(node) {
                controls.add(node);
            }
        }
        controls
    }

    fn add(&mut self, control: Node<'a>) {
        self.has_tabs |= control.role() == "tab";
        for (name, value) in control.attributes() {
            match name {
                "id" => drop(self.by_own_id.insert(value, control)),
                "href" if !value.starts_with('#') => {}
                "href" | "aria-controls" | "data-target" | "data-bs-target" | "data-tab" | "data-w-tab"
                | "data-tab-target" | "data-toggle-target" | "popovertarget" | "commandfor" => {
                    let targets = if name.ends_with("tab") { vec![value] } else { value.split_whitespace().collect() };
                    for target in targets {
                        self.by_target.entry(target.trim_start_matches('#')).or_insert(control);
                    }
                }
                _ => {}
            }
        }
        if control.name() != "a" || control.attr("href").is_none_or(|href| href.starts_with('#')) {
            let label = control.text_up_to(LONGEST_LABEL);
            for (period, word) in [pattern!("(?i-u)month"), pattern!("(?i-u)year|annual")].into_iter().enumerate() {
                if label.len() < 40 && word.is_match(&label) {
                    self.by_period[period].get_or_insert(control);
                }
            }
        }
    }

    /// Whether a hidden element is content all the same.
    pub fn reveal(&self, node: Node, cause: Cause, style: &Style) -> bool {
        is_page(node)
            || self.opens_by_click(node)
            || is_streamed(node)
            || comes_into_view(node, cause, style)
            || self.is_uncovered_by_script(node)
    }

    fn opens_by_click(&self, node: Node) -> bool {
        node.attr("hidden").is_some_and(|value| value.eq_ignore_ascii_case("until-found"))
            || self.control_of(node).is_some()
            || (self.has_tabs && node.role() == "tabpanel")
            || self.period_of(node).is_some()
            || self.follows_its_toggle(node)
    }

    fn control_of(&self, node: Node) -> Option<Node<'a>> {
        let control = node.attributes().find_map(|(name, value)| match name {
            "id" | "data-tab" | "data-w-tab" | "data-tab-content" => self.by_target.get(value),
            "aria-labelledby" => self.by_own_id.get(value),
            _ => None,
        });
        // A plain link to a fragment scrolls; it opens nothing.
        let opens = |control: &Node| {
            control.name() != "a"
                || control
                    .attributes()
                    .any(|(name, _)| name == "role" || name.starts_with("aria-") || name.starts_with("data-"))
                || control
                    .lineage()
                    .take(3)
                    .chain([node])
                    .any(|it| it.is_named(pattern!("(?i-u)tab|toggle|accordion|more")))
        };
        control.copied().filter(|control| !node.contains(*control) && opens(control))
    }

    /// Accordions, submenus and tab sets that are wired by position and class alone.
    fn follows_its_toggle(&self, node: Node) -> bool {
        let visible = |it: &Node| it.is_element() && !self.is_hidden[it.id()] && !it.is_removed();
        let Some(before) = node.preceding().take(24).find(visible) else { return false };
        let is_next = node.preceding().find(|it| it.is_element()) == Some(before);
        let says_so = |it: Node| it.attr("aria-expanded") == Some("false") || it.name() == "summary";
        let pane = pattern!(
            "(?i-u)accordion|collaps|faq|answer|tab(?:s|bed)?[-_]*(?:pane|content|item|block|body)|toggle|expand|spoiler|sub-?menu|dropdown|read-?more"
        );
        let is_submenu = matches!(node.name(), "ul" | "div") && matches!(before.name(), "a" | "button");
        (is_next && before.subtree().take(6).any(says_so))
            || (node.is_named(pane) && before.has_text())
            || (is_next && is_submenu && node.ancestors().take(6).any(|it| it.name() == "nav"))
    }

    fn period_of(&self, node: Node) -> Option<Period> {
        if self.by_period.iter().any(Option::is_none) || is_control(node) {
            return None;
        }
        let names =
            || node.attributes().filter(|(name, _)| matches!(*name, "class" | "id") || name.starts_with("data-"));
        let mentions = |word: &regex::Regex| names().any(|(name, value)| word.is_match(name) || word.is_match(value));
        match (mentions(pattern!("(?i-u)month")), mentions(pattern!("(?i-u)year|annual"))) {
            (true, false) => Some(Period::Monthly),
            (false, true) => Some(Period::Yearly),
            _ => None,
        }
    }

    /// In markup whose scripts have not run, the wrapper of the whole page often waits for them.
    fn is_uncovered_by_script(&self, node: Node) -> bool {
        let size = |node: Node| self.text_before[node.end()] - self.text_before[node.id()];
        let is_wrapper = || {
            let is_top = node.ancestors().take(3).any(|it| it.name() == "body")
                && (node.end() - node.id()) * 2 > self.dom.node_count();
            let is_large = size(node) > PAGEFUL;
            let is_most = is_large && size(node) * 2 > size(self.dom.root());
            let has_landmark = (is_top || is_large) && node.descendants().any(|it| matches!(it.name(), "h1" | "main"));
            // A saved page may have lost its scripts.
            if self.has_scripts { is_most || has_landmark } else { is_most && has_landmark }
        };
        !self.dom.is_rendered() && ((self.has_scripts && node.has_attr("v-cloak")) || is_wrapper())
    }

    /// Gives each pane the name of the control that opens it: with all panes shown, nothing else tells them apart.
    pub fn label_panes(&self, notes: &mut Notes) {
        let mut labelled_until = 0;
        let mut tabs = Vec::new();
        for node in self.dom.root().descendants().filter(|node| node.is_element()) {
            let period = self.period_of(node).filter(|_| node.id() >= labelled_until && has_digit(node));
            let tab = self.control_of(node).filter(|control| is_tab(*control, node));
            let label = match (tab, period) {
                (Some(tab), _) => tab.text_up_to(LONGEST_LABEL),
                (None, Some(Period::Monthly)) => "Monthly".to_owned(),
                (None, Some(Period::Yearly)) => "Yearly".to_owned(),
                (None, None) => continue,
            };
            if period.is_some() {
                labelled_until = node.end();
            }
            if !label.is_empty() && label.len() <= LONGEST_LABEL {
                tabs.extend(tab);
                if !node.text_up_to(LONGEST_LABEL).starts_with(&label) {
                    notes.label(node, label);
                }
            }
        }
        tabs.into_iter().for_each(Node::remove);
    }
}

fn text_before(dom: &Dom) -> Vec<usize> {
    let totals = dom.root().subtree().scan(0, |total, node| {
        *total += node.as_text().filter(|_| !node.is_removed()).map_or(0, |text| text.trim_ascii().len());
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}

fn is_control(node: Node) -> bool {
    matches!(node.name(), "a" | "button" | "label" | "summary" | "option")
        || node.attributes().any(|(name, value)| match name {
            "role" => matches!(value, "tab" | "button" | "switch" | "radio"),
            "aria-controls" | "aria-expanded" | "data-toggle" | "data-bs-toggle" | "onclick" => true,
            "data-tab" | "data-target" => !node.layout().block || node.name() == "li",
            _ => false,
        })
}

fn is_tab(control: Node, pane: Node) -> bool {
    control.role() == "tab"
        || pane.role() == "tabpanel"
        || control.attributes().any(|(name, value)| name.ends_with("-tab") || matches!(value, "tab" | "pill"))
}

fn has_digit(node: Node) -> bool {
    node.text_up_to(400).contains(|character: char| character.is_ascii_digit())
}

/// Pages hide themselves until their fonts or experiments have loaded.
fn is_page(node: Node) -> bool {
    matches!(node.name(), "html" | "body")
}

/// React streams late parts of a page into hidden holders, which a script then moves into place.
fn is_streamed(node: Node) -> bool {
    !node.dom().is_rendered() && node.attr("id").is_some_and(|id| pattern!("^S:[0-9a-f]+$").is_match(id))
}

fn comes_into_view(node: Node, cause: Cause, style: &Style) -> bool {
    let is_slide = || node.is_named(pattern!("(?i-u)slide|swiper|carousel|slick")) && cause != Cause::Clipped;
    let is_animated = || {
        style.has_any(&[Flag::Transition, Flag::Animation, Flag::Transformed])
            || node.is_named(pattern!(r"(?i-u)animat|reveal|fade-?(?:in|up)|\bwow\b|elementor-invisible"))
            || node
                .attributes()
                .any(|(name, _)| pattern!("^data-(?:aos|sal|scroll|animat|w-id|framer-appear)").is_match(name))
    };
    match cause {
        Cause::Transparent | Cause::Invisible => is_animated() || is_slide(),
        Cause::ZeroSize => style.has(Flag::Transition) && style.has_any(&[Flag::NoHeight, Flag::NoMaxHeight]),
        _ => is_slide(),
    }
}
