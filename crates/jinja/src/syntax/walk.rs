//! Walking MiniJinja's syntax tree, which has no visitor of its own.

use minijinja::machinery::ast::{BinOp, CallArg, Expr, Stmt};

use crate::error::excerpt;

pub(crate) fn argument<'t, 's>(argument: &'t CallArg<'s>) -> &'t Expr<'s> {
    match argument {
        CallArg::Pos(expr)
        | CallArg::Kwarg(_, expr)
        | CallArg::PosSplat(expr)
        | CallArg::KwargSplat(expr) => expr,
    }
}

/// The expressions directly inside `expr`, in the order written.
pub(crate) fn operands<'t, 's>(expr: &'t Expr<'s>) -> Vec<&'t Expr<'s>> {
    let with_arguments = |first: Option<&'t Expr<'s>>, arguments: &'t [CallArg<'s>]| {
        first.into_iter().chain(arguments.iter().map(argument)).collect()
    };
    match expr {
        Expr::Var(_) | Expr::Const(_) => Vec::new(),
        Expr::Slice(node) => {
            let bounds = [&node.start, &node.stop, &node.step];
            [&node.expr].into_iter().chain(bounds.into_iter().flatten()).collect()
        }
        Expr::UnaryOp(node) => vec![&node.expr],
        Expr::BinOp(node) => vec![&node.left, &node.right],
        Expr::Compare(node) => {
            [&node.expr].into_iter().chain(node.ops.iter().map(|op| &op.expr)).collect()
        }
        Expr::IfExpr(node) => {
            [&node.true_expr, &node.test_expr].into_iter().chain(&node.false_expr).collect()
        }
        Expr::Filter(node) => with_arguments(node.expr.as_ref(), &node.args),
        Expr::Test(node) => with_arguments(Some(&node.expr), &node.args),
        Expr::GetAttr(node) => vec![&node.expr],
        Expr::GetItem(node) => vec![&node.expr, &node.subscript_expr],
        Expr::Call(node) => with_arguments(Some(&node.expr), &node.args),
        Expr::List(node) => node.items.iter().collect(),
        Expr::Tuple(node) => node.items.iter().collect(),
        Expr::Map(node) => node.keys.iter().zip(&node.values).flat_map(<[_; 2]>::from).collect(),
    }
}

/// The operands of `a ~ b ~ c` and the like, so that a long chain makes no deep code.
pub(crate) fn chain<'t, 's>(mut node: &'t BinOp<'s>) -> Vec<&'t Expr<'s>> {
    let mut operands = vec![&node.right];
    while let Expr::BinOp(left) = &node.left
        && std::mem::discriminant(&left.op) == std::mem::discriminant(&node.op)
    {
        node = left;
        operands.push(&node.right);
    }
    operands.push(&node.left);
    operands.reverse();
    operands
}

/// A lookup as written, to name it should it be undefined.
pub(crate) fn label(lookup: &Expr<'_>) -> String {
    shortened_label(lookup, 4)
}

/// A lookup as far as its last `parts` are plain.
fn shortened_label(expr: &Expr<'_>, parts: usize) -> String {
    match expr {
        Expr::Var(var) => excerpt(var.id),
        Expr::Const(constant) => match constant.value.as_str() {
            Some(text) => format!("\"{}\"", excerpt(text)),
            None => constant.value.to_string(),
        },
        Expr::GetAttr(node) if parts > 0 => {
            format!("{}.{}", shortened_label(&node.expr, parts - 1), excerpt(node.name))
        }
        Expr::GetItem(node) if parts > 0 => {
            format!(
                "{}[{}]",
                shortened_label(&node.expr, parts - 1),
                shortened_label(&node.subscript_expr, 0)
            )
        }
        _ => "(...)".to_owned(),
    }
}

/// Calls `found` with each name that `expr` reads.
pub(crate) fn names_read<'s>(expr: &Expr<'s>, found: &mut dyn FnMut(&'s str)) {
    match expr {
        Expr::Var(var) => found(var.id),
        _ => operands(expr).into_iter().for_each(|operand| names_read(operand, found)),
    }
}

/// The names that assigning to `target` binds. `ns.x` binds none.
pub(crate) fn names_bound<'s>(target: &Expr<'s>) -> Vec<&'s str> {
    match target {
        Expr::Var(var) => vec![var.id],
        Expr::List(list) => list.items.iter().flat_map(names_bound).collect(),
        _ => Vec::new(),
    }
}

/// What a statement holds.
#[derive(Default)]
pub(crate) struct Parts<'t, 's> {
    /// Expressions evaluated in the scope around the statement.
    pub outer: Vec<&'t Expr<'s>>,
    /// Expressions evaluated in a scope of the statement's own.
    pub inner: Vec<&'t Expr<'s>>,
    /// Names that it binds in the scope around it.
    pub binds: Vec<&'s str>,
    pub bodies: [&'t [Stmt<'s>]; 2],
}

pub(crate) fn parts<'t, 's>(statement: &'t Stmt<'s>) -> Parts<'t, 's> {
    let mut parts = Parts::default();
    match statement {
        Stmt::Template(node) => parts.bodies[0] = &node.children,
        Stmt::EmitExpr(node) => parts.outer.push(&node.expr),
        Stmt::ForLoop(node) => {
            parts.outer.push(&node.iter);
            parts.inner.extend(&node.filter_expr);
            parts.bodies = [&node.body, &node.else_body];
        }
        Stmt::IfCond(node) => {
            parts.outer.push(&node.expr);
            parts.bodies = [&node.true_body, &node.false_body];
        }
        Stmt::WithBlock(node) => {
            parts.outer.extend(node.assignments.iter().map(|(_, value)| value));
            parts.bodies[0] = &node.body;
        }
        Stmt::Set(node) => {
            parts.outer.push(&node.expr);
            parts.binds = names_bound(&node.target);
        }
        Stmt::SetBlock(node) => {
            parts.inner.extend(&node.filter);
            parts.binds = names_bound(&node.target);
            parts.bodies[0] = &node.body;
        }
        Stmt::AutoEscape(node) => parts.bodies[0] = &node.body,
        Stmt::FilterBlock(node) => {
            parts.outer.push(&node.filter);
            parts.bodies[0] = &node.body;
        }
        Stmt::Block(node) => parts.bodies[0] = &node.body,
        Stmt::Import(node) => {
            parts.outer.push(&node.expr);
            parts.binds = names_bound(&node.name);
        }
        Stmt::FromImport(node) => {
            parts.outer.push(&node.expr);
            let targets = node.names.iter().map(|(name, alias)| alias.as_ref().unwrap_or(name));
            parts.binds = targets.flat_map(names_bound).collect();
        }
        Stmt::Extends(node) => parts.outer.push(&node.name),
        Stmt::Include(node) => parts.outer.push(&node.name),
        Stmt::Macro(node) => {
            parts.inner.extend(&node.defaults);
            parts.binds.push(node.name);
            parts.bodies[0] = &node.body;
        }
        Stmt::CallBlock(node) => {
            parts.outer.push(&node.call.expr);
            parts.outer.extend(node.call.args.iter().map(argument));
            parts.inner.extend(&node.macro_decl.defaults);
            parts.bodies[0] = &node.macro_decl.body;
        }
        // `do` never gets past the skeleton.
        Stmt::EmitRaw(_) | Stmt::Do(_) => {}
    }
    parts
}

/// Whether `body` reads `name` at any depth, blocks aside.
pub(crate) fn mentions(body: &[Stmt<'_>], name: &str) -> bool {
    body.iter().filter(|statement| !matches!(statement, Stmt::Block(_))).any(|statement| {
        let parts = parts(statement);
        let mut found = false;
        for expr in parts.outer.iter().chain(&parts.inner) {
            names_read(expr, &mut |read| found |= read == name);
        }
        found || parts.bodies.iter().any(|body| mentions(body, name))
    })
}
