//! Jinja2 reserves no word: `in`, `if` or `is` is a keyword only where an operator can stand, and a
//! name in `row.in`, `f(if=1)` or `is + 1`.

use super::tokens::{Token, TokenKind};

/// Names of arguments that MiniJinja would read as an operator or a constant, and their spelling
/// for it. It takes the dot for a letter and our tokens do not, so no other name ends in one.
const RESPELLED: [&str; 7] = ["not·", "true·", "True·", "false·", "False·", "none·", "None·"];

/// The name of a keyword argument, as the template wrote it.
pub(crate) fn argument_name(spelled: &str) -> &str {
    spelled.trim_end_matches('·')
}

/// What can come next.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Operand,
    Operator,
    /// An attribute or a filter.
    Name,
    Test,
    /// A test's one argument, without brackets, or an operator.
    TestArgument,
}

/// Finds the keywords and the tests among the words of a tag. A statement starts with its keyword.
pub(super) fn classify(tokens: &mut [Token<'_>], is_statement: bool) {
    let mut next = Next::Operand;
    // The parameters of a macro are its variables, and have no other spelling.
    let mut is_signature = is_statement
        && matches!(tokens, [first, second, ..]
            if first.text == "macro" || (first.text, second.text) == ("call", "("));
    let mut depth = 0_usize;
    for index in usize::from(is_statement)..tokens.len() {
        let names_argument = depth > usize::from(is_signature)
            && tokens.get(index + 1).is_some_and(|after| after.text == "=");
        let token = &mut tokens[index];
        (token.kind, next) = match (token.kind, token.text) {
            (TokenKind::Word, word) if names_argument => {
                let respelled = RESPELLED.into_iter().find(|it| argument_name(it) == word);
                token.text = respelled.unwrap_or(word);
                (TokenKind::Word, Next::Operator)
            }
            (TokenKind::Word, word) => word_role(word, next),
            (TokenKind::Symbol, "." | "|") => (token.kind, Next::Name),
            (TokenKind::Symbol, "(" | "[" | "{") => {
                depth += 1;
                (token.kind, Next::Operand)
            }
            (TokenKind::Symbol, ")" | "]" | "}") => {
                depth = depth.saturating_sub(1);
                is_signature &= depth > 0;
                (token.kind, Next::Operator)
            }
            (TokenKind::Symbol, _) => (token.kind, Next::Operand),
            _ => (token.kind, Next::Operator),
        };
    }
}

fn word_role(word: &str, expected: Next) -> (TokenKind, Next) {
    match (expected, word) {
        (Next::Operand | Next::Operator | Next::Test, "not") => (TokenKind::Keyword, expected),
        (Next::Test, _) => (TokenKind::TestName, Next::TestArgument),
        (Next::Operator | Next::TestArgument, "is") => (TokenKind::Keyword, Next::Test),
        (Next::Operator, _) | (Next::TestArgument, "and" | "or" | "else") => {
            (TokenKind::Keyword, Next::Operand)
        }
        (Next::Operand | Next::Name | Next::TestArgument, _) => (TokenKind::Word, Next::Operator),
    }
}
