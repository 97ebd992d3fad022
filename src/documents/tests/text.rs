use super::{assert_contains, html, read};
use crate::documents::{Body, DocumentError, Kind, convert, identify};

fn csv(bytes: &[u8]) -> String {
    html(&convert(bytes, identify(bytes, None, Some("a.csv")).unwrap(), None, None).unwrap())
}

#[test]
fn text_and_plain_xml_pass_untouched() {
    for (text, kind) in [("  a <b>&amp;\r\n\n* c", Kind::Text), ("<urlset>\n <url>a &amp; b</url></urlset>", Kind::Xml)]
    {
        assert_eq!(convert(text.as_bytes(), kind, None, None).unwrap().body, Body::Verbatim(text.into()));
    }
    assert_eq!(convert(b" \n", Kind::Text, None, None), Err(DocumentError::Empty));
}

#[test]
fn csv_reads_alike_however_it_was_saved() {
    let table = "<table><tr><th>Name</th><th>Fee</th></tr><tr><td>Café &lt;1&gt;</td><td>4,50</td></tr></table>";
    let utf16 = "\u{FEFF}Name\tFee\r\nCafé <1>\t4,50\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files: [&[u8]; 5] = [
        "Name,Fee\nCafé <1>,\"4,50\"".as_bytes(),
        "\u{FEFF}Name;Fee;\r\n;;\r\nCafé <1>;4,50;\r\n".as_bytes(),
        "sep=|\rName|Fee\rCafé <1>|4,50\r".as_bytes(),
        b"Name;Fee\nCaf\xE9 <1>;4,50\n",
        &utf16,
    ];
    for file in files {
        assert_eq!(csv(file), table);
    }
    assert_eq!(csv("Fees;\n\nName;Fee\nCafé <1>;4,50".as_bytes()), format!("<p>Fees</p>{table}"));
}

#[test]
fn labelled_values_above_a_csv_header_become_paragraphs() {
    assert_eq!(
        csv(b"Statement\nAccount,1234\nPeriod:,March,\n\nName,2023,2024\nAnn,4.50,7"),
        "<p>Statement</p><p>Account 1234</p><p>Period: March</p><table><tr><th>Name</th><th>2023</th><th>2024</th></tr>\
         <tr><td>Ann</td><td>4.50</td><td>7</td></tr></table>"
    );
    for short_header in
        ["Name,Fee\nAnn,4,paid\nBo,5,late", "Name,Tags\nAnn,a,b\nBo,c,d", "Name,Fees\n,May,June\nAnn,4,5"]
    {
        assert!(csv(short_header.as_bytes()).starts_with("<table><tr><th>Name</th>"), "{short_header}");
    }
}

#[test]
fn csv_keeps_odd_rows() {
    assert_eq!(
        csv(b",total\na,\"1\r\n2\",extra"),
        "<table><tr><th></th><th>total</th><th></th></tr><tr><td>a</td><td>1<br>2</td><td>extra</td></tr></table>"
    );
    let unclosed = convert(b"a,b\n1,\"2\n3,4\n", Kind::Csv, None, None);
    assert_eq!(unclosed, Err(DocumentError::Damaged("a quote in row 2 is never closed".into())));
}

#[test]
fn rss_entries_stay_apart() {
    let feed = b"<?xml version='1.0' encoding='ISO-8859-1'?><rss><channel><title>Caf\xE9&nbsp;news</title>
        <item><title>Fish & chips</title><link>https://example.com/1</link><dc:creator>Ann</dc:creator>
        <pubDate>Sat, 09 Mar 2024 10:00:00 +0100</pubDate><description>Short</description>
        <content:encoded><![CDATA[<h1>Long</h1><table><tr><td>cut<script>x(]]></content:encoded></item>
        <item><title>Two</title><enclosure url='https://example.com/2.mp3' type='audio/mpeg'/></item></channel></rss>";
    let document = read(feed, None).unwrap();
    assert_eq!(document.title.as_deref(), Some("Café news"));
    assert_eq!(
        html(&document),
        "<h2><a href=\"https://example.com/1\">Fish &amp; chips</a></h2><p>2024-03-09T09:00:00Z, Ann</p>\
         <div><h3>Long</h3><table><tr><td>cut</td></tr></table></div>\
         <h2>Two</h2><p><a href=\"https://example.com/2.mp3\">audio/mpeg</a></p>"
    );
}

#[test]
fn atom_content_follows_its_type() {
    let feed = br#"<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title>
        <entry><title>A</title><link rel="edit" href="/edit"/><link href="/a"/><summary>Vec&lt;b&gt;</summary></entry>
        <entry><title>B</title><content type="html">&lt;b&gt;bold&lt;/b&gt;</content></entry>
        <entry><title>C</title><content type="xhtml"><div><i>1 &lt; 2</i></div></content></entry></feed>"#;
    assert_eq!(
        html(&read(feed, None).unwrap()),
        "<h2><a href=\"/a\">A</a></h2><div>Vec&lt;b&gt;</div><h2>B</h2><div><b>bold</b></div>\
         <h2>C</h2><div><div><i>1 &lt; 2</i></div></div>"
    );
}

#[test]
fn a_broken_feed_is_given_as_source_with_a_warning() {
    let document = read(b"<rss><channel><item><title>Cut", None).unwrap();
    assert_eq!(document.body, Body::Verbatim("<rss><channel><item><title>Cut".into()));
    assert_contains(&document.warnings[0], "truncated");
}
