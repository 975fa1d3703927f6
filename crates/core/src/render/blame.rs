//! Finds the override that a guard rejected, so that a halt names the line to change.

use std::cmp::Reverse;

use crate::diagnostic::{Code, Diagnostic};
use crate::layers::{Config, Customization, Layer, Naming};
use crate::skill::Skill;
use crate::value::{self, KeyPath, Origin, Scope};

/// Each suspect costs a render, and a condition rarely tests more values than this.
const MOST_SUSPECTS: usize = 8;

pub struct Culprit {
    pub key: KeyPath,
    pub origin: Origin,
}

/// `retry` renders with other values, and gives the halt if there is one.
pub fn rejected_value(
    halt: &Diagnostic,
    skill: &Skill,
    config: &Config,
    values: &Customization,
    retry: impl Fn(&Customization) -> Option<Diagnostic>,
) -> Option<Culprit> {
    let place = halt.place().filter(|_| halt.kind() == Code::Guard)?;
    let guards = skill.outline().guards_at(place.file(), place.line()?, halt.message());
    let is_same_halt = |again: &Diagnostic| {
        again.place().is_some_and(|at| (at.file(), at.line()) == (place.file(), place.line()))
            && (guards.len() == 1 || again.message() == halt.message())
    };
    let passes_with_default = |suspect: &Culprit| {
        let default = value::get(values.defaults(), &suspect.key)?;
        let restored =
            values.clone().with(Layer::probe(&suspect.key, default.value.clone())).ok()?;
        Some(!retry(&restored).is_some_and(|again| is_same_halt(&again)))
    };
    let [guard] = guards[..] else {
        // Which of them halted is not known, so only a value that cures it is blamed.
        let paths: Vec<_> = guards.iter().flat_map(|guard| guard.own.clone()).collect();
        let mut suspects = overridden(&paths, config, values).into_iter();
        return suspects.find(|suspect| passes_with_default(suspect) == Some(true));
    };
    let mut own = overridden(&guard.own, config, values);
    if own.is_empty() {
        // The guard's own values are as shipped, so an override is at fault only if it led here.
        let enclosing = overridden(&guard.under, config, values);
        return enclosing.into_iter().find(|suspect| passes_with_default(suspect) != Some(false));
    }
    // In `a or b` only one may be wrong. If no default cures it, the latest word is the likeliest.
    let cures = |suspect: &Culprit| own.len() > 1 && passes_with_default(suspect) == Some(true);
    let position = own.iter().position(cures).unwrap_or(0);
    Some(own.swap_remove(position))
}

/// The values among `paths` that somebody set, the highest layer first.
fn overridden(paths: &[Vec<String>], config: &Config, values: &Customization) -> Vec<Culprit> {
    let locate = |path: &Vec<String>| {
        let key: KeyPath = path.iter().collect();
        let (node, stack) = match key.within("config") {
            Some(keys) => (config.find(&keys, Naming::ExactOrAnywhere).ok()?.1, config.stack()),
            None => (value::get(values.merged(), &key)?, values.stack()),
        };
        // A skill's own values are more particular than the central config.
        let rank = (key[0] != "config", stack.position_of(&node.origin));
        // Ignore values set by route exploration: they have no file to blame.
        let is_set = !matches!(node.origin.scope, Scope::Shipped | Scope::Probe);
        is_set.then(|| (rank, Culprit { key, origin: node.origin.clone() }))
    };
    let mut found: Vec<_> = paths.iter().rev().filter_map(locate).collect();
    found.sort_by_key(|(rank, _)| Reverse(*rank));
    found.into_iter().take(MOST_SUSPECTS).map(|(_, culprit)| culprit).collect()
}
