//! How alike two screenshots are. Pure.

use std::collections::HashMap;
use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Coarse enough that another font, or a line out of place, changes little.
const COLUMNS: usize = 24;

type Color = [f32; 3];

/// A picture as the mean colours of square cells, and its commonest colour.
struct Mosaic {
    cells: Vec<Color>,
    background: Color,
}

impl Mosaic {
    fn of(base64: &str) -> Option<Self> {
        let mut reader = png::Decoder::new(Cursor::new(STANDARD.decode(base64).ok()?)).read_info().ok()?;
        let (width, channels) = (reader.info().width as usize, reader.output_color_type().0.samples());
        let side = width.div_ceil(COLUMNS);
        let (mut sums, mut counts) = (Vec::<(Color, f32)>::new(), HashMap::<[u8; 3], usize>::new());
        let mut y = 0;
        while let Some(row) = reader.next_row().ok()? {
            sums.resize((y / side + 1) * COLUMNS, Default::default());
            for (x, pixel) in row.data().chunks_exact(channels).enumerate().step_by(2) {
                let (color, (sum, count)) = (*pixel.first_chunk::<3>()?, &mut sums[y / side * COLUMNS + x / side]);
                (*sum, *count) =
                    (std::array::from_fn(|channel| sum[channel] + f32::from(color[channel])), *count + 1.0);
                if x % 16 == 0 && y % 8 == 0 {
                    *counts.entry(color).or_default() += 1;
                }
            }
            y += 1;
        }
        let background = counts.into_iter().max_by_key(|(color, count)| (*count, *color))?.0.map(f32::from);
        let mean =
            |(sum, count): (Color, f32)| if count > 0.0 { sum.map(|channel| channel / count) } else { background };
        Some(Self { cells: sums.into_iter().map(mean).collect(), background })
    }
}

/// From 0 to 1: the share of what stands out from the original's background that the two have in common.
/// A blank page scores 0, however much of the original is blank.
pub fn likeness(original: &str, copy: &str) -> f32 {
    let Some((original, copy)) = Mosaic::of(original).zip(Mosaic::of(copy)) else { return 0.0 };
    let distance = |a: Color, b: Color| (0..3).map(|channel| (a[channel] - b[channel]).abs()).sum::<f32>();
    let (mut apart, mut ink) = (0.0, 0.0);
    for index in 0..original.cells.len().max(copy.cells.len()) {
        let [a, b] = [&original, &copy].map(|mosaic| mosaic.cells.get(index).copied().unwrap_or(original.background));
        apart += distance(a, b);
        ink += distance(a, original.background) + distance(b, original.background);
    }
    if ink > 0.0 { 1.0 - apart / ink } else { 1.0 }
}
