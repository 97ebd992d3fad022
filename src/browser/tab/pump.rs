//! The one loop over a tab's events.

use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use futures_util::future::OptionFuture;
use futures_util::stream::BoxStream;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use super::policy::Policy;
use super::requests::Handler;
use super::state::End;
use super::{dialogs, downloads};
use crate::browser::driver::{Event, RequestAction};
use crate::sync::Locked;

/// Each of the `barriers` is answered once no event is left before it.
pub async fn run(
    mut events: BoxStream<'static, Event>,
    mut barriers: mpsc::UnboundedReceiver<oneshot::Sender<()>>,
    handler: Handler,
    policy: Arc<Mutex<Option<Arc<Policy>>>>,
) {
    let Handler { page, state, gateway } = &handler;
    let mut fetches = JoinSet::new();
    loop {
        let cancelled_at = state.borrow().navigation.cancelled_at();
        let event = tokio::select! {
            biased;
            event = events.next() => event.unwrap_or(Event::Closed),
            Some(barrier) = barriers.recv() => {
                barrier.send(()).ok();
                continue;
            }
            Some(()) = OptionFuture::from(cancelled_at.map(sleep_until)) => {
                state.send_modify(|state| state.navigation.give_up_request());
                continue;
            }
            Some(_) = fetches.join_next() => continue,
        };
        let policy = policy.locked().clone();
        match (event, policy.as_deref()) {
            (Event::Closed, _) => return state.send_modify(|state| state.end = state.end.or(Some(End::Closed))),
            (Event::RequestPaused(request), Some(policy)) => handler.answer(request, policy, &mut fetches).await,
            (Event::RequestPaused(request), None) => page.answer_request(&request.id, RequestAction::Abort),
            (Event::ResponsePaused(response), policy) => downloads::answer(response, &handler, policy).await,
            (Event::Challenged { id, url }, policy) => handler.answer_challenge(id, &url, policy),
            (Event::DialogOpened(dialog), policy) => dialogs::answer(dialog, &handler, policy),
            (event, _) => state.send_modify(|state| state.apply(event, gateway)),
        }
    }
}
