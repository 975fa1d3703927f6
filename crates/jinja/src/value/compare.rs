//! Python's `==`, `<`, `in` and `sorted()`.

use std::cmp::Ordering;

use minijinja::Value;

use super::{DictPart, Object, View, defined, iterate, mismatched_pair, object, view};
use crate::error::{Result, unsupported};
use crate::limits;

/// Applies a comparison operator, given as it is written.
pub(crate) fn compare(left: &Value, operator: &str, right: &Value) -> Result<bool> {
    let wanted = match operator {
        "==" => return equal(left, right),
        "!=" => return Ok(!equal(left, right)?),
        "in" => return contains(right, left),
        "not in" => return Ok(!contains(right, left)?),
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        _ => Ordering::is_ge,
    };
    Ok(order(left, operator, right)?.is_some_and(wanted))
}

pub(crate) fn is_same_object(left: &Value, right: &Value) -> bool {
    object(left).zip(object(right)).is_some_and(|(left, right)| std::ptr::eq(left, right))
}

/// Equality between the items of containers, where an object always equals itself.
pub(crate) fn same_or_equal(left: &Value, right: &Value) -> Result<bool> {
    let is_nan = |value| matches!(view(value), View::Float(number) if number.is_nan());
    if is_nan(left) && is_nan(right) {
        return Err(unsupported("looking for `nan` in a list", "compare the numbers themselves"));
    }
    limits::charge_scan(0)?;
    Ok(is_same_object(left, right) || equal(left, right)?)
}

pub(crate) fn equal(left: &Value, right: &Value) -> Result<bool> {
    limits::charge_scan(0)?;
    Ok(match (view(left), view(right)) {
        (View::Str(a), View::Str(b)) => {
            a.len() == b.len() && limits::charge_scan(a.len()).map(|()| a == b)?
        }
        (View::Undefined(_), _) | (_, View::Undefined(_)) => {
            defined(left).and(defined(right))?;
            super::is_undefined(left) && super::is_undefined(right)
        }
        (View::None, View::None) => true,
        (View::Seq(a), View::Seq(b)) => {
            a.is_tuple() == b.is_tuple()
                && (a.is_tuple() || a.len() == b.len())
                && first_difference(&a.items(), &b.items())?.is_none()
                && a.len() == b.len()
        }
        (View::Dict(a), View::Dict(b)) => a.len() == b.len() && is_within(a, b)?,
        (View::Object(Object::Range(a)), View::Object(Object::Range(b))) => {
            a.len() == b.len() && (0..a.len().min(2)).all(|index| a.at(index) == b.at(index))
        }
        (View::Object(Object::Moment(a)), View::Object(Object::Moment(b))) => {
            limits::charge_steps(32)?;
            a.instant()? == b.instant()?
        }
        (View::Object(Object::DictView(..)), View::Object(Object::DictView(..))) => {
            return Err(unsupported("comparing views of dicts", "apply `sort` to both first"));
        }
        (View::Object(Object::Method(..)), View::Object(Object::Method(..))) => {
            return Err(unsupported("comparing methods", "call them with `()`"));
        }
        (View::Object(Object::Global(a)), View::Object(Object::Global(b))) => a == b,
        (a, b) if a.as_float().is_some() && b.as_float().is_some() => {
            order_numbers(a, b) == Some(Ordering::Equal)
        }
        _ => is_same_object(left, right),
    })
}

fn first_difference(left: &[Value], right: &[Value]) -> Result<Option<usize>> {
    limits::descend(|| {
        for (index, (a, b)) in left.iter().zip(right).enumerate() {
            if !same_or_equal(a, b)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    })
}

fn is_within(part: &super::Dict, whole: &super::Dict) -> Result<bool> {
    limits::descend(|| {
        for (key, value) in part.pairs() {
            match whole.get(&key)? {
                Some(other) if same_or_equal(&value, &other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    })
}

/// Exact, even where an integer has more digits than a float.
fn order_numbers(left: View<'_>, right: View<'_>) -> Option<Ordering> {
    let rough = left.as_float()?.partial_cmp(&right.as_float()?)?;
    let whole = |number: View<'_>| number.as_int().or(number.as_float().map(|float| float as i128));
    Some(rough.then(whole(left).cmp(&whole(right))))
}

/// `None` where a float is `nan`.
fn order(left: &Value, operator: &str, right: &Value) -> Result<Option<Ordering>> {
    limits::charge_scan(0)?;
    match (view(left), view(right)) {
        (View::Str(a), View::Str(b)) => {
            limits::charge_scan(a.len().min(b.len())).map(|()| Some(a.cmp(b)))
        }
        (View::Seq(a), View::Seq(b)) if a.is_tuple() == b.is_tuple() => {
            order_items(&a.items(), operator, &b.items())
        }
        (View::Object(Object::Moment(a)), View::Object(Object::Moment(b))) => {
            limits::charge_steps(32)?;
            let (a, b) = (a.instant()?, b.instant()?);
            if a.sort != b.sort {
                return Err(mismatched_pair(left, operator, right));
            }
            Ok(Some(a.microseconds.cmp(&b.microseconds)))
        }
        (a, b) if a.as_float().is_some() && b.as_float().is_some() => Ok(order_numbers(a, b)),
        _ => Err(mismatched_pair(left, operator, right)),
    }
}

fn order_items(left: &[Value], operator: &str, right: &[Value]) -> Result<Option<Ordering>> {
    match first_difference(left, right)? {
        Some(index) => limits::descend(|| order(&left[index], operator, &right[index])),
        None => Ok(Some(left.len().cmp(&right.len()))),
    }
}

/// Python's `item in container`.
pub(crate) fn contains(container: &Value, item: &Value) -> Result<bool> {
    match (view(container), view(item)) {
        (View::Str(text), View::Str(part)) => {
            limits::charge_bytes((text.len() + part.len()) / 2).map(|()| text.contains(part))
        }
        (View::Str(_), _) => Err(mismatched_pair(item, "in", container)),
        (View::Dict(dict), _) => Ok(dict.get(item)?.is_some()),
        (View::Object(Object::DictView(dict, DictPart::Keys)), _) => contains(dict, item),
        (View::Object(Object::DictView(dict, DictPart::Items)), _) => {
            match (view(dict), view(item)) {
                (View::Dict(dict), View::Seq(pair)) if pair.is_tuple() && pair.len() == 2 => {
                    let pair = pair.items();
                    dict.get(&pair[0])?.map_or(Ok(false), |value| same_or_equal(&value, &pair[1]))
                }
                _ => Ok(false),
            }
        }
        (View::Object(Object::Range(range)), View::Int(whole)) => {
            let (distance, step) = (whole.saturating_sub(range.start.into()), range.step.into());
            let index = distance.checked_div(step).and_then(|index| usize::try_from(index).ok());
            Ok(index.is_some_and(|index| index < range.len() && range.at(index) == whole))
        }
        (View::Seq(seq), _) => Ok(position(&seq.items(), item)?.is_some()),
        (View::Object(Object::Table(table)), _) => {
            Err(table.misused("cannot be searched with `in`"))
        }
        _ => {
            for candidate in iterate::items(container)? {
                if same_or_equal(&candidate?, item)? {
                    return Ok(true);
                }
            }
            Ok(false)
        }
    }
}

pub(crate) fn position(items: &[Value], wanted: &Value) -> Result<Option<usize>> {
    for (index, item) in items.iter().enumerate() {
        if same_or_equal(item, wanted)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Sorts pairs of key and item by key. Equal keys keep their order, in reverse too.
pub(crate) fn sort<T: Clone>(pairs: &mut [(Value, T)], reverse: bool) -> Result<()> {
    // A merge sort of our own, since the standard one cannot stop when a comparison fails.
    if pairs.len() < 2 {
        return Ok(());
    }
    let middle = pairs.len() / 2;
    sort(&mut pairs[..middle], reverse)?;
    sort(&mut pairs[middle..], reverse)?;
    limits::charge_parse(pairs.len())?;
    let (mut next, mut right) = (0, middle);
    let first_half = pairs[..middle].to_vec();
    for left in first_half {
        while right < pairs.len() && comes_first(&pairs[right].0, &left.0, reverse)? {
            pairs.swap(next, right);
            (next, right) = (next + 1, right + 1);
        }
        pairs[next] = left;
        next += 1;
    }
    Ok(())
}

fn comes_first(a: &Value, b: &Value, reverse: bool) -> Result<bool> {
    let found = order(a, "<", b)?.ok_or_else(|| unsupported("sorting `nan`", "leave it out"))?;
    Ok(found == if reverse { Ordering::Greater } else { Ordering::Less })
}
