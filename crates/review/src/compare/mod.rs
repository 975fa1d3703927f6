//! Compares what agents are told: `preview`, `diff` and `export`.

pub mod diff;
pub mod export;
mod merged;
pub mod preview;
pub mod revision;
pub mod stored;
pub mod view;
