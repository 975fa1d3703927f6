//! The two languages that sources are written in, and how to tell which one a skill uses.
//!
//! Not stable, except for what the crate's root exports.

mod detect;
pub mod jinja;
pub mod tokens;

pub(crate) use detect::detect;
pub use detect::{Dialect, shows_jinja};
