//! The commands of the DevTools protocol that we send, each with its reply.

use std::path::PathBuf;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::browser::driver::Cookie;

pub trait Command: Serialize {
    const METHOD: &str;
    type Reply: DeserializeOwned;
}

/// `"Domain.method" Type { required fields } [ optional fields ] -> Reply;`
macro_rules! commands {
    ($(
        $method:literal $Name:ident $(<$life:lifetime>)? { $($field:ident: $Type:ty),* $(,)? }
        $([ $($optional:ident: $Optional:ty),* $(,)? ])? $(-> $Reply:ty)?;
    )*) => {$(
        #[derive(Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $Name $(<$life>)? {
            $(pub $field: $Type,)*
            $($(#[serde(skip_serializing_if = "Option::is_none")] pub $optional: Option<$Optional>,)*)?
        }

        impl $(<$life>)? Command for $Name $(<$life>)? {
            const METHOD: &'static str = $method;
            type Reply = commands!(@reply $($Reply)?);
        }
    )*};
    (@reply) => { IgnoredAny };
    (@reply $Reply:ty) => { $Reply };
}

/// Declares types that Chrome sends.
macro_rules! incoming {
    ($($(#[$outer:meta])* $Name:ident { $($(#[$inner:meta])* $field:ident: $Type:ty),* $(,)? })*) => {$(
        $(#[$outer])*
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $Name { $($(#[$inner])* pub $field: $Type),* }
    )*};
}
pub(super) use incoming;

commands! {
    "Browser.getVersion" GetVersion {} -> Version;
    "Browser.getWindowForTarget" GetWindowForTarget {} -> Window;
    "Browser.setWindowBounds" SetWindowBounds { window_id: i64, bounds: WindowSize };
    "Browser.grantPermissions" GrantPermissions<'a> { permissions: &'a [&'a str], browser_context_id: &'a str };
    "Browser.setDownloadBehavior" SetDownloadBehavior<'a> { behavior: &'a str, browser_context_id: &'a str };
    "SystemInfo.getProcessInfo" GetProcessInfo {} -> Processes;

    "Target.attachToTarget" AttachToTarget<'a> { target_id: &'a str, flatten: bool } -> Attached;
    "Target.closeTarget" CloseTarget<'a> { target_id: &'a str };
    "Target.createBrowserContext" CreateBrowserContext<'a> { proxy_server: &'a str, proxy_bypass_list: &'a str } -> CreatedContext;
    "Target.createTarget" CreateTarget<'a> { url: &'a str, browser_context_id: &'a str }
        [width: u32, height: u32, new_window: bool] -> CreatedTarget;
    "Target.disposeBrowserContext" DisposeBrowserContext<'a> { browser_context_id: &'a str };
    "Target.getTargetInfo" GetTargetInfo<'a> { target_id: &'a str } -> OneTarget;
    "Target.getTargets" GetTargets {} -> Targets;
    "Target.setAutoAttach" SetAutoAttach<'a> {
        auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool, filter: Vec<TargetFilter<'a>>,
    };

    "Storage.clearDataForOrigin" ClearDataForOrigin<'a> { origin: &'a str, storage_types: &'a str };
    "Storage.getCookies" GetCookies<'a> { browser_context_id: &'a str } -> Cookies;
    "Storage.setCookies" SetCookies<'a> { cookies: &'a [Cookie], browser_context_id: &'a str };
    "ServiceWorker.enable" EnableServiceWorker {};
    "ServiceWorker.stopAllWorkers" StopAllWorkers {};

    "Page.addScriptToEvaluateOnNewDocument" AddScript<'a> { source: &'a str, run_immediately: bool }
        [world_name: &'a str] -> AddedScript;
    "Page.captureScreenshot" CaptureScreenshot<'a> { format: &'a str, optimize_for_speed: bool, capture_beyond_viewport: bool }
        [clip: Clip] -> Screenshot;
    "Page.createIsolatedWorld" CreateIsolatedWorld<'a> { frame_id: &'a str, world_name: &'a str } -> World;
    "Page.enable" EnablePage {};
    "Page.getLayoutMetrics" GetLayoutMetrics {} -> LayoutMetrics;
    "Page.getNavigationHistory" GetNavigationHistory {} -> NavigationHistory;
    "Page.getResourceContent" GetResourceContent<'a> { frame_id: &'a str, url: &'a str } -> ResourceContent;
    "Page.handleJavaScriptDialog" HandleDialog<'a> { accept: bool, prompt_text: &'a str };
    "Page.navigate" Navigate<'a> { url: &'a str } [referrer: &'a str, referrer_policy: &'a str];
    "Page.navigateToHistoryEntry" NavigateToHistoryEntry { entry_id: i64 };
    "Page.reload" Reload { ignore_cache: bool };
    "Page.removeScriptToEvaluateOnNewDocument" RemoveScript<'a> { identifier: &'a str };
    "Page.resetNavigationHistory" ResetNavigationHistory {};
    "Page.setInterceptFileChooserDialog" InterceptFileChooser { enabled: bool };
    "Page.stopLoading" StopLoading {};

    "Network.clearBrowserCache" ClearBrowserCache {};
    "Network.clearBrowserCookies" ClearBrowserCookies {};
    "Network.enable" EnableNetwork { max_total_buffer_size: u32, max_resource_buffer_size: u32, max_post_data_size: u32 };
    "Network.setBypassServiceWorker" SetBypassServiceWorker { bypass: bool };
    "Network.setCacheDisabled" SetCacheDisabled { cache_disabled: bool };

    "Fetch.continueRequest" ContinueRequest<'a> { request_id: &'a str } [headers: Vec<HeaderEntry>, intercept_response: bool];
    "Fetch.continueWithAuth" ContinueWithAuth<'a> { request_id: &'a str, auth_challenge_response: AuthResponse<'a> };
    "Fetch.enable" EnableFetch { patterns: Vec<RequestPattern>, handle_auth_requests: bool };
    "Fetch.failRequest" FailRequest<'a> { request_id: &'a str, error_reason: &'a str };
    "Fetch.fulfillRequest" FulfillRequest<'a> {
        request_id: &'a str, response_code: u16, response_phrase: &'a str, response_headers: Vec<HeaderEntry>, body: String,
    };
    "Fetch.takeResponseBodyAsStream" TakeResponseBody<'a> { request_id: &'a str } -> Stream;
    "IO.close" CloseStream<'a> { handle: &'a str };
    "IO.read" ReadStream<'a> { handle: &'a str, size: usize } -> Chunk;

    "Log.enable" EnableLog {};
    "Runtime.callFunctionOn" CallFunctionOn<'a> {
        object_id: &'a str, function_declaration: &'a str, arguments: Vec<Argument<'a>>, return_by_value: bool, await_promise: bool,
    } -> Evaluated;
    "Runtime.enable" EnableRuntime {};
    "Runtime.evaluate" Evaluate<'a> { expression: &'a str, return_by_value: bool, await_promise: bool, repl_mode: bool }
        [context_id: i64] -> Evaluated;
    "Runtime.runIfWaitingForDebugger" RunIfWaitingForDebugger {};
    "Runtime.terminateExecution" TerminateExecution {};

    "Emulation.setDeviceMetricsOverride" SetDeviceMetrics {
        width: u32, height: u32, screen_width: u32, screen_height: u32, device_scale_factor: f64, mobile: bool,
        dont_set_visible_size: bool,
    } [screen_orientation: ScreenOrientation];
    "Emulation.setFocusEmulationEnabled" EmulateFocus { enabled: bool };
    "Emulation.setGeolocationOverride" SetGeolocation { latitude: f64, longitude: f64, accuracy: f64 };
    "Emulation.setLocaleOverride" SetLocale<'a> { locale: &'a str };
    "Emulation.setScriptExecutionDisabled" DisableScripts { value: bool };
    "Emulation.setTimezoneOverride" SetTimezone<'a> { timezone_id: &'a str };
    "Emulation.setTouchEmulationEnabled" EmulateTouch { enabled: bool };
    "Emulation.setUserAgentOverride" SetUserAgent { user_agent: String, accept_language: String } [user_agent_metadata: ClientHints];
    "Emulation.setVirtualTimePolicy" SetVirtualTimePolicy { policy: VirtualTimePolicy }
        [budget: f64, max_virtual_time_task_starvation_count: u32];

    "DOM.getBoxModel" GetBoxModel { backend_node_id: i64 } -> BoxModel;
    "DOM.getFrameOwner" GetFrameOwner<'a> { frame_id: &'a str } -> FrameOwner;
    "DOM.getNodeForLocation" GetNodeForLocation { x: i64, y: i64 } -> NodeAtLocation;
    "DOM.resolveNode" ResolveNode { backend_node_id: i64, execution_context_id: i64 } -> ResolvedNode;
    "DOM.setFileInputFiles" SetFileInputFiles<'a> { files: &'a [PathBuf] } [backend_node_id: i64, object_id: String];

    "Input.dispatchDragEvent" DispatchDragEvent<'a> { r#type: &'a str, x: f64, y: f64, data: Value };
    "Input.dispatchKeyEvent" DispatchKeyEvent<'a> {
        r#type: &'a str, key: &'a str, code: &'a str, windows_virtual_key_code: u32, text: &'a str, modifiers: u8,
    };
    "Input.dispatchMouseEvent" DispatchMouseEvent<'a> { r#type: &'a str, x: f64, y: f64, button: &'a str, buttons: u8, click_count: u32 };
    "Input.insertText" InsertText<'a> { text: &'a str };
    "Input.setInterceptDrags" InterceptDrags { enabled: bool };
}

pub const SHARED_WORKER: &str = "shared_worker";

impl<'a> SetAutoAttach<'a> {
    /// Each new target of these types waits for us before it runs.
    pub fn to(types: &[&'a str]) -> Self {
        let filter = types.iter().map(|r#type| TargetFilter { r#type }).collect();
        Self { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter }
    }
}

impl EnableNetwork {
    /// Chrome keeps no answers, and reports enough of a request's body to tell it from another.
    pub fn lightly() -> Self {
        Self { max_post_data_size: 16 << 10, ..Self::default() }
    }
}

#[derive(Default, Serialize)]
pub struct WindowSize {
    pub width: u32,
    pub height: u32,
}

#[derive(Serialize)]
pub struct TargetFilter<'a> {
    r#type: &'a str,
}

#[derive(Serialize)]
pub struct Clip {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub scale: f64,
}

#[derive(Serialize, Deserialize)]
pub struct HeaderEntry {
    pub name: String,
    pub value: String,
}

#[derive(Default, Serialize)]
#[serde(tag = "response")]
pub enum AuthResponse<'a> {
    #[default]
    CancelAuth,
    ProvideCredentials {
        username: &'a str,
        password: &'a str,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RequestPattern {
    ResourceType(&'static str),
    UrlPattern(String),
}

#[derive(Serialize)]
pub struct Argument<'a> {
    pub value: &'a str,
}

#[derive(Serialize)]
pub struct ScreenOrientation {
    pub r#type: &'static str,
    pub angle: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientHints {
    pub brands: Vec<Brand>,
    pub full_version_list: Vec<Brand>,
    pub platform: &'static str,
    pub platform_version: &'static str,
    pub architecture: &'static str,
    pub bitness: &'static str,
    pub model: &'static str,
    pub mobile: bool,
}

#[derive(Serialize)]
pub struct Brand {
    pub brand: &'static str,
    pub version: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum VirtualTimePolicy {
    Advance,
    #[default]
    Pause,
    PauseIfNetworkFetchesPending,
}

incoming! {
    Version { product: String }
    Processes { process_info: Vec<ProcessInfo> }
    ProcessInfo { r#type: String, id: i32 }
    Attached { session_id: String }
    CreatedContext { browser_context_id: String }
    CreatedTarget { target_id: String }
    OneTarget { target_info: TargetInfo }
    Targets { target_infos: Vec<TargetInfo> }
    TargetInfo { target_id: String, r#type: String, title: String, browser_context_id: Option<String> }
    Cookies { cookies: Vec<Cookie> }
    AddedScript { identifier: String }
    Screenshot { data: String }
    World { execution_context_id: i64 }
    LayoutMetrics { css_layout_viewport: LayoutViewport, css_content_size: ContentSize }
    LayoutViewport { page_x: f64, page_y: f64, client_width: f64, client_height: f64 }
    ContentSize { height: f64 }
    NavigationHistory { current_index: usize, entries: Vec<NavigationEntry> }
    NavigationEntry { id: i64, url: String }
    ResourceContent { content: String, base64_encoded: bool }
    Stream { stream: String }
    Chunk { data: String, eof: bool, #[serde(default)] base64_encoded: bool }
    Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> }
    RemoteObject {
        r#type: String,
        subtype: Option<String>,
        value: Option<Box<RawValue>>,
        /// NaN, an infinity or a big integer, as text.
        unserializable_value: Option<String>,
        description: Option<String>,
        object_id: Option<String>,
        preview: Option<Preview>,
    }
    Preview { properties: Vec<PropertyPreview> }
    PropertyPreview { name: String, value: Option<String> }
    ExceptionDetails {
        text: String,
        exception: Option<RemoteObject>,
        stack_trace: Option<StackTrace>,
        url: Option<String>,
        line_number: i64,
        column_number: i64,
    }
    StackTrace { call_frames: Vec<CallFrame> }
    CallFrame { url: String, line_number: i64, column_number: i64 }
    BoxModel { model: Boxes }
    Boxes { content: [f64; 8] }
    Window { window_id: i64 }
    FrameOwner { backend_node_id: i64 }
    NodeAtLocation { frame_id: String }
    ResolvedNode { object: RemoteObject }
}
