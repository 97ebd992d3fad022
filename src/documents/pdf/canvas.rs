//! Records what a page draws: visible text as fragments, straight lines, and how much is picture.

use std::collections::BTreeMap;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page as Source;
use hayro_interpret::kurbo::{Affine, BezPath, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt, interpret_page,
};

use super::fonts::Fonts;
use super::line::{Fragment, LOWER, RAISE};
use super::unicode;
use crate::documents::{DocumentError, Result};

const UNITS_PER_EM: f64 = 1000.0;
/// Gaps, as shares of the font size: one that is a space, and one that may be between columns.
const WORD_GAP: f64 = 0.13;
const COLUMN_GAP: f64 = 0.85;
/// Text smaller than this, in points, cannot be seen.
const MIN_SIZE: f64 = 1.0;
const MAX_RULE_THICKNESS: f64 = 3.0;
/// A colour this light in every channel cannot be told from the paper.
const WHITE: u8 = 250;
/// A page with more lines or filled shapes than this is a drawing, and the rest are not recorded.
const MAX_SHAPES: usize = 4000;
const MAX_PAGE_GLYPHS: usize = 1_000_000;
/// A scan may carry this many characters of real text: a stamp or a page number.
const MAX_STAMP_GLYPHS: usize = 80;

#[derive(Default)]
pub struct Page {
    pub number: usize,
    pub height: f64,
    /// None is empty. Upright text comes first.
    pub layers: Vec<Layer>,
    pub glyphs: usize,
    pub has_graphics: bool,
    pub is_damaged: bool,
    pub is_ocr: bool,
    unnamed_glyphs: usize,
    /// The share of the page that images cover.
    image_cover: f64,
}

impl Page {
    pub fn is_picture(&self) -> bool {
        self.glyphs == 0 && self.has_graphics || self.glyphs < MAX_STAMP_GLYPHS && self.image_cover > 0.6
    }

    pub fn is_garbled(&self) -> bool {
        self.unnamed_glyphs * 10 > self.glyphs
    }
}

/// The text that runs in one direction, turned upright.
#[derive(Default)]
pub struct Layer {
    pub degrees: u16,
    pub fragments: Vec<Fragment>,
    /// Horizontal and vertical lines.
    pub rules: Vec<Rect>,
}

pub fn draw<'a>(source: &Source<'a>, number: usize, cache: &InterpreterCache<'a>, fonts: &mut Fonts) -> Result<Page> {
    let (width, height) = source.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = source.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, source.xref(), InterpreterSettings::default());
    let (visible, invisible) = Default::default();
    let mut canvas =
        Canvas { bounds, fonts, visible, invisible, rules: vec![], backdrops: vec![], image_area: 0.0, last_run: None };
    interpret_page(source, &mut context, &mut canvas);

    let image_cover = canvas.image_area / bounds.area();
    // Invisible text is what a scan shows, when OCR put it there. Anywhere else it is meant not to be read.
    let is_ocr = image_cover > 0.5 && canvas.visible.glyphs < MAX_STAMP_GLYPHS.min(canvas.invisible.glyphs);
    let text = if is_ocr { canvas.invisible } else { canvas.visible };
    DocumentError::check_limit(text.glyphs, MAX_PAGE_GLYPHS, "characters on one page")?;
    let mut page = Page {
        number,
        height: bounds.height(),
        layers: Vec::new(),
        glyphs: text.glyphs,
        has_graphics: image_cover > 0.0 || !canvas.backdrops.is_empty(),
        is_damaged: text.glyphs == 0 && source.raw().contains_key(b"Contents") && source.page_stream().is_none(),
        is_ocr,
        unnamed_glyphs: text.unnamed_glyphs,
        image_cover,
    };
    if text.unnamed_glyphs * 2 < text.glyphs {
        page.layers = text.finish(&canvas.rules);
    }
    Ok(page)
}

fn upright(degrees: u16) -> Affine {
    Affine::rotate(-f64::from(degrees).to_radians())
}

/// One glyph, in the frame of its layer.
struct Mark {
    origin: Point,
    width: f64,
    size: f64,
    font: usize,
}

/// Joins glyphs into fragments as they are drawn.
#[derive(Default)]
struct Typesetter {
    layers: BTreeMap<u16, Vec<Fragment>>,
    degrees: u16,
    current: Option<Fragment>,
    is_raised: bool,
    after_space: bool,
    glyphs: usize,
    unnamed_glyphs: usize,
}

impl Typesetter {
    fn add(&mut self, mark: &Mark, text: &str) {
        if text.chars().all(char::is_whitespace) {
            self.after_space = true;
            return;
        }
        self.glyphs += 1;
        if self.glyphs > MAX_PAGE_GLYPHS {
            return;
        }
        let Point { x, y } = mark.origin;
        let continues = |fragment: &Fragment| {
            let em = fragment.size.max(mark.size);
            (y - fragment.baseline).abs() < 0.55 * em && (-0.7..COLUMN_GAP).contains(&((x - fragment.right) / em))
        };
        if !self.current.as_ref().is_some_and(continues) {
            self.end_fragment();
        }
        let (size, sequence) = (mark.size, self.glyphs);
        let start = || Fragment { left: x, right: x, baseline: y, size, sequence, ..Fragment::default() };
        let fragment = self.current.get_or_insert_with(start);

        // The fragment began with a footnote mark or a small letter, and this is its real size.
        if size > fragment.size * 1.1 && fragment.text.len() < 8 && !self.is_raised {
            if y - fragment.baseline > 0.2 * size {
                fragment.text = format!("{RAISE}{}{LOWER}", fragment.text.replace([RAISE, LOWER], ""));
            }
            (fragment.size, fragment.baseline) = (size, y);
        }
        let is_raised = size < fragment.size * 0.9 && fragment.baseline - y > 0.25 * fragment.size;
        let gap = x - fragment.right;
        let is_cjk = || text.starts_with(unicode::is_unspaced) && fragment.text.ends_with(unicode::is_unspaced);
        let is_spaced = gap > WORD_GAP * size && !is_cjk() || self.after_space && gap > 0.03 * size;
        fragment.text.extend((self.is_raised && !is_raised).then_some(LOWER));
        fragment.text.extend((is_spaced && !fragment.text.is_empty()).then_some(' '));
        fragment.text.extend((is_raised && !self.is_raised).then_some(RAISE));
        if text.starts_with(unicode::is_right_to_left) {
            // The line will be reversed, and a ligature's letters must come out in order.
            let mut letters = String::new();
            text.chars().for_each(|character| unicode::push(&mut letters, character));
            fragment.text.extend(letters.chars().rev());
        } else {
            text.chars().for_each(|character| unicode::push(&mut fragment.text, character));
        }
        fragment.right = fragment.right.max(x + mark.width);
        if !fragment.fonts.contains(&mark.font) {
            fragment.fonts.push(mark.font);
        }
        (self.is_raised, self.after_space) = (is_raised, false);
    }

    fn end_fragment(&mut self) {
        if let Some(mut fragment) = self.current.take().filter(|fragment| !fragment.text.is_empty()) {
            fragment.text.extend(self.is_raised.then_some(LOWER));
            self.layers.entry(self.degrees).or_default().push(fragment);
        }
        self.is_raised = false;
    }

    fn finish(mut self, rules: &[Rect]) -> Vec<Layer> {
        self.end_fragment();
        let layer = |(degrees, fragments)| {
            let turned =
                rules.iter().filter(|_| degrees % 90 == 0).map(|rule| upright(degrees).transform_rect_bbox(*rule));
            Layer { degrees, fragments, rules: turned.collect() }
        };
        self.layers.into_iter().map(layer).collect()
    }
}

struct Canvas<'f> {
    bounds: Rect,
    fonts: &'f mut Fonts,
    visible: Typesetter,
    invisible: Typesetter,
    rules: Vec<Rect>,
    /// Where white text would show.
    backdrops: Vec<Rect>,
    image_area: f64,
    /// Outlined text is drawn twice, filled and then stroked.
    last_run: Option<(Point, u32, usize)>,
}

impl Canvas<'_> {
    fn add_backdrop(&mut self, area: Rect) {
        if self.backdrops.len() < MAX_SHAPES {
            self.backdrops.push(area);
        } else {
            self.backdrops = vec![self.bounds];
        }
    }

    fn add_rule(&mut self, area: Rect) {
        let (thickness, length) = (area.size().min_side(), area.size().max_side());
        if thickness <= MAX_RULE_THICKNESS && length > MAX_RULE_THICKNESS && self.rules.len() < MAX_SHAPES {
            self.rules.push(area);
        }
    }

    fn shows(&self, paint: &Paint, at: Point) -> bool {
        match color(paint) {
            [.., 0] => false,
            [WHITE..=255, WHITE..=255, WHITE..=255, _] => {
                self.backdrops.iter().rev().any(|area| area.inflate(3.0, 3.0).contains(at))
            }
            _ => true,
        }
    }
}

fn color(paint: &Paint) -> [u8; 4] {
    match paint {
        Paint::Color(color) => color.to_rgba().to_rgba8(),
        Paint::Pattern(_) => [0, 0, 0, u8::MAX],
    }
}

/// The direction of a glyph's baseline. Scans are a little askew, so one near an axis counts as on it.
fn direction(transform: Affine, is_vertical: bool) -> u16 {
    let [a, b, ..] = transform.as_coeffs();
    let exact = b.atan2(a).to_degrees() + if is_vertical { 90.0 } else { 0.0 };
    let axis = (exact / 90.0).round() * 90.0;
    (if (exact - axis).abs() < 5.0 { axis } else { exact.round() }).rem_euclid(360.0) as u16
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let transform = props.transform * first.transform();
        let start = transform * Point::ZERO;
        let is_visible = !matches!(mode, DrawMode::Invisible) && self.shows(&props.paint, start);
        let identity = Some((start, first.char_code(), run.glyphs().len()));
        if is_visible && std::mem::replace(&mut self.last_run, identity) == identity {
            return;
        }
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        let degrees = direction(transform, is_vertical);
        let typesetter = if is_visible { &mut self.visible } else { &mut self.invisible };
        if degrees != typesetter.degrees {
            typesetter.end_fragment();
            typesetter.degrees = degrees;
        }
        let turn = upright(degrees);
        let (font_index, font) = self.fonts.of(first);
        let reach = self.bounds.inflate(2.0, 2.0);
        let mut buffer = [0; 4];
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let [a, b, _, _, x, y] = transform.as_coeffs();
            let scale = (a * a + b * b).sqrt();
            let size = transform.determinant().abs() / scale * UNITS_PER_EM;
            if !(size.is_finite() && size >= MIN_SIZE && reach.contains((x, y))) {
                continue;
            }
            let advance = match &**glyph {
                _ if is_vertical => Some(UNITS_PER_EM as f32),
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            let advance = advance.map_or(UNITS_PER_EM / 2.0, f64::from);
            let name = glyph.as_unicode();
            let text = match &name {
                Some(BfString::Char(character)) => &*character.encode_utf8(&mut buffer),
                Some(BfString::String(text)) => text,
                None => {
                    typesetter.unnamed_glyphs += 1;
                    "\u{FFFD}"
                }
            };
            if let Some(BfString::Char(character)) = name {
                font.observe(glyph, character, advance / UNITS_PER_EM);
            }
            typesetter
                .add(&Mark { origin: turn * Point::new(x, y), width: advance * scale, size, font: font_index }, text);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let area = props.transform.transform_rect_bbox(path.bounding_box());
        let is_filled = matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..));
        if is_filled && !matches!(color(&props.paint), [WHITE..=255, WHITE..=255, WHITE..=255, _]) {
            self.add_backdrop(area);
        }
        if matches!(mode, DrawMode::Fill(_)) {
            self.add_rule(area);
        } else {
            for segment in path.segments() {
                if let PathSeg::Line(line) = props.transform * segment {
                    self.add_rule(line.bounding_box());
                }
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = props.transform.transform_rect_bbox(pixels).intersect(self.bounds);
        self.image_area += area.area();
        self.add_backdrop(area);
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn pop_clip(&mut self) {}

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}

    fn pop_transparency_group(&mut self) {}
}
