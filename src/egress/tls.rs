//! TLS and the trusted root certificates, for plain fetches and for Chrome.
//!
//! Chrome takes no CA file. So with `--extra-ca` the gateway verifies each site itself, with the roots below, and
//! speaks to Chrome under a key that exists only in this process and that Chrome is told to accept. A site that the
//! gateway cannot verify or speak to is passed through, for Chrome to verify.

use std::io;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::PublicKeyData;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::{EgressError, Endpoint, Stream};

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("--extra-ca {0} holds no usable certificate. Give a readable PEM file.")]
    BadCaFile(PathBuf),
    #[error("Could not make the key that lets Chrome use --extra-ca: {0}. Try again without that flag.")]
    Bridge(String),
}

const SUPPORTED: &str = "ring supports the default TLS versions";

#[expect(deprecated, reason = "the post-quantum provider adds a large C library to every build")]
pub fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub struct Tls {
    extra_roots: RootCertStore,
    extra_authorities: Vec<CertificateDer<'static>>,
    /// Built on first use: loading the system's roots takes milliseconds, and reading a local file needs none.
    client: OnceLock<Arc<ClientConfig>>,
    pub(super) bridge: Option<TlsAcceptor>,
    /// The hash of the bridge's public key, as Chrome wants it.
    pub bridge_key: Option<String>,
}

impl Tls {
    pub(super) fn new(extra_ca: Option<&Path>) -> Result<Self, TlsError> {
        let (extra_authorities, client, bridge, bridge_key) = Default::default();
        let mut tls = Self { extra_roots: RootCertStore::empty(), extra_authorities, client, bridge, bridge_key };
        let Some(path) = extra_ca else { return Ok(tls) };
        tls.extra_authorities = CertificateDer::pem_file_iter(path).into_iter().flatten().flatten().collect();
        tls.extra_roots.add_parsable_certificates(tls.extra_authorities.clone());
        if tls.extra_roots.is_empty() {
            return Err(TlsError::BadCaFile(path.into()));
        }
        let own = rcgen::generate_simple_self_signed(["lectern.invalid".to_owned()])
            .map_err(|it| TlsError::Bridge(it.to_string()))?;
        let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
        let server = ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .expect(SUPPORTED)
            .with_no_client_auth()
            .with_single_cert(vec![own.cert.der().clone()], key.into());
        tls.bridge = Some(Arc::new(server.map_err(|it| TlsError::Bridge(it.to_string()))?).into());
        let digest = ring::digest::digest(&ring::digest::SHA256, &own.signing_key.subject_public_key_info());
        tls.bridge_key = Some(STANDARD.encode(digest));
        Ok(tls)
    }

    pub fn extra_authorities(&self) -> &[CertificateDer<'static>] {
        &self.extra_authorities
    }

    pub fn client(&self) -> Arc<ClientConfig> {
        let configure = || {
            let mut roots = self.extra_roots.clone();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            Arc::new(
                ClientConfig::builder_with_provider(crypto())
                    .with_safe_default_protocol_versions()
                    .expect(SUPPORTED)
                    .with_root_certificates(roots)
                    .with_no_client_auth(),
            )
        };
        self.client.get_or_init(configure).clone()
    }

    pub(super) async fn connect(&self, stream: Stream, place: &Endpoint) -> Result<Stream, EgressError> {
        Ok(self.connect_offering(&[], stream, place).await?.0)
    }

    /// Also returns whether the server chose HTTP/2.
    pub async fn connect_offering(
        &self,
        protocols: &[&str],
        stream: Stream,
        place: &Endpoint,
    ) -> Result<(Stream, bool), EgressError> {
        let failed = |cause: String| EgressError::Tls { place: place.to_string(), cause };
        let name = ServerName::try_from(place.host.to_string().trim_matches(['[', ']']).to_owned());
        let name = name.map_err(|error| failed(error.to_string()))?;
        let protocols = protocols.iter().map(|protocol| protocol.as_bytes().to_vec()).collect();
        let connector = TlsConnector::from(self.client());
        let stream = connector.with_alpn(protocols).connect(name, stream).await.map_err(|error| {
            match error.get_ref().and_then(|cause| cause.downcast_ref()) {
                Some(rustls::Error::InvalidMessage(_)) => {
                    EgressError::Connect { place: place.to_string(), cause: "it speaks http, not https".into() }
                }
                _ => failed(error.to_string()),
            }
        })?;
        let is_h2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
        Ok((Box::new(AbruptEnd(stream)), is_h2))
    }
}

/// Takes a connection that closes with no `close_notify` as ended, as browsers do. HTTP's framing still shows a cut.
struct AbruptEnd<S>(S);

impl<S: AsyncRead + Unpin> AsyncRead for AbruptEnd<S> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let ended = |error: io::Error| if error.kind() == io::ErrorKind::UnexpectedEof { Ok(()) } else { Err(error) };
        Pin::new(&mut self.0).poll_read(context, buffer).map(|read| read.or_else(ended))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for AbruptEnd<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
