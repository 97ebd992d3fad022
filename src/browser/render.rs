//! One read in one tab: set it up, load the page, wait for it, and take what is there.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::activity::{Activity, Requests};
use super::capture::Area;
use super::settle::{Settled, Settler};
use super::stage::Stage;
use super::tab::Tab;
use super::watch::Watcher;
use super::{BrowserError, capture};
use crate::egress::{Egress, Route};
use crate::fetch::{Fetched, Identity};

/// The most of a read's time that is set aside for taking an unfinished page.
const SALVAGE_TIME: Duration = Duration::from_millis(1_500);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub scale_percent: u32,
    pub is_mobile: bool,
    pub is_landscape: bool,
    pub has_touch: bool,
}

impl Viewport {
    pub const SIZES: std::ops::RangeInclusive<u32> = 100..=4_096;
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 1280, scale_percent: 100, is_mobile: false, is_landscape: false, has_touch: false }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pictures {
    pub viewport: bool,
    pub whole_page: bool,
}

impl Pictures {
    pub fn any(self) -> bool {
        self.viewport || self.whole_page
    }
}

/// What a caller can ask of the browser beyond loading the page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Wishes {
    pub viewport: Option<Viewport>,
    pub pictures: Pictures,
    pub wait_for: Vec<String>,
    pub waits_for_network: bool,
    pub page_scripts: Vec<String>,
    pub frame_scripts: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub fetched: &'a Fetched,
    pub html: &'a str,
    /// The page goes to Chrome in this again, since its scripts, styles and queries take after it.
    pub encoding: &'static encoding_rs::Encoding,
}

pub struct Job<'a> {
    pub url: &'a Url,
    /// The answer that a plain fetch already has. Without it Chrome asks for itself.
    pub replay: Option<Replay<'a>>,
    pub identity: &'a Identity,
    pub route: &'a Route,
    pub wishes: &'a Wishes,
    pub deadline: Instant,
    /// The most time that the page gets once it has a tab.
    pub patience: Duration,
}

/// A PNG in base64, as Chrome gives it and as JSON needs it.
#[derive(Debug, Clone)]
pub struct Picture {
    pub base64: String,
    /// The page goes on below the picture's edge.
    pub is_cropped: bool,
}

pub struct Rendered {
    /// In the form that [`Dom::from_snapshot`](crate::dom::Dom::from_snapshot) reads.
    pub snapshot: String,
    pub url: Option<Url>,
    pub status: u16,
    pub last_modified: Option<String>,
    pub settled: Settled,
    pub screenshot: Option<Picture>,
    pub pageshot: Option<Picture>,
    pub requests: Requests,
}

pub async fn render(stage: &mut Stage, job: &Job<'_>, egress: &Egress) -> Result<Rendered, BrowserError> {
    let deadline = job.deadline.min(Instant::now() + job.patience);
    timeout_at(deadline, stage.set_clock_back()).await.map_err(|_| BrowserError::TimedOut)??;
    let Stage { tab, events, context, traces, .. } = stage;
    let (activity, observed) = watch::channel(Activity::new(&tab.main_frame, job.wishes.pictures.any()));
    let watcher = Watcher::new(tab, &context.gateway, job, egress, &activity);
    let read = async {
        prepare(tab, job).await?;
        navigate(tab, job);
        load(tab, job, observed, deadline).await
    };
    tokio::select! {
        biased;
        error = watcher.run(events, traces) => Err(error),
        rendered = timeout_at(deadline, read) => rendered.unwrap_or(Err(BrowserError::TimedOut)),
    }
}

fn navigate(tab: &Tab, job: &Job<'_>) {
    let mut navigation = json!({"url": job.url});
    if let Some(referer) = &job.identity.referer {
        navigation["referrer"] = referer.as_str().into();
        navigation["referrerPolicy"] = "unsafeUrl".into();
    }
    tab.page.send("Page.navigate", navigation);
}

async fn load(
    tab: &Tab,
    job: &Job<'_>,
    activity: watch::Receiver<Activity>,
    deadline: Instant,
) -> Result<Rendered, BrowserError> {
    let mut settler = Settler::new(tab, job.wishes, activity.clone());
    let finish = async {
        for script in &job.wishes.page_scripts {
            settler.settle(&[]).await?;
            settler.while_clock_runs(tab.evaluate::<Value>(None, script)).await?;
        }
        settler.settle(&job.wishes.wait_for).await
    };
    let give_up = deadline - SALVAGE_TIME.min(deadline.saturating_duration_since(Instant::now()) / 4);
    match timeout_at(give_up, finish).await {
        Ok(settled) => settled?,
        Err(_) if activity.borrow().documents == 0 => return Err(BrowserError::TimedOut),
        Err(_) => {
            settler.state.is_partial |= !tab.interrupt().await;
            tab.page.send("Page.stopLoading", json!({}));
        }
    }

    let frames = activity.borrow().frames.clone();
    settler.state.has_unread_frames = frames.len() > capture::MAX_FRAMES_READ;
    let snapshot = capture::snapshot(tab, &frames, "").await?;
    let Pictures { viewport, whole_page } = job.wishes.pictures;
    let mut picture = async |is_wanted: bool, whole_page| match is_wanted {
        true => settler
            .while_clock_runs(capture::picture(tab, if whole_page { Area::Page } else { Area::Viewport }))
            .await
            .map(Some),
        false => Ok(None),
    };
    let (screenshot, pageshot) = (picture(viewport, false).await?, picture(whole_page, true).await?);
    let activity = activity.borrow();
    let (url, last_modified) = (Url::parse(&activity.url).ok(), activity.last_modified.clone());
    let (status, requests) = (activity.status, activity.requests.clone());
    Ok(Rendered { snapshot, url, status, last_modified, settled: settler.state, screenshot, pageshot, requests })
}

async fn prepare(tab: &Tab, job: &Job<'_>) -> Result<(), BrowserError> {
    if job.identity.user_agent.is_some() || job.identity.locale.is_some() {
        tab.present_as(job.identity);
    }
    if job.wishes.viewport.is_some() || job.wishes.pictures.any() {
        tab.resize(&job.wishes.viewport.unwrap_or_default());
    }
    for script in &job.wishes.frame_scripts {
        let source = format!("addEventListener('DOMContentLoaded', () => {{\n{script}\n}});");
        tab.page.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": source})).await?;
    }
    for cookie in job.identity.parsed_cookies() {
        let mut fields = json!({"name": cookie.name(), "value": cookie.value(), "url": job.url, "path": cookie.path()});
        if let Some(domain) = cookie.domain() {
            let is_address = !matches!(url::Host::parse(domain), Ok(url::Host::Domain(_)));
            fields["domain"] = format!("{}{domain}", if is_address { "" } else { "." }).into();
            fields.as_object_mut().map(|fields| fields.remove("url"));
        }
        tab.page.call("Network.setCookie", fields).await?;
    }
    if !job.identity.headers.is_empty() {
        tab.intercept(&[]).await?;
    }
    Ok(())
}
