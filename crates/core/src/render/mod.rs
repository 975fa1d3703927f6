//! Rendering: a pure function of a skill, its values and three roots.
//!
//! Not stable, except for what the crate's root exports.

mod blame;
mod context;
mod edits;
mod host;
mod locked_text;
mod origins;
mod record;
mod rendered;
mod renderer;
mod source_view;
mod tokens;

pub use context::Tolerance;
pub use record::{Link, Record};
pub(crate) use rendered::Content;
pub use rendered::Rendered;
pub use renderer::{Renderer, SNAPSHOT_PLACEHOLDER, Trace};
pub use source_view::SourceView;
