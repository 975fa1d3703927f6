//! The methods of lists, tuples and dicts.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, invalid, unsupported};
use crate::value::{self, Dict, DictPart, Object, Seq, SeqKind, access, compare, iterate};
use crate::{limits, runtime, session};

pub(super) const LIST_NAMES: &[&str] = &[
    "append", "clear", "copy", "count", "extend", "index", "insert", "pop", "remove", "reverse",
    "sort",
];

pub(super) const DICT_NAMES: &[&str] = &[
    "clear",
    "copy",
    "fromkeys",
    "get",
    "items",
    "keys",
    "pop",
    "popitem",
    "setdefault",
    "update",
    "values",
];

const NONE: fn() -> Value = || Value::from(());

/// Other templates of the pass read the same settings, and must find them as they were.
fn allow_change(owner: &Value, is_supplied: bool) -> Result<()> {
    if is_supplied {
        return Err(unsupported("changing a setting", "change a copy, made with `.copy()`"));
    }
    session::note_changed(owner);
    limits::charge_steps(2)
}

pub(super) fn list_method(
    owner: &Value,
    seq: &Seq,
    name: &str,
    arguments: Arguments,
) -> Result<Value> {
    match name {
        "copy" => arguments.none().and_then(|()| value::list(seq.items().to_vec())),
        "count" => {
            let [wanted] = arguments.by_position(["value"])?;
            let wanted = wanted.required()?;
            let tally =
                |count, item| Ok(count + usize::from(compare::same_or_equal(item, wanted)?));
            seq.items().iter().try_fold(0, tally).map(Value::from)
        }
        "index" => {
            let [wanted, start, stop] = arguments.by_position(["value", "start", "stop"])?;
            let (start, stop) = (start.int_or(0)?.into(), stop.int_or(i64::MAX)?.into());
            let within = access::slice_indexes(seq.len(), [&start, &stop, &NONE()])?;
            let first = within.start as usize;
            Ok((first + find(&seq.items()[first..][..within.len()], wanted.required()?)?).into())
        }
        _ => {
            allow_change(owner, matches!(seq.kind, SeqKind::Supplied { .. }))?;
            change_list(owner, seq, name, arguments)
        }
    }
}

fn find(items: &[Value], wanted: &Value) -> Result<usize> {
    compare::position(items, wanted)?.ok_or_else(|| invalid("the item is not in the list"))
}

fn change_list(owner: &Value, seq: &Seq, name: &str, arguments: Arguments) -> Result<Value> {
    let length = seq.len();
    match name {
        "append" => {
            let [item] = arguments.by_position(["object"])?;
            let item = item.required()?.clone();
            seq.change(|items| items.push(item))?;
        }
        "extend" => {
            let [more] = arguments.by_position(["iterable"])?;
            let more = iterate::collect(more.required()?)?;
            limits::charge_steps(more.len())?;
            seq.change(|items| items.extend(more))?;
        }
        "insert" => {
            let [index, item] = arguments.by_position(["index", "object"])?;
            let index =
                access::slice_indexes(length, [&index.int()?.into(), &NONE(), &NONE()])?.start;
            let item = item.required()?.clone();
            limits::charge_bytes(length)?;
            seq.change(|items| items.insert(index as usize, item))?;
        }
        "pop" => {
            let [index] = arguments.by_position(["index"])?;
            let index = index.int_or(-1)?;
            let index = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
            let index = index.filter(|&index| index < length);
            let index = index.ok_or_else(|| invalid("the list has no item to pop there"))?;
            limits::charge_bytes(length - index)?;
            return seq.change(|items| items.remove(index));
        }
        "remove" => {
            let [wanted] = arguments.by_position(["value"])?;
            let index = find(&seq.items(), wanted.required()?)?;
            limits::charge_bytes(length)?;
            seq.change(|items| items.remove(index))?;
        }
        "reverse" => {
            arguments.none().and(limits::charge_parse(length))?;
            seq.change(|items| items.reverse())?;
        }
        "sort" if !arguments.positional.is_empty() => {
            return Err(invalid("`sort` takes its arguments by name"));
        }
        "sort" => {
            let [key, reverse] = arguments.bind(["key", "reverse"])?;
            if key.optional().is_some() {
                return Err(unsupported("sorting by a function", "use `| sort(attribute=...)`"));
            }
            let mut pairs: Vec<_> =
                iterate::collect(owner)?.into_iter().map(|item| (item, ())).collect();
            compare::sort(&mut pairs, reverse.int_or(0)? != 0)?;
            seq.change(|items| *items = pairs.into_iter().map(|(item, ())| item).collect())?;
        }
        _ => arguments.none().map(|()| seq.clear())?,
    }
    Ok(NONE())
}

pub(super) fn dict_method(
    owner: &Value,
    dict: &Dict,
    name: &str,
    arguments: Arguments,
) -> Result<Value> {
    let part = match name {
        "keys" => DictPart::Keys,
        "values" => DictPart::Values,
        "items" => DictPart::Items,
        "get" => {
            let [key, default] = arguments.by_position(["key", "default"])?;
            return Ok(dict.get(key.required()?)?.or(default.value).unwrap_or_else(NONE));
        }
        "copy" => return arguments.none().and(Dict::make(&dict.pairs().collect::<Vec<_>>())),
        "fromkeys" => return Err(super::refused(owner, name)),
        _ => {
            allow_change(owner, dict.is_supplied)?;
            return change_dict(dict, name, arguments);
        }
    };
    arguments.none().and(Object::DictView(owner.clone(), part).holding([owner]))
}

fn change_dict(dict: &Dict, name: &str, arguments: Arguments) -> Result<Value> {
    match name {
        "pop" => {
            let [key, default] = arguments.by_position(["key", "default"])?;
            let found = dict.remove(key.required()?)?.or(default.value);
            found.ok_or_else(|| invalid("the dict has no such key to pop"))
        }
        "popitem" => {
            arguments.none()?;
            let last = dict.len().checked_sub(1).and_then(|index| dict.pair(index));
            let (key, value) = last.ok_or_else(|| invalid("the dict is empty"))?;
            dict.remove(&key)?;
            value::tuple(vec![key, value])
        }
        "setdefault" => {
            let [key, default] = arguments.by_position(["key", "default"])?;
            let value = dict.get(key.required()?)?.or(default.value).unwrap_or_else(NONE);
            dict.insert(key.required()?.clone(), value.clone()).map(|()| value)
        }
        "update" => {
            let pairs = runtime::pairs_of(arguments)?;
            pairs.into_iter().try_for_each(|(key, value)| dict.insert(key, value)).map(Value::from)
        }
        _ => arguments.none().map(|()| dict.clear()).map(Value::from),
    }
}
