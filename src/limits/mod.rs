//! Shares the service between its callers: limits for each key, and fair turns at whatever is scarce.

mod party;
mod quota;
mod seats;
mod turns;

pub use party::{Caller, LARGE_BODY_BYTES, Party, room_for_large_body};
pub use quota::{Quota, Quotas};
pub use seats::{NoSeat, Seat, Seats};
pub use turns::{Full, Turn, Turns};
