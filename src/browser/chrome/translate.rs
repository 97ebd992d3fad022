//! From Chrome's events to the driver's.

use http::{HeaderMap, HeaderName, HeaderValue};

use super::console;
use super::events::{CdpEvent, DialogType, LoadingFailed, RequestPaused, ResourceType};
use crate::browser::driver::{
    Dialog, DialogKind, Event, FileChooser, PausedRequest, PausedResponse, Request, RequestFailure, ResourceKind,
};
use crate::text::{one_line, shortened};

const LONGEST_DIALOG: usize = 500;

/// `None` for an event that only this driver needs.
pub fn event(event: CdpEvent, main_frame: &str) -> Option<Event> {
    use CdpEvent as Cdp;
    Some(match event {
        Cdp::FrameAttached(it) => Event::FrameAttached { frame: it.frame_id, parent: it.parent_frame_id },
        Cdp::FrameDetached(it) => Event::FrameDetached { frame: it.frame_id },
        Cdp::FrameRequestedNavigation(it) if it.frame_id == main_frame && it.url.starts_with("http") => {
            Event::NavigationRequested { is_in_place: it.disposition == "currentTab" }
        }
        Cdp::FrameNavigated(it) => Event::Navigated {
            is_main_frame: it.frame.id == main_frame,
            url: it.frame.unreachable_url.unwrap_or(it.frame.url) + it.frame.url_fragment.as_deref().unwrap_or(""),
            request: it.frame.loader_id,
        },
        Cdp::NavigatedWithinDocument(it) if it.frame_id == main_frame => Event::UrlChanged { url: it.url },
        Cdp::FrameStoppedLoading(it) if it.frame_id == main_frame => Event::StoppedLoading,

        Cdp::RequestWillBeSent(it) => Event::RequestStarted(Request {
            redirected_by: it.redirect_response.as_ref().map(|response| response.status),
            is_navigation: it.r#type == ResourceType::Document && it.frame_id.as_deref() == Some(main_frame),
            is_of_worker: it.loader_id.is_empty(),
            id: it.request_id,
            url: it.request.url,
            method: it.request.method,
            kind: kind(it.r#type),
            body: it.request.has_post_data.then_some(it.request.post_data.unwrap_or_default()),
        }),
        Cdp::WebSocketCreated(it) => Event::RequestStarted(Request {
            id: it.request_id,
            url: it.url,
            method: "GET".into(),
            kind: ResourceKind::WebSocket,
            body: Some(String::new()),
            is_navigation: false,
            is_of_worker: false,
            redirected_by: None,
        }),
        Cdp::ResponseReceived(it) | Cdp::WebSocketHandshake(it) => {
            let has_use = it.r#type == ResourceType::Document || kind(it.r#type).is_data();
            let headers = if has_use { header_map(it.response.headers) } else { HeaderMap::default() };
            Event::Responded { id: it.request_id, status: it.response.status, headers }
        }
        Cdp::LoadingFinished(it) | Cdp::WebSocketClosed(it) => Event::RequestFinished { id: it.request_id },
        Cdp::LoadingFailed(it) => failed(it),
        Cdp::WebSocketFrameError(it) => {
            Event::RequestFailed { id: it.request_id, cause: RequestFailure::Other(it.error_message) }
        }
        Cdp::WebSocketFrameSent(it) => Event::MessageSent { id: it.request_id },
        Cdp::WebSocketFrameReceived(it) | Cdp::EventSourceMessage(it) => Event::MessageReceived { id: it.request_id },

        Cdp::RequestPaused(it) => paused(*it, main_frame),
        Cdp::AuthRequired(it) => Event::Challenged { id: it.request_id, url: it.request.url },
        Cdp::DialogOpening(it) => Event::DialogOpened(Dialog {
            kind: match it.r#type {
                DialogType::Alert => DialogKind::Alert,
                DialogType::Confirm => DialogKind::Confirm,
                DialogType::Prompt => DialogKind::Prompt,
                DialogType::Beforeunload => DialogKind::BeforeUnload,
            },
            message: one_line(&shortened(&it.message, LONGEST_DIALOG)),
            suggestion: it.default_prompt.unwrap_or_default(),
        }),
        Cdp::DialogClosed(_) => Event::DialogClosed,
        Cdp::FileChooserOpened(it) => Event::FileChooserOpened(FileChooser(it.backend_node_id?)),
        Cdp::WindowOpen(_) => Event::PopUpOpened,
        Cdp::ConsoleApiCalled(it) => Event::Logged(console::of_call(it)),
        Cdp::ExceptionThrown(it) => Event::Logged(console::of_exception(it.exception_details)),
        Cdp::LogEntryAdded(it) => Event::Logged(console::of_notice(it.entry)?),

        Cdp::AttachedToTarget(it) => Event::WorkerStarted { id: it.session_id, request: it.target_info.target_id },
        Cdp::DetachedFromTarget(it) => Event::WorkerEnded { id: it.session_id },
        Cdp::VirtualTimeBudgetExpired(_) => Event::ClockStopped,
        Cdp::Unreadable(name) => Event::Unreadable { name },
        Cdp::TargetCrashed(_) => Event::Crashed,
        Cdp::Detached(_) => Event::Closed,
        Cdp::FrameRequestedNavigation(_)
        | Cdp::NavigatedWithinDocument(_)
        | Cdp::FrameStoppedLoading(_)
        | Cdp::DragIntercepted(_) => return None,
    })
}

fn kind(kind: ResourceType) -> ResourceKind {
    match kind {
        ResourceType::Document => ResourceKind::Document,
        ResourceType::Stylesheet => ResourceKind::Stylesheet,
        ResourceType::Script => ResourceKind::Script,
        ResourceType::Image => ResourceKind::Image,
        ResourceType::Font => ResourceKind::Font,
        ResourceType::Media => ResourceKind::Media,
        ResourceType::Xhr => ResourceKind::Xhr,
        ResourceType::Fetch => ResourceKind::Fetch,
        ResourceType::EventSource => ResourceKind::EventSource,
        ResourceType::WebSocket => ResourceKind::WebSocket,
        ResourceType::Ping => ResourceKind::Ping,
        ResourceType::Other => ResourceKind::Other,
    }
}

fn failed(failure: LoadingFailed) -> Event {
    let blocked = failure.cors_error_status.map(|status| status.cors_error).or(failure.blocked_reason);
    let cause = match (&*failure.error_text, blocked) {
        (_, Some(reason)) => RequestFailure::Other(format!("blocked ({reason})")),
        ("net::ERR_ABORTED", _) => RequestFailure::Aborted,
        ("net::ERR_HTTP_RESPONSE_CODE_FAILURE", _) => RequestFailure::Status,
        _ => RequestFailure::Other(failure.error_text),
    };
    Event::RequestFailed { id: failure.request_id, cause }
}

fn paused(paused: RequestPaused, main_frame: &str) -> Event {
    let RequestPaused { request_id: id, request, resource_type, .. } = paused;
    if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
        let headers = header_map(paused.response_headers.into_iter().map(|header| (header.name, header.value)));
        return Event::ResponsePaused(PausedResponse {
            id,
            url: request.url,
            status: paused.response_status_code,
            headers,
        });
    }
    let headers = request.headers.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned())));
    Event::RequestPaused(PausedRequest {
        id,
        request: paused.network_id,
        url: request.url,
        method: request.method,
        kind: kind(resource_type),
        headers: headers.collect(),
        is_navigation: resource_type == ResourceType::Document && paused.frame_id == main_frame,
        is_redirect: paused.redirected_request_id.is_some(),
    })
}

/// Chrome joins the values of a repeated header with newlines.
fn header_map(headers: impl IntoIterator<Item = (String, String)>) -> HeaderMap {
    let mut map = HeaderMap::new();
    for (name, values) in headers {
        for value in values.lines() {
            if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), HeaderValue::from_bytes(value.as_bytes())) {
                map.try_append(name, value).ok();
            }
        }
    }
    map
}
