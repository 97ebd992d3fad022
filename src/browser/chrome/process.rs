//! Finds, starts and stops the Chrome process.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal};
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{ChildStderr, Command};
use tokio::sync::OnceCell;
use tokio_util::task::TaskTracker;

use super::commands::{GetVersion, SHARED_WORKER, SetAutoAttach};
use super::connection::Connection;
use super::profile::{self, Profile};
use crate::browser::error::BrowserError;
use crate::browser::settings::Settings;
use crate::egress::{Egress, Gateway};

const START_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a Chrome that failed to start gets to finish saying why.
const LOG_TIME: Duration = Duration::from_secs(2);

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
    // The last five are web pages that full Chromium would load, each in a process, for every window.
    "--disable-features=Translate,MediaRouter,OptimizationHints,BackForwardCache,HttpsUpgrades,PaintHolding,\
     LocalNetworkAccessChecks,IsolateSandboxedIframes,RenderDocument,SpareRendererForSitePerProcess,Prerender2,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI",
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
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
];

pub fn find(settings: &Settings) -> Option<PathBuf> {
    let mut usual = PROGRAMS.iter().filter(|name| !(settings.headful && name.contains("headless")));
    settings.program.clone().or_else(|| usual.find_map(|name| which::which(name).ok()))
}

pub struct Chrome {
    pub connection: Arc<Connection>,
    /// Such as `156.0.8078.73`.
    pub version: String,
    /// Set once Chrome attaches us to each new page.
    pub attaches_to_pages: OnceCell<IgnoredAny>,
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
    pub fn major_version(&self) -> &str {
        self.version.split('.').next().unwrap_or("")
    }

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
        reapers.spawn_blocking(profile::remove_abandoned);
        let profile = Profile::create().map_err(failed)?;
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
        let authorities = egress.tls.extra_authorities();
        if !authorities.is_empty() && profile.trust(authorities).await.map_err(failed)? {
            command.env("HOME", profile.path());
        }
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
        let mappings = ends.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.fd_mappings(mappings.into()).map_err(|error| failed(std::io::Error::other(error)))?;
        let mut child = command.spawn().map_err(failed)?;
        drop(command);

        let to_chrome = pipe::Sender::from_owned_fd(to_chrome.into()).map_err(failed)?;
        let connection =
            Connection::open(to_chrome, pipe::Receiver::from_owned_fd(from_chrome.into()).map_err(failed)?);
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let (version, attaches_to_pages, memory) = Default::default();
        let mut chrome = Self { connection, version, attaches_to_pages, started: Instant::now(), group, memory };
        let complaint = tokio::spawn(main_complaint(child.stderr.take()));
        let closed = chrome.connection.closed.clone();
        reapers.spawn(async move {
            closed.cancelled().await;
            group.map(|group| rustix::process::kill_process_group(group, Signal::KILL));
            child.wait().await.ok();
            drop(dead_end);
            profile.remove().await;
        });

        match tokio::time::timeout(START_TIMEOUT, chrome.connection.browser().call(GetVersion {})).await {
            Ok(Ok(version)) => {
                chrome.version = version.product.rsplit('/').next().unwrap_or("").to_owned();
                chrome.major_version().parse().map(crate::fetch::set_chrome_version).ok();
                chrome.connection.browser().send(SetAutoAttach::to(&[SHARED_WORKER]));
                Ok(chrome)
            }
            _ => {
                drop(chrome);
                let complaint = tokio::time::timeout(LOG_TIME, complaint).await;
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
