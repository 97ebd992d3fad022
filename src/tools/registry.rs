//! The sessions that callers hold by id.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{Session, SessionOptions, Toolbox};
use crate::failure::{Failure, Fault};
use crate::limits::{NoSeat, Seat};
use crate::replica;
use crate::sync::Locked;

/// Which key a caller holds, if the service has keys.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Owner(pub Option<usize>);

struct Entry {
    session: Arc<Session>,
    _seat: Seat,
}

pub struct Registry {
    toolbox: Arc<Toolbox>,
    /// To any other owner, a session does not exist.
    sessions: Mutex<HashMap<(Owner, String), Entry>>,
}

impl Registry {
    pub fn new(toolbox: Arc<Toolbox>) -> Self {
        Self { toolbox, sessions: Mutex::default() }
    }

    fn current(&self) -> std::sync::MutexGuard<'_, HashMap<(Owner, String), Entry>> {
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
    pub fn create(&self, owner: Owner, options: SessionOptions) -> Result<String, Failure> {
        let session = Arc::new(Session::new(&self.toolbox, options)?);
        let (id, mut sessions) = (replica::id(), self.current());
        let seat = self.toolbox.session_seats.take().map_err(|refusal| match refusal {
            NoSeat::AllTaken => Fault::Unavailable
                .because("As many sessions are open as --max-sessions allows. Delete one, or try again later."),
            NoSeat::ShareTaken => Fault::RateLimited(1)
                .because("This key has as many sessions as its share of --max-sessions allows. Delete one of them."),
        })?;
        sessions.insert((owner, id.clone()), Entry { session, _seat: seat });
        Ok(id)
    }

    pub fn get(&self, owner: Owner, id: &str) -> Result<Arc<Session>, Failure> {
        replica::check(id)?;
        let sessions = self.current();
        let entry = sessions.get(&(owner, id.to_owned())).ok_or_else(unknown)?;
        entry.session.note_use();
        Ok(entry.session.clone())
    }

    pub fn remove(&self, owner: Owner, id: &str) -> Result<Arc<Session>, Failure> {
        replica::check(id)?;
        self.current().remove(&(owner, id.to_owned())).map(|entry| entry.session).ok_or_else(unknown)
    }
}

fn unknown() -> Failure {
    Fault::NotFound
        .because("There is no such session: it was closed or stood idle too long. Make a new one with POST /sessions.")
}
