//! The words and symbols inside a tag. MiniJinja's lexer reads numbers, escapes and spaces
//! differently from Jinja2's, so it only gets to see these, respelled.

use std::ops::Range;

use super::pieces::string_end;
use crate::error::Fault;
use crate::limits;
use crate::python::is_space;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A name. Every word is one until [`super::keywords::classify`] has seen it.
    Word,
    Keyword,
    /// The word after `is` or `is not`.
    TestName,
    Number,
    String,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'s> {
    pub kind: TokenKind,
    /// As written, so a string has its quotes and never equals a word or a symbol.
    pub text: &'s str,
    pub offset: usize,
}

/// Splits the inside of a tag into at most `most` tokens. A fault comes with its offset.
pub(super) fn tokenize(
    source: &str,
    inside: Range<usize>,
    most: usize,
) -> Result<Vec<Token<'_>>, (Fault, usize)> {
    let mut tokens = Vec::with_capacity(8);
    let mut rest = &source[inside.clone()];
    loop {
        rest = rest.trim_start_matches(is_space);
        let offset = inside.end - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        if tokens.len() >= most {
            return Err((limits::too_many_tokens(), offset));
        }
        let (kind, length) = match first {
            '0'..='9' => (TokenKind::Number, number(rest, source[..offset].ends_with('.'))),
            '"' | '\'' => (TokenKind::String, string_end(rest.as_bytes(), 0).unwrap_or(0)),
            _ if first == '_' || first.is_alphabetic() => {
                let is_end = |c: char| c != '_' && !c.is_alphanumeric();
                (TokenKind::Word, rest.find(is_end).unwrap_or(rest.len()))
            }
            _ => (TokenKind::Symbol, symbol(rest)),
        };
        if kind == TokenKind::Word && length > limits::NAME {
            let message = format!("a name passes the limit of {} bytes", limits::NAME);
            return Err((limits::exceeded(message, super::skeleton::RAW_HELP), offset));
        }
        if length == 0 {
            return Err((stray(first), offset));
        }
        tokens.push(Token { kind, text: &rest[..length], offset });
        rest = &rest[length..];
    }
}

fn stray(c: char) -> Fault {
    let help = match c {
        '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' => "write strings with straight quotes",
        '&' | '!' => "the logical operators are `and`, `or` and `not`",
        _ => super::skeleton::RAW_HELP,
    };
    Fault::syntax(format!("unexpected character `{}` in a tag", c.escape_debug())).help(help)
}

fn symbol(rest: &str) -> usize {
    match rest.as_bytes() {
        [b'/', b'/', ..] | [b'*', b'*', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        [first, ..] if b"+-*/%~[](){}<>=.:|,".contains(first) => 1,
        _ => 0,
    }
}

/// The length of the number that starts `rest`. After a dot it is an index, as in `rows.0.1`.
fn number(rest: &str, after_dot: bool) -> usize {
    let bytes = rest.as_bytes();
    let starts_digits = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let whole = digits(bytes, 0, 10);
    let mut end = whole;
    if bytes.get(end) == Some(&b'.') && starts_digits(end + 1) {
        end = digits(bytes, end + 1, 10);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if starts_digits(exponent) {
            end = digits(bytes, exponent, 10);
        }
    }
    if end > whole && !after_dot {
        return end;
    }
    let radix = match bytes {
        [b'0', b'b' | b'B', ..] => 2,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'x' | b'X', ..] => 16,
        // Only zeros may follow a leading zero, so `007` is two numbers and a syntax error.
        [b'0', ..] => return digits(bytes, 0, 1),
        _ => return whole,
    };
    Some(digits(bytes, 2, radix)).filter(|&end| end > 2).unwrap_or(1)
}

/// The end of the digits from `at`, each of which may follow one underscore.
fn digits(bytes: &[u8], mut at: usize, radix: u32) -> usize {
    loop {
        let digit = at + usize::from(bytes.get(at) == Some(&b'_'));
        match bytes.get(digit).and_then(|&byte| char::from(byte).to_digit(16)) {
            Some(value) if value < radix => at = digit + 1,
            _ => return at,
        }
    }
}
