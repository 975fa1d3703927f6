//! Layers in order, and what they add up to.

use std::sync::Arc;

use super::layer::Layer;
use crate::diagnostic::Result;
use crate::value::{Origin, Scope, Table, merge};

/// Layers from the lowest to the highest. Position is precedence. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    layers: Vec<Layer>,
    shipped: Arc<Table>,
    merged: Arc<Table>,
}

impl Stack {
    /// Merges layers, the lowest first.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Result<Self> {
        layers.into_iter().try_fold(Self::default(), Self::with)
    }

    /// Lays one more layer on top.
    pub fn with(mut self, layer: Layer) -> Result<Self> {
        merge(Arc::make_mut(&mut self.merged), layer.table())?;
        if layer.scope() == Scope::Shipped {
            self.shipped = self.merged.clone();
        }
        self.layers.push(layer);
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
        self.layers.iter().rposition(|layer| Arc::ptr_eq(layer.document(), &origin.document))
    }
}
