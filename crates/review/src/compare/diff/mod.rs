//! The differences between two sets of views. A change that several variants share is one change.

mod lines;
mod machine;
mod markdown;
mod text;
mod wording;

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;

use self::lines::FileChange;
use crate::compare::view::{Variants, View, Views};

pub struct Comparison {
    /// What the old and the new side mean.
    labels: [String; 2],
    skills: Vec<SkillChange>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Status {
    Added,
    Removed,
    Changed,
}

struct SkillChange {
    name: String,
    status: Status,
    /// Every variant on either side.
    variants: Vec<String>,
    /// Those with files on the new side, or with files on the old side only.
    rendering: Vec<String>,
    events: Vec<Shared<Event>>,
    values: Vec<Shared<ValueChange>>,
    files: Vec<Shared<FileChange>>,
}

/// A change, and the variants that have it.
struct Shared<T> {
    change: T,
    applies_to: Vec<String>,
}

/// What happens to a variant as a whole.
#[derive(PartialEq, Eq, Hash)]
enum Event {
    Added,
    Removed,
    StartsHalting(String),
    StopsHalting(String),
    HaltsDifferently(String),
}

#[derive(PartialEq, Eq, Hash)]
struct ValueChange {
    key: String,
    old: Option<Json>,
    new: Option<Json>,
}

impl Status {
    fn between<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Changed,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
        }
    }
}

impl Comparison {
    pub fn new(labels: [&str; 2], old: &Views, new: &Views, notes: Vec<String>) -> Self {
        let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let changes =
            names.into_iter().map(|name| SkillChange::new(name, old.get(name), new.get(name)));
        let skills =
            changes.filter(|skill| skill.events.len() + skill.values.len() + skill.files.len() > 0);
        Self { labels: labels.map(str::to_owned), skills: skills.collect(), notes }
    }

    pub fn differs(&self) -> bool {
        !self.skills.is_empty()
    }
}

impl SkillChange {
    fn new(name: &str, old: Option<&Variants>, new: Option<&Variants>) -> Self {
        let status = Status::between(old, new);
        let variants: IndexSet<&String> =
            new.into_iter().chain(old).flat_map(Variants::keys).collect();
        let nothing = View::default();
        let (mut events, mut values) = (IndexMap::new(), IndexMap::new());
        let mut comparable = Vec::new();
        for &variant in &variants {
            let (old, new) =
                (old.and_then(|all| all.get(variant)), new.and_then(|all| all.get(variant)));
            let (old_view, new_view) = (old.unwrap_or(&nothing), new.unwrap_or(&nothing));
            let event = match (&old_view.halt, &new_view.halt) {
                (None, Some(reason)) => Some(Event::StartsHalting(reason.clone())),
                (Some(before), Some(reason)) if before != reason => {
                    Some(Event::HaltsDifferently(reason.clone()))
                }
                (Some(reason), None) if new.is_some() => Some(Event::StopsHalting(reason.clone())),
                _ if new.is_none() => Some(Event::Removed),
                _ if old.is_none() => Some(Event::Added),
                _ => None,
            };
            event.into_iter().for_each(|event| share(&mut events, event, variant));
            if old_view.halt.is_some() != new_view.halt.is_some() {
                continue;
            }
            if old.is_some() && new.is_some() {
                value_changes(old_view, new_view)
                    .for_each(|change| share(&mut values, change, variant));
            }
            comparable.push((variant, old_view, new_view));
        }
        let rendering = comparable.iter().filter(|(_, _, new)| new.halt.is_none());
        Self {
            name: name.to_owned(),
            status,
            rendering: rendering.map(|(variant, ..)| (*variant).clone()).collect(),
            variants: variants.iter().map(|variant| (*variant).clone()).collect(),
            events: shared(events),
            values: shared(values),
            files: lines::changes(&comparable),
        }
    }
}

fn value_changes<'a>(old: &'a View, new: &'a View) -> impl Iterator<Item = ValueChange> + 'a {
    let keys: BTreeSet<&String> = old.values.keys().chain(new.values.keys()).collect();
    // Where the text changed, it already shows what is read on one side only.
    let lists_one_sided = old.files == new.files;
    keys.into_iter().filter_map(move |key| {
        let (before, after) = (old.values.get(key), new.values.get(key));
        (before != after && (lists_one_sided || before.is_some() && after.is_some())).then(|| {
            ValueChange {
                key: key.strip_prefix("customization.").unwrap_or(key).to_owned(),
                old: before.cloned(),
                new: after.cloned(),
            }
        })
    })
}

fn share<T: Eq + std::hash::Hash>(
    changes: &mut IndexMap<T, Vec<String>>,
    change: T,
    variant: &str,
) {
    changes.entry(change).or_default().push(variant.to_owned());
}

fn shared<T>(changes: IndexMap<T, Vec<String>>) -> Vec<Shared<T>> {
    changes.into_iter().map(|(change, applies_to)| Shared { change, applies_to }).collect()
}
