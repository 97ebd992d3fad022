//! Which fonts are bold or monospace. Few say so, so we measure their letters.

use std::collections::HashMap;

use hayro_interpret::font::{Glyph, GlyphRun, OutlineGlyph};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::Shape;

use super::line::Fragment;
use super::unicode::is_unspaced;

pub const UNITS_PER_EM: f64 = 1000.0;
/// A font is bold if its strokes are this much thicker than those of the body text.
const BOLD_RATIO: f64 = 1.3;
const MEASURED_LETTERS: u32 = 12;

#[derive(Default)]
pub struct Fonts {
    indexes: HashMap<u128, usize>,
    fonts: Vec<Font>,
}

#[derive(Default)]
pub struct Font {
    /// A stand-in for a font that the file lacks, each glyph squeezed to the width of the original.
    pub is_fitted: bool,
    declares_bold: Option<bool>,
    /// A bit for each ASCII character that has been drawn.
    seen: u128,
    advance: Option<f64>,
    is_proportional: bool,
    stroke_total: f64,
    strokes_measured: u32,
    uses: usize,
}

impl Font {
    pub fn observe(&mut self, glyph: &Glyph, character: char, advance: f64) {
        self.uses += 1;
        self.is_proportional |= is_unspaced(character);
        if !character.is_ascii_graphic() || self.seen & 1 << character as u32 != 0 {
            return;
        }
        self.seen |= 1 << character as u32;
        self.is_proportional |= (*self.advance.get_or_insert(advance) - advance).abs() > 0.005;
        if let Glyph::Outline(glyph) = glyph
            && character.is_ascii_alphabetic()
            && self.strokes_measured < MEASURED_LETTERS
        {
            // Treating a letter as a long thin band, its stroke width is twice its area over its perimeter.
            let outline = glyph.outline();
            self.stroke_total += 2.0 * outline.area().abs() / outline.perimeter(10.0).max(1.0);
            self.strokes_measured += 1;
        }
    }

    /// Digits share one width in most fonts, so it takes a few letters to tell.
    pub fn is_monospace(&self) -> bool {
        !self.is_proportional && (self.seen >> b'A').count_ones() >= 4
    }

    fn stroke(&self) -> Option<f64> {
        (self.strokes_measured > 0).then(|| self.stroke_total / f64::from(self.strokes_measured))
    }
}

impl Fonts {
    /// The index and the record of the font that a glyph is from.
    pub fn of(&mut self, glyph: &Glyph) -> (usize, &mut Font) {
        let outline = if let Glyph::Outline(outline) = glyph { Some(outline) } else { None };
        let key = outline.map_or(0, |outline| outline.identifier().font_key());
        let index = *self.indexes.entry(key).or_insert_with(|| {
            self.fonts.push(Font { declares_bold: outline.and_then(declares_bold), ..Font::default() });
            self.fonts.len() - 1
        });
        (index, &mut self.fonts[index])
    }

    /// Marks the fragments that are bold or monospace throughout.
    pub fn style<'a>(&self, fragments: impl Iterator<Item = &'a mut Fragment>) {
        let body = self.fonts.iter().filter(|font| font.stroke().is_some()).max_by_key(|font| font.uses);
        let is_thick = |font: &Font| {
            let strokes = font.stroke().zip(body.and_then(Font::stroke));
            !font.is_monospace() && strokes.is_some_and(|(stroke, body)| stroke > body * BOLD_RATIO)
        };
        for fragment in fragments {
            let fonts = || fragment.fonts.iter().map(|&index| &self.fonts[index]);
            fragment.is_bold = fonts().all(|font| font.declares_bold.unwrap_or_else(|| is_thick(font)));
            fragment.is_monospace = fonts().all(Font::is_monospace);
        }
    }
}

fn declares_bold(glyph: &OutlineGlyph) -> Option<bool> {
    let font = glyph.font_data()?;
    let name = font.postscript_name.unwrap_or_default().to_lowercase();
    if name.contains("bold") || font.weight.is_some_and(|weight| weight >= 600) {
        Some(true)
    } else {
        name.contains("regular").then_some(false)
    }
}

pub fn advance(glyph: &Glyph) -> f64 {
    let advance = match glyph {
        Glyph::Outline(outline) => outline.advance_width(),
        Glyph::Type3(drawn) => drawn.advance_width(),
    };
    advance.map_or(UNITS_PER_EM / 2.0, f64::from)
}

/// A Type 3 font may count in printer dots, which shows as glyphs many ems wide.
pub fn has_odd_units(run: &GlyphRun) -> bool {
    let is_odd = |glyph: &Glyph| matches!(glyph, Glyph::Type3(_)) && advance(glyph) > 3.0 * UNITS_PER_EM;
    run.glyphs().iter().any(|glyph| is_odd(glyph))
}

/// TeX's bitmap fonts name no characters, but their codes are close to Latin-1.
pub fn guess(glyph: &Glyph) -> Option<BfString> {
    let Glyph::Type3(drawn) = glyph else { return None };
    Some(BfString::Char(match u8::try_from(drawn.char_code()).ok()? {
        11 | 27 => 'ﬀ',
        12 | 28 => 'ﬁ',
        13 | 29 => 'ﬂ',
        14 | 30 => 'ﬃ',
        15 | 31 => 'ﬄ',
        code @ (b' '..=b'~' | 0xC0..) => code.into(),
        _ => return None,
    }))
}
