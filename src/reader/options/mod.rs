//! The options of a read. Each is declared once, in `table.rs`; headers, body fields, flags and OpenAPI follow from it.

mod load;
mod output;
mod parse;
mod raw;
mod read;
mod spec;
mod table;

pub use load::{CacheOptions, EngineChoice, LoadOptions};
pub use output::{Formats, LinksSummary, OutputOptions};
pub use parse::Unknown;
pub use raw::RawOption;
pub use read::{ModelOptions, ReadOptions};
pub use spec::{Shape, Spec};
pub use table::OPTIONS;
