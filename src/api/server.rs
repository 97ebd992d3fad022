//! Accepts connections until told to stop, then lets the requests in flight finish.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

/// Also how long an idle connection is kept, so it outlasts the minute that load balancers keep theirs.
const HEADER_TIME: Duration = Duration::from_secs(75);
/// Shorter than the 30 s that Kubernetes and our compose file allow before they kill.
const DRAIN_TIME: Duration = Duration::from_secs(20);

pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME);
    let accept = async {
        loop {
            let (stream, _) = Listener::accept(&mut listener).await;
            stream.set_nodelay(true).ok();
            let service = TowerToHyperService::new(router.clone());
            tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
        }
    };
    tokio::select! { () = accept => {}, () = stop => {} }
    drop(listener);
    tracing::info!("stopping");
    tokio::time::timeout(DRAIN_TIME, connections.shutdown()).await.ok();
}
