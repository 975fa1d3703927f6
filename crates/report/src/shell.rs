//! Words of the commands that messages suggest.

/// Text as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> String {
    // A NUL is all that quoting can fail on, and no argument or path holds one.
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned()
}
