//! Records what a page draws: visible text as fragments, straight lines, and how much is picture.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page as Source;
use hayro_interpret::kurbo::{Affine, BezPath, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt, interpret_page,
};

use super::fonts::{Fonts, UNITS_PER_EM, advance, guess, has_odd_units};
use super::typesetter::{Layer, MAX_PAGE_GLYPHS, PlacedGlyph, Typesetter, upright};
use crate::documents::{DocumentError, Result};

/// Text smaller than this, in points, cannot be seen.
const MIN_SIZE: f64 = 1.0;
const MAX_RULE_THICKNESS: f64 = 3.0;
/// A colour this light in every channel cannot be told from the paper.
const WHITE: u8 = 250;
/// A page with more lines or filled shapes than this is a drawing, and the rest are not recorded.
const MAX_SHAPES: usize = 4000;
const MAX_BULLETS: usize = 200;
const BULLET_SIZES: std::ops::Range<f64> = 2.0..6.5;
/// For fonts whose units say nothing of their size.
const ASSUMED_SIZE: f64 = 10.0;
/// A scan may carry this many characters of real text: a stamp or a page number.
const MAX_STAMP_GLYPHS: usize = 80;

#[derive(Default)]
pub struct DrawnPage {
    pub number: usize,
    pub height: f64,
    /// No layer is empty. Upright text comes first.
    pub layers: Vec<Layer>,
    pub glyphs: usize,
    pub has_graphics: bool,
    pub is_damaged: bool,
    pub is_ocr: bool,
    pub is_guessed: bool,
    pub has_hidden_text: bool,
    unnamed_glyphs: usize,
    /// The share of the page that images cover.
    image_cover: f64,
}

impl DrawnPage {
    pub fn is_picture(&self) -> bool {
        let is_stamped_scan = !self.is_ocr && self.glyphs < MAX_STAMP_GLYPHS && self.image_cover > 0.6;
        is_stamped_scan || self.glyphs == 0 && self.has_graphics
    }

    pub fn is_garbled(&self) -> bool {
        self.unnamed_glyphs * 10 > self.glyphs
    }
}

pub fn draw<'a>(
    source: &Source<'a>,
    number: usize,
    cache: &InterpreterCache<'a>,
    fonts: &mut Fonts,
) -> Result<DrawnPage> {
    let (width, height) = source.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = source.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, source.xref(), InterpreterSettings::default());
    let (visible, invisible) = Default::default();
    let mut canvas = Canvas {
        bounds,
        fonts,
        visible,
        invisible,
        rules: vec![],
        dots: vec![],
        backdrops: vec![],
        image_area: 0.0,
        last_run: None,
    };
    interpret_page(source, &mut context, &mut canvas);

    let image_cover = canvas.image_area / bounds.area();
    // Invisible text is kept only on a scan, where it is the OCR layer.
    let is_ocr = image_cover > 0.5 && canvas.visible.glyphs * 4 < canvas.invisible.glyphs;
    let has_hidden_text = !is_ocr && canvas.invisible.glyphs > MAX_STAMP_GLYPHS;
    let text = if is_ocr { canvas.invisible } else { canvas.visible };
    DocumentError::check_limit(text.glyphs, MAX_PAGE_GLYPHS, "characters on one page")?;
    let mut page = DrawnPage {
        number,
        height: bounds.height(),
        layers: Vec::new(),
        glyphs: text.glyphs,
        has_graphics: image_cover > 0.0 || !canvas.backdrops.is_empty(),
        is_damaged: text.glyphs == 0 && source.raw().contains_key(b"Contents") && source.page_stream().is_none(),
        is_ocr,
        has_hidden_text,
        is_guessed: text.guessed_glyphs * 10 > text.glyphs,
        unnamed_glyphs: text.unnamed_glyphs,
        image_cover,
    };
    if text.unnamed_glyphs * 2 < text.glyphs {
        page.layers = text.finish(&canvas.rules);
    }
    if let Some(layer) = page.layers.first_mut().filter(|layer| layer.degrees == 0) {
        canvas.dots.into_iter().for_each(|dot| layer.attach_bullet(dot));
    }
    Ok(page)
}

struct Canvas<'f> {
    bounds: Rect,
    fonts: &'f mut Fonts,
    visible: Typesetter,
    invisible: Typesetter,
    rules: Vec<Rect>,
    dots: Vec<Point>,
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
        typesetter.turn_to(degrees);
        let turn = upright(degrees);
        let (font_index, font) = self.fonts.of(first);
        let reach = self.bounds.inflate(2.0, 2.0);
        let has_odd_units = has_odd_units(run);
        font.is_fitted |=
            run.glyphs().iter().any(|glyph| glyph.transform().determinant() != first.transform().determinant());
        let mut buffer = [0; 4];
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let [a, b, _, _, x, y] = transform.as_coeffs();
            let scale = (a * a + b * b).sqrt();
            let size = if has_odd_units { ASSUMED_SIZE } else { transform.determinant().abs() / scale * UNITS_PER_EM };
            let scale = if font.is_fitted { size / UNITS_PER_EM } else { scale };
            if !(size.is_finite() && size >= MIN_SIZE && reach.contains((x, y))) {
                continue;
            }
            let advance = if is_vertical { UNITS_PER_EM } else { advance(glyph) };
            let name = glyph.as_unicode().or_else(|| guess(glyph).inspect(|_| typesetter.guessed_glyphs += 1));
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
            typesetter.add(
                &PlacedGlyph { origin: turn * Point::new(x, y), width: advance * scale, size, font: font_index },
                text,
            );
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let area = props.transform.transform_rect_bbox(path.bounding_box());
        let is_filled = matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..));
        if is_filled && !matches!(color(&props.paint), [WHITE..=255, WHITE..=255, WHITE..=255, _]) {
            self.add_backdrop(area);
        }
        let is_compact = (area.width() - area.height()).abs() < 0.3 && path.elements().len() > 4;
        if is_compact && BULLET_SIZES.contains(&area.width()) && self.dots.len() < MAX_BULLETS {
            self.dots.push(area.center());
        } else if matches!(mode, DrawMode::Fill(_)) {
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
