//! One read in one tab: set it up, load the page, wait for it, and take what is there.

use std::time::Duration;

use serde::de::IgnoredAny;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::job::{Pictures, RenderJob, Rendered, RenderedPage, Replay};
use super::tab::ReadTab;
use crate::browser::driver::{Area, Context, Cookie, Navigation, Picture, Realm, Response};
use crate::browser::error::{BrowserError, Result};
use crate::browser::explore::{self, Explorer, Plan, Until};
use crate::browser::tab::{self, End, MAX_FRAMES_READ, Policy, State, Tab};
use crate::browser::wait::{Goal, Waiter};
use crate::egress::Route;
use crate::fetch::{Fetched, Hop, MAX_REDIRECTS};
use crate::text::pattern;
use crate::warning::Warning;

/// The most of a read's time that is set aside for taking and converting an unfinished page.
const SALVAGE_TIME: Duration = Duration::from_millis(1_500);

pub async fn render(read_tab: &ReadTab, job: &RenderJob<'_>) -> Result<Rendered> {
    let (tab, deadline) = (&read_tab.tab, job.context.deadline.min(Instant::now() + job.timeout));
    let read = async {
        prepare(read_tab, job).await?;
        load(read_tab, job, deadline).await.map(|page| Rendered::Page(Box::new(page)))
    };
    tokio::select! {
        biased;
        ending = tab.wait_for(|state| early_ending(state, job)) => ending,
        rendered = timeout_at(deadline, read) => rendered.unwrap_or(Err(BrowserError::TimedOut)),
    }
}

/// What ends a read before its page has finished, if anything has.
fn early_ending(state: &State, job: &RenderJob) -> Option<Result<Rendered>> {
    if let Some(file) = &state.download {
        let redirects = job.replay.iter().flat_map(|it| it.fetched.redirects.iter().chain([&it.fetched.last]));
        return Some(Ok(Rendered::File(Box::new(Fetched { redirects: redirects.cloned().collect(), ..file.clone() }))));
    }
    let is_replaying =
        job.replay.is_some_and(|replay| state.navigation.requests() <= replay.fetched.redirects.len() + 1);
    Some(Err(match (state.end, &state.failure) {
        (Some(End::Crashed), _) => BrowserError::Crashed,
        (Some(End::Closed), _) => BrowserError::Lost,
        // A download or an empty answer leaves the page as it was.
        (_, Some(BrowserError::Download)) if state.navigation.documents > 0 => return None,
        // A page that we played back is no download. Its navigation was cut short by the death of its process.
        (_, Some(BrowserError::Download)) if is_replaying => BrowserError::Crashed,
        (_, failure) => failure.clone()?,
    }))
}

async fn prepare(read_tab: &ReadTab, job: &RenderJob<'_>) -> Result<()> {
    let (RenderJob { identity, options, .. }, ReadTab { tab, page, context, .. }) = (job, read_tab);
    read_tab.set_clock_back().await?;
    if identity.user_agent.is_some() || identity.locale.is_some() {
        page.present_as(identity);
    }
    let viewport = options.viewport.unwrap_or_default();
    if options.pictures.any() {
        page.enlarge_window().await?;
    }
    if options.viewport.is_some() || options.pictures.any() {
        tab.page.resize(&viewport);
    }
    for script in &options.frame_scripts {
        page.add_script(&format!("addEventListener('DOMContentLoaded', () => {{\n{script}\n}});")).await?;
    }
    let cookies: Vec<Cookie> = identity.parsed_cookies().map(|cookie| Cookie::of(&cookie, job.url)).collect();
    if !cookies.is_empty() {
        context.set_cookies(&cookies).await?;
    }
    let public_only = job.route.public_only || job.replay.is_some_and(|replay| replay.fetched.met_public);
    tab.gateway.set_route(Route { public_only, ..job.route.clone() });
    tab.update(|state| state.network.waits_for_media = options.pictures.any());
    let own_headers = (!identity.headers.is_empty()).then(|| (job.url.origin(), identity.headers.clone()));
    tab.set_policy(Policy {
        headers: own_headers.into_iter().collect(),
        skips_media: !options.pictures.any(),
        replay: job.replay.map(responses).unwrap_or_default(),
        max_navigations: Some(MAX_REDIRECTS + 1),
        downloads: job.downloads,
        viewport: Some(viewport),
        ..Policy::default()
    })
    .await
}

fn responses(Replay { fetched, html, encoding }: Replay) -> Vec<Response> {
    // A person sees what is in a closed shadow root too.
    let html = pattern!(r#"(?i)(<template\s[^>]*shadowrootmode=["']?)closed"#).replace_all(html, "${1}open");
    let (body, encoding, _) = encoding.encode(&html);
    let respond = |hop: &Hop, body: Vec<u8>| {
        let is_stale = |name: &str| {
            matches!(name, "content-length" | "transfer-encoding" | "content-disposition" | "content-type")
        };
        let kept = hop.headers.iter().filter(|(name, _)| !is_stale(name.as_str()));
        let kept = kept.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
        let kind = ("content-type".to_owned(), format!("text/html; charset={}", encoding.name()));
        Response { status: hop.status.as_u16(), headers: kept.chain([kind]).collect(), body: body.into() }
    };
    fetched
        .redirects
        .iter()
        .map(|hop| respond(hop, Vec::new()))
        .chain([respond(&fetched.last, body.into_owned())])
        .collect()
}

/// What a read has gathered before it takes the page.
#[derive(Default)]
struct Gathered {
    /// Exploring may change the address, but the page is still the one that was asked for.
    url: Option<String>,
    /// Of the viewport and of the whole page, once they have been taken.
    pictures: Option<[Option<Picture>; 2]>,
}

async fn load(read_tab: &ReadTab, job: &RenderJob<'_>, deadline: Instant) -> Result<RenderedPage> {
    let tab = &read_tab.tab;
    let mut waiter = Waiter::new(tab, Goal::Read { waits_for_network: job.options.waits_for_network });
    let salvage_time = SALVAGE_TIME.min(deadline.saturating_duration_since(Instant::now()) / 4);
    let mut gathered = Gathered::default();
    let finish = async {
        let navigation =
            tab.page.navigate(Navigation::To { url: job.url.as_str(), referer: job.identity.referer.as_deref() });
        // A navigation that fails says so in an event, unless the browser would not even try.
        tokio::select! {
            Err(error) = navigation => return Err(error),
            () = tab.wait_for(|state| (state.navigation.documents > 0).then_some(())) => {}
        }
        for script in &job.options.page_scripts {
            waiter.settle(tab.id(), &[]).await?;
            waiter.in_real_time(tab.evaluate::<IgnoredAny>(Realm::Main, script)).await?;
        }
        waiter.settle(tab.id(), &job.options.wait_for).await?;
        explore(read_tab, job, &mut waiter, &mut gathered, deadline - 2 * salvage_time).await
    };
    match timeout_at(deadline - salvage_time, finish).await {
        Ok(settled) => settled?,
        Err(_) if tab.state.borrow().navigation.documents == 0 => return Err(BrowserError::TimedOut),
        Err(_) => {
            let has_open_requests = !tab.state.borrow().network.open().is_empty();
            waiter.outcome.has_gap |= has_open_requests;
            waiter.outcome.is_unfinished = true;
            tab.page.interrupt(true).await;
        }
    }
    take_page(tab, job, &waiter, gathered).await
}

async fn explore(
    ReadTab { tab, page, .. }: &ReadTab,
    job: &RenderJob<'_>,
    waiter: &mut Waiter<'_>,
    gathered: &mut Gathered,
    wind_up_at: Instant,
) -> Result<()> {
    let frames = explore::inviting_frames(tab).await;
    let is_inviting =
        waiter.outcome.invites_exploring && tab.measure("lectern.invitesExploring()").await.unwrap_or(true);
    if frames.is_empty() && !is_inviting {
        return Ok(());
    }
    let presses = !job.options.skips_exploring;
    let only_gets = presses && !(job.identity.cookies.is_empty() && job.identity.headers.is_empty());
    if only_gets {
        // What a service worker sends on is not paused, so the policy would not see it.
        page.bypass_service_workers().await?;
    }
    tab.change_policy(|policy| (policy.stays_on_page, policy.only_gets) = (true, only_gets)).await?;
    tab.update(|state| state.network.begin_action());
    let document = tab.state.borrow().navigation.documents;
    gathered.url = Some(tab.state.borrow().navigation.url.clone());

    let mut explorer = Explorer::new(tab, Plan { presses, only_gets, wind_up_at });
    for frame in &frames {
        explorer.explore(frame, Until::Done).await?;
    }
    // A picture shows what scrolling has loaded, but not the last tab or page that we happened to open.
    if is_inviting && job.options.pictures.any() {
        explorer.explore(tab.id(), Until::Scrolled).await?;
        gathered.pictures = Some(take_pictures(tab, job, waiter).await?);
    }
    if is_inviting {
        explorer.explore(tab.id(), Until::Done).await?;
    }
    if explorer.has_acted() {
        waiter.review().await?;
    }
    waiter.outcome.is_unfinished |= explorer.has_failed || tab.state.borrow().navigation.documents != document;
    gathered.url = explorer.address.or(gathered.url.take());
    Ok(())
}

async fn take_pictures(tab: &Tab, job: &RenderJob<'_>, waiter: &Waiter<'_>) -> Result<[Option<Picture>; 2]> {
    let picture = async |is_wanted: bool, area| match is_wanted {
        true => waiter.in_real_time(tab.page.screenshot(area)).await.map(Some),
        false => Ok(None),
    };
    let Pictures { viewport, whole_page } = job.options.pictures;
    Ok([picture(viewport, Area::Viewport).await?, picture(whole_page, Area::Page).await?])
}

async fn take_page(tab: &Tab, job: &RenderJob<'_>, waiter: &Waiter<'_>, gathered: Gathered) -> Result<RenderedPage> {
    let frames = tab.state.borrow().frames.clone();
    let tab::Snapshot { json: snapshot, unread_frames } = tab::snapshot(&*tab.page, &frames, "").await?;
    tab.catch_up().await;
    let [screenshot, pageshot] = match gathered.pictures {
        Some(pictures) => pictures,
        None => take_pictures(tab, job, waiter).await?,
    };

    let (state, outcome) = (tab.state.borrow(), waiter.outcome);
    // A frame that has gone meanwhile is no loss.
    let has_lost_frame =
        state.network.has_failed_frame() || state.frames.iter().any(|(frame, _)| unread_frames.contains(frame));
    let is_cut = state.navigation.is_cut || state.is_unreliable;
    let warnings = [
        (outcome.is_unfinished, Warning::Unfinished),
        (outcome.lacks_selector, Warning::SelectorMissing),
        (outcome.has_gap, Warning::Unanswered),
        (outcome.has_failed_part, Warning::FailedPart),
        (has_lost_frame, Warning::FrameMissing),
        (is_cut, Warning::BrokenOff),
        (frames.len() > MAX_FRAMES_READ, Warning::TooManyFrames(MAX_FRAMES_READ)),
        (pageshot.as_ref().is_some_and(|picture| picture.is_cropped), Warning::Cropped),
    ];
    let replayed = job.replay.map(|replay| replay.fetched.cache_policy()).unwrap_or_default();
    Ok(RenderedPage {
        snapshot,
        url: Url::parse(gathered.url.as_ref().unwrap_or(&state.navigation.url)).ok(),
        status: state.navigation.status,
        last_modified: state.navigation.last_modified.clone(),
        cache_policy: replayed.and(state.cache_policy).and(state.network.cache_policy),
        is_public: tab.gateway.route().public_only,
        is_partial: outcome.is_unfinished
            || outcome.lacks_selector
            || outcome.has_failed_part
            || has_lost_frame
            || is_cut,
        is_first_document: state.navigation.documents == 1,
        has_script_failure: outcome.has_thrown || state.network.failures().0,
        warnings: warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect(),
        screenshot,
        pageshot,
        requests: state.network.log(),
    })
}
