//! Accepts connections until told to stop, then lets the requests in flight finish.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

/// Also how long an idle connection is kept, so it outlasts the minute that load balancers keep theirs.
const HEADER_TIME: Duration = Duration::from_secs(75);
/// Shorter than the 30 s that Kubernetes and our compose file allow before they kill.
const DRAIN_TIME: Duration = Duration::from_secs(20);
/// Further ones wait in the kernel's backlog.
const MAX_CONNECTIONS: usize = 8_192;
/// Of a request's line and headers.
const MAX_HEAD_BYTES: usize = 128 << 10;

pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    allow_many_files();
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).max_buf_size(MAX_HEAD_BYTES);
    let accept = async {
        loop {
            let place = room.clone().acquire_owned().await;
            let (stream, _) = Listener::accept(&mut listener).await;
            tune(&stream);
            let service = TowerToHyperService::new(router.clone());
            let serving = connections.watch(http.serve_connection(TokioIo::new(stream), service));
            tokio::spawn(async move { (serving.await, place).0 });
        }
    };
    tokio::select! { () = accept => {}, () = stop => {} }
    drop(listener);
    tracing::info!("stopping");
    tokio::time::timeout(DRAIN_TIME, connections.shutdown()).await.ok();
}

fn tune(stream: &TcpStream) {
    stream.set_nodelay(true).ok();
    // A caller who takes nothing for this long would otherwise hold an answer, or a crawl, for ever.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_user_timeout(Some(Duration::from_secs(600))).ok();
}

/// The usual soft limit of 1,024 would be reached long before any of ours.
fn allow_many_files() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(u64::MAX).min(8 * MAX_CONNECTIONS as u64);
    setrlimit(Resource::Nofile, Rlimit { current: current.map(|current| current.max(wanted)), maximum }).ok();
}
