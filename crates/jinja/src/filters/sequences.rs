//! Filters that take sequences apart and put them together.

use minijinja::Value;

use super::selection::Getter;
use crate::arguments::Arguments;
use crate::error::{Result, invalid};
use crate::limits::{self, Buffer};
use crate::value::{
    self, DictPart, Object, View, access, arithmetic, iterate, mismatch, print, view,
};

pub(super) fn no_item(which: &str) -> Result<Value> {
    let message = format!("there is no {which} item, as the list is empty");
    value::undefined(message, "test the list with `if` before, or add `| default(...)`")
}

pub(super) fn first(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    iterate::items(value)?.next().unwrap_or_else(|| no_item("first"))
}

pub(super) fn last(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    let found = match view(value) {
        View::Str(_) | View::Seq(_) | View::Object(Object::Range(_)) => {
            access::item(value, &(-1).into())?
        }
        View::Object(Object::Generator(_)) => {
            return Err(mismatch(value, "has no last item; put `| list` before `last`"));
        }
        _ => iterate::collect(value)?.pop(),
    };
    found.map_or_else(|| no_item("last"), Ok)
}

pub(super) fn reverse(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    if value.as_str().is_some() {
        return access::slice(value, [&().into(), &().into(), &(-1).into()]);
    }
    let mut items = iterate::collect(value)?;
    items.reverse();
    let reversed = value::list(items)?;
    if matches!(view(value), View::Object(Object::Generator(_))) {
        return Ok(reversed);
    }
    iterate::generator([&reversed.clone()], move || iterate::items(&reversed))
}

pub(super) fn items(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    let dict = value.clone();
    iterate::generator([value], move || match view(&dict) {
        View::Dict(_) => {
            iterate::items(&Object::DictView(dict.clone(), DictPart::Items).holding([&dict])?)
        }
        View::Undefined(_) => Ok(Box::new(std::iter::empty())),
        _ => Err(mismatch(&dict, "cannot go to `items`")),
    })
}

pub(super) fn join(value: &Value, arguments: Arguments) -> Result<Value> {
    let [separator, attribute] = arguments.bind(["d", "attribute"])?;
    let separator = separator.value.as_ref().map(print::to_text).transpose()?.unwrap_or_default();
    let getter = Getter::new(attribute.optional())?;
    let mut out = Buffer::default();
    for (index, item) in iterate::items(value)?.enumerate() {
        out.push(if index == 0 { "" } else { &separator })?;
        out.push(&print::to_text(&getter.get(&item?)?)?)?;
    }
    Ok(out.into())
}

pub(super) fn sum(value: &Value, arguments: Arguments) -> Result<Value> {
    let [attribute, start] = arguments.bind(["attribute", "start"])?;
    let getter = Getter::new(attribute.optional())?;
    let start = start.value.unwrap_or_else(|| 0.into());
    if start.as_str().is_some() {
        return Err(invalid("`sum` does not add strings; use `join`"));
    }
    iterate::items(value)?
        .try_fold(start, |total, item| arithmetic::apply(&total, "+", &getter.get(&item?)?))
}

pub(super) fn batch(value: &Value, arguments: Arguments) -> Result<Value> {
    let contents: Vec<Value> = arguments.values().chain([value]).cloned().collect();
    let [size, fill] = arguments.bind(["linecount", "fill_with"])?;
    size.required()?;
    let value = value.clone();
    iterate::generator(&contents, move || {
        let size = usize::try_from(size.int()?).ok().filter(|&size| size > 0);
        let size = size.ok_or_else(|| {
            crate::error::unsupported("a batch of less than 1", "give a larger size")
        })?;
        // Like Jinja2, this takes the first item of the next batch before it gives out a batch.
        let mut items = iterate::items(&value)?.peekable();
        let mut next_batch = move || {
            let mut batch = items.by_ref().take(size).collect::<Result<Vec<_>>>()?;
            items.next_if(Result::is_err).transpose()?;
            if batch.is_empty() {
                return Ok(None);
            }
            if let Some(fill) = fill.optional() {
                limits::charge_steps(size)?;
                batch.resize(size, fill.clone());
            }
            value::list(batch).map(Some)
        };
        Ok(Box::new(std::iter::from_fn(move || next_batch().transpose())))
    })
}

pub(super) fn slice(value: &Value, arguments: Arguments) -> Result<Value> {
    let contents: Vec<Value> = arguments.values().chain([value]).cloned().collect();
    let [count, fill] = arguments.bind(["slices", "fill_with"])?;
    count.required()?;
    let value = value.clone();
    iterate::generator(&contents, move || {
        let all = iterate::collect(&value)?;
        if count.int()? == 0 {
            return Err(invalid("`slice` cannot make 0 slices"));
        }
        let count = usize::try_from(count.int()?).unwrap_or(0);
        let mut items = all.into_iter();
        let total = items.len();
        Ok(Box::new((0..count).map(move |index| {
            // The first slices are one longer, and the others are filled up.
            let is_longer = index < total % count;
            let own = items.by_ref().take(total / count + usize::from(is_longer));
            value::list(own.chain(fill.optional().filter(|_| !is_longer).cloned()).collect())
        })))
    })
}
