//! Finds, starts and stops the Chrome process.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{ChildStderr, Command};
use tokio_util::task::TaskTracker;

use super::cdp::{Connection, text};
use super::{BrowserError, Settings};
use crate::egress::{Egress, Gateway};

const START_TIMEOUT: Duration = Duration::from_secs(30);

/// The headless shell first: it starts a tab in a quarter of the time. Chromium last: on Ubuntu it is a snap.
const PROGRAMS: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "google-chrome-stable",
    "google-chrome",
    "/opt/google/chrome/chrome",
    "chromium",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const ARGUMENTS: &[&str] = &[
    "--remote-debugging-pipe",
    // Nothing may leave except through a gateway: not loopback, not DNS, not UDP.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    // A page and its frames share one process, and so one clock. Callers never share one.
    "--disable-site-isolation-trials",
    "--disable-features=Translate,MediaRouter,OptimizationHints,BackForwardCache,HttpsUpgrades,PaintHolding,\
     LocalNetworkAccessChecks,IsolateSandboxedIframes,RenderDocument,SpareRendererForSitePerProcess,Prerender2",
    "--disable-blink-features=AutomationControlled",
    // The second makes our scripts run in pages that have none of their own.
    "--blink-settings=lazyLoadEnabled=false,forceMainWorldInitialization=true",
    "--js-flags=--max-old-space-size=1024",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-sync",
    "--hide-scrollbars",
    "--mute-audio",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
];

pub fn find(settings: &Settings) -> Option<PathBuf> {
    let mut usual = PROGRAMS.iter().filter(|name| !(settings.headful && name.contains("headless")));
    settings.program.clone().or_else(|| usual.find_map(|name| which::which(name).ok()))
}

pub struct Chrome {
    pub connection: Arc<Connection>,
    /// The major version.
    pub version: String,
    pub started: Instant,
    pub group: Option<Pid>,
    /// The bytes that its processes held when they were last looked at.
    pub memory: AtomicU64,
}

impl Drop for Chrome {
    fn drop(&mut self) {
        self.connection.closed.cancel();
    }
}

impl Chrome {
    /// Starts Chrome. A task on `reapers` kills it, and deletes its profile, when the connection closes.
    pub async fn start(
        program: &Path,
        settings: &Settings,
        egress: &Arc<Egress>,
        reapers: &TaskTracker,
    ) -> Result<Self, BrowserError> {
        let failed = |error: std::io::Error| BrowserError::Start {
            program: program.display().to_string(),
            cause: error.to_string(),
        };
        let profile = tempfile::Builder::new().prefix("lectern-").tempdir().map_err(failed)?;
        // Chrome's own requests go to a gateway that has no route.
        let dead_end = Gateway::open(egress.clone()).await.map_err(failed)?;
        let (commands, to_chrome) = std::io::pipe().map_err(failed)?;
        let (from_chrome, replies) = std::io::pipe().map_err(failed)?;
        let ends: [(OwnedFd, _); 2] = [(commands.into(), 3), (replies.into(), 4)];

        let mut command = Command::new(program);
        command.args(ARGUMENTS).arg(format!("--proxy-server={}", dead_end.url()));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        command.args((!settings.headful).then_some("--headless"));
        command.args((settings.no_sandbox || rustix::process::geteuid().is_root()).then_some("--no-sandbox"));
        command.args(egress.tls.bridge_key.as_ref().map(|key| format!("--ignore-certificate-errors-spki-list={key}")));
        command.args(&settings.arguments);
        // Our environment holds keys that a page's process has no use for.
        let is_needed = |name: &str| {
            ["PATH", "HOME", "LANG", "TZ", "DISPLAY", "XAUTH", "WAYLAND", "XDG_", "LC_", "LD_", "FONTCONFIG", "CHROME"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_needed)));
        command.envs(["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, profile.path())));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
        let mappings = ends.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.fd_mappings(mappings.into()).map_err(|error| failed(std::io::Error::other(error)))?;
        let mut child = command.spawn().map_err(failed)?;
        drop(command);

        let to_chrome = pipe::Sender::from_owned_fd(to_chrome.into()).map_err(failed)?;
        let connection =
            Connection::open(to_chrome, pipe::Receiver::from_owned_fd(from_chrome.into()).map_err(failed)?);
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let mut chrome = Self { connection, version: String::new(), started: Instant::now(), group, memory: 0.into() };
        let complaint = tokio::spawn(main_complaint(child.stderr.take()));
        let closed = chrome.connection.closed.clone();
        reapers.spawn(async move {
            closed.cancelled().await;
            group.map(|group| rustix::process::kill_process_group(group, Signal::KILL));
            child.wait().await.ok();
            drop(dead_end);
            remove_profile(profile).await;
        });

        match tokio::time::timeout(START_TIMEOUT, chrome.connection.browser().call("Browser.getVersion", json!({})))
            .await
        {
            Ok(Ok(version)) => {
                chrome.version = text(&version, "product").split(['/', '.']).nth(1).unwrap_or("").to_owned();
                chrome.version.parse().map(crate::fetch::set_chrome_version).ok();
                Ok(chrome)
            }
            _ => {
                drop(chrome);
                let complaint = tokio::time::timeout(Duration::from_secs(2), complaint).await;
                let cause = complaint.ok().and_then(Result::ok).flatten().unwrap_or("it gave no answer".to_owned());
                let program = program.display().to_string();
                // Where chroot is denied, all that Chrome says is that its zygote did not answer.
                Err(if ["sandbox", "namespace", "from zygote"].iter().any(|sign| cause.contains(sign)) {
                    BrowserError::NoSandbox
                } else {
                    BrowserError::Start { program, cause }
                })
            }
        }
    }
}

/// Drains Chrome's log, and keeps the line that best explains a failure to start.
async fn main_complaint(log: Option<ChildStderr>) -> Option<String> {
    let mut lines = BufReader::new(log?).split(b'\n');
    let mut complaint: Option<String> = None;
    while let Ok(Some(line)) = lines.next_segment().await {
        if !line.is_empty()
            && complaint.as_ref().is_none_or(|kept| !kept.contains("FATAL") && !kept.contains("sandbox"))
        {
            complaint = Some(String::from_utf8_lossy(&line).chars().take(300).collect());
        }
    }
    complaint
}

/// Chrome's children may still write for a moment after the signal.
async fn remove_profile(profile: tempfile::TempDir) {
    for _ in 0..20 {
        if tokio::fs::remove_dir_all(profile.path()).await.is_ok() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}
