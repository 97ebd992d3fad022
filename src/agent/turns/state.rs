//! What the turns of one run share.

use std::sync::{Arc, Mutex};

use crate::agent::citations::PagesRead;
use crate::agent::question::Bounds;
use crate::agent::{Approver, Question};
use crate::llm::{AnswerSchema, Model};
use crate::tools::Session;

pub struct Run {
    pub session: Session,
    pub model: Arc<Model>,
    pub question: Question,
    pub bounds: Bounds,
    pub schema: Option<AnswerSchema>,
    pub approver: Option<Approver>,
    pub pages_read: Mutex<PagesRead>,
    /// What the model has said on the way.
    pub remarks: Mutex<Vec<String>>,
}
