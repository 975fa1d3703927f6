//! Upper, lower and title case.

use super::is_titlecase;

fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || is_titlecase(c)
}

pub(crate) fn is_lower(text: &str) -> bool {
    text.chars().any(is_cased) && text.chars().filter(|&c| is_cased(c)).all(char::is_lowercase)
}

pub(crate) fn is_upper(text: &str) -> bool {
    text.chars().any(is_cased) && text.chars().filter(|&c| is_cased(c)).all(char::is_uppercase)
}

pub(crate) fn is_title(text: &str) -> bool {
    let mut in_word = false;
    let fits = |c| {
        let was_in_word = std::mem::replace(&mut in_word, is_cased(c));
        !in_word || c.is_lowercase() == was_in_word
    };
    text.chars().all(fits) && text.chars().any(is_cased)
}

/// Rebuilds `text` from each character and its lower case, which for a sigma depends on its place.
fn recase(text: &str, mut write: impl FnMut(char, &str, &mut String)) -> String {
    let lowered = text.to_lowercase();
    let mut rest = lowered.as_str();
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        let lower;
        (lower, rest) = rest.split_at(c.to_lowercase().map(char::len_utf8).sum());
        write(c, lower, &mut out);
    }
    out
}

/// Rust knows no title case. It is upper case but for digraphs, ligatures, Georgian and the Greek
/// letters with an iota below.
fn push_titlecase(c: char, out: &mut String) {
    let shifted = |code: u32| char::from_u32(code).unwrap_or(c);
    match c {
        '\u{1c4}'..='\u{1cc}' => out.push(shifted(0x1c5 + (u32::from(c) - 0x1c4) / 3 * 3)),
        '\u{1f1}'..='\u{1f3}' => out.push('\u{1f2}'),
        '\u{10d0}'..='\u{10ff}' => out.push(c),
        '\u{149}' => out.extend(c.to_uppercase()),
        '\u{1f80}'..='\u{1faf}' => out.push(shifted(u32::from(c) | 8)),
        '\u{1fb3}' | '\u{1fbc}' | '\u{1fc3}' | '\u{1fcc}' | '\u{1ff3}' | '\u{1ffc}' => {
            out.push(shifted(u32::from(c) & !0xf | 0xc));
        }
        _ => {
            let mut upper = c.to_uppercase();
            out.extend(upper.next());
            let below = |c| if c == '\u{399}' { '\u{345}' } else { c };
            out.extend(upper.map(below).flat_map(char::to_lowercase));
        }
    }
}

pub(crate) fn title(text: &str) -> String {
    let mut in_word = false;
    recase(text, |c, lower, out| {
        if in_word {
            out.push_str(lower)
        } else {
            push_titlecase(c, out)
        }
        in_word = is_cased(c);
    })
}

pub(crate) fn capitalize(text: &str) -> String {
    recase(
        text,
        |c, lower, out| {
            if out.is_empty() { push_titlecase(c, out) } else { out.push_str(lower) }
        },
    )
}

pub(crate) fn swapcase(text: &str) -> String {
    recase(text, |c, lower, out| match c {
        _ if c.is_uppercase() => out.push_str(lower),
        _ if c.is_lowercase() => out.extend(c.to_uppercase()),
        _ => out.push(c),
    })
}

pub(crate) fn casefold(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{131}' => out.push(c),
            '\u{1e9e}' => out.push_str("ss"),
            // Cherokee folds to upper case.
            '\u{13a0}'..='\u{13fd}' | '\u{ab70}'..='\u{abbf}' => out.extend(c.to_uppercase()),
            _ => out.extend(c.to_uppercase().flat_map(char::to_lowercase)),
        }
    }
    out
}
