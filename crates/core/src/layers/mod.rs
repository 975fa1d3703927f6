//! Files of values laid over each other: a skill's customization, and the central config.
//!
//! Not stable, except for what the crate's root exports.

mod config;
mod customization;
mod layer;
mod set;
mod stack;

pub(crate) use config::must_be_one_value;
pub use config::{Config, Naming};
pub use customization::Customization;
pub use layer::{Layer, LayerKind};
pub use stack::Stack;
