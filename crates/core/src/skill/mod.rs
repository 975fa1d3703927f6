//! A skill's folder, and its templates and assets in memory.
//!
//! Not stable, except for what the crate's root exports.

mod contents;
mod folder;
mod outline;
pub mod walk;

pub use contents::Skill;
pub use folder::SkillFolder;
pub use outline::{Mention, SkillOutline};
