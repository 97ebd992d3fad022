//! One page, for a read or a session alike.
//!
//! One task takes its events (`pump`), answers its requests and dialogs as its [`Policy`] says (`requests`,
//! `dialogs`), and keeps its [`State`] current. Everything else watches that state.

mod dialogs;
mod downloads;
mod journal;
mod navigation;
mod network;
mod policy;
mod pump;
mod requests;
mod snapshot;
mod state;
mod written_site;

use std::sync::{Arc, LazyLock, Mutex};

use futures_util::stream::BoxStream;
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::task::AbortOnDropHandle;

pub use self::journal::{LoggedMessage, LoggedRequest};
pub use self::network::{Failures, OpenRequest, RequestLog};
pub use self::policy::{Credentials, Downloads, Policy};
pub use self::snapshot::{MAX_FRAMES_READ, Snapshot, snapshot};
pub use self::state::{End, State};
pub use self::written_site::{Confinement, Files, WrittenSite};
use super::driver::{Event, Page, PageSetup, Realm};
use super::error::{BrowserError, Result};
use crate::egress::Gateway;
use crate::phrases::{Phrase, Place, SEPARATORS};
use crate::sync::Locked;

const PENDING_WORK: &str = include_str!("scripts/work.js");
const MAIN_SCRIPTS: [&str; 2] = [include_str!("scripts/hooks.js"), PENDING_WORK];
const ISOLATED_SCRIPTS: [&str; 2] = [include_str!("scripts/probe.js"), include_str!("scripts/snapshot.js")];
/// Makes the object on which our isolated scripts meet.
static NAMESPACE: LazyLock<String> = LazyLock::new(|| {
    let phrases = serde_json::json!({ "separators": SEPARATORS, "loading": Phrase::Loading.source(Place::Anywhere) });
    format!("globalThis.lectern = {{ phrases: {phrases} }};\n")
});

pub struct Tab {
    pub page: Arc<dyn Page>,
    pub state: watch::Sender<State>,
    pub gateway: Arc<Gateway>,
    policy: Arc<Mutex<Option<Arc<Policy>>>>,
    barriers: mpsc::UnboundedSender<oneshot::Sender<()>>,
    _pump: AbortOnDropHandle<()>,
}

impl Tab {
    /// Until it has a policy, every request that is paused is refused.
    pub fn new(page: Arc<dyn Page>, events: BoxStream<'static, Event>, gateway: Arc<Gateway>) -> Self {
        let (state, policy, (barriers, awaited)) =
            (watch::Sender::default(), Arc::default(), mpsc::unbounded_channel());
        let handler = requests::Handler { page: page.clone(), state: state.clone(), gateway: gateway.clone() };
        let pump = tokio::spawn(pump::run(events, awaited, handler, Arc::clone(&policy)));
        Self { page, state, gateway, policy, barriers, _pump: AbortOnDropHandle::new(pump) }
    }

    /// Lets the page run, with the scripts that every tab has before those of `setup`.
    pub async fn start(&self, mut setup: PageSetup, policy: Policy) -> Result<()> {
        setup.main_scripts.splice(..0, MAIN_SCRIPTS);
        setup.isolated_scripts.splice(..0, [NAMESPACE.as_str()].into_iter().chain(ISOLATED_SCRIPTS));
        setup.worker_scripts.push(PENDING_WORK);
        tokio::try_join!(biased; self.set_policy(policy), self.page.start(&setup)).map(drop)
    }

    pub async fn set_policy(&self, policy: Policy) -> Result<()> {
        let filters = policy.filters();
        *self.policy.locked() = Some(Arc::new(policy));
        if self.state.borrow().filters != filters {
            self.page.intercept(&filters).await?;
            self.state.send_modify(|state| state.filters = filters);
        }
        Ok(())
    }

    pub async fn change_policy(&self, change: impl FnOnce(&mut Policy)) -> Result<()> {
        let mut policy = self.policy.locked().as_deref().cloned().unwrap_or_default();
        change(&mut policy);
        self.set_policy(policy).await
    }

    pub fn refuse_all_requests(&self) {
        *self.policy.locked() = None;
    }

    pub fn id(&self) -> &str {
        self.page.id()
    }

    /// Returns once the state has taken in every event that has come so far.
    pub async fn catch_up(&self) {
        let (barrier, passed) = oneshot::channel();
        self.barriers.send(barrier).ok();
        passed.await.ok();
    }

    /// Waits until `test` gives something.
    pub async fn wait_for<T>(&self, mut test: impl FnMut(&State) -> Option<T>) -> T {
        let mut states = self.state.subscribe();
        loop {
            if let Some(found) = test(&states.borrow_and_update()) {
                return found;
            }
            // It cannot fail, since we hold the sender.
            states.changed().await.ok();
        }
    }

    /// Takes something out of the state, or changes it.
    pub fn update<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut taken = T::default();
        self.state.send_modify(|state| taken = change(state));
        taken
    }

    /// `undefined` gives the type's default.
    pub async fn evaluate<T: DeserializeOwned + Default>(&self, realm: Realm<'_>, expression: &str) -> Result<T> {
        let Some(json) = self.page.evaluate(realm, expression).await? else { return Ok(T::default()) };
        serde_json::from_str(json.get()).map_err(|error| BrowserError::Script(error.to_string()))
    }

    /// Runs one of our own expressions in the main frame, out of the page's reach.
    pub async fn measure<T: DeserializeOwned + Default>(&self, expression: &str) -> Result<T> {
        self.evaluate(Realm::Isolated(self.id()), expression).await
    }
}
