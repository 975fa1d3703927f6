//! The code that only a traced render has. None of it counts towards a limit.

use minijinja::machinery::Span;

use super::Lowering;
use crate::trace::{Stretch, StretchKind};

impl Lowering<'_> {
    pub(super) fn mark(&mut self, code: std::fmt::Arguments<'_>) {
        if self.skeleton.is_traced {
            let code = code.to_string();
            self.mark_bytes += code.len();
            self.push(&code);
        }
    }

    /// The bytes of code so far, without the marks.
    pub(super) fn code_size(&self) -> usize {
        self.code.text.len() - self.mark_bytes
    }

    /// Follows a condition: an operand of its tag runs if the condition's truth is `when`.
    pub(super) fn mark_operand(&mut self, condition: Span, when: bool) {
        if self.skeleton.is_traced {
            let place = self.skeleton.place(condition);
            let (index, number) = (self.index, self.code.stretches.len());
            let lines = place.tag_line..=place.tag_last_line;
            self.code.stretches.push(Stretch { kind: StretchKind::Operand, lines });
            self.mark(format_args!("|reach({index},{number},{when})"));
        }
    }

    /// Ends a `{{` whose value is a string.
    pub(super) fn close_print(&mut self) {
        let (index, line) = (self.index, self.line);
        self.mark(format_args!("|print_at({index},{line})"));
        self.push("}}");
    }
}
