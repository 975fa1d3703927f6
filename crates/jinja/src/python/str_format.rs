//! Python's `str.format`.

use minijinja::Value;

use super::number_format::{Spec, character, take_number, take_one_of};
use crate::arguments::Arguments;
use crate::error::{Result, excerpt, invalid, unsupported};
use crate::limits::{self, Buffer};
use crate::value::{self, Object, View, access, mismatch, print, view};

pub(crate) fn format(template: &Value, arguments: &Arguments) -> Result<Value> {
    let mut fields =
        Fields { arguments, escapes: template.is_safe(), numbering: Numbering::Unknown };
    value::text_like(template, &fields.fill(template.as_str().unwrap_or_default(), 0)?)
}

struct Fields<'a> {
    arguments: &'a Arguments,
    escapes: bool,
    numbering: Numbering,
}

#[derive(Clone, Copy)]
enum Numbering {
    Unknown,
    Automatic { next: usize },
    Manual,
}

fn malformed() -> minijinja::Error {
    invalid("the format is malformed; write `{{` and `}}` for the braces themselves")
}

impl Fields<'_> {
    /// `depth` counts the fields around this text, as in `{:{width}}`.
    fn fill(&mut self, mut rest: &str, depth: usize) -> Result<String> {
        limits::charge_parse(rest.len())?;
        let mut out = Buffer::default();
        while let Some(start) = rest.find(['{', '}']) {
            out.push(&rest[..start])?;
            let brace = &rest[start..=start];
            rest = &rest[start + 1..];
            if take_one_of(&mut rest, brace).is_some() {
                out.push(brace)?;
            } else if brace == "}" || depth > 1 {
                return Err(malformed());
            } else {
                self.field(&mut rest, depth, &mut out)?;
            }
        }
        out.push(rest)?;
        Ok(out.into_string())
    }

    fn field(&mut self, rest: &mut &str, depth: usize, out: &mut Buffer) -> Result<()> {
        limits::charge_steps(8 + self.arguments.keywords.len())?;
        let mut value = self.argument(take_name(rest)?)?;
        while let Some(opener) = take_one_of(rest, ".[") {
            value = part(&value, opener, rest)?;
        }
        if take_one_of(rest, "!").is_some() {
            value = match take_one_of(rest, "sra").ok_or_else(malformed)? {
                's' => value::text(&print::to_text(&value)?)?,
                'r' => print::repr(&value)?.into(),
                _ => print::ascii(&value)?.into(),
            };
        }
        let mut spec = String::new();
        if take_one_of(rest, ":}").ok_or_else(malformed)? == ':' {
            let mut open = 1;
            let end = rest.find(|c| {
                open += i32::from(c == '{') - i32::from(c == '}');
                open == 0
            });
            let end = end.ok_or_else(malformed)?;
            spec = self.fill(&rest[..end], depth + 1)?;
            *rest = &rest[end + 1..];
        }
        match (self.escapes, spec.is_empty()) {
            (false, true) => out.push(&print::to_text(&value)?),
            (false, false) => write_field(&value, &spec, out),
            (true, true) => out.push(&print::escaped(&value)?),
            (true, false) => {
                Err(unsupported("a `:` field in escaped text", "escape after formatting"))
            }
        }
    }

    fn argument(&mut self, name: &str) -> Result<Value> {
        let index = match (self.numbering, name.is_empty()) {
            _ if !name.bytes().all(|byte| byte.is_ascii_digit()) => {
                let found = self.arguments.keywords.iter().find(|(given, _)| **given == *name);
                let missing = || invalid(format!("no value is named `{}`", excerpt(name)));
                return found.map(|(_, value)| value.clone()).ok_or_else(missing);
            }
            (Numbering::Unknown, true) => 0,
            (Numbering::Automatic { next }, true) => next,
            (Numbering::Unknown | Numbering::Manual, false) => name.parse().unwrap_or(usize::MAX),
            _ => return Err(invalid("a format cannot mix `{}` with numbered fields")),
        };
        self.numbering = if name.is_empty() {
            Numbering::Automatic { next: index + 1 }
        } else {
            Numbering::Manual
        };
        let found = self.arguments.positional.get(index).cloned();
        found.ok_or_else(|| invalid("the format has more fields than values"))
    }
}

fn take_name<'a>(rest: &mut &'a str) -> Result<&'a str> {
    let name;
    (name, *rest) = rest.split_at(rest.find(['.', '[', '!', ':', '{', '}']).ok_or_else(malformed)?);
    Ok(name)
}

/// `.name` or `[key]`. Unlike in a template, neither stands in for the other.
fn part(owner: &Value, opener: char, rest: &mut &str) -> Result<Value> {
    limits::charge_steps(4)?;
    let name;
    let found = if opener == '.' {
        name = take_name(rest)?;
        access::python_attribute(owner, name)?
    } else {
        (name, *rest) =
            rest.split_once(']').filter(|(key, _)| !key.is_empty()).ok_or_else(malformed)?;
        let index = name.parse::<u64>().ok().filter(|_| !name.starts_with('+'));
        match (view(owner), index) {
            (_, Some(index)) => access::item(owner, &index.into())?,
            (View::Dict(dict), None) => dict.field(name),
            (View::Object(Object::Table(_)), None) => access::item(owner, &name.into())?,
            _ => None,
        }
    };
    found.ok_or_else(|| mismatch(owner, &format!("has no `{}` to format", excerpt(name))))
}

fn write_field(value: &Value, written: &str, out: &mut Buffer) -> Result<()> {
    let wrong = || mismatch(value, &format!("cannot take the format `{}`", excerpt(written)));
    let seen = view(value);
    if matches!(seen, View::Object(Object::Moment(_))) {
        return Err(unsupported("formatting a date or time", "format its fields, such as `year`"));
    }
    let spec = parse_spec(written, seen.as_float().is_some())?.ok_or_else(wrong)?;
    let is_bare = spec.sign.is_none() && !spec.alternate && spec.grouping.is_none();
    match (seen, seen.as_int(), spec.kind) {
        (View::Str(text), _, None | Some('s')) if is_bare && spec.align != Some('=') => {
            spec.write_text(text, '<', out)
        }
        (_, Some(_), None | Some('b' | 'c' | 'd' | 'n' | 'o' | 'x' | 'X'))
            if spec.precision.is_some() =>
        {
            Err(wrong())
        }
        (_, _, Some('n')) if spec.grouping.is_some() => Err(wrong()),
        (_, Some(code), Some('c')) if is_bare => spec.write_text(&character(code)?, '>', out),
        (_, Some(whole), None | Some('d' | 'n')) => spec.write_integer(whole, out),
        (_, Some(whole), Some('b' | 'o' | 'x' | 'X')) if spec.grouping != Some(',') => {
            spec.write_integer(whole, out)
        }
        (_, _, None | Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%')) => {
            spec.write_float(seen.as_float().ok_or_else(wrong)?, out)
        }
        _ => Err(wrong()),
    }
}

/// `None` if it is no format specification.
fn parse_spec(written: &str, is_number: bool) -> Result<Option<Spec>> {
    let mut spec = Spec::default();
    let mut chars = written.chars();
    let first = chars.next();
    spec.fill = first.filter(|_| chars.as_str().starts_with(['<', '>', '^', '=']));
    let rest = &mut if spec.fill.is_some() { chars.as_str() } else { written };
    spec.align = take_one_of(rest, "<>^=");
    spec.sign = take_one_of(rest, "+- ");
    if rest.starts_with('z') {
        return Err(unsupported("`z` in a format", "add 0.0 to the rounded number"));
    }
    spec.alternate = take_one_of(rest, "#").is_some();
    if spec.fill.is_none() && take_one_of(rest, "0").is_some() {
        spec.fill = Some('0');
        spec.align = spec.align.or(is_number.then_some('='));
    }
    spec.width = take_number(rest).unwrap_or(0);
    spec.grouping = take_one_of(rest, ",_");
    if take_one_of(rest, ".").is_some() {
        let Some(precision) = take_number(rest) else { return Ok(None) };
        spec.precision = Some(precision);
    }
    spec.kind = take_one_of(rest, "bcdeEfFgGnosxX%");
    Ok(rest.is_empty().then_some(spec))
}
