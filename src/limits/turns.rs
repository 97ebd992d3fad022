//! A semaphore that is fair between parties, where a plain one is fair between requests.
//!
//! A free slot goes to whoever holds fewest. A full queue drops the newest entry of whoever has most in it. Slots
//! cannot be taken back, so a few more are kept for parties that hold none: they need not wait for a slow site. As many
//! again are kept for callers that hold none, since one caller can name any number of sites.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::oneshot;

use super::{Caller, Party};
use crate::metrics;
use crate::sync::Locked;

const SLOTS_FOR_EACH_SPARE: usize = 4;

#[derive(Debug, PartialEq)]
pub struct Full;

pub struct Turns(Arc<Mutex<State>>);

struct State {
    slots: usize,
    queue: usize,
    running: Tally,
    queued: Tally,
    /// The oldest first.
    waiting: Vec<Waiter>,
    tickets: u64,
    meter: metrics::Queue,
}

struct Waiter {
    ticket: u64,
    party: Party,
    verdict: oneshot::Sender<Result<(), Full>>,
}

/// A slot, or a place in the queue for one. Dropping it gives up either.
pub struct Turn {
    state: Arc<Mutex<State>>,
    ticket: u64,
    party: Party,
    verdict: Option<oneshot::Receiver<Result<(), Full>>>,
    is_refused: bool,
}

#[derive(Default)]
struct Tally {
    total: usize,
    callers: HashMap<Caller, usize>,
    parties: HashMap<Party, usize>,
}

impl Tally {
    /// Callers are compared first, so that reading many sites earns no more.
    fn share(&self, party: Party) -> (usize, usize) {
        (self.callers.get(&party.caller).map_or(0, |it| *it), self.parties.get(&party).map_or(0, |it| *it))
    }

    fn change(&mut self, party: Party, by: isize) {
        let (of_caller, of_party) = self.share(party);
        self.total = self.total.saturating_add_signed(by);
        self.callers.insert(party.caller, of_caller.saturating_add_signed(by));
        match of_party.saturating_add_signed(by) {
            0 => self.parties.remove(&party),
            count => self.parties.insert(party, count),
        };
    }
}

impl Turns {
    pub fn new(name: &'static str, slots: usize, queue: usize) -> Self {
        let (running, queued, waiting) = Default::default();
        let meter = metrics::Queue::named(name);
        Self(Arc::new(Mutex::new(State { slots, queue, running, queued, waiting, tickets: 0, meter })))
    }

    /// Waits for a slot on behalf of the current party.
    pub async fn take(&self) -> Result<Turn, Full> {
        let (started, mut turn) = (Instant::now(), self.enter(Party::current()));
        if let Some(verdict) = &mut turn.verdict {
            turn.is_refused = verdict.await != Ok(Ok(()));
            turn.verdict = None;
            self.0.locked().meter.waited(started.elapsed(), turn.is_refused);
        }
        if turn.is_refused { Err(Full) } else { Ok(turn) }
    }

    /// Whether the queue is full, and the current party is the one that it would refuse.
    pub fn is_swamped(&self) -> bool {
        let state = self.0.locked();
        let most = || state.queued.parties.keys().map(|party| state.queued.share(*party)).max();
        state.waiting.len() >= state.queue && most() == Some(state.queued.share(Party::current()))
    }

    fn enter(&self, party: Party) -> Turn {
        let mut state = self.0.locked();
        state.tickets += 1;
        let mut turn = Turn { state: self.0.clone(), ticket: state.tickets, party, verdict: None, is_refused: false };
        if state.has_room_for(party) {
            state.running.change(party, 1);
        } else {
            let (verdict, awaited) = oneshot::channel();
            turn.verdict = Some(awaited);
            state.waiting.push(Waiter { ticket: turn.ticket, party, verdict });
            state.queued.change(party, 1);
            state.shed();
        }
        state.meter.show(state.running.total, state.queued.total);
        turn
    }
}

impl State {
    fn has_room_for(&self, party: Party) -> bool {
        let (of_caller, of_party) = self.running.share(party);
        let reserves = usize::from(of_party == 0) + usize::from(of_caller == 0);
        self.running.total < self.slots + reserves * (self.slots / SLOTS_FOR_EACH_SPARE)
    }

    fn leave_queue(&mut self, index: usize) -> Waiter {
        let waiter = self.waiting.remove(index);
        self.queued.change(waiter.party, -1);
        waiter
    }

    fn shed(&mut self) {
        if self.waiting.len() > self.queue
            && let Some(index) = (0..self.waiting.len()).max_by_key(|it| self.queued.share(self.waiting[*it].party))
        {
            self.leave_queue(index).verdict.send(Err(Full)).ok();
        }
    }

    fn admit(&mut self) {
        while let Some(index) = (0..self.waiting.len())
            .filter(|it| self.has_room_for(self.waiting[*it].party))
            .min_by_key(|it| self.running.share(self.waiting[*it].party))
        {
            let waiter = self.leave_queue(index);
            self.running.change(waiter.party, 1);
            waiter.verdict.send(Ok(())).ok();
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.state.locked();
        // Verdicts are sent under this lock, so none can be on its way.
        match self.verdict.as_mut().map(oneshot::Receiver::try_recv) {
            None | Some(Ok(Ok(()))) if !self.is_refused => state.running.change(self.party, -1),
            _ => {
                if let Some(index) = state.waiting.iter().position(|waiter| waiter.ticket == self.ticket) {
                    state.leave_queue(index);
                }
            }
        }
        state.admit();
        state.meter.show(state.running.total, state.queued.total);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn party(key: usize, site: &str) -> Party {
        Party::of(Caller { key: Some(key), is_crawl: false }).reading(Some(&format!("http://{site}").parse().unwrap()))
    }

    fn waits(turns: &Turns, turn: &Turn) -> bool {
        turns.0.locked().waiting.iter().any(|waiter| waiter.ticket == turn.ticket)
    }

    #[test]
    fn a_free_slot_goes_to_the_caller_who_holds_fewest() {
        let turns = Turns::new("test", 2, 10);
        let [first, _second, third] = ["a", "b", "c"].map(|site| turns.enter(party(1, site)));
        let other = turns.enter(party(2, "a"));
        drop(first);
        assert_eq!((waits(&turns, &third), waits(&turns, &other)), (true, false));
    }

    #[test]
    fn a_slow_site_cannot_hold_every_slot() {
        let turns = Turns::new("test", 4, 10);
        let slow = [(); 5].map(|()| turns.enter(party(1, "slow")));
        let [quick, next] = ["quick", "next"].map(|site| turns.enter(party(1, site)));
        assert_eq!([&slow[4], &quick, &next].map(|turn| waits(&turns, turn)), [true, false, true]);
    }

    #[test]
    fn a_caller_with_many_sites_cannot_hold_every_slot() {
        let turns = Turns::new("test", 4, 10);
        let many = ["a", "b", "c", "d", "e", "f"].map(|site| turns.enter(party(1, site)));
        let other = turns.enter(party(2, "a"));
        assert_eq!([&many[5], &other].map(|turn| waits(&turns, turn)), [true, false]);
    }

    #[test]
    fn a_full_queue_refuses_whoever_fills_it_and_every_way_out_frees_the_place() {
        let turns = Turns::new("test", 1, 2);
        let mut flood = [(); 4].map(|()| turns.enter(party(1, "a")));
        let other = turns.enter(party(2, "a"));
        assert!(waits(&turns, &other) && waits(&turns, &flood[1]));
        for refused in &mut flood[2..] {
            assert_eq!(refused.verdict.as_mut().unwrap().try_recv(), Ok(Err(Full)));
        }
        drop((flood, other));
        let state = turns.0.locked();
        assert_eq!((state.running.total, state.queued.total, state.running.parties.len()), (0, 0, 0));
    }
}
