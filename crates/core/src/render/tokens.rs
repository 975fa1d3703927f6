//! The token dialect: four tokens, replaced in one pass, and all else left as typed.

use std::ops::Range;
use std::sync::Arc;

use super::pass::{Pass, Read};
use crate::config::Naming;
use crate::layers::node;
use crate::text::Document;
use crate::{Diagnostic, Dialect, Place, Result};

/// What a token asks for.
#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    /// `{{.key}}` or `{{config.a.b}}`, without `config.`.
    Config(&'a str, Naming),
    /// `{workflow.key}`, with `workflow.`.
    Workflow(&'a str),
    /// `[[bmad-snapshot:a/b.md]]`.
    Link(&'a str),
}

/// The tokens of a text, in order.
pub fn scan(text: &str) -> impl Iterator<Item = (Range<usize>, Token<'_>)> {
    let mut resume = 0;
    memchr::memchr2_iter(b'{', b'[', text.as_bytes()).filter_map(move |start| {
        let (length, token) = (start >= resume).then(|| token_at(&text[start..]))??;
        resume = start + length;
        Some((start..resume, token))
    })
}

fn token_at(text: &str) -> Option<(usize, Token<'_>)> {
    let between = |open: &str, punctuation: &[u8], close: &str| {
        let rest = text.strip_prefix(open)?;
        let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || punctuation.contains(byte);
        let (name, after) = rest.split_at(rest.bytes().take_while(allowed).count());
        (!name.is_empty() && after.starts_with(close))
            .then_some((open.len() + name.len() + close.len(), name))
    };
    if let Some((length, key)) = between("{{.", b"_", "}}") {
        Some((length, Token::Config(key, Naming::Anywhere)))
    } else if let Some((length, path)) = between("{{config.", b"_.-", "}}") {
        Some((length, Token::Config(path, Naming::Exact)))
    } else if let Some((length, _)) = between("{workflow.", b"_.-", "}") {
        Some((length, Token::Workflow(&text[1..length - 1])))
    } else {
        let (length, target) = between("[[bmad-snapshot:", b"_.-/", "]]")?;
        (target.len() > ".md".len() && target.ends_with(".md"))
            .then_some((length, Token::Link(target)))
    }
}

pub(crate) fn dialect<'a>(mut sources: impl Iterator<Item = &'a str> + Clone) -> Dialect {
    // `{{config.a.b}}` is Jinja too, so it decides nothing.
    let has_token =
        |text| scan(text).any(|(_, token)| !matches!(token, Token::Config(_, Naming::Exact)));
    if !sources.clone().any(shows_jinja) && sources.any(has_token) {
        Dialect::Tokens
    } else {
        Dialect::Jinja
    }
}

/// Whether a text has a tag that only a Jinja skill would have.
pub fn shows_jinja(text: &str) -> bool {
    const NAMES: [&str; 5] = ["workflow.", "agent.", "rendered(", "halt(", "initiative_folder"];
    memchr::memchr_iter(b'{', text.as_bytes()).any(|start| {
        let Some(inside) = text[start..].strip_prefix("{{") else {
            return text[start..].starts_with("{%");
        };
        let expression = inside.strip_prefix(['-', '+']).unwrap_or(inside).trim_start();
        NAMES.iter().any(|name| expression.starts_with(name))
            || (expression.len() < inside.len() && expression.starts_with("config."))
    })
}

/// Renders a source, stopping once the output is longer than `room`.
pub(super) fn render(source: &Arc<Document>, pass: &Pass, room: usize) -> Result<String> {
    let text = &*source.text;
    // With room for the values, since growing would double it.
    let mut output = String::with_capacity(text.len() + text.len() / 4);
    let (mut copied, mut line) = (0, 1);
    for (span, token) in scan(text) {
        let prose = &text[copied..span.start];
        line += memchr::memchr_iter(b'\n', prose.as_bytes()).count();
        output.push_str(prose);
        let replacement = replacement(&token, pass, &source.name, line)
            .map_err(|fault| fault.at(Place::spanning(source, span.clone())))?;
        output.push_str(&replacement);
        copied = span.end;
        if output.len() > room {
            break;
        }
    }
    output.push_str(&text[copied..]);
    Ok(output)
}

fn replacement(token: &Token<'_>, pass: &Pass, source: &str, line: usize) -> Result<Arc<str>> {
    let (key, read) = match *token {
        Token::Link(target) => return pass.link(target, source, line).map(Into::into),
        Token::Workflow(path) => (path.to_owned(), pass.customization(&node::split(path))?),
        Token::Config(path, naming) => {
            (format!("config.{path}"), pass.config(&node::split(path), naming)?)
        }
    };
    match read {
        Read::Text(printed) | Read::Scalar { printed, .. } | Read::List { printed, .. } => {
            Ok(printed)
        }
        Read::Table => {
            Err(Diagnostic::new("template", format!("`{key}` is a table and has no text"))
                .with_help("name one of its keys"))
        }
    }
}
