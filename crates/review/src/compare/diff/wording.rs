//! The phrases that every format uses for a change.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use render_skill_analysis::variant::DEFAULT;
use render_skill_core::source::text::{counted, one_line, shorten};
use render_skill_core::value::KEY_FIELDS;
use serde_json::Value as Json;

use super::lines::FileChange;
use super::{Comparison, Event, Shared, SkillChange, Status, ValueChange};

impl Comparison {
    /// One sentence on the whole comparison.
    pub(super) fn summary(&self) -> String {
        let [old, new] = self.labels.each_ref().map(|label| one_line(label));
        if !self.differs() {
            return format!("No difference between {old} and {new}.");
        }
        let changes = || {
            self.skills.iter().flat_map(|skill| skill.files.iter().map(move |file| (skill, file)))
        };
        let files: BTreeSet<_> =
            changes().map(|(skill, file)| (&skill.name, &file.change.name)).collect();
        let (added, removed) = changes()
            .map(|(_, file)| file.change.counts())
            .fold((0, 0), |sum, n| (sum.0 + n.0, sum.1 + n.1));
        let (skills, files) = (counted(self.skills.len(), "skill"), counted(files.len(), "file"));
        format!(
            "From {old} to {new}: {skills}, {files}, {} added, {removed} removed.",
            counted(added, "line")
        )
    }
}

/// A value's change in words, and the skills that have it.
pub(super) struct ValueLine<'a> {
    pub skills: Vec<&'a str>,
    pub key: &'a str,
    pub change: String,
    pub scope: Option<String>,
}

impl Comparison {
    /// The values that changed. An upgrade often changes one default in dozens of skills at once.
    pub(super) fn value_lines(&self) -> Vec<ValueLine<'_>> {
        let mut lines: IndexMap<_, Vec<&str>> = IndexMap::new();
        for skill in &self.skills {
            for value in &skill.values {
                let line = (
                    value.change.key.as_str(),
                    value.change.describe(),
                    skill.scope(&value.applies_to),
                );
                lines.entry(line).or_default().push(&skill.name);
            }
        }
        lines
            .into_iter()
            .map(|((key, change, scope), skills)| ValueLine { skills, key, change, scope })
            .collect()
    }
}

impl ValueLine<'_> {
    /// The skill's name, or how many there are.
    pub fn subject(&self) -> String {
        match self.skills[..] {
            [only] => only.to_owned(),
            _ => counted(self.skills.len(), "skill"),
        }
    }

    pub fn sentence(&self) -> String {
        let scope = self.scope.as_ref().map(|scope| format!(" (on {scope})")).unwrap_or_default();
        let skills = (self.skills.len() > 1).then(|| format!(" (in {})", self.skills.join(", ")));
        format!("{} {}{scope}{}", self.key, self.change, skills.unwrap_or_default())
    }
}

impl SkillChange {
    /// Where a change applies, or `None` if the skill has only its default.
    pub(super) fn scope(&self, applies_to: &[String]) -> Option<String> {
        if self.variants == [DEFAULT] {
            return None;
        }
        let (routes, named): (Vec<&String>, Vec<&String>) =
            applies_to.iter().partition(|name| name.contains('='));
        if applies_to.len() > 1 && (applies_to == self.variants || applies_to == self.rendering) {
            return Some(
                if routes.is_empty() { "the default and every case" } else { "every route" }
                    .to_owned(),
            );
        }
        let mut parts: Vec<String> = named.into_iter().cloned().collect();
        match self.condition(&routes) {
            Some(condition) => parts.push(condition),
            None => parts.extend(routes.into_iter().cloned()),
        }
        Some(parts.join("; "))
    }

    /// `routes with review=auto|thorough`, if that is exactly what these routes have in common.
    fn condition(&self, routes: &[&String]) -> Option<String> {
        fn settings(route: &str) -> impl Iterator<Item = (&str, &str)> {
            route.split(',').filter_map(|setting| setting.split_once('='))
        }
        fn values_by_key<'a>(routes: &[&'a String]) -> IndexMap<&'a str, BTreeSet<&'a str>> {
            let mut values: IndexMap<&str, BTreeSet<&str>> = IndexMap::new();
            for (key, value) in routes.iter().flat_map(|route| settings(route)) {
                values.entry(key).or_default().insert(value);
            }
            values
        }
        let all: Vec<&String> = self.variants.iter().filter(|name| name.contains('=')).collect();
        let (possible, ours) = (values_by_key(&all), values_by_key(routes));
        let fits = |route: &&&String| {
            settings(route).all(|(key, value)| ours.get(key).is_some_and(|v| v.contains(value)))
        };
        if routes.len() < 2 || all.iter().filter(fits).count() != routes.len() {
            return None;
        }
        let narrowed = ours.iter().filter(|(key, values)| possible.get(*key) != Some(*values));
        let terms: Vec<String> = narrowed
            .map(|(key, values)| {
                format!("{key}={}", Vec::from_iter(values.iter().copied()).join("|"))
            })
            .collect();
        Some(if terms.is_empty() {
            "every route".to_owned()
        } else {
            format!("routes with {}", terms.join(" and "))
        })
    }

    /// ` (on …)`, to follow a sentence.
    pub(super) fn aside<T>(&self, shared: &Shared<T>) -> String {
        self.scope(&shared.applies_to).map(|scope| format!(" (on {scope})")).unwrap_or_default()
    }

    pub(super) fn describe(&self, event: &Event) -> String {
        let subject = if self.status == Status::Changed { "route or case" } else { "skill" };
        match event {
            Event::Added => format!("{subject} added"),
            Event::Removed => format!("{subject} removed"),
            Event::StartsHalting(reason) => format!("starts halting: {reason}"),
            Event::StopsHalting(reason) => format!("stops halting; it was: {reason}"),
            Event::HaltsDifferently(reason) => format!("halts for another reason: {reason}"),
        }
    }
}

impl FileChange {
    /// `+1 -1`, `added, +12` or `binary, changed`.
    pub(super) fn stat(&self) -> String {
        let (added, removed) = self.counts();
        match (self.status, &self.hunks) {
            (status, None) => format!("binary, {}", status.name()),
            (Status::Added, _) => format!("added, +{added}"),
            (Status::Removed, _) => format!("removed, -{removed}"),
            (Status::Changed, _) => format!("+{added} -{removed}"),
        }
    }
}

impl ValueChange {
    /// The change on one short line, without the key.
    fn describe(&self) -> String {
        match (&self.old, &self.new) {
            (Some(Json::Array(old)), Some(Json::Array(new))) => list_change(old, new),
            (Some(old), Some(new)) => from_first_difference(&old.to_string(), &new.to_string()),
            (None, Some(new)) => format!("now read, as {}", shorten(&new.to_string(), WIDTH)),
            _ => "no longer read".to_owned(),
        }
    }
}

const WIDTH: usize = 60;

fn list_change(old: &[Json], new: &[Json]) -> String {
    let name = |item: &Json| {
        shorten(
            &KEY_FIELDS.iter().find_map(|field| item.get(field)).unwrap_or(item).to_string(),
            WIDTH,
        )
    };
    let only_in = |list: &[Json], other: &[Json]| -> Vec<String> {
        let mut unmatched: Vec<&Json> = other.iter().collect();
        let mut is_new = |item: &Json| {
            unmatched.iter().position(|o| *o == item).map(|at| unmatched.remove(at)).is_none()
        };
        list.iter().filter(|item| is_new(item)).map(name).collect()
    };
    let (mut dropped, mut added) = (only_in(old, new), only_in(new, old));
    let changed: Vec<String> = added.extract_if(.., |name| dropped.contains(name)).collect();
    dropped.retain(|name| !changed.contains(name));
    let phrases = [("adds", added), ("changes", changed), ("drops", dropped)].into_iter();
    let phrases: Vec<String> = phrases
        .filter(|(_, names)| !names.is_empty())
        .map(|(verb, names)| format!("{verb} {}", names.join(", ")))
        .collect();
    if phrases.is_empty() { "changes its order".to_owned() } else { phrases.join("; ") }
}

/// Both values, starting a little before they part if they are long.
fn from_first_difference(old: &str, new: &str) -> String {
    let common = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let is_long = old.chars().count().max(new.chars().count()) > WIDTH;
    let skipped = if is_long { common.saturating_sub(WIDTH / 3) } else { 0 };
    let cut = |text: &str| {
        let rest: String =
            (skipped > 0).then_some('…').into_iter().chain(text.chars().skip(skipped)).collect();
        shorten(&rest, WIDTH)
    };
    format!("{} → {}", cut(old), cut(new))
}
