//! Lowering includes, imports and inheritance.
//!
//! No variable of one template is visible in another. What Jinja2 passes between them travels in
//! the engine variable `context`.

use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::{Extends, Lowering, Outcome, Position, emit};
use crate::error::Fault;
use crate::syntax::skeleton::Skeleton;
use crate::syntax::walk;

impl<'s> Lowering<'s> {
    /// After `extends`, Jinja2 drops prose and `{{ }}` but still prints these, above the parent.
    pub(super) fn refuse_after_extends(&self, what: &str) -> Outcome {
        if self.position.prints && self.extends != Extends::No {
            let what = format!("{what} outside a block, after `extends`,");
            return self.refuse(Fault::unsupported(what, "move it into a block"));
        }
        Ok(())
    }

    /// Sets the engine variable `inner` to the context for another template.
    fn inner_context(&mut self, with_context: bool) -> Outcome {
        self.steps += 16;
        self.open("{%set inner=");
        if with_context {
            self.derived_context()?;
        } else {
            self.push("context|isolate");
        }
        self.push(" %}");
        Ok(())
    }

    pub(super) fn include(&mut self, node: &Spanned<ast::Include<'s>>) -> Outcome {
        self.move_to(node.span());
        self.refuse_after_extends("`include`")?;
        self.open("{%set chosen=");
        self.expression(&node.name)?;
        emit!(self, "|choose_template(context,{}) %}}", node.ignore_missing);
        self.inner_context(self.skeleton.place(node.span()).modifiers.context.unwrap_or(true))?;
        self.push("{%with context=inner %}{%include chosen %}{%endwith%}");
        Ok(())
    }

    /// Runs a template unless it has run already, and leaves it in the engine variable `module`.
    fn load_module(&mut self, name: &Expr<'s>, with_context: Option<bool>) -> Outcome {
        self.open("{%set chosen=");
        self.piped(name, "|template(context) %}")?;
        self.inner_context(with_context.unwrap_or(false))?;
        self.push("{%set module=inner|loaded_module(chosen) %}{%if module==none %}");
        self.push(
            "{%set captured %}{%with context=inner %}{%include chosen %}{%endwith%}{%endset%}",
        );
        self.push("{%set module=inner|new_module(chosen,captured) %}{%endif%}");
        Ok(())
    }

    fn bind_import(&mut self, target: &Expr<'s>, code: &str) -> Outcome {
        let Expr::Var(var) = target else {
            return self.refuse(Fault::syntax("an import needs a plain name after `as`"));
        };
        self.bind(var.id, false, &mut |this| {
            this.push(code);
            Ok(())
        })
    }

    pub(super) fn import(&mut self, node: &Spanned<ast::Import<'s>>) -> Outcome {
        self.move_to(node.span());
        self.load_module(&node.expr, self.skeleton.place(node.span()).modifiers.context)?;
        self.bind_import(&node.name, "module")
    }

    pub(super) fn import_names(&mut self, node: &Spanned<ast::FromImport<'s>>) -> Outcome {
        self.move_to(node.span());
        let context = self.skeleton.place(node.span()).modifiers.context;
        if node.names.is_empty() && context.is_none() {
            return self.refuse(Fault::syntax("`import` needs a name after it"));
        }
        self.load_module(&node.expr, context)?;
        for (name, alias) in &node.names {
            let wanted = walk::names_bound(name).concat();
            let code = format!("module|attribute(\"{wanted}\",\"{wanted}\")");
            self.bind_import(alias.as_ref().unwrap_or(name), &code)?;
        }
        Ok(())
    }

    pub(super) fn extend(&mut self, node: &Spanned<ast::Extends<'s>>) -> Outcome {
        self.move_to(node.span());
        if !self.position.top_level {
            return self
                .refuse(Fault::syntax("`extends` must be outside loops, macros and blocks"));
        }
        self.open("{%extends ");
        self.piped(&node.name, "|template(context) %}")?;
        let now = if self.position.conditional { Extends::Perhaps } else { Extends::Yes };
        self.extends = self.extends.max(now);
        Ok(())
    }

    pub(super) fn block(&mut self, node: &Spanned<ast::Block<'s>>) -> Outcome {
        self.move_to(node.span());
        if self.position.in_macro {
            let what = "a `block` inside a recursive loop";
            return self.refuse(Fault::unsupported(what, "call a macro there instead"));
        }
        if !self.position.top_level && !self.position.in_block && self.extends != Extends::No {
            let what = "a `block` inside another tag, after `extends`,";
            return self.refuse(Fault::unsupported(what, "move the tag into the block"));
        }
        let modifiers = self.skeleton.place(node.span()).modifiers;
        if modifiers.scoped {
            self.inner_context(true)?;
            self.push("{%with context=inner %}");
        }
        self.open("{%block ");
        self.push(node.name);
        if modifiers.required {
            if !node.body.iter().all(|statement| self.is_blank(statement)) {
                return self
                    .refuse(Fault::syntax("a required block holds only space and comments"));
            }
            self.push(" required %}");
        } else {
            // The engine bounds recursion by counting frames. With only its own one, a block that
            // shows itself would take four times the stack of any other recursion.
            self.push(" %}{%with%}{%with%}{%with%}");
            let outer = std::mem::take(&mut self.scopes);
            self.at(Position { in_block: true, ..Position::default() }, |this| {
                this.metered("pay_for_call", |this| {
                    this.enter_scope(&[], &[], &node.body);
                    this.statements(&node.body)
                })
            })?;
            self.scopes = outer;
            self.push("{%endwith%}{%endwith%}{%endwith%}");
        }
        self.push(if modifiers.scoped { "{%endblock%}{%endwith%}" } else { "{%endblock%}" });
        Ok(())
    }

    fn is_blank(&self, statement: &Stmt<'s>) -> bool {
        let Stmt::EmitRaw(text) = statement else { return false };
        Skeleton::prose_numbers(text).all(|number| {
            let range = self.skeleton.prose[number].range.clone();
            self.skeleton.source[range].chars().all(crate::python::is_space)
        })
    }

    pub(super) fn has_scoped_block(&self, body: &[Stmt<'s>]) -> bool {
        body.iter().any(|statement| match statement {
            Stmt::Block(node) if self.skeleton.place(node.span()).modifiers.scoped => true,
            _ => walk::parts(statement).bodies.iter().any(|body| self.has_scoped_block(body)),
        })
    }
}
