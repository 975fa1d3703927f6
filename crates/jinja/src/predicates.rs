//! Jinja2's tests: what follows `is`.

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Fault, Result, excerpt, unsupported};
use crate::python::case;
use crate::value::{self, Key, Object, View, arithmetic, compare, print, view};
use crate::{filters, limits};

#[derive(Clone, Copy)]
pub(crate) enum Predicate {
    Plain(fn(&Value) -> Result<bool>),
    /// With the name of its parameter.
    Binary(&'static str, fn(&Value, &Value) -> Result<bool>),
    Operator(&'static str),
}

pub(crate) fn find(name: &str) -> Result<Predicate, Fault> {
    use Predicate::{Binary, Operator, Plain};
    Ok(match name {
        "boolean" => Plain(|value| Ok(matches!(view(value), View::Bool(_)))),
        "callable" => Plain(|value| Ok(is_callable(value))),
        "defined" => Plain(|value| Ok(!value::is_undefined(value))),
        "divisibleby" => Binary("num", |value, divisor| leaves(value, divisor, 0)),
        "escaped" => Plain(|value| Ok(print::is_markup(value))),
        "even" => Plain(|value| leaves(value, &2.into(), 0)),
        "false" => Plain(|value| Ok(matches!(view(value), View::Bool(false)))),
        "filter" => Plain(|value| names(value, |name| filters::find(name).is_ok())),
        "float" => Plain(|value| Ok(matches!(view(value), View::Float(_)))),
        "in" => Binary("seq", |value, container| compare::contains(container, value)),
        "integer" => Plain(|value| Ok(matches!(view(value), View::Int(_)))),
        "iterable" => Plain(is_iterable),
        "lower" => Plain(|value| printed(value, case::is_lower)),
        "mapping" => Plain(|value| Ok(matches!(view(value), View::Dict(_)))),
        "none" => Plain(|value| Ok(value.is_none())),
        "number" => Plain(|value| Ok(view(value).as_float().is_some())),
        "odd" => Plain(|value| leaves(value, &2.into(), 1)),
        "sameas" => Binary("other", is_same),
        "sequence" => Plain(|value| Ok(is_sequence(value))),
        "string" => Plain(|value| Ok(matches!(view(value), View::Str(_)))),
        "test" => Plain(|value| names(value, |name| find(name).is_ok())),
        "true" => Plain(|value| Ok(matches!(view(value), View::Bool(true)))),
        "undefined" => Plain(|value| Ok(value::is_undefined(value))),
        "upper" => Plain(|value| printed(value, case::is_upper)),
        "==" | "eq" | "equalto" => Operator("=="),
        "!=" | "ne" => Operator("!="),
        "<" | "lt" | "lessthan" => Operator("<"),
        "<=" | "le" => Operator("<="),
        ">" | "gt" | "greaterthan" => Operator(">"),
        ">=" | "ge" => Operator(">="),
        _ => return Err(unknown(name)),
    })
}

fn unknown(name: &str) -> Fault {
    let help = match name {
        "startingwith" | "startswith" => "write `value.startswith(...)`",
        "endingwith" | "endswith" => "write `value.endswith(...)`",
        "empty" => "write `not value`",
        "contains" | "containing" => "write `item in value`",
        _ => "only Jinja2's built-in tests exist; to compare values, write `==`",
    };
    Fault::syntax(format!("there is no test named `{}`", excerpt(name))).help(help)
}

pub(crate) fn apply(name: &str, value: &Value, arguments: Arguments) -> Result<bool> {
    limits::charge_steps(1 + arguments.positional.len() + arguments.keywords.len())?;
    match find(name)? {
        Predicate::Plain(test) => arguments.none().and_then(|()| test(value)),
        Predicate::Binary(parameter, test) => {
            let [other] = arguments.bind([parameter])?;
            test(value, other.required()?)
        }
        Predicate::Operator(operator) => {
            let [other] = arguments.by_position(["other"])?;
            compare::compare(value, operator, other.required()?)
        }
    }
}

fn leaves(value: &Value, divisor: &Value, remainder: i32) -> Result<bool> {
    compare::equal(&arithmetic::apply(value, "%", divisor)?, &remainder.into())
}

fn names(value: &Value, exists: fn(&str) -> bool) -> Result<bool> {
    limits::charge_steps(8)?;
    Ok(matches!(Key::of(value)?, Key::Text(name) if exists(&name)))
}

fn printed(value: &Value, test: fn(&str) -> bool) -> Result<bool> {
    let text = print::to_text(value)?;
    limits::charge_parse(text.len()).map(|()| test(&text))
}

fn is_callable(value: &Value) -> bool {
    use Object::{Global, HostFunction, Joiner, Loop, Macro, Method, Undefined};
    matches!(
        value::object(value),
        Some(
            Global(_)
                | HostFunction(..)
                | Joiner(_)
                | Loop(_)
                | Macro(_)
                | Method(..)
                | Undefined(_)
        )
    )
}

fn is_iterable(value: &Value) -> Result<bool> {
    use Object::{DictView, Generator, Loop, Range, Table};
    match view(value) {
        View::Undefined(_) => value::defined(value).map(|()| true),
        View::Object(Table(table)) => Err(table.misused("cannot be looped over")),
        View::Object(object) => {
            Ok(matches!(object, DictView(..) | Generator(_) | Loop(_) | Range(_)))
        }
        other => Ok(matches!(other, View::Str(_) | View::Seq(_) | View::Dict(_))),
    }
}

fn is_sequence(value: &Value) -> bool {
    match view(value) {
        View::Undefined(undefined) => undefined.lenient,
        View::Str(_) | View::Seq(_) | View::Dict(_) | View::Object(Object::Range(_)) => true,
        _ => false,
    }
}

/// Python's `is`. Whether equal strings, tuples or large numbers are one object is up to Python.
fn is_same(left: &Value, right: &Value) -> Result<bool> {
    match (view(left), view(right)) {
        (View::None, View::None) => Ok(true),
        (View::Bool(a), View::Bool(b)) => Ok(a == b),
        (View::Int(a @ -5..=256), View::Int(b)) => Ok(a == b),
        (View::Object(Object::Global(a)), View::Object(Object::Global(b))) => Ok(a == b),
        _ if compare::is_same_object(left, right) => Ok(true),
        (View::Seq(a), _) if !a.is_tuple() => Ok(false),
        (View::Int(_) | View::Float(_) | View::Str(_) | View::Seq(_), _)
            if value::describe(left) == value::describe(right) && compare::equal(left, right)? =>
        {
            Err(unsupported("`sameas` on equal strings, tuples or large numbers", "write `==`"))
        }
        _ => Ok(false),
    }
}
