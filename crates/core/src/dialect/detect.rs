//! Which dialect a skill is in.

use super::tokens::{Token, scan};
use crate::layers::Naming;

/// The language that a skill's sources are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Jinja2.
    Jinja,
    /// The four tokens of bmad-method 6.11 and 6.12.
    Tokens,
}

pub(crate) fn detect<'a>(mut sources: impl Iterator<Item = &'a str> + Clone) -> Dialect {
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
