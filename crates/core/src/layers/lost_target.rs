//! Finds the change that took away what an edit is aimed at.

use super::layer::Layer;
use crate::edit::{Budget, Edit, edit_values};
use crate::value::{self, Origin, Table, merge};

/// Replays the one key through `layers`, up to the edit. `None` if its target was never there.
pub fn destroyer<'a>(
    layers: impl Iterator<Item = &'a Layer>,
    edit: &Edit,
    defaults: &Table,
    budget: &mut Budget,
) -> Option<Origin> {
    let key = edit.key()?;
    let (mut values, mut was_there, mut destroyer) = (Table::new(), false, None);
    let mut look = |values: &Table, budget: &mut Budget, after: &Origin| {
        let is_there = edit_values(edit, &mut values.clone(), defaults, budget).is_ok();
        if std::mem::replace(&mut was_there, is_there) && !is_there {
            destroyer = Some(after.clone());
        }
    };
    for layer in layers {
        if let Some(node) = value::get(layer.table(), key) {
            merge(&mut values, Layer::assigning(layer.scope(), key, node.clone()).table()).ok()?;
            look(&values, budget, &node.origin);
        }
        let earlier = layer.edits().iter().take_while(|other| other.origin != edit.origin);
        for other in earlier.filter(|other| other.key() == Some(key)) {
            if edit_values(other, &mut values, defaults, budget).is_ok() {
                look(&values, budget, &other.origin);
            }
        }
    }
    destroyer
}
