//! Removes what a person cannot see, and records how the rest is laid out.

use super::cause::{Cause, FAINTEST_LEGIBLE, causes};
use super::panes;
use super::reveal::Controls;
use super::style::{self, Display, Flag, Paint, ROOT_FONT_SIZE, Style, Styles};
use super::{ExtractError, Removed};
use crate::dom::{Dom, Node};
use crate::markdown::{self, Notes};

const SMALLEST_LEGIBLE_FONT: f32 = 3.0;
/// The largest difference in any channel at which text still melts into its background.
const SAME_COLOR_TOLERANCE: f32 = 18.0;

/// What text takes from the elements around it.
#[derive(Clone, Copy)]
struct Inherited {
    visible: bool,
    opacity: f32,
    font_size: f32,
    color: Paint,
    fill_color: Paint,
    /// `None` unless it is known to be one solid colour.
    background: Option<[f32; 3]>,
    /// A gradient, shadow or outline shows the letters whatever their colour.
    decorated: bool,
    keeps_lines: bool,
}

pub fn remove(dom: &Dom, notes: &mut Notes, removed: &mut Removed) -> Result<(), ExtractError> {
    let styles = style::compute(dom)?;
    let unseen_sheets = style::has_unseen_sheets(dom);
    let has_default_colors = !unseen_sheets && !style::asks_for_dark_canvas(dom);
    let page = Inherited {
        visible: true,
        opacity: 1.0,
        font_size: ROOT_FONT_SIZE,
        color: if has_default_colors { Paint::Color([0; 3], 1.0) } else { Paint::Unknown },
        fill_color: Paint::CurrentColor,
        background: has_default_colors.then_some([255.0; 3]),
        decorated: false,
        keeps_lines: false,
    };
    let controls = Controls::find(dom, &styles);
    let mut open: Vec<(usize, Inherited)> = Vec::new();
    let mut skip_until = 0;
    for node in dom.root().descendants() {
        if node.id() < skip_until {
            continue;
        }
        while open.pop_if(|(end, _)| *end <= node.id()).is_some() {}
        let around = open.last().map_or(page, |(_, inherited)| *inherited);
        if !node.is_element() {
            // Spaces stay, or the words around them would run together.
            if let Some(cause) = around.hides_text().filter(|_| node.has_text()) {
                removed.take(node, cause.name());
            }
            continue;
        }

        let mut style = styles[node.id()];
        let is_revealed = |cause: &Cause| is_lazy(node, *cause, &style) || controls.reveal(node, *cause, &style);
        match causes(node, &style).filter(|cause| !is_revealed(cause)).min_by_key(|it| *it == Cause::Invisible) {
            // What is inside may make itself visible again.
            Some(Cause::Invisible) => {}
            Some(cause) => {
                take(node, cause, removed);
                continue;
            }
            None => {
                let first_cause = causes(node, &style).next();
                if let Some(cause) = first_cause {
                    node.set_layout(|layout| layout.collapsed = !controls.awaits_start_up(node, cause));
                    style.visible = style.visible.map(|_| true);
                    style.opacity = None;
                }
            }
        }
        let mut inherited = around.inherit(&style, has_backdrop(node, &styles));
        // A style sheet that we did not load may change the background, or undo `font-size: 0`.
        if unseen_sheets && style.background.is_none() && node.layout().block {
            inherited.background = inherited.background.filter(|_| node.name() == "p" && !node.has_attr("class"));
            if style.font_size.is_none() {
                inherited.font_size = ROOT_FONT_SIZE;
            }
        }
        lay_out(node, &styles, inherited.keeps_lines);
        if !inherited.visible && matches!(node.name(), "img" | "iframe" | "video" | "audio" | "embed" | "hr") {
            removed.take(node, Cause::Invisible.name());
        }
        if markdown::is_formula(node) {
            // A formula hides its own source from view, and that source is what we want.
            skip_until = node.end();
            remove_from_formula(node, &styles, removed);
            if let Some(cause) = inherited.hides_text() {
                removed.take(node, cause.name());
            }
        }
        open.push((node.end(), inherited));
    }
    panes::label(dom, &controls, notes);
    Ok(())
}

/// Removes the hidden parts of a formula, other than its MathML as a whole and its annotations.
fn remove_from_formula(formula: Node, styles: &Styles, removed: &mut Removed) {
    let math = formula.find("math");
    let is_source = |node: Node| {
        math.is_some_and(|math| node.contains(math) || !math.contains(node)) || node.name() == "annotation"
    };
    for node in formula.descendants().skip(1).filter(|node| node.is_element() && !is_source(*node)) {
        // Offsets place the parts of a drawn formula, and at the top of a page some begin above the window.
        let is_placed = |cause: &Cause| *cause == Cause::OffScreen && math.is_none() && node.dom().is_rendered();
        if let Some(cause) = causes(node, &styles[node.id()]).find(|cause| !is_placed(cause)) {
            removed.take(node, cause.name());
        }
    }
}

/// A table cell that is unseen but still laid out holds its column's place.
fn take(node: Node, cause: Cause, removed: &mut Removed) {
    if matches!(node.name(), "td" | "th") && cause != Cause::NotDisplayed {
        removed.count(cause.name(), usize::from(node.has_text()));
        node.children().for_each(Node::remove);
    } else {
        removed.take(node, cause.name());
    }
}

/// Lazy images stay hidden until they have loaded. We never load them, so they count as visible.
fn is_lazy(node: Node, cause: Cause, style: &Style) -> bool {
    let is_marked = || node.attributes().any(|(name, _)| name == "loading" || name.starts_with("data-"));
    node.name() == "img"
        && matches!(cause, Cause::Transparent | Cause::Invisible)
        && (style.has(Flag::Transition) || is_marked())
}

/// Whether something other than an ancestor's background may be painted behind this element's text.
fn has_backdrop(node: Node, styles: &Styles) -> bool {
    let style = |node: Node| &styles[node.id()];
    if style(node).has(Flag::Backdrop) || node.dom().is_rendered() {
        return style(node).has(Flag::Backdrop);
    }
    let is_media = |node: Node| node.subtree().take(4).any(|it| matches!(it.name(), "img" | "video" | "canvas"));
    let paints = |node: Node| {
        is_media(node)
            || style(node).has(Flag::BackgroundImage)
            || style(node).background.is_some_and(|paint| paint != Paint::TRANSPARENT)
    };
    let stacks = |child: Node| style(child).has(Flag::OutOfFlow) || style(node).display == Display::Grid;
    node.child_elements().any(|child| stacks(child) && paints(child))
        || (style(node).has(Flag::OutOfFlow) && node.preceding().take(4).any(is_media))
}

fn lay_out(node: Node, styles: &Styles, keeps_lines: bool) {
    let style = &styles[node.id()];
    let parent = node.parent().map_or(Display::ByTag, |parent| styles[parent.id()].display);
    let is_item = matches!(parent, Display::Flex | Display::Grid);
    node.set_layout(|layout| {
        match style.display {
            Display::Inline | Display::InlineBlock if node.name() == "div" && !is_item => layout.block = false,
            Display::Block | Display::Grid if !is_item && !style.has(Flag::OutOfFlow) => layout.block = true,
            _ => {}
        }
        layout.spaced |= is_item || style.display == Display::Flex || style.has(Flag::OutOfFlow);
        layout.struck |= style.has(Flag::Struck);
        layout.unselectable = style.has(Flag::Unselectable);
        layout.fixed = style.has(Flag::Fixed);
        layout.keeps_lines = keeps_lines;
    });
}

impl Inherited {
    fn inherit(self, style: &Style, has_backdrop: bool) -> Self {
        let color = style.color.filter(|color| *color != Paint::CurrentColor).unwrap_or(self.color);
        let behind = self.background.filter(|_| !has_backdrop);
        let background = match style.background.map(|paint| if paint == Paint::CurrentColor { color } else { paint }) {
            _ if has_backdrop || style.has(Flag::BackgroundImage) => None,
            Some(Paint::Color(rgb, alpha)) if alpha >= 1.0 => Some(rgb.map(f32::from)),
            Some(Paint::Color(rgb, alpha)) => behind.map(|behind| blend(rgb, alpha, behind)),
            Some(_) => None,
            None => behind,
        };
        Self {
            visible: style.visible.unwrap_or(self.visible),
            opacity: self.opacity * style.opacity.unwrap_or(1.0).min(1.0),
            font_size: style.font_size.map_or(self.font_size, |size| size.pixels(self.font_size, self.font_size)),
            color,
            fill_color: style.fill_color.unwrap_or(self.fill_color),
            background,
            decorated: self.decorated || style.has_any(&[Flag::PaintsText, Flag::Outlined]),
            keeps_lines: style.keeps_lines.unwrap_or(self.keeps_lines),
        }
    }

    fn hides_text(&self) -> Option<Cause> {
        if !self.visible {
            return Some(Cause::Invisible);
        }
        if self.opacity <= FAINTEST_LEGIBLE {
            return Some(Cause::Transparent);
        }
        if self.font_size < SMALLEST_LEGIBLE_FONT {
            return Some(Cause::ZeroSize);
        }
        let ink = if self.fill_color == Paint::CurrentColor { self.color } else { self.fill_color };
        let (Paint::Color(rgb, alpha), false) = (ink, self.decorated) else { return None };
        if alpha * self.opacity <= FAINTEST_LEGIBLE {
            return Some(Cause::Transparent);
        }
        let background = self.background?;
        let seen = blend(rgb, alpha, background);
        (0..3)
            .all(|channel| (seen[channel] - background[channel]).abs() <= SAME_COLOR_TOLERANCE)
            .then_some(Cause::SameColor)
    }
}

fn blend(rgb: [u8; 3], alpha: f32, behind: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|channel| f32::from(rgb[channel]) * alpha + behind[channel] * (1.0 - alpha))
}
