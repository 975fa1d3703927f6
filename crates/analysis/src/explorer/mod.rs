//! The only code that tries a skill's routes and guards.
//!
//! An [`Explorer`] renders one skill as an activation would, and judges each [`Outcome`]. Routes
//! are handed to the caller one at a time, so that nobody has to hold the files of all of them.

mod attempts;
mod budget;
mod guards;
mod notes;
mod outcome;
mod placeholder;
mod portable;
mod roots;
mod walk;

pub use attempts::Explorer;
pub use guards::Allowed;
pub use notes::Notes;
pub use outcome::{Attempt, Outcome};
pub use roots::{Roots, SNAPSHOT_PLACEHOLDER, replace_whole_paths};
pub use walk::{Explored, Version, routes_together};
