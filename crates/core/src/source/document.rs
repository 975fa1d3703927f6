//! A file's text, with the name that messages call it by.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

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
    /// The offset of each line end, found once, since one file may have thousands of faults.
    line_ends: OnceLock<Arc<[usize]>>,
}

impl Document {
    /// `text` must have LF line ends.
    pub fn new(name: impl Into<String>, path: Option<Utf8PathBuf>, text: Arc<str>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), path, text, line_ends: OnceLock::new() })
    }

    /// Something that has a name but no text to show.
    pub fn named(name: impl Into<String>, path: Option<Utf8PathBuf>) -> Arc<Self> {
        Self::new(name, path, Arc::default())
    }

    /// The same file under another name.
    pub(super) fn renamed(&self, name: String) -> Arc<Self> {
        let line_ends = self.line_ends().clone().into();
        Arc::new(Self { name, path: self.path.clone(), text: self.text.clone(), line_ends })
    }

    /// The line that holds this byte, counted from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_ends().partition_point(|end| *end < offset) + 1
    }

    /// The bytes of a line, without its end.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let (ends, before) = (self.line_ends(), line.saturating_sub(1));
        let start = match before.checked_sub(1) {
            Some(previous) => ends.get(previous)? + 1,
            None => 0,
        };
        Some(start..ends.get(before).copied().unwrap_or(self.text.len()))
    }

    fn line_ends(&self) -> &Arc<[usize]> {
        self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect())
    }
}
