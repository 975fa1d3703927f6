//! The part of the language that needs no scopes: prose, `{{ }}`, `if`, and `set` of a name.

use minijinja::Value;
use minijinja::machinery::ast::{BinOpKind, CallArg, Expr, Stmt, UnaryOpKind};

use crate::syntax::skeleton::Skeleton;
use crate::syntax::walk;
use crate::value::{View, view};
use crate::{filters, predicates};

/// Lines are the first of the tag.
pub(crate) enum Statement {
    /// By its number.
    Prose(usize),
    Print {
        line: usize,
        value: Expression,
    },
    Set {
        line: usize,
        name: String,
        value: Expression,
    },
    If {
        line: usize,
        test: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
}

pub(crate) enum Expression {
    Constant(Value),
    Name(String),
    /// `label` is the whole lookup as written.
    Attribute {
        owner: Box<Expression>,
        name: String,
        label: String,
    },
    /// `a and b` gives `b` if `a` is true, and `a or b` if it is false.
    ShortCircuit {
        operands: Box<[Expression; 2]>,
        goes_on_if: bool,
    },
    /// An operation that takes the values of all its operands.
    Apply(Operation, Vec<Expression>),
}

pub(crate) enum Operation {
    Not,
    Compare(&'static str),
    Concatenate,
    List,
    Tuple,
    /// The first operand is the subject, or what is called.
    Filter(String),
    Test(String),
    Call {
        line: usize,
    },
}

/// The statements, unless they use more of the language or lowering has a fault to find in them.
pub(crate) fn simplify(skeleton: &Skeleton<'_>, body: &[Stmt<'_>]) -> Option<Vec<Statement>> {
    let line = |span| skeleton.place(span).tag_line;
    let mut simple = Vec::with_capacity(body.len());
    for statement in body {
        simple.push(match statement {
            Stmt::EmitRaw(node) => {
                simple.extend(Skeleton::prose_numbers(node).map(Statement::Prose));
                continue;
            }
            Stmt::EmitExpr(node) => Statement::Print {
                line: line(node.span()),
                value: expression(skeleton, &node.expr)?,
            },
            Stmt::Set(node) => Statement::Set {
                line: line(node.span()),
                name: plain_name(&node.target)?,
                value: expression(skeleton, &node.expr)?,
            },
            Stmt::IfCond(node) => Statement::If {
                line: line(node.span()),
                test: expression(skeleton, &node.expr)?,
                then: simplify(skeleton, &node.true_body)?,
                otherwise: simplify(skeleton, &node.false_body)?,
            },
            _ => return None,
        });
    }
    Some(simple)
}

fn plain_name(expr: &Expr<'_>) -> Option<String> {
    match expr {
        Expr::Var(var) if !matches!(var.id, "self" | "super") => Some(var.id.to_owned()),
        _ => None,
    }
}

fn expression(skeleton: &Skeleton<'_>, expr: &Expr<'_>) -> Option<Expression> {
    let by_position = |given: &[CallArg<'_>]| given.iter().all(|it| matches!(it, CallArg::Pos(_)));
    let mut operands = walk::operands(expr);
    let operation = match expr {
        Expr::Const(constant) if !matches!(view(&constant.value), View::Foreign) => {
            return Some(Expression::Constant(constant.value.clone()));
        }
        Expr::Var(_) => return plain_name(expr).map(Expression::Name),
        Expr::GetAttr(node) => {
            let (owner, label) = (expression(skeleton, &node.expr)?.into(), walk::label(expr));
            return Some(Expression::Attribute { owner, name: node.name.to_owned(), label });
        }
        Expr::BinOp(node) => match node.op {
            BinOpKind::ScAnd | BinOpKind::ScOr => {
                let both = [expression(skeleton, &node.left)?, expression(skeleton, &node.right)?];
                let goes_on_if = matches!(node.op, BinOpKind::ScAnd);
                return Some(Expression::ShortCircuit { operands: both.into(), goes_on_if });
            }
            BinOpKind::Concat => {
                operands = walk::chain(node);
                Operation::Concatenate
            }
            BinOpKind::Eq => Operation::Compare("=="),
            BinOpKind::Ne => Operation::Compare("!="),
            BinOpKind::In => Operation::Compare("in"),
            _ => return None,
        },
        Expr::UnaryOp(node) if matches!(node.op, UnaryOpKind::Not) => Operation::Not,
        Expr::List(_) => Operation::List,
        Expr::Tuple(_) => Operation::Tuple,
        Expr::Filter(node) if by_position(&node.args) && filters::find(node.name).is_ok() => {
            Operation::Filter(node.name.to_owned())
        }
        Expr::Test(node) if by_position(&node.args) && predicates::find(node.name).is_ok() => {
            Operation::Test(node.name.to_owned())
        }
        Expr::Call(node) if by_position(&node.args) && matches!(node.expr, Expr::Var(_)) => {
            Operation::Call { line: skeleton.place(node.span()).line }
        }
        _ => return None,
    };
    let mut simple = Vec::with_capacity(operands.len());
    for operand in operands {
        simple.push(expression(skeleton, operand)?);
    }
    Some(Expression::Apply(operation, simple))
}
