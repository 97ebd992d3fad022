//! Shares the service between its callers: limits for each key, and fair queues for whatever is scarce.

mod caller;
mod context;
mod fair_semaphore;
mod quota;
mod session_quota;

pub use caller::{Caller, Flow};
pub use context::{LARGE_BODY_BYTES, RequestContext};
pub use fair_semaphore::{FairSemaphore, Permit, QueueFull};
pub use quota::{Quota, Quotas};
pub use session_quota::{QuotaExceeded, SessionQuota, SessionSlot};
