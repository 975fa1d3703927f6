//! The methods of Python's types.

mod collections;
pub(crate) mod strings;

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, invalid, unsupported};
use crate::limits;
use crate::value::{self, Object, View, view};

/// Every attribute that Python has for the type, even if we refuse it: `is defined` can tell.
fn names(owner: &Value) -> &'static [&'static str] {
    match view(owner) {
        View::Str(_) => strings::NAMES,
        View::Seq(seq) if seq.is_tuple() => &["count", "index"],
        View::Seq(_) => collections::LIST_NAMES,
        View::Dict(_) => collections::DICT_NAMES,
        View::Bool(_) | View::Int(_) => &[
            "as_integer_ratio",
            "bit_count",
            "bit_length",
            "conjugate",
            "denominator",
            "from_bytes",
            "imag",
            "is_integer",
            "numerator",
            "real",
            "to_bytes",
        ],
        View::Float(_) => {
            &["as_integer_ratio", "conjugate", "fromhex", "hex", "imag", "is_integer", "real"]
        }
        View::Object(Object::Range(_)) => &["count", "index"],
        View::Object(Object::DictView(..)) => &["isdisjoint", "mapping"],
        View::Object(Object::Generator(_)) => &["close", "send", "throw"],
        View::Object(Object::Loop(_)) => &["changed", "cycle"],
        View::Object(Object::Cycler(_)) => &["next", "reset"],
        View::Object(Object::Moment(_)) => &["isoformat"],
        _ => &[],
    }
}

/// `owner.name`, if that is a method.
pub(crate) fn bind(owner: &Value, name: &str) -> Result<Option<Value>> {
    let Some(name) = names(owner).iter().find(|known| **known == name) else { return Ok(None) };
    if matches!(*name, "denominator" | "imag" | "mapping" | "numerator" | "real") {
        return Err(refused(owner, name));
    }
    Object::Method(owner.clone(), name).holding([owner]).map(Some)
}

fn refused(owner: &Value, name: &str) -> minijinja::Error {
    let what = format!("`{name}` of {}", value::describe(owner));
    unsupported(what, "use a filter or an operator instead")
}

pub(crate) fn call(owner: &Value, name: &str, arguments: Arguments) -> Result<Value> {
    limits::charge_steps(2)?;
    match (view(owner), name) {
        (View::Str(_), _) => strings::call(owner, name, arguments),
        (View::Seq(seq), _) => collections::list_method(owner, seq, name, arguments),
        (View::Dict(dict), _) => collections::dict_method(owner, dict, name, arguments),
        (View::Object(Object::Loop(_)), _) if !arguments.keywords.is_empty() => {
            Err(invalid(format!("`loop.{name}` takes its arguments by position")))
        }
        (View::Object(Object::Loop(cursor)), "cycle") => cursor.cycle(&arguments.positional),
        (View::Object(Object::Loop(cursor)), _) => cursor.changed(arguments.positional),
        (View::Object(Object::Cycler(cycler)), "next") => arguments.none().and(cycler.advance()),
        (View::Object(Object::Cycler(cycler)), _) => {
            arguments.none().map(|()| cycler.reset()).map(Value::from)
        }
        (View::Object(Object::Moment(moment)), _) => {
            arguments.none().and(value::text(&moment.printed.replace(' ', "T")))
        }
        (View::Float(number), "is_integer") => {
            arguments.none().map(|()| (number.fract() == 0.0).into())
        }
        _ => Err(refused(owner, name)),
    }
}
