//! Which layer set each value, what it shadowed, and who reads it.

mod comment;
mod config;
mod explanation;
mod json;
mod text;
mod values;

pub use comment::comment_above;
pub use config::config;
pub use explanation::Explanation;
pub use json::to_json;
pub use text::to_text;
pub use values::{SkillExplanation, skill};
