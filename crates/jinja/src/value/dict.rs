//! Dicts, and what may be a key.

use std::sync::Mutex;

use indexmap::IndexMap;
use minijinja::Value;

use super::{Object, View, lock, view};
use crate::error::{Result, unsupported};
use crate::limits;

/// A hashable value, such that those equal in Python are equal here: `1`, `1.0` and `true`.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Key {
    None,
    Int(i128),
    Float(u64),
    Text(Box<str>),
    Tuple(Vec<Key>),
    Moment(super::moment::Instant),
    Nothing,
}

impl Key {
    pub fn of(value: &Value) -> Result<Self> {
        limits::charge_steps(2)?;
        Ok(match view(value) {
            View::None => Self::None,
            View::Bool(flag) => Self::Int(flag.into()),
            View::Int(whole) => Self::Int(whole),
            View::Float(number) if number.is_nan() => {
                return Err(unsupported("`nan` as a key", "use a string"));
            }
            View::Float(number) if number.fract() == 0.0 && number.abs() < i128::MAX as f64 => {
                Self::Int(number as i128)
            }
            View::Float(number) => Self::Float(number.to_bits()),
            View::Str(text) => {
                limits::charge_bytes(text.len()).map(|()| Self::Text(text.into()))?
            }
            View::Seq(seq) if seq.is_tuple() => {
                Self::Tuple(limits::descend(|| seq.items().iter().map(Self::of).collect())?)
            }
            View::Object(Object::Moment(moment)) => Self::Moment(moment.instant()?),
            View::Undefined(undefined) if undefined.lenient => Self::Nothing,
            View::Object(object) if !matches!(object, Object::Table(_)) => {
                let what = format!("{} as a key", super::describe(value));
                return Err(unsupported(what, "use a string, a number or a tuple"));
            }
            _ => return Err(super::mismatch(value, "cannot be a key")),
        })
    }
}

#[derive(Default)]
pub(crate) struct Dict {
    /// Each key as it was first given, and its value.
    entries: Mutex<IndexMap<Key, (Value, Value)>>,
    /// A record of the host's: templates may not change it, and its fields hide methods.
    pub is_supplied: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DictPart {
    Keys,
    Values,
    Items,
}

impl Dict {
    pub fn supplied(fields: impl Iterator<Item = (String, Value)>) -> Self {
        let entry = |(name, value): (String, Value)| {
            (Key::Text(name.as_str().into()), (Value::from(name), value))
        };
        Self { entries: Mutex::new(fields.map(entry).collect()), is_supplied: true }
    }

    pub fn make(pairs: &[(Value, Value)]) -> Result<Value> {
        let contents = pairs.iter().flat_map(|(key, value)| [key, value]);
        Object::Dict(Self::of(pairs)?).holding(contents)
    }

    pub fn of(pairs: &[(Value, Value)]) -> Result<Self> {
        limits::charge_steps(4)?;
        let entries = Mutex::new(IndexMap::with_capacity(pairs.len()));
        let dict = Self { entries, is_supplied: false };
        pairs.iter().try_for_each(|(key, value)| dict.insert(key.clone(), value.clone()))?;
        Ok(dict)
    }

    pub fn len(&self) -> usize {
        lock(&self.entries).len()
    }

    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        let key = Key::of(key)?;
        Ok(lock(&self.entries).get(&key).map(|(_, value)| value.clone()))
    }

    pub fn field(&self, name: &str) -> Option<Value> {
        lock(&self.entries).get(&Key::Text(name.into())).map(|(_, value)| value.clone())
    }

    pub fn pair(&self, index: usize) -> Option<(Value, Value)> {
        lock(&self.entries).get_index(index).map(|(_, pair)| pair.clone())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        (0..).map_while(|index| self.pair(index))
    }

    pub fn insert(&self, key: Value, value: Value) -> Result<()> {
        let hashed = Key::of(&key)?;
        let mut entries = lock(&self.entries);
        if let Some(entry) = entries.get_mut(&hashed) {
            entry.1 = value;
        } else {
            limits::charge_steps(6)?;
            entries.insert(hashed, (key, value));
        }
        Ok(())
    }

    pub fn remove(&self, key: &Value) -> Result<Option<Value>> {
        let key = Key::of(key)?;
        limits::charge_parse(self.len())?;
        Ok(lock(&self.entries).shift_remove(&key).map(|(_, value)| value))
    }

    pub fn clear(&self) {
        *lock(&self.entries) = IndexMap::new();
    }
}
