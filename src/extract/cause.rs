//! The ways in which an element's own style can hide it.

use super::style::{Display, Flag, Style};
use crate::dom::Node;

/// Text of this opacity or less cannot be read.
pub const FAINTEST_LEGIBLE: f32 = 0.05;

/// Why something cannot be seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    NotDisplayed,
    Invisible,
    Transparent,
    ZeroSize,
    Clipped,
    OffScreen,
    SameColor,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotDisplayed => "notDisplayed",
            Self::Invisible => "invisible",
            Self::Transparent => "transparent",
            Self::ZeroSize => "zeroSize",
            Self::Clipped => "clipped",
            Self::OffScreen => "offScreen",
            Self::SameColor => "sameColor",
        }
    }
}

/// Every reason why an element's own style keeps it from view.
pub fn causes(node: Node, style: &Style) -> impl Iterator<Item = Cause> + use<> {
    let clips = style.has(Flag::ClipsOverflow) || matches!(node.name(), "iframe" | "img");
    let is_set_to = |size| style.has(size) && !style.has(Flag::Grows);
    // An element inside could bring a line height of its own.
    let is_bare_block = || node.layout().block && node.all_children().all(|child| !child.is_element());
    let has_flat_lines = style.has(Flag::NoLineHeight) && !style.has(Flag::HasHeight) && is_bare_block();
    let flat =
        (is_set_to(Flag::NoHeight) || style.has(Flag::NoMaxHeight) || has_flat_lines) && !style.has(Flag::Padded);
    let offset = style.has_any(&[Flag::FarLeft, Flag::FarTop, Flag::FarRight, Flag::FarBottom]);
    let is_faint = style.opacity.is_some_and(|opacity| opacity <= FAINTEST_LEGIBLE);
    let has_no_room = clips && (flat || is_set_to(Flag::NoWidth) || style.has(Flag::NoMaxWidth));
    let is_away = (offset && style.has(Flag::Positioned))
        || (style.has(Flag::Fixed) && style.has(Flag::PastWindow))
        || style.has_any(&[Flag::OffScreen, Flag::FarMargin, Flag::FarTransform, Flag::FarIndent]);
    [
        (Cause::NotDisplayed, style.display == Display::None || style.has(Flag::ContentSkipped)),
        (Cause::Transparent, is_faint || style.has(Flag::FilteredAway)),
        (Cause::ZeroSize, style.has(Flag::ScaledAway) || has_no_room),
        (Cause::Clipped, style.has(Flag::ClipPath) || (style.has(Flag::ClipRect) && style.has(Flag::OutOfFlow))),
        (Cause::OffScreen, is_away),
        (Cause::Invisible, style.visible == Some(false)),
    ]
    .into_iter()
    .filter_map(|(cause, applies)| applies.then_some(cause))
}
