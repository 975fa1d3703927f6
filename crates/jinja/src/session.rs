//! What the values of one render share: thread-local, like the meter, as they cannot reach
//! MiniJinja's state.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::Value;

use crate::value::{self, Object};

#[derive(Default)]
struct Session {
    /// The host's strings by address, with their dotted paths. A wrapper would not be a real
    /// string, so they are known by identity; holding them keeps an address from being reused.
    supplied: BTreeMap<usize, (Arc<str>, String)>,
    /// Values changed after they were made, by address. They can form cycles and endless chains.
    changed: BTreeMap<usize, Value>,
    /// The templates that have run and have `block` or `extends` tags, and how many in all.
    inheriting: BTreeSet<usize>,
    inheritance_tags: usize,
}

thread_local! {
    static CURRENT: RefCell<Session> = RefCell::default();
}

/// Runs a render with a session of its own.
pub(crate) fn within<T>(render: impl FnOnce() -> T) -> T {
    let outer = CURRENT.take();
    let result = render();
    // Emptying each while all are still held frees cycles, and frees chains without recursion.
    let finished = CURRENT.replace(outer);
    finished.changed.values().filter_map(value::object).for_each(Object::empty);
    result
}

pub(crate) fn note_supplied(text: &Arc<str>, path: String) {
    let address = text.as_ptr().addr();
    CURRENT.with_borrow_mut(|session| session.supplied.insert(address, (text.clone(), path)));
}

/// The dotted path of `text`, if it is the very string that the host supplied.
pub(crate) fn supplied_path(text: &str) -> Option<String> {
    let address = text.as_ptr().addr();
    CURRENT.with_borrow(|session| session.supplied.get(&address).map(|(_, path)| path.clone()))
}

pub(crate) fn note_inheritance(template: usize, tags: usize) {
    CURRENT.with_borrow_mut(|session| {
        if session.inheriting.insert(template) {
            session.inheritance_tags += tags;
        }
    });
}

pub(crate) fn inheritance_tags() -> usize {
    CURRENT.with_borrow(|session| session.inheritance_tags)
}

pub(crate) fn note_changed(changed: &Value) {
    if let Some(object) = value::object(changed) {
        let address = std::ptr::from_ref(object).addr();
        CURRENT.with_borrow_mut(|session| {
            session.changed.entry(address).or_insert_with(|| changed.clone());
        });
    }
}
