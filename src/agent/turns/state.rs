//! What the turns of one run share.

use std::sync::{Arc, Mutex};

use crate::agent::citations::Readings;
use crate::agent::question::Bounds;
use crate::agent::{Approver, Question};
use crate::llm::{Model, Shape};
use crate::tools::Session;

pub struct Run {
    pub session: Session,
    pub model: Arc<Model>,
    pub question: Question,
    pub bounds: Bounds,
    pub shape: Option<Shape>,
    pub approver: Option<Approver>,
    pub readings: Mutex<Readings>,
    /// What the model has said on the way.
    pub remarks: Mutex<Vec<String>>,
}
