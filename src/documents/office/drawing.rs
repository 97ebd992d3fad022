//! What documents and slides both embed: charts, diagrams, pictures and equations.

use super::package::{Package, Relationships};
use crate::documents::Result;
use crate::documents::grid::Grid;
use crate::documents::html::{Blocks, escape};
use crate::documents::xml::{self, Element};

/// Writes the data of a chart or the text of a diagram, which a `graphicData` element keeps in another part.
pub fn write_graphic(
    graphic: &Element,
    package: &mut Package,
    relationships: &Relationships,
    blocks: &mut Blocks,
) -> Result<()> {
    if let Some(path) = graphic.child("chart").and_then(|chart| relationships.target(chart, "id")) {
        write_chart(&xml::parse(&package.read(path)?)?, blocks)?;
    } else if let Some(path) = graphic.child("relIds").and_then(|diagram| relationships.target(diagram, "dm")) {
        for paragraph in xml::parse(&package.read(path)?)?.find_all("p") {
            blocks.item(0, None, &escape(&text_in(paragraph, "t")));
        }
    }
    Ok(())
}

fn text_in(element: &Element, name: &str) -> String {
    element.find_all(name).into_iter().map(Element::text).collect()
}

/// A row for each category and a column for each series, from the values cached in the chart.
fn write_chart(chart: &Element, blocks: &mut Blocks) -> Result<()> {
    let title = chart.at(&["chart", "title"]).map(|title| text_in(title, "t")).unwrap_or_default();
    blocks.push("p", &escape(&title));
    let mut grid = Grid::default();
    let mut columns = 0;
    let mut last_categories = Vec::new();
    for series in chart.find_all("ser") {
        let points = |names: [&str; 2]| {
            let data = names.iter().find_map(|name| series.child(name)).map(|data| data.find_all("pt"));
            let point = |point: &Element| Some((point.number::<u32>("idx")? as usize, text_in(point, "v")));
            data.into_iter().flatten().filter_map(point).collect::<Vec<_>>()
        };
        let mut push_column = |header: &str, values: &[(usize, String)]| {
            columns += 1;
            grid.push(0, columns, escape(header))?;
            values.iter().try_for_each(|(index, value)| grid.push(index + 1, columns, escape(value)))
        };
        let categories = points(["cat", "xVal"]);
        if categories != last_categories {
            push_column("Category", &categories)?;
            last_categories = categories;
        }
        let name = series.child("tx").map_or_else(|| "Value".into(), |name| text_in(name, "v"));
        push_column(&name, &points(["val", "yVal"]))?;
    }
    grid.write(blocks)
}

/// The alternative text in a picture's properties. Some producers put the file name there.
pub fn picture_description(properties: &Element) -> Option<String> {
    let text = properties.attribute("descr")?;
    let is_file_name = [".png", ".jpg", ".jpeg", ".gif"].iter().any(|end| text.to_lowercase().ends_with(end));
    (!text.trim().is_empty() && !is_file_name).then(|| format!("(Image: {})", text.trim()))
}

/// An equation on one line, such as `(a+b)/2`.
pub fn equation(element: &Element) -> String {
    let part = |name| element.child(name).map(equation).unwrap_or_default();
    let group = |name| Some(part(name)).map(|text| if text.chars().count() > 1 { format!("({text})") } else { text });
    let marked = |mark, name| group(name).filter(|text| !text.is_empty()).map(|text| format!("{mark}{text}"));
    let symbol = |path: [&str; 2], default: &str| {
        element.at(&path).and_then(|found| found.attribute("val")).as_deref().unwrap_or(default).to_owned()
    };
    let list = |name, separator: &str| element.children(name).map(equation).collect::<Vec<_>>().join(separator);
    let limits = || marked("_", "sub").into_iter().chain(marked("^", "sup")).collect::<String>();
    match element.name() {
        "t" => element.text(),
        "del" => String::new(),
        "f" => group("num").into_iter().chain(marked("/", "den")).collect(),
        "sSub" | "sSup" | "sSubSup" => part("e") + &limits(),
        "rad" => part("deg") + &marked("√", "e").unwrap_or_default(),
        "nary" => format!("{}{} {}", symbol(["naryPr", "chr"], "∫"), limits(), part("e")),
        "d" => symbol(["dPr", "begChr"], "(") + &list("e", ", ") + &symbol(["dPr", "endChr"], ")"),
        "m" => list("mr", "; "),
        "mr" | "eqArr" => list("e", ", "),
        _ => element.elements().map(equation).collect(),
    }
}
