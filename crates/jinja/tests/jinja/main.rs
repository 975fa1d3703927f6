//! The crate's tests, as one binary.

mod arbitrary;
mod errors;
mod hints;
mod host;
mod language;
mod limits;
mod literal;
mod outline;
mod support;
mod trace;
