//! Follows a session's tab: enforces its rules on each request, and keeps its state current.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;
use url::Url;

use super::{Dialog, Files, Page, Window};
use crate::browser::cdp::{Event, text};
use crate::browser::paused::Paused;
use crate::egress::Place;
use crate::sync::Locked;
use crate::text::{one_line, shortened};

const SETUP_TIME: Duration = Duration::from_secs(1);
const MAX_ORIGINS: usize = 200;

pub async fn run(page: Arc<Page>, mut events: mpsc::Receiver<Event>) {
    let mut closed = page.window.upgrade().map(|window| window.pages.subscribe());
    let window_closed = async {
        while closed.as_mut()?.changed().await.is_ok() {}
        Some(())
    };
    let follow = async {
        // A navigation can overtake commands that the page's process has not yet read.
        timeout(SETUP_TIME, page.tab.world(page.id())).await.ok();
        page.tab.page.send("Runtime.runIfWaitingForDebugger", json!({}));
        let mut last_challenge = String::new();
        loop {
            let next = page.state.borrow().activity.next_event(&mut events);
            let (Some(Event { method, params }), Some(window)) = (next.await, page.window.upgrade()) else { break };
            match &*method {
                "Inspector.detached" => break,
                "Fetch.requestPaused" => decide(&window, &page, &params).await,
                "Fetch.authRequired" => authenticate(&window, &page, &params, &mut last_challenge),
                "Page.javascriptDialogOpening" => open_dialog(&window, &page, &params),
                _ => note(&window, &page, &method, &params),
            }
        }
    };
    tokio::select! { _ = window_closed => {}, () = follow => {} }
    page.state.send_modify(|state| state.is_closed = true);
    if let Some(window) = page.window.upgrade() {
        window.close_tab(page.id());
    }
}

fn note(window: &Window, page: &Page, method: &str, event: &Value) {
    let origin = text(&event["frame"], "securityOrigin");
    if method == "Page.frameNavigated" && origin.starts_with("http") && window.origins.locked().len() < MAX_ORIGINS {
        window.origins.locked().insert(origin.to_owned());
    }
    page.state.send_modify(|state| {
        state.activity.follow(method, event);
        state.journal.follow(method, event);
        match method {
            "Inspector.targetCrashed" => state.has_crashed = true,
            "Page.javascriptDialogClosed" => state.dialog = None,
            "Page.fileChooserOpened" => state.file_chooser = Some(event["backendNodeId"].clone()),
            "Input.dragIntercepted" => state.drag = Some(event["data"].clone()),
            "Page.windowOpen" => state.pop_ups += 1,
            // Chrome knows only that the gateway hung up.
            "Network.loadingFailed" => state.journal.update(event, |request| {
                let place = Url::parse(&request.url).ok().and_then(|url| Place::of(&url).ok());
                if let Some(cause) = place.and_then(|place| window.context.gateway.failure(&place)) {
                    request.failure = request.failure.take().map(|_| cause.to_string());
                }
            }),
            _ => {}
        }
    });
}

async fn decide(window: &Window, page: &Page, event: &Value) {
    let request = Paused::new(&page.tab.page, event);
    let Some(url) = request.url() else { return request.refuse() };
    if page.is_scratch {
        return request.fulfil(200, [("content-type", "text/html")], b"");
    }
    if url.host_str() == Some(Files::HOST) {
        let (status, (kind, content)) =
            window.setup.files.serve(&url).map_or((404, ("text/plain", "No such file".into())), |it| (200, it));
        return request.fulfil(status, [("content-type", kind), ("cache-control", "no-store")], content.as_bytes());
    }
    let is_page = request.frame() == page.id();
    let admitted = match request.kind() {
        "Document" if is_page => window
            .context
            .gateway
            .admit_page(&url)
            .await
            .map(|is_public| page.state.send_modify(|state| state.has_been_public |= is_public)),
        "Document" => window.egress.check_document(&url, &window.setup.route).map(drop),
        _ => Ok(()),
    };
    if let Err(refusal) = admitted {
        page.state.send_modify(|state| {
            state
                .journal
                .update(&json!({"requestId": event["networkId"]}), |it| it.failure = Some(refusal.to_string()));
            state.refusal = is_page.then_some(refusal).or(state.refusal.take());
        });
        return request.refuse();
    }
    let own = window.setup.headers.iter().find(|(origin, _)| *origin == url.origin());
    request.release(own.map_or(&[], |(_, headers)| headers));
}

/// A second challenge for one request means that the credentials are wrong.
fn authenticate(window: &Window, page: &Page, event: &Value, last_challenge: &mut String) {
    let request = Paused::new(&page.tab.page, event);
    let is_new = std::mem::replace(last_challenge, text(event, "requestId").to_owned()) != text(event, "requestId");
    let credentials = window
        .setup
        .credentials
        .as_ref()
        .filter(|it| is_new && Some(it.origin.origin()) == request.url().map(|url| url.origin()));
    let answer = match credentials {
        Some(it) => json!({"response": "ProvideCredentials", "username": it.username, "password": it.password}),
        None => json!({"response": "CancelAuth"}),
    };
    request.answer("Fetch.continueWithAuth", json!({"authChallengeResponse": answer}));
}

fn open_dialog(window: &Window, page: &Page, event: &Value) {
    let message = one_line(&shortened(text(event, "message"), 500));
    let dialog =
        Dialog { kind: text(event, "type").to_owned(), message, suggestion: text(event, "defaultPrompt").to_owned() };
    // Whoever asked to leave the page has answered that question already.
    let is_leaving = dialog.kind == "beforeunload";
    if is_leaving || window.setup.dismisses_dialogs || page.state.borrow().is_unattended {
        page.tab.page.send("Page.handleJavaScriptDialog", json!({"accept": is_leaving}));
        page.state.send_modify(|state| state.dismissed = (!is_leaving).then_some(dialog));
    } else {
        page.state.send_modify(|state| state.dialog = Some(dialog));
    }
}
