//! The project's central config, and how a template's name finds a value in it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::layers::merge::merge;
use crate::layers::node::{self, Node, Table};
use crate::suggest::{closest, did_you_mean};
use crate::text::shorten;
use crate::{Diagnostic, Layer, Result};

/// The values that templates see as `config`. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Config {
    layers: Vec<Layer>,
    merged: Arc<Table>,
    /// For each name, the way to every scalar that has it, as positions in the tables.
    scalars: Arc<HashMap<String, Vec<Vec<usize>>>>,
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
        let mut scalars = HashMap::new();
        index_scalars(&merged, &mut Vec::new(), &mut scalars);
        Ok(Self { layers, merged: Arc::new(merged), scalars: Arc::new(scalars) })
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
        let found = match path {
            [name] if naming != Naming::Exact => self.scalars_named(name),
            _ => Vec::new(),
        };
        if found.iter().any(|(_, node)| *node != found[0].1) {
            return Err(ambiguous(&path.join("."), &found));
        }
        found.into_iter().next().ok_or_else(|| self.missing(path, naming))
    }

    /// Every scalar of this name at any depth, with its dotted path.
    pub fn scalars_named(&self, name: &str) -> Vec<(String, &Node)> {
        let follow = |positions: &Vec<usize>| {
            let (mut table, mut keys, mut last) = (Some(&*self.merged), Vec::new(), None);
            for position in positions {
                let (key, node) = table?.get_index(*position)?;
                keys.push(key.as_str());
                (table, last) = (node.as_table(), Some(node));
            }
            Some((keys.join("."), last?))
        };
        self.scalars.get(name).into_iter().flatten().filter_map(follow).collect()
    }

    fn missing(&self, path: &[String], naming: Naming) -> Diagnostic {
        let by_name = path.len() == 1 && naming != Naming::Exact;
        let leaves = node::leaves(&self.merged);
        let names = leaves.iter().filter_map(|(path, _)| path.last().copied());
        let list =
            leaves.iter().find(|(leaf, _)| by_name && leaf.last() == Some(&path[0].as_str()));
        if let Some((leaf, node)) = list {
            return must_be_one_value(&format!("config.{}", leaf.join(".")), node);
        }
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
        let key = shorten(&path.join("."), 120);
        Diagnostic::new("missing-config", format!("`config.{key}` is not set")).with_help(help)
    }
}

pub(crate) fn must_be_one_value(key: &str, node: &Node) -> Diagnostic {
    Diagnostic::new("wrong-shape", format!("`{key}` must be one value, not a list"))
        .caused_at(node.origin.place())
        .with_help("remove the brackets")
}

fn index_scalars(
    table: &Table,
    way: &mut Vec<usize>,
    index: &mut HashMap<String, Vec<Vec<usize>>>,
) {
    for (position, (key, node)) in table.iter().enumerate() {
        way.push(position);
        if let Some(inner) = node.as_table() {
            index_scalars(inner, way, index);
        } else if node.is_scalar() {
            index.entry(key.clone()).or_default().push(way.clone());
        }
        way.pop();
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
