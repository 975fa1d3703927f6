//! The methods of strings. Those of markup give markup, and escape what they take in.

use minijinja::Value;

use crate::arguments::{Argument, Arguments};
use crate::error::{Result, invalid, unsupported};
use crate::limits::{self, Buffer};
use crate::python::{self, case, is_space, str_format};
use crate::value::{self, View, access, iterate, mismatch, print, text_like, view};

pub(super) const NAMES: &[&str] = &[
    "capitalize",
    "casefold",
    "center",
    "count",
    "encode",
    "endswith",
    "expandtabs",
    "find",
    "format",
    "format_map",
    "index",
    "isalnum",
    "isalpha",
    "isascii",
    "isdecimal",
    "isdigit",
    "isidentifier",
    "islower",
    "isnumeric",
    "isprintable",
    "isspace",
    "istitle",
    "isupper",
    "join",
    "ljust",
    "lower",
    "lstrip",
    "maketrans",
    "partition",
    "removeprefix",
    "removesuffix",
    "replace",
    "rfind",
    "rindex",
    "rjust",
    "rpartition",
    "rsplit",
    "rstrip",
    "split",
    "splitlines",
    "startswith",
    "strip",
    "swapcase",
    "title",
    "translate",
    "upper",
    "zfill",
];

pub(crate) fn call(owner: &Value, name: &str, arguments: Arguments) -> Result<Value> {
    let text = owner.as_str().unwrap_or_default();
    limits::charge_bytes(text.len())?;
    if let Some(change) = case_change(name) {
        let is_cheap = text.is_ascii() && matches!(name, "lower" | "upper");
        arguments.none().and(limits::charge_parse(if is_cheap { 0 } else { 2 * text.len() }))?;
        return text_like(owner, &change(text));
    }
    match name {
        "center" | "ljust" | "rjust" => pad(owner, text, name, arguments),
        "count" | "find" | "index" | "rfind" | "rindex" => search(text, name, arguments),
        "endswith" | "startswith" => has_affix(text, name, arguments).map(Value::from),
        "expandtabs" => expand_tabs(owner, text, arguments),
        "format" => str_format::format(owner, &arguments),
        "format_map" => format_map(owner, arguments),
        "join" => join(owner, text, arguments),
        "lstrip" | "rstrip" | "strip" => strip(owner, text, name, arguments),
        "partition" | "rpartition" => partition(owner, text, name, arguments),
        "removeprefix" | "removesuffix" => {
            let [affix] = arguments.by_position(["affix"])?;
            let affix = affix.text()?;
            let rest = if name == "removeprefix" {
                text.strip_prefix(affix)
            } else {
                text.strip_suffix(affix)
            };
            text_like(owner, rest.unwrap_or(text))
        }
        "replace" => {
            let [old, new, count] = arguments.by_position(["old", "new", "count"])?;
            let new =
                if owner.is_safe() { print::escaped(new.required()?)? } else { new.text()?.into() };
            text_like(owner, &replace(text, old.text()?, &new, count.int_or(-1)?)?)
        }
        "rsplit" | "split" => split(owner, text, name, arguments),
        "splitlines" => {
            let [keep_ends] = arguments.bind(["keepends"])?;
            let keep_ends = keep_ends.int_or(0)? != 0;
            let lines = python::lines_with_ends(text);
            value::list(pieces(
                owner,
                lines.map(|(bare, whole)| if keep_ends { whole } else { bare }),
            )?)
        }
        "zfill" => {
            let [width] = arguments.by_position(["width"])?;
            let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
            let mut out = Buffer::default();
            out.push(sign)?;
            out.repeat("0", lacking(text, width.int()?))?;
            out.push(digits)?;
            text_like(owner, &out.into_string())
        }
        _ => {
            let answer = limits::charge_parse(text.len()).and(classify(owner, text, name))?;
            arguments.none().map(|()| answer.into())
        }
    }
}

fn case_change(name: &str) -> Option<fn(&str) -> String> {
    Some(match name {
        "capitalize" => case::capitalize,
        "casefold" => case::casefold,
        "lower" => str::to_lowercase,
        "swapcase" => case::swapcase,
        "title" => case::title,
        "upper" => str::to_uppercase,
        _ => return None,
    })
}

fn classify(owner: &Value, text: &str, name: &str) -> Result<bool> {
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    // These take Unicode properties that we have no table for, unless the answer is plain.
    let beyond_tables = || {
        Err(unsupported(format!("`{name}` on these characters"), "use `isdecimal` or `isalnum`"))
    };
    Ok(match name {
        "isalnum" => all(python::is_alphanumeric),
        "isalpha" => all(python::is_letter),
        "isascii" => text.is_ascii(),
        "isdecimal" => all(python::is_decimal),
        "isdigit" => match () {
            () if all(|c| python::is_decimal(c) || is_raised_or_circled_digit(c)) => true,
            () if all(|c| c.is_numeric() && !matches!(c, '¼'..='¾' | '\u{2150}'..='\u{2189}')) => {
                return beyond_tables();
            }
            () => false,
        },
        "isnumeric" if all(char::is_numeric) => true,
        "isnumeric" if all(|c| c.is_numeric() || (c >= '\u{3400}' && python::is_letter(c))) => {
            return beyond_tables();
        }
        "isnumeric" => false,
        "isidentifier" if !text.is_ascii() => return beyond_tables(),
        "isidentifier" => all(python::is_word) && !text.starts_with(python::is_decimal),
        "islower" => case::is_lower(text),
        "isprintable" => text.chars().all(python::is_printable),
        "isspace" => all(is_space),
        "istitle" => case::is_title(text),
        "isupper" => case::is_upper(text),
        _ => return Err(super::refused(owner, name)),
    })
}

fn is_raised_or_circled_digit(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨')
}

fn lacking(text: &str, width: i64) -> usize {
    usize::try_from(width).unwrap_or(0).saturating_sub(text.chars().count())
}

fn pad(owner: &Value, text: &str, name: &str, arguments: Arguments) -> Result<Value> {
    let [width, fill] = arguments.by_position(["width", "fillchar"])?;
    let (width, fill) = (width.int()?, fill.text_or(" ")?);
    if fill.chars().count() != 1 || (owner.is_safe() && print::escape_html(fill)? != fill) {
        return Err(invalid("the fill must be one character"));
    }
    let lacking = lacking(text, width);
    let before = match name {
        "ljust" => 0,
        "rjust" => lacking,
        // The odd space goes to the left if the width is odd.
        _ => lacking / 2 + usize::from(lacking % 2 == 1 && width % 2 == 1),
    };
    let mut out = Buffer::default();
    out.repeat(fill, before)?;
    out.push(text)?;
    out.repeat(fill, lacking - before)?;
    text_like(owner, &out.into_string())
}

/// `text[start:end]` and its first index, or `None` if `start` is past the end.
fn window<'a>(text: &'a str, start: &Argument, end: &Argument) -> Result<Option<(&'a str, usize)>> {
    let length = text.chars().count() as i64;
    let place = |index: i64| if index < 0 { (index + length).max(0) } else { index };
    let start = start.optional_int()?.map_or(0, place);
    let end = end.optional_int()?.map_or(length, place).min(length);
    Ok((start <= end).then(|| (access::chars(text, start as usize, end as usize), start as usize)))
}

fn search(text: &str, name: &str, arguments: Arguments) -> Result<Value> {
    let [wanted, start, end] = arguments.by_position(["sub", "start", "end"])?;
    let (wanted, window) = (wanted.text()?, window(text, &start, &end)?);
    limits::charge_bytes(wanted.len())?;
    if name == "count" {
        let count = window.map_or(0, |(part, _)| part.matches(wanted).count());
        return limits::charge_parse(count).map(|()| count.into());
    }
    let found = window.and_then(|(part, first)| {
        let offset = if name.starts_with('r') { part.rfind(wanted) } else { part.find(wanted) }?;
        Some(first + part[..offset].chars().count())
    });
    match found {
        Some(index) => Ok(index.into()),
        None if name.ends_with("find") => Ok((-1).into()),
        None => Err(invalid(format!("`{name}` did not find the text; `find` would give -1"))),
    }
}

fn has_affix(text: &str, name: &str, arguments: Arguments) -> Result<bool> {
    let [affixes, start, end] = arguments.by_position(["affix", "start", "end"])?;
    let window = window(text, &start, &end)?;
    let affixes = match view(affixes.required()?) {
        View::Seq(seq) if seq.is_tuple() => iterate::collect(affixes.required()?)?,
        _ => vec![affixes.required()?.clone()],
    };
    for affix in &affixes {
        let problem =
            || mismatch(affix, &format!("cannot go to `{name}`, which takes a string or a tuple"));
        let affix = affix.as_str().ok_or_else(problem)?;
        limits::charge_scan(affix.len())?;
        let fits = |(part, _): (&str, usize)| {
            if name == "startswith" { part.starts_with(affix) } else { part.ends_with(affix) }
        };
        if window.is_some_and(fits) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn expand_tabs(owner: &Value, text: &str, arguments: Arguments) -> Result<Value> {
    let [size] = arguments.bind(["tabsize"])?;
    let size = usize::try_from(size.int_or(8)?).unwrap_or(0);
    let (mut out, mut column) = (Buffer::default(), 0_usize);
    for c in text.chars() {
        if c == '\t' {
            out.repeat(" ", column.checked_rem(size).map_or(0, |used| size - used))?;
        } else {
            out.push_char(c)?;
        }
        column = if matches!(c, '\t' | '\n' | '\r') { 0 } else { column + 1 };
    }
    text_like(owner, &out.into_string())
}

fn format_map(owner: &Value, arguments: Arguments) -> Result<Value> {
    let [mapping] = arguments.by_position(["mapping"])?;
    let View::Dict(dict) = view(mapping.required()?) else {
        return Err(mismatch(mapping.required()?, "cannot fill named fields"));
    };
    limits::charge_steps(2 * dict.len())?;
    let keywords = dict.pairs().filter_map(|(key, value)| Some((key.to_str()?, value))).collect();
    str_format::format(owner, &Arguments { positional: Vec::new(), keywords })
}

fn join(owner: &Value, separator: &str, arguments: Arguments) -> Result<Value> {
    let [items] = arguments.by_position(["iterable"])?;
    let mut out = Buffer::default();
    for (index, item) in iterate::items(items.required()?)?.enumerate() {
        let item = item?;
        out.push(if index == 0 { "" } else { separator })?;
        match item.as_str() {
            _ if owner.is_safe() => out.push(&print::escaped(&item)?)?,
            Some(text) => out.push(text)?,
            None => {
                return Err(mismatch(
                    &item,
                    "cannot go to `.join()`; the `join` filter takes anything",
                ));
            }
        }
    }
    text_like(owner, &out.into_string())
}

fn strip(owner: &Value, text: &str, name: &str, arguments: Arguments) -> Result<Value> {
    let [chars] = arguments.by_position(["chars"])?;
    let chars = chars.optional_text()?;
    // Running out of work stops the stripping here, and the render at the next payment.
    let goes = |c: char| match chars {
        Some(chars) => limits::charge_bytes(4 + chars.len()).is_ok() && chars.contains(c),
        None => is_space(c),
    };
    let text = if name == "rstrip" { text } else { text.trim_start_matches(goes) };
    let text = if name == "lstrip" { text } else { text.trim_end_matches(goes) };
    limits::charge_steps(1).and(text_like(owner, text))
}

fn empty_separator() -> minijinja::Error {
    invalid("the separator is empty")
}

fn pieces<'a>(owner: &Value, parts: impl Iterator<Item = &'a str>) -> Result<Vec<Value>> {
    parts.map(|part| limits::charge_steps(1).and(text_like(owner, part))).collect()
}

fn partition(owner: &Value, text: &str, name: &str, arguments: Arguments) -> Result<Value> {
    let [separator] = arguments.by_position(["sep"])?;
    let separator =
        Some(separator.text()?).filter(|it| !it.is_empty()).ok_or_else(empty_separator)?;
    limits::charge_bytes(separator.len())?;
    let around = |(before, after)| [before, separator, after];
    let parts = if name == "partition" {
        text.split_once(separator).map_or([text, "", ""], around)
    } else {
        text.rsplit_once(separator).map_or(["", "", text], around)
    };
    value::tuple(pieces(owner, parts.into_iter())?)
}

fn split(owner: &Value, text: &str, name: &str, arguments: Arguments) -> Result<Value> {
    let [separator, most] = arguments.bind(["sep", "maxsplit"])?;
    let most = usize::try_from(most.int_or(-1)?).map_or(usize::MAX, |cuts| cuts + 1);
    let backwards = name == "rsplit";
    let separator = separator.optional_text()?;
    limits::charge_bytes(separator.map_or(0, str::len))?;
    let mut parts = match separator {
        Some("") => return Err(empty_separator()),
        Some(separator) if backwards => pieces(owner, text.rsplitn(most, separator))?,
        Some(separator) => pieces(owner, text.splitn(most, separator))?,
        None => pieces(owner, words(text, most, backwards))?,
    };
    if backwards {
        parts.reverse();
    }
    value::list(parts)
}

/// At most `most` words, the last of which is all the rest.
fn words(mut rest: &str, most: usize, backwards: bool) -> impl Iterator<Item = &str> {
    (1..=most).map_while(move |count| {
        let trimmed = if backwards {
            rest.trim_end_matches(is_space)
        } else {
            rest.trim_start_matches(is_space)
        };
        let cut = match backwards {
            _ if count == most => None,
            true => trimmed.rsplit_once(is_space).map(|(rest, word)| (word, rest)),
            false => trimmed.split_once(is_space),
        };
        let word;
        (word, rest) = cut.unwrap_or((trimmed, ""));
        (!word.is_empty()).then_some(word)
    })
}

/// A negative count means all.
pub(crate) fn replace(text: &str, old: &str, new: &str, count: i64) -> Result<String> {
    limits::charge_bytes(text.len() + old.len())?;
    let (mut out, mut copied) = (Buffer::default(), 0);
    for (start, _) in text.match_indices(old).take(usize::try_from(count).unwrap_or(usize::MAX)) {
        out.push(&text[copied..start])?;
        out.push(new)?;
        copied = start + old.len();
    }
    out.push(&text[copied..])?;
    Ok(out.into_string())
}
