//! One page of Chrome.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::commands::{self as cdp, HeaderEntry, RequestPattern, VirtualTimePolicy};
use super::connection::Session;
use super::events::CdpEvent;
use super::input::Devices;
use super::process::Chrome;
use super::scripts::{Scripts, WORLD};
use super::translate;
use crate::browser::driver::{
    Area, Event, FileInput, Headers, History, HistoryEntry, Input, Navigation, Page, PageSetup, Picture, Point, Realm,
    RequestAction, RequestFilter, ResourceKind, Viewport, VirtualClock,
};
use crate::browser::error::{BrowserError, Result};
use crate::fetch::{self, Identity};
use crate::sync::Locked;

/// How long a new page's process gets to take in its setup. A navigation could otherwise overtake that.
const SETUP_TIME: Duration = Duration::from_secs(1);
/// A page that answers nothing for this long is running a script that does not yield.
const UNRESPONSIVE_AFTER: Duration = Duration::from_millis(250);
/// After this many tasks with no pause, the virtual clock moves on all the same.
const MAX_TASKS_AT_ONE_TIME: u32 = 1_000;
const MAX_PICTURE_WIDTH: f64 = 4_096.0;
const MAX_PICTURE_HEIGHT: f64 = 16_384.0;
/// Enough for the toolbars and a part of the page. The viewport has a size of its own.
const DRAWN_WINDOW: cdp::WindowSize = cdp::WindowSize { width: 800, height: 600 };
const CHUNK_BYTES: usize = 1 << 20;

pub struct ChromePage {
    id: String,
    session: Session,
    scripts: Scripts,
    devices: Devices,
    worker_scripts: Mutex<Vec<&'static str>>,
    /// A script that lasts until the page is wiped, with Chrome's id for it.
    temporary_script: Mutex<Option<(String, String)>>,
    /// It must outlast the page.
    chrome: Arc<Chrome>,
}

impl ChromePage {
    pub(super) fn attach(
        chrome: Arc<Chrome>,
        context: &str,
        id: String,
        session_id: &str,
    ) -> (Arc<Self>, BoxStream<'static, Event>) {
        let (session, mut events) =
            (chrome.connection.session(session_id), chrome.connection.events_of(session_id, context));
        let (scripts, devices) = (Scripts::new(session.clone()), Devices::new(session.clone()));
        let (worker_scripts, temporary_script) = Default::default();
        let page = Arc::new(Self { id, session, scripts, devices, worker_scripts, temporary_script, chrome });
        let own = page.clone();
        let events = stream::poll_fn(move |context| events.poll_recv(context));
        (page, events.filter_map(move |event| std::future::ready(own.receive(event))).boxed())
    }

    fn receive(&self, event: CdpEvent) -> Option<Event> {
        match &event {
            CdpEvent::FrameNavigated(_) | CdpEvent::FrameDetached(_) => self.scripts.forget_worlds(),
            CdpEvent::DragIntercepted(drag) => self.devices.begin_native_drag(drag.data.clone()),
            CdpEvent::AttachedToTarget(worker) => self.start_worker(&worker.session_id),
            _ => {}
        }
        translate::event(event, &self.id)
    }

    fn start_worker(&self, session_id: &str) {
        let worker = self.session.connection.session(session_id);
        worker.send(cdp::EnableNetwork::lightly());
        worker.send(cdp::SetAutoAttach::to(&["worker"]));
        let (lasting, temporary) = (self.worker_scripts.locked(), self.temporary_script.locked());
        for expression in lasting.iter().copied().chain(temporary.iter().map(|(source, _)| &**source)) {
            worker.send(cdp::Evaluate { expression, ..Default::default() });
        }
        worker.send(cdp::RunIfWaitingForDebugger {});
    }

    /// Headless Chrome names itself in the user agent and in client hints, and many sites refuse it for that.
    pub fn present_as(&self, identity: &Identity) {
        let brands = |is_full: bool| {
            let version = |major: u32| match is_full {
                false => major.to_string(),
                true if major == fetch::chrome_version() => self.chrome.version.clone(),
                true => format!("{major}.0.0.0"),
            };
            fetch::brands().map(|(brand, major)| cdp::Brand { brand, version: version(major) }).into()
        };
        self.session.send(cdp::SetUserAgent {
            user_agent: identity.user_agent.clone().unwrap_or_else(fetch::desktop_user_agent),
            accept_language: identity.accept_language().replace(";q=0.9", ""),
            user_agent_metadata: identity.user_agent.is_none().then(|| cdp::ClientHints {
                brands: brands(false),
                full_version_list: brands(true),
                platform: "Linux",
                platform_version: "",
                architecture: "x86",
                bitness: "64",
                model: "",
                mobile: false,
            }),
        });
        if let Some(locale) = &identity.locale {
            self.session.send(cdp::SetLocale { locale });
        }
    }

    /// Unless it `is_drawn`, the page sees this viewport while the window keeps its size.
    fn lay_out_for(&self, viewport: &Viewport, is_drawn: bool) {
        let Viewport { width, height, .. } = *viewport;
        self.session.send(cdp::SetDeviceMetrics {
            width,
            height,
            screen_width: width,
            screen_height: height,
            device_scale_factor: f64::from(viewport.scale_percent) / 100.0,
            mobile: viewport.is_mobile,
            dont_set_visible_size: !is_drawn,
            screen_orientation: viewport
                .is_landscape
                .then_some(cdp::ScreenOrientation { r#type: "landscapePrimary", angle: 90 }),
        });
        if viewport.has_touch {
            self.session.send(cdp::EmulateTouch { enabled: true });
        }
    }

    /// Full Chromium draws nothing in a window that is smaller than its toolbars, so a picture would never come.
    pub async fn enlarge_window(&self) -> Result<()> {
        let window_id = self.session.call(cdp::GetWindowForTarget {}).await?.window_id;
        self.session.call(cdp::SetWindowBounds { window_id, bounds: DRAWN_WINDOW }).await.map(drop)
    }

    pub async fn bypass_service_workers(&self) -> Result<()> {
        self.session.call(cdp::SetBypassServiceWorker { bypass: true }).await.map(drop)
    }

    /// Runs `source` among the page's own scripts, at the start of each document. Returns Chrome's id for it.
    pub async fn add_script(&self, source: &str) -> Result<String> {
        Ok(self.session.call(cdp::AddScript { source, ..Default::default() }).await?.identifier)
    }

    /// The same in workers too, until the page is wiped.
    pub async fn add_temporary_script(&self, source: String) -> Result<()> {
        let id = self.add_script(&source).await?;
        *self.temporary_script.locked() = Some((source, id));
        Ok(())
    }

    /// From here on the page can write nothing, not even as it unloads.
    pub fn freeze(&self) {
        self.session.send(cdp::DisableScripts { value: true });
        self.session.send(cdp::SetVirtualTimePolicy { policy: VirtualTimePolicy::Pause, ..Default::default() });
        if let Some((_, identifier)) = &self.temporary_script.locked().take() {
            self.session.send(cdp::RemoveScript { identifier });
        }
    }

    /// Clears the history, and all that a page of `origin` can store. Scripts may then run again.
    pub async fn wipe(&self, origin: &str) -> Result<()> {
        let session = &self.session;
        futures_util::try_join!(
            session.call(cdp::ResetNavigationHistory {}),
            session.call(cdp::ClearDataForOrigin { origin, storage_types: "all" }),
            session.call(cdp::ClearBrowserCookies {}),
            session.call(cdp::ClearBrowserCache {}),
            // Turning the cache off empties the renderer's own as well.
            session.call(cdp::SetCacheDisabled { cache_disabled: true }),
            session.call(cdp::SetCacheDisabled { cache_disabled: false }),
            session.call(cdp::DisableScripts { value: false }),
        )
        .map(drop)
    }
}

#[async_trait]
impl Page for ChromePage {
    fn id(&self) -> &str {
        &self.id
    }

    async fn start(&self, setup: &PageSetup) -> Result<()> {
        let session = &self.session;
        session.send(cdp::EnablePage {});
        session.send(cdp::EnableNetwork::lightly());
        session.send(cdp::SetAutoAttach::to(&["worker"]));
        self.worker_scripts.locked().clone_from(&setup.worker_scripts);
        // Its first, blank document is looked at too.
        let run_immediately = setup.is_interactive;
        session.send(cdp::AddScript {
            source: &setup.isolated_scripts.concat(),
            world_name: Some(WORLD),
            run_immediately,
        });
        session.send(cdp::AddScript { source: &setup.main_scripts.concat(), ..Default::default() });
        self.present_as(&setup.identity);
        self.lay_out_for(&setup.viewport, setup.is_interactive);
        let is_set_up = session.call(cdp::EmulateFocus { enabled: true });
        if let Some(timezone_id) = &setup.timezone {
            session.send(cdp::SetTimezone { timezone_id });
        }
        if let Some(it) = &setup.geolocation {
            session.send(cdp::SetGeolocation { latitude: it.latitude, longitude: it.longitude, accuracy: it.accuracy });
        }
        if setup.bypasses_caches {
            session.send(cdp::SetBypassServiceWorker { bypass: true });
            session.send(cdp::SetCacheDisabled { cache_disabled: true });
        }
        if setup.is_interactive {
            session.send(cdp::EnableRuntime {});
            session.send(cdp::EnableLog {});
            session.send(cdp::InterceptFileChooser { enabled: true });
            timeout(SETUP_TIME, self.scripts.new_world(&self.id)).await.ok();
            session.send(cdp::RunIfWaitingForDebugger {});
            return Ok(());
        }
        // A navigation would overtake a process that is still starting.
        is_set_up.await.map(drop)
    }

    fn resize(&self, viewport: &Viewport) {
        self.lay_out_for(viewport, true);
    }

    fn close(&self) {
        self.session.connection.browser().send(cdp::CloseTarget { target_id: &self.id });
    }

    fn is_lost(&self) -> bool {
        self.session.is_lost()
    }

    async fn navigate(&self, navigation: Navigation<'_>) -> Result<()> {
        match navigation {
            Navigation::To { url, referer } => {
                self.session
                    .call(cdp::Navigate { url, referrer: referer, referrer_policy: referer.and(Some("unsafeUrl")) })
                    .await
            }
            Navigation::Reload => self.session.call(cdp::Reload { ignore_cache: true }).await,
            Navigation::History(entry) => self.session.call(cdp::NavigateToHistoryEntry { entry_id: entry.id }).await,
        }
        .map(drop)
    }

    async fn history(&self) -> Result<History> {
        let history = self.session.call(cdp::GetNavigationHistory {}).await?;
        let entries = history.entries.into_iter().map(|entry| HistoryEntry { id: entry.id, url: entry.url });
        Ok(History { entries: entries.collect(), current: history.current_index })
    }

    async fn interrupt(&self, keeps_scripts_off: bool) -> bool {
        let is_stuck = timeout(UNRESPONSIVE_AFTER, self.scripts.new_world(&self.id)).await.is_err();
        if is_stuck {
            self.session.send(cdp::DisableScripts { value: true });
        }
        self.session.send(cdp::StopLoading {});
        if is_stuck {
            self.session.call(cdp::TerminateExecution {}).await.ok();
            self.session.send(cdp::DisableScripts { value: keeps_scripts_off });
        }
        is_stuck
    }

    async fn title(&self) -> Result<String> {
        Ok(self.session.connection.browser().call(cdp::GetTargetInfo { target_id: &self.id }).await?.target_info.title)
    }

    async fn evaluate(&self, realm: Realm<'_>, expression: &str) -> Result<Option<Box<RawValue>>> {
        self.scripts.evaluate(realm, expression).await
    }

    async fn evaluate_as_console(&self, script: &str) -> Result<Result<Value, String>> {
        self.scripts.evaluate_as_console(script).await
    }

    async fn call_on_frame_owner(&self, frame: &str, parent: &str, function: &str, argument: &str) -> Result<()> {
        self.scripts.call_on_frame_owner(frame, parent, function, argument).await
    }

    async fn frame_origin(&self, frame: &str) -> Result<Point> {
        let backend_node_id = self.session.call(cdp::GetFrameOwner { frame_id: frame }).await?.backend_node_id;
        let [x, y, ..] = self.session.call(cdp::GetBoxModel { backend_node_id }).await?.model.content;
        Ok([x, y])
    }

    async fn frame_at(&self, [x, y]: Point) -> Result<String> {
        Ok(self.session.call(cdp::GetNodeForLocation { x: x as i64, y: y as i64 }).await?.frame_id)
    }

    async fn input(&self, inputs: Vec<Input>) -> Result<()> {
        self.devices.dispatch(inputs).await
    }

    async fn set_files(&self, input: FileInput<'_>, files: &[PathBuf]) -> Result<()> {
        let (backend_node_id, object_id) = match input {
            FileInput::Chooser(chooser) => (Some(chooser.0), None),
            FileInput::Element { frame, expression } => (None, self.scripts.object(frame, expression).await?),
        };
        self.session.call(cdp::SetFileInputFiles { files, backend_node_id, object_id }).await.map(drop)
    }

    async fn screenshot(&self, area: Area) -> Result<Picture> {
        let mut request = cdp::CaptureScreenshot { format: "png", optimize_for_speed: true, ..Default::default() };
        let mut is_cropped = false;
        if !matches!(area, Area::Viewport) {
            let metrics = self.session.call(cdp::GetLayoutMetrics {}).await?;
            let view = metrics.css_layout_viewport;
            let [x, y, width, height] = match area {
                Area::Box([left, top, width, height]) => [left + view.page_x, top + view.page_y, width, height],
                _ => [0.0, 0.0, view.client_width, metrics.css_content_size.height],
            };
            is_cropped = height > MAX_PICTURE_HEIGHT;
            let (width, height) = (width.clamp(1.0, MAX_PICTURE_WIDTH), height.clamp(1.0, MAX_PICTURE_HEIGHT));
            request.clip = Some(cdp::Clip { x, y, width, height, scale: 1.0 });
            request.capture_beyond_viewport = height > view.client_height || width > view.client_width;
        }
        Ok(Picture { base64: self.session.call(request).await?.data, is_cropped })
    }

    async fn source(&self, url: &str) -> Result<Option<String>> {
        let file = self.session.call(cdp::GetResourceContent { frame_id: &self.id, url }).await?;
        Ok((!file.base64_encoded).then_some(file.content))
    }

    async fn intercept(&self, filters: &[RequestFilter]) -> Result<()> {
        let pattern = |filter: &RequestFilter| match filter {
            RequestFilter::Kind(ResourceKind::Document) => RequestPattern::ResourceType("Document"),
            RequestFilter::Kind(ResourceKind::Image) => RequestPattern::ResourceType("Image"),
            RequestFilter::Kind(ResourceKind::Font) => RequestPattern::ResourceType("Font"),
            RequestFilter::Kind(ResourceKind::Media) => RequestPattern::ResourceType("Media"),
            RequestFilter::Kind(_) => RequestPattern::UrlPattern("*".into()),
            RequestFilter::UrlPrefix(prefix) => RequestPattern::UrlPattern(format!("{prefix}*")),
        };
        let patterns = filters.iter().map(pattern).collect();
        self.session.call(cdp::EnableFetch { patterns, handle_auth_requests: true }).await.map(drop)
    }

    fn answer_request(&self, request_id: &str, action: RequestAction) {
        let entries = |headers: Headers| headers.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect();
        match action {
            RequestAction::Abort => self.session.send(cdp::FailRequest { request_id, error_reason: "Aborted" }),
            RequestAction::Continue { headers, pauses_response } => self.session.send(cdp::ContinueRequest {
                request_id,
                headers: headers.map(entries),
                intercept_response: pauses_response.then_some(true),
            }),
            RequestAction::Fulfil(response) => self.session.send(cdp::FulfillRequest {
                request_id,
                response_code: response.status,
                response_phrase: "OK",
                response_headers: entries(response.headers),
                body: STANDARD.encode(response.body),
            }),
        }
    }

    async fn take_body(&self, request_id: &str, limit: usize) -> Result<Bytes> {
        let handle = &self.session.call(cdp::TakeResponseBody { request_id }).await?.stream;
        let mut body = Vec::new();
        while body.len() <= limit {
            let chunk = self.session.call(cdp::ReadStream { handle, size: CHUNK_BYTES }).await?;
            match chunk.base64_encoded {
                true => {
                    STANDARD.decode_vec(chunk.data, &mut body).map_err(|it| BrowserError::Protocol(it.to_string()))?
                }
                false => body.extend(chunk.data.as_bytes()),
            }
            if chunk.eof {
                break;
            }
        }
        self.session.send(cdp::CloseStream { handle });
        if body.len() > limit { Err(BrowserError::DownloadTooLarge(limit)) } else { Ok(body.into()) }
    }

    fn answer_challenge(&self, request_id: &str, credentials: Option<(&str, &str)>) {
        let provided =
            credentials.map(|(username, password)| cdp::AuthResponse::ProvideCredentials { username, password });
        self.session.send(cdp::ContinueWithAuth { request_id, auth_challenge_response: provided.unwrap_or_default() });
    }

    fn answer_dialog(&self, accept: bool, prompt_text: &str) {
        self.session.send(cdp::HandleDialog { accept, prompt_text });
    }

    async fn stop_service_workers(&self) -> Result<()> {
        self.session.call(cdp::EnableServiceWorker {}).await?;
        self.session.call(cdp::StopAllWorkers {}).await.map(drop)
    }

    fn virtual_clock(&self) -> Option<&dyn VirtualClock> {
        Some(self)
    }
}

#[async_trait]
impl VirtualClock for ChromePage {
    async fn advance(&self, milliseconds: f64, past_requests: bool) -> Result<()> {
        let grant = cdp::SetVirtualTimePolicy {
            policy: if past_requests {
                VirtualTimePolicy::Advance
            } else {
                VirtualTimePolicy::PauseIfNetworkFetchesPending
            },
            budget: Some(milliseconds),
            max_virtual_time_task_starvation_count: Some(MAX_TASKS_AT_ONE_TIME),
        };
        self.session.call(grant).await.map(drop)
    }
}
