//! Why a job gave no result.

use crate::failure::{Failure, Fault};

#[derive(Debug, Clone, thiserror::Error)]
pub enum ComputeError {
    #[error("Every conversion slot is taken and the queue is full. Try again shortly.")]
    Busy,
    #[error("Processing the input took longer than is allowed. Allow a longer timeout, or send a smaller input.")]
    TimedOut,
    #[error("Processing the input takes more than the {} MiB of memory that its size allows. Send a smaller part of it.", .0 >> 20)]
    Memory(usize),
    #[error("The answer would be larger than {} MiB. Set a bound on it, or ask for fewer forms and summaries.", .0 >> 20)]
    Output(usize),
    #[error("Lectern failed while processing the input ({0}). Report it, with the input.")]
    Failed(String),
}

impl ComputeError {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Busy => Fault::Unavailable,
            Self::TimedOut | Self::Memory(_) | Self::Output(_) => Fault::TooLarge,
            Self::Failed(_) => Fault::Internal,
        }
    }
}

impl From<ComputeError> for Failure {
    fn from(error: ComputeError) -> Self {
        error.fault().because(error.to_string())
    }
}
