//! Jinja2's filters.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Fault, Result, excerpt};
use crate::limits;
use crate::value::{self, print};

type Filter = fn(&Value, Arguments) -> Result<Value>;

pub(crate) fn find(name: &str) -> Result<Filter, Fault> {
    Ok(match name {
        "count" | "length" => {
            |value, given| given.none().and(value::length(value)).map(Value::from)
        }
        "d" | "default" => default,
        "string" => |value, given| given.none().and(print::to_string_value(value)),
        _ => return Err(unknown(name)),
    })
}

fn unknown(name: &str) -> Fault {
    let help = match name {
        "split" => "write `value.split(...)`",
        "lines" => "write `value.splitlines()`",
        "strip" => "write `trim`",
        "len" | "size" => "write `length`",
        "bool" => "write `true if value else false`",
        "json" | "to_json" => "write `tojson`",
        _ => "only Jinja2's built-in filters exist; check the spelling",
    };
    Fault::syntax(format!("there is no filter named `{}`", excerpt(name))).help(help)
}

pub(crate) fn apply(name: &str, value: &Value, arguments: Arguments) -> Result<Value> {
    limits::steps(2 + arguments.positional.len() + arguments.keywords.len())?;
    find(name)?(value, arguments)
}

fn default(value: &Value, arguments: Arguments) -> Result<Value> {
    let [fallback, boolean] = arguments.bind(["default_value", "boolean"])?;
    if value::is_undefined(value) || (boolean.flag_or(false)? && !value::truth(value)?) {
        return Ok(fallback.value.unwrap_or_else(|| "".into()));
    }
    Ok(value.clone())
}
