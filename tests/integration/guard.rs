//! The address guard's wiring. 127.0.0.1 is allowed, and our own listener on 127.0.0.2 stands for all that is not.

use axum::response::Redirect;
use serde_json::json;
use tokio::net::UdpSocket;

use crate::support::*;

async fn private_site() -> Site {
    Site::at("127.0.0.2", [("/", page("<p>The secret.</p>"))]).await
}

#[tokio::test]
async fn a_private_address_is_refused_in_any_spelling() {
    let (private, lectern) = (private_site().await, Lectern::start());
    for host in [
        "127.0.0.2",
        "127.2",
        "2130706434",
        "0x7f000002",
        "0177.0.0.2",
        "[::ffff:127.0.0.2]",
        "a@127.0.0.2",
        "１２７.0.0.2",
    ] {
        for engine in ["browser", "direct"] {
            let body = json!({"url": format!("http://{host}:{}/", private.port), "engine": engine});
            lectern.post("/r", body).reply().await.assert_fails(451, "--allow-private");
        }
    }
    assert!(private.asked().is_empty());
}

#[tokio::test]
async fn loopback_is_closed_by_default_and_our_own_port_always() {
    let site = Site::with_page(article()).await;
    let closed = Lectern::from(command().arg("serve"));
    for host in ["127.0.0.1", "localhost", "app.localhost"] {
        closed.read(format!("http://{host}:{}/", site.port)).reply().await.assert_fails(451, "--allow-private");
    }
    assert!(site.asked().is_empty());
    let open = Lectern::start();
    open.read(format!("{}/healthz", open.base)).reply().await.assert_fails(451, "own port");
}

#[tokio::test]
async fn no_kind_of_redirect_gets_there() {
    let private = private_site().await;
    let secret = private.url("/");
    let site = Site::of([
        ("/header", slowly(0, Redirect::temporary(&secret))),
        ("/script", page(format!("<script>location.href = '{secret}'</script>"))),
        ("/meta", page(format!("<meta http-equiv=refresh content='0; url={secret}'>"))),
        ("/both", page("<script>location.href = '/header'</script>")),
        ("/file", slowly(0, Redirect::temporary("file:///nothing"))),
    ])
    .await;
    let lectern = Lectern::start();
    for path in ["/header", "/script", "/meta", "/both"] {
        lectern.read(site.url(path)).reply().await.assert_fails(451, "127.0.0.2");
    }
    lectern.read(site.url("/file")).reply().await.assert_fails(451, "Only http and https");
    assert!(private.asked().is_empty());
}

#[tokio::test]
async fn a_page_cannot_reach_it_by_any_request() {
    let private = private_site().await;
    let datagrams = UdpSocket::bind("127.0.0.2:0").await.unwrap();
    let (base, stun) = (&private.base, datagrams.local_addr().unwrap());
    let html = format!(
        "{}<iframe src={base}/frame></iframe><script src={base}/script></script><link rel=stylesheet href={base}/css>
         <link rel=prefetch href={base}/prefetch><img src={base}/image><object data={base}/object></object><script>
         fetch('{base}/fetch'); navigator.sendBeacon('{base}/beacon'); new EventSource('{base}/events'); open('{base}/popup');
         new WebSocket('{base}/socket'.replace('http', 'ws')); new Worker(URL.createObjectURL(new Blob([`fetch('{base}/worker')`])));
         const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}}]}});
         peer.createDataChannel('a'); peer.setLocalDescription(); fetch('/slow')</script>",
        article()
    );
    let site = Site::of([("/", page(html)), ("/slow", slowly(800, ""))]).await;
    let reply = Lectern::start().read(site.url("/")).header("x-respond-with", "markdown,screenshot").reply().await;
    assert_has(reply.content(), &["Paragraph 6"]);
    assert_eq!((private.asked(), site.hits("/slow")), (vec![], 1));
    assert!(datagrams.try_recv(&mut [0; 64]).is_err());
}

#[tokio::test]
async fn the_allow_list_governs_documents_and_the_block_list_everything() {
    let script =
        |text: &str| slowly(0, ([("content-type", "text/javascript")], format!("document.body.append('{text}')")));
    let other =
        Site::of([("/a.js", script("From the CDN.")), ("/b.js", script("From the tracker.")), ("/", page("Framed."))])
            .await;
    let at = |host: &str, port: u16, path: &str| format!("http://{host}.localhost:{port}{path}");
    let (cdn, tracker, frame) =
        (at("cdn", other.port, "/a.js"), at("a.tracker", other.port, "/b.js"), at("cdn", other.port, "/"));
    let html = format!("<body><script src={cdn}></script><script src={tracker}></script><iframe src={frame}></iframe>");
    let site = Site::of([("/", page(html)), ("/away", slowly(0, Redirect::to(&frame)))]).await;
    let lectern = Lectern::with(&["--allowed-domains", "docs.localhost", "--blocked-domains", "tracker.localhost"]);

    let home = at("www.docs", site.port, "/");
    assert_has(lectern.read(&home).reply().await.content(), &["From the CDN."]);
    for url in [at("notdocs", other.port, "/"), at("docs", site.port, "/away")] {
        lectern.read(&url).reply().await.assert_fails(451, "allow list");
    }
    assert_eq!(other.asked(), ["/a.js"]);
    let mapped = json!({"url": format!("http://[::ffff:127.0.0.1]:{}/", other.port), "blockedDomains": ["127.0.0.1"]});
    Lectern::start().post("/r", mapped).reply().await.assert_fails(451, "block list");
    // A caller narrows the lists, even for a cached page, and cannot widen them.
    lectern.read(&home).header("x-blocked-domains", "docs.localhost").reply().await.assert_fails(451, "block list");
    lectern.read(&frame).header("x-allowed-domains", "cdn.localhost").reply().await.assert_fails(451, "allow list");
}

#[tokio::test]
async fn a_callers_proxy_is_judged_too() {
    let (site, private) = (Site::with_page(article()).await, private_site().await);
    let reply = Lectern::start().read(site.url("/")).header("x-proxy-url", &private.base).reply().await;
    reply.assert_fails(451, "127.0.0.2");
    assert!(private.asked().is_empty());
}
