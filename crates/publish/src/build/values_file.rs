//! The `customize.toml` of a plain skill whose text tells the agent to read one.

use render_skill_analysis::launcher::Action;
use render_skill_core::diagnostic::Code;
use render_skill_core::files::layout::CUSTOMIZE;
use render_skill_core::value::{Table, Value};
use render_skill_core::{Customization, Diagnostic, Result};

use crate::bundle::Bundle;

pub fn is_needed(built: &Bundle) -> bool {
    let names = [CUSTOMIZE, Action::Resolve.script()];
    built.texts().values().any(|text| names.iter().any(|name| text.contains(name)))
}

/// The values in force. The `shipped` file serves, with its comments, if nothing overrides it.
pub fn bytes(values: &Customization, shipped: &[u8]) -> Result<Vec<u8>> {
    if values.merged() == values.defaults() {
        return Ok(shipped.to_vec());
    }
    let text = toml::to_string(&to_table(values.merged()))
        .map_err(|error| Diagnostic::new(Code::Io, format!("cannot write {CUSTOMIZE}: {error}")))?;
    Ok(text.into_bytes())
}

fn to_table(table: &Table) -> toml::Table {
    table.iter().map(|(key, node)| (key.clone(), to_value(&node.value))).collect()
}

fn to_value(value: &Value) -> toml::Value {
    match value {
        Value::String(text) => text.as_str().into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Boolean(flag) => (*flag).into(),
        Value::Moment(moment) => moment.0.into(),
        Value::List(items) => {
            items.iter().map(|item| to_value(&item.value)).collect::<Vec<_>>().into()
        }
        Value::Table(table) => to_table(table).into(),
    }
}
