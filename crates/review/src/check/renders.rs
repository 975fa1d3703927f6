//! Renders a skill on every route, and gathers what goes wrong.

use std::collections::BTreeSet;

use render_skill_analysis::routes::{self, Faults, Route, Routes};
use render_skill_core::diagnostic::Code;
use render_skill_core::render::{SNAPSHOT_PLACEHOLDER, Trace};
use render_skill_core::skill::Mention;
use render_skill_core::value::Scope;
use render_skill_core::{Config, Customization, Diagnostic, Renderer, Skill};
use render_skill_report::Finding;

pub struct Found {
    /// Each route, and whether it halts.
    pub routes: Routes<bool>,
    pub findings: Vec<Finding>,
    /// The manifest keys of the values that some route read.
    pub keys_read: BTreeSet<String>,
}

/// `renderer` must tolerate bad values, so that one render finds them all.
pub fn try_routes(renderer: &Renderer, config: &Config, values: &Customization) -> Found {
    let skill = renderer.skill();
    let trace = |route: &Route, values: &Customization| {
        route.apply(values).ok().map(|values| renderer.trace(&values, SNAPSHOT_PLACEHOLDER))
    };
    let mut faults = Faults::default();
    let mut keys_read = BTreeSet::new();
    skill.outline().syntax_errors().for_each(|fault| faults.add(fault.clone(), None));
    let in_force = renderer.trace(values, SNAPSHOT_PLACEHOLDER);
    let is_rejected_as_it_is = routes::is_rejected(&in_force.outcome);
    keys_read.extend(in_force.record.values.keys().cloned());
    let hidden = later_rejections(renderer, values, &in_force);
    faults_of(skill, config, in_force).chain(hidden).for_each(|fault| faults.add(fault, None));

    let shipped = values.only(|scope| scope == Scope::Shipped).unwrap_or_default();
    let routes = routes::explore(&routes::selectors(skill, values), |route| {
        let mut tried = trace(route, values)?;
        let is_rejected = routes::is_rejected(&tried.outcome);
        // A route that the skill ships is closed by an override, and not by its own guard.
        let is_shipped = || trace(route, &shipped).is_some_and(|shipped| shipped.outcome.is_ok());
        if is_rejected && (is_rejected_as_it_is || !is_shipped()) {
            return None;
        }
        keys_read.extend(std::mem::take(&mut tried.record.values).into_keys());
        let halts =
            faults_of(skill, config, tried).map(|fault| faults.add(fault, Some(route))).count() > 0;
        (!is_rejected).then_some(halts)
    });
    let finding = |(fault, mut on): (Diagnostic, Vec<String>)| {
        if on.len() == routes.found.len()
            && routes.found.iter().all(|(route, _)| on.contains(&route.name()))
        {
            on.clear();
        }
        Finding { routes: on, ..Finding::error(fault) }
    };
    let findings = faults.with_routes().map(finding).collect();
    Found { routes, findings, keys_read }
}

/// The first guard hides the others, so each rejected value is put back to its default in turn.
fn later_rejections(renderer: &Renderer, values: &Customization, first: &Trace) -> Vec<Diagnostic> {
    let (mut found, mut defaults) = (Vec::new(), Route::default());
    let mut blamed = first.record.rejected.clone();
    while let Some(key) = blamed {
        let choice = Route::default_of(values, &key);
        let Some(choice) = choice.filter(|choice| !defaults.0.contains(choice)) else { break };
        defaults.0.push(choice);
        let Ok(restored) = defaults.apply(values) else { break };
        let next = renderer.trace(&restored, SNAPSHOT_PLACEHOLDER);
        blamed = next.record.rejected;
        found.extend(next.outcome.err().filter(|_| blamed.is_some()));
    }
    found
}

fn faults_of(skill: &Skill, config: &Config, trace: Trace) -> impl Iterator<Item = Diagnostic> {
    let has_stand_ins = trace.record.tolerated.keys().any(|key| key.within("config").is_some());
    // A stand-in is text, so it may itself fail a guard or a sum. The missing key is the finding.
    let may_be_a_stand_ins = |halt: &Diagnostic| {
        has_stand_ins
            && halt.cause().is_none()
            && matches!(halt.kind(), Code::Guard | Code::Template)
    };
    let (excused, halt): (Vec<_>, Vec<_>) =
        trace.outcome.err().into_iter().partition(may_be_a_stand_ins);
    // What the rest of that file would have read is not known, so all that it mentions is looked up.
    let in_stopped_file = |mention: &&Mention| {
        excused
            .iter()
            .filter_map(Diagnostic::place)
            .any(|place| place.file() == mention.place.file())
    };
    let unreached = skill.outline().mentions.iter().filter(in_stopped_file).filter_map(|mention| {
        let keys =
            mention.path.strip_prefix(&["config".to_owned()]).filter(|keys| !keys.is_empty())?;
        Some(config.find(keys, mention.naming).err()?.at(mention.place.clone()))
    });
    let unreached: Vec<Diagnostic> = unreached.collect();
    let tolerated = trace.record.tolerated.into_iter().map(|(key, fault)| {
        let mut mentions = skill.outline().mentions.iter();
        let reads_it = |path: &[String]| {
            *path == *key
                || (path == ["initiative_folder"] && *key == ["config", "core", "output_folder"])
        };
        match mentions.find(|mention| reads_it(&mention.path)) {
            Some(mention) => fault.at(mention.place.clone()),
            None => fault,
        }
    });
    tolerated.chain(unreached).chain(halt)
}
