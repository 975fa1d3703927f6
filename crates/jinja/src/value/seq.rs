//! Lists, tuples and ranges.

use std::sync::{Arc, Mutex};

use minijinja::Value;

use super::{Object, lock};
use crate::error::Result;
use crate::limits;

pub(crate) struct Seq {
    pub kind: SeqKind,
    /// Copied on write, so that readers hold no lock while they look into the items.
    items: Mutex<Arc<Vec<Value>>>,
}

pub(crate) enum SeqKind {
    List,
    /// A list of the host's, which templates may not change.
    Supplied {
        printed: Option<Arc<str>>,
    },
    Tuple,
    /// The pair that `groupby` makes, with the attributes `grouper` and `list`.
    Group,
}

pub(crate) fn list(items: Vec<Value>) -> Result<Value> {
    Seq::make(SeqKind::List, items)
}

pub(crate) fn tuple(items: Vec<Value>) -> Result<Value> {
    Seq::make(SeqKind::Tuple, items)
}

impl Seq {
    pub fn new(kind: SeqKind, items: Vec<Value>) -> Self {
        Self { kind, items: Mutex::new(Arc::new(items)) }
    }

    pub fn make(kind: SeqKind, mut items: Vec<Value>) -> Result<Value> {
        limits::charge_steps(2 + items.len())?;
        items.shrink_to_fit();
        let seq = Self::new(kind, items);
        let items = seq.items();
        Object::Seq(seq).holding(items.iter())
    }

    /// A tuple if this is one, or else a plain list.
    pub fn with_items(&self, items: Vec<Value>) -> Result<Value> {
        if self.is_tuple() { tuple(items) } else { list(items) }
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self.kind, SeqKind::Tuple | SeqKind::Group)
    }

    pub fn items(&self) -> Arc<Vec<Value>> {
        lock(&self.items).clone()
    }

    pub fn len(&self) -> usize {
        lock(&self.items).len()
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        lock(&self.items).get(index).cloned()
    }

    pub fn change<T>(&self, edit: impl FnOnce(&mut Vec<Value>) -> T) -> Result<T> {
        let mut items = lock(&self.items);
        if Arc::strong_count(&items) > 1 {
            limits::charge_steps(items.len())?;
        }
        Ok(edit(Arc::make_mut(&mut items)))
    }

    pub fn clear(&self) {
        *lock(&self.items) = Arc::default();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub start: i64,
    pub stop: i64,
    /// Never zero.
    pub step: i64,
}

impl Range {
    pub fn len(self) -> usize {
        let step = i128::from(self.step);
        let span = (i128::from(self.stop) - i128::from(self.start)) * step.signum();
        let count = (span.max(0) + step.abs() - 1) / step.abs();
        usize::try_from(count).unwrap_or(usize::MAX)
    }

    /// The item at `index`, which is less than the length.
    pub fn at(self, index: usize) -> i128 {
        i128::from(self.start) + index as i128 * i128::from(self.step)
    }
}
