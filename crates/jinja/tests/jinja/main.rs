//! The crate's tests, as one binary.

mod outline;
