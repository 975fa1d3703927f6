//! Filters on numbers, and those that read numbers from text.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, invalid, unsupported};
use crate::limits;
use crate::python::number_format::pay_for_digits;
use crate::python::{self, is_space};
use crate::value::{self, Object, View, arithmetic, huge_integer, mismatch, view};

pub(super) fn abs(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    match (view(value), view(value).as_int()) {
        (View::Float(number), _) => Ok(number.abs().into()),
        (_, Some(whole)) => Ok(value::int(whole.checked_abs().ok_or_else(huge_integer)?)),
        _ => Err(mismatch(value, "has no absolute value")),
    }
}

/// The text of a number without the space around it and the underscores between its digits.
fn bare_digits(text: &str, is_digit: fn(&u8) -> bool) -> Result<Option<String>> {
    limits::charge_parse(text.len())?;
    // Python's number parsers know fewer spaces than `strip()` does.
    let text = text.trim_matches(|c: char| is_space(c) && !matches!(c, '\x1c'..='\x1f'));
    if text.chars().any(|c| !c.is_ascii() && python::is_decimal(c)) {
        return Err(unsupported("reading digits other than 0 to 9", "`replace` them first"));
    }
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(is_digit);
    let is_sound =
        text.match_indices('_').all(|(at, _)| digit_at(at.wrapping_sub(1)) && digit_at(at + 1));
    Ok(is_sound.then(|| text.replace('_', "")))
}

/// Python's `float()`, or `None` where it does not take the value.
fn to_float(value: &Value) -> Result<Option<f64>> {
    match view(value) {
        View::Str(text) => {
            Ok(bare_digits(text, u8::is_ascii_digit)?.and_then(|it| it.parse().ok()))
        }
        View::Undefined(_) | View::Object(Object::Table(_)) => {
            Err(mismatch(value, "is not a number"))
        }
        other => Ok(other.as_float()),
    }
}

/// Python's `int(text, base)`.
fn parse_integer(text: &str, base: i128) -> Result<Option<i128>> {
    let Some(text) = bare_digits(text, u8::is_ascii_alphanumeric)? else { return Ok(None) };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text).to_ascii_lowercase();
    let (radix, digits) = match (base, unsigned.split_at_checked(2)) {
        (0 | 2, Some(("0b", digits))) => (2, digits),
        (0 | 8, Some(("0o", digits))) => (8, digits),
        (0 | 16, Some(("0x", digits))) => (16, digits),
        (0, _) if !unsigned.starts_with('0') => (10, unsigned.as_str()),
        (2..=36, _) => (base as u32, unsigned.as_str()),
        _ => return Ok(None),
    };
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return Ok(None);
    }
    let size = i128::from_str_radix(digits, radix).map_err(|_| huge_integer())?;
    Ok(Some(if text.starts_with('-') { -size } else { size }))
}

pub(super) fn int(value: &Value, arguments: Arguments) -> Result<Value> {
    let [default, base] = arguments.bind(["default", "base"])?;
    let exact = match view(value) {
        View::Str(text) => match base.value.as_ref().map_or(Some(10), |base| view(base).as_int()) {
            Some(base) => parse_integer(text, base)?,
            None => None,
        },
        View::Float(number) if !number.is_nan() => Some(value::truncate(number)?),
        other => other.as_int(),
    };
    let whole = match exact {
        None => {
            to_float(value)?.filter(|number| number.is_finite()).map(value::truncate).transpose()?
        }
        exact => exact,
    };
    Ok(whole.map(value::int).or(default.value).unwrap_or_else(|| 0.into()))
}

pub(super) fn float(value: &Value, arguments: Arguments) -> Result<Value> {
    let [default] = arguments.bind(["default"])?;
    Ok(to_float(value)?.map(Value::from).or(default.value).unwrap_or_else(|| 0.0.into()))
}

pub(super) fn round(value: &Value, arguments: Arguments) -> Result<Value> {
    let [precision, method] = arguments.bind(["precision", "method"])?;
    let number = view(value).as_float().ok_or_else(|| mismatch(value, "cannot be rounded"))?;
    let towards = match method.text_or("common")? {
        "common" if precision.value.as_ref().is_some_and(Value::is_none) => {
            return to_whole(value, f64::round_ties_even);
        }
        "common" => {
            return match view(value).as_int() {
                Some(whole) => round_integer(whole, precision.int_or(0)?).map(value::int),
                None => round_float(number, precision.int_or(0)?).map(Value::from),
            };
        }
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        _ => return Err(invalid("the method of `round` is \"common\", \"ceil\" or \"floor\"")),
    };
    let scale = arithmetic::apply(&10.into(), "**", &precision.value.unwrap_or_else(|| 0.into()))?;
    let scaled = to_whole(&arithmetic::apply(value, "*", &scale)?, towards)?;
    arithmetic::apply(&scaled, "/", &scale)
}

fn to_whole(number: &Value, round: fn(f64) -> f64) -> Result<Value> {
    match view(number) {
        View::Float(number) => value::truncate(round(number)).map(value::int),
        other => Ok(value::int(other.as_int().unwrap_or_default())),
    }
}

/// Halves go to the even neighbour.
fn round_integer(whole: i128, precision: i64) -> Result<i128> {
    let zeros = u32::try_from(precision.min(0).unsigned_abs()).ok();
    let Some(unit) = zeros.and_then(|zeros| 10_i128.checked_pow(zeros)) else { return Ok(0) };
    let (units, rest) = (whole.div_euclid(unit), whole.rem_euclid(unit));
    let goes_up = rest > unit - rest || (rest == unit - rest && units % 2 != 0);
    Ok((units + i128::from(goes_up)).checked_mul(unit).ok_or_else(huge_integer)?)
}

/// Rounds the exact decimal value, so that 2.675, which is really a little less, gives 2.67.
fn round_float(number: f64, precision: i64) -> Result<f64> {
    if !number.is_finite() {
        return Ok(number);
    }
    if let Ok(decimals) = usize::try_from(precision.min(330)) {
        pay_for_digits(number, decimals)?;
        return Ok(format!("{number:.decimals$}").parse().unwrap_or(number));
    }
    // One more digit, 1 if there is any fraction, tells a true half from what is above it.
    let size = value::truncate(number.abs())?.checked_mul(10).ok_or_else(huge_integer)?;
    let rounded =
        round_integer(size + i128::from(number.fract() != 0.0), precision.saturating_sub(1))?;
    Ok(((rounded / 10) as f64).copysign(number))
}

pub(super) fn filesizeformat(value: &Value, arguments: Arguments) -> Result<Value> {
    let [binary] = arguments.bind(["binary"])?;
    let size = to_float(value)?.ok_or_else(|| mismatch(value, "is not a number of bytes"))?;
    let (base, prefixes, suffix) = match binary.flag_or(false)? {
        true => (1024_u128, "KMGTPEZY", "iB"),
        false => (1000, "kMGTPEZY", "B"),
    };
    if size == 1.0 {
        return Ok("1 Byte".into());
    }
    if size < base as f64 {
        return Ok(format!("{} Bytes", value::truncate(size)?).into());
    }
    let power =
        (1..8).find(|&power| size.is_finite() && (size as u128) < base.pow(power + 1)).unwrap_or(8);
    let scaled = base as f64 * size / base.pow(power + 1) as f64;
    pay_for_digits(scaled, 1)?;
    let number = format!("{scaled:.1}").to_ascii_lowercase();
    Ok(format!("{number} {}{suffix}", &prefixes[power as usize - 1..][..1]).into())
}
