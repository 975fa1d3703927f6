//! Finding out whether a pass only copied a certain text of the host's to its output.
//!
//! If so, the host knows what the pass would give for another text of that length without running
//! it again. Only simple templates are watched: one that runs on the engine may have done anything.

use std::sync::Mutex;

use memchr::memmem::Finder;
use minijinja::Value;

use crate::value::{SeqKind, View, lock, view};

pub(crate) struct Watch {
    text: Finder<'static>,
    /// How often it was printed, or `None` once a template may have looked into it.
    copies: Mutex<Option<usize>>,
}

impl Watch {
    pub fn new(text: &str) -> Self {
        Self { text: Finder::new(text).into_owned(), copies: Mutex::new(Some(0)) }
    }

    pub fn copies(&self) -> Option<usize> {
        *lock(&self.copies)
    }

    pub fn give_up(&self) {
        *lock(&self.copies) = None;
    }

    /// Takes note of a value that a template wrote, computed or computes with.
    pub(super) fn computed(&self, value: &Value) {
        let may_hold_it = match view(value) {
            View::Str(text) => self.text.find(text.as_bytes()).is_some(),
            // Any other list was made from values that have been noted.
            View::Seq(list) => matches!(list.kind, SeqKind::Supplied { .. }),
            View::Dict(_) => true,
            _ => false,
        };
        if may_hold_it {
            self.give_up();
        }
    }

    pub(super) fn printed(&self, text: &str) {
        if let Some(copies) = &mut *lock(&self.copies) {
            *copies += self.text.find_iter(text.as_bytes()).count();
        }
    }
}
