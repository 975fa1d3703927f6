//! Filters on text.

use minijinja::Value;

use crate::arguments::{Argument, Arguments};
use crate::error::{Result, invalid, unsupported};
use crate::limits::{self, Buffer};
use crate::methods::strings;
use crate::python::{self, is_space, printf};
use crate::value::{self, Dict, access, arithmetic, mismatch, print};

/// Calls a string method on the printed value.
pub(super) fn method(value: &Value, name: &str, positional: Vec<Value>) -> Result<Value> {
    let arguments = Arguments { positional, keywords: Vec::new() };
    strings::call(&print::to_string_value(value)?, name, arguments)
}

/// The value, for the few filters that do not print it first.
pub(super) fn string_only<'a>(value: &'a Value, filter: &str) -> Result<&'a str> {
    let problem = || mismatch(value, &format!("cannot go to `{filter}`; put `| string` before it"));
    value.as_str().ok_or_else(problem)
}

pub(super) fn center(value: &Value, arguments: Arguments) -> Result<Value> {
    let [width] = arguments.bind(["width"])?;
    method(value, "center", vec![width.int_or(80)?.into()])
}

pub(super) fn trim(value: &Value, arguments: Arguments) -> Result<Value> {
    let [chars] = arguments.bind(["chars"])?;
    method(value, "strip", chars.value.into_iter().collect())
}

pub(super) fn replace(value: &Value, arguments: Arguments) -> Result<Value> {
    let [old, new, count] = arguments.bind(["old", "new", "count"])?;
    let (old, new) = (print::to_text(old.required()?)?, print::to_text(new.required()?)?);
    let count = count.optional_int()?.unwrap_or(-1);
    strings::replace(&print::to_text(value)?, &old, &new, count).map(Value::from)
}

/// Unlike the method, this starts a word only after space, a hyphen or an opening bracket.
pub(super) fn title(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    let text = print::to_text(value)?;
    limits::charge_parse(2 * text.len())?;
    let mut out = String::with_capacity(text.len());
    for word in text.split_inclusive(|c| is_space(c) || "-({[<".contains(c)) {
        let mut chars = word.chars();
        out.extend(chars.next().into_iter().flat_map(char::to_uppercase));
        out.push_str(&chars.as_str().to_lowercase());
    }
    value::text(&out)
}

pub(super) fn wordcount(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    let text = print::to_text(value)?;
    limits::charge_parse(text.len())?;
    Ok(text.split(|c| !python::is_word(c)).filter(|word| !word.is_empty()).count().into())
}

pub(super) fn format(value: &Value, arguments: Arguments) -> Result<Value> {
    let Arguments { positional, keywords } = arguments;
    let values = if keywords.is_empty() {
        value::tuple(positional)?
    } else if positional.is_empty() {
        let pair = |(name, value)| (Value::from(name), value);
        Dict::make(&keywords.into_iter().map(pair).collect::<Vec<_>>())?
    } else {
        return Err(invalid("`format` takes its values by position or by name, not both"));
    };
    printf::format(&print::to_string_value(value)?, &values)
}

/// A string, or so many spaces.
pub(super) fn indentation(width: &Argument, default: i64) -> Result<String> {
    let mut out = Buffer::default();
    match width.value.as_ref().and_then(Value::as_str) {
        Some(text) => out.push(text)?,
        None => out.repeat(" ", usize::try_from(width.int_or(default)?).unwrap_or(0))?,
    }
    Ok(out.into_string())
}

pub(super) fn indent(value: &Value, arguments: Arguments) -> Result<Value> {
    let [width, first, blank] = arguments.bind(["width", "first", "blank"])?;
    if width.value.as_ref().is_some_and(Value::is_safe) && !value.is_safe() {
        return Err(unsupported("indenting with escaped text", "indent with a plain string"));
    }
    let indentation = indentation(&width, 4)?;
    let (first, blank) = (first.flag_or(false)?, blank.flag_or(false)?);
    // The added newline makes a line of what follows the text's own last one.
    let text = [string_only(value, "indent")?, "\n"].concat();
    limits::charge_bytes(text.len())?;
    let mut out = Buffer::default();
    for (index, line) in python::splitlines(&text).enumerate() {
        out.push(if index == 0 { "" } else { "\n" })?;
        if if index == 0 { first } else { blank || !line.is_empty() } {
            out.push(&indentation)?;
        }
        out.push(line)?;
    }
    value::text_like(value, &out.into_string())
}

pub(super) fn truncate(value: &Value, arguments: Arguments) -> Result<Value> {
    let [length, kill_words, end, leeway] =
        arguments.bind(["length", "killwords", "end", "leeway"])?;
    let (length, leeway) = (length.int_or(255)?, leeway.optional_int()?.unwrap_or(5));
    let end = end.value.unwrap_or_else(|| "...".into());
    let kept = length.saturating_sub_unsigned(value::length(&end)? as u64);
    if kept < 0 || leeway < 0 {
        return Err(invalid(
            "`truncate` needs a length no less than its end's, and no negative leeway",
        ));
    }
    if value::length(value)? as u64 <= length.unsigned_abs() + leeway.unsigned_abs() {
        return Ok(value.clone());
    }
    let mut head = access::slice(value, [&().into(), &kept.into(), &().into()])?;
    if !kill_words.flag_or(false)? {
        let text = string_only(&head, "truncate")?;
        head = value::text_like(value, text.rsplit_once(' ').map_or(text, |(words, _)| words))?;
    }
    arithmetic::apply(&head, "+", &end)
}
