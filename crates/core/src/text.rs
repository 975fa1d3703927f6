//! Bytes as people save them, turned into text.

use std::ops::Range;
use std::sync::Arc;

use camino::Utf8PathBuf;
use render_skill_jinja::python;

use crate::{Diagnostic, Place, Result};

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

/// Decides what a lone CR is.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// It ends a line.
    Markdown,
    /// It is a mistake, left for the parser to report.
    Toml,
}

impl Document {
    /// Decodes UTF-8, or UTF-16 that has a byte-order mark.
    pub fn decode(
        name: impl Into<String>,
        path: Option<Utf8PathBuf>,
        bytes: &[u8],
        syntax: Syntax,
    ) -> Result<Arc<Self>> {
        let name = name.into();
        let document = |text: &str| Arc::new(Self { name, path, text: to_lf(text, syntax) });
        let (read_so_far, reason) = match decode(bytes) {
            Ok(text) => return Ok(document(&text)),
            Err(fault) => fault,
        };
        let document = document(&read_so_far);
        let end = document.text.len();
        Err(Diagnostic::new("encoding", reason)
            .at(Place::spanning(&document, end..end))
            .with_help("save the file as UTF-8"))
    }

    /// A stand-in for something that has a name but no text to show.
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

/// The text, or what could be read and why the rest could not.
fn decode(bytes: &[u8]) -> std::result::Result<std::borrow::Cow<'_, str>, (String, String)> {
    let refuse = |reason: &str| Err((String::new(), reason.to_owned()));
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => refuse("the file is UTF-32"),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes).map(Into::into),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes).map(Into::into),
        _ if is_padded_with_zeros(bytes) => {
            refuse("the file looks like UTF-16 without a byte-order mark")
        }
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            simdutf8::compat::from_utf8(bytes).map(Into::into).map_err(|error| {
                let (good, bad) = bytes.split_at(error.valid_up_to());
                let byte = bad.first().copied().unwrap_or_default();
                let reason =
                    format!("byte 0x{byte:02X} is not UTF-8 (Latin-1 or Windows-1252, perhaps)");
                (String::from_utf8_lossy(good).into_owned(), reason)
            })
        }
    }
}

fn decode_utf16(
    bytes: &[u8],
    unit: fn([u8; 2]) -> u16,
) -> std::result::Result<String, (String, String)> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return Err((text, "the file is damaged UTF-16".into())),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err((text, "the UTF-16 file is cut short".into())) }
}

/// ASCII saved as UTF-16 is valid UTF-8 in which every other byte is zero.
fn is_padded_with_zeros(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(256)];
    let zeros = memchr::memchr_iter(0, sample).count();
    zeros >= 2 && zeros * 5 >= sample.len()
}

fn to_lf(text: &str, syntax: Syntax) -> Arc<str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    if syntax == Syntax::Markdown { text.replace('\r', "\n").into() } else { text.into() }
}

/// Whether Python's `strip()` would leave nothing.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(python::is_space)
}

/// Line breaks as spaces and other control characters spelled out, so that users' text can
/// neither add a line to a message nor drive the terminal.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for part in python::splitlines(text).filter(|part| !is_blank(part)) {
        if !line.is_empty() {
            line.push(' ');
        }
        for character in part.chars() {
            if character.is_control() {
                line.extend(character.escape_default());
            } else {
                line.push(character);
            }
        }
    }
    line
}

/// At most `width` characters, the last of them `…` if some were cut.
pub fn shorten(text: &str, width: usize) -> String {
    if text.chars().nth(width).is_none() {
        return text.to_owned();
    }
    text.chars().take(width.saturating_sub(1)).chain(['…']).collect()
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
