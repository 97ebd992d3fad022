//! Servers that bend the rules as far as Chrome allows. What Chrome opens, a read opens too.

use std::io::Write;
use std::process::Command;

use axum::extract::Path;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::any;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use http::{HeaderMap, HeaderValue, StatusCode};
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

async fn assert_read(lectern: &Lectern, url: &str) {
    let reply = lectern.read(url).reply().await;
    assert_eq!(reply.status, 200, "{url}: {}", reply.text);
    assert_has(reply.content(), &["Paragraph 6"]);
}

#[tokio::test]
async fn odd_compression_cookies_and_long_redirects() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    let mut deflate = DeflateEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(article().as_bytes()).and(deflate.write_all(article().as_bytes())).unwrap();
    let (gzip, deflate) = (gzip.finish().unwrap(), deflate.finish().unwrap());
    let encoded =
        |name, body: &[u8]| slowly(0, ([("content-type", "text/html"), ("content-encoding", name)], body.to_vec()));
    let cookie = HeaderValue::from_bytes("town=Málaga".as_bytes()).unwrap();
    let sets_cookie = slowly(0, ([("set-cookie", cookie.clone())], Redirect::to("/wants-cookie")));
    let wants_cookie = any(async move |headers: HeaderMap| match headers.get("cookie") == Some(&cookie) {
        true => Html(article()).into_response(),
        false => StatusCode::GONE.into_response(),
    });
    let hop = any(async |Path(left): Path<u32>| match left {
        0 => Html(article()).into_response(),
        _ => Redirect::to(&format!("/hop/{}", left - 1)).into_response(),
    });
    let routes = [
        ("/x-gzip", encoded("x-gzip", &gzip)),
        ("/no-trailer", encoded("gzip", &gzip[..gzip.len() - 8])),
        ("/raw", encoded("deflate", &deflate)),
        ("/cookie", sets_cookie),
        ("/wants-cookie", wants_cookie),
        ("/hop/{left}", hop),
    ];
    let (site, lectern) = (Site::of(routes).await, Lectern::start());
    for path in ["/x-gzip", "/no-trailer", "/raw", "/cookie", "/hop/19"] {
        assert_read(&lectern, &site.url(path)).await;
    }
}

/// Writes a root, an intermediate, and a certificate for `localhost` that says where to get the intermediate.
fn make_certificates(folder: &TempDir, issuer_url: &str) {
    let script = format!(
        "set -e; new='openssl req -x509 -newkey rsa:2048 -nodes -days 2'
        $new -subj /CN=Root -keyout root.key -out root.pem
        $new -subj /CN=Middle -keyout middle.key -out middle.pem -CA root.pem -CAkey root.key
        $new -subj /CN=localhost -keyout leaf.key -out leaf.pem -CA middle.pem -CAkey middle.key \
            -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost \
            -addext 'authorityInfoAccess=caIssuers;URI:{issuer_url}'
        openssl x509 -in middle.pem -outform der -out middle.der; cat leaf.pem middle.pem > chain.pem"
    );
    let made = Command::new("sh").args(["-c", &script]).current_dir(folder).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
}

#[tokio::test]
async fn old_ciphers_a_missing_intermediate_and_long_headers() {
    let (folder, plain) = (TempDir::new().unwrap(), Port::reserve());
    let root = folder.path().display();
    make_certificates(&folder, &format!("http://{}/middle.der", plain.address));
    std::fs::write(folder.path().join("index.html"), article() + "<a href=/barred.html>Barred</a>").unwrap();
    std::fs::write(folder.path().join("tides.csv"), "port,tide\nDover,noon\n").unwrap();
    std::fs::write(folder.path().join("robots.txt"), "User-agent: *\nDisallow: /barred").unwrap();
    let long_headers: String = (0..6).map(|number| format!("add_header x-{number} {};", "a~".repeat(1_600))).collect();
    let servers = [
        ("", "chain", "ssl_protocols TLSv1.2; ssl_ciphers ECDHE-RSA-AES128-SHA;"),
        ("", "chain", "ssl_protocols TLSv1.2; ssl_ciphers AES128-GCM-SHA256;"),
        ("", "leaf", ""),
        ("http2", "chain", &long_headers),
    ];
    let ports = servers.map(|_| Port::reserve());
    let blocks = servers.iter().zip(&ports).map(|((protocol, file, lines), Port { address, .. })| {
        format!("server {{ listen {address} ssl {protocol}; ssl_certificate {root}/{file}.pem; {lines} }}")
    });
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path {root}/{it};"));
    let configuration = format!(
        "pid {root}/pid; events {{}} http {{ access_log off; root {root}; ssl_certificate_key {root}/leaf.key; {}
        types {{ text/html html; text/csv csv; text/plain txt; }} server {{ listen {}; }} {} }}",
        temporary.concat(),
        plain.address,
        blocks.collect::<String>()
    );
    let _nginx = Server::nginx(folder.path(), &configuration, &plain).await;

    let flags = ["--allow-private", "localhost", "--extra-ca", &format!("{root}/root.pem")];
    let (trusting, wary) = (Lectern::with(&flags), Lectern::with(&flags[..2]));
    for port in &ports {
        let url = format!("https://localhost:{}", port.address.port());
        assert_read(&trusting, &url).await;
        assert_has(trusting.read(format!("{url}/tides.csv")).reply().await.content(), &["| Dover | noon |"]);
        let barred = trusting.post("/r", json!({"url": format!("{url}/barred.html"), "robotsTxt": "*"}));
        barred.reply().await.assert_fails(409, "robots.txt");
        wary.read(&url).reply().await.assert_fails(422, "No secure connection");
    }
}

#[tokio::test]
async fn both_engines_present_themselves_as_one_desktop_chrome() {
    let script = "<body><script>fetch('/part').then(async () => {
        const hints = await navigator.userAgentData.getHighEntropyValues(['fullVersionList']);
        document.body.append(JSON.stringify(hints), ` Window of ${outerWidth} around ${innerWidth}.`);
    })</script>";
    let (site, lectern) = (Site::of([("/", page(script)), ("/part", page(""))]).await, Lectern::start());
    lectern.get("/readyz").reply().await.ok();
    let reply = lectern.read(site.url("/")).reply().await;
    assert_has(reply.content(), &["Google Chrome", "Window of 1280 around 1280."]);
    assert_lacks(reply.content(), &["Headless"]);
    for name in ["user-agent", "sec-ch-ua", "sec-ch-ua-platform", "accept-language"] {
        assert_eq!(site.header("/", name), site.header("/part", name), "{name}");
    }
}
