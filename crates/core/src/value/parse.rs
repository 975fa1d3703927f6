//! TOML text to nodes.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::mistakes;
use super::moment::Moment;
use super::node::{Node, Table, Value};
use super::origin::Origin;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::files::limits::{self, TOML_DEPTH, TOML_TOKENS};
use crate::source::Place;

/// Parses the document of `file`. Each value gets that origin, and its own span if `file` has one.
pub fn parse(file: &Origin) -> Result<Table> {
    let document = &file.document;
    let text = &*document.text;
    if text.len() > TOML_TOKENS && toml_parser::Source::new(text).lex().nth(TOML_TOKENS).is_some() {
        return Err(limits::exceeded("the file", format_args!("{TOML_TOKENS} TOML tokens"))
            .at(Place::whole(document))
            .with_help("move long data to a file that a value names"));
    }
    let parsed = DeTable::parse(text).map_err(|error| mistakes::explain(document, &error))?;
    mistakes::refuse_new_escapes(document)?;
    Ok(Converter { file }.table(parsed.into_inner(), 0)?.0)
}

struct Converter<'a> {
    file: &'a Origin,
}

impl Converter<'_> {
    /// The table, and the offset at which any of its keys was first mentioned.
    fn table(&self, parsed: DeTable<'_>, depth: usize) -> Result<(Table, usize)> {
        let mut entries = Vec::with_capacity(parsed.len());
        for (key, value) in parsed {
            let (node, first_mention) = self.node(value, key.span(), depth + 1)?;
            entries.push((first_mention, key.into_inner().into_owned(), node));
        }
        // The parser's `preserve_order` would move `a` back when `[a]` follows `[a.b]`, and takes
        // quadratic time to do it.
        entries.sort_by_key(|(first_mention, ..)| *first_mention);
        let first_mention = entries.first().map_or(usize::MAX, |(offset, ..)| *offset);
        Ok((entries.into_iter().map(|(_, key, node)| (key, node)).collect(), first_mention))
    }

    fn node(
        &self,
        parsed: Spanned<DeValue<'_>>,
        span: Range<usize>,
        depth: usize,
    ) -> Result<(Node, usize)> {
        let here = || Place::spanning(&self.file.document, span.clone());
        if depth > TOML_DEPTH {
            return Err(mistakes::too_deep().at(here()));
        }
        let out_of_range = || {
            Diagnostic::new(Code::TomlSyntax, "the number does not fit in 64 bits")
                .at(here())
                .with_help("put it in quotes if it is an identifier")
        };
        let mut first_mention = span.start;
        let value = match parsed.into_inner() {
            DeValue::String(text) => Value::String(text.into_owned()),
            DeValue::Integer(number) => Value::Integer(
                i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| out_of_range())?,
            ),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|_| out_of_range())?)
            }
            DeValue::Boolean(flag) => Value::Boolean(flag),
            DeValue::Datetime(moment) => Value::Moment(Moment(moment)),
            DeValue::Array(items) => {
                let item = |item: Spanned<DeValue<'_>>| {
                    let span = item.span();
                    Ok(self.node(item, span, depth + 1)?.0)
                };
                Value::List(items.into_iter().map(item).collect::<Result<_>>()?)
            }
            DeValue::Table(inner) => {
                let (table, first_inner) = self.table(inner, depth)?;
                first_mention = first_mention.min(first_inner);
                Value::Table(table)
            }
        };
        let origin = Origin { span: self.file.span.as_ref().map(|_| span), ..self.file.clone() };
        Ok((Node::new(value, origin), first_mention))
    }
}
