//! A tool call that waits for the caller's yes.

use std::collections::HashMap;
use std::sync::Mutex;

use serde::Serialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::sync::Locked;

/// Where a run sends its requests. With none, nobody can be asked and every such call is refused.
pub type Approver = mpsc::Sender<(Approval, oneshot::Sender<bool>)>;

#[derive(Debug, Serialize)]
pub struct Approval {
    pub tool: String,
    pub arguments: Value,
    /// The line of the snapshot that each ref among the arguments stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<String>,
}

/// The requests that callers over HTTP have yet to answer.
#[derive(Default)]
pub struct Approvals(Mutex<HashMap<(Caller, String), oneshot::Sender<bool>>>);

impl Approvals {
    pub fn add(&self, caller: Caller, id: String, answer: oneshot::Sender<bool>) {
        let mut waiting = self.0.locked();
        waiting.retain(|_, answer| !answer.is_closed());
        waiting.insert((caller, id), answer);
    }

    pub fn answer(&self, caller: Caller, id: &str, approves: bool) -> Result<(), Failure> {
        let sent = self.0.locked().remove(&(caller, id.to_owned())).and_then(|answer| answer.send(approves).ok());
        sent.ok_or_else(|| {
            Fault::NotFound.because(
                "No approval with this id is waiting: it was answered, or its time ran out. Follow the run's stream.",
            )
        })
    }
}
