//! Bytes as people save them, turned into text.

use std::sync::Arc;

use camino::Utf8PathBuf;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::{Document, Place};

/// Decides what a lone CR is.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// It ends a line.
    Markdown,
    /// It is a mistake, left for the parser to report.
    Toml,
}

/// Decodes UTF-8, or UTF-16 that has a byte-order mark, and makes every line end LF.
pub fn decode(
    name: impl Into<String>,
    path: Option<Utf8PathBuf>,
    bytes: &[u8],
    syntax: Syntax,
) -> Result<Arc<Document>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let document = Document::new(name, path, with_lf(&text, syntax));
    let (offset, problem) = match memchr::memchr(0, document.text.as_bytes()) {
        Some(nul) => (nul, "holds NUL bytes, as UTF-16 without a byte-order mark does".to_owned()),
        None if is_malformed => {
            let first = document.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            (first, format!("is not {}", encoding.name()))
        }
        None => return Ok(document),
    };
    Err(Diagnostic::new(Code::Encoding, format!("the file {problem}"))
        .at(Place::spanning(&document, offset..offset))
        .with_help("save the file as UTF-8"))
}

fn with_lf(text: &str, syntax: Syntax) -> Arc<str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    if syntax == Syntax::Markdown { text.replace('\r', "\n").into() } else { text.into() }
}
