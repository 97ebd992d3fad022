//! A page as stored data: a line that names the format, a line of JSON, and the body.
//!
//! Replicas of two releases share entries. So any change of meaning, in the snapshot's form too, needs a new `FORMAT`.

use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::browser::Picture;
use crate::documents::Kind;
use crate::fetch::CachePolicy;
use crate::reader::body::{Body, File, Styled};
use crate::reader::page::{Page, PageId};
use crate::reader::validators::Validators;
use crate::warning::Warning;

const FORMAT: &[u8] = b"lectern-page 2\n";

#[derive(Serialize, Deserialize)]
struct Head {
    id: PageId,
    url: Option<Url>,
    final_url: Option<Url>,
    status: Option<u16>,
    last_modified: Option<String>,
    validators: Option<Validators>,
    fetched_at_ms: u64,
    cache_policy: CachePolicy,
    is_public: bool,
    body: BodyKind,
    is_partial: bool,
    warnings: Vec<Warning>,
    /// The screenshot and the pageshot, each with whether it is cropped.
    pictures: [Option<(String, bool)>; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BodyKind {
    Html,
    Styled { sheets: Vec<String> },
    Snapshot,
    File { kind: Kind, charset: Option<String>, name: Option<String> },
}

pub fn encode(page: &Page) -> Vec<u8> {
    let head = Head {
        id: page.id,
        url: page.url.clone(),
        final_url: page.final_url.clone(),
        status: page.status.map(u16::from),
        last_modified: page.last_modified.clone(),
        validators: page.validators.clone(),
        fetched_at_ms: page.fetched_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64,
        cache_policy: page.cache_policy,
        is_public: page.is_public,
        body: match &page.body {
            Body::Html(_) => BodyKind::Html,
            Body::Styled(styled) => BodyKind::Styled { sheets: styled.sheets.to_vec() },
            Body::Snapshot(_) => BodyKind::Snapshot,
            Body::File(File { kind, charset, name, .. }) => {
                BodyKind::File { kind: *kind, charset: charset.clone(), name: name.clone() }
            }
        },
        is_partial: page.is_partial,
        warnings: page.warnings.clone(),
        pictures: [&page.screenshot, &page.pageshot].map(|it| it.clone().map(|it| (it.base64, it.is_cropped))),
    };
    [FORMAT, serde_json::json!(head).to_string().as_bytes(), b"\n", page.body.bytes()].concat()
}

/// `None` for another format or a damaged entry.
pub fn decode(entry: &[u8]) -> Option<Page> {
    let mut parts = entry.strip_prefix(FORMAT)?.splitn(2, |byte| *byte == b'\n');
    let (head, body): (Head, _) = (serde_json::from_slice(parts.next()?).ok()?, parts.next()?);
    let text = || String::from_utf8(body.to_vec()).ok();
    let [screenshot, pageshot] = head.pictures.map(|it| it.map(|(base64, is_cropped)| Picture { base64, is_cropped }));
    Some(Page {
        id: head.id,
        url: head.url,
        final_url: head.final_url,
        status: head.status.map(StatusCode::from_u16).transpose().ok()?,
        last_modified: head.last_modified,
        validators: head.validators,
        fetched_at: UNIX_EPOCH.checked_add(Duration::from_millis(head.fetched_at_ms))?,
        cache_policy: head.cache_policy,
        is_public: head.is_public,
        body: match head.body {
            BodyKind::Html => Body::Html(text()?),
            BodyKind::Styled { sheets } => Body::Styled(Styled { html: text()?, sheets: sheets.into() }),
            BodyKind::Snapshot => Body::Snapshot(text()?),
            BodyKind::File { kind, charset, name } => {
                Body::File(File { bytes: Bytes::copy_from_slice(body), kind, charset, name })
            }
        },
        is_partial: head.is_partial,
        warnings: head.warnings,
        screenshot,
        pageshot,
        requests: Default::default(),
        usual_view: None,
        sent: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = concat!(
        "lectern-page 2\n",
        r#"{"id":[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16],"url":"https://a.test/","final_url":"https://a.test/t.csv","#,
        r#""status":200,"last_modified":null,"validators":{"etag":"\"1\"","last_modified":null},"fetched_at_ms":1500,"#,
        r#""cache_policy":{"audience":"anyone","max_age":30},"is_public":true,"#,
        r#""body":{"file":{"kind":"csv","charset":null,"name":"t.csv"}},"is_partial":false,"warnings":["cropped"],"#,
        r#""pictures":[["AA==",true],null]}"#,
        "\na,b\n1,2\n"
    );

    #[test]
    fn the_stored_form_does_not_change_without_its_version() {
        let page = decode(STORED.as_bytes()).unwrap();
        assert_eq!(page.body.bytes(), b"a,b\n1,2\n");
        assert_eq!(String::from_utf8(encode(&page)).unwrap(), STORED);
    }

    #[test]
    fn another_version_or_damage_is_a_miss() {
        for entry in [&STORED.replace("page 2", "page 1"), &STORED.replace("200", "7"), &STORED[..80], ""] {
            assert!(decode(entry.as_bytes()).is_none(), "{entry}");
        }
    }
}
