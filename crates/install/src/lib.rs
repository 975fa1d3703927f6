//! The commands that write into a project's own files. Each makes a plan first, then writes it under
//! the project's lock, with a record from which it can be taken back.
//!
//! This crate is part of the `render-skill` program. It has no stable interface.

pub mod accept;
pub mod adopt;
pub mod apply;
mod findings;
mod selection;
mod write;

pub use findings::findings;
pub use selection::Selection;
pub use write::{Mode, plan_and_write};
