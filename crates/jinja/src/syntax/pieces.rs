//! Finding where tags, comments and raw blocks begin and end.

use std::ops::Range;

use memchr::{memchr_iter, memchr2, memmem};

use crate::python::is_space;

/// A stretch of a source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// What it is.
    pub kind: PieceKind,
    /// Its bytes in the source, delimiters included.
    pub range: Range<usize>,
}

/// The sorts of [`Piece`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PieceKind {
    /// Prose.
    Text,
    /// The body of a raw block.
    Raw,
    /// `{# ... #}`.
    Comment,
    /// `{{ ... }}`.
    Expression,
    /// `{% ... %}`, the `raw` and `endraw` tags too.
    Statement,
}

/// The pieces of any text, covering it in order. An opener that is never closed is text, with all
/// that follows it.
pub fn pieces(source: &str) -> Vec<Piece> {
    let mut found = Vec::new();
    let mut push = |kind, range: Range<usize>| {
        if !range.is_empty() {
            found.push(Piece { kind, range });
        }
    };
    let mut at = 0;
    while let Ok(Some(mark)) = next_mark(source, at, None) {
        push(PieceKind::Text, at..mark.range.start);
        at = mark.range.end;
        match mark.kind {
            MarkKind::Comment => push(PieceKind::Comment, mark.range),
            MarkKind::Expression => push(PieceKind::Expression, mark.range),
            MarkKind::Statement => push(PieceKind::Statement, mark.range),
            MarkKind::Raw { body } => {
                push(PieceKind::Statement, mark.range.start..body.start);
                push(PieceKind::Raw, body.clone());
                push(PieceKind::Statement, body.end..mark.range.end);
            }
        }
    }
    push(PieceKind::Text, at..source.len());
    found
}

/// Anything but prose.
pub(super) struct Mark {
    pub kind: MarkKind,
    pub range: Range<usize>,
    /// Where a string opens that runs over the closer and the line's end: most likely it lacks its
    /// quote, and is to blame if the tag makes no sense.
    pub runaway_string: Option<usize>,
}

pub(super) enum MarkKind {
    Comment,
    Expression,
    Statement,
    Raw { body: Range<usize> },
}

/// Something that opens at this offset and never closes.
pub(super) enum Unclosed {
    Comment(usize),
    Raw(usize),
    Tag(usize),
    String(usize),
}

/// The first mark from `from` on. A brace of `marker` opens nothing.
pub(super) fn next_mark(
    source: &str,
    from: usize,
    marker: Option<&str>,
) -> Result<Option<Mark>, Unclosed> {
    let bytes = source.as_bytes();
    let is_marker = |at: usize| marker.is_some_and(|marker| source[at..].starts_with(marker));
    let opener = memchr_iter(b'{', &bytes[from..]).map(|offset| from + offset).find(|&at| {
        matches!(bytes.get(at + 1), Some(b'{' | b'%' | b'#'))
            && !is_marker(at)
            && !is_marker(at + 1)
    });
    let Some(start) = opener else { return Ok(None) };
    let plain = |kind, end| Mark { kind, range: start..end, runaway_string: None };
    Ok(Some(match bytes[start + 1] {
        b'#' => {
            let length =
                memmem::find(&bytes[start + 2..], b"#}").ok_or(Unclosed::Comment(start))?;
            plain(MarkKind::Comment, start + length + 4)
        }
        b'{' => tag(source, start, MarkKind::Expression, "}}")?,
        _ => match word_tag(source, start, "raw", &['-']) {
            Some(body) => {
                let (close, end) = memmem::find_iter(&bytes[body..], b"{%")
                    .map(|offset| body + offset)
                    .find_map(|at| Some((at, word_tag(source, at, "endraw", &['-', '+'])?)))
                    .ok_or(Unclosed::Raw(start))?;
                plain(MarkKind::Raw { body: body..close }, end)
            }
            None => tag(source, start, MarkKind::Statement, "%}")?,
        },
    }))
}

/// The end of the statement at `start`, if it holds `word` alone.
fn word_tag(source: &str, start: usize, word: &str, closing_signs: &[char]) -> Option<usize> {
    let rest = &source[start + 2..];
    let rest = rest.strip_prefix(['-', '+']).unwrap_or(rest).trim_start_matches(is_space);
    let rest = rest.strip_prefix(word)?.trim_start_matches(is_space);
    let rest = rest.strip_prefix(closing_signs).unwrap_or(rest).strip_prefix("%}")?;
    Some(source.len() - rest.len())
}

fn tag(source: &str, start: usize, kind: MarkKind, closer: &str) -> Result<Mark, Unclosed> {
    let bytes = source.as_bytes();
    let mut runaway_string = None;
    let mut open_braces = 0_usize;
    let mut at = start + 2;
    while let Some(&byte) = bytes.get(at) {
        // `}}` may close two dicts, but `%}` is never part of an expression.
        if (open_braces == 0 || byte == b'%') && bytes[at..].starts_with(closer.as_bytes()) {
            return Ok(Mark { kind, range: start..at + 2, runaway_string });
        }
        match byte {
            b'{' => open_braces += 1,
            b'}' => open_braces = open_braces.saturating_sub(1),
            b'"' | b'\'' => {
                let end = string_end(bytes, at);
                let text = &source[at..end.unwrap_or(source.len())];
                let first_line = match text.split_once('\n') {
                    Some((line, _)) => line,
                    None if end.is_none() => text,
                    None => "",
                };
                if runaway_string.is_none() && first_line.contains(closer) {
                    runaway_string = Some(at);
                }
                let Some(end) = end else { break };
                at = end - 1;
            }
            _ => {}
        }
        at += 1;
    }
    Err(runaway_string.map_or(Unclosed::Tag(start), Unclosed::String))
}

/// The offset after the closing quote of the string that opens at `start`.
pub(super) fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr2(bytes[start], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}
