//! A skill's selectors, and the routes that their values make.

mod pairwise;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use render_skill_core::diagnostic::Code;
use render_skill_core::source::text::is_blank;
use render_skill_core::value::{self, KeyPath, Node, Value, json};
use render_skill_core::{Customization, Diagnostic, Layer, Result, Skill};

use crate::variant::folder_name;

/// Up to this many combinations, each is tried. Past it, every pair of values is.
pub const MOST_COMBINATIONS: usize = 256;

/// A string that templates compare with literals, or a boolean that they branch on.
#[derive(Clone, Debug)]
pub struct Selector {
    pub path: Vec<String>,
    /// The literals, the default and the value in force, sorted.
    pub choices: Vec<Choice>,
    /// The choice that was added to stand for any other value, if there was only one.
    made_up: Option<Choice>,
    /// The position of the value in force.
    current: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    Text(String),
    Flag(bool),
}

/// One value for each selector.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route(pub Vec<(Vec<String>, Choice)>);

/// The routes that no guard rejects, each with what was found on it.
pub struct Routes<T> {
    pub found: Vec<(Route, T)>,
    /// Only every pair of values was covered, not every combination.
    pub is_pairwise: bool,
}

impl Selector {
    /// The choices that somebody wrote, which are the only ones to show to people.
    pub fn written(&self) -> impl Iterator<Item = &Choice> {
        self.choices.iter().filter(|choice| Some(*choice) != self.made_up.as_ref())
    }
}

impl Choice {
    fn of(node: &Node) -> Option<Self> {
        match &node.value {
            Value::String(text) => Some(Self::Text(text.clone())),
            Value::Boolean(flag) => Some(Self::Flag(*flag)),
            _ => None,
        }
    }

    /// A value that equals none of these.
    pub fn other_than<'a>(taken: impl IntoIterator<Item = &'a Self> + Copy) -> Self {
        let mut text = "other".to_owned();
        while taken.into_iter().any(|choice| *choice == Self::Text(text.clone())) {
            text.push('_');
        }
        Self::Text(text)
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Text(text) => Value::String(text.clone()),
            Self::Flag(flag) => Value::Boolean(*flag),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl std::fmt::Display for Choice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Flag(flag) => write!(f, "{flag}"),
        }
    }
}

/// The selectors of a skill, in the order of its `customize.toml`.
pub fn selectors(skill: &Skill, values: &Customization) -> Vec<Selector> {
    let outlines = || skill.outline().templates.values().flatten();
    let selector = |(path, default): (KeyPath, &Node)| {
        let default = Choice::of(default)?;
        let aliases =
            outlines().flat_map(|outline| &outline.aliases).filter(|(_, target)| **target == *path);
        let aliases: BTreeSet<&String> = aliases.map(|(name, _)| name).collect();
        let is_it =
            |read: &[String]| *read == *path || matches!(read, [name] if aliases.contains(name));
        let mut choices = BTreeSet::new();
        if let Choice::Text(shipped) = &default {
            let comparisons = outlines().flat_map(|outline| &outline.comparisons);
            let literals = comparisons.filter(|c| is_it(&c.path)).flat_map(|c| &c.literals);
            // A blank value would halt where the default is not blank.
            let possible = literals.filter(|literal| !is_blank(literal) || is_blank(shipped));
            choices.extend(possible.cloned().map(Choice::Text));
        } else if outlines().flat_map(|outline| &outline.conditions).any(|read| is_it(&read.path)) {
            choices.extend([false, true].map(Choice::Flag));
        }
        choices.first()?;
        let in_force = value::get(values.merged(), &path).and_then(Choice::of);
        let in_force =
            in_force.filter(|choice| choice.is_like(&default)).unwrap_or(default.clone());
        choices.extend([default, in_force.clone()]);
        // Where the default is the only literal, no value yet takes the other branch.
        let made_up = (choices.len() == 1).then(|| Choice::other_than(&choices));
        choices.extend(made_up.clone());
        let current = choices.iter().position(|choice| *choice == in_force)?;
        let path = path.to_vec();
        Some(Selector { path, choices: choices.into_iter().collect(), made_up, current })
    };
    let declared = value::leaves(values.defaults()).into_iter();
    declared
        .filter(|(path, _)| matches!(path[0].as_str(), "workflow" | "agent"))
        .filter_map(selector)
        .collect()
}

/// The selectors of two versions of a skill, each with the values of both.
pub fn united(mut selectors: Vec<Selector>, others: Vec<Selector>) -> Vec<Selector> {
    for other in others {
        let Some(selector) = selectors.iter_mut().find(|selector| selector.path == other.path)
        else {
            selectors.push(other);
            continue;
        };
        let in_force = selector.choices[selector.current].clone();
        let all: BTreeSet<Choice> = selector.choices.drain(..).chain(other.choices).collect();
        selector.current = all.iter().position(|choice| *choice == in_force).unwrap_or(0);
        selector.choices.extend(all);
    }
    selectors
}

/// Tries the combinations. `probe` gives `None` for one that a guard rejects.
pub fn explore<T>(selectors: &[Selector], mut probe: impl FnMut(&Route) -> Option<T>) -> Routes<T> {
    let sizes: Vec<usize> = selectors.iter().map(|selector| selector.choices.len()).collect();
    let count = sizes.iter().fold(1, |count: usize, size| count.saturating_mul(*size));
    let mut found = Vec::new();
    let mut accepts = |row: &[usize]| {
        let chosen =
            selectors.iter().zip(row).map(|(s, at)| (s.path.clone(), s.choices[*at].clone()));
        let route = Route(chosen.collect());
        probe(&route).map(|result| found.push((route, result))).is_some()
    };
    let is_pairwise = count > MOST_COMBINATIONS && selectors.len() > 1;
    if is_pairwise {
        let in_force: Vec<usize> = selectors.iter().map(|selector| selector.current).collect();
        pairwise::cover(&sizes, &in_force, accepts);
    } else {
        for mut number in 0..count {
            let mut row = vec![0; sizes.len()];
            for (slot, size) in row.iter_mut().zip(&sizes).rev() {
                (*slot, number) = (number % size, number / size);
            }
            accepts(&row);
        }
    }
    Routes { found, is_pairwise }
}

/// Whether the skill's own `halt()` ended this render.
pub fn is_rejected<T>(outcome: &Result<T>) -> bool {
    outcome.as_ref().is_err_and(|halt| halt.kind() == Code::Guard)
}

/// Faults by their text, so that one which many routes meet is reported once.
#[derive(Default)]
pub struct Faults(IndexMap<String, (Diagnostic, Vec<String>)>);

impl Faults {
    pub fn add(&mut self, fault: Diagnostic, route: Option<&Route>) {
        let fault = fault.at_its_cause();
        let (_, met_on) = self.0.entry(fault.to_string()).or_insert((fault, Vec::new()));
        met_on.extend(route.map(Route::name));
        met_on.dedup();
    }

    /// Each fault, at its cause, with the names of the routes that met it.
    pub fn with_routes(self) -> impl Iterator<Item = (Diagnostic, Vec<String>)> {
        self.0.into_values()
    }
}

impl Route {
    /// `route=full,review=quick`, fit to be a folder's name; `default` without selectors.
    pub fn name(&self) -> String {
        if self.0.is_empty() {
            return crate::variant::DEFAULT.to_owned();
        }
        let part = |(path, choice): &(Vec<String>, Choice)| {
            let key = path.join(".");
            let key = key.strip_prefix("workflow.").unwrap_or(&key);
            format!("{}={}", folder_name(key), folder_name(&choice.to_string()))
        };
        self.0.iter().map(part).collect::<Vec<_>>().join(",")
    }

    /// The choice that puts a string or a boolean back to its default.
    pub fn default_of(values: &Customization, path: &[String]) -> Option<(Vec<String>, Choice)> {
        let default = Choice::of(value::get(values.defaults(), path)?)?;
        Some((path.to_vec(), default))
    }

    /// Each dotted key with its value.
    pub fn to_json(&self) -> serde_json::Value {
        self.0
            .iter()
            .map(|(path, choice)| (path.join("."), json::to_json(&choice.value())))
            .collect()
    }

    /// The values with this route chosen. A key that they do not declare is passed over, and one
    /// that already has its value keeps its origin.
    pub fn apply(&self, values: &Customization) -> Result<Customization> {
        let mut chosen = values.clone();
        for (path, choice) in &self.0 {
            let at = |table| value::get(table, path).and_then(Choice::of);
            let is_declared = at(values.defaults()).is_some_and(|default| default.is_like(choice));
            if is_declared && at(values.merged()).as_ref() != Some(choice) {
                chosen = chosen.with(Layer::probe(path, choice.value()))?;
            }
        }
        Ok(chosen)
    }
}
