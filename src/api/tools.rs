//! `/tools`: definitions to hand to a model, and calls that need no session.

use std::sync::Arc;

use axum::Extension;
use axum::Json;
use axum::extract::State;
use http::Uri;
use serde_json::Value;

use super::fields::Fields;
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::reader::options::RawOption;
use crate::text::pattern;
use crate::tools::Toolbox;
use crate::tools::{Dialect, Session, SessionOptions};

pub async fn list(
    State(toolbox): State<Arc<Toolbox>>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
) -> Result<Json<Vec<Value>>, Failure> {
    definitions(&Session::new(&toolbox, SessionOptions::default(), caller)?, &uri)
}

pub fn definitions(session: &Session, uri: &Uri) -> Result<Json<Vec<Value>>, Failure> {
    let format = Fields::of_query(uri)?.values.remove("format").and_then(|format| RawOption::new(format, None));
    let dialect = format.map_or(Ok(Dialect::Mcp), |format| format.choice(&Dialect::NAMES));
    let dialect = dialect.map_err(|why| Fault::BadRequest("format").because(format!("format {why}.")))?;
    let prefix = prefix(uri)?;
    Ok(Json(session.offered().map(|tool| tool.definition(dialect, &prefix)).collect()))
}

pub async fn call(
    State(toolbox): State<Arc<Toolbox>>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
    fields: Fields,
) -> Result<Json<Value>, Failure> {
    let (session, name) = (Session::new(&toolbox, SessionOptions::default(), caller)?, tool_name(&uri)?);
    if session.tool(name)?.kind.needs_session() {
        let advice =
            format!("{name} needs a session. Make one with POST /sessions, then call /sessions/<id>/tools/{name}.");
        return Err(Fault::BadRequest("name").because(advice));
    }
    Ok(Json(session.call(name, fields.values.into()).await?.fields))
}

/// The last part of the path, without the caller's prefix.
pub fn tool_name(uri: &Uri) -> Result<&str, Failure> {
    let name = uri.path().rsplit('/').next().unwrap_or("");
    Ok(name.strip_prefix(&prefix(uri)?).unwrap_or(name))
}

/// Providers allow names of up to 64 of these characters.
fn prefix(uri: &Uri) -> Result<String, Failure> {
    let prefix = Fields::of_query(uri)?.take_text("prefix")?.unwrap_or_default();
    let refusal = "prefix must be up to 32 letters, digits, _ or -, and start with a letter or _.";
    let is_valid = pattern!("^(?:[A-Za-z_][A-Za-z0-9_-]{0,31})?$").is_match(&prefix);
    if is_valid { Ok(prefix) } else { Err(Fault::BadRequest("prefix").because(refusal)) }
}
