//! Lowering output, conditions, assignments, loops and macros.

use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::{Extends, Lowering, Outcome, PROSE_PER_TEMPLATE, Position, emit};
use crate::error::Fault;
use crate::syntax::skeleton::Skeleton;
use crate::syntax::walk;

/// What a macro gets besides its parameters, if its body asks for it.
const IMPLICIT_PARAMETERS: [&str; 3] = ["caller", "kwargs", "varargs"];

impl<'s> Lowering<'s> {
    pub(super) fn statements(&mut self, body: &[Stmt<'s>]) -> Outcome {
        let line = self.line;
        body.iter().try_for_each(|statement| self.statement(statement))?;
        self.line = line;
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt<'s>) -> Outcome {
        self.check_size()?;
        let silenced = self.position.prints && self.extends == Extends::Yes;
        match statement {
            Stmt::EmitRaw(node) => {
                for number in Skeleton::prose_numbers(node) {
                    let prose = &self.skeleton.prose[number];
                    let number = self.index as u64 * PROSE_PER_TEMPLATE + number as u64;
                    if prose.range.is_empty() {
                        self.mark(format_args!("{{{{{number}}}}}"));
                    } else if !silenced {
                        self.line = prose.line;
                        self.open("{{");
                        emit!(self, "{number}}}}}");
                    }
                }
                Ok(())
            }
            Stmt::EmitExpr(_) if silenced => Ok(()),
            Stmt::EmitExpr(node) => {
                self.move_to(node.span());
                self.open("{{");
                self.piped(&node.expr, "|print")?;
                self.close_print();
                Ok(())
            }
            Stmt::IfCond(node) => self.condition(node),
            Stmt::ForLoop(node) => self.for_loop(node),
            Stmt::WithBlock(node) => self.with_block(node),
            Stmt::Set(node) => {
                self.move_to(node.span());
                self.assign(&node.target, &mut |this| this.expression(&node.expr))
            }
            Stmt::SetBlock(node) => {
                self.move_to(node.span());
                self.capture(&node.body, node.filter.as_ref())?;
                self.assign_code(&node.target, "captured")
            }
            Stmt::FilterBlock(node) => {
                self.move_to(node.span());
                self.refuse_after_extends("`filter`")?;
                self.capture(&node.body, Some(&node.filter))?;
                self.open("{{captured|print_string");
                self.close_print();
                Ok(())
            }
            Stmt::Macro(node) => {
                self.move_to(node.span());
                let defined = self.define_macro(node)?;
                self.bind(node.name, true, &mut |this| {
                    this.push(&defined);
                    Ok(())
                })
            }
            Stmt::CallBlock(node) => {
                self.move_to(node.span());
                self.refuse_after_extends("`call`")?;
                let caller = self.define_macro(&node.macro_decl)?;
                self.open("{{");
                self.call(&node.call, Some(&caller))?;
                self.push("|print_string");
                self.close_print();
                Ok(())
            }
            Stmt::AutoEscape(node) => {
                self.move_to(node.span());
                if !matches!(&node.enabled, Expr::Const(flag) if !flag.value.is_true()) {
                    let instead = "apply the `escape` filter to each value that needs it";
                    return self.refuse(Fault::unsupported("turning `autoescape` on", instead));
                }
                self.scoped(&[], &[], &node.body, |this| this.statements(&node.body))
            }
            Stmt::Block(node) => self.block(node),
            Stmt::Extends(node) => self.extend(node),
            Stmt::Include(node) => self.include(node),
            Stmt::Import(node) => self.import(node),
            Stmt::FromImport(node) => self.import_names(node),
            // The root is never nested, and `do` never gets past the skeleton.
            Stmt::Template(_) | Stmt::Do(_) => Ok(()),
        }
    }

    fn condition(&mut self, mut node: &Spanned<ast::IfCond<'s>>) -> Outcome {
        self.at(Position { conditional: true, ..self.position }, |this| {
            let mut opener = "{%if ";
            loop {
                this.move_to(node.span());
                this.open(opener);
                this.test(&node.expr, " %}")?;
                this.statements(&node.true_body)?;
                match &node.false_body[..] {
                    [Stmt::IfCond(next)] => (node, opener) = (next, "{%elif "),
                    [] => break,
                    otherwise => {
                        this.push("{%else%}");
                        this.statements(otherwise)?;
                        break;
                    }
                }
            }
            this.push("{%endif%}");
            Ok(())
        })
    }

    /// Sets `name` in the current scope to what `value` writes. At the top level, blocks and
    /// includes see it too, and so do importers if it is `exported`.
    pub(super) fn bind(
        &mut self,
        name: &str,
        exported: bool,
        value: &mut dyn FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        self.check_size()?;
        let variable = self.variable(name);
        self.open("{%set ");
        emit!(self, "{variable}=");
        value(self)?;
        if self.position.top_level {
            self.steps += 4;
            emit!(self, "|publish(context,\"{name}\",{})", exported && !name.starts_with('_'));
        }
        self.push(" %}");
        Ok(())
    }

    fn assign(
        &mut self,
        target: &Expr<'s>,
        value: &mut dyn FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        match target {
            Expr::Var(var) => return self.bind(var.id, true, value),
            Expr::GetAttr(field) if matches!(field.expr, Expr::Var(_)) => {
                self.open("{%set _=");
                self.expression(&field.expr)?;
                emit!(self, "|store(\"{}\",", field.name);
                value(self)?;
                self.push(") %}");
            }
            Expr::List(targets) if !targets.items.is_empty() => {
                let values = self.new_variable();
                self.open("{%set ");
                emit!(self, "{values}=");
                value(self)?;
                emit!(self, "|unpack({}) %}}", targets.items.len());
                for (index, target) in targets.items.iter().enumerate() {
                    self.assign_code(target, &format!("{values}[{index}]"))?;
                }
            }
            _ => return self.refuse(Fault::syntax("only a name or `namespace.name` can be set")),
        }
        Ok(())
    }

    fn assign_code(&mut self, target: &Expr<'s>, code: &str) -> Outcome {
        self.assign(target, &mut |this| {
            this.steps += 2;
            this.push(code);
            Ok(())
        })
    }

    /// Leaves the output of `body`, after `filter`, in the variable `captured`.
    fn capture(&mut self, body: &[Stmt<'s>], filter: Option<&Expr<'s>>) -> Outcome {
        self.at(Position { prints: false, ..self.position }, |this| {
            this.scoped(&[], &[], body, |this| {
                this.mark(format_args!("{{%set _=0|begin_capture %}}"));
                this.open("{%set captured %}");
                this.statements(body)?;
                this.push("{%endset%}");
                this.mark(format_args!("{{%set captured=captured|end_capture %}}"));
                let Some(filter) = filter else { return Ok(()) };
                this.open("{%set captured=");
                this.piped(filter, " %}")
            })
        })
    }

    fn with_block(&mut self, node: &Spanned<ast::WithBlock<'s>>) -> Outcome {
        self.move_to(node.span());
        // Every value is computed outside, before any name is bound.
        let mut values = Vec::new();
        for (_, value) in &node.assignments {
            let variable = self.new_variable();
            self.open("{%set ");
            emit!(self, "{variable}=");
            self.at(Position { conditional: false, ..self.position }, |this| {
                this.piped(value, " %}")
            })?;
            values.push(variable);
        }
        let targets = || node.assignments.iter().map(|(target, _)| target);
        let parameters = self.declare(targets().flat_map(walk::names_bound).collect());
        self.scoped(&parameters, &[], &node.body, |this| {
            targets()
                .zip(&values)
                .try_for_each(|(target, value)| this.assign_code(target, value))?;
            this.statements(&node.body)
        })
    }

    /// Writes an engine macro, which has the variables in scope as its closure.
    fn function(
        &mut self,
        name: &str,
        parameters: &str,
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.open("{%macro ");
        emit!(self, "{name}({parameters})%}}");
        let start = self.code_size();
        self.at(Position { in_macro: true, prints: false, ..self.position }, |this| {
            this.metered("pay_for_call", body)
        })?;
        // Defining it copies each outer variable that its code names.
        self.steps += 8 + (self.code_size() - start) / 16;
        self.push("{%endmacro%}");
        Ok(())
    }

    /// Defines a macro, and returns the code for its value.
    fn define_macro(&mut self, node: &ast::Macro<'s>) -> Outcome<String> {
        let mut names: Vec<&str> = node.args.iter().flat_map(walk::names_bound).collect();
        if names.iter().collect::<std::collections::BTreeSet<_>>().len() < names.len() {
            return self.refuse(Fault::syntax("two parameters have the same name"));
        }
        let declared: String = names.iter().map(|name| format!("\"{name}\",")).collect();
        let first_default = names.len() - node.defaults.len();
        if names[..first_default].contains(&"caller") && walk::mentions(&node.body, "caller") {
            return self.refuse(Fault::syntax("a parameter named `caller` needs a default"));
        }
        let takes = IMPLICIT_PARAMETERS
            .map(|name| !names.contains(&name) && walk::mentions(&node.body, name));
        names
            .extend(IMPLICIT_PARAMETERS.iter().zip(takes).filter(|pair| pair.1).map(|pair| pair.0));
        let parameters = self.declare(names);
        let variables: Vec<&str> = parameters.iter().map(|pair| pair.1.as_str()).collect();
        let function = self.new_variable();
        self.steps += 2 * variables.len();
        self.function(&function, &variables.join(","), |this| {
            this.scoped(&parameters, &node.defaults, &node.body, |this| {
                // Undefined, a parameter still hides the context's name from an include.
                for (name, variable) in &parameters[..first_default] {
                    this.open("{%set ");
                    emit!(this, "{variable}={variable}|or_undefined(\"{name}\") %}}");
                }
                for (variable, default) in variables[first_default..].iter().zip(&node.defaults) {
                    this.open("{%if ");
                    emit!(this, "{variable}|is_unbound %}}{{%set {variable}=");
                    this.piped(default, " %}{%endif%}")?;
                }
                this.statements(&node.body)
            })
        })?;
        let [caller, kwargs, varargs] = takes;
        Ok(format!(
            "{function}|macro(\"{}\",[{declared}],[{caller},{kwargs},{varargs}])",
            node.name
        ))
    }

    fn for_loop(&mut self, node: &Spanned<ast::ForLoop<'s>>) -> Outcome {
        self.move_to(node.span());
        // Jinja2 tests each item only when the loop gets to it, so the test is a function.
        let mut test = "none".to_owned();
        if let Some(condition) = &node.filter_expr {
            test = self.new_variable();
            let parameters = self.declare(walk::names_bound(&node.target));
            self.function(&test, "item", |this| {
                this.scoped(&parameters, &[], &[], |this| {
                    this.assign_code(&node.target, "item")?;
                    this.open("{%if ");
                    this.test(condition, " %}1{%endif%}")
                })
            })?;
        }
        let cursor = self.new_variable();
        if !node.recursive {
            self.open("{%set ");
            emit!(self, "{cursor}=");
            self.expression(&node.iter)?;
            emit!(self, "|start_loop({test},none,0) %}}");
            return self.loop_bodies(node, &cursor);
        }
        self.refuse_after_extends("a recursive loop")?;
        let function = self.new_variable();
        self.function(&function, "items,depth", |this| {
            this.open("{%set ");
            emit!(this, "{cursor}=items|start_loop({test},{function},depth) %}}");
            this.loop_bodies(node, &cursor)
        })?;
        self.open("{{");
        emit!(self, "{function}(");
        self.piped(&node.iter, ",0)")?;
        self.close_print();
        Ok(())
    }

    fn loop_bodies(&mut self, node: &ast::ForLoop<'s>, cursor: &str) -> Outcome {
        let mut parameters = self.declare(walk::names_bound(&node.target));
        // An included template sees `loop` only if the loop has a use for it itself.
        if node.recursive || walk::mentions(&node.body, "loop") || self.has_scoped_block(&node.body)
        {
            parameters.push(("loop", cursor.to_owned()));
        }
        self.steps += 16;
        self.open("{%for _ in ");
        emit!(self, "{cursor}|turns %}}{{%if {cursor}|advance %}}");
        self.metered("pay", |this| {
            this.scoped(&parameters, &[], &node.body, |this| {
                this.assign_code(&node.target, &format!("{cursor}|current"))?;
                this.statements(&node.body)
            })
        })?;
        self.push("{%endif%}{%endfor%}");
        if !node.else_body.is_empty() {
            self.open("{%if ");
            emit!(self, "{cursor}|was_empty %}}");
            self.scoped(&[], &[], &node.else_body, |this| this.statements(&node.else_body))?;
            self.push("{%endif%}");
        }
        Ok(())
    }
}
