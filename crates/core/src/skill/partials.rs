//! Partials: `*.jinja` files, which sources include or import and which are never rendered alone.
//!
//! A skill may also hold such files for its own scripts. So a file is a partial only if a tag can
//! name it, and what is wrong with it counts only once a render loads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use render_skill_jinja::{PieceKind, pieces};

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::jinja::Sources;
use crate::source::Document;

const ENDING: &str = ".jinja";

/// Whether a file of this name can be a partial.
pub fn may_be_partial(name: &str) -> bool {
    name.ends_with(ENDING) && !name.starts_with("assets/")
}

/// Adds to `templates` the candidates that they can load, directly or through each other. One that
/// cannot be read is added empty, and its fault is returned.
pub(super) fn add_reachable(
    templates: &mut Sources,
    mut candidates: Vec<&str>,
    mut read: impl FnMut(&str) -> Result<Arc<Document>>,
) -> BTreeMap<String, Diagnostic> {
    let mut unreadable = BTreeMap::new();
    let mut position = 0;
    while !candidates.is_empty()
        && let Some((_, template)) = templates.get_index(position)
    {
        let template = template.clone();
        for target in load_targets(&template.text) {
            for name in candidates.extract_if(.., |name| may_name(target, name)) {
                let partial = read(name).unwrap_or_else(|fault| {
                    unreadable.insert(name.to_owned(), fault);
                    Document::named(name, None)
                });
                templates.insert(name.to_owned(), partial);
            }
        }
        position += 1;
    }
    unreadable
}

/// What follows the keyword in each tag that loads a template.
fn load_targets(text: &str) -> impl Iterator<Item = &str> {
    let statements = pieces(text).into_iter().filter(|piece| piece.kind == PieceKind::Statement);
    statements.filter_map(|piece| {
        let inside = text.get(piece.range.start + 2..piece.range.end - 2)?;
        let inside = inside.trim_matches(['-', '+']).trim();
        let keywords = ["include", "import", "from", "extends"];
        keywords.iter().find_map(|keyword| inside.strip_prefix(keyword)).map(str::trim_start)
    })
}

/// Whether a tag's target can be the file `name`. A computed one can be any file of its ending.
fn may_name(target: &str, name: &str) -> bool {
    let literal = target.starts_with(['"', '\'']).then(|| target[1..].split_once(&target[..1]));
    let ends_expression = |rest: &str| {
        let mut words = rest.split_whitespace();
        words
            .next()
            .is_none_or(|word| ["as", "import", "with", "without", "ignore"].contains(&word))
    };
    match literal.flatten() {
        Some((literal, rest)) if ends_expression(rest) => literal == name,
        _ => target.contains(ENDING) || !target.contains(".md"),
    }
}
