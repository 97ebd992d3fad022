//! Documents by URL and by upload. Their formats are tested beside the code that reads them.

use base64::Engine;
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::json;

use crate::support::*;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/documents");

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

#[tokio::test]
async fn a_document_is_known_by_its_bytes_on_every_engine() {
    let download =
        |name| slowly(0, ([("content-type", "text/html"), ("content-disposition", "attachment")], fixture(name)));
    let site = Site::of([("/pdf", download("report.pdf")), ("/xlsx", download("fees.xlsx"))]).await;
    let lectern = Lectern::start();
    for engine in ["auto", "browser", "direct"] {
        let reply = lectern.read_text(site.url("/pdf")).header("x-engine", engine).reply().await;
        assert_has(
            &reply.ok().text,
            &["Number of Pages: 3\n", "\n[page 2]\n", "| Rope | 2 | 4.50 |", "港は夜明けに開きます。"],
        );
    }
    assert_has(lectern.read(site.url("/xlsx")).reply().await.content(), &["| --- |"]);
    let one_page = lectern.post("/r", json!({"url": site.url("/pdf#3")})).reply().await;
    assert_has(one_page.content(), &["港は"]);
    assert_lacks(one_page.content(), &["Rope"]);
}

#[tokio::test]
async fn every_way_to_upload_gives_the_same_content() {
    let (lectern, pdf) = (Lectern::start(), fixture("report.pdf"));
    let post = || lectern.request(Method::POST, "/r").header("accept", "application/json");
    let encoded =
        lectern.post("/r", json!({"pdf": base64::engine::general_purpose::STANDARD.encode(&pdf)})).reply().await;
    let multipart =
        post().multipart(Form::new().part("file", Part::bytes(pdf.clone()).file_name("a.pdf"))).reply().await;
    let bare = post().header("content-type", "application/pdf").body(pdf).reply().await;
    assert!(encoded.content().starts_with("# Harbour — report\n") && encoded.field("url").starts_with("blob:"));
    assert_eq!([multipart.content(), bare.content()], [encoded.content(); 2]);
    let third = Form::new().part("pdf", Part::bytes(fixture("report.pdf")).file_name("a.pdf")).text("url", "#3");
    let third = post().multipart(third).reply().await;
    assert_eq!(third.content(), "# Harbour — report\n\n[page 3]\n\n港は夜明けに開きます。");
}

#[tokio::test]
async fn a_file_that_cannot_be_read_says_why() {
    let lectern = Lectern::start();
    let files = [
        (fixture("locked.pdf"), "password"),
        (fixture("locked.xlsx"), "password"),
        (fixture("report.docx")[..900].to_vec(), "truncated"),
        (b"\x7FELF\x02\x01\x01\0".repeat(20), "Unsupported file type"),
    ];
    for (bytes, cause) in files {
        lectern.request(Method::POST, "/r").body(bytes).reply().await.assert_fails(422, cause);
    }
    let empty = Form::new().part("file", Part::bytes(Vec::new()).file_name("a.pdf"));
    lectern.request(Method::POST, "/r").multipart(empty).reply().await.assert_fails(422, "empty");
}

#[tokio::test]
async fn a_table_as_windows_saves_it_reads_like_a_clean_one() {
    let windows: Vec<u8> = "\u{FEFF}Name;Fee\r\nZoë;4,50\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let site = Site::of([("/fees.csv", slowly(0, windows))]).await;
    let reply = Lectern::start().read(site.url("/fees.csv")).reply().await;
    assert_eq!(reply.content(), "# fees.csv\n\n| Name | Fee |\n| --- | --- |\n| Zoë | 4,50 |");
}
