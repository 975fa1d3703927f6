//! The lazy filters that map, keep or drop items, and the `attribute` argument that many share.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, excerpt, invalid};
use crate::value::iterate::{self, Items};
use crate::value::{self, View, access, view};
use crate::{limits, predicates};

/// Reads a dotted `attribute` argument, such as `"owner.name"` or `"0"`, from items.
pub(super) struct Getter {
    keys: Vec<Value>,
    default: Option<Value>,
}

impl Getter {
    pub fn new(attribute: Option<&Value>) -> Result<Self> {
        let key = |part: &str| match part.parse::<u64>() {
            Ok(index) if !part.starts_with('+') => Ok(Value::from(index)),
            _ => value::text(part),
        };
        let keys = match attribute.map(|attribute| (attribute, view(attribute))) {
            None | Some((_, View::None)) => Vec::new(),
            Some((_, View::Str(path))) => {
                limits::charge_bytes(path.len())?;
                path.split('.')
                    .map(|part| limits::charge_steps(1).and(key(part)))
                    .collect::<Result<_>>()?
            }
            Some((other, _)) => vec![other.clone()],
        };
        Ok(Self { keys, default: None })
    }

    pub fn or(self, default: Option<&Value>) -> Self {
        Self { default: default.filter(|default| !default.is_none()).cloned(), ..self }
    }

    pub fn get(&self, item: &Value) -> Result<Value> {
        self.keys.iter().try_fold(item.clone(), |owner, key| {
            limits::charge_steps(1)?;
            match (access::item(&owner, key)?, &self.default) {
                (Some(found), Some(default)) if value::is_undefined(&found) => Ok(default.clone()),
                (Some(found), _) => Ok(found),
                (None, Some(default)) => Ok(default.clone()),
                (None, None) => {
                    let name = key.as_str().map_or_else(|| key.to_string(), excerpt);
                    let help =
                        "keep the items that have it, with `selectattr(\"...\", \"defined\")`";
                    value::undefined(format!("`{name}` is undefined for an item"), help)
                }
            }
        })
    }
}

/// A generator over the items of `value`. If there are none, the arguments are never looked at.
fn lazily(
    value: &Value,
    arguments: Arguments,
    adapt: impl FnOnce(Items, Arguments) -> Result<Items> + Send + 'static,
) -> Result<Value> {
    let contents: Vec<Value> = arguments.values().chain([value]).cloned().collect();
    let value = value.clone();
    iterate::generator(&contents, move || match value::truth(&value)? {
        true => adapt(iterate::items(&value)?, arguments),
        false => Ok(Box::new(std::iter::empty())),
    })
}

/// The name of a filter or a test. A wrong one fails only when it is applied.
fn name(given: &Value) -> Result<&str> {
    given.as_str().ok_or_else(|| value::mismatch(given, "cannot name a filter or a test"))
}

pub(super) fn map(value: &Value, arguments: Arguments) -> Result<Value> {
    lazily(value, arguments, |items, mut arguments| {
        if let Some(filter) = arguments.take_first() {
            let apply =
                move |item: Result<Value>| super::apply(name(&filter)?, &item?, arguments.clone());
            return Ok(Box::new(items.map(apply)));
        }
        let [attribute, default] = arguments.bind(["attribute", "default"])?;
        let getter = Getter::new(Some(attribute.required()?))?.or(default.value.as_ref());
        Ok(Box::new(items.map(move |item| getter.get(&item?))))
    })
}

/// `select` and `reject`, which keep the items for which the test gives `keep`.
pub(super) fn select(value: &Value, arguments: Arguments, keep: bool) -> Result<Value> {
    lazily(value, arguments, move |items, arguments| {
        Ok(sift(items, Getter::new(None)?, arguments, keep))
    })
}

/// `selectattr` and `rejectattr`.
pub(super) fn select_by_attribute(
    value: &Value,
    arguments: Arguments,
    keep: bool,
) -> Result<Value> {
    lazily(value, arguments, move |items, mut arguments| {
        let attribute =
            arguments.take_first().ok_or_else(|| invalid("the attribute to test is missing"))?;
        Ok(sift(items, Getter::new(Some(&attribute))?, arguments, keep))
    })
}

fn sift(items: Items, getter: Getter, mut arguments: Arguments, keep: bool) -> Items {
    let test = arguments.take_first();
    let judge = move |item: Result<Value>| {
        let item = item?;
        let subject = getter.get(&item)?;
        let passes = match &test {
            Some(test) => predicates::apply(name(test)?, &subject, arguments.clone())?,
            None => value::truth(&subject)?,
        };
        Ok((passes == keep).then_some(item))
    };
    Box::new(items.map(judge).filter_map(Result::transpose))
}

pub(super) fn attr(value: &Value, arguments: Arguments) -> Result<Value> {
    let [name] = arguments.bind(["name"])?;
    let name = name.text()?;
    access::python_attribute(value, name)?.map_or_else(
        || {
            let message =
                format!("`{}` is not an attribute of {}", excerpt(name), value::describe(value));
            value::undefined(message, "`attr` does not see the keys of a dict: write `value[name]`")
        },
        Ok,
    )
}
