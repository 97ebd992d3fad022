//! A request's body as named fields, whether it came as JSON, a form, multipart or a bare file.

use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use serde_json::{Map, Value};

use crate::compute::Job;
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, RequestContext};
use crate::reader::options::{OPTIONS, Unknown};
use crate::reader::{ReadError, ReadOptions};
use crate::text::{decode, shortened};

pub const MAX_BODY_BYTES: usize = 102 << 20;
/// Above the longest list that any field takes.
const MAX_FIELDS: usize = 20_000;
/// A parsed value takes up to 40 times the memory of its text.
const MAX_JSON_VALUES: usize = 200_000;

#[derive(Default)]
pub struct Fields {
    pub values: Map<String, Value>,
    pub upload: Option<Upload>,
}

pub struct Upload {
    pub bytes: Bytes,
    pub content_type: Option<String>,
    pub name: Option<String>,
}

/// The options of a read, from its headers and fields. `own_fields` are those that the route reads itself.
pub fn read_options(
    headers: &HeaderMap,
    fields: &Map<String, Value>,
    own_fields: &[&str],
    unknown: Unknown,
) -> Result<ReadOptions, ReadError> {
    // Most of the dozens of names that are asked for are not even as long as one that was sent.
    let bit = |name: &str| 1_u64 << (name.len() % 64);
    let lengths = headers.keys().fold(0, |bits, name| bits | bit(name.as_str()));
    let lookup = |name: &str| (lengths & bit(name) != 0).then(|| header(headers, name)).flatten();
    let mut options = ReadOptions::parse(lookup, fields, own_fields, unknown)?;
    options.output.warnings.extend(headers.keys().filter_map(|name| misspelt_header(name.as_str())));
    Ok(options)
}

/// Proxies and clients add headers of their own, so only one that is a letter away from ours is taken for a mistake.
fn misspelt_header(name: &str) -> Option<String> {
    let ours = || OPTIONS.iter().flat_map(|spec| spec.headers).filter(|it| it.len().abs_diff(name.len()) <= 1);
    if !name.starts_with("x-") || ours().any(|it| it.eq_ignore_ascii_case(name)) {
        return None;
    }
    let meant = ours().find(|it| strsim::osa_distance(&it.to_lowercase(), name) == 1)?;
    Some(format!("There is no header {name}. Did you mean {meant}?"))
}

/// A header's values as one text. Clients send both UTF-8 and Latin-1 in them.
pub fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    // A read asks for dozens of names among a few headers, and comparing is quicker than hashing each name.
    let named = headers.iter().filter(|(given, _)| given.as_str().eq_ignore_ascii_case(name));
    let values = named.map(|(_, value)| match str::from_utf8(value.as_bytes()) {
        Ok(text) => text.to_owned(),
        Err(_) => encoding_rs::mem::decode_latin1(value.as_bytes()).into_owned(),
    });
    values.reduce(|all, value| all + ", " + &value)
}

impl<S: Sync> FromRequest<S> for Fields {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        if header(request.headers(), "content-length")
            .is_some_and(|it| it.parse().is_ok_and(|it: usize| it > MAX_BODY_BYTES))
        {
            return Err(unreadable(StatusCode::PAYLOAD_TOO_LARGE, String::new()));
        }
        Self::receive(request).await
    }
}

impl Fields {
    async fn receive(request: Request) -> Result<Self, Failure> {
        let content_type = header(request.headers(), "content-type").unwrap_or_default();
        if content_type.to_lowercase().starts_with("multipart/") {
            let parts =
                Multipart::from_request(request, &()).await.map_err(|it| unreadable(it.status(), it.body_text()))?;
            return Self::of_parts(parts).await;
        }
        let caller = request.extensions().get::<Caller>().copied().unwrap_or_default();
        let bytes = Bytes::from_request(request, &()).await.map_err(|it| unreadable(it.status(), it.body_text()))?;
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        Job::new(bytes.len(), &RequestContext::new(caller)).run_linear(|| Self::of_bytes(bytes, content_type)).await?
    }

    fn of_bytes(bytes: Bytes, content_type: String) -> Result<Self, Failure> {
        let mut fields = Self::default();
        let essence = content_type.split(';').next().unwrap_or("").trim().to_lowercase();
        // `curl -d` calls everything a form, and `fetch` calls everything text.
        let is_vague = matches!(&*essence, "" | "application/x-www-form-urlencoded" | "text/plain");
        let start = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
        if start.is_empty() {
            return Ok(fields);
        }
        if essence.ends_with("json") || (is_vague && start.starts_with(b"{")) {
            if json_values(start) > MAX_JSON_VALUES {
                return Err(Fault::TooLarge.because(format!("The body has over {MAX_JSON_VALUES} values. Send fewer.")));
            }
            fields.values = serde_json::from_str(&decode(&bytes, None)).map_err(|error| {
                let why = shortened(&error.to_string(), 200).into_owned();
                Fault::BadRequest("body").because(format!("The body is not a JSON object: {why}. Correct it."))
            })?;
        } else if is_vague
            && crate::text::pattern!(r"^[\w.%\[\]-]+=")
                .is_match(&String::from_utf8_lossy(&start[..start.len().min(64)]))
        {
            fields.add_form(start)?;
        } else {
            fields.upload = Some(Upload { bytes, content_type: (!is_vague).then_some(content_type), name: None });
        }
        Ok(fields)
    }

    async fn of_parts(mut parts: Multipart) -> Result<Self, Failure> {
        let broken = |error: MultipartError| unreadable(error.status(), error.body_text());
        let (mut fields, mut count) = (Self::default(), 0);
        while let Some(part) = parts.next_field().await.map_err(broken)? {
            count += 1;
            check_field_count(count)?;
            let [field, name, content_type] =
                [part.name(), part.file_name(), part.content_type()].map(|it| it.map(str::to_owned));
            let (field, bytes) = (field.unwrap_or_default(), part.bytes().await.map_err(broken)?);
            match &*field {
                "file" | "pdf" if name.is_some() || content_type.is_some() => {
                    fields.upload = Some(Upload { bytes, content_type, name })
                }
                "html" if name.is_some() => {
                    fields.upload = Some(Upload { bytes, content_type: Some("text/html".into()), name })
                }
                _ => fields.add(&field, decode(&bytes, None).into_owned()),
            }
        }
        Ok(fields)
    }

    pub fn of_query(uri: &http::Uri) -> Result<Self, Failure> {
        let mut fields = Self::default();
        fields.add_form(uri.query().unwrap_or("").as_bytes()).map(|()| fields)
    }

    /// Adds the query's parameters, where the body has no field of that name.
    pub fn add_query(&mut self, uri: &http::Uri) -> Result<(), Failure> {
        for (name, value) in Self::of_query(uri)?.values {
            self.values.entry(name).or_insert(value);
        }
        Ok(())
    }

    fn add_form(&mut self, form: &[u8]) -> Result<(), Failure> {
        for ((name, value), count) in url::form_urlencoded::parse(form).zip(1..) {
            check_field_count(count)?;
            self.add(&name, value.into_owned());
        }
        Ok(())
    }

    /// A name that repeats makes a list, and `a[b]` is `a.b`.
    fn add(&mut self, name: &str, value: String) {
        let slot =
            self.values.entry(name.trim_end_matches("[]").replace('[', ".").replace(']', "")).or_insert(Value::Null);
        match slot {
            Value::Null => *slot = value.into(),
            Value::Array(values) => values.push(value.into()),
            _ => *slot = vec![slot.take(), value.into()].into(),
        }
    }

    /// Takes out a field that must be text. An empty one counts as absent.
    pub fn take_text(&mut self, name: &'static str) -> Result<Option<String>, Failure> {
        match self.values.remove(name) {
            Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
            None | Some(Value::Null) => Ok(None),
            Some(_) => Err(Fault::BadRequest(name).because(format!("{name} must be one string."))),
        }
    }
}

fn check_field_count(count: usize) -> Result<(), Failure> {
    if count <= MAX_FIELDS {
        return Ok(());
    }
    Err(Fault::TooLarge.because(format!("The form has over {MAX_FIELDS} fields. Send fewer.")))
}

/// Counts what opens or separates values, outside strings.
fn json_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut is_escaped) = (0, false, false);
    for byte in json {
        in_string ^= *byte == b'"' && !is_escaped;
        is_escaped = *byte == b'\\' && !is_escaped;
        count += usize::from(!in_string && matches!(byte, b',' | b'[' | b'{'));
    }
    count
}

fn unreadable(status: StatusCode, cause: String) -> Failure {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => Fault::TooLarge
            .because(format!("The request is larger than {} MiB. Send a smaller one.", MAX_BODY_BYTES >> 20)),
        _ => Fault::BadRequest("body").because(format!("The body cannot be read: {cause}. Send it again.")),
    }
}
