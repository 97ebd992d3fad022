//! Removes running headers, footers and page numbers: lines at a page's edge that recur on the pages nearby.

use super::canvas::DrawnPage;
use super::line::{Line, lines};

/// How many pages before and after are compared.
pub const REACH: usize = 4;
/// Shares of the page's height: where repeated text may stand, and where a page number may.
const MARGIN: f64 = 0.1;
const WIDE_MARGIN: f64 = 0.2;
const MAX_LINES: usize = 3;
/// The space that sets furniture apart from the body, as a multiple of its size.
const MIN_CLEARANCE: f64 = 1.6;

struct EdgeLine {
    page: usize,
    baseline: f64,
    words: Vec<String>,
    /// A number that stands apart at either end of the line.
    folio: Option<i64>,
    in_margin: bool,
}

pub fn remove(pages: &mut [DrawnPage], body_size: f64) {
    let mut page_lines = Vec::new();
    for page in pages.iter_mut() {
        let upright = page.layers.first_mut().filter(|layer| layer.degrees == 0);
        page_lines.push(upright.map(|layer| lines(std::mem::take(&mut layer.fragments))).unwrap_or_default());
    }
    let edges: Vec<[Vec<EdgeLine>; 2]> = (pages.iter().zip(&page_lines))
        .map(|(page, lines)| [edge(lines.iter(), page, body_size), edge(lines.iter().rev(), page, body_size)])
        .collect();

    for (index, (page, mut lines)) in pages.iter_mut().zip(page_lines).enumerate() {
        let nearby = &edges[index.saturating_sub(REACH)..edges.len().min(index + REACH + 1)];
        let others: Vec<_> = nearby.iter().flatten().flatten().filter(|line| line.page != page.number).collect();
        let [top, bottom] =
            edges[index].each_ref().map(|edge| edge.iter().take_while(|line| recurs(line, &others)).count());
        let (top, bottom) = (set_apart(lines.iter(), top), set_apart(lines.iter().rev(), bottom));
        // Short pages that resemble each other are content all the same.
        if top + bottom < lines.len() {
            lines.truncate(lines.len() - bottom);
            lines.drain(..top);
        }
        if let Some(layer) = page.layers.first_mut() {
            layer.fragments.extend(lines.into_iter().flat_map(|line| line.0));
        }
    }
}

/// The outermost lines that could be furniture.
fn edge<'a>(lines: impl Iterator<Item = &'a Line>, page: &DrawnPage, body_size: f64) -> Vec<EdgeLine> {
    let candidate = |line: &Line| {
        let main = line.main();
        let distance = main.baseline.min(page.height - main.baseline) / page.height;
        let folio = [line.0.last(), line.0.first()].into_iter().find_map(|end| number(&end?.text));
        // Journals set their running titles large, beside the page number.
        let largest = body_size * if folio.is_some() && distance < MARGIN { 1.5 } else { 1.25 };
        (distance < WIDE_MARGIN && main.size < largest && main.table_html.is_none()).then(|| EdgeLine {
            page: page.number,
            baseline: main.baseline,
            words: line.text().split([' ', '/']).filter(|word| !word.is_empty()).map(str::to_owned).collect(),
            folio,
            in_margin: distance < MARGIN,
        })
    };
    lines.take(MAX_LINES).map_while(candidate).collect()
}

fn recurs(line: &EdgeLine, others: &[&EdgeLine]) -> bool {
    let counts_pages = |own: Option<i64>, theirs: Option<i64>, other: &EdgeLine| {
        own.zip(theirs).is_some_and(|(own, theirs)| own - line.page as i64 == theirs - other.page as i64)
    };
    let repeats = |other: &&EdgeLine| {
        let agree =
            |(own, theirs): (&String, &String)| own == theirs || counts_pages(number(own), number(theirs), other);
        line.words.len() == other.words.len() && line.words.iter().zip(&other.words).all(agree)
    };
    let shares_folio = |other: &&EdgeLine| counts_pages(line.folio, other.folio, other);
    let level = || others.iter().copied().filter(|other| (other.baseline - line.baseline).abs() < 2.0);
    let is_bare_folio =
        line.words.len() == 1 && (line.folio == Some(line.page as i64) || others.iter().any(shares_folio));
    is_bare_folio
        || line.in_margin && level().any(|other| repeats(&other))
        || level().filter(shares_folio).count() >= if line.in_margin { 1 } else { 2 }
}

/// The most lines, up to `count`, that a gap separates from the rest.
fn set_apart<'a>(lines: impl Iterator<Item = &'a Line>, count: usize) -> usize {
    let outer: Vec<_> = lines.take(count + 1).map(Line::main).collect();
    let gap =
        outer.windows(2).rposition(|pair| (pair[0].baseline - pair[1].baseline).abs() > MIN_CLEARANCE * pair[0].size);
    gap.map_or(0, |index| index + 1)
}

/// A page number, in digits or in the small Roman numerals of front matter.
fn number(text: &str) -> Option<i64> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let text = text.trim_matches(['-', '–', '—', ' ']);
    text.parse::<u32>().ok().map(i64::from).or_else(|| {
        let units = text.trim_start_matches('x');
        let value = (text.len() - units.len()) * 10 + UNITS.iter().position(|numeral| *numeral == units)?;
        (value > 0).then_some(value as i64)
    })
}
