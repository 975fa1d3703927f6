//! Filters that compare items with each other.

use std::collections::HashSet;

use minijinja::Value;

use super::selection::Getter;
use crate::arguments::Arguments;
use crate::error::{Result, invalid};
use crate::limits;
use crate::value::{self, Key, Seq, SeqKind, View, compare, iterate, mismatch, view};

/// Strings compare without regard to case unless asked otherwise.
fn comparable(key: Value, case_sensitive: bool) -> Result<Value> {
    match key.as_str() {
        Some(_) if !case_sensitive => super::text::method(&key, "lower", Vec::new()),
        _ => Ok(key),
    }
}

/// Each item with its key.
fn keyed(value: &Value, key: impl Fn(&Value) -> Result<Value>) -> Result<Vec<(Value, Value)>> {
    let with_key = |item: Value| limits::charge_steps(2).and(key(&item)).map(|key| (key, item));
    iterate::collect(value)?.into_iter().map(with_key).collect()
}

fn without_keys(pairs: Vec<(Value, Value)>) -> Result<Value> {
    value::list(pairs.into_iter().map(|(_, item)| item).collect())
}

pub(super) fn sort(value: &Value, arguments: Arguments) -> Result<Value> {
    let [reverse, case_sensitive, attribute] =
        arguments.bind(["reverse", "case_sensitive", "attribute"])?;
    let case_sensitive = case_sensitive.flag_or(false)?;
    let getters: Vec<Getter> = match attribute.optional().and_then(Value::as_str) {
        Some(paths) => {
            paths.split(',').map(|path| Getter::new(Some(&path.into()))).collect::<Result<_>>()?
        }
        None => vec![Getter::new(attribute.optional())?],
    };
    let key = |getter: &Getter, item: &Value| comparable(getter.get(item)?, case_sensitive);
    let mut pairs = keyed(value, |item| key(&getters[0], item))?;
    // Jinja2 compares lists of keys, which lets equal keys pass that have no order, such as two
    // `none`. For single strings and numbers that makes no difference.
    if getters.len() > 1 || !pairs.iter().all(|(key, _)| key.as_str().is_some() || key.is_number())
    {
        for (keys, item) in &mut pairs {
            let others = getters[1..].iter().map(|getter| key(getter, item));
            *keys =
                value::list([Ok(keys.clone())].into_iter().chain(others).collect::<Result<_>>()?)?;
        }
    }
    compare::sort(&mut pairs, reverse.int_or(0)? != 0)?;
    without_keys(pairs)
}

pub(super) fn dictsort(value: &Value, arguments: Arguments) -> Result<Value> {
    let [case_sensitive, by, reverse] = arguments.bind(["case_sensitive", "by", "reverse"])?;
    let by_key = match by.text_or("key")? {
        "key" => true,
        "value" => false,
        _ => return Err(invalid("`dictsort` sorts by \"key\" or by \"value\"")),
    };
    let View::Dict(dict) = view(value) else {
        return Err(mismatch(value, "cannot go to `dictsort`"));
    };
    let with_key = |(key, value): (Value, Value)| {
        let chosen = if by_key { &key } else { &value };
        Ok((
            comparable(chosen.clone(), case_sensitive.flag_or(false)?)?,
            value::tuple(vec![key, value])?,
        ))
    };
    let mut pairs = dict.pairs().map(with_key).collect::<Result<Vec<_>>>()?;
    compare::sort(&mut pairs, reverse.int_or(0)? != 0)?;
    without_keys(pairs)
}

pub(super) fn unique(value: &Value, arguments: Arguments) -> Result<Value> {
    let contents: Vec<Value> = arguments.values().chain([value]).cloned().collect();
    let [case_sensitive, attribute] = arguments.bind(["case_sensitive", "attribute"])?;
    let value = value.clone();
    iterate::generator(&contents, move || {
        let (getter, case_sensitive) =
            (Getter::new(attribute.optional())?, case_sensitive.flag_or(false)?);
        let mut seen = HashSet::new();
        let if_new = move |item: Result<Value>| {
            let item = limits::charge_steps(4).and(item)?;
            let key = Key::of(&comparable(getter.get(&item)?, case_sensitive)?)?;
            Ok(seen.insert(key).then_some(item))
        };
        Ok(Box::new(iterate::items(&value)?.map(if_new).filter_map(Result::transpose)))
    })
}

/// `min` and `max`: the first item that no other beats by `operator`.
pub(super) fn extreme(value: &Value, arguments: Arguments, operator: &str) -> Result<Value> {
    let [case_sensitive, attribute] = arguments.bind(["case_sensitive", "attribute"])?;
    let getter = Getter::new(attribute.optional())?;
    let mut best: Option<(Value, Value)> = None;
    for item in iterate::items(value)? {
        let item = item?;
        let key = comparable(getter.get(&item)?, case_sensitive.flag_or(false)?)?;
        if best.as_ref().map_or(Ok(true), |(best, _)| compare::compare(&key, operator, best))? {
            best = Some((key, item));
        }
    }
    let which = if operator == "<" { "smallest" } else { "largest" };
    best.map_or_else(|| super::sequences::no_item(which), |(_, item)| Ok(item))
}

pub(super) fn groupby(value: &Value, arguments: Arguments) -> Result<Value> {
    let [attribute, default, case_sensitive] =
        arguments.bind(["attribute", "default", "case_sensitive"])?;
    let getter = Getter::new(Some(attribute.required()?))?.or(default.optional());
    let case_sensitive = case_sensitive.flag_or(false)?;
    let mut pairs = keyed(value, |item| comparable(getter.get(item)?, case_sensitive))?;
    compare::sort(&mut pairs, false)?;
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for (key, item) in pairs {
        match groups.last_mut() {
            Some((last, items)) if compare::same_or_equal(last, &key)? => items.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    let group = |(_, items): (Value, Vec<Value>)| {
        Seq::make(SeqKind::Group, vec![getter.get(&items[0])?, value::list(items)?])
    };
    value::list(groups.into_iter().map(group).collect::<Result<_>>()?)
}
