//! `tojson`: Python's spacing and numbers, sorted keys, and nothing but ASCII that is safe in HTML.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::Result;
use crate::limits::{self, Buffer};
use crate::value::{self, View, compare, mismatch, print, view};

pub(super) fn tojson(value: &Value, arguments: Arguments) -> Result<Value> {
    let [indent] = arguments.bind(["indent"])?;
    let indent = indent.optional().map(|_| super::text::indentation(&indent, 0)).transpose()?;
    let mut writer = Writer { out: Buffer::default(), indent, level: 0 };
    writer.value(value)?;
    value::markup(writer.out.into_string())
}

struct Writer {
    out: Buffer,
    indent: Option<String>,
    level: usize,
}

impl Writer {
    fn value(&mut self, value: &Value) -> Result<()> {
        limits::charge_steps(1)?;
        match view(value) {
            View::Str(text) => self.string(text),
            View::Seq(seq) => self.container(["[", "]"], &seq.items(), Self::value),
            View::Dict(dict) => {
                limits::charge_steps(2 * dict.len())?;
                let mut pairs: Vec<_> = dict.pairs().collect();
                compare::sort(&mut pairs, false)?;
                self.container(["{", "}"], &pairs, |this, (key, value)| {
                    match key.as_str() {
                        Some(text) => this.string(text)?,
                        None => this.string(&scalar(key)?)?,
                    }
                    this.out.push(": ")?;
                    this.value(value)
                })
            }
            _ => self.out.push(&scalar(value)?),
        }
    }

    fn container<T>(
        &mut self,
        [opener, closer]: [&str; 2],
        entries: &[T],
        write: impl Fn(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(opener)?;
        self.level += 1;
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 {
                self.out.push(if self.indent.is_some() { "," } else { ", " })?;
            }
            self.new_line()?;
            limits::descend(|| write(self, entry))?;
        }
        self.level -= 1;
        if !entries.is_empty() {
            self.new_line()?;
        }
        self.out.push(closer)
    }

    fn new_line(&mut self) -> Result<()> {
        let Some(indent) = &self.indent else { return Ok(()) };
        self.out.push("\n")?;
        for c in std::iter::repeat_n(indent, self.level).flat_map(|indent| indent.chars()) {
            if is_html(c) { escape(c, &mut self.out)? } else { self.out.push_char(c)? }
        }
        Ok(())
    }

    fn string(&mut self, text: &str) -> Result<()> {
        let out = &mut self.out;
        out.push("\"")?;
        for c in text.chars() {
            match c {
                '"' => out.push("\\\"")?,
                '\\' => out.push("\\\\")?,
                '\n' => out.push("\\n")?,
                '\r' => out.push("\\r")?,
                '\t' => out.push("\\t")?,
                '\x08' => out.push("\\b")?,
                '\x0c' => out.push("\\f")?,
                ' '..='~' if !is_html(c) => out.push_char(c)?,
                _ => escape(c, out)?,
            }
        }
        out.push("\"")
    }
}

fn is_html(c: char) -> bool {
    matches!(c, '<' | '>' | '&' | '\'')
}

fn escape(c: char, out: &mut Buffer) -> Result<()> {
    limits::charge_steps(1)?;
    c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| out.push(&format!("\\u{unit:04x}")))
}

fn scalar(value: &Value) -> Result<String> {
    match view(value) {
        View::None => Ok("null".to_owned()),
        View::Bool(flag) => Ok(flag.to_string()),
        View::Int(_) => print::repr(value),
        View::Float(_) => Ok(print::repr(value)?.replace("nan", "NaN").replace("inf", "Infinity")),
        _ => Err(mismatch(value, "cannot be written as JSON")),
    }
}
