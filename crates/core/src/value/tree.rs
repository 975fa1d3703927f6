//! Finding values in nested tables, and the key that a wrong one was meant to be.

use super::key_path::KeyPath;
use super::node::{Node, Table, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::suggest::{closest, did_you_mean};
use crate::source::text::shorten;

/// The node at a path of keys.
pub fn get<'a>(table: &'a Table, path: &[impl AsRef<str>]) -> Option<&'a Node> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get(first.as_ref())?, |node, key| node.field(key.as_ref()))
}

/// As [`get`], to change the node.
pub(crate) fn get_mut<'a>(table: &'a mut Table, path: &[String]) -> Option<&'a mut Node> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get_mut(first)?, |node, key| match &mut node.value {
        Value::Table(inner) => inner.get_mut(key),
        _ => None,
    })
}

/// Everything that is not a table, with its path, in the order written.
pub fn leaves(table: &Table) -> Vec<(KeyPath, &Node)> {
    fn visit<'a>(table: &'a Table, path: &mut Vec<&'a str>, found: &mut Vec<(KeyPath, &'a Node)>) {
        for (key, node) in table {
            path.push(key);
            match node.as_table() {
                Some(inner) => visit(inner, path, found),
                None => found.push((path.iter().copied().collect(), node)),
            }
            path.pop();
        }
    }
    let mut found = Vec::new();
    visit(table, &mut Vec::new(), &mut found);
    found
}

/// The key beside a missing `path` that it was most likely meant to be.
pub fn likely_key(table: &Table, path: &[String]) -> Option<KeyPath> {
    let (name, parent) = path.split_last()?;
    let siblings = if parent.is_empty() { Some(table) } else { get(table, parent)?.as_table() };
    let sibling = closest(name, siblings?.keys().map(String::as_str))?;
    Some(parent.iter().map(String::as_str).chain([sibling]).collect())
}

/// As [`likely_key`], but also the same name, or nearly, under another table.
pub fn likely_key_anywhere(table: &Table, path: &[String]) -> Option<KeyPath> {
    likely_key(table, path).or_else(|| {
        let name = path.last()?;
        let leaves = leaves(table);
        let names = || leaves.iter().filter_map(|(path, _)| path.last().map(String::as_str));
        let meant = names().find(|other| other == name).or_else(|| closest(name, names()))?;
        let mut paths = leaves.iter().map(|(path, _)| path);
        paths.find(|path| path.last().is_some_and(|last| last == meant)).cloned()
    })
}

/// The fault of using a key that `customize.toml` does not have.
pub fn undeclared(defaults: &Table, path: &[String]) -> Diagnostic {
    let help = match likely_key_anywhere(defaults, path) {
        Some(likely) => did_you_mean(likely),
        None if defaults.is_empty() => "the skill has no customize.toml, or an empty one".into(),
        None => "remove it, or use a key that `render-skill explain` lists".into(),
    };
    let message = format!("`{}` is not declared in customize.toml", shorten(&path.join("."), 120));
    Diagnostic::new(Code::UndeclaredKey, message).with_help(help)
}
