//! Values as JSON.

use render_skill_jinja::python;
use serde_json::Value as Json;

use super::node::{Node, Value};
use crate::source::text::shorten;

impl Value {
    /// The value on part of a line, for a message.
    pub fn brief(&self) -> String {
        shorten(&to_json(self).to_string(), 80)
    }
}

/// Strict JSON: dates, and floats that are not finite, become strings.
pub fn to_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.as_str().into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) if number.is_finite() => (*number).into(),
        Value::Float(number) => python::float_repr(*number).into(),
        Value::Boolean(flag) => (*flag).into(),
        Value::Moment(moment) => moment.iso().into(),
        Value::List(items) => items.iter().map(|item| to_json(&item.value)).collect(),
        Value::Table(table) => {
            table.iter().map(|(key, node)| (key.as_str(), to_json(&node.value))).collect()
        }
    }
}

/// An object as Python's `json.dumps(indent=2, ensure_ascii=False)` writes it.
///
/// serde_json spells floats differently (`1e16`, `null`), and callers compare bytes.
pub fn python_object<'a>(entries: impl IntoIterator<Item = (&'a str, &'a Node)>) -> String {
    let mut out = String::new();
    write_members(&mut out, ['{', '}'], entries.into_iter().map(|(k, v)| (Some(k), v)), 0);
    out
}

fn write_members<'a>(
    out: &mut String,
    [open, close]: [char; 2],
    members: impl Iterator<Item = (Option<&'a str>, &'a Node)>,
    depth: usize,
) {
    out.push(open);
    let mut separator = "\n";
    for (key, node) in members {
        out.push_str(std::mem::replace(&mut separator, ",\n"));
        out.push_str(&"  ".repeat(depth + 1));
        if let Some(key) = key {
            out.push_str(&format!("{}: ", Json::from(key)));
        }
        write_value(out, &node.value, depth + 1);
    }
    if separator != "\n" {
        out.push('\n');
        out.push_str(&"  ".repeat(depth));
    }
    out.push(close);
}

fn write_value(out: &mut String, value: &Value, depth: usize) {
    match value {
        Value::List(items) => {
            write_members(out, ['[', ']'], items.iter().map(|v| (None, v)), depth)
        }
        Value::Table(table) => {
            write_members(out, ['{', '}'], table.iter().map(|(k, v)| (Some(&**k), v)), depth);
        }
        Value::Float(number) => {
            out.push_str(
                &python::float_repr(*number).replace("inf", "Infinity").replace("nan", "NaN"),
            );
        }
        scalar => out.push_str(&to_json(scalar).to_string()),
    }
}
