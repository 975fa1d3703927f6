//! Explanations as `--format json` gives them.

use std::collections::BTreeSet;

use render_skill_analysis::routes::Choice;
use render_skill_core::value::{KeyPath, Node, json};
use serde::Serialize;

use super::explanation::Explanation;

/// An array with an object for each key.
pub fn to_json(explanations: &[Explanation]) -> impl Serialize {
    explanations.iter().map(Key::of).collect::<Vec<_>>()
}

#[derive(Serialize)]
struct Key<'a> {
    key: &'a KeyPath,
    #[serde(flatten)]
    history: History<'a>,
    items: Vec<History<'a>>,
    read_by: &'a BTreeSet<String>,
    allowed: Option<&'a [Choice]>,
    guarded: Option<bool>,
    comment: Option<&'a str>,
    declared: bool,
}

/// A value, and those that it replaced, the latest first.
#[derive(Serialize)]
struct History<'a> {
    #[serde(flatten)]
    in_force: Setting<'a>,
    shadowed: Vec<Setting<'a>>,
}

#[derive(Serialize)]
struct Setting<'a> {
    value: serde_json::Value,
    layer: &'static str,
    file: Option<&'a str>,
    line: Option<usize>,
}

impl<'a> Key<'a> {
    fn of(explanation: &'a Explanation) -> Self {
        let Explanation { key, node, read_by, allowed, .. } = explanation;
        Self {
            key,
            history: History::of(node),
            items: node.as_list().unwrap_or_default().iter().map(History::of).collect(),
            read_by,
            allowed: allowed.as_ref().map(|allowed| allowed.choices.as_slice()),
            guarded: allowed.as_ref().map(|allowed| allowed.is_guarded),
            comment: explanation.comment.as_deref(),
            declared: explanation.is_declared,
        }
    }
}

impl<'a> History<'a> {
    fn of(node: &'a Node) -> Self {
        let shadowed = node.shadowed.iter().rev().map(Setting::of).collect();
        Self { in_force: Setting::of(node), shadowed }
    }
}

impl<'a> Setting<'a> {
    fn of(node: &'a Node) -> Self {
        let line = node.origin.place().line();
        Self {
            value: json::to_json(&node.value),
            layer: node.origin.layer_name(),
            file: line.map(|_| node.origin.document.name.as_str()),
            line,
        }
    }
}
