//! Small pieces that the async layers share.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub trait Locked<T> {
    /// Locks even after a panic elsewhere: one failed request must not take the others with it.
    fn locked(&self) -> MutexGuard<'_, T>;
}

impl<T> Locked<T> for Mutex<T> {
    fn locked(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
