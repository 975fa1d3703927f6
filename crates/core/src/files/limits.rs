//! How much a render takes in. The budget for template work and output is the engine's.

use crate::diagnostic::{Code, Diagnostic};

/// One mebibyte.
pub const MIB: u64 = 1 << 20;
/// Sources and assets in a skill.
pub const FILES: usize = 20_000;
/// One file.
pub const FILE_BYTES: u64 = 16 * MIB;
/// All of a skill's sources and assets.
pub const INPUT_BYTES: u64 = 128 * MIB;
/// All the files of a render.
pub const OUTPUT_BYTES: u64 = 128 * MIB;
/// Tokens in a TOML file. A parsed token takes about a hundred times the memory of its text.
pub const TOML_TOKENS: usize = 500_000;
/// Lists and tables in each other.
pub const TOML_DEPTH: usize = 80;
/// Patch files that count for a project, with those that it extends and the personal ones.
pub const PATCH_FILES: usize = 1_000;
/// All patch files together; and again, all the text files of one.
pub const PATCH_BYTES: u64 = 4 * MIB;
/// Edits in one patch file.
pub const EDITS: usize = 10_000;
/// Folders in a chain of `extends`.
pub const EXTENDS_DEPTH: usize = 16;
/// The bytes that the edits of one skill may search and copy.
pub const EDIT_WORK: u64 = 128 * MIB;

/// The fault of going past a limit.
pub fn exceeded(what: impl std::fmt::Display, limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("{what} is over the limit of {limit}"))
}
