//! Lets hyper's pooled client open its connections through [`Egress`].

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::Uri;
use http_body_util::Empty;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use url::Url;

use crate::egress::{Egress, EgressError, Endpoint, Route, Stream};

pub type Client = hyper_util::client::legacy::Client<Connector, Empty<Bytes>>;

pub fn client(egress: Arc<Egress>, route: Route) -> Client {
    hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(Duration::from_secs(30))
        .pool_max_idle_per_host(8)
        .http1_title_case_headers(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_max_headers(400)
        // As in Chrome.
        .http2_max_header_list_size(256 << 10)
        .build(Connector { egress, route })
}

/// Rides on each response: whether it came from a public address.
#[derive(Clone, Copy)]
pub struct IsPublic(pub bool);

#[derive(Clone)]
pub struct Connector {
    egress: Arc<Egress>,
    route: Route,
}

impl tower::Service<Uri> for Connector {
    type Response = Link;
    type Error = EgressError;
    type Future = BoxFuture<'static, Result<Link, EgressError>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), EgressError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let Self { egress, route } = self.clone();
        Box::pin(async move {
            let url = Url::parse(&uri.to_string()).map_err(|_| EgressError::Unresolved(uri.to_string()))?;
            let (place, is_secure) = (Endpoint::of(&url)?, url.scheme() == "https");
            let (stream, is_public) = egress.dial(&place, is_secure, &route).await?;
            let (stream, is_h2) = if is_secure {
                egress.tls.connect_offering(&["h2", "http/1.1"], stream, &place).await?
            } else {
                (stream, false)
            };
            Ok(Link { stream: TokioIo::new(stream), is_public, is_h2 })
        })
    }
}

pub struct Link {
    stream: TokioIo<Stream>,
    is_public: bool,
    is_h2: bool,
}

impl Connection for Link {
    fn connected(&self) -> Connected {
        let connected = Connected::new().extra(IsPublic(self.is_public));
        if self.is_h2 { connected.negotiated_h2() } else { connected }
    }
}

impl Read for Link {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: ReadBufCursor) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl Write for Link {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
