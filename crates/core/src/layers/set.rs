//! `--set KEY=VALUE` as layers.

use std::sync::Arc;

use super::node::{self, Node, Origin, Table, Value};
use super::{Layer, LayerKind, parse};
use crate::customization::undeclared;
use crate::text::{Document, shorten};
use crate::{Diagnostic, Place, Result};

pub fn layers<'a>(
    assignments: impl IntoIterator<Item = &'a str>,
    defaults: &Table,
) -> Result<Vec<Layer>> {
    let mut paths: Vec<Vec<String>> = Vec::new();
    let mut layers = Vec::new();
    for assignment in assignments {
        let (key, typed) = assignment.split_once('=').ok_or_else(|| {
            let key = shorten(assignment, 80);
            Diagnostic::new("usage", format!("--set {key} has no value"))
                .with_help(format!("write --set {key}=VALUE"))
        })?;
        let path = node::split(key);
        let document = Document::named(format!("--set {}", shorten(key, 80)), None);
        let here = Place::whole(&document);
        let default = node::get(defaults, &path)
            .ok_or_else(|| undeclared(defaults, &path).at(here.clone()))?;
        if let Some(other) = paths.iter().find(|p| p.starts_with(&path) || path.starts_with(p)) {
            let message = format!("`{}` was already given", other.join("."));
            return Err(Diagnostic::new("usage", message).at(here).with_help("set each key once"));
        }
        layers.push(Layer::assigning(&path, value(typed, default, document)?));
        paths.push(path);
    }
    Ok(layers)
}

fn value(typed: &str, default: &Node, document: Arc<Document>) -> Result<Node> {
    let plain = match (&default.value, typed) {
        (Value::String(_), _) if !typed.starts_with(['"', '\'']) => Value::String(typed.into()),
        // Templates print booleans this way, so people type them this way.
        (_, "True") => Value::Boolean(true),
        (_, "False") => Value::Boolean(false),
        _ => return toml_value(typed, default, &document),
    };
    Ok(Node::new(plain, Origin { layer: LayerKind::Set, document, span: None }))
}

fn toml_value(typed: &str, default: &Node, named: &Arc<Document>) -> Result<Node> {
    let text = format!("value = {typed}").into();
    let document = Arc::new(Document { name: named.name.clone(), path: None, text });
    let parsed = parse::table(&document, LayerKind::Set);
    if let Ok(table) = &parsed
        && let (1, Some(node)) = (table.len(), table.get("value"))
    {
        return Ok(node.clone());
    }
    let example = match &default.value {
        Value::String(_) => "close the quotes, or leave them out".to_owned(),
        Value::List(_) => "write a list, such as '[\"one\", \"two\"]'".to_owned(),
        Value::Table(_) => "set one of its keys".to_owned(),
        other => format!("write {}, such as {}", other.type_name(), other.brief().replace('"', "")),
    };
    let fault = match parsed {
        Err(fault) if fault.code() == "limit" || fault.message().contains("backslash") => fault,
        _ => Diagnostic::new("usage", format!("`{}` is not one TOML value", shorten(typed, 80)))
            .with_help(example),
    };
    Err(fault.at(Place::whole(named)))
}
