//! A project: its root, the layers that it keeps, and the skills that it can reach.
//!
//! Not stable, except for what the crate's root exports.

pub mod lookup;
mod root;

pub use root::{CONFIG_FILES, Project};
