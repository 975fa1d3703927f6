//! A file's text, with the name that messages call it by.

use std::ops::Range;
use std::sync::Arc;

use camino::Utf8PathBuf;

/// A decoded file with LF line ends.
#[derive(Debug)]
pub struct Document {
    /// How messages name it.
    pub name: String,
    /// Where it is on disk, if it came from there.
    pub path: Option<Utf8PathBuf>,
    /// Its content.
    pub text: Arc<str>,
}

impl Document {
    /// Something that has a name but no text to show.
    pub fn named(name: impl Into<String>, path: Option<Utf8PathBuf>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), path, text: Arc::default() })
    }

    /// The line that holds this byte, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        memchr::memchr_iter(b'\n', before).count() + 1
    }

    /// The bytes of a line, without its end.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let mut ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
        let start = match line.checked_sub(2) {
            Some(skipped) => ends.nth(skipped)? + 1,
            None => 0,
        };
        Some(start..ends.next().unwrap_or(self.text.len()))
    }
}
