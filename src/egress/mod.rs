//! The only way out to a target: resolve a name, judge the address, and dial that same address.

mod address;
mod domains;
mod endpoint;
mod error;
mod gateway;
mod proxy;
mod stream;
mod tls;

use std::collections::HashSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper_util::client::legacy::connect::HttpConnector;
use tower::ServiceExt;
use url::{Host, Url};

pub use address::Allowance;
pub use domains::{Domain, DomainLists};
pub use endpoint::{AllowedAddresses, Endpoint};
pub use error::{EgressError, root_cause};
pub use gateway::Gateway;
pub use proxy::{Proxy, basic_credentials};
pub use stream::{Duplex, Stream};
pub use tls::{Tls, TlsError, crypto};

use crate::sync::Locked;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub allow_private: Vec<Allowance>,
    pub domains: DomainLists,
    pub upstream_proxy: Option<Proxy>,
    pub extra_ca: Option<PathBuf>,
}

/// What one caller's requests may reach, and by which way.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Route {
    /// Set once a public page has loaded. From then on, addresses that `--allow-private` opens are refused.
    pub public_only: bool,
    /// Narrows the operator's lists.
    pub domains: DomainLists,
    pub proxy: Option<Proxy>,
}

pub struct Egress {
    allow_private: Vec<Allowance>,
    domains: DomainLists,
    upstream: proxy::Upstream,
    own_ports: Mutex<HashSet<u16>>,
    pub tls: Tls,
}

impl Egress {
    pub fn new(settings: Settings) -> Result<Arc<Self>, TlsError> {
        Ok(Arc::new(Self {
            tls: Tls::new(settings.extra_ca.as_deref())?,
            upstream: proxy::Upstream::new(settings.upstream_proxy),
            allow_private: settings.allow_private,
            domains: settings.domains,
            own_ports: Mutex::default(),
        }))
    }

    pub fn domains(&self) -> &DomainLists {
        &self.domains
    }

    /// Marks a port of this machine as ours, so that no read can reach it.
    pub fn reserve_port(&self, port: u16) {
        self.own_ports.locked().insert(port);
    }

    fn release_port(&self, port: u16) {
        self.own_ports.locked().remove(&port);
    }

    /// The rules for a page, a redirect or a frame that need no look-up.
    pub fn check_document(&self, url: &Url, route: &Route) -> Result<Endpoint, EgressError> {
        let place = Endpoint::of(url)?;
        let host = place.host.to_string();
        self.domains.check_document(&host)?;
        route.domains.check_document(&host)?;
        Ok(place)
    }

    /// Every rule for a page, before anything is started for it.
    pub async fn judge_document(&self, url: &Url, route: &Route) -> Result<AllowedAddresses, EgressError> {
        self.judge(&self.check_document(url, route)?, route).await
    }

    pub async fn judge(&self, place: &Endpoint, route: &Route) -> Result<AllowedAddresses, EgressError> {
        let host = place.host.to_string();
        self.domains.check_request(&host)?;
        route.domains.check_request(&host)?;
        let resolved = resolve(place).await.map_err(|_| EgressError::Unresolved(host))?;
        self.choose(place, resolved, route)
    }

    fn choose(&self, place: &Endpoint, resolved: Vec<IpAddr>, route: &Route) -> Result<AllowedAddresses, EgressError> {
        let mut addresses: Vec<IpAddr> = resolved.iter().map(IpAddr::to_canonical).collect();
        let is_ours = |address: &IpAddr| address.is_loopback() || UdpSocket::bind((*address, 0)).is_ok();
        if self.own_ports.locked().contains(&place.port) && addresses.iter().any(is_ours) {
            return Err(EgressError::OwnPort(place.to_string()));
        }
        // A name with public and private addresses counts as public, and only its public addresses are dialled.
        let is_public = addresses.iter().any(|address| address::is_public(*address));
        addresses.retain(|address| match is_public {
            true => address::is_public(*address),
            false => self.allow_private.iter().any(|it| it.covers(&place.host, *address, place.port)),
        });
        if addresses.is_empty() {
            return Err(EgressError::Private(place.to_string()));
        }
        if route.public_only && !is_public {
            return Err(EgressError::PrivateFromPublic(place.to_string()));
        }
        Ok(AllowedAddresses {
            addresses: addresses.into_iter().map(|it| SocketAddr::new(it, place.port)).collect(),
            is_public,
        })
    }

    /// Returns the connection, and whether its far end is public.
    pub async fn dial(&self, place: &Endpoint, is_secure: bool, route: &Route) -> Result<(Stream, bool), EgressError> {
        let target = self.judge(place, route).await?;
        let stream = match &route.proxy {
            Some(proxy) => {
                let allowed = self.judge(&proxy.place, &Route::default()).await?;
                proxy.tunnel(self.connect(&proxy.place, is_secure, allowed).await?, place, &target, &self.tls).await?
            }
            None => self.connect(place, is_secure, target.clone()).await?,
        };
        Ok((stream, target.is_public))
    }

    async fn connect(
        &self,
        place: &Endpoint,
        is_secure: bool,
        allowed: AllowedAddresses,
    ) -> Result<Stream, EgressError> {
        match self.upstream.choose(place, is_secure, &allowed)? {
            Some(proxy) => {
                let failed =
                    |cause: io::Error| EgressError::Proxy { place: place.to_string(), cause: cause.to_string() };
                let addresses = resolve(&proxy.place).await.map_err(failed)?;
                let addresses = addresses.into_iter().map(|it| SocketAddr::new(it, proxy.place.port)).collect();
                proxy.tunnel(connect_any(addresses).await.map_err(failed)?, place, &allowed, &self.tls).await
            }
            None => connect_any(allowed.addresses)
                .await
                .map_err(|cause| EgressError::Connect { place: place.to_string(), cause: cause.to_string() }),
        }
    }
}

async fn resolve(place: &Endpoint) -> io::Result<Vec<IpAddr>> {
    Ok(match &place.host {
        Host::Ipv4(address) => vec![(*address).into()],
        Host::Ipv6(address) => vec![(*address).into()],
        // Browsers keep these on loopback whatever DNS says.
        Host::Domain(name) if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") => {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        }
        Host::Domain(name) => tokio::net::lookup_host((name.as_str(), place.port)).await?.map(|it| it.ip()).collect(),
    })
}

/// hyper's connector races IPv6 against IPv4; it is given our addresses in place of a name.
async fn connect_any(addresses: Vec<SocketAddr>) -> io::Result<Stream> {
    let uri = format!("http://judged:{}", addresses.first().map_or(0, SocketAddr::port));
    let resolver = tower::service_fn(move |_| std::future::ready(io::Result::Ok(addresses.clone().into_iter())));
    let mut connector = HttpConnector::new_with_resolver(resolver);
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    match connector.oneshot(uri.parse().map_err(io::Error::other)?).await {
        Ok(stream) => Ok(Box::new(stream.into_inner())),
        Err(error) => Err(io::Error::other(root_cause(&error))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(resolved: &[&str], public_only: bool) -> Result<AllowedAddresses, EgressError> {
        let settings = Settings { allow_private: vec!["10.0.0.0/8".parse().unwrap()], ..Settings::default() };
        let place = Endpoint { host: Host::Domain("site.test".into()), port: 80 };
        let resolved = resolved.iter().map(|address| address.parse().unwrap()).collect();
        Egress::new(settings).unwrap().choose(&place, resolved, &Route { public_only, ..Route::default() })
    }

    #[test]
    fn a_public_page_cannot_use_an_allowance() {
        assert!(!choose(&["10.0.0.1"], false).unwrap().is_public);
        assert!(matches!(choose(&["10.0.0.1"], true), Err(EgressError::PrivateFromPublic(_))));
        assert!(matches!(choose(&["192.168.0.1"], false), Err(EgressError::Private(_))));
    }

    #[test]
    fn a_name_with_mixed_answers_is_dialled_only_in_public() {
        assert_eq!(choose(&["10.0.0.1", "1.1.1.1"], false).unwrap().addresses, ["1.1.1.1:80".parse().unwrap()]);
    }
}
