//! The events of the DevTools protocol that we use. Others are passed over undecoded.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::commands::{ExceptionDetails, HeaderEntry, RemoteObject, StackTrace, TargetInfo, incoming};

macro_rules! events {
    ($($method:literal => $Name:ident($Params:ty),)*) => {
        pub enum CdpEvent {
            $($Name($Params),)*
            /// With the method's name.
            Unreadable(String),
        }

        impl CdpEvent {
            pub fn decode(method: &str, params: &str) -> Option<Self> {
                let decoded = match method {
                    $($method => serde_json::from_str(params).map(Self::$Name),)*
                    _ => return None,
                };
                Some(decoded.unwrap_or_else(|_| Self::Unreadable(method.to_owned())))
            }
        }
    };
}

events! {
    "Emulation.virtualTimeBudgetExpired" => VirtualTimeBudgetExpired(IgnoredAny),
    "Fetch.authRequired" => AuthRequired(AuthRequired),
    "Fetch.requestPaused" => RequestPaused(Box<RequestPaused>),
    "Input.dragIntercepted" => DragIntercepted(DragIntercepted),
    "Inspector.detached" => Detached(IgnoredAny),
    "Inspector.targetCrashed" => TargetCrashed(IgnoredAny),
    "Log.entryAdded" => LogEntryAdded(LogEntryAdded),
    "Network.eventSourceMessageReceived" => EventSourceMessage(OfRequest),
    "Network.loadingFailed" => LoadingFailed(LoadingFailed),
    "Network.loadingFinished" => LoadingFinished(OfRequest),
    "Network.requestWillBeSent" => RequestWillBeSent(Box<RequestWillBeSent>),
    "Network.responseReceived" => ResponseReceived(ResponseReceived),
    "Network.webSocketClosed" => WebSocketClosed(OfRequest),
    "Network.webSocketCreated" => WebSocketCreated(WebSocketCreated),
    "Network.webSocketFrameError" => WebSocketFrameError(WebSocketFrameError),
    "Network.webSocketFrameReceived" => WebSocketFrameReceived(OfRequest),
    "Network.webSocketFrameSent" => WebSocketFrameSent(OfRequest),
    "Network.webSocketHandshakeResponseReceived" => WebSocketHandshake(ResponseReceived),
    "Page.fileChooserOpened" => FileChooserOpened(FileChooserOpened),
    "Page.frameAttached" => FrameAttached(FrameAttached),
    "Page.frameDetached" => FrameDetached(OfFrame),
    "Page.frameNavigated" => FrameNavigated(FrameNavigated),
    "Page.frameRequestedNavigation" => FrameRequestedNavigation(FrameRequestedNavigation),
    "Page.frameStoppedLoading" => FrameStoppedLoading(OfFrame),
    "Page.javascriptDialogClosed" => DialogClosed(IgnoredAny),
    "Page.javascriptDialogOpening" => DialogOpening(DialogOpening),
    "Page.navigatedWithinDocument" => NavigatedWithinDocument(NavigatedWithinDocument),
    "Page.windowOpen" => WindowOpen(IgnoredAny),
    "Runtime.consoleAPICalled" => ConsoleApiCalled(ConsoleApiCalled),
    "Runtime.exceptionThrown" => ExceptionThrown(Box<ExceptionThrown>),
    "Target.attachedToTarget" => AttachedToTarget(AttachedToTarget),
    "Target.detachedFromTarget" => DetachedFromTarget(DetachedFromTarget),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum ResourceType {
    Document,
    Stylesheet,
    Script,
    Image,
    Font,
    Media,
    #[serde(rename = "XHR")]
    Xhr,
    Fetch,
    EventSource,
    WebSocket,
    #[serde(alias = "Prefetch", alias = "Preflight", alias = "CSPViolationReport")]
    Ping,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DialogType {
    Alert,
    Confirm,
    Prompt,
    Beforeunload,
}

incoming! {
    OfRequest { request_id: String }
    OfFrame { frame_id: String }
    AuthRequired { request_id: String, request: RequestLine }
    RequestLine { url: String, method: String, #[serde(default)] has_post_data: bool, post_data: Option<String> }
    RequestWithHeaders { url: String, method: String, headers: serde_json::Map<String, Value> }
    RequestPaused {
        request_id: String,
        network_id: Option<String>,
        redirected_request_id: Option<String>,
        request: RequestWithHeaders,
        frame_id: String,
        resource_type: ResourceType,
        response_error_reason: Option<String>,
        response_status_code: Option<u16>,
        #[serde(default)]
        response_headers: Vec<HeaderEntry>,
    }
    DragIntercepted { data: Value }
    LogEntryAdded { entry: LogEntry }
    LogEntry { source: String, level: String, text: String, url: Option<String>, line_number: Option<i64> }
    LoadingFailed { request_id: String, error_text: String, blocked_reason: Option<String>, cors_error_status: Option<CorsErrorStatus> }
    CorsErrorStatus { cors_error: String }
    RequestWillBeSent {
        request_id: String,
        /// Empty for a worker's requests.
        loader_id: String,
        frame_id: Option<String>,
        request: RequestLine,
        #[serde(default)]
        r#type: ResourceType,
        redirect_response: Option<StatusLine>,
    }
    StatusLine { status: u16 }
    ResponseReceived { request_id: String, #[serde(default)] r#type: ResourceType, response: ResponseHead }
    ResponseHead { status: u16, headers: HashMap<String, String> }
    WebSocketCreated { request_id: String, url: String }
    WebSocketFrameError { request_id: String, error_message: String }
    FileChooserOpened { backend_node_id: Option<i64> }
    FrameAttached { frame_id: String, parent_frame_id: String }
    FrameNavigated { frame: Frame }
    Frame { id: String, loader_id: String, url: String, url_fragment: Option<String>, unreachable_url: Option<String> }
    FrameRequestedNavigation { frame_id: String, url: String, disposition: String }
    DialogOpening { r#type: DialogType, message: String, default_prompt: Option<String> }
    NavigatedWithinDocument { frame_id: String, url: String }
    ConsoleApiCalled { r#type: String, args: Vec<RemoteObject>, stack_trace: Option<StackTrace> }
    ExceptionThrown { exception_details: ExceptionDetails }
    AttachedToTarget { session_id: String, target_info: TargetInfo }
    DetachedFromTarget { session_id: String }
}
