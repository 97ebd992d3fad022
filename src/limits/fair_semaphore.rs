//! A semaphore that is fair between flows, where a plain one is fair between requests.
//!
//! A free slot goes to whoever holds fewest. A full queue drops the newest entry of whoever has most in it. Slots
//! cannot be taken back, so a few more are kept for flows that hold none: they need not wait for a slow site. As many
//! again are kept for callers that hold none, since one caller can name any number of sites.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::oneshot;

use super::caller::{Caller, Flow};
use crate::metrics;
use crate::sync::Locked;

const SLOTS_FOR_EACH_SPARE: usize = 4;

#[derive(Debug, PartialEq)]
pub struct QueueFull;

pub struct FairSemaphore(Arc<Mutex<State>>);

struct State {
    slots: usize,
    queue: usize,
    running: Counts,
    queued: Counts,
    /// The oldest first.
    waiting: Vec<Waiter>,
    tickets: u64,
    meter: metrics::Queue,
}

struct Waiter {
    ticket: u64,
    flow: Flow,
    decision: oneshot::Sender<Result<(), QueueFull>>,
}

/// A slot, or a place in the queue for one. Dropping it gives up either.
pub struct Permit {
    state: Arc<Mutex<State>>,
    ticket: u64,
    flow: Flow,
    decision: Option<oneshot::Receiver<Result<(), QueueFull>>>,
    is_refused: bool,
}

#[derive(Default)]
struct Counts {
    total: usize,
    callers: HashMap<Caller, usize>,
    flows: HashMap<Flow, usize>,
}

impl Counts {
    /// Callers are compared first, so that reading many sites earns no more.
    fn share(&self, flow: Flow) -> (usize, usize) {
        (self.callers.get(&flow.caller).map_or(0, |it| *it), self.flows.get(&flow).map_or(0, |it| *it))
    }

    fn change(&mut self, flow: Flow, by: isize) {
        let (of_caller, of_flow) = self.share(flow);
        self.total = self.total.saturating_add_signed(by);
        self.callers.insert(flow.caller, of_caller.saturating_add_signed(by));
        match of_flow.saturating_add_signed(by) {
            0 => self.flows.remove(&flow),
            count => self.flows.insert(flow, count),
        };
    }
}

impl FairSemaphore {
    pub fn new(name: &'static str, slots: usize, queue: usize) -> Self {
        let (running, queued, waiting) = Default::default();
        let meter = metrics::Queue::named(name);
        Self(Arc::new(Mutex::new(State { slots, queue, running, queued, waiting, tickets: 0, meter })))
    }

    pub async fn acquire(&self, flow: Flow) -> Result<Permit, QueueFull> {
        let (started, mut permit) = (Instant::now(), self.enter(flow));
        if let Some(decision) = &mut permit.decision {
            permit.is_refused = decision.await != Ok(Ok(()));
            permit.decision = None;
            self.0.locked().meter.waited(started.elapsed(), permit.is_refused);
        }
        if permit.is_refused { Err(QueueFull) } else { Ok(permit) }
    }

    /// Whether the queue is full, and `flow` is the one that it would refuse.
    pub fn would_refuse(&self, flow: Flow) -> bool {
        let state = self.0.locked();
        let most = || state.queued.flows.keys().map(|flow| state.queued.share(*flow)).max();
        state.waiting.len() >= state.queue && most() == Some(state.queued.share(flow))
    }

    fn enter(&self, flow: Flow) -> Permit {
        let mut state = self.0.locked();
        state.tickets += 1;
        let mut permit =
            Permit { state: self.0.clone(), ticket: state.tickets, flow, decision: None, is_refused: false };
        if state.has_room_for(flow) {
            state.running.change(flow, 1);
        } else {
            let (decision, awaited) = oneshot::channel();
            permit.decision = Some(awaited);
            state.waiting.push(Waiter { ticket: permit.ticket, flow, decision });
            state.queued.change(flow, 1);
            state.shed();
        }
        state.meter.show(state.running.total, state.queued.total);
        permit
    }
}

impl State {
    fn has_room_for(&self, flow: Flow) -> bool {
        let (of_caller, of_flow) = self.running.share(flow);
        let reserves = usize::from(of_flow == 0) + usize::from(of_caller == 0);
        self.running.total < self.slots + reserves * (self.slots / SLOTS_FOR_EACH_SPARE)
    }

    fn leave_queue(&mut self, index: usize) -> Waiter {
        let waiter = self.waiting.remove(index);
        self.queued.change(waiter.flow, -1);
        waiter
    }

    fn shed(&mut self) {
        if self.waiting.len() > self.queue
            && let Some(index) = (0..self.waiting.len()).max_by_key(|it| self.queued.share(self.waiting[*it].flow))
        {
            self.leave_queue(index).decision.send(Err(QueueFull)).ok();
        }
    }

    fn admit(&mut self) {
        while let Some(index) = (0..self.waiting.len())
            .filter(|it| self.has_room_for(self.waiting[*it].flow))
            .min_by_key(|it| self.running.share(self.waiting[*it].flow))
        {
            let waiter = self.leave_queue(index);
            self.running.change(waiter.flow, 1);
            waiter.decision.send(Ok(())).ok();
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.state.locked();
        // Decisions are sent under this lock, so none can be on its way.
        match self.decision.as_mut().map(oneshot::Receiver::try_recv) {
            None | Some(Ok(Ok(()))) if !self.is_refused => state.running.change(self.flow, -1),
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

    fn flow(key: usize, site: &str) -> Flow {
        Flow::new(Caller { key: Some(key), is_crawl: false }, Some(&format!("http://{site}").parse().unwrap()))
    }

    fn waits(semaphore: &FairSemaphore, permit: &Permit) -> bool {
        semaphore.0.locked().waiting.iter().any(|waiter| waiter.ticket == permit.ticket)
    }

    #[test]
    fn a_free_slot_goes_to_the_caller_who_holds_fewest() {
        let semaphore = FairSemaphore::new("test", 2, 10);
        let [first, _second, third] = ["a", "b", "c"].map(|site| semaphore.enter(flow(1, site)));
        let other = semaphore.enter(flow(2, "a"));
        drop(first);
        assert_eq!((waits(&semaphore, &third), waits(&semaphore, &other)), (true, false));
    }

    #[test]
    fn a_slow_site_cannot_hold_every_slot() {
        let semaphore = FairSemaphore::new("test", 4, 10);
        let slow = [(); 5].map(|()| semaphore.enter(flow(1, "slow")));
        let [quick, next] = ["quick", "next"].map(|site| semaphore.enter(flow(1, site)));
        assert_eq!([&slow[4], &quick, &next].map(|permit| waits(&semaphore, permit)), [true, false, true]);
    }

    #[test]
    fn a_caller_with_many_sites_cannot_hold_every_slot() {
        let semaphore = FairSemaphore::new("test", 4, 10);
        let many = ["a", "b", "c", "d", "e", "f"].map(|site| semaphore.enter(flow(1, site)));
        let other = semaphore.enter(flow(2, "a"));
        assert_eq!([&many[5], &other].map(|permit| waits(&semaphore, permit)), [true, false]);
    }

    #[test]
    fn a_full_queue_refuses_whoever_fills_it_and_every_way_out_frees_the_place() {
        let semaphore = FairSemaphore::new("test", 1, 2);
        let mut flood = [(); 4].map(|()| semaphore.enter(flow(1, "a")));
        let other = semaphore.enter(flow(2, "a"));
        assert!(waits(&semaphore, &other) && waits(&semaphore, &flood[1]));
        for refused in &mut flood[2..] {
            assert_eq!(refused.decision.as_mut().unwrap().try_recv(), Ok(Err(QueueFull)));
        }
        drop((flood, other));
        let state = semaphore.0.locked();
        assert_eq!((state.running.total, state.queued.total, state.running.flows.len()), (0, 0, 0));
    }
}
