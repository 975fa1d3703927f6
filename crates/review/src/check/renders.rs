//! Renders a skill on every route, and gathers what goes wrong.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use render_skill_core::internal::{SNAPSHOT_PLACEHOLDER, Trace};
use render_skill_core::{Customization, Diagnostic, LayerKind, Renderer, Skill};

use super::Finding;
use crate::routes::{self, Route, Routes};

pub struct Found {
    /// Each route, and whether it halts.
    pub routes: Routes<bool>,
    pub findings: Vec<Finding>,
    /// The manifest keys of the values that some route read.
    pub keys_read: BTreeSet<String>,
}

/// `renderer` must tolerate bad values, so that one render finds them all.
pub fn try_routes(renderer: &Renderer, values: &Customization) -> Found {
    let skill = renderer.skill();
    let trace = |route: &Route, values: &Customization| {
        route.apply(values).ok().map(|values| renderer.trace(&values, SNAPSHOT_PLACEHOLDER))
    };
    // By their text, so that a fault which many routes meet is one finding.
    let mut faults: IndexMap<String, (Diagnostic, Vec<String>)> = IndexMap::new();
    let mut report = |fault: Diagnostic, route: Option<&Route>| {
        let fault = fault.at_its_cause();
        faults
            .entry(fault.to_string())
            .or_insert((fault, Vec::new()))
            .1
            .extend(route.map(Route::name));
    };
    let mut keys_read = BTreeSet::new();
    skill.analysis().syntax_errors().for_each(|fault| report(fault.clone(), None));
    let in_force = renderer.trace(values, SNAPSHOT_PLACEHOLDER);
    let is_rejected_as_it_is = routes::is_rejected(&in_force);
    keys_read.extend(in_force.record.values.keys().cloned());
    faults_of(skill, in_force).for_each(|fault| report(fault, None));

    let shipped = values.only(|kind| kind == LayerKind::Default).unwrap_or_default();
    let routes = routes::explore(&routes::selectors(skill, values), |route| {
        let mut tried = trace(route, values)?;
        let is_rejected = routes::is_rejected(&tried);
        if is_rejected {
            // A route that the skill ships is closed by an override, and not by its own guard.
            let is_shipped = trace(route, &shipped).is_some_and(|shipped| shipped.outcome.is_ok());
            if is_rejected_as_it_is || !is_shipped {
                return None;
            }
        }
        keys_read.extend(std::mem::take(&mut tried.record.values).into_keys());
        let halts = faults_of(skill, tried).map(|fault| report(fault, Some(route))).count() > 0;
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
    let findings = faults.into_values().map(finding).collect();
    Found { routes, findings, keys_read }
}

fn faults_of(skill: &Skill, trace: Trace) -> impl Iterator<Item = Diagnostic> {
    let has_stand_ins = trace.record.tolerated.keys().any(|key| key.starts_with("config."));
    // A stand-in is text, so it may itself fail a guard or a sum. The missing key is the finding.
    let may_be_a_stand_ins = |halt: &Diagnostic| {
        has_stand_ins && halt.cause().is_none() && matches!(halt.code(), "guard" | "template")
    };
    let halt = trace.outcome.err().filter(|halt| !may_be_a_stand_ins(halt));
    let tolerated = trace.record.tolerated.into_iter().map(|(key, fault)| {
        let mut mentions = skill.analysis().mentions.iter();
        let reads_it = |path: &[String]| {
            path.join(".") == key
                || (path == ["initiative_folder"] && key == "config.core.output_folder")
        };
        match mentions.find(|mention| reads_it(&mention.path)) {
            Some(mention) => fault.at(mention.place.clone()),
            None => fault,
        }
    });
    tolerated.chain(halt)
}
