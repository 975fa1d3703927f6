//! Following names through scopes, branches and macros.

use minijinja::machinery::ast::{Expr, IfCond, Macro, Stmt};

use super::{Defined, Meaning, Outliner, Path, Scope, add_new};
use crate::syntax::walk;

impl<'t, 's> Outliner<'t, 's> {
    pub(super) fn scope(&mut self, names: Vec<(&'s str, Meaning)>, body: impl FnOnce(&mut Self)) {
        self.scopes.push(Scope { names: names.into_iter().collect(), ..Scope::default() });
        body(self);
        // Latest first, as a macro mostly calls those defined before it.
        while let Some(index) = self.scopes.last_mut().and_then(|scope| scope.waiting.pop()) {
            let Defined { node, arguments, module, conditions } = &mut self.macros[index];
            let (node, arguments) = (*node, arguments.clone());
            let outer = std::mem::replace(&mut self.conditions, std::mem::take(conditions));
            self.scopes.push(Scope { module: module.take(), ..Scope::default() });
            self.macro_body(node, arguments);
            self.scopes.pop();
            self.conditions = outer;
        }
        self.scopes.pop();
    }

    pub(super) fn statements(&mut self, body: &'t [Stmt<'s>]) {
        for statement in body {
            if !self.is_full() {
                self.statement(statement);
            }
        }
    }

    fn statement(&mut self, statement: &'t Stmt<'s>) {
        match statement {
            Stmt::IfCond(node) => {
                let was_conditional = self.set_conditional(true);
                self.if_chain(node, Vec::new());
                self.set_conditional(was_conditional);
            }
            Stmt::ForLoop(node) => {
                let list = self.expression(&node.iter);
                let mut each = self.item_of(&list);
                add_new(&mut each.strings, list.members);
                let mut names = unknown(walk::names_bound(&node.target));
                if let (Expr::Var(_), [(_, item)]) = (&node.target, &mut names[..]) {
                    *item = each;
                }
                names.push(("loop", Meaning::default()));
                self.scope(names, |this| {
                    let filter = node.filter_expr.as_ref().map(|test| this.condition(test));
                    let tested = filter.unwrap_or_default().sources;
                    this.under(&tested, |this| this.statements(&node.body));
                });
                self.scope(Vec::new(), |this| this.statements(&node.else_body));
            }
            Stmt::WithBlock(node) => {
                let pairs = node.assignments.iter();
                let names = pairs.flat_map(|(target, value)| self.pair_up(target, value)).collect();
                self.scope(names, |this| this.statements(&node.body));
            }
            Stmt::Set(node) => {
                for (name, meaning) in self.pair_up(&node.target, &node.expr) {
                    self.found
                        .aliases
                        .extend(meaning.paths.iter().map(|path| (name.to_owned(), path.clone())));
                    self.assign(name, meaning);
                }
            }
            Stmt::Macro(node) => {
                let index = self.macros.len();
                let arguments = vec![Meaning::default(); node.args.len()];
                self.bytes += self.conditions.size();
                self.macros.push(Defined {
                    node,
                    arguments,
                    module: None,
                    conditions: self.conditions.clone(),
                });
                self.scopes.last_mut().into_iter().for_each(|scope| scope.waiting.push(index));
                self.assign(node.name, Meaning { macros: vec![index], ..Meaning::default() });
            }
            Stmt::CallBlock(node) => {
                self.call(&node.call);
                let arguments = vec![Meaning::default(); node.macro_decl.args.len()];
                self.macro_body(&node.macro_decl, arguments);
            }
            _ => self.plain_statement(statement),
        }
    }

    /// A statement that makes no aliases and takes no branches.
    fn plain_statement(&mut self, statement: &'t Stmt<'s>) {
        let parts = walk::parts(statement);
        let loads = matches!(
            statement,
            Stmt::Include(_) | Stmt::Import(_) | Stmt::FromImport(_) | Stmt::Extends(_)
        );
        let mut templates = Vec::new();
        for expr in parts.outer.iter().chain(&parts.inner) {
            let Meaning { strings, members, .. } = self.expression(expr);
            if loads {
                let line = self.skeleton.place(expr.span()).tag_line;
                templates.extend(strings.into_iter().chain(members));
                self.found.includes.extend(templates.iter().map(|name| (name.clone(), line)));
            }
        }
        self.scope(Vec::new(), |this| this.statements(parts.bodies[0]));
        parts.binds.into_iter().for_each(|name| self.assign(name, Meaning::default()));
        self.follow(statement, &templates);
    }

    /// Outlines an `if` or an `elif`, given the paths that the chain has tested before it.
    fn if_chain(&mut self, node: &'t IfCond<'s>, mut chain: Vec<Path>) {
        let tested = self.condition(&node.expr).sources;
        self.under(&tested, |this| this.statements(&node.true_body));
        add_new(&mut chain, tested);
        self.under(&chain, |this| match &node.false_body[..] {
            [Stmt::IfCond(next)] if !this.is_full() => this.if_chain(next, chain.clone()),
            otherwise => this.statements(otherwise),
        });
    }

    fn set_conditional(&mut self, conditional: bool) -> bool {
        let scope = self.scopes.last_mut();
        scope.is_some_and(|scope| std::mem::replace(&mut scope.conditional, conditional))
    }

    /// The names that `target = value` binds, with their meanings.
    fn pair_up(&mut self, target: &Expr<'s>, value: &Expr<'s>) -> Vec<(&'s str, Meaning)> {
        match (target, value) {
            (Expr::Var(var), _) => vec![(var.id, self.expression(value))],
            (Expr::List(targets), Expr::List(_) | Expr::Tuple(_))
                if targets.items.len() == walk::operands(value).len() =>
            {
                let pairs = targets.items.iter().zip(walk::operands(value));
                pairs.flat_map(|(target, value)| self.pair_up(target, value)).collect()
            }
            _ => {
                self.expression(value);
                unknown(walk::names_bound(target))
            }
        }
    }

    pub(super) fn assign(&mut self, name: &'s str, mut meaning: Meaning) {
        if self.scopes.last().is_some_and(|scope| scope.conditional)
            && let Some(mut earlier) = self.meaning_of(name)
        {
            earlier.merge(meaning);
            meaning = earlier;
        }
        if let Some(scope) = self.scopes.last_mut() {
            scope.names.insert(name, meaning);
        }
    }

    fn macro_body(&mut self, node: &'t Macro<'s>, arguments: Vec<Meaning>) {
        self.scope(unknown(vec!["caller", "kwargs", "varargs"]), |this| {
            let first_default = node.args.len() - node.defaults.len();
            let names = node.args.iter().flat_map(walk::names_bound);
            for (index, (name, mut meaning)) in names.zip(arguments).enumerate() {
                if let Some(default) = index.checked_sub(first_default) {
                    meaning.merge(this.expression(&node.defaults[default]));
                }
                this.assign(name, meaning);
            }
            this.statements(&node.body);
        });
    }
}

fn unknown(names: Vec<&str>) -> Vec<(&str, Meaning)> {
    names.into_iter().map(|name| (name, Meaning::default())).collect()
}
