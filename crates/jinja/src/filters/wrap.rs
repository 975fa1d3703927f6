//! `wordwrap`. Wrapping crates measure columns and break by Unicode's rules; Python counts
//! characters and has rules of its own for hyphens.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, invalid, unsupported};
use crate::limits::{self, Buffer};
use crate::python::{self, is_space, is_word};

pub(super) fn wordwrap(value: &Value, arguments: Arguments) -> Result<Value> {
    let [width, break_long_words, joint, break_on_hyphens] =
        arguments.bind(["width", "break_long_words", "wrapstring", "break_on_hyphens"])?;
    if joint.optional().is_some_and(Value::is_safe) {
        return Err(unsupported("wrapping with escaped text", "give a plain `wrapstring`"));
    }
    let joint = joint.optional_text()?.unwrap_or("\n");
    let text = super::text::string_only(value, "wordwrap")?;
    if text.is_empty() {
        return Ok("".into());
    }
    let width = usize::try_from(width.int_or(79)?).ok().filter(|&width| width > 0);
    let wrapper = Wrapper {
        width: width.ok_or_else(|| invalid("the width of `wordwrap` must be at least 1"))?,
        breaks_long_words: break_long_words.flag_or(true)?,
        prefers_hyphens: break_on_hyphens.flag_or(true)?,
        // Python asks for `True` itself here.
        splits_at_hyphens: break_on_hyphens
            .value
            .is_none_or(|flag| flag.is_true() && flag.kind() == minijinja::value::ValueKind::Bool),
    };
    limits::charge_parse(2 * text.len())?;
    let mut out = Buffer::default();
    for (index, paragraph) in python::splitlines(text).enumerate() {
        out.push(if index == 0 { "" } else { joint })?;
        wrapper.wrap(&paragraph.chars().collect::<Vec<_>>(), joint, &mut out)?;
    }
    Ok(out.into())
}

struct Wrapper {
    width: usize,
    breaks_long_words: bool,
    prefers_hyphens: bool,
    splits_at_hyphens: bool,
}

impl Wrapper {
    fn wrap(&self, text: &[char], joint: &str, out: &mut Buffer) -> Result<()> {
        let is_blank = |part: &[char]| {
            let spaces = part.iter().take_while(|&&c| is_space(c)).count();
            limits::charge_bytes(spaces).map(|()| spaces == part.len())
        };
        // What is left of the current chunk is `at..end`.
        let (mut at, mut end) = (0, self.chunk_end(text, 0));
        let mut has_lines = false;
        while at < text.len() {
            if has_lines && is_blank(&text[at..end])? {
                (at, end) = (end, self.chunk_end(text, end));
            }
            let start = at;
            let mut last_chunk = at;
            while at < text.len() && end - start <= self.width {
                (last_chunk, at, end) = (at, end, self.chunk_end(text, end));
            }
            if end - at > self.width && (self.breaks_long_words || at == start) {
                last_chunk = at;
                at += self.long_word_cut(&text[at..end], self.width - (at - start));
                if at == end {
                    end = self.chunk_end(text, end);
                }
            }
            let line = &text[start..if is_blank(&text[last_chunk..at])? { last_chunk } else { at }];
            if !line.is_empty() {
                out.push(if has_lines { joint } else { "" })?;
                line.iter().try_for_each(|&c| out.push_char(c))?;
                has_lines = true;
            }
        }
        Ok(())
    }

    /// How much of a word that is longer than a line goes into the `room` that is left.
    fn long_word_cut(&self, word: &[char], room: usize) -> usize {
        if !self.breaks_long_words {
            return word.len();
        }
        let hyphen = word[..room].iter().rposition(|&c| c == '-');
        match hyphen.filter(|&at| self.prefers_hyphens && word[..at].iter().any(|&c| c != '-')) {
            Some(at) => at + 1,
            None => room,
        }
    }

    /// The end of the run of spaces, the dash or the word (or its part up to a hyphen) at `start`.
    fn chunk_end(&self, text: &[char], start: usize) -> usize {
        let is = |at: usize, test: fn(char) -> bool| text.get(at).is_some_and(|&c| test(c));
        let gap = |at| is(at, |c| matches!(c, ' ' | '\t'));
        let hyphen = |at| is(at, |c| c == '-');
        let letter = |at| is(at, |c| is_word(c) && !python::is_decimal(c));
        // Two hyphens or more between words.
        let dash_end = |at: usize| {
            is(at.checked_sub(1)?, |c| is_word(c) || "!\"'&.,?".contains(c)).then_some(())?;
            (at..).find(|&end| !hyphen(end)).filter(|&end| end - at > 1 && is(end, is_word))
        };
        let follows_hyphenated = |end: usize| {
            let back = |count| end.wrapping_sub(count);
            end - start > 1
                && hyphen(back(1))
                && letter(back(2))
                && (letter(back(3)) || (hyphen(back(3)) && letter(back(4))))
                && letter(end)
                && letter(end + 1 + usize::from(hyphen(end + 1)))
        };
        let splits = self.splits_at_hyphens && !gap(start);
        let is_end = |&end: &usize| {
            gap(end) != gap(start)
                || (splits && (follows_hyphenated(end) || dash_end(end).is_some()))
        };
        let dash = dash_end(start).filter(|_| splits);
        dash.or_else(|| (start + 1..text.len()).find(is_end)).unwrap_or(text.len())
    }
}
