//! `pprint`: `repr()` with sorted keys, spread over lines where it is wider than 80.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, unsupported};
use crate::limits::{self, Buffer};
use crate::python::{self, is_space};
use crate::value::{Dict, SeqKind, View, compare, print, view};

const WIDTH: usize = 80;

pub(super) fn pprint(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    let mut out = Buffer::default();
    write(&with_sorted_keys(value)?, 0, 0, &mut out)?;
    Ok(out.into())
}

fn with_sorted_keys(value: &Value) -> Result<Value> {
    limits::descend(|| match view(value) {
        View::Seq(seq) if !matches!(seq.kind, SeqKind::Group) => {
            seq.with_items(seq.items().iter().map(with_sorted_keys).collect::<Result<_>>()?)
        }
        View::Dict(dict) => {
            let sorted = |(key, value)| Ok((key, with_sorted_keys(&value)?));
            let mut pairs = dict.pairs().map(sorted).collect::<Result<Vec<(Value, _)>>>()?;
            let all = |test: fn(&Value) -> bool| pairs.iter().all(|(key, _)| test(key));
            if pairs.len() > 1 && !all(|key| key.as_str().is_some()) && !all(Value::is_number) {
                return Err(unsupported("`pprint` of such keys", "print the dict without it"));
            }
            compare::sort(&mut pairs, false)?;
            Dict::make(&pairs)
        }
        _ => Ok(value.clone()),
    })
}

/// Writes at `column`, leaving room for `closers` characters after the last line.
fn write(value: &Value, column: usize, closers: usize, out: &mut Buffer) -> Result<()> {
    let flat = print::repr(value)?;
    if column + flat.chars().count() + closers <= WIDTH {
        return out.push(&flat);
    }
    let (opener, closer, entries): (_, _, Vec<_>) = match view(value) {
        View::Str(text) if !value.is_safe() && !text.is_empty() => {
            return write_string(text, column, closers, out);
        }
        View::Dict(dict) => {
            ("{", "}", dict.pairs().map(|(key, value)| (Some(key), value)).collect())
        }
        View::Seq(seq) if !matches!(seq.kind, SeqKind::Group) => {
            let entries = seq.items().iter().map(|item| (None, item.clone())).collect();
            match (seq.is_tuple(), seq.len()) {
                (false, _) => ("[", "]", entries),
                (true, 1) => ("(", ",)", entries),
                (true, _) => ("(", ")", entries),
            }
        }
        _ => return out.push(&flat),
    };
    out.push(opener)?;
    for (index, (key, item)) in entries.iter().enumerate() {
        if index > 0 {
            out.push(",\n").and(out.repeat(" ", column + 1))?;
        }
        let label =
            key.as_ref().map(print::repr).transpose()?.map_or(String::new(), |key| key + ": ");
        out.push(&label)?;
        let closers = if index + 1 == entries.len() { closers + closer.len() } else { 1 };
        write(item, column + 1 + label.chars().count(), closers, out)?;
    }
    out.push(closer)
}

/// A long string becomes several literals, cut after line ends and after spaces.
fn write_string(text: &str, column: usize, closers: usize, out: &mut Buffer) -> Result<()> {
    let is_alone = column == 0;
    let (column, closers) = if is_alone { (1, 1) } else { (column, closers) };
    let quoted = |range: std::ops::Range<usize>| print::repr(&text[range].into());
    let fits = |range: std::ops::Range<usize>| {
        let closers = if range.end == text.len() { closers } else { 0 };
        quoted(range).map(|literal| column + literal.chars().count() + closers <= WIDTH)
    };
    let mut literals = Vec::new();
    let mut start = 0;
    for (_, line) in python::lines_with_ends(text) {
        let line_end = start + line.len();
        let mut end = if fits(start..line_end)? { line_end } else { start };
        while end < line_end {
            let rest = text[end..line_end].trim_start_matches(|c| !is_space(c));
            let next = line_end - rest.trim_start_matches(is_space).len();
            if end > start && !fits(start..next)? {
                literals.push(quoted(start..end)?);
                start = end;
            }
            end = next;
        }
        literals.push(quoted(start..end)?);
        start = end;
    }
    let brackets = if is_alone && literals.len() > 1 { ["(", ")"] } else { ["", ""] };
    out.push(brackets[0])?;
    for (index, literal) in literals.iter().enumerate() {
        if index > 0 {
            out.push("\n").and(out.repeat(" ", column))?;
        }
        out.push(literal)?;
    }
    out.push(brackets[1])
}
