//! What `check` reports about the installed files themselves.

mod config;
mod hand_edits;
mod place;
mod report;
mod scripts;

pub use report::findings;
