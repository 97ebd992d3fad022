//! How many sessions each key may have. They last too long to queue for, so a caller past its quota is refused.
//!
//! Half are divided between the keys, so that no key can lock the others out. The rest go to whoever asks first.

use std::sync::{Arc, Mutex};

use super::caller::Caller;
use crate::sync::Locked;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum QuotaExceeded {
    Total,
    /// Those that are free are kept for other keys.
    OfKey,
}

pub struct SessionQuota {
    total: usize,
    /// What each key may hold without drawing on the common ones.
    own: usize,
    common: usize,
    /// By key.
    held: Arc<Mutex<Vec<usize>>>,
}

/// Dropping it gives the slot back.
pub struct SessionSlot {
    held: Arc<Mutex<Vec<usize>>>,
    key: usize,
}

impl SessionQuota {
    /// With no `keys`, all callers count as one.
    pub fn new(total: usize, keys: usize) -> Self {
        let keys = keys.max(1);
        let own = (total / 2 / keys).max(1);
        // A slot for each of very many keys would leave none in common, though most keys never ask.
        let kept = (own * keys).min(total / 2 + 1);
        Self { total, own, common: total.saturating_sub(kept), held: Arc::new(Mutex::new(vec![0; keys])) }
    }

    pub fn in_use(&self) -> usize {
        self.held.locked().iter().sum()
    }

    pub fn acquire(&self, caller: Caller) -> Result<SessionSlot, QuotaExceeded> {
        let (key, mut held) = (caller.key.unwrap_or(0), self.held.locked());
        if held.iter().sum::<usize>() >= self.total {
            return Err(QuotaExceeded::Total);
        }
        let drawn: usize = held.iter().map(|count| count.saturating_sub(self.own)).sum();
        if held[key] >= self.own && drawn >= self.common {
            return Err(QuotaExceeded::OfKey);
        }
        held[key] += 1;
        Ok(SessionSlot { held: self.held.clone(), key })
    }
}

impl Drop for SessionSlot {
    fn drop(&mut self) {
        self.held.locked()[self.key] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_for(quota: &SessionQuota, key: usize) -> Vec<SessionSlot> {
        std::iter::from_fn(|| quota.acquire(Caller { key: Some(key), is_crawl: false }).ok()).collect()
    }

    #[test]
    fn a_greedy_key_leaves_the_next_its_own() {
        for (total, keys, expected) in
            [(32, 2, [24, 8]), (32, 4, [20, 4]), (32, 500, [16, 1]), (2, 2, [1, 1]), (1, 2, [1, 0])]
        {
            let quota = SessionQuota::new(total, keys);
            assert_eq!([0, 1].map(|key| all_for(&quota, key)).map(|held| held.len()), expected, "{total}, {keys}");
        }
    }

    #[test]
    fn a_lone_caller_may_have_every_place_again_and_again() {
        for total in [0, 1, 5, 32] {
            let quota = SessionQuota::new(total, 0);
            assert_eq!([(); 2].map(|()| all_for(&quota, 0).len()), [total; 2]);
        }
    }
}
