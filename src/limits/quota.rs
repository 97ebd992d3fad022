//! What each key may do: so many requests a minute, and so many at once.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::{Failure, Fault};
use crate::store::{self, Store};
use crate::sync::Locked;

const WINDOW: Duration = Duration::from_secs(60);

/// Zero means no limit.
#[derive(Debug, Clone, Copy, Default)]
pub struct Quota {
    pub per_minute: u32,
    pub at_once: u16,
}

pub struct Quotas {
    quota: Quota,
    /// One for each key, or one for everybody where there are no keys.
    accounts: Vec<Account>,
    store: Option<Arc<Store>>,
}

struct Account {
    stored_as: String,
    running: Arc<Semaphore>,
    /// The requests of this minute, and when it ends.
    spent: Mutex<(u64, Instant)>,
}

impl Quotas {
    pub fn new(quota: Quota, keys: &[String], store: Option<Arc<Store>>) -> Arc<Self> {
        let account = |key: &str| Account {
            stored_as: store::key("rate", key),
            running: Arc::new(Semaphore::new(quota.at_once.into())),
            spent: Mutex::new((0, Instant::now())),
        };
        let accounts = keys.iter().map(String::as_str).chain(keys.is_empty().then_some("")).map(account).collect();
        Arc::new(Self { quota, accounts, store })
    }

    /// The permit, if there is one, must live as long as the request.
    pub async fn admit(&self, key: Option<usize>) -> Result<Option<OwnedSemaphorePermit>, Failure> {
        let Quota { per_minute, at_once } = self.quota;
        let account = &self.accounts[key.unwrap_or(0)];
        let permit = (at_once > 0).then(|| account.running.clone().try_acquire_owned()).transpose().map_err(|_| {
            Fault::RateLimited(1).because(format!(
                "This key may have {at_once} requests under way. Wait for one to end, or raise --key-concurrency."
            ))
        })?;
        self.spend(account).await.map(|()| permit).map_err(|wait| {
            let seconds = wait.as_secs_f64().ceil().max(1.0) as u64;
            Fault::RateLimited(seconds).because(format!(
                "This key may make {per_minute} requests a minute. Try again in {seconds} s, or raise --rate-limit."
            ))
        })
    }

    /// Counts as a request, but waits for the next minute where [`admit`](Self::admit) would refuse.
    pub async fn pace(&self, key: Option<usize>) {
        while let Err(wait) = self.spend(&self.accounts[key.unwrap_or(0)]).await {
            tokio::time::sleep(wait).await;
        }
    }

    /// Every request is counted here too, so that the limit holds for each replica while the store is away.
    async fn spend(&self, account: &Account) -> Result<(), Duration> {
        let most = u64::from(self.quota.per_minute);
        if most == 0 {
            return Ok(());
        }
        let own = account.count(Instant::now());
        let shared = match &self.store {
            Some(store) => store.count(&account.stored_as, WINDOW).await,
            None => None,
        };
        let (spent, rest) = shared.unwrap_or(own);
        if spent <= most { Ok(()) } else { Err(rest) }
    }
}

impl Account {
    fn count(&self, now: Instant) -> (u64, Duration) {
        let mut spent = self.spent.locked();
        *spent = if now < spent.1 { (spent.0 + 1, spent.1) } else { (1, now + WINDOW) };
        (spent.0, spent.1 - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minute_begins_with_its_first_request() {
        let quotas = Quotas::new(Quota::default(), &[], None);
        let start = Instant::now();
        let counts = [0, 45, 60].map(|seconds| quotas.accounts[0].count(start + Duration::from_secs(seconds)));
        assert_eq!(counts.map(|(spent, rest)| (spent, rest.as_secs())), [(1, 60), (2, 15), (1, 60)]);
    }
}
