//! The HTTP interface. Handlers parse, call and answer; every route and layer is listed here.

mod access;
mod admission;
mod agent;
mod crawl;
mod envelope;
mod error;
mod fields;
mod loader;
mod mcp;
mod observe;
pub mod openapi;
mod playground;
mod read;
mod search;
mod server;
mod sessions;
mod status;
mod tools;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::IntoResponse;
use axum::routing::{any, delete, get, post};
use axum::{Extension, Router};
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;

pub use access::Access;
pub use admission::Limits;
pub use server::serve;

use crate::agent::Approvals;
use crate::crawl::Crawler;
use crate::failure::Fault;
use crate::tools::{Registry, Toolbox};

/// `stopping` ends the streams that would otherwise stay open through a shutdown.
pub fn router(toolbox: Arc<Toolbox>, access: Access, limits: Limits, stopping: CancellationToken) -> Router {
    let wrong_method = async || Fault::WrongMethod.because("This route does not take that method. See /openapi.yaml.");
    // A HEAD would cost a whole read and throw it away.
    let reading = get(read::handle).post(read::handle).head(wrong_method);
    let searching = get(search::handle).post(search::handle).head(wrong_method);
    let sessions = Router::new()
        .route("/sessions", post(sessions::create))
        .route("/sessions/{id}", delete(sessions::close))
        .route("/sessions/{id}/state", get(sessions::state))
        .route("/sessions/{id}/tools", get(sessions::list))
        .route("/sessions/{id}/tools/{name}", post(sessions::call))
        .route("/agent", post(agent::ask))
        .route("/agent/approvals/{id}", post(agent::decide))
        .route_layer(Extension(Arc::new(Approvals::default())))
        .route("/metrics", get(status::metrics))
        .route_layer(Extension(Arc::new(Registry::new(toolbox.clone()))));
    let crawler = Crawler::new(toolbox.reader.clone());
    let crawls = crawl::Endpoint { crawler, quotas: limits.quotas.clone(), stopping: stopping.clone() };
    let cors = access.cors();
    let guarded = Router::new()
        .route("/r", reading.clone())
        .route("/r/", reading.clone())
        .route("/r/{*url}", reading)
        .route("/s", searching.clone())
        .route("/s/", searching.clone())
        .route("/s/{*query}", searching)
        .route("/crawl", post(crawl::handle).layer(Extension(crawls)))
        .route("/tools", get(tools::list))
        .route("/tools/{name}", post(tools::call))
        .route("/mcp", any(mcp::handle).layer(Extension(mcp::Endpoint::new(toolbox.clone(), stopping))))
        .route("/playground/preview", post(playground::render))
        .merge(sessions)
        .route_layer((
            from_fn_with_state(Arc::new(access), access::check),
            from_fn_with_state(limits, admission::admit),
        ));
    let router = guarded
        .merge(playground::files())
        .route("/openapi.json", get(async || axum::Json(openapi::document())))
        .route("/healthz", get(status::alive))
        .route("/readyz", get(status::ready))
        .route("/openapi.yaml", get(status::description))
        .method_not_allowed_fallback(wrong_method)
        .fallback(async || Fault::NotFound.because("There is no such route. To read a page, put its URL after /r/."))
        .layer(DefaultBodyLimit::max(fields::MAX_BODY_BYTES))
        .layer(CatchPanicLayer::custom(|_| {
            Fault::Internal
                .because("Lectern failed on this request. Report it with the X-Request-Id header.")
                .into_response()
        }))
        .layer(from_fn(observe::request))
        .with_state(toolbox);
    cors.into_iter().fold(router, Router::layer)
}
