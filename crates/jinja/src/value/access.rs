//! Jinja2's `a.b`, `a[b]` and `a[b:c]`.

use minijinja::Value;

use super::{Object, Range, SeqKind, View, ill_typed, int, view};
use crate::error::{Result, excerpt, invalid, unsupported};
use crate::{limits, methods};

/// The value that a lookup written as `label` gives when it finds nothing.
pub(crate) fn missing(owner: &Value, label: &str) -> Result<Value> {
    let help = match view(owner) {
        View::Seq(seq) => &format!("the length is {}, and indexes start at 0", seq.len()),
        View::Object(Object::Module(_)) => "the imported template defines no such name",
        View::Dict(_) | View::Object(_) => {
            "check the spelling; if it is optional, test it with `is defined` or use `default`"
        }
        _ => &format!("{} has no such part", super::describe(owner)),
    };
    super::undefined_name(label, help)
}

/// `owner.name`: Python's attribute, or else the item.
pub(crate) fn attribute(owner: &Value, name: &str) -> Result<Option<Value>> {
    let View::Dict(dict) = view(owner) else { return python_attribute(owner, name) };
    limits::charge_bytes(name.len())?;
    match dict.field(name) {
        Some(field) if dict.is_supplied => Ok(Some(field)),
        field => Ok(python_attribute(owner, name)?.or(field)),
    }
}

/// Python's `getattr()`.
pub(crate) fn python_attribute(owner: &Value, name: &str) -> Result<Option<Value>> {
    limits::charge_bytes(name.len())?;
    let found = match view(owner) {
        View::Undefined(undefined) => return Err(undefined.fault.clone().into()),
        View::Object(Object::Table(table)) => return table.cache.lookup(&table.path, name),
        _ if name.len() > 4 && name.starts_with("__") && name.ends_with("__") => {
            let what = format!("Python's internal `{}`", excerpt(name));
            return Err(unsupported(what, "use a filter or a test, or `.get(\"...\")` for a key"));
        }
        View::Object(Object::Namespace(fields)) => fields.field(name),
        View::Object(Object::Module(module)) => module.exports.field(name),
        View::Object(Object::Macro(called)) => called.attribute(name)?,
        View::Object(Object::Cycler(cycler)) => cycler.attribute(name)?,
        View::Object(Object::Moment(moment)) if name != "isoformat" => {
            Some(moment.attribute(name)?)
        }
        View::Object(Object::Loop(_)) if !matches!(name, "cycle" | "changed") => {
            return Err(unsupported("reading `loop` through a filter", "write `loop.name`"));
        }
        View::Object(Object::Range(range)) => match name {
            "start" => Some(range.start.into()),
            "stop" => Some(range.stop.into()),
            "step" => Some(range.step.into()),
            _ => None,
        },
        View::Seq(group) if matches!(group.kind, SeqKind::Group) => {
            ["grouper", "list"].iter().position(|field| *field == name).and_then(|at| group.get(at))
        }
        _ => None,
    };
    if found.is_some() {
        return Ok(found);
    }
    methods::bind(owner, name)
}

/// `owner[key]`: the item, or else Python's attribute.
pub(crate) fn item(owner: &Value, key: &Value) -> Result<Option<Value>> {
    let index = |length: usize| {
        let index = view(key).as_int()?;
        let index = usize::try_from(if index < 0 { index + length as i128 } else { index }).ok()?;
        (index < length).then_some(index)
    };
    let found = match view(owner) {
        View::Undefined(undefined) => return Err(undefined.fault.clone().into()),
        View::Seq(seq) => index(seq.len()).and_then(|index| seq.get(index)),
        View::Object(Object::Range(range)) => index(range.len()).map(|index| int(range.at(index))),
        View::Str(text) => match index(super::length(owner)?) {
            Some(index) => Some(super::text_like(owner, chars(text, index, index + 1))?),
            None => None,
        },
        View::Dict(dict) => match view(key) {
            View::Dict(_) => None,
            View::Seq(seq) if !seq.is_tuple() => None,
            _ => dict.get(key)?,
        },
        View::Object(Object::Table(table)) if key.as_str().is_none() => {
            return super::defined(key).and(Err(table.misused("has only strings as keys")));
        }
        _ => None,
    };
    match (found, key.as_str()) {
        (None, Some(name)) => python_attribute(owner, name),
        (found, _) => Ok(found),
    }
}

/// The characters from `start` up to `end`, as far as there are any.
pub(crate) fn chars(text: &str, start: usize, end: usize) -> &str {
    let offset = |text: &str, count: usize| {
        let mut rest = text.chars();
        if count > 0 {
            rest.nth(count - 1);
        }
        text.len() - rest.as_str().len()
    };
    let rest = &text[offset(text, start)..];
    &rest[..offset(rest, end.saturating_sub(start))]
}

/// The indexes that a slice picks from `length` items.
pub(crate) fn slice_indexes(length: usize, bounds: [&Value; 3]) -> Result<Range> {
    let [start, stop, step] = bounds.map(|bound| match view(bound) {
        View::None => Ok(None),
        other => match other.as_int() {
            Some(whole) => Ok(Some(whole.clamp((-i64::MAX).into(), i64::MAX.into()) as i64)),
            None => Err(ill_typed(bound, "cannot be a bound of a slice")),
        },
    });
    let step = step?.unwrap_or(1);
    if step == 0 {
        return Err(invalid("the step of a slice cannot be zero"));
    }
    let length = i64::try_from(length).unwrap_or(i64::MAX);
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let place = |bound: i64| (if bound < 0 { bound + length } else { bound }).clamp(low, high);
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    Ok(Range { start: start?.map_or(first, place), stop: stop?.map_or(last, place), step })
}

/// `owner[start:stop:step]`.
pub(crate) fn slice(owner: &Value, bounds: [&Value; 3]) -> Result<Value> {
    let picked = || slice_indexes(super::length(owner)?, bounds);
    match view(owner) {
        View::Str(text) => {
            let picked = picked()?;
            if picked.step == 1 {
                let part = chars(text, picked.start as usize, picked.stop as usize);
                return super::text_like(owner, part);
            }
            limits::charge_parse(text.len())?;
            let all: Vec<char> = text.chars().collect();
            let part: String = (0..picked.len()).map(|at| all[picked.at(at) as usize]).collect();
            super::text_like(owner, &part)
        }
        View::Seq(seq) => {
            let (picked, all) = (picked()?, seq.items());
            seq.with_items(
                (0..picked.len()).map(|at| all[picked.at(at) as usize].clone()).collect(),
            )
        }
        View::Object(Object::Range(range)) => {
            let picked = picked()?;
            let scale = |base: i64, count: i64| count.checked_mul(range.step)?.checked_add(base);
            let sliced = || {
                let (start, stop) =
                    (scale(range.start, picked.start)?, scale(range.start, picked.stop)?);
                Some(Range { start, stop, step: scale(0, picked.step)? })
            };
            Object::Range(sliced().ok_or_else(super::huge_integer)?).holding([])
        }
        _ => Err(ill_typed(owner, "cannot be sliced")),
    }
}
