//! The DevTools protocol over Chrome's pipe.
//!
//! A pipe opens no port for anyone else to find, and Chrome exits when it closes, even if we were killed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::BrowserError;
use crate::sync::Locked;

/// A tab that gets this far ahead of its reader is treated as lost, since a dropped event would falsify its state.
const MAX_QUEUED_EVENTS: usize = 20_000;

#[derive(Default)]
pub struct Event {
    pub method: String,
    pub params: Value,
}

type Reply = Result<Box<RawValue>, BrowserError>;

pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    next_id: AtomicU64,
    calls: Mutex<HashMap<u64, oneshot::Sender<Reply>>>,
    listeners: Mutex<HashMap<String, mpsc::Sender<Event>>>,
    pub closed: CancellationToken,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: Option<&'a str>,
}

impl Connection {
    pub fn open(mut to_chrome: pipe::Sender, from_chrome: pipe::Receiver) -> Arc<Self> {
        let (outgoing, mut queued) = mpsc::unbounded_channel::<Vec<u8>>();
        let closed = CancellationToken::new();
        let connection = Arc::new(Self {
            outgoing,
            next_id: 1.into(),
            calls: Mutex::default(),
            listeners: Mutex::default(),
            closed,
        });
        let shared = connection.clone();
        tokio::spawn(async move {
            let write = async {
                while let Some(message) = queued.recv().await
                    && to_chrome.write_all(&message).await.is_ok()
                {}
            };
            let read = async {
                let mut reader = BufReader::with_capacity(1 << 16, from_chrome);
                let mut message = Vec::new();
                while reader.read_until(0, &mut message).await.is_ok() && message.pop() == Some(0) {
                    shared.dispatch(&std::mem::take(&mut message));
                }
            };
            tokio::select! { () = write => {}, () = read => {}, () = shared.closed.cancelled() => {} }
            shared.closed.cancel();
            shared.listeners.locked().clear();
        });
        connection
    }

    /// A message that we cannot read, perhaps from a newer Chrome, is passed over.
    fn dispatch(&self, bytes: &[u8]) {
        let Ok(message) = serde_json::from_slice::<Message>(bytes) else { return };
        tracing::trace!(id = message.id, method = message.method, "from Chrome");
        if let Some(caller) = message.id.and_then(|id| self.calls.locked().remove(&id)) {
            let refusal = || {
                BrowserError::Protocol(message.error.unwrap_or_default()["message"].as_str().unwrap_or("").to_owned())
            };
            caller.send(message.result.ok_or_else(refusal)).ok();
        } else if let Some(method) = message.method {
            let session = message.session_id.unwrap_or("");
            let params = message.params.and_then(|params| serde_json::from_str(params.get()).ok()).unwrap_or_default();
            let mut listeners = self.listeners.locked();
            if method == "Target.detachedFromTarget" {
                listeners.remove(text(&params, "sessionId"));
            }
            if listeners.get(session).is_some_and(|listener| listener.try_send(Event { method, params }).is_err()) {
                listeners.remove(session);
            }
        }
    }

    pub fn browser(self: &Arc<Self>) -> Session {
        Session { connection: self.clone(), id: None }
    }

    /// With an empty `id`, the events are the browser's own.
    pub fn attach(self: &Arc<Self>, id: String) -> (Session, mpsc::Receiver<Event>) {
        let (listener, events) = mpsc::channel(MAX_QUEUED_EVENTS);
        let mut listeners = self.listeners.locked();
        listeners.retain(|_, listener| !listener.is_closed());
        listeners.insert(id.clone(), listener);
        (Session { connection: self.clone(), id: Some(id) }, events)
    }
}

/// The browser itself, or one of its tabs.
#[derive(Clone)]
pub struct Session {
    connection: Arc<Connection>,
    id: Option<String>,
}

impl Session {
    pub fn is_closed(&self) -> bool {
        self.connection.closed.is_cancelled()
    }

    /// Sends a command and does not wait for its answer. Chrome runs a session's commands in order.
    pub fn send(&self, method: &str, params: Value) {
        self.post(self.connection.next_id.fetch_add(1, Ordering::Relaxed), method, params);
    }

    fn post(&self, id: u64, method: &str, params: Value) {
        tracing::trace!(id, method, "to Chrome");
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if let Some(session) = &self.id {
            message["sessionId"] = session.as_str().into();
        }
        let mut bytes = message.to_string().into_bytes();
        bytes.push(0);
        self.connection.outgoing.send(bytes).ok();
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value, BrowserError> {
        self.call_for(method, params).await
    }

    pub async fn call_for<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, BrowserError> {
        let id = self.connection.next_id.fetch_add(1, Ordering::Relaxed);
        let (caller, reply) = oneshot::channel();
        self.connection.calls.locked().insert(id, caller);
        let _forget = Pending { connection: &self.connection, id };
        self.post(id, method, params);
        let reply = self.connection.closed.run_until_cancelled(reply).await.and_then(Result::ok);
        serde_json::from_str(reply.ok_or(BrowserError::Lost)??.get())
            .map_err(|error| BrowserError::Protocol(error.to_string()))
    }
}

/// Forgets a call whose caller has stopped waiting.
struct Pending<'a> {
    connection: &'a Connection,
    id: u64,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.connection.calls.locked().remove(&self.id);
    }
}

/// A string field of a message; empty if it is missing.
pub fn text<'a>(message: &'a Value, field: &str) -> &'a str {
    message[field].as_str().unwrap_or("")
}
