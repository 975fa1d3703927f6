//! RENDER-02 and RENDER-04: renders a skill's defaults on every route.

use render_skill_analysis::explorer::{Explorer, Roots};
use render_skill_analysis::routes::{Choice, Faults, Selector};
use render_skill_core::diagnostic::Code;
use render_skill_core::files::layout::ENTRY;
use render_skill_core::render::Tolerance;
use render_skill_core::source::text::{counted, is_blank};
use render_skill_core::value;
use render_skill_core::{Config, Customization, Diagnostic};
use render_skill_report::Severity;

use super::steps::Steps;
use crate::findings::Findings;
use crate::rule::Rule;
use crate::skill::ParsedSkill;

pub fn check(skill: &ParsedSkill, findings: &mut Findings) {
    let templates = match &skill.rendered {
        None => return,
        Some(Ok(templates)) => templates,
        Some(Err(fault)) => {
            findings.add(Rule::HaltingRoute, skill.placed(fault.clone(), ENTRY));
            return;
        }
    };
    let layers = skill.defaults.clone().transpose();
    let Ok(values) = layers.and_then(Customization::new) else { return };
    if templates.outline().syntax_errors().next().is_some() {
        return;
    }
    let roots = Roots::without_project(templates);
    let explorer = Explorer::new(templates, &Config::default(), roots, Tolerance::BadValues);
    let mut steps = Steps::new(skill, templates, explorer.roots().snapshot());
    let mut halts = Faults::default();
    // A guard that rejects the defaults is a fault; one that rejects another route does its job.
    if let Some(halt) = explorer.attempt(&values).outcome.certain_halt() {
        halts.add(halt.clone(), None);
    }
    let mut all_rendered = true;
    let explored = explorer.routes(&values, |route, attempt| {
        all_rendered &= attempt.outcome.rendered().is_some();
        if let Some(rendered) = attempt.outcome.rendered() {
            steps.add_route(route, rendered, &attempt.record.links);
        } else if let Some(halt) = attempt.outcome.certain_halt() {
            halts.add(halt.clone(), Some(route));
        }
    });
    let mut ran_away = false;
    for (halt, on) in halts.with_routes() {
        ran_away |= halt.kind() == Code::Limit;
        report_halt(skill, halt, &on, explored.open.len(), findings);
    }
    for selector in explored.selectors.iter().filter(|selector| is_choice(selector)) {
        if findings.wants(Rule::UnguardedSelector)
            && !explorer.is_guarded(&values, selector, &explored)
        {
            report_unguarded(selector, &values, findings);
        }
    }
    if explored.is_cut_short && !ran_away {
        let tried = explored.open.len() + explored.rejected.len();
        let detail = format!("the routes are too many or too slow, and only {tried} were rendered");
        let fix = "simplify the templates";
        if let Some(finding) = findings.at(Rule::HaltingRoute, skill.place_of(ENTRY), detail, fix) {
            finding.severity = Severity::Warning;
        }
    }
    let saw_all = all_rendered
        && !explored.open.is_empty()
        && !explored.is_pairwise
        && !explored.is_cut_short;
    steps.report(saw_all.then_some(&explored.selectors), findings);
}

/// A boolean has no wrong value, and text that is only compared with "" is free text.
fn is_choice(selector: &Selector) -> bool {
    selector.written().any(|choice| matches!(choice, Choice::Text(text) if !is_blank(text)))
}

fn report_halt(
    skill: &ParsedSkill,
    halt: Diagnostic,
    on: &[String],
    routes: usize,
    findings: &mut Findings,
) {
    let halt = skill.placed(halt, ENTRY);
    let causes = [Rule::UnresolvedName, Rule::MissingFile, Rule::BadEntryKey];
    if halt.place().is_some_and(|place| findings.has_noted(&causes, place)) {
        return;
    }
    let which = match on {
        [only] if routes > 1 => format!("the render halts with {only}"),
        [first, rest @ ..] if on.len() < routes => {
            format!("the render halts with {first} and {}", counted(rest.len(), "other route"))
        }
        _ => "the render halts".to_owned(),
    };
    let halt = match halt.kind() {
        Code::Guard => halt.with_help("ship a default that the guard accepts"),
        _ => halt,
    };
    let message = format!("{which}: {}", halt.message());
    findings.add(Rule::HaltingRoute, halt.reworded(message));
}

fn report_unguarded(selector: &Selector, values: &Customization, findings: &mut Findings) {
    let Some(default) = value::get(values.defaults(), &selector.path) else { return };
    let key = selector.path.join(".");
    let choices: Vec<String> =
        selector.written().map(|choice| format!("{:?}", choice.to_string())).collect();
    let fix = format!(
        "start workflow.md with {{% if {key} not in [{}] %}}{{{{ halt(\"unknown {key}\") }}}}{{% endif %}}",
        choices.join(", ")
    );
    let detail = format!("no halt() rejects a mistyped `{key}`");
    findings.at(Rule::UnguardedSelector, default.origin.place(), detail, fix);
}
