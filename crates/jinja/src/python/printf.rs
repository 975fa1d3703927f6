//! Python's `text % values`.

use minijinja::Value;

use super::number_format::{Spec, character, take_number, take_one_of};
use crate::error::{Result, excerpt, invalid, unsupported};
use crate::limits::{self, Buffer};
use crate::value::{self, Object, View, mismatch, print, view};

pub(crate) fn format(template: &Value, values: &Value) -> Result<Value> {
    let mut pending = match view(values) {
        View::Seq(seq) if seq.is_tuple() => {
            limits::charge_steps(seq.len()).map(|()| seq.items().to_vec())?
        }
        _ => vec![values.clone()],
    }
    .into_iter();
    let mut rest = template.as_str().unwrap_or_default();
    limits::charge_bytes(rest.len())?;
    let mut out = Buffer::default();
    while let Some((text, field)) = rest.split_once('%') {
        out.push(text)?;
        rest = field;
        if take_one_of(&mut rest, "%").is_some() {
            out.push("%")?;
            continue;
        }
        if take_one_of(&mut rest, "(").is_some() {
            pending = vec![named(values, &mut rest)?].into_iter();
        }
        limits::charge_steps(8)?;
        let mut next =
            || pending.next().ok_or_else(|| invalid("the format has more fields than values"));
        let spec = take_spec(&mut rest, &mut next)?;
        write_field(spec, &next()?, template.is_safe(), &mut out)?;
    }
    out.push(rest)?;
    // Python does not mind leaving unused what can be subscripted.
    let may_be_unused = match view(values) {
        View::Seq(seq) => !seq.is_tuple(),
        other => {
            matches!(other, View::Dict(_) | View::Undefined(_) | View::Object(Object::Range(_)))
        }
    };
    if pending.next().is_some() && !may_be_unused {
        return Err(if template.is_safe() {
            unsupported("an unused value after escaped text and `%`", "leave the value out")
        } else {
            invalid("the format has fewer fields than values")
        });
    }
    value::text_like(template, &out.into_string())
}

/// The value for `%(name)s`.
fn named(values: &Value, rest: &mut &str) -> Result<Value> {
    let View::Dict(dict) = view(values) else {
        return Err(mismatch(values, "cannot fill named fields"));
    };
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    let end = end.ok_or_else(|| invalid("a `%(` in the format is never closed"))?;
    let name = &rest[..end];
    *rest = &rest[end + 1..];
    dict.field(name).ok_or_else(|| invalid(format!("no value is named `{}`", excerpt(name))))
}

fn take_spec(rest: &mut &str, next: &mut dyn FnMut() -> Result<Value>) -> Result<Spec> {
    let flags;
    (flags, *rest) = rest.split_at(rest.bytes().take_while(|flag| b"-+ #0".contains(flag)).count());
    let mut size = |rest: &mut &str| -> Result<i128> {
        if take_one_of(rest, "*").is_none() {
            return Ok(take_number(rest).unwrap_or(0) as i128);
        }
        let given = next()?;
        view(&given).as_int().ok_or_else(|| mismatch(&given, "cannot be a width"))
    };
    let width = size(rest)?;
    let precision = take_one_of(rest, ".").map(|_| size(rest)).transpose()?;
    take_one_of(rest, "hlL");
    let kind = take_one_of(rest, "sradiuoxXeEfFgGc").ok_or_else(|| {
        invalid(
            "a `%` in the format is not followed by a known letter; write `%%` for the sign itself",
        )
    })?;
    let is_left = flags.contains('-') || width < 0;
    let has_zeros = flags.contains('0') && !is_left && !"srac".contains(kind);
    let count = |size: u128| usize::try_from(size).unwrap_or(usize::MAX);
    Ok(Spec {
        fill: has_zeros.then_some('0'),
        align: if is_left { Some('<') } else { has_zeros.then_some('=') },
        sign: ['+', ' '].into_iter().find(|&sign| flags.contains(sign)),
        alternate: flags.contains('#'),
        width: count(width.unsigned_abs()),
        grouping: None,
        precision: precision.map(|digits| count(digits.max(0).unsigned_abs())),
        kind: Some(kind),
    })
}

fn write_field(spec: Spec, value: &Value, escapes: bool, out: &mut Buffer) -> Result<()> {
    let kind = spec.kind.unwrap_or('s');
    let wrong = || mismatch(value, &format!("cannot be formatted with `%{kind}`"));
    let seen = view(value);
    match (kind, seen) {
        ('s', _) if escapes => spec.write_text(&print::escaped(value)?, '>', out),
        ('s', _) => spec.write_text(&print::to_text(value)?, '>', out),
        _ if escapes && ("racoxX".contains(kind) || value.as_str().is_some()) => {
            Err(unsupported(format!("`%{kind}` in escaped text"), "format first, and escape after"))
        }
        ('r', _) => spec.write_text(&print::repr(value)?, '>', out),
        ('a', _) => spec.write_text(&print::ascii(value)?, '>', out),
        ('c', View::Str(text)) if text.chars().take(2).count() == 1 => {
            Spec { precision: None, ..spec }.write_text(text, '>', out)
        }
        ('c', _) => {
            let text = character(seen.as_int().ok_or_else(wrong)?)?;
            Spec { precision: None, ..spec }.write_text(&text, '>', out)
        }
        ('d' | 'i' | 'u', View::Float(number)) => spec.write_integer(value::truncate(number)?, out),
        ('d' | 'i' | 'u' | 'o' | 'x' | 'X', _) => {
            spec.write_integer(seen.as_int().ok_or_else(wrong)?, out)
        }
        _ => spec.write_float(seen.as_float().ok_or_else(wrong)?, out),
    }
}
