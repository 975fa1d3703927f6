//! Python's arithmetic operators, on numbers, strings and lists.

use minijinja::Value;

use super::{View, huge_integer, int, mismatch, mismatched_pair, print, view};
use crate::error::{Result, invalid, unsupported};
use crate::limits;

/// Integers up to this convert to floats without rounding.
const EXACT_IN_FLOAT: u128 = 1 << 53;

/// Applies an arithmetic operator, given as it is written.
pub(crate) fn apply(left: &Value, operator: &str, right: &Value) -> Result<Value> {
    let (a, b) = (view(left), view(right));
    if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
        return integers(a, operator, b);
    }
    if let (Some(a), Some(b)) = (a.as_float(), b.as_float()) {
        return floats(a, operator, b).map(Value::from);
    }
    match (a, operator, b) {
        (View::Str(_), "+", View::Str(_)) if left.is_safe() || right.is_safe() => {
            super::markup([print::escaped(left)?, print::escaped(right)?].concat())
        }
        (View::Str(a), "+", View::Str(b)) => {
            limits::charge_text(a.len() + b.len()).map(|()| Value::from([a, b].concat()))
        }
        (View::Seq(a), "+", View::Seq(b)) if a.is_tuple() == b.is_tuple() => {
            a.with_items([&a.items()[..], &b.items()[..]].concat())
        }
        (View::Str(_), "%", _) => crate::python::printf::format(left, right),
        (View::Str(_) | View::Seq(_), "*", View::Int(_) | View::Bool(_)) => repeat(left, b),
        (View::Int(_) | View::Bool(_), "*", View::Str(_) | View::Seq(_)) => repeat(right, a),
        _ => Err(mismatched_pair(left, operator, right)),
    }
}

pub(crate) fn negate(value: &Value) -> Result<Value> {
    match view(value) {
        View::Float(number) => Ok(Value::from(-number)),
        other => match other.as_int() {
            Some(whole) => integers(0, "-", whole),
            None => Err(mismatch(value, "cannot take a sign")),
        },
    }
}

fn repeat(value: &Value, times: View<'_>) -> Result<Value> {
    let times = i64::try_from(times.as_int().unwrap_or(0));
    let times = times.map_err(|_| invalid("the count for `*` is too large"))?;
    let times = usize::try_from(times.max(0)).unwrap_or(usize::MAX);
    if let View::Seq(seq) = view(value) {
        let items = seq.items();
        let length = items.len().saturating_mul(times);
        limits::charge_steps(length)?;
        return seq.with_items(items.iter().cycle().take(length).cloned().collect());
    }
    let text = value.as_str().unwrap_or_default();
    limits::check_text(text.len().saturating_mul(times))?;
    super::text_like(value, &text.repeat(times))
}

fn division_by_zero() -> minijinja::Error {
    invalid("division by zero")
}

fn integers(a: i128, operator: &str, b: i128) -> Result<Value> {
    // Python rounds quotients down, so a remainder has the sign of the divisor.
    let rounds_down = || a.checked_rem(b).is_some_and(|rest| rest != 0) && (a < 0) != (b < 0);
    let result = match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "**" if b < 0 => return floats(a as f64, operator, b as f64).map(Value::from),
        "**" => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
        _ if b == 0 => return Err(division_by_zero()),
        "/" if a.unsigned_abs().max(b.unsigned_abs()) > EXACT_IN_FLOAT => {
            return Err(unsupported(
                "`/` on integers beyond 53 bits",
                "use `//`, or `float` first",
            ));
        }
        "/" => return Ok(Value::from(a as f64 / b as f64)),
        "//" => a.checked_div(b).map(|quotient| quotient - i128::from(rounds_down())),
        _ => a.checked_rem(b).map(|rest| if rounds_down() { rest + b } else { rest }),
    };
    result.map(int).ok_or_else(|| huge_integer().into())
}

fn floats(a: f64, operator: &str, b: f64) -> Result<f64> {
    match operator {
        "+" => Ok(a + b),
        "-" => Ok(a - b),
        "*" => Ok(a * b),
        "**" => power(a, b),
        _ if b == 0.0 => Err(division_by_zero()),
        "/" => Ok(a / b),
        _ => {
            // The remainder of floats far apart in size takes a long division.
            limits::charge_steps(if (a / b).abs() < 1e20 { 1 } else { 128 })?;
            let rest = a % b;
            let crosses_zero = rest != 0.0 && (rest < 0.0) != (b < 0.0);
            let result = match operator {
                "%" if rest == 0.0 => 0.0_f64.copysign(b),
                "%" if crosses_zero => rest + b,
                "%" => rest,
                _ => {
                    let nearly_whole = (a - rest) / b - f64::from(u8::from(crosses_zero));
                    let whole = nearly_whole.floor();
                    let whole = if nearly_whole - whole > 0.5 { whole + 1.0 } else { whole };
                    if whole == 0.0 { whole.copysign(a / b) } else { whole }
                }
            };
            Ok(result)
        }
    }
}

fn power(base: f64, exponent: f64) -> Result<f64> {
    let result = base.powf(exponent);
    if result.is_finite() || !base.is_finite() || !exponent.is_finite() {
        Ok(result)
    } else if result.is_nan() {
        Err(unsupported("a complex number", "take the root of `abs` of the number"))
    } else if base == 0.0 {
        Err(division_by_zero())
    } else {
        Err(invalid("the result of `**` is too large"))
    }
}
