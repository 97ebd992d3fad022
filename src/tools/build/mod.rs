//! Tools for agents that build pages: write one, check it, or clone one.

mod check_page;
mod clone_page;
mod inert;
mod likeness;
mod outline;
mod visit;
mod write_file;

use super::Tool;

pub fn tools() -> [Tool; 3] {
    [Tool::of::<check_page::CheckPage>(), Tool::of::<clone_page::ClonePage>(), Tool::of::<write_file::WriteFile>()]
}
