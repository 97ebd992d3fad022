//! What a page reports.

use std::fmt;

use http::HeaderMap;

pub type Headers = Vec<(String, String)>;

pub enum Event {
    FrameAttached {
        frame: String,
        parent: String,
    },
    FrameDetached {
        frame: String,
    },
    /// The page has asked for a new document in its main frame. It may still cancel that.
    NavigationRequested {
        is_in_place: bool,
    },
    /// A frame shows a new document, which `request` brought.
    Navigated {
        is_main_frame: bool,
        url: String,
        request: String,
    },
    /// The main frame's address has changed, and its document has not.
    UrlChanged {
        url: String,
    },
    StoppedLoading,

    RequestStarted(Request),
    /// `headers` are given for documents and data only.
    Responded {
        id: String,
        status: u16,
        headers: HeaderMap,
    },
    RequestFinished {
        id: String,
    },
    RequestFailed {
        id: String,
        cause: RequestFailure,
    },
    /// On a socket or a stream of events.
    MessageSent {
        id: String,
    },
    MessageReceived {
        id: String,
    },

    RequestPaused(PausedRequest),
    ResponsePaused(PausedResponse),
    /// A paused request was answered with a demand for a password.
    Challenged {
        id: String,
        url: String,
    },
    DialogOpened(Dialog),
    DialogClosed,
    FileChooserOpened(FileChooser),
    PopUpOpened,
    Logged(ConsoleMessage),

    /// `request` fetched its script.
    WorkerStarted {
        id: String,
        request: String,
    },
    WorkerEnded {
        id: String,
    },
    ClockStopped,
    /// An event that matters could not be decoded, so the page's state is no longer known.
    Unreadable {
        name: String,
    },
    Crashed,
    Closed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ResourceKind {
    Document,
    Stylesheet,
    Script,
    Image,
    Font,
    Media,
    Xhr,
    Fetch,
    EventSource,
    WebSocket,
    /// A beacon, a report or a prefetch: the page never sees the answer.
    Ping,
    Other,
}

impl ResourceKind {
    pub fn is_media(self) -> bool {
        matches!(self, Self::Image | Self::Font | Self::Media)
    }

    /// Whether a script asked for it to use the answer.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Xhr | Self::Fetch | Self::EventSource | Self::WebSocket)
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub struct Request {
    /// The same for each hop of a redirect.
    pub id: String,
    pub url: String,
    pub method: String,
    pub kind: ResourceKind,
    /// What it sends; empty if that is not known.
    pub body: Option<String>,
    /// It is for the main frame's next document.
    pub is_navigation: bool,
    pub is_of_worker: bool,
    /// The status of the hop before.
    pub redirected_by: Option<u16>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RequestFailure {
    /// The page or the browser gave it up.
    Aborted,
    /// An error status with no body to show.
    Status,
    /// In the browser's words.
    Other(String),
}

pub struct PausedRequest {
    pub id: String,
    /// Its id in the other events.
    pub request: Option<String>,
    pub url: String,
    pub method: String,
    pub kind: ResourceKind,
    pub headers: Headers,
    pub is_navigation: bool,
    pub is_redirect: bool,
}

pub struct PausedResponse {
    pub id: String,
    pub url: String,
    /// `None` if the request failed.
    pub status: Option<u16>,
    pub headers: HeaderMap,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

#[derive(Debug, Clone)]
pub struct Dialog {
    pub kind: DialogKind,
    pub message: String,
    /// What a prompt's field holds at first.
    pub suggestion: String,
}

impl fmt::Display for Dialog {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {:?}", format!("{:?}", self.kind).to_lowercase(), self.message)
    }
}

/// The driver's handle on the input that opened it.
#[derive(Debug, Clone, Copy)]
pub struct FileChooser(pub i64);

#[derive(Debug, Clone, PartialEq)]
pub enum Level {
    Uncaught,
    Error,
    Assert,
    /// `warning`, `log` and so on.
    Other(String),
}

#[derive(Debug, Clone)]
pub struct ConsoleMessage {
    pub level: Level,
    pub text: String,
    pub source: Option<SourcePosition>,
}

/// Lines and columns count from 1.
#[derive(Debug, Clone)]
pub struct SourcePosition {
    pub url: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
}
