//! Python's `str()` and `repr()`.

use std::borrow::Cow;

use minijinja::Value;

use super::{DictPart, Object, Range, SeqKind, View, describe, iterate, view};
use crate::error::{Result, unsupported};
use crate::limits::{self, Buffer};
use crate::python;

/// Python's `str()`.
pub(crate) fn to_text(value: &Value) -> Result<Cow<'_, str>> {
    Ok(match view(value) {
        View::Str(text) => text.into(),
        View::Undefined(_) => super::defined(value).map(|()| "".into())?,
        View::Seq(seq) => match &seq.kind {
            SeqKind::Supplied { printed: Some(printed) } => (**printed).into(),
            _ => repr(value)?.into(),
        },
        View::Object(Object::Moment(moment)) => moment.printed.as_str().into(),
        View::Object(Object::Module(module)) => to_text(&module.output)?,
        _ => repr(value)?.into(),
    })
}

/// `str()` as a value. A string stays the very same one.
pub(crate) fn to_string_value(value: &Value) -> Result<Value> {
    match view(value) {
        View::Str(_) => Ok(value.clone()),
        View::Seq(super::Seq { kind: SeqKind::Supplied { printed: Some(printed) }, .. }) => {
            Ok(printed.clone().into())
        }
        _ => super::text(&to_text(value)?),
    }
}

/// Jinja2's `~`.
pub(crate) fn concatenate(parts: &[Value]) -> Result<Value> {
    let mut joined = Buffer::default();
    parts.iter().try_for_each(|part| joined.push(&to_text(part)?))?;
    Ok(joined.into())
}

pub(crate) fn repr(value: &Value) -> Result<String> {
    let mut out = Buffer::default();
    write_repr(value, &mut out)?;
    Ok(out.into_string())
}

/// Python's `ascii()`.
pub(crate) fn ascii(value: &Value) -> Result<String> {
    let mut out = Buffer::default();
    for c in repr(value)?.chars() {
        if c.is_ascii() {
            out.push_char(c)?;
        } else {
            limits::charge_steps(1).and(out.push(&python::code_escape(c)))?;
        }
    }
    Ok(out.into_string())
}

fn write_repr(value: &Value, out: &mut Buffer) -> Result<()> {
    limits::charge_steps(1)?;
    match view(value) {
        View::None => out.push("None"),
        View::Bool(flag) => out.push(if flag { "True" } else { "False" }),
        View::Int(whole) => out.push(&whole.to_string()),
        View::Float(number) => limits::charge_steps(4).and(out.push(&python::float_repr(number))),
        View::Str(text) if value.is_safe() => {
            out.push("Markup(")?;
            write_quoted(text, out)?;
            out.push(")")
        }
        View::Str(text) => write_quoted(text, out),
        // Jinja2 prints the word `Undefined` here, which would reach the reader as if it were meant.
        View::Undefined(undefined) => Err(undefined.fault.clone().into()),
        View::Seq(seq) if !seq.is_tuple() => write_items("[", &seq.items(), "]", out),
        View::Seq(seq) => {
            write_items("(", &seq.items(), if seq.len() == 1 { ",)" } else { ")" }, out)
        }
        View::Dict(dict) => write_dict(dict, out),
        View::Object(Object::DictView(_, part)) => {
            let opener = match part {
                DictPart::Keys => "dict_keys([",
                DictPart::Values => "dict_values([",
                DictPart::Items => "dict_items([",
            };
            write_items(opener, &iterate::collect(value)?, "])", out)
        }
        View::Object(Object::Range(Range { start, stop, step })) => match step {
            1 => out.push(&format!("range({start}, {stop})")),
            _ => out.push(&format!("range({start}, {stop}, {step})")),
        },
        View::Object(Object::Namespace(fields)) => {
            out.push("<Namespace ")?;
            write_dict(fields, out)?;
            out.push(">")
        }
        View::Object(Object::Table(table)) => Err(table.misused("cannot be printed")),
        View::Object(object) => {
            let instead = match object {
                Object::Generator(_) => "add `| list` or `| join(\", \")`",
                Object::Moment(_) => "print it by itself, or apply `string` to it first",
                Object::Method(..) => {
                    "call it with `()`, or read a key of that name with `[\"...\"]`"
                }
                Object::Loop(_) | Object::Cycler(_) => "print one of its attributes",
                _ => "call it with `()`",
            };
            Err(unsupported(format!("printing {} in this way", describe(value)), instead))
        }
        View::Foreign => Err(super::mismatch(value, "cannot be printed")),
    }
}

fn write_items(opener: &str, items: &[Value], closer: &str, out: &mut Buffer) -> Result<()> {
    limits::descend(|| {
        out.push(opener)?;
        for (index, item) in items.iter().enumerate() {
            out.push(if index == 0 { "" } else { ", " })?;
            write_repr(item, out)?;
        }
        out.push(closer)
    })
}

fn write_dict(dict: &super::Dict, out: &mut Buffer) -> Result<()> {
    limits::descend(|| {
        out.push("{")?;
        for (index, (key, value)) in dict.pairs().enumerate() {
            out.push(if index == 0 { "" } else { ", " })?;
            write_repr(&key, out)?;
            out.push(": ")?;
            write_repr(&value, out)?;
        }
        out.push("}")
    })
}

fn write_quoted(text: &str, out: &mut Buffer) -> Result<()> {
    limits::charge_parse(2 * text.len())?;
    out.push(&python::string_repr(text))
}

/// What the `escape` filter gives: markup as it is, and all else escaped for HTML.
pub(crate) fn escaped(value: &Value) -> Result<Cow<'_, str>> {
    let text = to_text(value)?;
    if is_markup(value) { Ok(text) } else { escape_html(&text).map(Cow::Owned) }
}

pub(crate) fn is_markup(value: &Value) -> bool {
    value.is_safe() || matches!(view(value), View::Object(Object::Module(_)))
}

pub(crate) fn escape_html(text: &str) -> Result<String> {
    let mut out = Buffer::default();
    for c in text.chars() {
        match c {
            '&' => out.push("&amp;")?,
            '<' => out.push("&lt;")?,
            '>' => out.push("&gt;")?,
            '"' => out.push("&#34;")?,
            '\'' => out.push("&#39;")?,
            _ => out.push_char(c)?,
        }
    }
    Ok(out.into_string())
}
