//! `/mcp`: MCP over Streamable HTTP.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Extension;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, Method, StatusCode};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::mcp::Server;
use crate::replica;
use crate::sync::Locked;
use crate::tools::Toolbox;

/// For each key. A connection is cheap until it opens a browser, and those have a bound of their own.
const MAX_CONNECTIONS: usize = 1_000;
const SESSION_ID: &str = "mcp-session-id";

type Service = (StreamableHttpService<Server, LocalSessionManager>, Arc<LocalSessionManager>);

/// Each key has a service of its own, so no key can use another's session id.
pub struct Endpoint {
    toolbox: Arc<Toolbox>,
    stopping: CancellationToken,
    services: Mutex<HashMap<Caller, Service>>,
}

impl Endpoint {
    pub fn new(toolbox: Arc<Toolbox>, stopping: CancellationToken) -> Arc<Self> {
        Arc::new(Self { toolbox, stopping, services: Mutex::default() })
    }

    fn service(&self, caller: Caller) -> Service {
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(self.toolbox.session_idle);
        let (sessions, toolbox) = (Arc::new(sessions), self.toolbox.clone());
        // Host and Origin have been checked, by the rule of every route.
        let config = StreamableHttpServerConfig::default().disable_allowed_hosts().disable_allowed_origins();
        let connect = move || Server::new(&toolbox, false, caller).map_err(std::io::Error::other);
        (
            StreamableHttpService::new(
                connect,
                sessions.clone(),
                config.with_cancellation_token(self.stopping.child_token()),
            ),
            sessions,
        )
    }
}

pub async fn handle(
    Extension(endpoint): Extension<Arc<Endpoint>>,
    Extension(caller): Extension<Caller>,
    mut request: Request,
) -> Result<Response, Failure> {
    rewrite_id(request.headers_mut(), |id| replica::check(id).map(str::to_owned))?;
    let (service, sessions) =
        endpoint.services.locked().entry(caller).or_insert_with(|| endpoint.service(caller)).clone();
    if !request.headers().contains_key(SESSION_ID) && sessions.sessions.read().await.len() >= MAX_CONNECTIONS {
        return Err(Fault::Unavailable.because("Too many MCP sessions are open. Close some, or try again later."));
    }
    let is_closing = request.method() == Method::DELETE;
    let mut response = service.handle(request).await.into_response();
    // The official clients warn of a failure at the 202 that rmcp gives.
    if is_closing && response.status() == StatusCode::ACCEPTED {
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    rewrite_id(response.headers_mut(), |secret| Ok(replica::id_for(secret)))?;
    Ok(response)
}

/// rmcp chooses the id, so the replica's name is put on as it leaves and taken off as it returns.
fn rewrite_id(headers: &mut HeaderMap, rewrite: impl Fn(&str) -> Result<String, Failure>) -> Result<(), Failure> {
    let id = headers.get(SESSION_ID).and_then(|id| id.to_str().ok()).map(rewrite).transpose()?;
    if let Some(id) = id.and_then(|id| id.parse().ok()) {
        headers.insert(SESSION_ID, id);
    }
    Ok(())
}
