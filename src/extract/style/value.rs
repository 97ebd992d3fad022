//! The few CSS values that decide whether text shows.

use cssparser::{Parser, Token};
use cssparser_color::{Color as CssColor, hsl_to_rgb};

/// The window that a page is judged in when no browser lays it out.
pub const VIEWPORT: f32 = 1280.0;
pub const ROOT_FONT_SIZE: f32 = 16.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Paint {
    Color([u8; 3], f32),
    CurrentColor,
    Unknown,
}

impl Paint {
    pub const TRANSPARENT: Self = Self::Color([0; 3], 0.0);

    pub fn parse(input: &mut Parser) -> Option<Self> {
        Some(match input.try_parse(CssColor::parse).ok()? {
            CssColor::CurrentColor => Self::CurrentColor,
            CssColor::Rgba(color) => Self::Color([color.red, color.green, color.blue], color.alpha),
            CssColor::Hsl(color) => {
                let part = |value: Option<f32>| value.unwrap_or(0.0);
                let hue = (part(color.hue) / 360.0).rem_euclid(1.0);
                let hue = if hue.is_finite() { hue } else { 0.0 };
                let (red, green, blue) = hsl_to_rgb(hue, part(color.saturation), part(color.lightness));
                Self::Color([red, green, blue].map(|channel| (channel * 255.0).round() as u8), part(color.alpha))
            }
            CssColor::Oklch(color) if color.chroma.unwrap_or(0.0) < 0.005 => {
                let grey = color.lightness.unwrap_or(0.0).clamp(0.0, 1.0).powf(3.0 / 2.2);
                Self::Color([(grey * 255.0).round() as u8; 3], color.alpha.unwrap_or(0.0))
            }
            _ => Self::Unknown,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Length {
    Pixels(f32),
    Em(f32),
    Fraction(f32),
}

impl Length {
    pub fn from_token(token: &Token) -> Option<Self> {
        match token {
            Token::Number { value, .. } => Some(Self::Pixels(*value)),
            Token::Percentage { unit_value, .. } => Some(Self::Fraction(*unit_value)),
            Token::Dimension { value, unit, .. } => {
                let pixels_per_unit = match &*unit.to_ascii_lowercase() {
                    "em" => return Some(Self::Em(*value)),
                    "ex" | "ch" => return Some(Self::Em(value / 2.0)),
                    // An angle is kept in degrees.
                    "px" | "deg" => 1.0,
                    "turn" => 360.0,
                    "rad" => 1_f32.to_degrees(),
                    "pt" => 4.0 / 3.0,
                    "rem" | "pc" => ROOT_FONT_SIZE,
                    "in" => 96.0,
                    "cm" => 37.8,
                    "mm" => 3.78,
                    "vw" | "vh" | "vmin" | "vmax" | "dvh" | "dvw" => VIEWPORT / 100.0,
                    _ => return None,
                };
                Some(Self::Pixels(value * pixels_per_unit))
            }
            _ => None,
        }
    }

    pub fn pixels(self, font_size: f32, whole: f32) -> f32 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Em(em) => em * font_size,
            Self::Fraction(fraction) => fraction * whole,
        }
    }

    /// An estimate in pixels, good enough to tell zero from non-zero and near from far.
    pub fn roughly(self) -> f32 {
        self.pixels(ROOT_FONT_SIZE, VIEWPORT)
    }
}

/// The lengths among the remaining tokens, in order.
pub fn lengths(input: &mut Parser) -> Vec<Length> {
    let mut found = Vec::new();
    while let Ok(token) = input.next() {
        found.extend(Length::from_token(token));
    }
    found
}

/// Each function among the remaining tokens, in lower case, with its lengths.
pub fn functions(input: &mut Parser) -> Vec<(String, Vec<Length>)> {
    let mut found = Vec::new();
    while let Ok(token) = input.next() {
        if let Token::Function(name) = token {
            let name = name.to_ascii_lowercase();
            let arguments = input.parse_nested_block(|input| Ok::<_, cssparser::ParseError<()>>(lengths(input)));
            found.push((name, arguments.unwrap_or_default()));
        }
    }
    found
}

/// Whether a media query list holds on a desktop screen in light mode.
pub fn media_matches(queries: &str) -> bool {
    let queries = queries.to_ascii_lowercase();
    queries.split(',').map(str::trim).any(|query| {
        let (negated, query) = query.strip_prefix("not ").map_or((false, query), |rest| (true, rest));
        negated != query.trim_start_matches("only ").split("and").all(|condition| condition_holds(condition.trim()))
    })
}

fn condition_holds(condition: &str) -> bool {
    let condition: String = condition.chars().filter(|it| !matches!(it, '(' | ')' | ' ')).collect();
    let Some(at) = condition.find([':', '<', '>']) else { return matches!(&*condition, "" | "all" | "screen") };
    let (feature, test) = condition.split_at(at);
    let value = test.trim_start_matches([':', '<', '>', '=']);
    match lengths(&mut Parser::new(value)).first().map(|length| length.roughly()) {
        Some(bound) if feature.ends_with("width") || feature.ends_with("height") => {
            if feature.starts_with("min") || test.starts_with('>') { VIEWPORT >= bound } else { VIEWPORT <= bound }
        }
        _ => matches!(value, "light" | "no-preference" | "hover" | "fine"),
    }
}
