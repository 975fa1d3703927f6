//! MiniJinja made to behave as Jinja2.
