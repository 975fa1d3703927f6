//! The project's central config, and how a template's name finds a value in it.

use std::sync::Arc;

use crate::layers::merge::merge;
use crate::layers::node::{self, Node, Table};
use crate::suggest::{closest, did_you_mean};
use crate::{Diagnostic, Layer, Result};

/// The values that templates see as `config`. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Config {
    layers: Vec<Layer>,
    merged: Arc<Table>,
}

/// How a template names a config value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// The whole path: `{{config.core.user_name}}` in the token dialect.
    Exact,
    /// The one scalar of that name at any depth: `{{.user_name}}`.
    Anywhere,
    /// The whole path if there is one, and otherwise anywhere: Jinja's `config.user_name`.
    ExactOrAnywhere,
}

impl Config {
    /// Merges layers, the lowest first, by the rules of [`Customization`](crate::Customization).
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Result<Self> {
        let layers: Vec<Layer> = layers.into_iter().collect();
        let mut merged = Table::new();
        layers.iter().try_for_each(|layer| merge(&mut merged, layer.table()))?;
        Ok(Self { layers, merged: Arc::new(merged) })
    }
}

#[doc(hidden)]
impl Config {
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn merged(&self) -> &Table {
        &self.merged
    }

    /// The node that `path` (without `config`) names, and its whole dotted path.
    pub fn find(&self, path: &[String], naming: Naming) -> Result<(String, &Node)> {
        if naming != Naming::Anywhere
            && let Some(node) = node::get(&self.merged, path)
        {
            return Ok((path.join("."), node));
        }
        let mut found = Vec::new();
        if let ([name], true) = (path, naming != Naming::Exact) {
            scalars_named(&self.merged, name, &mut Vec::new(), &mut found);
        }
        if found.iter().any(|(_, node)| *node != found[0].1) {
            return Err(ambiguous(&path.join("."), &found));
        }
        found.into_iter().next().ok_or_else(|| self.missing(path, naming))
    }

    fn missing(&self, path: &[String], naming: Naming) -> Diagnostic {
        let by_name = path.len() == 1 && naming != Naming::Exact;
        let leaves = node::leaves(&self.merged);
        let names = leaves.iter().filter_map(|(path, _)| path.last().copied());
        let likely = match by_name.then(|| closest(&path[0], names)).flatten() {
            Some(name) => Some(name.to_owned()),
            None => node::likely_key_anywhere(&self.merged, path),
        };
        let table = match path.split_last() {
            Some((_, parent)) if !parent.is_empty() => format!("under [{}] in", parent.join(".")),
            _ if by_name => "under [core] in".to_owned(),
            _ => "at the top of".to_owned(),
        };
        let add = format!(
            "set it {table} _bmad/custom/config.toml (for the team) or \
             _bmad/custom/config.user.toml (for you)"
        );
        let help = match likely {
            Some(likely) => format!("{} If not, {add}", did_you_mean(format!("config.{likely}"))),
            None => add,
        };
        Diagnostic::new("missing-config", format!("`config.{}` is not set", path.join(".")))
            .with_help(help)
    }
}

/// Every scalar of this name at any depth, with its dotted path.
pub fn scalars_named<'a>(
    table: &'a Table,
    name: &str,
    parents: &mut Vec<&'a str>,
    found: &mut Vec<(String, &'a Node)>,
) {
    for (key, node) in table {
        parents.push(key);
        if let Some(inner) = node.as_table() {
            scalars_named(inner, name, parents, found);
        } else if key == name && node.is_scalar() {
            found.push((parents.join("."), node));
        }
        parents.pop();
    }
}

fn ambiguous(name: &str, found: &[(String, &Node)]) -> Diagnostic {
    const SHOWN: usize = 8;
    let mut values: Vec<String> = found
        .iter()
        .take(SHOWN)
        .map(|(path, node)| format!("{path} = {}", node.value.brief()))
        .collect();
    if found.len() > SHOWN {
        values.push(format!("and {} more", found.len() - SHOWN));
    }
    let message = format!("`config.{name}` is ambiguous: {}", values.join(", "));
    let fault = Diagnostic::new("ambiguous-config", message).with_help(
        "make them equal in _bmad/custom/config.toml, or name the whole path in the template",
    );
    match found.iter().max_by_key(|(_, node)| node.origin.layer) {
        Some((_, node)) => fault.caused_at(node.origin.place()),
        None => fault,
    }
}
