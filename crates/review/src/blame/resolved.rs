//! Who wrote the values that an agent gets from `resolve` and `resolve-config`.

use render_skill_core::layers::Stack;
use render_skill_core::value::{self, KeyPath, Node, markdown};

use super::author::{Kind, ValueName};
use super::authorship::Authorship;
use super::page::Page;
use super::values::{ValueAuthors, within};

/// The values that `is_asked_for` accepts, as `key: text`, with a line for each item and field.
/// The agent gets them as JSON, in which a string has no lines to blame.
pub fn page(stack: &Stack, kind: Kind, is_asked_for: impl Fn(&KeyPath) -> bool) -> Page {
    let authors = ValueAuthors::new(stack, kind);
    let mut page = Page { text: String::new(), authorship: Authorship::default() };
    let mut add = |node: &Node, name: &ValueName| {
        let (label, text) = (format!("{name}: "), markdown::plain(&node.value));
        let written = authors.of_plain(node, name);
        let text = text.trim_end_matches('\n');
        let (Some(first), Some(last)) = (written.at(0), written.at(text.len())) else { return };
        page.text.extend([&label, text, "\n"]);
        page.authorship.push(label.len(), first.clone());
        page.authorship.copy(&written, 0..text.len());
        page.authorship.push("\n".len(), last.clone());
    };
    for (key, node) in value::leaves(stack.merged()).into_iter().filter(|it| is_asked_for(&it.0)) {
        let key = if kind == Kind::Config { key.under("config") } else { key };
        let name = ValueName { key, ..ValueName::default() };
        let Some(items) = node.as_list().filter(|items| !items.is_empty()) else {
            add(node, &name);
            continue;
        };
        for item in items {
            match item.as_table() {
                None => add(item, &within(&name, item, None)),
                Some(fields) => fields
                    .iter()
                    .for_each(|(field, node)| add(node, &within(&name, item, Some(field)))),
            }
        }
    }
    page
}
