//! What the service says about itself.

use std::sync::{Arc, LazyLock};

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use http::header::CONTENT_TYPE;
use serde_json::{Value, json};

use super::openapi;
use crate::browser::BrowserError;
use crate::failure::{Failure, Fault};
use crate::metrics::{self, Levels};
use crate::tools::Registry;
use crate::tools::Toolbox;

pub async fn alive() -> Json<Value> {
    Json(json!({"status": "ok"}))
}

/// With no Chrome at all we can still read. One that is there and does not start is a fault to mend.
pub async fn ready(State(toolbox): State<Arc<Toolbox>>) -> Result<Json<Value>, Failure> {
    match toolbox.reader.loader.browser.ready().await {
        Ok(version) => Ok(Json(json!({"status": "ok", "chrome": version}))),
        Err(error @ BrowserError::NotInstalled) => Ok(Json(json!({"status": "ok", "warning": error.to_string()}))),
        Err(error) => Err(Fault::Unavailable.because(error.to_string())),
    }
}

pub async fn description() -> impl IntoResponse {
    static YAML: LazyLock<String> = LazyLock::new(openapi::yaml);
    ([(CONTENT_TYPE, "application/yaml")], YAML.as_str())
}

pub async fn metrics(
    State(toolbox): State<Arc<Toolbox>>,
    Extension(registry): Extension<Arc<Registry>>,
) -> impl IntoResponse {
    let levels = Levels {
        cache_bytes: toolbox.reader.cached_bytes(),
        sessions: registry.count(),
        session_browsers: toolbox.browser.open_contexts(),
        is_store_connected: toolbox.reader.is_store_connected(),
    };
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics::render(&levels))
}
