//! Lowering expressions. The code for each is one operand, which a filter can follow.

use minijinja::Value;
use minijinja::machinery::ast::{
    self, BinOpKind, CallArg, CompareOpKind, Expr, Spanned, UnaryOpKind,
};

use super::{Extends, Lowering, Outcome, Position, emit};
use crate::error::Fault;
use crate::syntax::keywords::argument_name;
use crate::syntax::walk;
use crate::value::{self, View};
use crate::{filters, predicates};

impl<'s> Lowering<'s> {
    pub(super) fn expression(&mut self, expr: &Expr<'s>) -> Outcome {
        self.check_size()?;
        self.steps += 2;
        match expr {
            Expr::Var(var) => self.name(var.id),
            Expr::Const(constant) => self.constant(&constant.value),
            Expr::Slice(node) => {
                self.expression(&node.expr)?;
                self.push("|slice(");
                for bound in [&node.start, &node.stop, &node.step] {
                    match bound {
                        Some(bound) => self.expression(bound)?,
                        None => self.push("none"),
                    }
                    self.push(",");
                }
                self.push(")");
                Ok(())
            }
            Expr::UnaryOp(node) => self.piped(
                &node.expr,
                if matches!(node.op, UnaryOpKind::Not) { "|untrue" } else { "|negate" },
            ),
            Expr::BinOp(node) => self.binary(node),
            Expr::Compare(node) => self.comparison_chain(node),
            Expr::IfExpr(node) => self.inline_if(node),
            Expr::Filter(node) => {
                match &node.expr {
                    Some(subject) => self.expression(subject)?,
                    None => self.push("captured"),
                }
                self.builtin("filter", node.name, filters::find(node.name).err(), &node.args)
            }
            Expr::Test(node) => {
                self.expression(&node.expr)?;
                self.builtin("test", node.name, predicates::find(node.name).err(), &node.args)
            }
            Expr::GetAttr(node) => {
                if let Some(path) = self.outside_path(expr, 4) {
                    // Most tags of most templates are this, so it gets the shortest code.
                    self.steps += 4;
                    emit!(self, "context|path(\"{path}\")");
                    return Ok(());
                }
                self.expression(&node.expr)?;
                emit!(self, "|attribute(\"{}\"", node.name);
                self.close_with_label(expr);
                Ok(())
            }
            Expr::GetItem(node) => {
                self.piped(&node.expr, "|item(")?;
                self.expression(&node.subscript_expr)?;
                self.close_with_label(expr);
                Ok(())
            }
            Expr::Call(node) => self.call(node, None),
            Expr::List(node) => self.collection(&node.items, "]|list"),
            Expr::Tuple(node) => self.collection(&node.items, "]|tuple"),
            Expr::Map(node) => {
                let pairs = node.keys.iter().zip(&node.values).flat_map(<[_; 2]>::from);
                self.collection(pairs, "]|dict")
            }
        }
    }

    /// Lowers `expr`, and then writes `code`.
    pub(super) fn piped(&mut self, expr: &Expr<'s>, code: &str) -> Outcome {
        self.expression(expr)?;
        self.push(code);
        Ok(())
    }

    /// Lowers `expr` as a boolean, and then writes `code`.
    pub(super) fn test(&mut self, expr: &Expr<'s>, code: &str) -> Outcome {
        self.piped(expr, if is_boolean(expr) { "" } else { "|truth" })?;
        self.push(code);
        Ok(())
    }

    /// `a.b.c`, if it has at most so many attributes and the template does not bind `a`.
    fn outside_path(&self, expr: &Expr<'s>, attributes: usize) -> Option<String> {
        match expr {
            Expr::Var(var) if !self.is_local(var.id) && !matches!(var.id, "self" | "super") => {
                Some(var.id.to_owned())
            }
            Expr::GetAttr(node) => {
                Some(self.outside_path(&node.expr, attributes.checked_sub(1)?)? + "." + node.name)
            }
            _ => None,
        }
    }

    fn name(&mut self, name: &str) -> Outcome {
        if matches!(name, "self" | "super") && !self.is_local(name) {
            let what = format!("`{name}` as a value");
            return self
                .refuse(Fault::unsupported(what, "call `self.name()` or `super()` directly"));
        }
        self.read_name(name);
        Ok(())
    }

    fn constant(&mut self, constant: &Value) -> Outcome {
        match value::view(constant) {
            View::Str(text) => {
                self.string(text);
                self.literal_bytes += text.len();
            }
            View::Int(whole) => emit!(self, "{whole}"),
            View::Float(number) if number.is_infinite() => self.push("1e999"),
            View::Float(number) => emit!(self, "{number:e}"),
            View::Bool(flag) => emit!(self, "{flag}"),
            View::None => self.push("none"),
            _ => return self.refuse(value::huge_integer()),
        }
        Ok(())
    }

    fn collection<'t>(
        &mut self,
        items: impl IntoIterator<Item = &'t Expr<'s>>,
        closer: &str,
    ) -> Outcome
    where
        's: 't,
    {
        self.push("[");
        items.into_iter().try_for_each(|item| self.piped(item, ","))?;
        self.push(closer);
        Ok(())
    }

    /// Ends a lookup with the way it was written, to name it should it be undefined.
    fn close_with_label(&mut self, lookup: &Expr<'s>) {
        self.push(",");
        self.string(&walk::label(lookup));
        self.push(")");
    }

    fn binary(&mut self, node: &ast::BinOp<'s>) -> Outcome {
        let (helper, symbol) = match node.op {
            BinOpKind::ScAnd => return self.short_circuit(node, true),
            BinOpKind::ScOr => return self.short_circuit(node, false),
            BinOpKind::Concat => return self.collection(walk::chain(node), "]|concatenate"),
            BinOpKind::Pow if is_negation(&node.left) && node.right.as_const().is_none() => {
                // Jinja2 applies the sign before or after the power, as its optimizer pleases.
                let instead = "`set` the base first, or write `-(a ** b)`";
                return self.refuse(Fault::unsupported("a power of a negated base", instead));
            }
            BinOpKind::Eq => ("compare", "=="),
            BinOpKind::Ne => ("compare", "!="),
            BinOpKind::Lt => ("compare", "<"),
            BinOpKind::Lte => ("compare", "<="),
            BinOpKind::Gt => ("compare", ">"),
            BinOpKind::Gte => ("compare", ">="),
            BinOpKind::In => ("compare", "in"),
            BinOpKind::Add => ("arithmetic", "+"),
            BinOpKind::Sub => ("arithmetic", "-"),
            BinOpKind::Mul => ("arithmetic", "*"),
            BinOpKind::Div => ("arithmetic", "/"),
            BinOpKind::FloorDiv => ("arithmetic", "//"),
            BinOpKind::Rem => ("arithmetic", "%"),
            BinOpKind::Pow => ("arithmetic", "**"),
        };
        self.expression(&node.left)?;
        emit!(self, "|{helper}(\"{symbol}\",");
        self.piped(&node.right, ")")
    }

    fn short_circuit(&mut self, node: &ast::BinOp<'s>, is_and: bool) -> Outcome {
        let operands = walk::chain(node);
        self.pay_for_chain(operands.len());
        for (index, operand) in operands.into_iter().enumerate() {
            if index == 0 {
                self.push("(");
            } else {
                self.push("|testable");
                self.mark_operand(operand.span(), is_and);
                self.push(if is_and { " and " } else { " or " });
            }
            self.steps += 2;
            self.expression(operand)?;
        }
        self.push(")");
        Ok(())
    }

    /// The engine tries to fold each start of an `and` or `or` chain into a constant.
    fn pay_for_chain(&mut self, operands: usize) {
        self.surcharge += operands * operands / 64;
    }

    /// `a < b < c` evaluates `b` once, and `c` only if `a < b`.
    fn comparison_chain(&mut self, node: &ast::Compare<'s>) -> Outcome {
        self.pay_for_chain(node.ops.len());
        self.push("(");
        self.expression(&node.expr)?;
        for (index, link) in node.ops.iter().enumerate() {
            let symbol = match link.op {
                CompareOpKind::Eq => "==",
                CompareOpKind::Ne => "!=",
                CompareOpKind::Lt => "<",
                CompareOpKind::Lte => "<=",
                CompareOpKind::Gt => ">",
                CompareOpKind::Gte => ">=",
                CompareOpKind::In => "in",
                CompareOpKind::NotIn => "not in",
            };
            if index > 0 {
                self.push(" and context|held");
            }
            self.steps += 6;
            emit!(self, "|compare(\"{symbol}\",");
            self.piped(&link.expr, ",context)")?;
        }
        self.push(")");
        Ok(())
    }

    fn inline_if(&mut self, mut node: &ast::IfExpr<'s>) -> Outcome {
        self.at(Position { conditional: true, ..self.position }, |this| {
            this.push("(");
            loop {
                this.piped(&node.true_expr, " if ")?;
                this.test(&node.test_expr, "")?;
                this.mark_operand(node.test_expr.span(), true);
                if node.false_expr.is_some() {
                    this.mark_operand(node.test_expr.span(), false);
                }
                this.push(" else ");
                match &node.false_expr {
                    Some(Expr::IfExpr(next)) => node = next,
                    Some(last) => return this.piped(last, ")"),
                    None => {
                        this.push("none|nothing)");
                        return Ok(());
                    }
                }
            }
        })
    }

    fn builtin(
        &mut self,
        helper: &str,
        name: &str,
        unknown: Option<Fault>,
        arguments: &[CallArg<'s>],
    ) -> Outcome {
        if let Some(fault) = unknown.filter(|_| !self.position.conditional) {
            return self.refuse(fault);
        }
        emit!(self, "|{helper}(\"{name}\"");
        self.arguments(arguments, None)
    }

    /// Lowers a call. `caller` is the variable that holds the body of a call block.
    pub(super) fn call(&mut self, node: &Spanned<ast::Call<'s>>, caller: Option<&str>) -> Outcome {
        let bare = node.args.is_empty() && caller.is_none();
        let line = self.skeleton.place(node.span()).line;
        match &node.expr {
            Expr::Var(var) if var.id == "super" && bare && !self.is_local("super") => {
                self.push("super()");
                return Ok(());
            }
            Expr::GetAttr(method) => {
                if bare && matches!(&method.expr, Expr::Var(var) if var.id == "self") {
                    // The engine would give an empty string there.
                    if !self.position.in_block
                        && !self.position.in_macro
                        && self.extends != Extends::No
                    {
                        let what = "`self` outside a block, after `extends`,";
                        return self.refuse(Fault::unsupported(what, "use it inside a block"));
                    }
                    emit!(self, "self.{}()", method.name);
                    return Ok(());
                }
                self.expression(&method.expr)?;
                emit!(self, "|method(\"{}\"", method.name);
                self.close_with_label(&node.expr);
            }
            callee => self.expression(callee)?,
        }
        emit!(self, "|call({line}");
        self.arguments(&node.args, caller)
    }

    fn arguments(&mut self, arguments: &[CallArg<'s>], caller: Option<&str>) -> Outcome {
        self.steps += 2;
        let mut keywords = std::collections::BTreeSet::new();
        let (mut spread, mut spread_keywords) = (false, false);
        for argument in arguments {
            let misplaced = match argument {
                CallArg::Pos(_) | CallArg::PosSplat(_) => spread || spread_keywords,
                CallArg::Kwarg(name, _) => spread_keywords || !keywords.insert(argument_name(name)),
                CallArg::KwargSplat(_) => spread_keywords,
            };
            if misplaced {
                return self.refuse(Fault::syntax("an argument is repeated or out of order"));
            }
            self.push(",");
            match argument {
                CallArg::Pos(value) => self.expression(value)?,
                CallArg::Kwarg(name, value) => {
                    emit!(self, "{name}=");
                    self.expression(value)?;
                }
                CallArg::PosSplat(values) => {
                    spread = true;
                    self.push("*");
                    self.piped(values, "|spread")?;
                }
                CallArg::KwargSplat(values) => {
                    spread_keywords = true;
                    self.push("**");
                    self.piped(values, "|spread_keywords([")?;
                    keywords.iter().for_each(|name| emit!(self, "\"{name}\","));
                    self.push("])");
                }
            }
        }
        if let Some(caller) = caller {
            emit!(self, ",caller={caller}");
        }
        self.push(")");
        Ok(())
    }
}

fn is_boolean(expr: &Expr<'_>) -> bool {
    match expr {
        Expr::BinOp(node) => matches!(node.op, BinOpKind::Eq | BinOpKind::Ne | BinOpKind::In),
        Expr::UnaryOp(node) => matches!(node.op, UnaryOpKind::Not),
        _ => matches!(expr, Expr::Test(_) | Expr::Compare(_)),
    }
}

fn is_negation(expr: &Expr<'_>) -> bool {
    matches!(expr, Expr::UnaryOp(node) if matches!(node.op, UnaryOpKind::Neg))
}
