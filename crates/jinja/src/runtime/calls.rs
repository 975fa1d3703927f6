//! Calling whatever can be called, and Jinja2's rules for the arguments of macros.

use minijinja::{State, Value};

use super::{elements, number, word};
use crate::arguments::Arguments;
use crate::error::{Result, excerpt, invalid};
use crate::host::{HostPath, Site};
use crate::value::{self, Dict, Object, print};
use crate::{limits, methods};

pub(crate) struct Macro {
    /// The engine's macro. It takes every parameter by position, and then the implicit ones.
    function: Value,
    name: Value,
    parameters: Value,
    takes_caller: bool,
    takes_kwargs: bool,
    takes_varargs: bool,
}

pub(super) fn define_macro(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let takes = elements(&given[3]);
    let defined = Macro {
        function: given[0].clone(),
        name: given[1].clone(),
        parameters: given[2].clone(),
        takes_caller: takes[0].is_true(),
        takes_kwargs: takes[1].is_true(),
        takes_varargs: takes[2].is_true(),
    };
    Object::Macro(defined).holding([])
}

impl Macro {
    pub fn attribute(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "name" if word(&self.name) == "caller" => Value::from(()),
            "name" => self.name.clone(),
            "arguments" => value::tuple(elements(&self.parameters).to_vec())?,
            "caller" => self.takes_caller.into(),
            "catch_kwargs" => self.takes_kwargs.into(),
            "catch_varargs" => self.takes_varargs.into(),
            _ => return Ok(None),
        }))
    }

    fn call(&self, state: &mut State<'_, '_>, mut arguments: Arguments) -> Result<Value> {
        let names = elements(&self.parameters);
        limits::charge_steps(names.len().saturating_mul(1 + arguments.keywords.len()))?;
        let fault = |problem: String| invalid(format!("`{}` {problem}", excerpt(word(&self.name))));
        let mut values = std::mem::take(&mut arguments.positional);
        let surplus = values.split_off(names.len().min(values.len()));
        for name in &names[values.len()..] {
            values.push(arguments.take_keyword(word(name)).unwrap_or_default());
        }
        if self.takes_caller {
            let caller = arguments.take_keyword("caller").filter(|caller| !caller.is_none());
            values.push(caller.unwrap_or_default());
        }
        if self.takes_kwargs {
            let pair = |(name, value)| (Value::from(name), value);
            values.push(Dict::make(&arguments.keywords.into_iter().map(pair).collect::<Vec<_>>())?);
        } else if let Some((name, _)) = arguments.keywords.first() {
            return Err(fault(match &**name {
                "caller" => "does not use `caller`, so it takes no call block".to_owned(),
                _ if names.iter().any(|known| *word(known) == **name) => {
                    format!("is given `{}` twice", excerpt(name))
                }
                _ => format!("has no parameter named `{}`", excerpt(name)),
            }));
        }
        if self.takes_varargs {
            values.push(value::tuple(surplus)?);
        } else if !surplus.is_empty() {
            return Err(fault(format!("is given too many arguments: it takes {}", names.len())));
        }
        self.function.call(state, &values)
    }
}

/// Takes the callee, the line of the call, and the arguments.
pub(super) fn call(state: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let arguments = Arguments::from_engine(&given[2..]);
    match value::object(&given[0]) {
        Some(Object::Macro(called)) => called.call(state, arguments),
        Some(Object::Loop(cursor)) => cursor.recurse(state, arguments),
        _ => {
            let site = Site { template: state.name(), line: number(&given[1]) };
            call_function(&given[0], arguments, site)
        }
    }
}

/// Calls anything that runs no template code.
pub(crate) fn call_function(callee: &Value, arguments: Arguments, site: Site<'_>) -> Result<Value> {
    match value::object(callee) {
        Some(Object::Method(owner, name)) => methods::call(owner, name, arguments),
        Some(Object::Global(global)) => global.call(arguments),
        Some(Object::Joiner(joiner)) => arguments.none().map(|()| joiner.call()),
        Some(Object::HostFunction(function, parameter)) => {
            call_host(function, parameter, arguments, site)
        }
        _ => Err(value::mismatch(callee, "cannot be called")),
    }
}

fn call_host(
    function: &HostPath,
    parameter: &'static str,
    arguments: Arguments,
    site: Site<'_>,
) -> Result<Value> {
    let [argument] = arguments.bind([parameter])?;
    let argument = print::to_text(argument.required()?)?;
    limits::charge_steps(8).and(limits::charge_bytes(argument.len()))?;
    value::text(&function.cache.host.call(&function.name(), &argument, site)?)
}
