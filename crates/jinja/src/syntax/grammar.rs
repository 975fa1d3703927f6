//! Where Jinja2's grammar and MiniJinja's part, the tokens of a tag are edited to mean the same.

use super::tokens::{Token, TokenKind};
use crate::error::Fault;
use crate::limits;

/// Words that MiniJinja's syntax tree leaves out.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Modifiers {
    /// `with context` or `without context`.
    pub context: Option<bool>,
    pub scoped: bool,
    pub required: bool,
}

fn symbol(text: &'static str, beside: Token<'_>) -> Token<'static> {
    Token { kind: TokenKind::Symbol, text, offset: beside.offset }
}

/// Adapts the tokens of `{{ }}`.
pub(super) fn adapt_expression(tokens: &mut Vec<Token<'_>>) {
    adapt_signs(tokens, 0);
    bracket_tuple(tokens, 0, tokens.len());
}

/// Adapts the tokens of `{% %}`, the first of which is its keyword.
pub(super) fn adapt_statement(tokens: &mut Vec<Token<'_>>) -> Result<Modifiers, Fault> {
    if has_stray_comma(tokens) {
        return Err(Fault::syntax("a comma has nothing after it").help("remove the comma"));
    }
    let mut modifiers = Modifiers::default();
    let keyword = tokens[0].text;
    let has_body = matches!(
        keyword,
        "if" | "elif" | "else" | "for" | "macro" | "call" | "filter" | "block" | "autoescape"
    );
    if has_body {
        tokens.pop_if(|last| last.text == ":");
    }
    adapt_signs(tokens, 1);
    match keyword {
        "if" | "elif" => bracket_tuple(tokens, 1, tokens.len()),
        "for" => {
            if let Some(start) = find_outside_brackets(tokens, 1, &["in"]) {
                let end = find_outside_brackets(tokens, start + 1, &["if", "recursive"]);
                bracket_tuple(tokens, start + 1, end.unwrap_or(tokens.len()));
            }
        }
        "include"
            if tokens.len() > 4
                && tokens[tokens.len() - 3].text == "context"
                && matches!(tokens[tokens.len() - 4].text, "with" | "without") =>
        {
            return Err(Fault::syntax("`ignore missing` goes before `with context`"));
        }
        "include" | "import" | "from" => {
            if let [.., with, last] = tokens[..]
                && last.text == "context"
                && matches!(with.text, "with" | "without")
            {
                modifiers.context = Some(with.text == "with");
            }
        }
        "block" => {
            modifiers.required =
                tokens.len() > 2 && tokens.pop_if(|last| last.text == "required").is_some();
            modifiers.scoped = tokens.get(2).is_some_and(|word| word.text == "scoped");
        }
        _ => {}
    }
    Ok(modifiers)
}

/// A trailing comma that MiniJinja allows and Jinja2 does not.
fn has_stray_comma(tokens: &[Token<'_>]) -> bool {
    let follows_comma = |index: usize| tokens[index - 1].text == ",";
    match tokens {
        [_, .., comma, colon] if (comma.text, colon.text) == (",", ":") => true,
        // After a comma, `in` is taken for one more name.
        [first, ..] if first.text == "for" => {
            let start = tokens.iter().position(|token| token.text == "in");
            start.is_some_and(follows_comma)
        }
        [first, ..] if first.text == "from" => follows_comma(tokens.len()),
        [first, .., last] if first.text == "macro" => {
            last.text == ")" && follows_comma(tokens.len() - 1)
        }
        _ => false,
    }
}

/// MiniJinja has no unary plus, and takes the sign in `x is odd - 1` to start an argument.
fn adapt_signs(tokens: &mut Vec<Token<'_>>, first: usize) {
    if !tokens.iter().any(|token| matches!(token.text, "+" | "-")) {
        return;
    }
    let given = std::mem::take(tokens);
    for (index, &token) in given.iter().enumerate() {
        let before = &given[first.min(index)..index];
        let follows_operand = before.last().is_some_and(|last| match last.kind {
            TokenKind::Symbol => matches!(last.text, ")" | "]" | "}"),
            kind => kind != TokenKind::Keyword,
        });
        match token.text {
            "+" | "-" if follows_test(before) => {
                tokens.extend([symbol("(", token), symbol(")", token), token]);
            }
            "+" if !follows_operand => tokens.extend([symbol("-", token); 2]),
            _ => tokens.push(token),
        }
    }
}

/// Whether the tokens end in the name of a test.
fn follows_test(before: &[Token<'_>]) -> bool {
    before.last().is_some_and(|last| last.kind == TokenKind::TestName)
}

/// The first of `wanted` from `from` on that is in no bracket, and is a symbol or a keyword.
pub(super) fn find_outside_brackets(
    tokens: &[Token<'_>],
    from: usize,
    wanted: &[&str],
) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ if !matches!(token.kind, TokenKind::Symbol | TokenKind::Keyword) => {}
            text if index >= from && depth == 0 && wanted.contains(&text) => {
                return Some(index);
            }
            _ => {}
        }
    }
    None
}

fn bracket_tuple(tokens: &mut Vec<Token<'_>>, start: usize, end: usize) {
    if find_outside_brackets(&tokens[..end], start, &[","]).is_some() {
        tokens.insert(end, symbol(")", tokens[end - 1]));
        tokens.insert(start, symbol("(", tokens[start]));
    }
}

/// Checks that brackets pair up, and that the syntax tree will be shallow enough to walk.
pub(super) fn check_shape(tokens: &[Token<'_>]) -> Result<(), (Fault, usize)> {
    /// A bracket, or the tag itself.
    #[derive(Default)]
    struct Level {
        /// Operators in the current comma-separated item, and the depth of its deepest bracket.
        length: usize,
        inner: usize,
        /// The depth of the deepest item so far.
        deepest: usize,
    }

    let mut open: Vec<(Token<'_>, Level)> = Vec::new();
    let mut level = Level::default();
    for (index, &token) in tokens.iter().enumerate() {
        level.length += match token.text {
            // As signs, these take the most stack.
            "+" | "-" | "not" => 2,
            ")" | "]" | "}" => 0,
            _ => usize::from(matches!(token.kind, TokenKind::Symbol | TokenKind::Keyword)),
        };
        match token.text {
            "(" | "[" | "{" if open.len() == limits::NESTING => {
                return Err((limits::nested_too_deeply(), token.offset));
            }
            "(" | "[" | "{" => open.push((token, std::mem::take(&mut level))),
            ")" | "]" | "}" => {
                let pair = open.pop().filter(|(opener, _)| {
                    matches!((opener.text, token.text), ("(", ")") | ("[", "]") | ("{", "}"))
                });
                let Some((_, outer)) = pair else {
                    let message = format!("`{}` does not match an opening bracket", token.text);
                    return Err((Fault::syntax(message), token.offset));
                };
                level = Level { inner: outer.inner.max(level.deepest), ..outer };
            }
            "," => (level.length, level.inner) = (0, 0),
            "is" if follows_test(&tokens[..index]) => {
                let fault = Fault::syntax("one test cannot follow another");
                return Err((fault.help("join them with `and`"), token.offset));
            }
            _ => {}
        }
        level.deepest = level.deepest.max(level.length + level.inner);
        if level.deepest > limits::CHAIN {
            let most = limits::CHAIN;
            let message = format!("an expression passes the limit of {most} chained operators");
            let help = "split it up with `set`, or put the parts in a list and use `join` or `sum`";
            return Err((limits::exceeded(message, help), token.offset));
        }
    }
    match open.last() {
        Some((opener, _)) => {
            Err((Fault::syntax(format!("`{}` is never closed", opener.text)), opener.offset))
        }
        None => Ok(()),
    }
}
