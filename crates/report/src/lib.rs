//! A [`Finding`] with its [`Severity`], and the ways to print one. Whatever is printed, users' text
//! stays text: it never becomes markup, a terminal's escape or a command.
//!
//! This crate is part of the `render-skill` program. It has no stable interface.

mod finding;
mod github;
mod markdown;
mod severity;
mod shell;
mod snippet;
mod table;
mod terminal;

pub use finding::Finding;
pub use github::{Annotations, annotation};
pub use markdown::{markdown_cell, markdown_code, markdown_fence, markdown_message, markdown_text};
pub use severity::Severity;
pub use shell::shell_word;
pub use snippet::snippet;
pub use table::table;
pub use terminal::{BOLD, visible};
