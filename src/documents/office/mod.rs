//! Office Open XML: a ZIP package of XML parts that name each other through relationships.

pub mod docx;
mod drawing;
mod number_formats;
mod numbering;
mod package;
pub mod pptx;
mod styles;
pub mod xlsx;

pub use package::identify;
