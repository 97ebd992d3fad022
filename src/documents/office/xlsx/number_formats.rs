//! Shows a cell's number as Excel does. A date is only a number with a date's format.

use std::collections::HashMap;

use ssfmt::{DateSystem, FormatOptions, NumberFormat, format_code_from_id};

use crate::documents::xml::Element;

/// Excel's own limit.
const MAX_CODE_BYTES: usize = 255;

/// The formatter's integers overflow beyond this.
const MAX_FORMATTED: f64 = 1e15;
const DATES: std::ops::Range<f64> = 0.0..2_958_466.0;

pub struct NumberFormats {
    /// The format's id for each cell style.
    styles: Vec<u32>,
    formats: HashMap<u32, Option<NumberFormat>>,
    options: FormatOptions,
}

impl NumberFormats {
    pub fn new(stylesheet: &Element, counts_from_1904: bool) -> Self {
        let list = |name| stylesheet.child(name).into_iter().flat_map(Element::elements);
        let custom: HashMap<u32, _> = list("numFmts")
            .filter_map(|format| format.number("numFmtId").zip(format.attribute("formatCode")))
            .collect();
        let styles: Vec<u32> = list("cellXfs").map(|style| style.number("numFmtId").unwrap_or(0)).collect();
        let mut formats = HashMap::new();
        for &id in &styles {
            formats.entry(id).or_insert_with(|| {
                let code = custom.get(&id).map(|code| &**code).or_else(|| built_in(id))?;
                let applies = code.len() <= MAX_CODE_BYTES && !code.eq_ignore_ascii_case("general") && code != "@";
                applies.then(|| NumberFormat::parse(code).ok())?
            });
        }
        let date_system = if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self { styles, formats, options: FormatOptions { date_system, ..FormatOptions::default() } }
    }

    pub fn display(&self, value: f64, style: usize) -> String {
        let format = self.styles.get(style).and_then(|id| self.formats.get(id)?.as_ref());
        // Excel rounds the decimal 1.005 up, though the nearest binary number lies just below it.
        let nudged = if value.fract() == 0.0 { value } else { value * (1.0 + 2.0 * f64::EPSILON) };
        let shown = format
            .filter(|_| value.abs() < MAX_FORMATTED)
            .and_then(|format| format.try_format(nudged, &self.options).ok());
        // A date outside the calendar formats as nothing.
        shown.filter(|text| !text.is_empty() || DATES.contains(&value)).unwrap_or_else(|| general(value))
    }
}

/// Dates that follow the viewer's locale get an order that no reader can mistake.
fn built_in(id: u32) -> Option<&'static str> {
    match id {
        14 | 27..=31 | 34..=36 | 50..=58 => Some("yyyy-mm-dd"),
        22 => Some("yyyy-mm-dd hh:mm"),
        32 | 33 => Some("h:mm:ss"),
        // A workbook in another currency spells these out.
        5 | 6 | 42 => Some("$#,##0;($#,##0)"),
        7 | 8 | 44 => Some("$#,##0.00;($#,##0.00)"),
        41 => format_code_from_id(37),
        43 => format_code_from_id(39),
        _ => format_code_from_id(id),
    }
}

/// Excel keeps 15 significant digits, which hides the binary noise in 0.1 + 0.2.
fn general(value: f64) -> String {
    let rounded = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    if rounded == 0.0 || (1e-9..1e21).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:E}") }
}
