//! Writes whole skills: [`new`] a rendered one to work on, and [`build`] a plain one to publish.
//!
//! This crate is part of the `render-skill` program. It has no stable interface.

#![allow(missing_docs)]

pub mod build;
mod bundle;
mod frontmatter;
mod host;
pub mod new;
mod paths;

pub use bundle::Bundle;
