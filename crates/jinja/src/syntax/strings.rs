//! String literals: read with Python's escapes, written with MiniJinja's.

use crate::error::Fault;
use crate::limits;
use crate::templates::Literal;

/// The value of the text between a literal's quotes.
pub(super) fn decode(mut rest: &str, literal: Option<&Literal>) -> Result<String, Fault> {
    let mut value = String::with_capacity(rest.len());
    while let Some(c) = rest.chars().next() {
        if let Some(literal) = literal
            && let Some(after) = rest.strip_prefix(&literal.marker)
        {
            if value.len() > limits::TEXT {
                return Err(limits::too_many_tokens());
            }
            value.push_str(&literal.text);
            rest = after;
            continue;
        }
        rest = &rest[c.len_utf8()..];
        if c == '\\' {
            rest = &rest[escape(rest, &mut value)?..];
        } else {
            value.push(c);
        }
    }
    Ok(value)
}

/// Reads what follows a backslash, and returns how many bytes that took.
fn escape(rest: &str, value: &mut String) -> Result<usize, Fault> {
    let (c, length) = match rest.chars().next() {
        Some('\n') => return Ok(1),
        Some(c @ ('\\' | '\'' | '"')) => (c, 1),
        Some('a') => ('\x07', 1),
        Some('b') => ('\x08', 1),
        Some('f') => ('\x0c', 1),
        Some('n') => ('\n', 1),
        Some('r') => ('\r', 1),
        Some('t') => ('\t', 1),
        Some('v') => ('\x0b', 1),
        Some('x') => (hexadecimal(rest, 2)?, 3),
        Some('u') => (hexadecimal(rest, 4)?, 5),
        Some('U') => (hexadecimal(rest, 8)?, 9),
        Some('0'..='7') => {
            let digits = rest.chars().take(3).map_while(|c| c.to_digit(8));
            let (code, length) = digits.fold((0, 0), |(code, n), digit| (code * 8 + digit, n + 1));
            (char::from_u32(code).unwrap_or_default(), length)
        }
        Some('N') => {
            let instead = "write the character itself, or double the backslash";
            return Err(Fault::unsupported("the escape `\\N`", instead));
        }
        // Jinja2 turns the character into an escape first, whose backslash this one then escapes.
        Some(c) if !c.is_ascii() => {
            value.push_str(&crate::python::code_escape(c));
            return Ok(c.len_utf8());
        }
        _ => ('\\', 0),
    };
    value.push(c);
    Ok(length)
}

fn hexadecimal(rest: &str, count: usize) -> Result<char, Fault> {
    let digits = rest.get(1..=count).filter(|text| text.bytes().all(|b| b.is_ascii_hexdigit()));
    let Some(code) = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) else {
        let message = format!("`\\{}` in a string needs {count} hexadecimal digits", &rest[..1]);
        return Err(Fault::syntax(message).help("double a backslash that is meant as text"));
    };
    char::from_u32(code).ok_or_else(|| {
        Fault::unsupported("an escape that is not a whole character", "write the character itself")
    })
}

/// Writes a literal that MiniJinja reads as `value`, on one line.
pub(crate) fn encode(value: &str, code: &mut String) {
    code.push('"');
    for c in value.chars() {
        match c {
            '"' => code.push_str("\\\""),
            '\\' => code.push_str("\\\\"),
            '\n' => code.push_str("\\n"),
            _ => code.push(c),
        }
    }
    code.push('"');
}
