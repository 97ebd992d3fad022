use super::{assert_contains, fixture, html, read, with_parts};
use crate::documents::DocumentError;

#[test]
fn a_word_document_reads_as_it_is_shown() {
    let document = read(&fixture("report.docx"), None).unwrap();
    assert_eq!(
        html(&document),
        "<h1>Harbour report</h1><h2>Fees</h2><p>Fees <b>rose</b> by &lt;5%, \
         <a href=\"https://example.com/?a=1&amp;b=2\">as listed</a><a href=\"#note-1\"><sup>1</sup></a></p>\
         <ul><li>Rope<ul><li>Hemp</li></ul></li></ul><ol><li>Moor</li></ol><p>Then, ashore:</p>\
         <ol start=\"2\"><li>Pay</li></ol><table><tr><th colspan=\"2\">Berth</th><th>Fee</th></tr>\
         <tr><td rowspan=\"2\">North</td><td>A</td><td>4</td></tr><tr><td>B</td><td></td></tr></table>\
         <div id=\"note-1\">Before tax.</div>"
    );
    assert_eq!(document.title.as_deref(), Some("Harbour report"));
    assert_eq!(document.metadata["author"], "Zoë Marsh");
}

#[test]
fn clauses_are_numbered_as_word_numbers_them() {
    let numbering = r#"<numbering><abstractNum abstractNumId="0">
        <lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
        <lvl ilvl="1"><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>
        </abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>"#;
    let clause =
        |level| format!(r#"<p><pPr><numPr><ilvl val="{level}"/><numId val="1"/></numPr></pPr><r><t>x</t></r></p>"#);
    let body = format!("<document>{}</document>", [0, 1, 1, 0, 1].map(clause).concat());
    let bytes = with_parts("report.docx", &[("word/numbering.xml", numbering), ("word/document.xml", &body)]);
    assert_eq!(
        html(&read(&bytes, None).unwrap()),
        "<ul><li>IV. x<ul><li>IV(a) x</li><li>IV(b) x</li></ul></li><li>V. x<ul><li>V(a) x</li></ul></li></ul>"
    );
}

#[test]
fn a_blank_item_takes_its_number_and_a_deleted_one_does_not() {
    let numbering = r#"<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><lvlText val="%1."/></lvl></abstractNum>
        <num numId="1"><abstractNumId val="0"/></num></numbering>"#;
    let item = |(mark, text)| {
        format!(r#"<p><pPr><numPr><numId val="1"/></numPr><rPr>{mark}</rPr></pPr><r><t>{text}</t></r></p>"#)
    };
    let body = format!("<document>{}</document>", [("", "a"), ("", ""), ("<del/>", ""), ("", "b")].map(item).concat());
    let bytes = with_parts("report.docx", &[("word/numbering.xml", numbering), ("word/document.xml", &body)]);
    assert_eq!(html(&read(&bytes, None).unwrap()), "<ol><li>a</li></ol><ol start=\"3\"><li>b</li></ol>");
}

#[test]
fn fields_equations_and_text_boxes_appear_once() {
    let text_box = "<txbxContent><p><r><t>Aside</t></r></p></txbxContent>";
    let body = format!(
        r#"<document><p><r><fldChar fldCharType="begin"/></r><r><instrText>HYPERLINK "https://example.com/"</instrText></r>
        <r><fldChar fldCharType="separate"/></r><r><t>See</t></r><r><fldChar fldCharType="end"/></r><r><t> </t></r>
        <oMath><f><num><r><t>a+b</t></r></num><den><r><t>2</t></r></den></f></oMath>
        <r><AlternateContent><Choice>{text_box}</Choice><Fallback>{text_box}</Fallback></AlternateContent></r></p></document>"#
    );
    let document = read(&with_parts("report.docx", &[("word/document.xml", &body)]), None).unwrap();
    assert_eq!(html(&document), "<p><a href=\"https://example.com/\">See</a> (a+b)/2</p><p>Aside</p>");
}

#[test]
fn slides_come_in_the_order_shown() {
    let document = read(&fixture("deck.pptx"), None).unwrap();
    assert_eq!(
        html(&document),
        "<p>[slide 1]</p><h2>Plan</h2><ul><li>Dredge<ul><li>South basin</li></ul></li></ul>\
         <blockquote>Notes: Mention the tides.</blockquote><p>[slide 2]</p><h2>Figures</h2>\
         <table><tr><th>Item</th><th>Count</th><th>Price</th></tr><tr><td>Rope</td><td>2</td><td>4.50</td></tr></table>\
         <table><tr><th>Category</th><th>Ships</th></tr><tr><td>May</td><td>12</td></tr>\
         <tr><td>June</td><td>15</td></tr></table>"
    );
    assert_eq!(document.warnings, ["Hidden slides were left out: 3."]);
    assert_eq!(html(&read(&fixture("deck.pptx"), Some(3)).unwrap()), "<p>[slide 3]</p><h2>Draft</h2>");
}

#[test]
fn cells_show_their_formatted_values() {
    let document = read(&fixture("fees.xlsx"), Some(1)).unwrap();
    assert_eq!(
        html(&document),
        "<h2>Fees</h2><p>Fees for 2024</p>\
         <table><tr><th>Day</th><th>Fee</th><th>Share</th><th>Code</th><th>Sum</th><th>Paid</th></tr>\
         <tr><td>2024-03-09</td><td>$1,234.50</td><td>25.6%</td><td>00042</td><td>0.3</td><td>TRUE</td></tr>\
         <tr><td>1 Dec 2024</td><td>($7.00)</td><td colspan=\"2\">Waived</td><td>=B4+B5</td><td></td></tr></table>"
    );
    assert_eq!((document.pages, document.warnings.len()), (Some(2), 3));
}

#[test]
fn dates_may_count_from_1904() {
    let workbook = r#"<workbook><workbookPr date1904="1"/><sheets><sheet name="A" r:id="rId1"/></sheets></workbook>"#;
    let document = read(&with_parts("fees.xlsx", &[("xl/workbook.xml", workbook)]), None).unwrap();
    assert_contains(&html(&document), "2028-03-10");
}

#[test]
fn a_sparse_sheet_loses_its_empty_rows_and_columns() {
    assert_eq!(
        html(&read(&fixture("fees.xlsx"), Some(2)).unwrap()),
        "<h2>Corners</h2><table><tr><th><a href=\"https://example.com/\">First</a></th><th>Last</th></tr>\
         <tr><td></td><td>Far</td></tr></table>"
    );
}

#[test]
fn an_encrypted_or_blank_file_is_an_error() {
    assert_eq!(read(&fixture("locked.xlsx"), None), Err(DocumentError::Encrypted));
    let blank = with_parts("report.docx", &[("word/document.xml", "<document><body><p/></body></document>")]);
    assert_eq!(read(&blank, None), Err(DocumentError::Empty));
}

#[test]
fn numbers_at_the_edge_of_a_format_stay_true() {
    // Style 2 is money, and style 1 a date.
    let cells = r#"<c s="2"><v>1.005</v></c><c s="2"><v>1e20</v></c><c s="1"><v>-5</v></c>"#;
    let sheet = format!("<worksheet><row>{cells}</row></worksheet>");
    let document = read(&with_parts("fees.xlsx", &[("xl/worksheets/sheet1.xml", &sheet)]), Some(1)).unwrap();
    assert_contains(&html(&document), "<th>$1.01</th><th>100000000000000000000</th><th>-5</th>");
}
