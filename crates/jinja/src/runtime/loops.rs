//! The `loop` variable.
//!
//! MiniJinja tests the `if` of a loop on all items first. Jinja2 tests each when it gets there, so
//! the body can end the loop through a namespace. Hence the engine only counts turns, and this
//! fetches the items.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use minijinja::{State, Value};

use super::number;
use crate::arguments::Arguments;
use crate::error::{Result, invalid};
use crate::value::iterate::{self, Items};
use crate::value::{self, Object, compare, lock};

pub(crate) struct Loop {
    /// The engine macros for the loop's `if` and for its recursion, or none.
    test: Value,
    body: Value,
    depth: usize,
    progress: Box<Mutex<Progress>>,
}

#[derive(Default)]
struct Progress {
    /// What is looped over, while its length is the loop's.
    sized: Option<Value>,
    source: Option<Items>,
    /// Items fetched early, for `last`, `nextitem` and `length`.
    ahead: VecDeque<Value>,
    /// Items begun so far.
    index: usize,
    length: Option<usize>,
    previous: Option<Value>,
    current: Option<Value>,
    last_changed: Option<Value>,
    finished: bool,
}

fn cursor(given: &Value) -> Result<&Loop> {
    match value::object(given) {
        Some(Object::Loop(cursor)) => Ok(cursor),
        _ => Err(invalid("the loop is gone")),
    }
}

/// Takes the items, the test, the body and the depth.
pub(super) fn start(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let is_lazy =
        !given[1].is_none() || matches!(value::object(&given[0]), Some(Object::Generator(_)));
    let progress = Progress {
        sized: (!is_lazy).then(|| given[0].clone()),
        source: Some(iterate::items(&given[0])?),
        ..Progress::default()
    };
    let (test, body, depth) = (given[1].clone(), given[2].clone(), number(&given[3]));
    Object::Loop(Loop { test, body, depth, progress: Box::new(Mutex::new(progress)) }).holding([])
}

/// Something for the engine to loop over until [`advance`] finds no item.
pub(super) fn turns(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let held = given[0].clone();
    Ok(Value::make_iterable(move || {
        let held = held.clone();
        std::iter::from_fn(move || (!lock(&cursor(&held).ok()?.progress).finished).then_some(()))
    }))
}

pub(super) fn advance(state: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let cursor = cursor(&given[0])?;
    let mut progress = cursor.look_ahead(state, 1)?;
    match progress.ahead.pop_front() {
        Some(item) => {
            progress.previous = progress.current.replace(item);
            progress.index += 1;
        }
        // A finished loop holds no values, so loops kept in a namespace cannot form a chain.
        None => {
            *progress = Progress { index: progress.index, finished: true, ..Progress::default() }
        }
    }
    Ok(Value::from(!progress.finished))
}

pub(super) fn current(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    Ok(lock(&cursor(&given[0])?.progress).current.clone().unwrap_or_default())
}

pub(super) fn was_empty(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    Ok(Value::from(lock(&cursor(&given[0])?.progress).index == 0))
}

impl Loop {
    fn running(&self) -> Result<MutexGuard<'_, Progress>> {
        let progress = lock(&self.progress);
        if progress.finished {
            return Err(crate::error::unsupported(
                "`loop` after its end",
                "keep `loop.index` instead",
            ));
        }
        Ok(progress)
    }

    /// Fetches until `count` items wait, or none is left.
    fn look_ahead(
        &self,
        state: &mut State<'_, '_>,
        count: usize,
    ) -> Result<MutexGuard<'_, Progress>> {
        loop {
            let mut progress = self.running()?;
            if progress.ahead.len() >= count {
                return Ok(progress);
            }
            let Some(item) = progress.source.as_mut().and_then(Iterator::next).transpose()? else {
                return Ok(progress);
            };
            // The test is template code, which may look at this very loop.
            drop(progress);
            if self.test.is_none() || self.test.call(state, std::slice::from_ref(&item))?.is_true()
            {
                lock(&self.progress).ahead.push_back(item);
            }
        }
    }

    fn length(&self, state: &mut State<'_, '_>) -> Result<usize> {
        let (known, sized) =
            self.running().map(|progress| (progress.length, progress.sized.clone()))?;
        let length = match (known, sized) {
            (Some(length), _) => length,
            (None, Some(sized)) => value::length(&sized)?,
            (None, None) => {
                self.look_ahead(state, usize::MAX).map(|all| all.index + all.ahead.len())?
            }
        };
        lock(&self.progress).length = Some(length);
        Ok(length)
    }

    pub(super) fn attribute(&self, state: &mut State<'_, '_>, name: &str) -> Result<Option<Value>> {
        let index = self.running()?.index as i128;
        let neighbour = |item: Option<Value>, check: &str| match item {
            Some(item) => Ok(item),
            None => value::undefined_name(&format!("loop.{name}"), check),
        };
        Ok(Some(match name {
            "index" => value::int(index),
            "index0" => value::int(index - 1),
            "first" => (index == 1).into(),
            "last" => self.look_ahead(state, 1)?.ahead.is_empty().into(),
            "length" => self.length(state)?.into(),
            "revindex" => value::int(self.length(state)? as i128 - index + 1),
            "revindex0" => value::int(self.length(state)? as i128 - index),
            "depth" => (self.depth + 1).into(),
            "depth0" => self.depth.into(),
            "previtem" => neighbour(self.running()?.previous.clone(), "check `loop.first` before")?,
            "nextitem" => {
                let next = self.look_ahead(state, 1)?.ahead.front().cloned();
                neighbour(next, "check `loop.last` before")?
            }
            _ => return Ok(None),
        }))
    }

    pub fn cycle(&self, items: &[Value]) -> Result<Value> {
        let position = self.running()?.index.saturating_sub(1).checked_rem(items.len());
        position.map(|at| items[at].clone()).ok_or_else(|| invalid("`loop.cycle` needs items"))
    }

    pub fn changed(&self, values: Vec<Value>) -> Result<Value> {
        let now = value::tuple(values)?;
        let before = self.running()?.last_changed.clone();
        let changed = !before.map_or(Ok(false), |before| compare::equal(&before, &now))?;
        if changed {
            lock(&self.progress).last_changed = Some(now);
        }
        Ok(changed.into())
    }

    pub(super) fn recurse(&self, state: &mut State<'_, '_>, arguments: Arguments) -> Result<Value> {
        if self.body.is_none() {
            return Err(invalid(
                "`loop(...)` needs the word `recursive` at the end of the `for` tag",
            ));
        }
        let [items] = arguments.bind(["iterable"])?;
        self.body.call(state, &[items.required()?.clone(), (self.depth + 1).into()])
    }
}
