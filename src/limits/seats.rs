//! Seats that are held too long to queue for, such as a session's. Where there is none, the caller is refused.
//!
//! Half are divided between the keys, so that no key can lock the others out. The rest go to whoever asks first.

use std::sync::{Arc, Mutex};

use super::Party;
use crate::sync::Locked;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NoSeat {
    AllTaken,
    /// Those that are free are kept for other keys.
    ShareTaken,
}

pub struct Seats {
    total: usize,
    /// What each key may hold without drawing on the common ones.
    own: usize,
    common: usize,
    /// By key.
    held: Arc<Mutex<Vec<usize>>>,
}

/// Dropping it gives the seat back.
pub struct Seat {
    held: Arc<Mutex<Vec<usize>>>,
    key: usize,
}

impl Seats {
    /// With no `keys`, all callers count as one.
    pub fn new(total: usize, keys: usize) -> Self {
        let keys = keys.max(1);
        let own = (total / 2 / keys).max(1);
        // A seat for each of very many keys would leave none in common, though most keys never ask.
        let kept = (own * keys).min(total / 2 + 1);
        Self { total, own, common: total.saturating_sub(kept), held: Arc::new(Mutex::new(vec![0; keys])) }
    }

    /// On behalf of the current party's key.
    pub fn take(&self) -> Result<Seat, NoSeat> {
        self.take_for(Party::current().caller.key.unwrap_or(0))
    }

    fn take_for(&self, key: usize) -> Result<Seat, NoSeat> {
        let mut held = self.held.locked();
        if held.iter().sum::<usize>() >= self.total {
            return Err(NoSeat::AllTaken);
        }
        let drawn: usize = held.iter().map(|count| count.saturating_sub(self.own)).sum();
        if held[key] >= self.own && drawn >= self.common {
            return Err(NoSeat::ShareTaken);
        }
        held[key] += 1;
        Ok(Seat { held: self.held.clone(), key })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.held.locked()[self.key] -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_for(seats: &Seats, key: usize) -> Vec<Seat> {
        std::iter::from_fn(|| seats.take_for(key).ok()).collect()
    }

    #[test]
    fn a_greedy_key_leaves_the_next_its_own() {
        for (total, keys, expected) in
            [(32, 2, [24, 8]), (32, 4, [20, 4]), (32, 500, [16, 1]), (2, 2, [1, 1]), (1, 2, [1, 0])]
        {
            let seats = Seats::new(total, keys);
            assert_eq!([0, 1].map(|key| all_for(&seats, key)).map(|held| held.len()), expected, "{total}, {keys}");
        }
    }

    #[test]
    fn a_lone_caller_may_have_every_place_again_and_again() {
        for total in [0, 1, 5, 32] {
            let seats = Seats::new(total, 0);
            assert_eq!([(); 2].map(|()| all_for(&seats, 0).len()), [total; 2]);
        }
    }
}
