//! Jinja2's filters.

mod html;
mod json;
mod links;
mod numbers;
mod ordering;
mod pretty;
mod selection;
mod sequences;
mod text;
mod wrap;

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Fault, Result, excerpt, unsupported};
use crate::limits;
use crate::value::{self, iterate, print};

type Filter = fn(&Value, Arguments) -> Result<Value>;

pub(crate) fn find(name: &str) -> Result<Filter, Fault> {
    Ok(match name {
        "abs" => numbers::abs,
        "attr" => selection::attr,
        "batch" => sequences::batch,
        "capitalize" => {
            |value, given| given.none().and(text::method(value, "capitalize", Vec::new()))
        }
        "center" => text::center,
        "count" | "length" => {
            |value, given| given.none().and(value::length(value)).map(Value::from)
        }
        "d" | "default" => default,
        "dictsort" => ordering::dictsort,
        "e" | "escape" => html::escape,
        "filesizeformat" => numbers::filesizeformat,
        "first" => sequences::first,
        "float" => numbers::float,
        "forceescape" => html::forceescape,
        "format" => text::format,
        "groupby" => ordering::groupby,
        "indent" => text::indent,
        "int" => numbers::int,
        "items" => sequences::items,
        "join" => sequences::join,
        "last" => sequences::last,
        "list" => |value, given| given.none().and_then(|()| value::list(iterate::collect(value)?)),
        "lower" => |value, given| given.none().and(text::method(value, "lower", Vec::new())),
        "map" => selection::map,
        "max" => |value, given| ordering::extreme(value, given, ">"),
        "min" => |value, given| ordering::extreme(value, given, "<"),
        "pprint" => pretty::pprint,
        "random" => |_, _| {
            Err(unsupported(
                "the `random` filter",
                "pick an item by its index, so that every render gives the same text",
            ))
        },
        "reject" => |value, given| selection::select(value, given, false),
        "rejectattr" => |value, given| selection::select_by_attribute(value, given, false),
        "replace" => text::replace,
        "reverse" => sequences::reverse,
        "round" => numbers::round,
        "safe" => html::safe,
        "select" => |value, given| selection::select(value, given, true),
        "selectattr" => |value, given| selection::select_by_attribute(value, given, true),
        "slice" => sequences::slice,
        "sort" => ordering::sort,
        "string" => |value, given| given.none().and(print::to_string_value(value)),
        "striptags" => html::striptags,
        "sum" => sequences::sum,
        "title" => text::title,
        "tojson" => json::tojson,
        "trim" => text::trim,
        "truncate" => text::truncate,
        "unique" => ordering::unique,
        "upper" => |value, given| given.none().and(text::method(value, "upper", Vec::new())),
        "urlencode" => html::urlencode,
        "urlize" => links::urlize,
        "wordcount" => text::wordcount,
        "wordwrap" => wrap::wordwrap,
        "xmlattr" => html::xmlattr,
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
    limits::charge_steps(2 + arguments.positional.len() + arguments.keywords.len())?;
    find(name)?(value, arguments)
}

fn default(value: &Value, arguments: Arguments) -> Result<Value> {
    let [fallback, boolean] = arguments.bind(["default_value", "boolean"])?;
    if value::is_undefined(value) || (boolean.flag_or(false)? && !value::truth(value)?) {
        return Ok(fallback.value.unwrap_or_else(|| "".into()));
    }
    Ok(value.clone())
}
