//! What the Jinja dialect offers, and its errors as diagnostics.

use std::sync::Arc;

use indexmap::IndexMap;
use render_skill_jinja::{self as jinja, ErrorKind};

use crate::diagnostic::{Code, Diagnostic};
use crate::source::suggest::{closest, did_you_mean};
use crate::source::{Document, Place};

/// A skill's sources, by name.
pub type Sources = IndexMap<String, Arc<Document>>;

/// The names that a skill's templates may use besides Jinja's own.
pub const NAMES: [&str; 6] =
    ["workflow", "agent", "config", "initiative_folder", "rendered", "halt"];

/// A line of one of these sources.
pub fn place_in(sources: &Sources, source: &str, line: usize) -> Place {
    match sources.get(source) {
        Some(source) => Place::on_line(source, line),
        None => Place::on_line(&Document::named(source, None), line),
    }
}

pub(crate) fn template_fault(sources: &Sources, error: &jinja::Error) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::Syntax => Code::TemplateSyntax,
        ErrorKind::Undefined => Code::Undefined,
        ErrorKind::Limit => Code::Limit,
        _ => Code::Template,
    };
    let named = error.undefined_name.as_deref();
    let likely = named.and_then(|name| closest(name.split('.').next()?, NAMES));
    let fault =
        Diagnostic::new(code, &error.message).at(place_in(sources, &error.template, error.line));
    match (likely.map(did_you_mean), &error.help) {
        (Some(question), Some(help)) => fault.with_help(format!("{question} If not, {help}")),
        (Some(question), None) => fault.with_help(question),
        (None, Some(help)) => fault.with_help(help),
        (None, None) => fault,
    }
}
