//! The SOCKS5 proxy through which one browser context reaches everything. Chrome sends names; we resolve and judge.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, Mutex};

use axum::serve::Listener;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use url::{Host, Url};

use super::{Egress, EgressError, Endpoint, Route, Stream};
use crate::sync::Locked;

const MAX_CONNECTIONS: usize = 256;
const MAX_FAILURES_KEPT: usize = 64;
const TLS_HANDSHAKE: u8 = 0x16;

pub struct Gateway {
    shared: Arc<Shared>,
    port: u16,
    _serving: AbortOnDropHandle<()>,
}

struct Shared {
    egress: Arc<Egress>,
    /// Until there is one, everything is refused.
    route: Mutex<Option<Route>>,
    /// Ends the connections to private addresses, which Chrome would otherwise reuse.
    private_ended: Mutex<CancellationToken>,
    all_ended: Mutex<CancellationToken>,
    failures: Mutex<Vec<(Endpoint, EgressError)>>,
}

impl Gateway {
    pub async fn open(egress: Arc<Egress>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        egress.reserve_port(port);
        let shared = Arc::new(Shared {
            egress,
            route: Mutex::default(),
            private_ended: Mutex::default(),
            all_ended: Mutex::default(),
            failures: Mutex::default(),
        });
        Ok(Self { port, _serving: AbortOnDropHandle::new(tokio::spawn(serve(listener, shared.clone()))), shared })
    }

    pub fn url(&self) -> String {
        format!("socks5://127.0.0.1:{}", self.port)
    }

    pub fn set_route(&self, route: Route) {
        if route.public_only {
            std::mem::take(&mut *self.shared.private_ended.locked()).cancel();
        }
        *self.shared.route.locked() = Some(route);
    }

    /// Ends every connection, and refuses new ones until there is a route again.
    pub fn disconnect(&self) {
        *self.shared.route.locked() = None;
        std::mem::take(&mut *self.shared.all_ended.locked()).cancel();
        self.shared.failures.locked().clear();
    }

    pub fn route(&self) -> Route {
        self.shared.route.locked().clone().unwrap_or_default()
    }

    /// Judges a page that is about to load. After a public one, nothing private can be reached.
    /// Returns whether it is public.
    pub async fn admit_page(&self, url: &Url) -> Result<bool, EgressError> {
        let route = self.route();
        let is_public = self.shared.egress.judge_document(url, &route).await?.is_public;
        if is_public {
            self.set_route(Route { public_only: true, ..route });
        }
        Ok(is_public)
    }

    /// The rules for a frame that need no look-up.
    pub fn admit_frame(&self, url: &Url) -> Result<(), EgressError> {
        self.shared.egress.check_document(url, &self.route()).map(drop)
    }

    /// Why the last connection to `place` failed. Chrome only learns that it did.
    pub fn failure(&self, place: &Endpoint) -> Option<EgressError> {
        self.shared.failures.locked().iter().rfind(|(failed, _)| failed == place).map(|(_, error)| error.clone())
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.shared.egress.release_port(self.port);
    }
}

async fn serve(mut listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        // It waits out errors such as a full file table, which pass.
        let (client, _) = Listener::accept(&mut listener).await;
        while connections.try_join_next().is_some() {}
        if connections.len() < MAX_CONNECTIONS {
            let ended = shared.all_ended.locked().clone();
            connections.spawn(ended.run_until_cancelled_owned(relay(client, shared.clone())));
        }
    }
}

async fn relay(mut client: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    client.set_nodelay(true)?;
    let place = read_request(&mut client).await?;
    let private_ended = shared.private_ended.locked().clone();
    let route = shared.route.locked().clone().ok_or(io::ErrorKind::PermissionDenied)?;
    let record = |error: EgressError| {
        let mut failures = shared.failures.locked();
        if failures.len() == MAX_FAILURES_KEPT {
            failures.remove(0);
        }
        failures.push((place.clone(), error));
        io::Error::from(io::ErrorKind::ConnectionRefused)
    };
    let (mut server, is_public) = shared.egress.dial(&place, place.port != 80, &route).await.map_err(&record)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;

    let tls = &shared.egress.tls;
    let mut first = [0];
    let mut client: Stream = match &tls.bridge {
        Some(bridge) if client.peek(&mut first).await? == 1 && first == [TLS_HANDSHAKE] => {
            match tls.connect(server, &place).await.map_err(&record) {
                Ok(verified) => {
                    server = verified;
                    Box::new(bridge.accept(client).await?)
                }
                // Chrome knows older ciphers, and fetches a missing intermediate certificate.
                Err(_) => {
                    server = shared.egress.dial(&place, true, &route).await.map_err(&record)?.0;
                    Box::new(client)
                }
            }
        }
        _ => Box::new(client),
    };
    tokio::select! {
        copied = tokio::io::copy_bidirectional(&mut client, &mut server) => copied.map(drop),
        () = private_ended.cancelled(), if !is_public => Ok(()),
    }
}

/// RFC 1928, as far as Chrome uses it: no authentication, and CONNECT.
async fn read_request(client: &mut TcpStream) -> io::Result<Endpoint> {
    async fn read_counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; client.read_u8().await?.into()];
        client.read_exact(&mut bytes).await.map(|_| bytes)
    }
    client.read_u8().await?;
    read_counted(client).await?;
    client.write_all(&[5, 0]).await?;
    let host = match client.read_u32().await?.to_be_bytes() {
        [5, 1, 0, 1] => Host::Ipv4(client.read_u32().await?.into()),
        [5, 1, 0, 4] => Host::Ipv6(client.read_u128().await?.into()),
        [5, 1, 0, 3] => {
            let name = String::from_utf8(read_counted(client).await?).map_err(io::Error::other)?;
            name.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(&name)).map_err(io::Error::other)?
        }
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    Ok(Endpoint { host, port: client.read_u16().await? })
}
