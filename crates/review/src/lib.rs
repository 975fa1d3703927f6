//! What teams and CI ask about a project's skills.
//!
//! This crate is part of the `render-skill` program. It has no stable interface.

#![doc(hidden)]

pub mod check;
pub mod diff;
pub mod explain;
pub mod export;
mod git;
mod merged;
pub mod parallel;
pub mod preview;
pub mod report;
pub mod revision;
pub mod routes;
pub mod settings;
pub mod stored;
pub mod subject;
pub mod view;
