//! Which layer set each value, what it shadowed, and who reads it.

mod comment;
mod config;
mod explanation;
mod json;
mod patched;
mod text;
mod values;

pub use comment::comment_above;
pub use config::config;
pub use explanation::{Explanation, Report};
pub use json::to_json;
pub use patched::{KnownEdit, Patched, Status};
pub use text::to_text;
pub use values::skill;
