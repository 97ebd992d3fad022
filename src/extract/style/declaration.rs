//! CSS declarations, reduced to the effects that extraction needs.

use cssparser::{Parser, Token};

use super::value::{Length, Paint, VIEWPORT, functions, lengths};
use crate::text::pattern;

/// An offset this large is never part of a layout.
const FAR: f32 = 900.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Display {
    #[default]
    ByTag,
    None,
    Inline,
    InlineBlock,
    Block,
    Flex,
    Grid,
}

/// Boolean parts of a style. A later declaration of the same property clears what an earlier one set.
#[derive(Debug, Clone, Copy)]
pub enum Flag {
    Positioned,
    OutOfFlow,
    Fixed,
    FarLeft,
    FarTop,
    FarRight,
    FarBottom,
    /// Beyond the right or bottom edge of the window, where only scrolling reaches.
    PastWindow,
    /// The browser measured its box where no scrolling reaches.
    OffScreen,
    FarMargin,
    FarTransform,
    FarIndent,
    NoWidth,
    NoMaxWidth,
    NoHeight,
    NoMaxHeight,
    NoLineHeight,
    HasHeight,
    /// Padding gives a box of no height its size, as in the old trick for a fixed aspect ratio.
    Padded,
    /// A flex item grows from its stated size, and a minimum overrides it.
    Grows,
    ClipsOverflow,
    ClipRect,
    ClipPath,
    ScaledAway,
    Transformed,
    FilteredAway,
    ContentSkipped,
    BackgroundImage,
    /// Something that is not an ancestor is painted behind the text.
    Backdrop,
    PaintsText,
    Outlined,
    Transition,
    Animation,
    /// A rule shows it when a box is ticked or a link to it is followed.
    Switchable,
    Struck,
    Unselectable,
}

/// One change that a declaration makes to a [`Style`].
#[derive(Debug, Clone, Copy)]
pub enum Effect {
    Flag(Flag, bool),
    Display(Display),
    Visible(bool),
    Opacity(f32),
    FontSize(Length),
    Color(Paint),
    FillColor(Paint),
    Background(Paint),
    KeepsLines(bool),
}

impl Effect {
    /// Whether applying `self` leaves no trace of `earlier`.
    pub fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Flag(flag, _), Self::Flag(other, _)) => *flag as u32 == *other as u32,
            _ => std::mem::discriminant(self) == std::mem::discriminant(earlier),
        }
    }
}

/// What the style of one element says, before inheritance.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Style {
    flags: u64,
    pub display: Display,
    pub visible: Option<bool>,
    pub opacity: Option<f32>,
    pub font_size: Option<Length>,
    pub color: Option<Paint>,
    pub fill_color: Option<Paint>,
    pub background: Option<Paint>,
    pub keeps_lines: Option<bool>,
}

impl Style {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & (1 << flag as u32) != 0
    }

    pub fn has_any(&self, flags: &[Flag]) -> bool {
        flags.iter().any(|&flag| self.has(flag))
    }

    pub fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Flag(flag, on) => self.flags = self.flags & !(1 << flag as u32) | u64::from(on) << flag as u32,
            Effect::Display(display) => self.display = display,
            Effect::Visible(visible) => self.visible = Some(visible),
            Effect::Opacity(opacity) => self.opacity = Some(opacity),
            Effect::FontSize(size) => self.font_size = Some(size),
            Effect::Color(paint) => self.color = Some(paint),
            Effect::FillColor(paint) => self.fill_color = Some(paint),
            Effect::Background(paint) => self.background = Some(paint),
            Effect::KeepsLines(keeps) => self.keeps_lines = Some(keeps),
        }
    }
}

/// Appends what `property: value` says. `property` is in lower case.
pub fn read(property: &str, value: &str, effects: &mut Vec<Effect>) {
    let lone_term = value.strip_prefix("calc(").and_then(|rest| rest.trim_end().strip_suffix(')'));
    let value = lone_term.filter(|term| !term.trim().contains(' ')).unwrap_or(value);
    let input = &mut Parser::new(value);
    let keyword = || Parser::new(value).expect_ident().map(|word| word.to_ascii_lowercase()).unwrap_or_default();
    let pixels = |input: &mut Parser| input.next().ok().and_then(Length::from_token).map(Length::roughly);
    let is_far = |input: &mut Parser| pixels(input).is_some_and(|it| it <= -FAR || it >= 2.0 * VIEWPORT);
    let is_tiny = |input: &mut Parser| pixels(input).is_some_and(|it| it <= 1.0);
    let paint = |input: &mut Parser| match Paint::parse(input) {
        None if matches!(&*keyword(), "inherit" | "unset") => Paint::CurrentColor,
        paint => paint.unwrap_or(Paint::Unknown),
    };
    let mut flag = |flag, on| effects.push(Effect::Flag(flag, on));
    match property {
        "position" => {
            let keyword = keyword();
            flag(Flag::Positioned, keyword != "static");
            flag(Flag::OutOfFlow, matches!(&*keyword, "absolute" | "fixed"));
            flag(Flag::Fixed, keyword == "fixed");
        }
        "left" | "inset-inline-start" | "top" | "inset" => {
            let offset = pixels(input).unwrap_or(0.0);
            // `-50%` is a usual way to centre a box, so only an offset in pixels gets the lower threshold.
            let is_before = offset <= if value.contains("px") { -500.0 } else { -FAR };
            match property {
                "top" | "inset" => flag(Flag::FarTop, is_before),
                _ => flag(Flag::FarLeft, is_before || offset >= 2.0 * VIEWPORT),
            }
            if offset != 0.0 {
                flag(Flag::PastWindow, offset >= VIEWPORT);
            }
        }
        "right" => flag(Flag::FarRight, is_far(input)),
        "bottom" => flag(Flag::FarBottom, is_far(input)),
        // Percentages and window widths are how floats and full-width bands are pulled into place.
        "margin" | "margin-left" | "margin-top" => {
            let sides = lengths(input);
            let pulls_far =
                |it: &Length| !matches!(it, Length::Fraction(_)) && it.roughly() <= -FAR && !value.contains("vw");
            let top_and_left = [sides.first(), sides.get(3).or(sides.get(1))];
            flag(Flag::FarMargin, top_and_left.into_iter().flatten().any(pulls_far));
        }
        "text-indent" => flag(Flag::FarIndent, pixels(input).is_some_and(|it| it <= -FAR || it >= VIEWPORT)),
        "width" | "inline-size" => flag(Flag::NoWidth, is_tiny(input)),
        "max-width" => flag(Flag::NoMaxWidth, is_tiny(input)),
        "height" | "block-size" => {
            flag(Flag::NoHeight, is_tiny(input));
            flag(Flag::HasHeight, keyword() != "auto");
        }
        "line-height" => flag(Flag::NoLineHeight, pixels(input) == Some(0.0)),
        "max-height" => flag(Flag::NoMaxHeight, is_tiny(input)),
        "padding-bottom" | "padding-top" | "min-height" if !is_tiny(input) && keyword() != "auto" => {
            flag(Flag::Padded, true)
        }
        "flex" | "flex-grow" => flag(Flag::Grows, keyword() == "auto" || pixels(input).is_some_and(|it| it > 0.0)),
        "min-width" if pixels(input).is_some_and(|it| it > 1.0) => flag(Flag::Grows, true),
        "padding" if value.contains('%') => flag(Flag::Padded, true),
        "overflow" | "overflow-x" | "overflow-y" => flag(Flag::ClipsOverflow, keyword() != "visible"),
        "clip" => flag(Flag::ClipRect, functions(input).iter().any(|(_, edges)| is_empty_rect(edges))),
        "clip-path" | "-webkit-clip-path" => flag(Flag::ClipPath, functions(input).iter().any(is_empty_shape)),
        "transform" | "-webkit-transform" => {
            let steps = functions(input);
            flag(Flag::Transformed, !steps.is_empty());
            flag(Flag::ScaledAway, steps.iter().any(scales_away));
            flag(Flag::FarTransform, steps.iter().any(|(name, by)| name.starts_with("translate") && moves_far(by)));
        }
        "zoom" => flag(Flag::ScaledAway, lengths(input).iter().any(|it| is_nothing(it) && it.roughly() > 0.0)),
        "scale" => flag(Flag::ScaledAway, lengths(input).iter().take(2).any(is_nothing)),
        "translate" => flag(Flag::FarTransform, moves_far(&lengths(input))),
        "filter" => {
            let clears = |(name, by): &(String, Vec<Length>)| name == "opacity" && by.iter().any(is_nothing);
            flag(Flag::FilteredAway, functions(input).iter().any(clears));
        }
        "content-visibility" => flag(Flag::ContentSkipped, keyword() == "hidden"),
        "background-image" => flag(Flag::BackgroundImage, keyword() != "none"),
        "background-clip" | "-webkit-background-clip" => flag(Flag::PaintsText, keyword() == "text"),
        "text-shadow" | "-webkit-text-stroke" | "-webkit-text-stroke-width" => {
            flag(Flag::Outlined, lengths(input).iter().any(|it| it.roughly() != 0.0));
        }
        "transition" | "transition-property" => {
            let eases = pattern!(r"(?-u)opacity|\ball\b|height|visibility|^\s*[\d.]*[1-9][\d.]*m?s");
            flag(Flag::Transition, eases.is_match(value) && (property != "transition" || takes_time(value)));
        }
        "animation" | "animation-name" => flag(Flag::Animation, keyword() != "none"),
        "text-decoration" | "text-decoration-line" => flag(Flag::Struck, value.contains("line-through")),
        "user-select" | "-webkit-user-select" => flag(Flag::Unselectable, keyword() == "none"),
        "display" => effects.extend(display(&keyword()).map(Effect::Display)),
        "visibility" => match &*keyword() {
            "hidden" | "collapse" => effects.push(Effect::Visible(false)),
            "visible" | "initial" => effects.push(Effect::Visible(true)),
            _ => {}
        },
        "opacity" => effects.push(Effect::Opacity(lengths(input).first().map_or(1.0, |it| it.pixels(1.0, 1.0)))),
        "font-size" => effects.push(Effect::FontSize(font_size(input, value))),
        "font" => {
            // The size is the first length that is not a weight.
            let is_weight = |it: &Length| matches!(it, Length::Pixels(weight) if *weight >= 100.0);
            effects.extend(lengths(input).into_iter().find(|it| !is_weight(it)).map(Effect::FontSize));
        }
        "color" => {
            let (color, word) = (paint(input), keyword());
            let is_known = word.is_empty() || pattern!("^(?:initial|revert|-webkit-)|text$").is_match(&word);
            effects.extend((color != Paint::Unknown || is_known).then_some(Effect::Color(color)));
        }
        "-webkit-text-fill-color" => effects.push(Effect::FillColor(paint(input))),
        "background-color" => effects.push(Effect::Background(Paint::parse(input).unwrap_or(Paint::Unknown))),
        "background" => background(input, effects),
        "white-space" | "white-space-collapse" => {
            let keyword = keyword();
            effects.push(Effect::KeepsLines(keyword.starts_with("pre") || keyword == "break-spaces"));
        }
        _ => {}
    }
}

fn takes_time(transition: &str) -> bool {
    pattern!(r"(?i-u)[1-9][\d.]*m?s|var\(").is_match(transition)
}

fn display(keyword: &str) -> Option<Display> {
    Some(match keyword {
        "none" => Display::None,
        "inline" => Display::Inline,
        "flex" | "inline-flex" => Display::Flex,
        "grid" => Display::Grid,
        "block" | "list-item" | "table" | "table-row" | "flow-root" => Display::Block,
        "inline-block" | "table-cell" => Display::InlineBlock,
        "contents" | "initial" | "inherit" | "unset" | "revert" | "revert-layer" | "ruby" | "math" => Display::ByTag,
        _ if ["table-", "inline-", "-webkit-", "ruby-"].iter().any(|it| keyword.starts_with(it)) => Display::ByTag,
        // A browser skips what it does not know, and the earlier value stands.
        _ => return None,
    })
}

fn font_size(input: &mut Parser, value: &str) -> Length {
    let inherits = matches!(value.trim(), "inherit" | "unset" | "smaller" | "larger");
    let unknown = if inherits { Length::Em(1.0) } else { Length::Pixels(super::value::ROOT_FONT_SIZE) };
    input.next().ok().and_then(Length::from_token).unwrap_or(unknown)
}

fn background(input: &mut Parser, effects: &mut Vec<Effect>) {
    let (mut color, mut image) = (Paint::TRANSPARENT, false);
    while !input.is_exhausted() {
        match Paint::parse(input) {
            Some(paint) => color = paint,
            None => image |= matches!(input.next(), Ok(Token::Function(_) | Token::UnquotedUrl(_))),
        }
    }
    effects.extend([Effect::Background(color), Effect::Flag(Flag::BackgroundImage, image)]);
}

fn is_nothing(factor: &Length) -> bool {
    factor.pixels(1.0, 1.0).abs() < 0.05
}

fn moves_far(offsets: &[Length]) -> bool {
    offsets.iter().any(|it| !matches!(it, Length::Fraction(_)) && !(-FAR..=1.5 * VIEWPORT).contains(&it.roughly()))
}

fn scales_away((name, factors): &(String, Vec<Length>)) -> bool {
    let is_flat = |[a, b, c, d]: [&Length; 4]| (is_nothing(a) && is_nothing(b)) || (is_nothing(c) && is_nothing(d));
    match (name.as_str(), factors.as_slice()) {
        ("matrix", [a, b, c, d, ..]) => is_flat([a, b, c, d]),
        ("matrix3d", [a, b, _, _, c, d, ..]) => is_flat([a, b, c, d]),
        ("rotatex" | "rotatey", [angle]) => is_nothing(&Length::Pixels(angle.roughly().to_radians().cos())),
        _ => name.starts_with("scale") && factors.iter().take(2).any(is_nothing),
    }
}

fn is_empty_rect(edges: &[Length]) -> bool {
    let [top, right, bottom, left] = edges else { return false };
    bottom.roughly() - top.roughly() <= 1.0 || right.roughly() - left.roughly() <= 1.0
}

fn is_empty_shape((name, values): &(String, Vec<Length>)) -> bool {
    let inset = |side: usize| {
        let value = values.get(side).or(values.get(side % 2)).or(values.first());
        if let Some(Length::Fraction(fraction)) = value { *fraction } else { 0.0 }
    };
    let all_equal = |axis: usize| values.iter().skip(axis).step_by(2).all(|it| it.roughly() == values[axis].roughly());
    match name.as_str() {
        "inset" => inset(0) + inset(2) >= 1.0 || inset(1) + inset(3) >= 1.0,
        "circle" | "ellipse" => values.first().is_some_and(|radius| radius.roughly() == 0.0),
        "polygon" => values.len() >= 4 && (all_equal(0) || all_equal(1)),
        _ => false,
    }
}
