//! The layout of one field, as `%` and `str.format` share it.

use super::{float_repr, with_python_exponent};
use crate::error::{Result, invalid, unsupported};
use crate::limits::{self, Buffer};

/// Far more digits than a float has.
const MOST_DECIMALS: usize = 1_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    /// One of `<>^=`.
    pub align: Option<char>,
    /// One of `+`, `-` and space.
    pub sign: Option<char>,
    pub alternate: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the digits that start `rest`. A number too large for memory saturates.
pub(super) fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// Takes the first character of `rest` if it is one of `choices`.
pub(super) fn take_one_of(rest: &mut &str, choices: &str) -> Option<char> {
    let c = rest.chars().next().filter(|&c| choices.contains(c))?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

pub(super) fn character(code: i128) -> Result<String> {
    match u32::try_from(code) {
        Ok(0xd800..=0xdfff) => Err(unsupported("half a surrogate pair", "give the whole code")),
        code => code
            .ok()
            .and_then(char::from_u32)
            .map(String::from)
            .ok_or_else(|| invalid("no character has this code")),
    }
}

impl Spec {
    fn pad(&self, head: &str, body: &str, default_align: char, out: &mut Buffer) -> Result<()> {
        let lacking = self.width.saturating_sub(head.len() + body.chars().count());
        let (before, between) = match self.align.unwrap_or(default_align) {
            '<' => (0, 0),
            '>' => (lacking, 0),
            '^' => (lacking / 2, 0),
            _ => (0, lacking),
        };
        let fill = self.fill.unwrap_or(' ').to_string();
        out.repeat(&fill, before)?;
        out.push(head)?;
        out.repeat(&fill, between)?;
        out.push(body)?;
        out.repeat(&fill, lacking - before - between)
    }

    pub fn write_text(&self, text: &str, default_align: char, out: &mut Buffer) -> Result<()> {
        limits::charge_scan(text.len())?;
        let kept = self.precision.map_or(text, |most| crate::value::access::chars(text, 0, most));
        self.pad("", kept, default_align, out)
    }

    /// Here the precision is the least number of digits.
    pub fn write_integer(&self, whole: i128, out: &mut Buffer) -> Result<()> {
        let size = whole.unsigned_abs();
        let (prefix, digits, group) = match self.kind {
            Some('b') => ("0b", format!("{size:b}"), 4),
            Some('o') => ("0o", format!("{size:o}"), 4),
            Some('x') => ("0x", format!("{size:x}"), 4),
            Some('X') => ("0X", format!("{size:X}"), 4),
            _ => ("", size.to_string(), 3),
        };
        let mut padded = Buffer::default();
        padded.repeat("0", self.precision.unwrap_or(0).saturating_sub(digits.len()))?;
        padded.push(&digits)?;
        let head = [self.sign_text(whole < 0), if self.alternate { prefix } else { "" }].concat();
        self.write_number(&head, &padded.into_string(), "", group, out)
    }

    pub fn write_float(&self, number: f64, out: &mut Buffer) -> Result<()> {
        let precision = self.precision.unwrap_or(6);
        if precision > MOST_DECIMALS {
            let message = format!("a format passes the limit of {MOST_DECIMALS} decimals");
            return Err(limits::exceeded(message, "ask for fewer").into());
        }
        let size = if self.kind == Some('%') { number.abs() * 100.0 } else { number.abs() };
        pay_for_digits(size, precision)?;
        let mut text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if !size.is_finite() => float_repr(size),
            Some('f' | '%') => format!("{size:.precision$}"),
            Some('e') => with_python_exponent(format!("{size:.precision$e}")),
            None if self.precision.is_none() => float_repr(size),
            _ => self.general(size, precision.max(1)),
        };
        if self.alternate && size.is_finite() && !text.contains('.') {
            text.insert(text.find('e').unwrap_or(text.len()), '.');
        }
        match self.kind {
            Some('%') => text.push('%'),
            Some('E' | 'F' | 'G') => text.make_ascii_uppercase(),
            _ => {}
        }
        let (digits, tail) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let head = self.sign_text(number.is_sign_negative() && !number.is_nan());
        self.write_number(head, digits, tail, 3, out)
    }

    /// The kind `g`: so many significant digits, with an exponent if the number needs one.
    fn general(&self, size: f64, significant: usize) -> String {
        let scientific = format!("{size:.*e}", significant - 1);
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
        let exponent: i64 = exponent.parse().unwrap_or(0);
        let decimals = significant as i64 - 1 - exponent;
        let trim = |digits: &str| match digits.contains('.') && !self.alternate {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits.to_owned(),
        };
        // Without a kind, a plain number must have room for its `.0`.
        if exponent < -4 || decimals < i64::from(self.kind.is_none()) {
            return format!("{}e{exponent:+03}", trim(mantissa));
        }
        let plain = trim(&format!("{size:.*}", decimals as usize));
        if self.kind.is_none() && !plain.contains('.') { plain + ".0" } else { plain }
    }

    fn sign_text(&self, is_negative: bool) -> &'static str {
        match self.sign {
            _ if is_negative => "-",
            Some('+') => "+",
            Some(' ') => " ",
            _ => "",
        }
    }

    fn write_number(
        &self,
        head: &str,
        digits: &str,
        tail: &str,
        group: usize,
        out: &mut Buffer,
    ) -> Result<()> {
        let Some(separator) = self.grouping.filter(|_| !digits.is_empty()) else {
            return self.pad(head, &[digits, tail].concat(), '>', out);
        };
        // Zeros that fill the width are grouped too.
        let fills = (self.fill, self.align) == (Some('0'), Some('='));
        let room = if fills { self.width.saturating_sub(head.len() + tail.len()) } else { 0 };
        limits::charge_parse(room)?;
        let count = digits.len().max(room - room.saturating_sub(1) / (group + 1));
        let mut body = String::new();
        for (index, digit) in
            std::iter::repeat_n('0', count - digits.len()).chain(digits.chars()).enumerate()
        {
            if index > 0 && (count - index).is_multiple_of(group) {
                body.push(separator);
            }
            body.push(digit);
        }
        self.pad(head, &(body + tail), '>', out)
    }
}

/// Exact decimal digits take big-number arithmetic, the more so the further the exponent is from 0.
pub(crate) fn pay_for_digits(number: f64, decimals: usize) -> Result<()> {
    let magnitude = if number == 0.0 { 0 } else { number.abs().log10().abs().min(330.0) as usize };
    limits::charge_steps(8 + (decimals + magnitude) * (1 + magnitude / 64))
}
