//! The sessions that callers hold by id.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{Session, SessionOptions, Toolbox};
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, QuotaExceeded, SessionSlot};
use crate::replica;
use crate::sync::Locked;

struct Entry {
    session: Arc<Session>,
    _slot: SessionSlot,
}

pub struct Registry {
    toolbox: Arc<Toolbox>,
    /// To any other caller, a session does not exist.
    sessions: Mutex<HashMap<(Caller, String), Entry>>,
}

impl Registry {
    pub fn new(toolbox: Arc<Toolbox>) -> Self {
        Self { toolbox, sessions: Mutex::default() }
    }

    fn current(&self) -> std::sync::MutexGuard<'_, HashMap<(Caller, String), Entry>> {
        let mut sessions = self.sessions.locked();
        sessions.retain(|_, entry| {
            if Arc::strong_count(&entry.session) > 1 {
                entry.session.note_use();
            }
            entry.session.idle_time() < self.toolbox.session_idle
        });
        sessions
    }

    pub fn count(&self) -> usize {
        self.current().len()
    }

    /// Returns the id.
    pub fn create(&self, caller: Caller, options: SessionOptions) -> Result<String, Failure> {
        let session = Arc::new(Session::new(&self.toolbox, options, caller)?);
        let (id, mut sessions) = (replica::id(), self.current());
        let slot = self.toolbox.session_quota.acquire(caller).map_err(|refusal| match refusal {
            QuotaExceeded::Total => Fault::Unavailable
                .because("As many sessions are open as --max-sessions allows. Delete one, or try again later."),
            QuotaExceeded::OfKey => Fault::RateLimited(1)
                .because("This key has as many sessions as its share of --max-sessions allows. Delete one of them."),
        })?;
        sessions.insert((caller, id.clone()), Entry { session, _slot: slot });
        Ok(id)
    }

    pub fn get(&self, caller: Caller, id: &str) -> Result<Arc<Session>, Failure> {
        replica::check(id)?;
        let sessions = self.current();
        let entry = sessions.get(&(caller, id.to_owned())).ok_or_else(unknown)?;
        entry.session.note_use();
        Ok(entry.session.clone())
    }

    pub fn remove(&self, caller: Caller, id: &str) -> Result<Arc<Session>, Failure> {
        replica::check(id)?;
        self.current().remove(&(caller, id.to_owned())).map(|entry| entry.session).ok_or_else(unknown)
    }
}

fn unknown() -> Failure {
    Fault::NotFound
        .because("There is no such session: it was closed or stood idle too long. Make a new one with POST /sessions.")
}
