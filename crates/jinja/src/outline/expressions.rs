//! Finding the reads, comparisons, conditions and calls in an expression.

use minijinja::machinery::ast::{
    self, BinOpKind, CallArg, CompareOpKind, Expr, Spanned, UnaryOpKind,
};

use super::{
    Call, Comparison, Conditions, HintKind, Meaning, Outliner, Path, Read, add_new, size_of_strings,
};
use crate::runtime::Global;
use crate::syntax::walk;
use crate::value::{View, view};

/// How two values are compared.
#[derive(Clone, Copy)]
enum Relation {
    Equality,
    Membership,
    Other,
}

impl<'s> Outliner<'_, 's> {
    /// The line of the first word of `expr`. MiniJinja's own spans start a token early or late.
    fn line_of(&mut self, mut expr: &Expr<'s>) -> usize {
        while let Some(first) = walk::operands(expr).first() {
            expr = first;
        }
        self.line = self.skeleton.place(expr.span()).line;
        self.line
    }

    /// What a name that the template defines stands for.
    pub(super) fn meaning_of(&mut self, name: &str) -> Option<Meaning> {
        let meaning = self.scopes.iter().rev().find_map(|scope| scope.get(name))?;
        if self.is_full() {
            return Some(Meaning::default());
        }
        self.bytes += 4 * meaning.size();
        Some(meaning.clone())
    }

    fn is_free(&self, name: &str) -> bool {
        !matches!(name, "self" | "super")
            && Global::named(name).is_none()
            && !self.scopes.iter().any(|scope| scope.get(name).is_some())
    }

    /// Outlines an expression whose truth is branched on.
    pub(super) fn condition(&mut self, expr: &Expr<'s>) -> Meaning {
        let meaning = self.expression(expr);
        let line = self.line_of(expr);
        let reads = meaning.truths.iter().map(|path| Read { path: path.clone(), line });
        self.found.conditions.extend(reads);
        self.hint(&meaning.sources, &HintKind::Tested);
        meaning
    }

    pub(super) fn expression(&mut self, expr: &Expr<'s>) -> Meaning {
        if self.is_full() {
            return Meaning::default();
        }
        let meaning = match expr {
            Expr::Const(constant) => {
                let strings = constant.value.as_str().map(str::to_owned).into_iter().collect();
                let numbers = match view(&constant.value) {
                    View::Bool(_) => Vec::new(),
                    other => other.as_float().into_iter().collect(),
                };
                Meaning { strings, numbers, ..Meaning::default() }
            }
            Expr::Var(_) | Expr::GetAttr(_) => self.path(expr),
            Expr::GetItem(node) if string(&node.subscript_expr).is_some() => self.path(expr),
            Expr::UnaryOp(node) if matches!(node.op, UnaryOpKind::Not) => {
                truth_of(self.expression(&node.expr))
            }
            Expr::UnaryOp(node) => {
                let operand = self.expression(&node.expr);
                let numbers = operand.numbers.iter().map(|number| -number).collect();
                Meaning { numbers, ..operand.derived() }
            }
            Expr::BinOp(node) => self.binary(node),
            Expr::Compare(node) => self.chain(node),
            Expr::IfExpr(node) => self.inline_if(node, Vec::new()),
            Expr::Test(node) => self.test(node),
            Expr::Filter(node) => self.filter(node.name, expr),
            Expr::GetItem(node) => {
                let (table, key) =
                    (self.expression(&node.expr), self.expression(&node.subscript_expr));
                self.relate((&node.subscript_expr, key), Relation::Membership, (&node.expr, table))
            }
            Expr::Call(node) => self.call(node),
            Expr::List(_) | Expr::Tuple(_) | Expr::Map(_) => self.collection(expr),
            _ => self.any_of(expr).derived(),
        };
        self.bytes += meaning.size();
        meaning
    }

    fn any_of(&mut self, expr: &Expr<'s>) -> Meaning {
        let mut meaning = Meaning::default();
        walk::operands(expr)
            .into_iter()
            .for_each(|operand| meaning.merge(self.expression(operand)));
        meaning
    }

    fn filter(&mut self, name: &str, expr: &Expr<'s>) -> Meaning {
        let meaning = self.any_of(expr);
        match name {
            "default" | "d" => {
                self.hint(&meaning.paths, &HintKind::Optional);
                meaning
            }
            // Like `default`, these pass on a value that equals a literal of the template.
            "string" | "trim" | "lower" | "upper" => meaning,
            "length" | "count" => {
                let lengths = meaning.nearest_paths().to_vec();
                self.hint(&lengths, &HintKind::Length(0));
                Meaning { lengths, ..meaning.derived() }
            }
            _ => meaning.derived(),
        }
    }

    fn path(&mut self, expr: &Expr<'s>) -> Meaning {
        let mut keys = Vec::new();
        let mut base = expr;
        loop {
            let (key, owner) = match base {
                Expr::GetAttr(node) => (node.name, &node.expr),
                Expr::GetItem(node) => match string(&node.subscript_expr) {
                    Some(key) => (key, &node.expr),
                    None => break,
                },
                _ => break,
            };
            keys.push(key.to_owned());
            base = owner;
        }
        keys.reverse();
        let owner = match base {
            Expr::Var(var) if self.is_free(var.id) => Meaning::of_paths(vec![vec![var.id.into()]]),
            Expr::Var(var) if keys.is_empty() => {
                return self.meaning_of(var.id).unwrap_or_default();
            }
            Expr::Var(var) => self.meaning_of(var.id).unwrap_or_default(),
            _ => self.expression(base),
        };
        if let (Some(module), [name]) = (&owner.module, &keys[..]) {
            return module.get(name).cloned().unwrap_or_default();
        }
        if owner.paths.is_empty() {
            return owner.derived();
        }
        let paths: Vec<Path> =
            owner.paths.into_iter().map(|path| [path, keys.clone()].concat()).collect();
        let line = self.line_of(base);
        self.found.reads.extend(paths.iter().map(|path| Read { path: path.clone(), line }));
        Meaning::of_paths(paths)
    }

    fn collection(&mut self, expr: &Expr<'s>) -> Meaning {
        let mut meaning = Meaning::default();
        for (index, operand) in walk::operands(expr).into_iter().enumerate() {
            let item = self.expression(operand);
            add_new(&mut meaning.sources, item.sources);
            add_new(&mut meaning.numbers, item.numbers);
            // `in` looks at the keys of a dict, not at its values.
            if index % 2 == 0 || !matches!(expr, Expr::Map(_)) {
                meaning.members.extend(item.strings);
            }
        }
        meaning
    }

    fn binary(&mut self, node: &ast::BinOp<'s>) -> Meaning {
        let relation = match node.op {
            BinOpKind::ScAnd | BinOpKind::ScOr => {
                let mut meaning = self.condition(&node.left);
                let right = self.under(&meaning.sources, |this| this.expression(&node.right));
                meaning.merge(right);
                return meaning;
            }
            BinOpKind::Eq | BinOpKind::Ne => Relation::Equality,
            BinOpKind::In => Relation::Membership,
            _ => Relation::Other,
        };
        let (left, right) = (self.expression(&node.left), self.expression(&node.right));
        self.relate((&node.left, left), relation, (&node.right, right))
    }

    fn chain(&mut self, node: &ast::Compare<'s>) -> Meaning {
        let mut meaning = Meaning::default();
        let mut left = (&node.expr, self.expression(&node.expr));
        for link in &node.ops {
            let relation = match link.op {
                CompareOpKind::Eq | CompareOpKind::Ne => Relation::Equality,
                CompareOpKind::In | CompareOpKind::NotIn => Relation::Membership,
                _ => Relation::Other,
            };
            let right = (&link.expr, self.expression(&link.expr));
            meaning.merge(self.relate(left, relation, right.clone()));
            left = right;
        }
        meaning
    }

    fn test(&mut self, node: &ast::Test<'s>) -> Meaning {
        let mut subject = self.expression(&node.expr);
        if matches!(node.name, "defined" | "undefined" | "none") {
            self.hint(&subject.paths, &HintKind::Optional);
        }
        let relation = match node.name {
            "true" | "false" => return truth_of(subject),
            "eq" | "equalto" | "ne" | "sameas" => Relation::Equality,
            "in" => Relation::Membership,
            _ => Relation::Other,
        };
        for other in node.args.iter().map(walk::argument) {
            let meaning = self.expression(other);
            subject = self.relate((&node.expr, subject), relation, (other, meaning));
        }
        if node.args.is_empty() { subject.derived() } else { subject }
    }

    /// Takes note of a comparison, and gives its meaning.
    fn relate(
        &mut self,
        left: (&Expr<'s>, Meaning),
        relation: Relation,
        right: (&Expr<'s>, Meaning),
    ) -> Meaning {
        self.hint_numbers(&left.1, &right.1);
        self.hint_numbers(&right.1, &left.1);
        let mut result = Meaning::default();
        match relation {
            Relation::Equality => {
                for ((expr, subject), (other_expr, other)) in [(&left, &right), (&right, &left)] {
                    self.note_comparison(expr, subject, &other.strings);
                    self.hint_strings(subject, other, HintKind::Equals);
                    let is_flag = |value| matches!(view(value), View::Bool(_));
                    if matches!(other_expr, Expr::Const(constant) if is_flag(&constant.value)) {
                        add_new(&mut result.truths, subject.truths.clone());
                    }
                }
            }
            Relation::Membership => {
                self.note_comparison(left.0, &left.1, &right.1.members);
                self.hint_strings(&left.1, &right.1, HintKind::Equals);
                self.hint_strings(&right.1, &left.1, HintKind::Contains);
            }
            Relation::Other => {}
        }
        result.merge(left.1.derived());
        result.merge(right.1.derived());
        result
    }

    fn note_comparison(&mut self, expr: &Expr<'s>, subject: &Meaning, literals: &[String]) {
        for path in subject.paths.iter().filter(|_| !literals.is_empty()) {
            self.bytes += 2 * size_of_strings(literals);
            if !self.is_full() {
                let (path, literals, line) = (path.clone(), literals.to_vec(), self.line_of(expr));
                self.found.comparisons.push(Comparison { path, literals, line });
            }
        }
    }

    /// Outlines `a if b else c`, given the paths that the chain has tested before it.
    fn inline_if(&mut self, node: &ast::IfExpr<'s>, mut chain: Vec<Path>) -> Meaning {
        let mut meaning = self.condition(&node.test_expr).derived();
        add_new(&mut chain, meaning.sources.clone());
        let chosen = self.under(&meaning.sources, |this| this.expression(&node.true_expr));
        meaning.merge(chosen);
        meaning.merge(self.under(&chain, |this| match &node.false_expr {
            Some(Expr::IfExpr(next)) if !this.is_full() => this.inline_if(next, chain.clone()),
            Some(otherwise) => this.expression(otherwise),
            None => Meaning::default(),
        }));
        meaning
    }

    pub(super) fn call(&mut self, node: &Spanned<ast::Call<'s>>) -> Meaning {
        let callee = match &node.expr {
            Expr::GetAttr(method) => {
                let owner = self.expression(&method.expr);
                let imported = owner.module.as_ref().and_then(|module| module.get(method.name));
                imported.cloned().unwrap_or_else(|| owner.derived())
            }
            callee => self.expression(callee),
        };
        let mut result = Meaning::default();
        if let Expr::Var(var) = &node.expr
            && self.is_free(var.id)
        {
            let argument =
                node.args.first().and_then(|first| constant_string(walk::argument(first)));
            let line = self.line_of(&node.expr);
            self.bytes += self.conditions.size();
            let Conditions { all: under, own } = self.conditions.clone();
            self.found.calls.push(Call { function: var.id.to_owned(), argument, line, under, own });
        } else {
            result.sources.clone_from(&callee.sources);
        }
        for (position, argument) in node.args.iter().enumerate() {
            let meaning = self.expression(walk::argument(argument));
            match &node.expr {
                Expr::GetAttr(method) if method.name == "startswith" => {
                    self.hint_strings(&callee, &meaning, HintKind::Prefix);
                }
                Expr::GetAttr(method) if method.name == "endswith" => {
                    self.hint_strings(&callee, &meaning, HintKind::Suffix);
                }
                _ => {}
            }
            for &index in &callee.macros {
                let called = &mut self.macros[index];

                let position = match argument {
                    CallArg::Pos(_) => Some(position),
                    CallArg::Kwarg(name, _) => {
                        called.node.args.iter().position(|it| is_name(it, name))
                    }
                    _ => None,
                };
                self.bytes += called.arguments.len() + meaning.size();
                if let Some(passed) = position.and_then(|at| called.arguments.get_mut(at)) {
                    passed.merge(meaning.clone());
                }
            }
            result.merge(meaning.derived());
        }
        result
    }
}

fn is_name(expr: &Expr<'_>, name: &str) -> bool {
    matches!(expr, Expr::Var(var) if var.id == name)
}

fn truth_of(meaning: Meaning) -> Meaning {
    Meaning { truths: meaning.truths, sources: meaning.sources, ..Meaning::default() }
}

fn string<'t>(expr: &'t Expr<'_>) -> Option<&'t str> {
    match expr {
        Expr::Const(constant) => constant.value.as_str(),
        _ => None,
    }
}

/// A string literal, or several joined by `~` or `+`.
fn constant_string(expr: &Expr<'_>) -> Option<String> {
    match expr {
        Expr::BinOp(node) if matches!(node.op, BinOpKind::Concat | BinOpKind::Add) => {
            Some(constant_string(&node.left)? + &constant_string(&node.right)?)
        }
        _ => string(expr).map(str::to_owned),
    }
}
