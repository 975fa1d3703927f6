//! Python's rules for text and numbers.

pub(crate) mod case;
pub(crate) mod number_format;
pub(crate) mod printf;
pub(crate) mod str_format;

use unicode_general_category::{GeneralCategory as Category, get_general_category as category};

/// Python's `repr(float)`.
///
/// ```
/// use render_skill_jinja::python::float_repr;
///
/// assert_eq!([2.0, 5e-6, 1e16].map(float_repr), ["2.0", "5e-06", "1e+16"]);
/// ```
pub fn float_repr(x: f64) -> String {
    if x.is_nan() {
        return "nan".to_owned();
    }
    // Rust's `Debug` picks as many digits, and turns to an exponent at the same sizes. But where
    // two last digits are equally near it takes the higher, and Python the even one.
    let shortest = format!("{x:?}");
    let mantissa = shortest.split('e').next().unwrap_or_default();
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let nearest = match mantissa.len() {
        ..16 => return with_python_exponent(shortest),
        length if length == shortest.len() => format!("{x:.decimals$}"),
        _ => format!("{x:.decimals$e}"),
    };
    with_python_exponent(if nearest.parse() == Ok(x) { nearest } else { shortest })
}

/// Python's `repr(str)`.
///
/// ```
/// assert_eq!(render_skill_jinja::python::string_repr("it's\n"), r#""it's\n""#);
/// ```
pub fn string_repr(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut repr = String::from(quote);
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => repr.extend(c.escape_default()),
            _ if c == quote || c == '\\' => repr.extend(['\\', c]),
            _ if is_printable(c) => repr.push(c),
            _ => repr.push_str(&code_escape(c)),
        }
    }
    repr.push(quote);
    repr
}

/// Respells Rust's `1e5` as `1e+05`.
pub(crate) fn with_python_exponent(number: String) -> String {
    match number.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) => format!("{digits}e{exponent:+03}"),
        _ => number,
    }
}

/// Python's `str.splitlines()`, which knows more line ends than LF and CRLF.
pub fn splitlines(s: &str) -> impl Iterator<Item = &str> {
    lines_with_ends(s).map(|(line, _)| line)
}

/// Each line without its end, and with it.
pub(crate) fn lines_with_ends(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_break =
        |c| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    std::iter::from_fn(move || {
        let (line, end) = rest.split_at(rest.find(is_break).unwrap_or(rest.len()));
        let end =
            if end.starts_with("\r\n") { 2 } else { end.chars().next().map_or(0, char::len_utf8) };
        let whole;
        (whole, rest) = rest.split_at(line.len() + end);
        (!whole.is_empty()).then_some((line, whole))
    })
}

/// Python's `str.isspace()` for one character, which `strip()` and `split()` go by.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

pub(crate) fn is_letter(c: char) -> bool {
    use Category::{
        LowercaseLetter, ModifierLetter, OtherLetter, TitlecaseLetter, UppercaseLetter,
    };
    matches!(
        category(c),
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
    )
}

pub(crate) fn is_decimal(c: char) -> bool {
    category(c) == Category::DecimalNumber
}

pub(crate) fn is_alphanumeric(c: char) -> bool {
    is_letter(c) || c.is_numeric()
}

/// What `\w` matches.
pub(crate) fn is_word(c: char) -> bool {
    c == '_' || is_alphanumeric(c)
}

pub(crate) fn is_titlecase(c: char) -> bool {
    category(c) == Category::TitlecaseLetter
}

pub(crate) fn is_printable(c: char) -> bool {
    use Category::{Control, Format, PrivateUse, Unassigned};
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    !c.is_whitespace() && !matches!(category(c), Control | Format | PrivateUse | Unassigned)
}

/// The shortest of `\x..`, `\u....` and `\U........`.
pub(crate) fn code_escape(c: char) -> String {
    match u32::from(c) {
        code @ ..=0xff => format!("\\x{code:02x}"),
        code @ ..=0xffff => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}
