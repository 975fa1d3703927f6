//! The names of the files that exist only while something is being written.

pub const PREFIX: &str = ".render-skill-tmp-";

/// Whether a file of this name belongs to a write that is under way or was killed.
pub fn is_temporary(name: &str) -> bool {
    name.starts_with(PREFIX) || is_from_first_release(name)
}

/// Release 0.1.0 staged a file as `.tmp` and six random letters or digits.
pub fn is_from_first_release(name: &str) -> bool {
    name.strip_prefix(".tmp")
        .is_some_and(|rest| rest.len() == 6 && rest.bytes().all(|b| b.is_ascii_alphanumeric()))
}
