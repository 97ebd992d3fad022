//! Overload, and Chrome's life and death.

use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::Signal;

use crate::support::*;

async fn stuck_site() -> Site {
    let waiting = page("<p>Loading…</p><script>fetch('/never')</script>");
    Site::of([("/stuck", waiting), ("/never", slowly(600_000, "")), ("/", page(article() + "<script>1</script>"))])
        .await
}

#[tokio::test]
async fn overflow_is_a_503_and_a_caller_who_hangs_up_frees_the_slot() {
    let (site, lectern) = (stuck_site().await, Lectern::with(&["--concurrency", "1", "--queue", "0"]));
    let holder = tokio::spawn(lectern.read(site.url("/stuck")).header("x-timeout", "170").send());
    eventually("the first read holds the slot", async || site.hits("/never") == 1).await;
    let refused = lectern.read(site.url("/")).reply().await;
    refused.assert_fails(503, "Try again");
    assert_eq!(refused.header("retry-after"), "2");
    holder.abort();
    eventually("the slot is free", async || lectern.read(site.url("/")).reply().await.status == 200).await;
}

#[tokio::test]
async fn many_reads_at_once_each_get_their_own_page() {
    let site =
        Site::with_page("<body><script>document.body.append(`Page ${location.search.slice(1)}.`)</script>").await;
    let lectern = Lectern::start();
    let replies = join_all((0..20).map(|number| lectern.read(site.url(&format!("/?{number}"))).reply())).await;
    replies.iter().enumerate().for_each(|(number, reply)| assert_has(reply.content(), &[&format!("Page {number}.")]));
}

#[tokio::test]
async fn a_read_survives_the_death_of_chrome() {
    let html = "<body><script>fetch('/part').then((it) => it.text()).then((it) => document.body.append(it))</script>";
    let site = Site::of([("/", page(html)), ("/part", slowly(2_000, "It came."))]).await;
    let lectern = Lectern::start();
    let kill = async {
        eventually("the read is under way", async || site.hits("/part") == 1).await;
        lectern.kill_chrome();
    };
    let (reply, ()) = tokio::join!(lectern.read(site.url("/")).reply(), kill);
    assert_has(reply.content(), &["It came."]);
    assert_eq!(site.hits("/part"), 2);
}

#[tokio::test]
async fn sigterm_finishes_reads_and_leaves_nothing() {
    let site = Site::of([("/", slowly(500, axum::response::Html(article() + "<script>1</script>")))]).await;
    let mut lectern = Lectern::start();
    let stop = async {
        eventually("the read is under way", async || site.hits("/") == 1).await;
        lectern.signal(Signal::TERM);
    };
    let (reply, ()) = tokio::join!(lectern.read(site.url("/")).reply(), stop);
    assert_eq!(reply.field("engine"), "browser");
    assert!(lectern.child.wait().unwrap().success());
    eventually("Chrome is gone", async || lectern.chrome_processes().is_empty()).await;
    assert_eq!(std::fs::read_dir(lectern.folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn sigkill_leaves_no_process() {
    let site =
        Site::with_page("<script>fetch('/started', {keepalive: true}); setTimeout(() => { for (;;); }, 50)</script>")
            .await;
    let lectern = Lectern::start();
    let _read = tokio::spawn(lectern.read(site.url("/")).timeout(Duration::from_secs(60)).send());
    eventually("the page is spinning", async || site.hits("/started") == 1).await;
    assert!(!lectern.chrome_processes().is_empty());
    lectern.signal(Signal::KILL);
    eventually("Chrome is gone", async || lectern.chrome_processes().is_empty()).await;
}

#[tokio::test]
async fn without_chrome_pages_are_read_plainly_and_marked() {
    let site = stuck_site().await;
    let mut serve = command();
    let lectern = Lectern::from(
        serve.args(["serve", "--allow-private", "127.0.0.1"]).env("PATH", "").env_remove("LECTERN_CHROME"),
    );
    let reply = lectern.read(site.url("/")).reply().await;
    assert_has(reply.content(), &["Paragraph 6"]);
    assert_eq!(reply.field("verdict"), "partial");
    assert_has(reply.field("warning"), &["apt install chromium"]);
    lectern.get("/readyz").reply().await.ok();
    lectern.read(site.url("/")).header("x-engine", "browser").reply().await.assert_fails(503, "not installed");
}

#[tokio::test]
async fn a_chrome_that_cannot_start_fails_readiness() {
    let lectern = Lectern::with(&["--chrome", "/usr/bin/false"]);
    lectern.get("/healthz").reply().await.ok();
    lectern.get("/readyz").reply().await.assert_fails(503, "--chrome");
}

#[tokio::test]
async fn the_profile_of_a_killed_process_is_removed_by_the_next() {
    let (site, mut killed) = (Site::with_page("<script>document.write('Hi')</script>").await, Lectern::start());
    killed.get("/readyz").reply().await.ok();
    let read_beside = async |folder: std::path::PathBuf| {
        let mut read = tokio::process::Command::from(command());
        assert!(read.args(["read", &site.base]).env("TMPDIR", &folder).output().await.unwrap().status.success());
        std::fs::read_dir(folder).unwrap().flatten().filter(|it| it.path().join("lectern.lock").exists()).count()
    };
    assert_eq!(read_beside(killed.folder.path().into()).await, 1);
    killed.child.kill().and(killed.child.wait()).unwrap();
    eventually("its Chrome has gone", async || killed.chrome_processes().is_empty()).await;
    assert_eq!(read_beside(killed.folder.path().into()).await, 0);
}
