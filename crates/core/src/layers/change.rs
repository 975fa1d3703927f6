//! What one value or edit of a layer did to the values beneath it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::edit::{Action, Edit, Effect, Target, item_name};
use crate::value::{self, KeyPath, Node, Origin, Table, key_field};

/// One value, item or field that was set, changed or taken out.
#[derive(Clone, Debug)]
pub struct Change {
    /// The position of its layer in the stack.
    pub layer: usize,
    /// Where it was asked for.
    pub origin: Origin,
    /// The edit that made it, unless a value did.
    pub edit: Option<Arc<Edit>>,
    /// The value.
    pub key: KeyPath,
    /// The item, by its `code`, its `id` or its text.
    pub item: Option<String>,
    /// That entry's field.
    pub field: Option<String>,
    /// What was there, with its own origin. `None` for an addition or a move.
    pub old: Option<Node>,
    /// What is there now. `None` for a removal or a move.
    pub new: Option<Node>,
}

impl Change {
    /// What was replaced or removed as a whole, unless the same took its place.
    pub fn hidden(&self) -> Option<&Node> {
        let is_whole = |edit: &Arc<Edit>| edit.part.is_none() && edit.action.hides();
        self.old
            .as_ref()
            .filter(|_| self.edit.as_ref().is_none_or(is_whole) && self.old != self.new)
    }
}

/// What merging `values` into `below` will do.
pub fn changes_of_values(layer: usize, values: &Table, below: &Table) -> Vec<Change> {
    let mut changes = Vec::new();
    for (key, node) in value::leaves(values) {
        let change = |item: Option<&str>, old: Option<&Node>, new: &Node| Change {
            layer,
            origin: new.origin.clone(),
            edit: None,
            key: key.clone(),
            item: item.map(str::to_owned),
            field: None,
            old: old.cloned(),
            new: Some(new.clone()),
        };
        let old = value::get(below, &key);
        let (Some(lower), Some(added)) = (old.and_then(Node::as_list), node.as_list()) else {
            changes.push(change(None, old, node));
            continue;
        };
        let is_keyed = key_field(lower.iter().chain(added)).is_some();
        let entries: HashMap<_, _> =
            lower.iter().filter(|_| is_keyed).map(|entry| (item_name(entry), entry)).collect();
        changes.extend(
            added
                .iter()
                .map(|item| change(item_name(item), entries.get(&item_name(item)).copied(), item)),
        );
    }
    changes
}

/// What an edit did: at least one change, and one for each item that came or went.
pub fn changes_of_edit(layer: usize, edit: &Arc<Edit>, effect: Effect) -> Vec<Change> {
    let Target::Value { key, item, field } = &edit.target else { return Vec::new() };
    let change = |item: Option<&str>, old, new| Change {
        layer,
        origin: edit.origin.clone(),
        edit: Some(edit.clone()),
        key: key.clone(),
        item: item.map(str::to_owned),
        field: field.clone(),
        old,
        new,
    };
    match effect {
        Effect::Value { old, new } => vec![change(item.as_deref(), old, new)],
        Effect::Items { removed, added } if removed.is_empty() && added.is_empty() => {
            vec![change(item.as_deref(), None, None)]
        }
        Effect::Items { removed, mut added } => {
            let is_swap =
                item.is_some() && added.len() == 1 && matches!(edit.action, Action::Replace(_));
            let mut changes = Vec::new();
            for old in removed {
                let successor =
                    added.iter().position(|new| is_swap || item_name(new) == item_name(&old));
                let new = successor.map(|position| added.remove(position));
                changes.push(change(item_name(&old), Some(old.clone()), new));
            }
            changes.extend(added.iter().map(|new| change(item_name(new), None, Some(new.clone()))));
            changes
        }
    }
}
