//! How much a render takes in. The budget for template work and output is the engine's.

use crate::Diagnostic;

pub const MIB: u64 = 1 << 20;
pub const FILES: usize = 20_000;
pub const FILE_BYTES: u64 = 16 * MIB;
pub const INPUT_BYTES: u64 = 128 * MIB;
pub const OUTPUT_BYTES: u64 = 128 * MIB;
/// A parsed token takes about a hundred times the memory of its text.
pub const TOML_TOKENS: usize = 500_000;
pub const TOML_DEPTH: usize = 80;

pub fn exceeded(what: impl std::fmt::Display, limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new("limit", format!("{what} is over the limit of {limit}"))
}
