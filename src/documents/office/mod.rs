//! Office Open XML: a ZIP package of XML parts that name each other through relationships.

pub mod docx;
mod drawing;
mod package;
pub mod pptx;
pub mod xlsx;

pub use package::identify;
