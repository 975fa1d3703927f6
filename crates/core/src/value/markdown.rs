//! How lists print when a template inserts them whole.

use render_skill_jinja::python;

use super::node::{Node, Value};
use super::shape::ListShape;

/// Agents and existing skills match on this sentence, so it is part of the format.
const NO_LENSES: &str =
    "No active review layers. HALT with blocking condition `no active review layers`.";

/// A list as Markdown: bullets, or a section for each lens.
pub fn list(items: &[Node], shape: ListShape) -> String {
    match shape {
        ListShape::Lenses => lenses(items),
        _ if items.is_empty() => "_None._".to_owned(),
        _ => items.iter().map(bullet).collect::<Vec<_>>().join("\n"),
    }
}

fn bullet(item: &Node) -> String {
    let text = match item.as_table() {
        Some(table) => {
            let fields = table.iter().map(|(name, node)| format!("{name}: {}", plain(&node.value)));
            fields.collect::<Vec<_>>().join("\n")
        }
        None => plain(&item.value),
    };
    format!("- {}", python::splitlines(&text).collect::<Vec<_>>().join("\n  "))
}

fn lenses(items: &[Node]) -> String {
    let section = |lens: &Node| {
        let field = |name| lens.field(name).and_then(Node::as_str);
        let instruction = field("instruction")?.trim_matches(python::is_space);
        let condition = field("when").map(|when| format!("Run only when: {when}\n\n"));
        let (name, id, condition) = (field("name")?, field("id")?, condition.unwrap_or_default());
        (!instruction.is_empty())
            .then(|| format!("#### {name} (`{id}`)\n\n{condition}{instruction}"))
    };
    let sections: Vec<String> = items.iter().filter_map(section).collect();
    if sections.is_empty() { NO_LENSES.to_owned() } else { sections.join("\n\n") }
}

/// As Python's `str()` prints it, except that a date inside a list is its text.
pub fn plain(value: &Value) -> String {
    let quoted = |node: &Node| match &node.value {
        Value::String(text) => python::string_repr(text),
        other => plain(other),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => python::float_repr(*number),
        Value::Boolean(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Value::Moment(moment) => moment.printed(),
        Value::List(items) => {
            format!("[{}]", items.iter().map(quoted).collect::<Vec<_>>().join(", "))
        }
        Value::Table(table) => {
            let fields = table
                .iter()
                .map(|(key, node)| format!("{}: {}", python::string_repr(key), quoted(node)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
