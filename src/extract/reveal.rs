//! The signals that a click, a scroll or the page's own start-up would show something that is hidden now.
//!
//! `docs/markdown.md` lists them; keep the two in step.

use std::cell::OnceCell;

use foldhash::{HashMap, HashMapExt};

use super::cause::{Cause, causes};
use super::style::{Display, Flag, Style, Styles};
use crate::dom::{Dom, Node};
use crate::phrases::Phrase;
use crate::text::pattern;

/// A hidden wrapper of this size is taken for the page itself, not for injected text.
const FEWEST_BYTES_IN_A_PAGE: usize = 1_500;
const FEWEST_NODES_IN_A_PAGE: usize = 200;
const FEWEST_ROWS_IN_AN_ACCORDION: usize = 3;
const MAX_SWITCHES: usize = 300;

/// The visible controls of a page, and what they open.
pub struct Controls<'a> {
    dom: &'a Dom,
    /// By the id, or the tab name, of their target.
    by_target: HashMap<&'a str, Node<'a>>,
    by_own_id: HashMap<&'a str, Node<'a>>,
    /// By the node id of their pane: buttons that only their place shows to be tabs.
    by_place: HashMap<usize, Node<'a>>,
    /// How many hidden blocks of each class follow something that reads as an accordion's header.
    rows: HashMap<&'a str, usize>,
    is_hidden: Vec<bool>,
    /// The length of the text before each node.
    text_before: OnceCell<Vec<usize>>,
    /// The name that Marko's script and its streamed holders share.
    marko_runtime: OnceCell<Option<String>>,
    first_title: Option<Node<'a>>,
    has_tabs: bool,
    has_scripts: bool,
    /// The controls that could switch between billing periods, and whether they do.
    switches: Vec<Node<'a>>,
    offers_periods: OnceCell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Period {
    Monthly,
    Yearly,
}

impl<'a> Controls<'a> {
    pub fn find(dom: &'a Dom, styles: &Styles) -> Self {
        let mut controls = Self {
            dom,
            by_target: HashMap::new(),
            by_own_id: HashMap::new(),
            by_place: HashMap::new(),
            rows: HashMap::new(),
            is_hidden: vec![false; dom.node_count()],
            text_before: OnceCell::new(),
            marko_runtime: OnceCell::new(),
            first_title: dom.root().find("h1"),
            has_tabs: false,
            has_scripts: dom.all_elements().any(|node| node.name() == "script"),
            switches: Vec::new(),
            offers_periods: OnceCell::new(),
        };
        for node in dom.root().descendants().filter(|node| node.is_element()) {
            let style = &styles[node.id()];
            let is_inside_hidden = node.parent().is_some_and(|parent| controls.is_hidden[parent.id()]);
            // A control in a collapsed pane is one more click away.
            let is_hidden = !is_inside_hidden && causes(node, style).any(|it| !controls.reveal(node, it, style));
            controls.is_hidden[node.id()] = is_inside_hidden || is_hidden;
            if is_hidden && controls.follows_a_header(node) {
                *controls.rows.entry(node.attr("class").unwrap_or("")).or_default() += 1;
            } else if !is_hidden && !is_inside_hidden && is_control(node) {
                controls.add(node);
                controls.by_place.extend(tabs_by_place(node, styles).into_iter().flatten());
            }
        }
        controls
    }

    fn add(&mut self, control: Node<'a>) {
        self.has_tabs |= control.role() == "tab";
        for (name, value) in control.attributes() {
            let targets: Vec<&str> = match name {
                "id" => {
                    self.by_own_id.insert(value, control);
                    continue;
                }
                "onclick" => value.split(['\'', '"']).skip(1).step_by(2).collect(),
                "aria-controls" | "popovertarget" | "commandfor" => value.split_whitespace().collect(),
                "href" if value.starts_with('#') => vec![value],
                _ if name.starts_with("data-") && (names_a_pane(name) || value.starts_with('#')) => vec![value],
                _ => continue,
            };
            for target in targets.iter().map(|it| it.trim_start_matches('#')).filter(|it| !it.is_empty()) {
                self.by_target.entry(target).or_insert(control);
            }
        }
        if control.name() != "a" || control.attr("href").is_none_or(|href| href.starts_with('#')) {
            self.switches.push(control);
            self.offers_periods.take();
        }
    }

    fn offers_periods(&self) -> bool {
        *self.offers_periods.get_or_init(|| {
            let (mut monthly, mut yearly) = (false, false);
            for control in self.switches.iter().rev().take(MAX_SWITCHES) {
                // A toggle switch has no text of its own. Its labels are on either side of it.
                let label = control.lineage().take(3).map(|it| it.text_up_to(80)).find(|text| !text.is_empty());
                let label = label.filter(|label| label.len() < 80).unwrap_or_default();
                let is_switch = control.role() == "switch" || matches!(control.name(), "label" | "input");
                let says_yearly = Phrase::Yearly.is_in(&label);
                yearly |= says_yearly;
                monthly |= (says_yearly && is_switch) || Phrase::Monthly.is_in(&label);
            }
            monthly && yearly
        })
    }

    /// Whether an element that is hidden for this cause is content all the same.
    pub fn reveal(&self, node: Node, cause: Cause, style: &Style) -> bool {
        self.awaits_start_up(node, cause)
            || comes_into_view(node, cause, style)
            || style.has(Flag::Switchable)
            || node.attr("hidden").is_some_and(|value| value.eq_ignore_ascii_case("until-found"))
            || self.control_of(node).or(self.tab_by_place(node)).is_some()
            || (self.has_tabs && node.role() == "tabpanel")
            || self.period_of(node).is_some()
            || (!matches!(cause, Cause::Clipped | Cause::OffScreen) && self.is_beside_its_toggle(node))
    }

    pub fn tab_by_place(&self, pane: Node) -> Option<Node<'a>> {
        self.by_place.get(&pane.id()).copied()
    }

    pub fn control_of(&self, node: Node) -> Option<Node<'a>> {
        let control = node.attributes().find_map(|(name, value)| match name {
            "aria-labelledby" => self.by_own_id.get(value),
            _ if name == "id" || names_a_pane(name) => self.by_target.get(value),
            _ => None,
        });
        // A plain link to a fragment scrolls; it opens nothing.
        let opens = |control: &Node| {
            let is_wiring = |name: &str| {
                matches!(name, "role" | "onclick" | "aria-controls" | "aria-expanded") || name.starts_with("data-")
            };
            let names = pattern!(r"(?i-u)tab(?:s|list|[-_]|\b)|toggle|accordion|more");
            control.name() != "a"
                || control.attributes().any(|(name, _)| is_wiring(name))
                || control.lineage().take(4).chain([node]).any(|it| it.is_named(names))
        };
        control.copied().filter(|control| !node.contains(*control) && !is_control(node) && opens(control))
    }

    fn is_shown(&self, node: Node) -> bool {
        node.is_element() && !self.is_hidden[node.id()] && !node.is_removed()
    }

    /// Accordions, submenus and tab sets that are wired by position and class alone.
    fn is_beside_its_toggle(&self, node: Node) -> bool {
        let pane = pattern!(
            "(?i-u)accordion|collaps|faq|answer|tab(?:s|bed)?[-_]*(?:pane|content|item|block|body)|toggle|expand|spoiler|sub-?menu|dropdown|read-?more"
        );
        let is_named = || node.is_named(pane) && node.preceding().take(24).any(|it| self.is_shown(it) && it.has_text());
        let is_row = || {
            self.rows.get(node.attr("class").unwrap_or("")).is_some_and(|rows| *rows >= FEWEST_ROWS_IN_AN_ACCORDION)
                && self.follows_a_header(node)
        };
        let is_submenu = |before: Node| {
            matches!(node.name(), "ul" | "div")
                && matches!(before.name(), "a" | "button")
                && node.ancestors().take(6).any(|it| it.name() == "nav")
        };
        let after = neighbour(node.following()).or_else(|| neighbour(node.parent()?.following()));
        let before = neighbour(node.preceding()).filter(|it| self.is_shown(*it));
        before.is_some_and(|it| is_bare_toggle(it) || is_submenu(it) || offers_more(it))
            || after.is_some_and(|it| self.is_shown(it) && offers_more(it))
            || is_named()
            || is_row()
    }

    fn follows_a_header(&self, node: Node) -> bool {
        let header = neighbour(node.preceding()).filter(|it| node.layout().block && self.is_shown(*it));
        header.is_some_and(|header| {
            let text = header.text_up_to(200);
            let has = |test: fn(Node) -> bool| header.subtree().take(24).any(test);
            let has_handle = || has(|it| matches!(it.name(), "button" | "svg" | "i"));
            text.len() < 200
                && (text.ends_with(['?', '？']) || (has(|it| it.heading_level().is_some()) && has_handle()))
        })
    }

    /// The billing period whose prices an element holds, if the page has a switch between them.
    pub fn period_of(&self, node: Node) -> Option<Period> {
        let names =
            || node.attributes().filter(|(name, _)| matches!(*name, "class" | "id") || name.starts_with("data-"));
        let mentions = |word: &regex::Regex| names().any(|(name, value)| word.is_match(name) || word.is_match(value));
        if self.offers_periods.get() == Some(&false) || !mentions(pattern!("(?i-u)month|year|annual")) {
            return None;
        }
        let period = match (mentions(pattern!("(?i-u)month")), mentions(pattern!("(?i-u)year|annual"))) {
            (true, false) => Period::Monthly,
            (false, true) => Period::Yearly,
            _ => return None,
        };
        (!is_control(node) && self.offers_periods()).then_some(period)
    }

    /// Pages hide themselves until their scripts, fonts or experiments have loaded.
    pub fn awaits_start_up(&self, node: Node, cause: Cause) -> bool {
        let is_component = cause == Cause::Invisible && node.name().contains('-') && !node.has_attr("style");
        // React and Marko stream late parts of a page into hidden holders, which a script then moves into place.
        let is_streamed = || {
            node.attr("id").is_some_and(|id| {
                pattern!("^S:[0-9a-f]+$").is_match(id)
                    || id.trim_end_matches(|it: char| it.is_ascii_digit()).strip_prefix("af").is_some_and(|runtime| {
                        id.ends_with(|it: char| it.is_ascii_digit()) && self.marko_runtime() == Some(runtime)
                    })
            })
        };
        let is_cloaked = || self.has_scripts && (node.has_attr("v-cloak") || node.has_attr("ng-cloak"));
        matches!(node.name(), "html" | "body")
            || (!self.dom.is_rendered() && (is_component || is_streamed() || is_cloaked() || self.wraps_page(node)))
    }

    fn marko_runtime(&self) -> Option<&str> {
        let name = |script: Node| {
            let source = script.all_children().find_map(Node::as_text)?;
            Some(source.strip_prefix("function $af")?.split_once('(')?.0.to_owned())
        };
        let scripts = || self.dom.all_elements().filter(|node| node.name() == "script");
        self.marko_runtime.get_or_init(|| scripts().find_map(name)).as_deref()
    }

    fn wraps_page(&self, node: Node) -> bool {
        let is_large = node.end() - node.id() >= FEWEST_NODES_IN_A_PAGE;
        let has_title = self.first_title.is_some_and(|title| title != node && node.contains(title));
        if !is_large && !has_title {
            return false;
        }
        let text_before = self.text_before.get_or_init(|| {
            let lengths = self.dom.root().subtree().map(|it| it.as_text().filter(|_| !it.is_removed()));
            let running = lengths.scan(0, |sum, text| {
                *sum += text.map_or(0, |text| text.trim().len());
                Some(*sum)
            });
            [0].into_iter().chain(running).collect()
        });
        let size = text_before[node.end()] - text_before[node.id()];
        let is_main = node.name() == "main" || node.parent().is_some_and(|it| it.name() == "main");
        let least_percent = match (is_large, has_title) {
            (true, true) => 10,
            (true, false) => {
                if is_main {
                    50
                } else {
                    80
                }
            }
            _ if self.has_scripts || size >= FEWEST_BYTES_IN_A_PAGE => 50,
            _ => return false,
        };
        100 * size >= least_percent * text_before[self.dom.node_count()]
    }
}

/// The nearest of these siblings that is an element of the page.
pub fn neighbour<'a>(siblings: impl Iterator<Item = Node<'a>>) -> Option<Node<'a>> {
    siblings.take(8).find(|node| node.is_element() && !matches!(node.name(), "style" | "script"))
}

/// A row of buttons that `first` begins, paired with as many blocks after it if exactly one of those is shown.
fn tabs_by_place<'a>(first: Node<'a>, styles: &Styles) -> Option<Vec<(usize, Node<'a>)>> {
    let strip = first.parent().filter(|_| first.name() == "button" && neighbour(first.preceding()).is_none())?;
    let tabs: Vec<Node> = strip.child_elements().take(13).collect();
    let is_tab = |it: &Node| it.name() == "button" && it.has_text() && !it.has_attr("aria-controls");
    if !(2..=12).contains(&tabs.len()) || !tabs.iter().all(is_tab) {
        return None;
    }
    strip.lineage().take(2).find_map(|outer| {
        let later: Vec<Node> = outer.following().take(40).filter(|it| it.is_element()).take(tabs.len()).collect();
        let wrapped: Vec<Node> = later.first()?.child_elements().take(13).collect();
        let are_panes = |panes: &Vec<Node>| {
            let shown = panes.iter().filter(|it| styles[it.id()].display != Display::None).count();
            panes.len() == tabs.len()
                && shown == 1
                && panes.iter().all(|it| it.name() == panes[0].name() && it.has_text())
        };
        let panes = [later, wrapped].into_iter().find(are_panes)?;
        Some(panes.into_iter().map(Node::id).zip(tabs.iter().copied()).collect())
    })
}

fn names_a_pane(attribute: &str) -> bool {
    matches!(
        attribute,
        "data-target" | "data-tab" | "data-w-tab" | "data-tab-target" | "data-tab-content" | "data-toggle-target"
    )
}

fn is_control(node: Node) -> bool {
    matches!(node.name(), "a" | "button" | "label" | "summary" | "option")
        || node.attributes().any(|(name, value)| match name {
            "role" => matches!(value, "tab" | "button" | "switch" | "radio"),
            "type" => matches!(value, "checkbox" | "radio"),
            "aria-controls" | "aria-expanded" | "data-toggle" | "data-bs-toggle" | "onclick" => true,
            "data-tab" | "data-target" | "data-tab-target" => !node.layout().block || node.name() == "li",
            _ => false,
        })
}

/// A collapsed toggle, or its heading, that does not say what it opens.
fn is_bare_toggle(header: Node) -> bool {
    let toggle = header.subtree().take(6).find(|it| it.attr("aria-expanded") == Some("false"));
    toggle.is_some_and(|toggle| {
        let is_last = || header.subtree().skip(toggle.end() - header.id()).take(40).all(|it| !it.layout().block);
        !toggle.has_attr("aria-controls") && is_last()
    })
}

/// "Read more" that stays on the page.
fn offers_more(control: Node) -> bool {
    is_control(control)
        && control.attr("href").is_none_or(|href| href == "#" || href.starts_with("javascript:"))
        && !control.has_attr("aria-controls")
        && Phrase::More.is(&control.text_up_to(60))
}

/// One of several that are built alike, and that a slide show takes turns to show. A name alone makes no slide.
fn is_slide(node: Node) -> bool {
    let names = pattern!(r"(?i-u)(?:\b|_)(?:slide|swiper|carousel|slick|owl-|flickity)|(?-i:[a-z](?:Slide|Carousel))");
    let is_named =
        |it: Node| it.is_named(names) || it.attr("aria-roledescription").is_some_and(|it| names.is_match(it));
    let is_like = |it: Node, test: &dyn Fn(Node) -> bool| {
        it.preceding().take(8).chain(it.following().take(8)).any(|other| other.name() == it.name() && test(other))
    };
    let is_in_deck = |it: Node| {
        let decks = pattern!(r"(?i-u)(?:\b|_)slides\b");
        it.parent().is_some_and(|deck| {
            deck.is_named(decks) || (deck.name() == it.name() && deck.parent().is_some_and(|it| it.is_named(decks)))
        })
    };
    // A slide's caption is named too, and so is a show that hides until it starts.
    let holds_slides = || node.child_elements().nth(1).is_some() || node.descendants().skip(1).take(8).any(is_named);
    (is_named(node)
        && (is_like(node, &is_named)
            || node.ancestors().take(3).any(is_named)
            || (node.name() != "p" && holds_slides())))
        || (matches!(node.name(), "section" | "div" | "li" | "article" | "figure")
            && is_in_deck(node)
            && is_like(node, &|_| true))
}

fn comes_into_view(node: Node, cause: Cause, style: &Style) -> bool {
    let is_slide = || is_slide(node);
    let is_animated = || {
        style.has_any(&[Flag::Transition, Flag::Animation, Flag::Transformed])
            || node.is_named(pattern!(r"(?i-u)animat|reveal|fade-?(?:in|up)|\bwow\b|elementor-invisible"))
            || node
                .attributes()
                .any(|(name, _)| pattern!("^data-(?:aos|sal|scroll|animat|w-id|framer-appear)").is_match(name))
    };
    let moves = style.has_any(&[Flag::Transition, Flag::Animation]);
    let fades_in = moves && style.has(Flag::Transformed) && style.opacity == Some(0.0);
    match cause {
        Cause::Transparent | Cause::Invisible => is_animated() || is_slide(),
        Cause::ZeroSize => fades_in || (moves && style.has_any(&[Flag::NoHeight, Flag::NoMaxHeight])),
        Cause::OffScreen => (fades_in && !style.has(Flag::FarTransform)) || is_slide(),
        Cause::NotDisplayed => is_slide(),
        Cause::Clipped | Cause::SameColor => false,
    }
}
