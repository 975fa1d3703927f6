//! Values without their origins, as the `toml` crate prints them.

use super::node::{Table, Value};

/// A table, with all that it holds.
pub fn to_table(table: &Table) -> toml::Table {
    table.iter().map(|(key, node)| (key.clone(), to_value(&node.value))).collect()
}

/// Any value.
pub fn to_value(value: &Value) -> toml::Value {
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
