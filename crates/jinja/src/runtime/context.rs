//! The names that a template gets from outside, and those that it shows to others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use minijinja::value::ObjectRepr;
use minijinja::{State, Value};

use super::{Global, elements, word};
use crate::error::{Result, excerpt, invalid};
use crate::host::HostCache;
use crate::library::{self, Library};
use crate::limits;
use crate::templates::CompileBudget;
use crate::value::{self, Dict, Object, View, iterate, lock, view};

/// What all the contexts of one render share.
struct Render {
    library: Arc<Library>,
    budget: Arc<CompileBudget>,
    cache: Arc<HostCache>,
    /// A template imported without context runs once.
    modules: Mutex<BTreeMap<String, Value>>,
    /// The middle of `a < b < c`, between its two comparisons.
    held: Mutex<Value>,
}

pub(super) struct Context {
    render: Arc<Render>,
    /// With whether an importer sees the name.
    names: Mutex<BTreeMap<Arc<str>, (Value, bool)>>,
    sees_host: bool,
    /// Made for an import or an include without context.
    is_isolated: bool,
}

/// An imported template.
pub(crate) struct Module {
    pub exports: Dict,
    pub output: Value,
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("context")
    }
}

impl minijinja::value::Object for Context {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

/// The context that a render starts with.
pub(crate) fn root_context(
    library: &Arc<Library>,
    budget: &Arc<CompileBudget>,
    cache: &Arc<HostCache>,
) -> Value {
    let render = Arc::new(Render {
        library: library.clone(),
        budget: budget.clone(),
        cache: cache.clone(),
        modules: Mutex::default(),
        held: Mutex::default(),
    });
    let context = Context { render, names: Mutex::default(), sees_host: true, is_isolated: false };
    Value::from_object(context)
}

fn context(given: &Value) -> Result<&Context> {
    given.downcast_object_ref().ok_or_else(|| invalid("the template's context is gone"))
}

pub(crate) fn lookup(given: &Value, name: &str) -> Result<Value> {
    let context = context(given)?;
    if let Some((value, _)) = lock(&context.names).get(name) {
        return Ok(value.clone());
    }
    if let Some(global) = Global::named(name) {
        return Object::Global(global).holding([]);
    }
    let help = match context.render.cache.lookup(&[], name)? {
        Some(found) if context.sees_host => return Ok(found),
        Some(found) if matches!(view(&found), View::Object(Object::HostFunction(..))) => {
            return Ok(found);
        }
        Some(_) => "add `with context` to the tag that imports or includes this template",
        None if name == "loop" => "`loop` exists only inside a `for`; pass on what is needed of it",
        None => "check the spelling, or wrap a placeholder in {% raw %}...{% endraw %}",
    };
    value::undefined_name(&excerpt(name), help)
}

pub(super) fn publish(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    set_name(&given[1], word(&given[2]), given[0].clone(), given[3].is_true())?;
    Ok(given[0].clone())
}

pub(crate) fn set_name(given: &Value, name: &str, value: Value, exported: bool) -> Result<()> {
    lock(&context(given)?.names).insert(name.into(), (value, exported));
    Ok(())
}

/// A copy of the context with more names, given as name, value, name, value.
pub(super) fn derive(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let Context { render, names, sees_host, .. } = context(&given[0])?;
    let mut names = lock(names).clone();
    limits::charge_steps(2 * names.len())?;
    names.values_mut().for_each(|(_, exported)| *exported = false);
    for pair in elements(&given[1]).chunks_exact(2).filter(|pair| !pair[1].is_undefined()) {
        names.insert(word(&pair[0]).into(), (pair[1].clone(), false));
    }
    let (render, names) = (render.clone(), Mutex::new(names));
    Ok(Value::from_object(Context { render, names, sees_host: *sees_host, is_isolated: false }))
}

pub(super) fn isolate(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let (render, names) = (context(&given[0])?.render.clone(), Mutex::default());
    Ok(Value::from_object(Context { render, names, sees_host: false, is_isolated: true }))
}

/// Whether the template exists. If so, it is now ready for the engine's loader.
fn prepare(render: &Render, name: &Value) -> Result<bool> {
    let name = name.as_str().ok_or_else(|| value::mismatch(name, "cannot name a template"))?;
    limits::charge_parse(name.len())?;
    let Some(index) = render.library.find(name) else { return Ok(false) };
    render.library.code(index, &render.budget)?;
    Ok(true)
}

/// The name after `import` or `extends`.
pub(super) fn template(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    if prepare(&context(&given[1])?.render, &given[0])? {
        return Ok(given[0].clone());
    }
    Err(library::missing(word(&given[0])).into())
}

/// The first that exists of the names after `include`, or an empty list if none need exist.
pub(super) fn choose_template(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let names = match view(&given[0]) {
        View::Str(_) => vec![given[0].clone()],
        View::None => Vec::new(),
        _ => iterate::collect(&given[0])?,
    };
    for name in names.iter().filter(|name| !value::is_undefined(name)) {
        if prepare(&context(&given[1])?.render, name)? {
            return Ok(name.clone());
        }
    }
    if given[2].is_true() {
        return Ok(Value::from_object(Vec::<Value>::new()));
    }
    let tried: Vec<String> = names.iter().take(5).filter_map(Value::as_str).map(excerpt).collect();
    if tried.is_empty() {
        return Err(invalid("`include` is given no template name"));
    }
    Err(library::missing(&tried.join("` or `")).into())
}

pub(super) fn loaded_module(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let context = context(&given[0])?;
    let loaded = lock(&context.render.modules).get(word(&given[1])).cloned();
    Ok(loaded.filter(|_| context.is_isolated).unwrap_or_else(|| Value::from(())))
}

/// What a template left in its context, given its name and its output.
pub(super) fn new_module(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    let context = context(&given[0])?;
    let pairs: Vec<(Value, Value)> = lock(&context.names)
        .iter()
        .filter(|(_, (_, exported))| *exported)
        .map(|(name, (value, _))| (Value::from(name.clone()), value.clone()))
        .collect();
    let module = Module { exports: Dict::of(&pairs)?, output: given[2].clone() };
    let module = Object::Module(module).holding(pairs.iter().map(|(_, value)| value))?;
    if context.is_isolated {
        lock(&context.render.modules).insert(word(&given[1]).to_owned(), module.clone());
    }
    Ok(module)
}

/// Compares, and in a chain keeps the right side for [`held`].
pub(super) fn compare(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    if let Some(chain) = given.get(3) {
        *lock(&context(chain)?.render.held) = given[2].clone();
    }
    value::compare::compare(&given[0], word(&given[1]), &given[2]).map(Value::from)
}

pub(super) fn held(_: &mut State<'_, '_>, given: &[Value]) -> Result<Value> {
    Ok(std::mem::take(&mut *lock(&context(&given[0])?.render.held)))
}
