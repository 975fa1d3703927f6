//! What a file may say on the routes that this render does not take.
//!
//! An activation cannot afford to try them, so an edit whose target it does not see settles for
//! seeing it here. `check` tries the routes.

use std::collections::BTreeSet;

use render_skill_jinja::{PieceKind, pieces};

use super::context::RenderContext;
use crate::dialect::Dialect;
use crate::files::layout::{PROJECT_ROOT, SKILL_ROOT};
use crate::files::limits::FILE_BYTES;
use crate::layers::Naming;
use crate::value::shape::{self, Shaped};
use crate::value::{self, KeyPath, Value, markdown};

/// Stands for what an expression prints, so that no text matches across it.
const UNKNOWN: &str = "\u{FFFC}";

/// The prose of every branch of a source, with its links and plain values filled in. What it
/// includes, and the values and literals that its other tags may print, follow at the end.
pub fn possible_text(context: &RenderContext, name: &str) -> Option<String> {
    // The token dialect has one route.
    let sources = context.skill.sources();
    sources.get(name).filter(|_| context.skill.dialect() == Dialect::Jinja)?;
    let (mut text, mut appendix) = (String::new(), String::new());
    let (mut unread, mut seen) = (vec![name], BTreeSet::from([name]));
    while let Some(name) = unread.pop() {
        let source = &*sources[name].text;
        let mut follows_statement = false;
        for piece in pieces(source) {
            let written = &source[piece.range];
            match piece.kind {
                PieceKind::Text | PieceKind::Raw => {
                    let prose =
                        written.strip_prefix('\n').filter(|_| follows_statement).unwrap_or(written);
                    text.push_str(&prose.replace(SKILL_ROOT, &context.skill_root));
                }
                PieceKind::Expression if let Some(printed) = plain_expression(context, written) => {
                    text.push_str(&printed);
                }
                PieceKind::Comment => {}
                PieceKind::Expression | PieceKind::Statement => {
                    let is_expression = piece.kind == PieceKind::Expression;
                    text.push_str(if is_expression { UNKNOWN } else { "" });
                    let keyword =
                        written[2..].trim_start_matches(['-', '+']).split_whitespace().next();
                    // A condition prints nothing of what it reads.
                    if is_expression || !matches!(keyword, Some("if" | "elif")) {
                        for literal in literals(written) {
                            let included =
                                sources.get_key_value(literal).filter(|_| !is_expression);
                            unread.extend(
                                included
                                    .map(|(name, _)| name.as_str())
                                    .filter(|name| seen.insert(name)),
                            );
                        }
                        appendix
                            .extend(printable(context, written).map(|text| format!("\n\n{text}")));
                    }
                }
            }
            follows_statement = matches!(piece.kind, PieceKind::Statement | PieceKind::Comment);
            if (text.len() + appendix.len()) as u64 > FILE_BYTES {
                return Some(text + &appendix);
            }
        }
        text.push_str("\n\n");
    }
    Some(text + &appendix)
}

/// What `{{ workflow.key }}`, `{{ config.key }}` or `{{ rendered("file") }}` prints.
fn plain_expression(context: &RenderContext, tag: &str) -> Option<String> {
    let inside = tag.get(2..tag.len() - 2)?.trim_matches(['-', '+']).trim();
    match inside.strip_prefix("rendered(").and_then(|rest| rest.strip_suffix(')')) {
        Some(argument) => {
            let [target] = literals(argument).collect::<Vec<_>>()[..] else { return None };
            Some(format!("{}/{target}", context.snapshot_root))
        }
        None => printed_value(context, &KeyPath::dotted(inside)),
    }
}

/// The values, literals and links that a tag mentions.
fn printable<'a>(context: &'a RenderContext, tag: &'a str) -> impl Iterator<Item = String> {
    let names = tag.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
    let values = names.filter_map(|name| printed_value(context, &KeyPath::dotted(name)));
    values.chain(literals(tag).map(move |literal| match tag.contains("rendered") {
        true if context.skill.sources().contains_key(literal) => {
            format!("{}/{literal}", context.snapshot_root)
        }
        _ => literal.to_owned(),
    }))
}

fn literals(tag: &str) -> impl Iterator<Item = &str> {
    let mut rest = tag;
    std::iter::from_fn(move || {
        let (quote, after) = rest[rest.find(['"', '\''])?..].split_at(1);
        let (literal, after) = after.split_once(quote)?;
        rest = after;
        Some(literal)
    })
}

/// Looks without reading, so that the hash does not come to depend on the value.
fn printed_value(context: &RenderContext, key: &KeyPath) -> Option<String> {
    if let Some(keys) = key.within("config") {
        let (_, node) = context.config.find(&keys, Naming::ExactOrAnywhere).ok()?;
        return Some(markdown::plain(&node.value).replace(PROJECT_ROOT, &context.project_root));
    }
    let values = &context.customization;
    let (node, default) = (value::get(values.merged(), key)?, value::get(values.defaults(), key)?);
    let Shaped { value, list } = shape::check(&key.to_string(), node, default).ok()?;
    let printed = match (&*value, list) {
        (Value::List(items), Some(shape)) => markdown::list(items, shape),
        (Value::Table(_), _) => return None,
        (other, _) => markdown::plain(other),
    };
    Some(printed.replace(SKILL_ROOT, &context.snapshot_root))
}
