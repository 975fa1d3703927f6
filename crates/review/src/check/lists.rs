//! Overrides of lists that merge without complaint, but not as their author meant.

use std::collections::{HashMap, HashSet};

use render_skill_core::diagnostic::Code;
use render_skill_core::source::suggest::{closest, did_you_mean};
use render_skill_core::source::text::is_blank;
use render_skill_core::value::shape::{LENS_FIELDS, ListShape};
use render_skill_core::value::{self, Node, Scope, json, key_field};
use render_skill_core::{Customization, Diagnostic, Result};

pub fn warnings(values: &Customization, is_rendered: bool) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    let layers = values.stack().layers().iter().enumerate();
    for (position, layer) in layers.filter(|(_, layer)| layer.scope() != Scope::Shipped) {
        let below = values.stack().below(position)?;
        for (path, node) in value::leaves(layer.table()) {
            let list_in = |table| value::get(table, &path).and_then(Node::as_list);
            let (Some(given), Some(shipped)) = (node.as_list(), list_in(values.defaults())) else {
                continue;
            };
            let lower = list_in(below.merged()).unwrap_or_default();
            let list = List { key: path.join("."), shipped, lower, given, is_rendered };
            if given.is_empty() && !lower.is_empty() {
                found.push(warning(Code::ClearsNothing, format!("`[]` does not clear `{}`", list.key), node).with_help(
                    "lists append, so remove this line; a lens is switched off by its id and `instruction = \"\"`",
                ));
            }
            match key_field(lower.iter().chain(given)) {
                Some(field) => list.check_entries(field, &mut found),
                None => list.check_items(&mut found),
            }
            found.extend(list.entries_that_spoil_it());
        }
    }
    Ok(found)
}

/// One list of one override file.
struct List<'a> {
    key: String,
    shipped: &'a [Node],
    /// The list as the layers below leave it.
    lower: &'a [Node],
    given: &'a [Node],
    is_rendered: bool,
}

impl List<'_> {
    fn check_items(&self, found: &mut Vec<Diagnostic>) {
        let text = |item: &Node| json::to_json(&item.value).to_string();
        let mut seen: HashMap<String, &Node> =
            self.lower.iter().map(|item| (text(item), item)).collect();
        for item in self.given {
            if let Some(first) = seen.insert(text(item), item) {
                let message = format!("{} is now in `{}` twice", item.value.brief(), self.key);
                let help = format!("lists append, and {} already has it", first.origin.place());
                found.push(warning(Code::RepeatedItem, message, item).with_help(help));
            }
        }
    }

    /// One entry that lacks a field changes how all the others merge or print.
    fn entries_that_spoil_it(&self) -> Vec<Diagnostic> {
        let tables =
            || self.lower.iter().chain(self.given).filter(|item| item.as_table().is_some());
        let is_lens_like = |item: &Node| {
            let mut fields = item.as_table().into_iter().flatten().map(|(field, _)| field.as_str());
            item.field("id").is_some()
                && fields.any(|field| {
                    field == "instruction" || closest(field, ["instruction"]).is_some()
                })
        };
        let (field, effect) = match key_field(self.lower.iter()) {
            Some(field) if key_field(tables()).is_none() => {
                (field, "every entry is appended and none replaces another")
            }
            _ if self.is_rendered
                && self.shipped.is_empty()
                && key_field(tables()) != Some("code")
                && tables().any(is_lens_like) =>
            {
                (
                    if key_field(tables()).is_some() { "instruction" } else { "id" },
                    "the list prints as plain tables, not as lenses",
                )
            }
            _ => return Vec::new(),
        };
        let spoilers = self
            .given
            .iter()
            .filter(|item| item.as_table().is_some() && item.field(field).is_none());
        let message = format!("this entry of `{}` has no `{field}`, so {effect}", self.key);
        spoilers
            .map(|entry| {
                warning(Code::MissingField, message.clone(), entry)
                    .with_help(format!("add `{field}`"))
            })
            .collect()
    }

    fn check_entries(&self, field: &str, found: &mut Vec<Diagnostic>) {
        let key = &self.key;
        let id_of = |entry| Node::field(entry, field).and_then(Node::as_str);
        let existing: HashMap<&str, &Node> =
            self.lower.iter().filter_map(|e| Some((id_of(e)?, e))).collect();
        let mut given = HashSet::new();
        for entry in self.given {
            let (Some(id), Some(at)) = (id_of(entry), entry.field(field)) else { continue };
            let disables = entry.field("instruction").and_then(Node::as_str).is_some_and(is_blank);
            let is_repeat = !given.insert(id);
            if is_repeat {
                let message = format!("{field} `{id}` is given twice for `{key}` in this file");
                found.push(
                    warning(Code::RepeatedId, message, at)
                        .with_help("only the last one counts: keep one"),
                );
            }
            // `check-1` beside `check-2` is a series, not a slip.
            let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
            let others = self
                .lower
                .iter()
                .filter_map(id_of)
                .filter(|o| without_digits(o) != without_digits(id));
            match (existing.get(id), closest(id, others)) {
                (Some(replaced), _) if !disables => {
                    found.extend(self.lost_fields(id, entry, replaced))
                }
                (None, likely) if disables && !is_repeat => {
                    let ids: Vec<&str> = self.lower.iter().filter_map(id_of).collect();
                    let help = match likely {
                        Some(likely) => did_you_mean(likely),
                        None if ids.is_empty() => "remove it".to_owned(),
                        None => format!("remove it, or use one of: {}", ids.join(", ")),
                    };
                    let message = format!("this disables `{id}`, which `{key}` does not have");
                    found.push(warning(Code::DisablesNothing, message, at).with_help(help));
                }
                (None, Some(likely)) if !is_repeat => {
                    let message = format!("`{id}` adds an entry to `{key}` and replaces none");
                    found.push(warning(Code::NearId, message, at).with_help(did_you_mean(likely)));
                }
                _ => {}
            }
            found.extend(self.dropped_fields(entry));
        }
    }

    fn lost_fields(&self, id: &str, entry: &Node, replaced: &Node) -> Vec<Diagnostic> {
        let lost = |field: &str| {
            let had = replaced.field(field).filter(|_| entry.field(field).is_none())?.value.brief();
            let message = format!("`{id}` in `{}` loses its `{field}`", self.key);
            let help = format!("an entry is replaced whole: add `{field} = {had}` to keep it");
            Some(warning(Code::LostField, message, entry).with_help(help))
        };
        ["when", "name"].into_iter().filter_map(lost).collect()
    }

    fn dropped_fields(&self, entry: &Node) -> Vec<Diagnostic> {
        let is_lens = ListShape::of(self.shipped, self.given) == ListShape::Lenses;
        let dropped = |(field, node): (&String, &Node)| {
            let is_shipped = self.shipped.iter().any(|other| other.field(field).is_some());
            let is_switch = matches!(field.as_str(), "enabled" | "disabled");
            // A skill that is not rendered gets every field, and knows those that it ships.
            let is_dropped = match is_lens {
                true => !LENS_FIELDS.contains(&field.as_str()) && (self.is_rendered || !is_shipped),
                false => is_switch && !is_shipped && !self.shipped.is_empty(),
            };
            let help = match closest(field, LENS_FIELDS) {
                _ if !is_lens => "an entry can be replaced, but not switched off".to_owned(),
                _ if is_switch => "to switch a lens off, give it `instruction = \"\"`".to_owned(),
                Some(likely) => did_you_mean(likely),
                None => format!("a lens has only {}", LENS_FIELDS.join(", ")),
            };
            let message = format!("`{field}` has no effect in `{}`", self.key);
            is_dropped.then(|| warning(Code::DroppedField, message, node).with_help(help))
        };
        entry.as_table().into_iter().flatten().filter_map(dropped).collect()
    }
}

fn warning(code: Code, message: String, at: &Node) -> Diagnostic {
    Diagnostic::new(code, message).at(at.origin.place())
}
