//! Which rows are the header.

use super::{Style, markdown};

fn rows(html: &str) -> Vec<String> {
    markdown(html, Style::default()).lines().filter(|line| !line.contains("---")).map(str::to_owned).collect()
}

#[test]
fn a_row_with_a_heading_and_no_text_is_a_row() {
    let heads = [("<thead><tr><th>Plan<th>A<tbody>", "| Plan | A |"), ("<tr><td><th>A", "| | A |"), ("", "| | |")];
    for (head, header) in heads {
        for heading in ["<th scope=row>", "<th>"] {
            for (cell, text) in [
                ("<i class='fa fa-check'></i>", " ✓"),
                ("<svg aria-label=No><path/></svg>", " ✗"),
                ("<svg><path/></svg>", " (icon)"),
                ("<img src=/i/tick.png width=16 height=16>", " ✓"),
                ("<img src='data:,' alt=Some>", " (Image 1: Some)"),
                ("", ""),
            ] {
                let html = format!("<table>{head}<tr>{heading}Power<td>{cell}<tr>{heading}Water<td>2</table>");
                assert_eq!(rows(&html), [header, &format!("| Power |{text} |"), "| Water | 2 |"], "{html}");
            }
        }
    }
}

#[test]
fn an_aria_table_keeps_its_rows_of_icons() {
    let row = |name| format!("<div role=row><b role=rowheader>{name}</b><p role=cell><i class=check></i></p></div>");
    let html = format!("<div role=table>{}{}</div>", row("Power"), row("Water"));
    assert_eq!(rows(&html), ["| | |", "| **Power** | ✓ |", "| **Water** | ✓ |"]);
}

#[test]
fn stacked_headings_are_still_joined() {
    let html = "<table><tr><td><th colspan=2>Fare<tr><td><th>Adult<th>Child<tr><th>Dover<td>9<td>4";
    assert_eq!(rows(html), ["| | Fare / Adult | Fare / Child |", "| Dover | 9 | 4 |"]);
}

#[test]
fn the_parts_of_a_grid_are_joined() {
    let row = |index, column, text| {
        let role = if index == 1 { "columnheader" } else { "gridcell" };
        format!("<div role=row aria-rowindex={index}><div role={role} aria-colindex={column}>{text}</div></div>")
    };
    let (fees, names) =
        ([row(1, 2, "Fee"), row(3, 2, "9"), row(2, 2, "4")], [row(1, 1, "Boat"), row(2, 1, "Auk"), row(3, 1, "Loon")]);
    let pinned = format!("<div role=grid><div>{}</div><div>{}</div></div>", fees.concat(), names.concat());
    let headed =
        "<div><table><tr><th>Boat<th>Fee</table></div><div><table><tr><td>Auk<td>4<tr><td>Loon<td>9</table></div>";
    for html in [&pinned, headed] {
        assert_eq!(rows(html), ["| Boat | Fee |", "| Auk | 4 |", "| Loon | 9 |"]);
    }
}
