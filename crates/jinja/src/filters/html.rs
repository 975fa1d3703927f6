//! Filters for HTML and URLs.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, excerpt, invalid, unsupported};
use crate::limits::{self, Buffer};
use crate::python::is_space;
use crate::value::{self, Object, View, iterate, mismatch, print, view};

pub(super) fn escape(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    value::markup(print::escaped(value)?.into_owned())
}

pub(super) fn forceescape(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    value::markup(print::escape_html(&print::to_text(value)?)?)
}

pub(super) fn safe(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    value::markup(print::to_text(value)?.into_owned())
}

pub(super) fn xmlattr(value: &Value, arguments: Arguments) -> Result<Value> {
    let [autospace] = arguments.bind(["autospace"])?;
    let View::Dict(dict) = view(value) else {
        return Err(mismatch(value, "cannot go to `xmlattr`"));
    };
    limits::charge_steps(dict.len())?;
    let mut out = Buffer::default();
    let mut space = if autospace.flag_or(true)? { " " } else { "" };
    for (key, value) in
        dict.pairs().filter(|(_, value)| !value.is_none() && !value::is_undefined(value))
    {
        let name = key.as_str().ok_or_else(|| mismatch(&key, "cannot name an XML attribute"))?;
        if name.contains([' ', '\t', '\n', '\x0b', '\x0c', '\r', '/', '>', '=']) {
            return Err(invalid(format!("`{}` cannot name an XML attribute", excerpt(name))));
        }
        for part in [space, &print::escaped(&key)?, "=\"", &print::escaped(&value)?, "\""] {
            out.push(part)?;
        }
        space = " ";
    }
    Ok(out.into())
}

pub(super) fn striptags(value: &Value, arguments: Arguments) -> Result<Value> {
    arguments.none()?;
    let mut text = print::to_text(value)?.into_owned();
    limits::charge_parse(text.len())?;
    // Taking one comment out can join the halves of another's opener.
    while let Some(start) = text.find("<!--")
        && let Some(length) = text[start..].find("-->")
    {
        limits::charge_bytes(text.len())?;
        text.replace_range(start..start + length + 3, "");
    }
    let (mut bare, mut rest) = (String::new(), text.as_str());
    while let Some((before, tag)) = rest.split_once('<')
        && let Some((_, after)) = tag.split_once('>')
    {
        bare.push_str(before);
        rest = after;
    }
    bare.push_str(rest);
    let mut out = Buffer::default();
    for (index, word) in bare.split(is_space).filter(|word| !word.is_empty()).enumerate() {
        out.push(if index == 0 { "" } else { " " })?;
        unescape(word, &mut out)?;
    }
    Ok(out.into())
}

/// The references that prose is likely to have. HTML has two thousand.
const NAMED_CHARACTERS: &str = "amp & lt < gt > quot \" apos ' nbsp \u{a0} copy © reg ® trade ™ \
    mdash — ndash – hellip … laquo « raquo » lsquo ‘ rsquo ’ ldquo “ rdquo ” middot · bull • \
    times × deg ° euro € larr ← rarr →";

fn unescape(word: &str, out: &mut Buffer) -> Result<()> {
    let mut parts = word.split('&');
    out.push(parts.next().unwrap_or_default())?;
    for part in parts {
        limits::charge_steps(8)?;
        // No reference has a name of one letter, so `R&D` is plain text.
        let name_length = part.bytes().take_while(u8::is_ascii_alphanumeric).count();
        if name_length < 2 && !part.starts_with('#') {
            out.push("&").and(out.push(part))?;
            continue;
        }
        let known = part.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let Some((c, rest)) = known else {
            let what = format!("reading `&{}` as HTML", excerpt(part));
            return Err(unsupported(what, "write the character itself, or `&amp;` for the sign"));
        };
        out.push_char(c).and(out.push(rest))?;
    }
    Ok(())
}

fn character(name: &str) -> Option<char> {
    let Some(number) = name.strip_prefix('#').filter(|number| !number.contains('+')) else {
        let mut table = NAMED_CHARACTERS.split(' ');
        table.find(|entry| entry.len() > 1 && *entry == name && name.is_ascii())?;
        return table.next()?.chars().next();
    };
    let code = match number.strip_prefix(['x', 'X']) {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => number.parse(),
    };
    // HTML gives other meanings to controls and to codes that are no characters.
    char::from_u32(code.ok()?)
        .filter(|&c| crate::python::is_printable(c) || matches!(c, '\t' | '\n' | '\u{a0}'))
}

pub(super) fn urlencode(value: &Value, arguments: Arguments) -> Result<Value> {
    use Object::{DictView, Generator, Loop, Range};
    arguments.none()?;
    let mut out = Buffer::default();
    let pairs = match view(value) {
        View::Dict(_) => super::sequences::items(value, Arguments::default())?,
        View::Seq(_)
        | View::Undefined(_)
        | View::Object(DictView(..) | Generator(_) | Loop(_) | Range(_)) => value.clone(),
        _ => return percent_encode(value, false, &mut out).map(|()| out.into()),
    };
    for (index, pair) in iterate::items(&pairs)?.enumerate() {
        let pair = iterate::unpack(&pair?, 2)?;
        out.push(if index == 0 { "" } else { "&" })?;
        percent_encode(&pair[0], true, &mut out)?;
        out.push("=")?;
        percent_encode(&pair[1], true, &mut out)?;
    }
    Ok(out.into())
}

fn percent_encode(value: &Value, in_query: bool, out: &mut Buffer) -> Result<()> {
    print::to_text(value)?.bytes().try_for_each(|byte| match byte {
        b' ' if in_query => out.push("+"),
        b'/' if !in_query => out.push("/"),
        _ if byte.is_ascii_alphanumeric() || b"_.-~".contains(&byte) => out.push_char(byte.into()),
        _ => limits::charge_steps(1).and(out.push(&format!("%{byte:02X}"))),
    })
}
