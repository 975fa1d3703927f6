//! Reads values into types with serde, so that a mistake gets its line and the next step.
//!
//! [`toml::Spanned`] gives the span of a key or of a list item. One value may stand for a list of
//! one. A custom serde error names the form that was wanted, such as "text that is not blank".

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, Visitor};
use serde_spanned::de::{SpannedDeserializer, is_spanned};

use super::node::{Node, Value};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::suggest::{closest, did_you_mean};
use crate::source::text::{is_blank, shorten};

/// Reads a whole file's values as a `T`. Mistakes get this `code`.
pub fn deserialize<'a, T: Deserialize<'a>>(file: &'a Node, code: Code) -> Result<T> {
    let reader = Reader { key: "the file", node: file, code };
    T::deserialize(reader).map_err(|mistake| reader.explain(mistake))
}

/// A string that is not blank.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Text(pub String);

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        if is_blank(&text) { Err("text that is not blank") } else { Ok(Self(text)) }
    }
}

/// One string, or a list of them.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Texts(pub Vec<toml::Spanned<Text>>);

#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
enum Mistake {
    WrongForm(String),
    UnknownKey(String, &'static [&'static str]),
    MissingKey(&'static str),
    Explained(Diagnostic),
}

impl de::Error for Mistake {
    fn custom<Form: fmt::Display>(wanted: Form) -> Self {
        Self::WrongForm(wanted.to_string())
    }

    fn invalid_type(_: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        Self::custom(wanted)
    }

    fn invalid_value(_: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        Self::custom(wanted)
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey(key.to_owned(), known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::MissingKey(key)
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    key: &'a str,
    node: &'a Node,
    code: Code,
}

impl<'a> Reader<'a> {
    fn explain(self, mistake: Mistake) -> Diagnostic {
        let (at, message, help) = match mistake {
            Mistake::Explained(fault) => return fault,
            Mistake::WrongForm(form) => {
                let given = shorten(&self.node.value.brief(), 60);
                (self.node, format!("`{}` must be {form}", self.key), format!("replace {given}"))
            }
            Mistake::UnknownKey(key, known) => (
                self.node.field(&key).unwrap_or(self.node),
                format!("unknown key `{key}`"),
                closest(&key, known.iter().copied()).map_or_else(
                    || format!("the keys here are {}", known.join(", ")),
                    did_you_mean,
                ),
            ),
            Mistake::MissingKey(key) => {
                (self.node, format!("this `{}` has no `{key}`", self.key), "add it".to_owned())
            }
        };
        Diagnostic::new(self.code, message).at(at.origin.place()).with_help(help)
    }

    /// Puts a mistake at this value, unless it already has a place.
    fn placed<T>(self, read: Read<T>) -> Read<T> {
        read.map_err(|mistake| Mistake::Explained(self.explain(mistake)))
    }

    fn items<V: Visitor<'a>>(self, items: &'a [Node], visitor: V) -> Read<V::Value> {
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(|node| Self { node, ..self })))
    }
}

type Read<T> = std::result::Result<T, Mistake>;

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.placed(match &self.node.value {
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Boolean(flag) => visitor.visit_bool(*flag),
            Value::Moment(_) => visitor.visit_unit(),
            Value::List(items) => self.items(items, visitor),
            Value::Table(table) => visitor.visit_map(MapDeserializer::new(
                table.iter().map(|(key, node)| (key.as_str(), Self { key, node, ..self })),
            )),
        })
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.placed(visitor.visit_some(self))
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        let one = std::slice::from_ref(self.node);
        self.placed(self.items(self.node.as_list().unwrap_or(one), visitor))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        if is_spanned(name) {
            let span = self.node.origin.span.clone().unwrap_or_default();
            return self.placed(visitor.visit_map(SpannedDeserializer::new(self, span)));
        }
        match self.node.as_table() {
            Some(_) => self.deserialize_any(visitor),
            None => self.placed(Err(Mistake::WrongForm("a table".to_owned()))),
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'a> IntoDeserializer<'a, Mistake> for Reader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
