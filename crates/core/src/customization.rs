//! A skill's `customize.toml` with the overrides laid over it.

use std::sync::Arc;

use crate::layers::node::{self, Table};
use crate::layers::{merge::merge, set};
use crate::suggest::did_you_mean;
use crate::text::shorten;
use crate::{Diagnostic, Layer, LayerKind, Result};

/// The values that templates see as `workflow` and `agent`. Cheap to clone.
///
/// Tables merge key by key. Lists of tables that all have a `code` (else an `id`) merge on that
/// field, other lists append, and anything else is replaced.
#[derive(Clone, Debug, Default)]
pub struct Customization {
    layers: Vec<Layer>,
    defaults: Arc<Table>,
    merged: Arc<Table>,
}

impl Customization {
    /// Merges layers, the lowest first. Those of kind [`LayerKind::Default`] declare the keys.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Result<Self> {
        layers.into_iter().try_fold(Self::default(), Self::with)
    }

    /// Lays one more layer on top.
    pub fn with(mut self, layer: Layer) -> Result<Self> {
        merge(Arc::make_mut(&mut self.merged), layer.table())?;
        if layer.kind() == LayerKind::Default {
            self.defaults = self.merged.clone();
        }
        self.layers.push(layer);
        Ok(self)
    }

    /// Lays `KEY=VALUE` assignments on top, as `--set` does.
    ///
    /// Where the default is a string, the value is taken as typed unless it starts with a quote;
    /// otherwise it is one TOML value.
    pub fn set(self, assignments: &[impl AsRef<str>]) -> Result<Self> {
        let layers = set::layers(assignments.iter().map(AsRef::as_ref), &self.defaults)?;
        layers.into_iter().try_fold(self, Self::with)
    }
}

#[doc(hidden)]
impl Customization {
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn defaults(&self) -> &Table {
        &self.defaults
    }

    pub fn merged(&self) -> &Table {
        &self.merged
    }

    /// The same stack with only the layers that `keep` accepts.
    pub fn only(&self, keep: impl Fn(LayerKind) -> bool) -> Result<Self> {
        Self::new(self.layers.iter().filter(|layer| keep(layer.kind())).cloned())
    }

    /// Every key of an override that the defaults do not declare.
    pub fn undeclared_keys(&self) -> impl Iterator<Item = Diagnostic> {
        let overrides = self.layers.iter().filter(|layer| layer.kind() != LayerKind::Default);
        overrides
            .flat_map(|layer| node::leaves(layer.table()))
            .filter(|(path, _)| node::get(&self.defaults, path).is_none())
            .map(|(path, node)| undeclared(&self.defaults, &path).at(node.origin.place()))
    }
}

/// The fault of using a key that `customize.toml` does not have.
pub fn undeclared(defaults: &Table, path: &[impl AsRef<str>]) -> Diagnostic {
    let key = path.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(".");
    let help = match node::likely_key_anywhere(defaults, path) {
        Some(likely) => did_you_mean(likely),
        None if defaults.is_empty() => "the skill has no customize.toml, or an empty one".into(),
        None => "remove it, or use a key that `render-skill explain` lists".into(),
    };
    let message = format!("`{}` is not declared in customize.toml", shorten(&key, 120));
    Diagnostic::new("undeclared-key", message).with_help(help)
}
