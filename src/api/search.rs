//! `/s`: a search, in the wire format of s.jina.ai.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::response::Response;
use http::{HeaderMap, Uri};
use percent_encoding::percent_decode_str;

use super::envelope::Envelope;
use super::fields::{Fields, header, read_options};
use crate::failure::Failure;
use crate::limits::Caller;
use crate::reader::Usage;
use crate::reader::options::Unknown;
use crate::search::{self, Query};
use crate::text::pattern;
use crate::tools::Toolbox;

/// Those that have no entry of their own among the parameters.
const OTHER_FIELDS: [&str; 7] = ["num", "ext", "filetype", "intitle", "loc", "withFavicons", "_token"];

pub async fn handle(
    State(toolbox): State<Arc<Toolbox>>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
    headers: HeaderMap,
    mut fields: Fields,
) -> Result<Response, Failure> {
    toolbox.search.as_ref().ok_or(search::SearchError::NoProvider)?;
    // Clients paste the words after the base URL, so a question mark among them looks like the start of parameters.
    let has_parameters = uri.query().is_some_and(|query| pattern!(r"^&?[\w.%\[\]-]+=").is_match(query));
    if has_parameters {
        fields.add_query(&uri)?;
    }
    let rest = uri.query().filter(|_| !has_parameters).map(|rest| format!("?{}", rest.replace('+', " ")));
    let in_path = uri.path().get("/s/".len()..).filter(|words| !words.is_empty());
    if let Some(words) = in_path.filter(|words| *words != "search" || !fields.values.contains_key("q")) {
        let words = words.to_owned() + &rest.unwrap_or_default();
        fields.values.insert("q".into(), percent_decode_str(&words).decode_utf8_lossy().into());
    }
    let query = Query::parse(|name| header(&headers, name), &fields.values)?;
    let own_fields: Vec<&str> = search::PARAMETERS.iter().map(|(name, _)| *name).chain(OTHER_FIELDS).collect();
    let mut options = read_options(&headers, &fields.values, &own_fields, Unknown::Warn)?.without_model()?;
    options.bind_credentials(std::iter::empty())?;
    // They are about the request, so they are said once.
    let warnings = std::mem::take(&mut options.output.warnings);
    let mut results = search::search(toolbox.search.as_ref(), &toolbox.reader, &query, &options, caller).await?;
    if let Some(first) = results.first_mut() {
        warnings.iter().for_each(|warning| first.data.warn(warning));
    }
    let usage = Usage { tokens: results.iter().map(|found| found.data.usage.tokens).sum() };
    Ok(Envelope::for_success(&headers).answer(&results, usage, |results| search::to_text(results)))
}
