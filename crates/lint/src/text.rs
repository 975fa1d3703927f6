//! Small helpers for searching text, and regular expressions that are compiled on first use.

use regex::{Regex, RegexBuilder};

/// A `&'static Regex`. Classes such as `\w` and `\b` are ASCII, so that no Unicode tables are
/// linked in; write `(?u:.)` for any character.
///
/// The `regex` crate's own macro holds a function pointer in each static, which every start of
/// the program would have to relocate. A `OnceLock` is all zeros.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::OnceLock<::regex::Regex> = std::sync::OnceLock::new();
        COMPILED.get_or_init(|| $crate::text::compile($pattern))
    }};
}

/// A regular expression that finds any of these patterns as whole words. A space stands for any
/// white space or emphasis, since a phrase may be wrapped or partly bold.
macro_rules! phrases {
    ($first:literal $(, $other:literal)* $(,)?) => {
        $crate::text::regex!(
            &concat!(r"\b(?:", $first, $("|", $other,)* r")\b").replace(' ', r"[\s*]+")
        )
    };
}
pub(crate) use {phrases, regex};

pub fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("patterns are written in the source")
}

/// Whether `c` can be part of a key or a skill's name.
pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// The longest start of `text` whose characters all pass.
pub fn leading(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !accepts(c)).unwrap_or(text.len())]
}

/// The longest end of `text` whose characters all pass.
pub fn trailing(text: &str, accepts: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(accepts).len()..]
}

/// At most `bytes` of the text before `at`. Looking around is bounded, as a line may be huge.
pub fn before(text: &str, at: usize, bytes: usize) -> &str {
    let end = text.floor_char_boundary(at);
    &text[text.ceil_char_boundary(end.saturating_sub(bytes))..end]
}

/// At most `bytes` of the text from `at` on.
pub fn after(text: &str, at: usize, bytes: usize) -> &str {
    let start = text.ceil_char_boundary(at);
    &text[start..text.floor_char_boundary(start + bytes)]
}

/// Where `word` stands in a text, and not as a part of a longer word.
pub fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |at| {
        !text[..*at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
    })
}

/// Whether a lower-case text is not clearly in another language. Short ones pass.
pub fn may_be_english(text: &str) -> bool {
    let text = after(text, 0, 4000);
    let common = regex!(r"\b(the|and|of|to|for|with|is|you|when)\b").find_iter(text).count();
    let words = text.split_whitespace().count();
    words < 20 || common * 25 >= words
}

/// The words of a text, from the last to the first.
pub fn backwards(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn phrases_match_whole_words_across_wraps_and_emphasis() {
        let skip = phrases!("jump", "you may skip");
        assert!(skip.is_match("you **may**\n  skip it"));
        assert!(!skip.is_match("you may skipper, or bungeejump"));
    }
}
