//! Finds words and phrases in lower-case text.
//!
//! A list of phrases is one string with `|` between them, and a phrase that ends in `*` may go on
//! with more letters. Any white space or emphasis may stand between its words.

use std::ops::Range;

use memchr::memmem;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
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

/// Where the phrases stand as whole words: all of the first phrase, then all of the next.
pub fn find<'a>(text: &'a str, phrases: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    phrases.split('|').flat_map(move |phrase| {
        let is_open = phrase.ends_with('*');
        let phrase = phrase.trim_end_matches('*');
        let (first, others) = phrase.split_once(' ').unwrap_or((phrase, ""));
        memmem::find_iter(text.as_bytes(), first).filter_map(move |start| {
            let mut end = start + first.len();
            for word in others.split_terminator(' ') {
                let gap = leading(after(text, end, 40), |c| c.is_whitespace() || c == '*').len();
                end +=
                    (gap > 0 && text[end + gap..].starts_with(word)).then_some(gap + word.len())?;
            }
            let is_word_at = |at: usize| text.as_bytes().get(at).is_some_and(|b| is_word_byte(*b));
            let is_cut = |at: usize| at > 0 && is_word_at(at - 1) && is_word_at(at);
            (!is_cut(start) && (is_open || !is_cut(end))).then_some(start..end)
        })
    })
}

pub fn has(text: &str, phrases: &str) -> bool {
    find(text, phrases).next().is_some()
}

/// Whether `word` is one of the list.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.split('|').any(|listed| listed == word)
}

/// The words of a text, from the last to the first.
pub fn backwards(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::has;

    #[test]
    fn phrases_match_whole_words_across_wraps_and_emphasis() {
        assert!(has("you **may**\n  skip it", "jump|you may skip"));
        assert!(!has("you may skipper", "you may skip"));
        assert!(!has("a waiter, await", "wait"));
        assert!(has("it waits", "wait*"));
    }
}
