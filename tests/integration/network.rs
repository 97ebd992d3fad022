//! Both engines inside a company network: a proxy, and a private certificate authority.

use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

async fn scripted_site() -> Site {
    let script = ([("content-type", "text/javascript")], "document.body.append('The script ran.')");
    Site::of([("/", page("<body><p>The page came.</p><script src=/a.js></script>")), ("/a.js", slowly(0, script))])
        .await
}

/// Puts TLS in front of `site`. Returns its URL and the authority's certificate.
async fn behind_tls(site: &Site) -> (String, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["localhost".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    let config = rustls::ServerConfig::builder_with_provider(lectern::egress::crypto())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key);
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), site.port);
    let url = format!("https://localhost:{}/", listener.local_addr().unwrap().port());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let accepting = acceptor.accept(client);
            tokio::spawn(async move {
                copy_bidirectional(&mut accepting.await?, &mut TcpStream::connect(("127.0.0.1", port)).await?).await
            });
        }
    });
    (url, authority.pem())
}

/// An HTTP proxy that tunnels to loopback. Returns its address and the requests that it got.
async fn proxy() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, requests) = (listener.local_addr().unwrap().to_string(), Arc::new(Mutex::new(Vec::new())));
    let log = requests.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                head.push(client.read_u8().await.unwrap().into());
            }
            let port: u16 = head.split(' ').nth(1).unwrap().strip_prefix("127.0.0.1:").unwrap().parse().unwrap();
            let mut server = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            log.lock().unwrap().push(head);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut server).await });
        }
    });
    (address, requests)
}

/// A SOCKS proxy of either version that takes IPv4 addresses and no password.
async fn socks(mut client: TcpStream) -> std::io::Result<(u64, u64)> {
    let (version, mut request) = (client.read_u8().await?, [0; 10]);
    let (port, granted) = if version == 4 {
        client.read_exact(&mut request[..8]).await?;
        ([request[1], request[2]], &[0, 90, 0, 0, 0, 0, 0, 0][..])
    } else {
        let methods = client.read_u8().await?;
        client.read_exact(&mut request[..methods.into()]).await?;
        client.write_all(&[5, 0]).await?;
        client.read_exact(&mut request).await?;
        ([request[8], request[9]], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0][..])
    };
    client.write_all(granted).await?;
    copy_bidirectional(&mut client, &mut TcpStream::connect(("127.0.0.1", u16::from_be_bytes(port))).await?).await
}

#[tokio::test]
async fn socks_proxies_carry_both_engines() {
    let (site, lectern) = (scripted_site().await, Lectern::start());
    for scheme in ["socks4", "socks5"] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (proxy, tunnels) = (format!("{scheme}://{}", listener.local_addr().unwrap()), Arc::new(Mutex::new(0)));
        let count = tunnels.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                *count.lock().unwrap() += 1;
                tokio::spawn(socks(client));
            }
        });
        let reply = lectern.read(site.url("/")).header("x-proxy-url", proxy).reply().await;
        assert_has(reply.content(), &["The script ran."]);
        assert!(*tunnels.lock().unwrap() >= 2);
    }
}

#[tokio::test]
async fn certificates_are_verified_and_an_extra_authority_is_trusted() {
    let site = scripted_site().await;
    let (url, authority) = behind_tls(&site).await;
    let lectern = Lectern::start();
    for target in [&url, url.trim_start_matches("https://")] {
        lectern.read(target).reply().await.assert_fails(422, "--extra-ca");
    }
    let embedding = Site::with_page(format!("{}<script src={url}a.js></script>", article())).await;
    assert_lacks(lectern.read(embedding.url("/")).reply().await.content(), &["The script ran."]);
    assert!(site.asked().is_empty());

    let file = lectern.folder.path().join("ca.pem");
    std::fs::write(&file, authority).unwrap();
    let trusting = Lectern::with(&["--extra-ca", file.to_str().unwrap()]);
    assert_has(trusting.read(&url).reply().await.content(), &["The page came.", "The script ran."]);
    trusting.read(url.replace("localhost", "127.0.0.1")).reply().await.assert_fails(422, "certificate");
}

#[tokio::test]
async fn the_operators_proxy_carries_both_engines_with_the_cache_on() {
    let (site, (address, requests)) = (scripted_site().await, proxy().await);
    let lectern = Lectern::with(&["--upstream-proxy", &format!("http://me:secret@{address}")]);
    assert_has(lectern.read(site.url("/")).reply().await.content(), &["The script ran."]);
    assert_eq!(lectern.read(site.url("/")).reply().await.header("x-cache"), "hit");
    let requests = requests.lock().unwrap();
    assert!(requests.len() >= 2);
    requests
        .iter()
        .for_each(|head| assert_has(head, &[&format!("CONNECT 127.0.0.1:{} ", site.port), "Basic bWU6c2VjcmV0"]));
}

#[tokio::test]
async fn a_callers_proxy_carries_both_engines_and_is_not_cached() {
    let (site, (address, requests)) = (scripted_site().await, proxy().await);
    let lectern = Lectern::start();
    let reply = lectern.read(site.url("/")).header("x-proxy-url", format!("http://{address}")).reply().await;
    assert_has(reply.content(), &["The script ran."]);
    assert!(requests.lock().unwrap().len() >= 2);
    assert_eq!(lectern.read(site.url("/")).reply().await.header("x-cache"), "miss");
}

#[tokio::test]
async fn a_missing_scheme_falls_back_to_http_where_there_is_no_tls() {
    let site = Site::with_page(article()).await;
    let reply = Lectern::start().read(format!("127.0.0.1:{}/", site.port)).reply().await;
    assert_eq!(reply.field("url"), site.url("/"));
}
