//! Compares what agents are told: `preview`, `diff` and `export`.

pub mod diff;
pub mod export;
pub(crate) mod merged;
pub mod preview;
pub mod revision;
pub mod stored;
pub mod view;
