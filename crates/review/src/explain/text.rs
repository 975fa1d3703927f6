//! Explanations for a terminal.

use std::fmt::Write;

use render_skill_analysis::explorer::Allowed;
use render_skill_core::files::layout::CUSTOMIZE;
use render_skill_core::source::text::{counted, one_line, shorten};
use render_skill_core::value::{KEY_FIELDS, Node, Scope, Value, json};
use render_skill_report::{BOLD, table, visible};

use super::explanation::Explanation;

/// A table of all keys, or everything about the one that was asked for.
pub fn to_text(explanations: &[Explanation], in_full: bool) -> String {
    match explanations {
        [] => "There are no values to explain.\n".to_owned(),
        [only] if in_full => details(only),
        _ => table(
            &["KEY", "VALUE", "LAYER", "SET AT", "READ BY"],
            explanations.iter().flat_map(rows),
        ),
    }
}

fn rows(explanation: &Explanation) -> Vec<Vec<String>> {
    let mut rows = history_rows(&explanation.key.to_string(), &explanation.node);
    let readers: Vec<&str> = explanation.read_by.iter().map(String::as_str).collect();
    rows[0].push(match readers.as_slice() {
        _ if !explanation.is_declared => "(not declared)".to_owned(),
        [] => "-".to_owned(),
        [_] | [_, _] => readers.join(", "),
        [first, rest @ ..] => format!("{first} and {} more", rest.len()),
    });
    rows.extend(
        explanation
            .allowed
            .iter()
            .map(|all| vec!["  one of".to_owned(), shorten(&choices(all), 44)]),
    );
    rows
}

/// The value, then a row for each item and for each thing that was replaced.
fn history_rows(label: &str, node: &Node) -> Vec<Vec<String>> {
    let row = |label: &str, node: &Node| {
        let place = node.origin.place();
        // The defaults' folder is the same on every row, and is long.
        let is_default = node.origin.scope == Scope::Shipped;
        let place = match place.to_string().rsplit_once('/') {
            Some((_, file)) if is_default && file.starts_with(CUSTOMIZE) => file.to_owned(),
            _ => place.to_string(),
        };
        vec![label.to_owned(), summary(node), node.origin.layer_name().to_owned(), place]
    };
    let mut rows = vec![row(label, node)];
    for item in node.as_list().unwrap_or_default() {
        rows.push(row("  item", item));
        rows.extend(item.shadowed.iter().rev().map(|old| row("    shadows", old)));
    }
    rows.extend(node.shadowed.iter().rev().map(|old| row("  shadows", old)));
    rows
}

fn summary(node: &Node) -> String {
    let keyed = KEY_FIELDS.into_iter().find_map(|field| Some((field, node.field(field)?)));
    let is_off =
        node.field("instruction").and_then(Node::as_str).is_some_and(|text| text.trim().is_empty());
    let text = match (&node.value, keyed) {
        (Value::List(items), _) if !items.is_empty() => counted(items.len(), "item"),
        (_, Some((field, key))) => {
            format!("{field} = {}{}", key.value.brief(), if is_off { " (off)" } else { "" })
        }
        (value, None) => value.brief(),
    };
    shorten(&text, 44)
}

fn choices(allowed: &Allowed) -> String {
    let listed: Vec<String> =
        allowed.choices.iter().map(|choice| one_line(&choice.to_string())).collect();
    listed.join(", ") + if allowed.is_guarded { "" } else { " (no guard rejects others)" }
}

fn details(explanation: &Explanation) -> String {
    let Explanation { key, node, .. } = explanation;
    let mut text = String::new();
    for line in explanation.comment.iter().flat_map(|comment| comment.lines()) {
        let _ = writeln!(text, "{}", format!("# {}", visible(line)).trim_end());
    }
    let value = format!("{:#}", json::to_json(&node.value));
    let value: Vec<String> = value.lines().map(visible).collect();
    let _ = writeln!(text, "{BOLD}{}{BOLD:#} = {}\n", visible(&key.to_string()), value.join("\n"));
    text.push_str(&table(
        &["", "VALUE", "LAYER", "SET AT"],
        history_rows("in force", node).into_iter(),
    ));
    text.push('\n');
    if let Some(all) = &explanation.allowed {
        let _ = writeln!(text, "One of: {}", visible(&choices(all)));
    }
    let readers: Vec<String> = explanation.read_by.iter().map(|file| visible(file)).collect();
    let _ = writeln!(
        text,
        "Read by: {}",
        if readers.is_empty() { "no template".into() } else { readers.join(", ") }
    );
    if !explanation.is_declared {
        text.push_str("It is not declared in customize.toml.\n");
    }
    text
}
