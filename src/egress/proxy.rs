//! Proxies, the operator's and a caller's. Each is asked for the address that we judged, never for a name.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::TryFutureExt;
use futures_util::future::BoxFuture;
use http::Uri;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tower::{BoxError, ServiceExt};
use url::{Host, Url};

use super::{AllowedAddresses, EgressError, Endpoint, Stream, Tls, root_cause};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Protocol {
    Http,
    Https,
    Socks4,
    Socks5,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proxy {
    protocol: Protocol,
    pub(super) place: Endpoint,
    credentials: Option<(String, String)>,
}

/// Leaves the credentials out.
impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Proxy({})", self.place)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("write an http, https, socks4 or socks5 URL, such as http://user:password@proxy.example:3128")]
pub struct BadProxy;

impl FromStr for Proxy {
    type Err = BadProxy;

    fn from_str(text: &str) -> Result<Self, BadProxy> {
        let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") })
            .map_err(|_| BadProxy)?;
        let protocol = match url.scheme() {
            "http" => Protocol::Http,
            "https" => Protocol::Https,
            "socks4" | "socks4a" => Protocol::Socks4,
            "socks5" | "socks5h" => Protocol::Socks5,
            _ => return Err(BadProxy),
        };
        let host = Host::parse(url.host_str().ok_or(BadProxy)?).map_err(|_| BadProxy)?;
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let credentials =
            (!url.username().is_empty()).then(|| (decode(url.username()), decode(url.password().unwrap_or(""))));
        Ok(Self { protocol, place: Endpoint { host, port: url.port_or_known_default().unwrap_or(1080) }, credentials })
    }
}

impl Proxy {
    /// Asks the proxy at the far end of `stream` for a connection to `target`.
    pub(super) async fn tunnel(
        &self,
        stream: Stream,
        place: &Endpoint,
        target: &AllowedAddresses,
        tls: &Tls,
    ) -> Result<Stream, EgressError> {
        let failed = |error: BoxError| EgressError::Proxy { place: place.to_string(), cause: root_cause(&*error) };
        // IPv4 is what every proxy can reach.
        let address = target.addresses.iter().find(|it| it.is_ipv4()).unwrap_or(&target.addresses[0]);
        let stream = if self.protocol == Protocol::Https { tls.connect(stream, &self.place).await? } else { stream };
        let handshake = self.handshake(stream, *address).map_err(failed)?;
        handshake.await.map(TokioIo::into_inner).map_err(failed)
    }

    fn handshake(&self, stream: Stream, target: SocketAddr) -> Result<Handshake, BoxError> {
        let target: Uri = format!("http://{target}").parse()?;
        let mut stream = Some(TokioIo::new(stream));
        let connected = tower::service_fn(move |_: Uri| {
            std::future::ready(stream.take().ok_or(std::io::Error::from(std::io::ErrorKind::NotConnected)))
        });
        let unused = Uri::default();
        Ok(match self.protocol {
            Protocol::Http | Protocol::Https => {
                let mut tunnel = Tunnel::new(unused, connected);
                if let Some((user, password)) = &self.credentials {
                    tunnel = tunnel.with_auth(basic_credentials(format!("{user}:{password}").as_bytes()).parse()?);
                }
                Box::pin(tunnel.oneshot(target).err_into())
            }
            Protocol::Socks4 => Box::pin(SocksV4::new(unused, connected).oneshot(target).err_into()),
            Protocol::Socks5 => {
                let mut socks = SocksV5::new(unused, connected);
                if let Some((user, password)) = self.credentials.clone() {
                    socks = socks.with_auth(user, password);
                }
                Box::pin(socks.oneshot(target).err_into())
            }
        })
    }
}

/// The value of an authorization header for a `user:password` pair.
pub fn basic_credentials(pair: &[u8]) -> String {
    format!("Basic {}", STANDARD.encode(pair))
}

type Handshake = BoxFuture<'static, Result<TokioIo<Stream>, BoxError>>;

/// The operator's proxy: `--upstream-proxy`, else the usual variables.
pub(super) struct Upstream {
    http: Option<Result<Proxy, BadProxy>>,
    https: Option<Result<Proxy, BadProxy>>,
    /// Intercepts whatever `NO_PROXY` does not list.
    exceptions: Matcher,
    /// A proxy from the environment is not meant for this machine's own servers.
    is_explicit: bool,
}

impl Upstream {
    pub fn new(explicit: Option<Proxy>) -> Self {
        Self::in_environment(explicit, |name| std::env::var(name).ok())
    }

    fn in_environment(explicit: Option<Proxy>, look_up: impl Fn(&str) -> Option<String>) -> Self {
        // Compose and CI files often set a variable to nothing.
        let filled = |name: &str| look_up(name).filter(|value| !value.is_empty());
        let variable = |name: &str| filled(name).or_else(|| filled(&name.to_lowercase()));
        let proxy = |name| {
            explicit.clone().map(Ok).or_else(|| Some(variable(name).or_else(|| variable("ALL_PROXY"))?.trim().parse()))
        };
        Self {
            http: proxy("HTTP_PROXY"),
            https: proxy("HTTPS_PROXY"),
            exceptions: Matcher::builder()
                .all("http://proxy")
                .no(variable("NO_PROXY").unwrap_or_default())
                .build_lossy(),
            is_explicit: explicit.is_some(),
        }
    }

    /// A variable that cannot be read is an error: going direct could be just what the operator meant to prevent.
    pub fn choose(
        &self,
        place: &Endpoint,
        is_secure: bool,
        allowed: &AllowedAddresses,
    ) -> Result<Option<&Proxy>, EgressError> {
        let is_loopback = allowed.addresses.iter().all(|address| address.ip().is_loopback());
        let is_excepted =
            || format!("http://{place}").parse().is_ok_and(|uri| self.exceptions.intercept(&uri).is_none());
        let (proxy, name) = if is_secure { (&self.https, "HTTPS_PROXY") } else { (&self.http, "HTTP_PROXY") };
        let proxy = proxy.as_ref().filter(|_| (self.is_explicit || !is_loopback) && !is_excepted());
        proxy.map(Result::as_ref).transpose().map_err(|why| EgressError::Proxy {
            place: place.to_string(),
            cause: format!("{name} or ALL_PROXY is not valid; {why}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_variable_does_not_hide_the_next() {
        let upstream = Upstream::in_environment(None, |name| match name {
            "https_proxy" => Some("secure.test:3128".into()),
            "ALL_PROXY" => Some("any.test:3128".into()),
            _ => Some(String::new()),
        });
        let places = [upstream.https, upstream.http].map(|proxy| proxy.unwrap().unwrap().place.to_string());
        assert_eq!(places, ["secure.test:3128", "any.test:3128"]);
    }

    #[test]
    fn a_variable_that_is_not_valid_lets_nothing_go_direct() {
        let upstream =
            Upstream::in_environment(None, |name| (name == "HTTPS_PROXY").then(|| "htp://me:secret@a".into()));
        let place = Endpoint { host: Host::Domain("site.test".into()), port: 443 };
        let at = |address: &str| AllowedAddresses { addresses: vec![address.parse().unwrap()], is_public: true };
        let message = upstream.choose(&place, true, &at("192.0.2.1:443")).unwrap_err().to_string();
        assert!(message.contains("HTTPS_PROXY") && !message.contains("secret"), "{message}");
        assert_eq!(upstream.choose(&place, true, &at("127.0.0.1:443")).unwrap(), None);
    }
}
