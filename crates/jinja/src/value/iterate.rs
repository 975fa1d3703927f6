//! Python's `iter()` and generators.

use std::sync::Mutex;

use minijinja::Value;

use super::{DictPart, Object, View, int, object, tuple, view};
use crate::error::{ErrorKind, Fault, Result, invalid};
use crate::{limits, session};

pub(crate) type Items = Box<dyn Iterator<Item = Result<Value>> + Send>;

/// The items of a value, each paid for. A string of the host's refuses.
pub(crate) fn items(value: &Value) -> Result<Items> {
    if let Some(path) = value.as_str().and_then(session::supplied_path) {
        let message = format!("`{path}` is a string, not a list, so it cannot be looped over");
        let help = "make the value a list, or split it with `.split()` or `.splitlines()`";
        return Err(Fault::new(ErrorKind::Other, message).help(help).into());
    }
    let held = value.clone();
    Ok(match view(value) {
        View::Str(_) => {
            let mut at = 0;
            paid(std::iter::from_fn(move || {
                let c = held.as_str()?[at..].chars().next()?;
                at += c.len_utf8();
                Some(Ok(Value::from(&*c.encode_utf8(&mut [0; 4]))))
            }))
        }
        // By index, so that a loop sees what is appended meanwhile.
        View::Seq(_) => paid((0..).map_while(move |index| match view(&held) {
            View::Seq(seq) => seq.get(index).map(Ok),
            _ => None,
        })),
        View::Dict(_) => dict_items(held, DictPart::Keys)?,
        View::Object(Object::DictView(dict, part)) => dict_items(dict.clone(), *part)?,
        View::Object(&Object::Range(range)) => {
            paid((0..range.len()).map(move |index| Ok(int(range.at(index)))))
        }
        View::Object(Object::Generator(_)) => paid(std::iter::from_fn(move || resume(&held))),
        View::Undefined(undefined) if undefined.lenient => Box::new(std::iter::empty()),
        _ => return Err(super::mismatch(value, "cannot be looped over")),
    })
}

pub(crate) fn collect(value: &Value) -> Result<Vec<Value>> {
    // Not `collect`, which would reserve all that a huge range promises.
    let mut all = Vec::new();
    for item in items(value)? {
        all.push(item?);
    }
    Ok(all)
}

/// Exactly `count` items.
pub(crate) fn unpack(value: &Value, count: usize) -> Result<Vec<Value>> {
    let found = items(value)?.take(count + 1).collect::<Result<Vec<_>>>()?;
    if found.len() == count {
        return Ok(found);
    }
    let problem = if found.len() < count { "too few" } else { "too many" };
    Err(invalid(format!("{} has {problem} items to unpack into {count}", super::describe(value))))
}

fn paid(items: impl Iterator<Item = Result<Value>> + Send + 'static) -> Items {
    Box::new(items.fuse().map(|item| limits::charge_steps(1).and(item)))
}

fn dict_items(held: Value, part: DictPart) -> Result<Items> {
    let length = super::length(&held)?;
    Ok(paid((0..).map_while(move |index| {
        let View::Dict(dict) = view(&held) else { return None };
        if dict.len() != length {
            return Some(Err(invalid("a dict changed size during a loop over it")));
        }
        let (key, value) = dict.pair(index)?;
        Some(match part {
            DictPart::Keys => Ok(key),
            DictPart::Values => Ok(value),
            DictPart::Items => tuple(vec![key, value]),
        })
    })))
}

fn resume(generator: &Value) -> Option<Result<Value>> {
    let Object::Generator(items) = object(generator)? else { return None };
    match items.try_lock() {
        Ok(mut items) => limits::descend(|| items.next().transpose()).transpose(),
        Err(_) => Some(Err(invalid("the result of a filter depends on itself"))),
    }
}

/// A generator that holds `contents`. As in Python, `start` runs when the first item is wanted.
pub(crate) fn generator<'a>(
    contents: impl IntoIterator<Item = &'a Value>,
    start: impl FnOnce() -> Result<Items> + Send + 'static,
) -> Result<Value> {
    limits::charge_steps(8)?;
    let items = std::iter::once_with(start)
        .flat_map(|started| started.unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))));
    Object::Generator(Mutex::new(Box::new(items))).holding(contents)
}
