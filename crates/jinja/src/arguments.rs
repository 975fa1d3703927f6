//! Binding the arguments of a call to named parameters, as Python does.

use std::sync::Arc;

use minijinja::Value;

use crate::error::{Result, excerpt, invalid};
use crate::syntax::keywords::argument_name;
use crate::value::{self, View, view};

/// The arguments of a filter, test, method, function or macro.
#[derive(Debug, Clone, Default)]
pub(crate) struct Arguments {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Arc<str>, Value)>,
}

/// One parameter, and what was given for it.
pub(crate) struct Argument {
    name: &'static str,
    pub value: Option<Value>,
}

impl Arguments {
    /// Reads MiniJinja's convention, in which the keywords are one last value.
    pub fn from_engine(values: &[Value]) -> Self {
        let Some((last, positional)) = values.split_last().filter(|(last, _)| last.is_kwargs())
        else {
            return Self { positional: values.to_vec(), keywords: Vec::new() };
        };
        let pairs = last.as_object().and_then(|keywords| keywords.try_iter_pairs());
        let keywords = pairs.into_iter().flatten();
        let named = |(name, value): (Value, _)| Some((argument_name(name.as_str()?).into(), value));
        Self { positional: positional.to_vec(), keywords: keywords.filter_map(named).collect() }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }

    pub fn take_first(&mut self) -> Option<Value> {
        (!self.positional.is_empty()).then(|| self.positional.remove(0))
    }

    pub fn take_keyword(&mut self, name: &str) -> Option<Value> {
        let index = self.keywords.iter().position(|(given, _)| **given == *name)?;
        Some(self.keywords.remove(index).1)
    }

    /// Binds by position or by name.
    pub fn bind<const N: usize>(self, names: [&'static str; N]) -> Result<[Argument; N]> {
        if self.positional.len() > N {
            let given = self.positional.len();
            return Err(invalid(format!("too many arguments: {given} given, {N} at most taken")));
        }
        let mut positional = self.positional.into_iter();
        let mut bound = names.map(|name| Argument { name, value: positional.next() });
        for (name, value) in self.keywords {
            let Some(slot) = bound.iter_mut().find(|slot| *slot.name == *name) else {
                let known = if N == 0 { "none".to_owned() } else { names.join(", ") };
                let name = excerpt(&name);
                return Err(invalid(format!("no argument is named `{name}` (there are: {known})")));
            };
            if slot.value.replace(value).is_some() {
                return Err(invalid(format!("the argument `{name}` is given twice")));
            }
        }
        Ok(bound)
    }

    /// Binds by position alone, as most methods of Python's own types do.
    pub fn by_position<const N: usize>(self, names: [&'static str; N]) -> Result<[Argument; N]> {
        if let Some((name, _)) = self.keywords.first() {
            let name = excerpt(name);
            return Err(invalid(format!("arguments go by position here: leave out `{name}=`")));
        }
        self.bind(names)
    }

    pub fn none(self) -> Result<()> {
        self.bind([]).map(drop)
    }
}

impl Argument {
    pub fn required(&self) -> Result<&Value> {
        let missing = || invalid(format!("the argument `{}` is missing", self.name));
        self.value.as_ref().ok_or_else(missing)
    }

    /// The value, for a parameter whose default is `None`.
    pub fn optional(&self) -> Option<&Value> {
        self.value.as_ref().filter(|value| !value.is_none())
    }

    pub fn flag_or(&self, default: bool) -> Result<bool> {
        self.value.as_ref().map_or(Ok(default), value::truth)
    }

    pub fn int(&self) -> Result<i64> {
        let value = self.required()?;
        let whole = view(value).as_int().ok_or_else(|| self.wrong(value, "an integer"))?;
        i64::try_from(whole).map_err(|_| invalid(format!("`{}` is too large", self.name)))
    }

    pub fn int_or(&self, default: i64) -> Result<i64> {
        if self.value.is_some() { self.int() } else { Ok(default) }
    }

    pub fn optional_int(&self) -> Result<Option<i64>> {
        self.optional().map(|_| self.int()).transpose()
    }

    pub fn text(&self) -> Result<&str> {
        let value = self.required()?;
        match view(value) {
            View::Str(text) => crate::limits::charge_scan(text.len()).map(|()| text),
            _ => Err(self.wrong(value, "a string")),
        }
    }

    pub fn text_or(&self, default: &'static str) -> Result<&str> {
        if self.value.is_some() { self.text() } else { Ok(default) }
    }

    pub fn optional_text(&self) -> Result<Option<&str>> {
        self.optional().map(|_| self.text()).transpose()
    }

    fn wrong(&self, value: &Value, wanted: &str) -> minijinja::Error {
        value::ill_typed(
            value,
            &format!("cannot be the argument `{}`, which is {wanted}", self.name),
        )
    }
}
