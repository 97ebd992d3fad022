//! The DevTools protocol over Chrome's pipe.
//!
//! A pipe opens no port for anyone else to find, and Chrome exits when it closes, even if we were killed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::commands::{Command, SHARED_WORKER};
use super::events::{AttachedToTarget, CdpEvent};
use crate::browser::error::{BrowserError, Result};
use crate::sync::Locked;
use crate::text::pattern;

/// A tab that gets this far ahead of its reader is treated as lost, since a dropped event would falsify its state.
const MAX_QUEUED_EVENTS: usize = 20_000;

pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    next_id: AtomicU64,
    calls: Mutex<HashMap<u64, oneshot::Sender<Result<Box<RawValue>>>>>,
    routes: Mutex<Routes>,
    pub closed: CancellationToken,
}

/// Who gets which events.
#[derive(Default)]
struct Routes {
    /// By the page's session.
    pages: HashMap<String, mpsc::Sender<CdpEvent>>,
    /// From a worker's session to that of its page.
    workers: HashMap<String, String>,
    /// The session of each context's newest page, which stands for the context's shared workers.
    newest_pages: HashMap<String, String>,
    /// The new pages of each context, by its id.
    contexts: HashMap<String, mpsc::UnboundedSender<AttachedToTarget>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, C> {
    id: u64,
    method: &'static str,
    params: &'a C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Refusal>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Connection {
    pub fn open(mut to_chrome: pipe::Sender, from_chrome: pipe::Receiver) -> Arc<Self> {
        let (outgoing, mut queued) = mpsc::unbounded_channel::<Vec<u8>>();
        let (calls, routes, closed) = Default::default();
        let connection = Arc::new(Self { outgoing, next_id: 1.into(), calls, routes, closed });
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
                    shared.dispatch(&String::from_utf8_lossy(&std::mem::take(&mut message)));
                }
            };
            tokio::select! { () = write => {}, () = read => {}, () = shared.closed.cancelled() => {} }
            shared.closed.cancel();
            *shared.routes.locked() = Routes::default();
        });
        connection
    }

    fn dispatch(&self, text: &str) {
        let text = without_lone_surrogates(text);
        let Ok(message) = serde_json::from_str::<Incoming>(&text) else {
            return tracing::warn!("Chrome sent a message that is not of the DevTools protocol");
        };
        tracing::trace!(id = message.id, method = message.method, "from Chrome");
        if let Some(caller) = message.id.and_then(|id| self.calls.locked().remove(&id)) {
            let refusal = || BrowserError::Protocol(message.error.map_or("no reason".into(), |it| it.message));
            caller.send(message.result.ok_or_else(refusal)).ok();
        } else if let Some(event) =
            message.method.and_then(|method| CdpEvent::decode(method, message.params.map_or("{}", RawValue::get)))
        {
            self.routes.locked().deliver(message.session_id, event);
        }
    }

    pub fn browser(self: &Arc<Self>) -> Session {
        Session { connection: self.clone(), id: None }
    }

    pub fn session(self: &Arc<Self>, id: &str) -> Session {
        Session { connection: self.clone(), id: Some(id.to_owned()) }
    }

    /// The events of a page's session, and of its workers.
    pub fn events_of(&self, session: &str, context: &str) -> mpsc::Receiver<CdpEvent> {
        let (sender, events) = mpsc::channel(MAX_QUEUED_EVENTS);
        let Routes { pages, workers, newest_pages, .. } = &mut *self.routes.locked();
        pages.retain(|_, page| !page.is_closed());
        workers.retain(|_, page| pages.contains_key(page));
        newest_pages.retain(|_, page| pages.contains_key(page));
        newest_pages.insert(context.to_owned(), session.to_owned());
        pages.insert(session.to_owned(), sender);
        events
    }

    /// The pages that Chrome attaches us to in a context.
    pub fn pages_of(&self, context: &str) -> mpsc::UnboundedReceiver<AttachedToTarget> {
        let (sender, pages) = mpsc::unbounded_channel();
        let contexts = &mut self.routes.locked().contexts;
        contexts.retain(|_, context| !context.is_closed());
        contexts.insert(context.to_owned(), sender);
        pages
    }
}

impl Routes {
    fn deliver(&mut self, session: Option<&str>, event: CdpEvent) {
        let page = match (session, &event) {
            (_, CdpEvent::DetachedFromTarget(detached)) => {
                self.pages.remove(&detached.session_id);
                self.workers.remove(&detached.session_id).map(Cow::Owned)
            }
            // The end of a worker is not the end of its page.
            (Some(id), CdpEvent::Detached(_) | CdpEvent::TargetCrashed(_)) if self.workers.contains_key(id) => None,
            (Some(id), _) => Some(self.workers.get(id).map_or(id.into(), |page| page.clone().into())),
            (None, CdpEvent::AttachedToTarget(AttachedToTarget { target_info, .. })) => {
                let Some(context) = &target_info.browser_context_id else { return };
                if target_info.r#type != SHARED_WORKER {
                    if let (Some(pages), CdpEvent::AttachedToTarget(page)) = (self.contexts.get(context), event) {
                        pages.send(page).ok();
                    }
                    return;
                }
                self.newest_pages.get(context).cloned().map(Cow::Owned)
            }
            (None, _) => None,
        };
        let Some(page) = page else { return };
        if let CdpEvent::AttachedToTarget(worker) = &event {
            self.workers.insert(worker.session_id.clone(), page.to_string());
        }
        if self.pages.get(&*page).is_some_and(|sender| sender.try_send(event).is_err()) {
            self.pages.remove(&*page);
        }
    }
}

/// JavaScript's strings may hold half of a surrogate pair, and Rust's may not.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    if !pattern!(r"(?i-u)\\ud[89a-f]").is_match(json) {
        return json.into();
    }
    let escapes = pattern!(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})");
    escapes.replace_all(json, |found: &regex::Captures| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned())
}

/// The browser itself, or one of its pages or workers.
#[derive(Clone)]
pub struct Session {
    pub connection: Arc<Connection>,
    id: Option<String>,
}

impl Session {
    pub fn is_lost(&self) -> bool {
        self.connection.closed.is_cancelled()
    }

    /// Sends a command and does not wait for its reply. Chrome runs a session's commands in order.
    pub fn send<C: Command>(&self, command: C) {
        self.post(self.connection.next_id.fetch_add(1, Ordering::Relaxed), &command);
    }

    /// The command is sent at once, whenever the reply is awaited.
    pub fn call<C: Command>(&self, command: C) -> impl Future<Output = Result<C::Reply>> + use<C> {
        let id = self.connection.next_id.fetch_add(1, Ordering::Relaxed);
        let (caller, reply) = oneshot::channel();
        self.connection.calls.locked().insert(id, caller);
        let pending = PendingCall { connection: self.connection.clone(), id };
        self.post(id, &command);
        async move {
            let pending = pending;
            let reply = pending.connection.closed.run_until_cancelled(reply).await.and_then(Result::ok);
            serde_json::from_str(reply.ok_or(BrowserError::Lost)??.get())
                .map_err(|error| BrowserError::Protocol(format!("its reply to {} is not valid: {error}", C::METHOD)))
        }
    }

    fn post<C: Command>(&self, id: u64, params: &C) {
        tracing::trace!(id, method = C::METHOD, "to Chrome");
        let message = Outgoing { id, method: C::METHOD, params, session_id: self.id.as_deref() };
        match serde_json::to_vec(&message) {
            Ok(mut bytes) => {
                bytes.push(0);
                self.connection.outgoing.send(bytes).ok();
            }
            // A file's name may not be Unicode.
            Err(error) => {
                let caller = self.connection.calls.locked().remove(&id);
                caller.map(|caller| caller.send(Err(BrowserError::Protocol(error.to_string()))));
            }
        }
    }
}

/// Forgets a call whose caller has stopped waiting.
struct PendingCall {
    connection: Arc<Connection>,
    id: u64,
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        self.connection.calls.locked().remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_half_a_pair_is_replaced() {
        let decoded: String =
            serde_json::from_str(&without_lone_surrogates(r#""\ud83d\ude00 \ud83d \ude00 \\ud83d""#)).unwrap();
        assert_eq!(decoded, "😀 \u{FFFD} \u{FFFD} \\ud83d");
    }
}
