use super::{assert_contains, fixture, html, read};
use crate::documents::DocumentError;

fn report_page(page: usize) -> String {
    html(&read(&fixture("report.pdf"), Some(page)).unwrap())
}

#[test]
fn columns_are_read_in_order_without_furniture_or_hidden_text() {
    assert_eq!(
        report_page(1),
        "<p>[page 1]</p><h1>Harbour report</h1><p>The harbour opens at dawn, when the first boats come in and the \
         gulls gather on the quay to wait for whatever falls from the baskets that the crews carry up the steps to \
         the market, where buyers from the inland towns have been standing since well before sunrise with their \
         carts and their long lists of what the kitchens want for the evening.</p>"
    );
}

#[test]
fn lists_tables_and_code_keep_their_structure() {
    let table = "<table><tr><th>Item</th><th>Count</th><th>Price</th></tr><tr><td>Rope</td><td>2</td><td>4.50</td></tr>\
                 <tr><td>Sail</td><td>1</td><td>310.00</td></tr></table>";
    assert_eq!(
        report_page(2),
        format!(
            "<p>[page 2]</p><h2>Supplies</h2><ul><li>Rope</li><li>Tar<ol><li>Heat it</li><li>Spread it</li></ol></li>\
             </ul>{table}{table}<pre>if tide &lt; 2:\n    wait(1,  hours)</pre><p>Litres: 10<sup>6</sup></p>"
        )
    );
}

#[test]
fn japanese_needs_no_embedded_font() {
    assert_eq!(report_page(3), "<p>[page 3]</p><p>港は夜明けに開きます。</p>");
}

#[test]
fn the_whole_is_its_pages_and_its_metadata() {
    let document = read(&fixture("report.pdf"), None).unwrap();
    assert_eq!(html(&document), [1, 2, 3].map(report_page).concat());
    assert_eq!(document.title.as_deref(), Some("Harbour — report"));
    assert_eq!(document.published.as_deref(), Some("2000-01-01T00:00:00+00:00"));
    assert_eq!(document.metadata["author"], "Zoë Marsh");
    assert_eq!((document.pages, document.warnings), (Some(3), vec![]));
    for page in [0, 4] {
        assert_eq!(read(&fixture("report.pdf"), Some(page)), Err(DocumentError::NoSuchPage { page, pages: 3 }));
    }
}

#[test]
fn scans_are_reported() {
    let document = read(&fixture("scans.pdf"), None).unwrap();
    assert_eq!(html(&document), "<p>[page 1]</p><p>Cover letter</p><p>[page 3]</p><p>Recognised words</p>");
    assert_contains(&document.warnings[0], "need OCR: 2.");
    assert_contains(&document.warnings[1], "own OCR, and may have errors, on pages: 3.");
    assert_eq!(read(&fixture("scans.pdf"), Some(2)), Err(DocumentError::Scanned));
}

#[test]
fn only_a_password_to_open_is_an_obstacle() {
    assert_eq!(read(&fixture("locked.pdf"), None), Err(DocumentError::Encrypted));
    assert_eq!(html(&read(&fixture("copy-protected.pdf"), None).unwrap()), "<p>Mooring fees</p>");
}

#[test]
fn padding_is_not_truncation() {
    let padded = [fixture("report.pdf"), vec![0; 10_000]].concat();
    assert_eq!(read(&padded, None), read(&fixture("report.pdf"), None));
}

#[test]
fn a_page_as_a_browser_prints_it() {
    assert_eq!(
        html(&read(&fixture("printed.pdf"), None).unwrap()),
        "<ul><li>Rope and tar</li><li>Sail</li></ul><table><tr><th>Port</th><th>Ships</th></tr>\
         <tr><td>North quay</td><td>12</td></tr><tr><td>Mole</td><td>3</td></tr></table>\
         <p>The harbour opens at dawn, when the first boats come in and the gulls gather on the quay to wait for \
         whatever falls from the baskets that the crews carry up the steps to the market, where buyers from the \
         inland towns have been standing since well before sunrise with their carts and their long lists of what \
         the kitchens want for the evening.</p><p>A closing remark under the columns.</p>"
    );
}
