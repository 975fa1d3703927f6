//! Layers in order, and what they add up to.

use std::sync::Arc;

use super::change::{Change, changes_of_edit, changes_of_values};
use super::layer::Layer;
use super::lost_target;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Budget, Edit, Failure, Miss, edit_values};
use crate::value::{self, KeyPath, Origin, Scope, Table, merge, shape, undeclared};

/// Layers from the lowest to the highest. Position is precedence. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    layers: Vec<Layer>,
    shipped: Arc<Table>,
    merged: Arc<Table>,
    /// The values beneath the locked layers, if there are any.
    unlocked: Option<Arc<Table>>,
    budget: Budget,
}

/// Told of each change that a layer makes.
type Observer<'a> = Option<&'a mut Vec<Change>>;

impl Stack {
    /// Merges layers, the lowest first.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Result<Self> {
        let mut layers = Vec::from_iter(layers).into_iter();
        let mut stack = Self::default();
        while let Some(layer) = layers.next() {
            stack = stack.with_next(layer, layers.as_slice())?;
        }
        Ok(stack)
    }

    /// Lays one more layer on top, but beneath any locks.
    pub fn with(self, layer: Layer) -> Result<Self> {
        self.with_next(layer, &[])
    }

    /// The layers that will come `above` it serve only to word a fault.
    fn with_next(mut self, layer: Layer, above: &[Layer]) -> Result<Self> {
        let is_request = layer.scope() == Scope::Invocation;
        let mut locks = Vec::new();
        if let Some(unlocked) = self.unlocked.take_if(|_| !layer.is_locked()) {
            self.merged = unlocked;
            locks = self.layers.split_off(self.layers.partition_point(|layer| !layer.is_locked()));
        }
        // A lock beats a file without a word, but a request that is not met must not pass.
        let is_contested = !locks.is_empty() && is_request;
        let may_beat_a_lock = layer.is_locked() && !layer.edits().is_empty();
        let mut changes = Vec::new();
        for layer in [layer].into_iter().chain(locks) {
            self.push(layer, above, (is_contested || may_beat_a_lock).then_some(&mut changes))?;
        }
        changes.iter().try_for_each(|change| self.refuse_conflict(change))?;
        Ok(self)
    }

    /// The layers, the lowest first.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The values as they were shipped.
    pub fn shipped(&self) -> &Table {
        &self.shipped
    }

    /// The values in force.
    pub fn merged(&self) -> &Table {
        &self.merged
    }

    /// The same stack with only the layers that `keep` accepts.
    pub fn only(&self, keep: impl Fn(&Layer) -> bool) -> Result<Self> {
        Self::new(self.layers.iter().filter(|layer| keep(layer)).cloned())
    }

    /// The layers below the one at `position`.
    pub fn below(&self, position: usize) -> Result<Self> {
        Self::new(self.layers.iter().take(position).cloned())
    }

    /// The position of the layer that a value came from.
    pub fn position_of(&self, origin: &Origin) -> Option<usize> {
        self.layers.iter().rposition(|layer| layer.wrote(origin))
    }

    /// Every edit with its layer, in the order in which they are made.
    pub fn edits(&self) -> impl Iterator<Item = (&Layer, &Arc<Edit>)> {
        self.layers.iter().flat_map(|layer| layer.edits().iter().map(move |edit| (layer, edit)))
    }

    /// The locked value or edit that last wrote to `key`.
    pub fn lock_on(&self, key: &[String]) -> Option<&Origin> {
        let origin = &value::get(&self.merged, key)?.origin;
        self.layers[self.position_of(origin)?].is_locked().then_some(origin)
    }

    /// What each layer above the shipped ones did to the values, in order. An edit that passed
    /// this skill over has no change. Worked out afresh, so that an activation does not pay for it.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let (mut replay, mut changes) = (Self::default(), Vec::new());
        for layer in &self.layers {
            replay.push(
                layer.clone(),
                &[],
                (layer.scope() != Scope::Shipped).then_some(&mut changes),
            )?;
        }
        Ok(changes)
    }

    fn push(
        &mut self,
        mut layer: Layer,
        above: &[Layer],
        mut observer: Observer<'_>,
    ) -> Result<()> {
        if layer.is_locked() && self.unlocked.is_none() {
            self.unlocked = Some(self.merged.clone());
        }
        if layer.is_by_glob() {
            layer = layer.declared_in(&self.shipped);
        }
        let position = self.layers.len();
        if let Some(changes) = &mut observer {
            changes.extend(changes_of_values(position, layer.table(), &self.merged));
        }
        if layer.reach().is_some() {
            self.refuse_misfits(layer.table())?;
        }
        if !layer.table().is_empty() {
            merge(Arc::make_mut(&mut self.merged), layer.table())?;
        }
        if layer.scope() == Scope::Shipped {
            self.shipped = self.merged.clone();
        }
        for edit in layer.edits().iter().filter(|edit| edit.file().is_none()) {
            match edit_values(
                edit,
                Arc::make_mut(&mut self.merged),
                &self.shipped,
                &mut self.budget,
            ) {
                Ok(effect) => {
                    if let Some(changes) = &mut observer {
                        changes.extend(changes_of_edit(position, edit, effect));
                    }
                }
                Err(Failure::Miss(miss)) => self.excuse(&layer, above, edit, &miss)?,
                Err(Failure::Ambiguous(fault) | Failure::Fault(fault)) => {
                    return Err(fault.or_at(|| edit.origin.place()));
                }
            }
        }
        self.layers.push(layer);
        Ok(())
    }

    /// An override is checked only where a template reads it, as BMAD's scripts do. A patch's
    /// values also go to skills that are not rendered, so they are checked here.
    fn refuse_misfits(&self, values: &Table) -> Result<()> {
        for (key, node) in value::leaves(values) {
            let default = value::get(&self.shipped, &key)
                .ok_or_else(|| undeclared(&self.shipped, &key).at(node.origin.place()))?;
            shape::check_outside_render(&key, node, default).map_err(Diagnostic::at_its_cause)?;
            // The patch's list would replace an override that is no list, and so hide the loss
            // of the shipped items.
            let lower = value::get(&self.merged, &key).filter(|lower| lower.as_list().is_none());
            if let (Some(lower), Some(_)) = (lower, node.as_list()) {
                shape::check_outside_render(&key, lower, default)
                    .map_err(Diagnostic::at_its_cause)?;
            }
        }
        Ok(())
    }

    /// Passes over an edit whose target is not there, if that is allowed.
    fn excuse(&mut self, layer: &Layer, above: &[Layer], edit: &Edit, miss: &Miss) -> Result<()> {
        let is_excused = miss.is_excused(edit, layer.is_by_glob());
        if is_excused && !layer.is_locked() {
            return Ok(());
        }
        match lost_target::destroyer(
            self.layers.iter().chain([layer]),
            edit,
            &self.shipped,
            &mut self.budget,
        ) {
            Some(destroyer) => Err(edit.destroyed_by(&destroyer, layer.is_locked())),
            None if is_excused => Ok(()),
            None => Err(lost_target::fault(miss, edit, layer, above)),
        }
    }

    /// Halts where a lock overrules a request, or where an edit takes out what a higher lock set.
    fn refuse_conflict(&self, change: &Change) -> Result<()> {
        let (layer, Some(old)) = (&self.layers[change.layer], change.hidden()) else {
            return Ok(());
        };
        let Some(lower) = self.position_of(&old.origin).map(|position| &self.layers[position])
        else {
            return Ok(());
        };
        if layer.is_locked() && lower.scope() == Scope::Invocation {
            return Err(locked(&change.key, &change.origin, &old.origin));
        }
        if lower.lock() > layer.lock() {
            return Err(locked(&change.key, &old.origin, &change.origin));
        }
        Ok(())
    }
}

fn locked(key: &KeyPath, lock: &Origin, loser: &Origin) -> Diagnostic {
    Diagnostic::new(Code::Locked, format!("`{key}` is locked at {}", lock.place()))
        .at(loser.place())
        .with_help("leave this change out, or have the lock changed")
}
