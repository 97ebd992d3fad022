//! `/sessions`: a browser that lasts from one call to the next.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::{Extension, Json};
use http::Uri;
use http::request::Parts;
use serde_json::{Value, json};

use super::fields::Fields;
use super::tools::{definitions, tool_name};
use crate::browser::session::StorageState;
use crate::failure::Failure;
use crate::limits::Caller;
use crate::tools::{self, Output, Registry, Session};

/// The sessions of whoever is calling.
pub struct Sessions {
    registry: Arc<Registry>,
    pub caller: Caller,
}

impl<S: Send + Sync> FromRequestParts<S> for Sessions {
    type Rejection = <Extension<Caller> as FromRequestParts<S>>::Rejection;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        let Extension(registry) = Extension::from_request_parts(parts, state).await?;
        Ok(Self { registry, caller: Extension::from_request_parts(parts, state).await?.0 })
    }
}

impl Sessions {
    pub fn get(&self, id: &str) -> Result<Arc<Session>, Failure> {
        self.registry.get(self.caller, id)
    }
}

fn id_in(uri: &Uri) -> &str {
    uri.path().split('/').nth(2).unwrap_or("")
}

pub async fn create(sessions: Sessions, fields: Fields) -> Result<Json<Value>, Failure> {
    let options = tools::parse("the session", fields.values.into())?;
    Ok(Json(json!({"id": sessions.registry.create(sessions.caller, options)?})))
}

pub async fn close(sessions: Sessions, uri: Uri) -> Result<Json<Value>, Failure> {
    let session = sessions.registry.remove(sessions.caller, id_in(&uri))?;
    // A call that is under way ends first.
    tokio::spawn(async move { session.context.close().await });
    Ok(Json(json!({"closed": true})))
}

pub async fn state(sessions: Sessions, uri: Uri) -> Result<Json<StorageState>, Failure> {
    Ok(Json(sessions.get(id_in(&uri))?.context.export_state().await?))
}

pub async fn list(sessions: Sessions, uri: Uri) -> Result<Json<Vec<Value>>, Failure> {
    definitions(&*sessions.get(id_in(&uri))?, &uri)
}

pub async fn call(sessions: Sessions, uri: Uri, fields: Fields) -> Result<Json<Output>, Failure> {
    Ok(Json(
        sessions.get(id_in(&uri))?.logging_to(Default::default()).call(tool_name(&uri)?, fields.values.into()).await?,
    ))
}
