//! The token dialect: four tokens, replaced in one pass, and all else left as typed.

use std::sync::Arc;

use super::context::{RenderContext, Resolved};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::dialect::tokens::{Token, scan};
use crate::source::{Document, Place};
use crate::value::KeyPath;

/// Renders a source, stopping once the output is longer than `room`. `wrote` is told of each piece
/// of the output, and of the token that it stands for.
pub(super) fn render(
    source: &Arc<Document>,
    context: &RenderContext,
    room: usize,
    mut wrote: impl FnMut(&str, Option<&Token<'_>>),
) -> Result<String> {
    let text = &*source.text;
    // With room for the values, since growing would double it.
    let mut output = String::with_capacity(text.len() + text.len() / 4);
    let (mut copied, mut line) = (0, 1);
    for (span, token) in scan(text) {
        let prose = &text[copied..span.start];
        line += memchr::memchr_iter(b'\n', prose.as_bytes()).count();
        output.push_str(prose);
        wrote(prose, None);
        let replacement = replacement(&token, context, &source.name, line)
            .map_err(|fault| fault.at(Place::spanning(source, span.clone())))?;
        output.push_str(&replacement);
        wrote(&replacement, Some(&token));
        copied = span.end;
        if output.len() > room {
            break;
        }
    }
    output.push_str(&text[copied..]);
    wrote(&text[copied..], None);
    Ok(output)
}

fn replacement(
    token: &Token<'_>,
    context: &RenderContext,
    source: &str,
    line: usize,
) -> Result<Arc<str>> {
    let (key, read) = match *token {
        Token::Link(target) => return context.link(target, source, line).map(Into::into),
        Token::Workflow(path) => (path.to_owned(), context.customization(&KeyPath::dotted(path))?),
        Token::Config(path, naming) => {
            (format!("config.{path}"), context.config(&KeyPath::dotted(path), naming)?)
        }
    };
    match read {
        Resolved::Text(printed)
        | Resolved::Scalar { printed, .. }
        | Resolved::List { printed, .. } => Ok(printed),
        Resolved::Table => {
            Err(Diagnostic::new(Code::Template, format!("`{key}` is a table and has no text"))
                .with_help("name one of its keys"))
        }
    }
}
