//! The token dialect's four tokens.

use std::ops::Range;

use crate::layers::Naming;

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
