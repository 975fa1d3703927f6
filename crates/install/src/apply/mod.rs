//! Writes the shared patches' edits into the files that an agent reads where they are installed.

mod edits;
mod mishaps;
mod patched;
mod plan;
mod survey;

pub(crate) use patched::PatchedKeys;
pub use plan::{Applied, Verb, apply};
pub(crate) use survey::{Survey, Wanted};
