//! What the embedding program gives to templates.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use minijinja::Value;
use minijinja::value::ValueKind;

use crate::error::{ErrorKind, Fault, Result};
use crate::value::{Dict, Moment, Object, Seq, SeqKind, lock};
use crate::{limits, session, trace};

/// Supplies the names that templates do not define themselves.
pub trait Host: Send + Sync {
    /// Looks up `["workflow"]`, then `["workflow", "route"]` once the first gave [`HostValue::Table`].
    ///
    /// Called when a render first uses the path. `Ok(None)` means undefined. `Err` ends the render
    /// at that line, even under `default` or `is defined`.
    fn lookup(&self, path: &[String]) -> Result<Option<HostValue>, Refusal>;

    /// Calls a name that was [`HostValue::Function`], with its one argument as that prints.
    /// `Err` ends the render.
    fn call(&self, function: &str, argument: &str, site: Site<'_>) -> Result<String, Refusal>;
}

/// Where a call is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Site<'a> {
    /// The innermost template holding the call.
    pub template: &'a str,
    /// The line in that template, from 1.
    pub line: usize,
}

/// The host's reason for ending a render.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal(pub String);

impl From<Refusal> for minijinja::Error {
    fn from(refusal: Refusal) -> Self {
        Fault::new(ErrorKind::Refused, refusal.0).into()
    }
}

/// What a path stands for.
#[derive(Debug, Clone)]
pub enum HostValue {
    /// A table whose keys are looked up one by one. A name is always a key, never a method, and
    /// the table cannot be printed, looped over, searched or filtered.
    Table,
    /// A function of one argument. Unlike values, functions are visible without context.
    Function {
        /// The name by which the argument may be given.
        parameter: &'static str,
    },
    /// A string that refuses to be looped over.
    Text(Arc<str>),
    /// A list with a printed form of its own.
    List {
        /// The items: scalars, lists, [`record`]s and [`moment`]s.
        items: Vec<Value>,
        /// What inserting the list gives.
        printed: Arc<str>,
    },
    /// A boolean, a number or a [`moment`].
    Value(Value),
}

/// A dict with Python's behaviour, in the order given.
///
/// Unlike in Python, `m.items` is the field of that name if there is one. `m.items()` is always
/// the method.
pub fn record(fields: impl IntoIterator<Item = (String, Value)>) -> Value {
    let fields = fields.into_iter().map(|(name, value)| (name, from_engine(value)));
    Object::Dict(Dict::supplied(fields)).into()
}

/// A date, a time or both, given as Python's `str()` prints it.
pub fn moment(printed: String) -> Value {
    Object::Moment(Moment::new(printed)).into()
}

/// Turns MiniJinja's own lists and maps into ours.
fn from_engine(value: Value) -> Value {
    if crate::value::object(&value).is_some() {
        return value;
    }
    match (value.kind(), value.as_object().and(value.try_iter().ok())) {
        (ValueKind::Seq | ValueKind::Iterable, Some(items)) => supplied_list(items, None),
        (ValueKind::Map, Some(keys)) => {
            record(keys.map(|key| (key.to_string(), value.get_item(&key).unwrap_or_default())))
        }
        // The engine keeps a short string inside its value, where it has no address to be known by.
        (ValueKind::String, _) if !value.is_safe() => value.to_str().map_or(value, Value::from),
        _ => value,
    }
}

fn is_scalar(answer: &Value) -> bool {
    !matches!(answer.kind(), ValueKind::String | ValueKind::Seq)
}

fn supplied_list(items: impl Iterator<Item = Value>, printed: Option<Arc<str>>) -> Value {
    Object::Seq(Seq::new(SeqKind::Supplied { printed }, items.map(from_engine).collect())).into()
}

/// The host, and its answers during one render.
pub(crate) struct HostCache {
    pub host: Arc<dyn Host>,
    answers: Mutex<BTreeMap<Vec<String>, Option<Value>>>,
}

/// A table or a function of the host.
pub(crate) struct HostPath {
    pub cache: Arc<HostCache>,
    pub path: Vec<String>,
}

impl HostCache {
    pub fn new(host: Arc<dyn Host>) -> Arc<Self> {
        Arc::new(Self { host, answers: Mutex::default() })
    }

    pub fn lookup(self: &Arc<Self>, table: &[String], key: &str) -> Result<Option<Value>> {
        limits::charge_bytes(key.len())?;
        limits::charge_steps(2 + table.len())?;
        let path: Vec<String> = table.iter().cloned().chain([key.to_owned()]).collect();
        if let Some(answer) = lock(&self.answers).get(&path) {
            if let Some(scalar) = answer.as_ref().filter(|answer| is_scalar(answer)) {
                trace::origins(|tracker| tracker.supply(&path, scalar));
            }
            return Ok(answer.clone());
        }
        let hosted = || HostPath { cache: self.clone(), path: path.clone() };
        let answer = self.host.lookup(&path)?.map(|found| match found {
            HostValue::Table => Object::Table(hosted()).into(),
            HostValue::Function { parameter } => Object::HostFunction(hosted(), parameter).into(),
            HostValue::Text(text) => {
                session::note_supplied(&text, path.join("."));
                Value::from(text)
            }
            HostValue::List { items, printed } => supplied_list(items.into_iter(), Some(printed)),
            HostValue::Value(value) => from_engine(value),
        });
        answer
            .iter()
            .for_each(|answer| _ = trace::origins(|tracker| tracker.supply(&path, answer)));
        lock(&self.answers).insert(path, answer.clone());
        Ok(answer)
    }

    /// Drops the answers, some of which hold this cache in turn.
    pub fn close(&self) {
        lock(&self.answers).clear();
    }
}

impl HostPath {
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// The error for any use of a table but reading one of its keys.
    pub fn misused(&self, problem: &str) -> minijinja::Error {
        let name = self.name();
        Fault::new(ErrorKind::Other, format!("`{name}` is a table of settings, which {problem}"))
            .help(format!("name one of its keys, as in `{name}.some_key`"))
            .into()
    }
}
