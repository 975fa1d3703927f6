//! Lays one layer over those below it.
//!
//! Tables merge key by key. Lists of tables that all have a `code` (else an `id`) merge on that
//! field, a match replacing the whole entry in place. Other lists append, and anything else is
//! replaced. Only an edit can remove anything.

use std::collections::HashMap;

use super::node::{Node, Table, Value};
use crate::diagnostic::{Code, Diagnostic, Result};

/// The fields that identify an entry of a list, the stronger first.
pub const KEY_FIELDS: [&str; 2] = ["code", "id"];

pub fn merge(base: &mut Table, layer: &Table) -> Result<()> {
    merge_tables(base, layer, &mut Vec::new())
}

fn merge_tables<'a>(base: &mut Table, layer: &'a Table, path: &mut Vec<&'a str>) -> Result<()> {
    for (key, upper) in layer {
        let Some(lower) = base.get_mut(key) else {
            base.insert(key.clone(), upper.clone());
            continue;
        };
        path.push(key);
        match (&mut lower.value, &upper.value) {
            (Value::Table(lower), Value::Table(upper)) => merge_tables(lower, upper, path)?,
            (Value::List(items), Value::List(added)) => {
                merge_lists(items, added, path)?;
                if !added.is_empty() {
                    lower.origin = upper.origin.clone();
                }
            }
            _ => lower.replace(upper.clone()),
        }
        path.pop();
    }
    Ok(())
}

fn merge_lists(items: &mut Vec<Node>, added: &[Node], path: &[&str]) -> Result<()> {
    let Some(field) = key_field(items.iter().chain(added)) else {
        items.extend_from_slice(added);
        return Ok(());
    };
    let mut positions = HashMap::new();
    for (position, item) in items.iter().enumerate() {
        positions.insert(entry_key(item, field, path)?.to_owned(), position);
    }
    for item in added {
        let key = entry_key(item, field, path)?.to_owned();
        let position = *positions.entry(key).or_insert(items.len());
        match items.get_mut(position) {
            Some(slot) => slot.replace(item.clone()),
            None => items.push(item.clone()),
        }
    }
    Ok(())
}

/// The field on which these items merge, if they all have one.
pub fn key_field<'a>(items: impl Iterator<Item = &'a Node> + Clone) -> Option<&'static str> {
    items.clone().next()?;
    KEY_FIELDS.into_iter().find(|field| items.clone().all(|item| item.field(field).is_some()))
}

fn entry_key<'a>(item: &'a Node, field: &str, path: &[&str]) -> Result<&'a str> {
    let key = item.field(field).unwrap_or(item);
    key.as_str().filter(|text| !text.is_empty()).ok_or_else(|| {
        let (list, given) = (path.join("."), key.value.brief());
        let message = format!("`{field}` in `{list}` must be a non-empty string, not {given}");
        Diagnostic::new(Code::WrongShape, message)
            .at(key.origin.place())
            .with_help(format!("entries merge by it: write `{field} = \"a-name\"`"))
    })
}
