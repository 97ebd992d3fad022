//! Shares the service between its callers: limits for each key, and fair turns at whatever is scarce.

mod party;
mod places;
mod quota;
mod turns;

pub use party::{Caller, LARGE_BODY_BYTES, Party, room_for_large_body};
pub use places::{NoPlace, Place, Places};
pub use quota::{Quota, Quotas};
pub use turns::{Full, Turn, Turns};
