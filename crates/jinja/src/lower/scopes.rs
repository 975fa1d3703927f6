//! Jinja2 decides while compiling which scope a name belongs to; MiniJinja decides while running.
//! Giving each name of each scope a variable of its own leaves the engine nothing to decide.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::machinery::ast::{Expr, Stmt};

use super::{Lowering, Outcome, Position, emit};
use crate::syntax::walk;

#[derive(Default)]
pub(super) struct Scope<'s> {
    locals: BTreeMap<&'s str, Local>,
    /// Names that the scope reads before it binds them, if it ever does.
    read_first: BTreeSet<&'s str>,
    is_template: bool,
}

#[derive(Clone)]
struct Local {
    variable: String,
    /// Whether the context supplies the name while the variable has no value.
    falls_back: bool,
}

/// The names of one scope, in the order Jinja2 meets them.
#[derive(Default)]
struct NameUses<'s> {
    read_first: BTreeSet<&'s str>,
    /// With whether the first binding is under an `if`.
    bound: BTreeMap<&'s str, bool>,
}

impl<'s> NameUses<'s> {
    fn expression(&mut self, expr: &Expr<'s>) {
        walk::names_read(expr, &mut |name| {
            if !self.bound.contains_key(name) {
                self.read_first.insert(name);
            }
        });
    }

    fn body(&mut self, body: &[Stmt<'s>], conditional: bool) {
        for statement in body {
            let parts = walk::parts(statement);
            parts.outer.iter().for_each(|expr| self.expression(expr));
            for name in parts.binds {
                self.bound.entry(name).or_insert(conditional);
            }
            if let Stmt::IfCond(_) = statement {
                parts.bodies.iter().for_each(|branch| self.body(branch, true));
            }
        }
    }
}

impl<'s> Lowering<'s> {
    fn local(&self, name: &str) -> Option<&Local> {
        self.scopes.iter().rev().find_map(|scope| scope.locals.get(name))
    }

    pub(super) fn is_local(&self, name: &str) -> bool {
        self.local(name).is_some()
    }

    /// The variable that the current scope has for a name it binds.
    pub(super) fn variable(&self, name: &str) -> String {
        self.local(name).map_or_else(|| "_".to_owned(), |local| local.variable.clone())
    }

    /// Gives each name a new variable.
    pub(super) fn declare(&mut self, names: Vec<&'s str>) -> Vec<(&'s str, String)> {
        names.into_iter().map(|name| (name, self.new_variable())).collect()
    }

    /// Opens a scope that has `parameters`, evaluates `exprs` and runs `body`. Each name that the
    /// body binds starts with the value it has outside.
    pub(super) fn enter_scope(
        &mut self,
        parameters: &[(&'s str, String)],
        exprs: &[Expr<'s>],
        body: &[Stmt<'s>],
    ) {
        let mut uses = NameUses::default();
        exprs.iter().for_each(|expr| uses.expression(expr));
        uses.body(body, false);
        let mut locals = BTreeMap::new();
        for (name, variable) in parameters {
            locals.insert(*name, Local { variable: variable.clone(), falls_back: false });
        }
        for (name, conditional) in uses.bound {
            if locals.contains_key(name) {
                continue;
            }
            let outer = self.local(name).cloned().unwrap_or_else(|| Local {
                variable: "unbound".to_owned(),
                falls_back: conditional
                    || uses.read_first.contains(name)
                    || self.scopes.iter().any(|scope| scope.read_first.contains(name)),
            });
            let variable = self.new_variable();
            self.open("{%set ");
            emit!(self, "{variable}={} %}}", outer.variable);
            locals.insert(name, Local { variable, ..outer });
        }
        let is_template = self.position.top_level;
        self.scopes.push(Scope { locals, read_first: uses.read_first, is_template });
    }

    /// Lowers something in a scope inside the current one.
    pub(super) fn scoped(
        &mut self,
        parameters: &[(&'s str, String)],
        exprs: &[Expr<'s>],
        body: &[Stmt<'s>],
        lower: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.at(Position { top_level: false, conditional: false, ..self.position }, |this| {
            this.enter_scope(parameters, exprs, body);
            lower(this)?;
            this.scopes.pop();
            Ok(())
        })
    }

    pub(super) fn read_name(&mut self, name: &str) {
        match self.local(name).cloned() {
            Some(Local { variable, falls_back: true }) => {
                emit!(self, "{variable}|or_lookup(context,\"{name}\")");
            }
            Some(Local { variable, .. }) => emit!(self, "{variable}|or_undefined(\"{name}\")"),
            None => emit!(self, "context|lookup(\"{name}\")"),
        }
    }

    /// Writes the context that another template gets: this one, and the variables in scope.
    pub(super) fn derived_context(&mut self) -> Outcome {
        // The context has the top level's variables, unless a parent template has since replaced
        // them, which only a macro can live to see.
        let in_macro = self.position.in_macro;
        let scopes = self.scopes.iter().filter(|scope| in_macro || !scope.is_template);
        let pairs: Vec<String> = scopes
            .flat_map(|scope| &scope.locals)
            .map(|(name, local)| format!("\"{name}\",{}", local.variable))
            .collect();
        self.steps += 2 * pairs.len();
        emit!(self, "context|derive([{}])", pairs.join(","));
        self.check_size()
    }
}
