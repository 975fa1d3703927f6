//! RENDER-02 and RENDER-04: renders a skill's defaults on every route.

use std::time::{Duration, Instant};

use render_skill_analysis::routes::{self, Choice, Faults, Route, Selector};
use render_skill_core::diagnostic::Code;
use render_skill_core::files::layout::ENTRY;
use render_skill_core::render::{SNAPSHOT_PLACEHOLDER, Tolerance, Trace};
use render_skill_core::source::text::{counted, is_blank};
use render_skill_core::value;
use render_skill_core::{Config, Customization, Diagnostic, Renderer, Skill};
use render_skill_jinja::{Call, Outline};
use render_skill_report::Severity;

use super::steps::Steps;
use crate::findings::Findings;
use crate::rule::Rule;
use crate::skill::ParsedSkill;

/// What all the renders of one skill may come to. A real skill has tens, of a millisecond each.
const MOST_RENDERS: usize = 4096;
const MOST_TIME: Duration = Duration::from_secs(5);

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
    let renderer = Renderer::portable(templates, &Config::default(), Tolerance::BadValues);
    let mut trial = Trial {
        renderer,
        values: &values,
        renders: 0,
        start: Instant::now(),
        was_cut_short: false,
    };
    let selectors = routes::selectors(templates, &values);
    let mut steps = Steps::new(skill, templates);
    let mut halts = Faults::default();
    // A guard that rejects the defaults is a fault; one that rejects another route does its job.
    if let Some(Trace { outcome: Err(halt), .. }) = trial.render(&Route::default())
        && !is_due_to_stand_in(templates, &halt)
    {
        halts.add(halt, None);
    }
    let explored = routes::explore(&selectors, |route| {
        let Some(trace) = trial.render(route) else { return Some(false) };
        match &trace.outcome {
            Ok(rendered) => steps.add_route(route, rendered, &trace.record.links),
            Err(halt) if is_due_to_stand_in(templates, halt) => {}
            Err(_) if routes::is_rejected(&trace.outcome) => return None,
            Err(halt) => halts.add(halt.clone(), Some(route)),
        }
        Some(trace.outcome.is_ok())
    });
    for (halt, on) in halts.with_routes() {
        report_halt(skill, halt, &on, explored.found.len(), findings);
    }
    let working: Vec<&Route> =
        explored.found.iter().filter(|(_, works)| *works).map(|(route, _)| route).collect();
    for selector in selectors.iter().filter(|selector| is_choice(selector)) {
        if findings.wants(Rule::UnguardedSelector) && !trial.is_guarded(selector, &working) {
            report_unguarded(selector, &values, findings);
        }
    }
    if trial.was_cut_short {
        let detail = format!(
            "the routes are too many or too slow, and only {} were rendered",
            trial.renders
        );
        let fix = "simplify the templates, or run `render-skill check`, which has no such limit";
        if let Some(finding) = findings.at(Rule::HaltingRoute, skill.place_of(ENTRY), detail, fix) {
            finding.severity = Severity::Warning;
        }
    }
    let saw_all =
        !working.is_empty() && working.len() == explored.found.len() && !explored.is_pairwise;
    steps.report(saw_all.then_some(&selectors), findings);
}

struct Trial<'a> {
    renderer: Renderer,
    values: &'a Customization,
    renders: usize,
    start: Instant,
    was_cut_short: bool,
}

impl Trial<'_> {
    /// `None` once the budget is spent.
    fn render(&mut self, route: &Route) -> Option<Trace> {
        self.was_cut_short |= self.renders >= MOST_RENDERS || self.start.elapsed() > MOST_TIME;
        if self.was_cut_short {
            return None;
        }
        self.renders += 1;
        Some(self.renderer.trace(&route.apply(self.values).ok()?, SNAPSHOT_PLACEHOLDER))
    }

    /// Whether a value that no template expects is rejected. Trying one also sees through macros.
    fn is_guarded(&mut self, selector: &Selector, working: &[&Route]) -> bool {
        let mut was_tried = false;
        for route in working.iter().take(32) {
            let mut route = (*route).clone();
            route.0.retain(|(path, _)| *path != selector.path);
            route.0.push((selector.path.clone(), Choice::Text("?unexpected?".to_owned())));
            match self.render(&route) {
                Some(trace) if routes::is_rejected(&trace.outcome) => return true,
                trace => was_tried = trace.is_some(),
            }
        }
        let mut outlines = self.renderer.skill().outline().templates.values().flatten();
        let guards =
            |call: &Call| call.function == "halt" && call.under.contains(&selector.path.to_vec());
        !was_tried && outlines.any(|outline| outline.calls.iter().any(guards))
    }
}

/// A boolean has no wrong value, and text that is only compared with "" is free text.
fn is_choice(selector: &Selector) -> bool {
    selector.written().any(|choice| matches!(choice, Choice::Text(text) if !is_blank(text)))
}

/// Whether a halt may come from the text that stands in for config, and so says nothing of the skill.
fn is_due_to_stand_in(templates: &Skill, halt: &Diagnostic) -> bool {
    let is_config = |path: &Vec<String>| {
        path.first().is_some_and(|name| name == "config" || name == "initiative_folder")
    };
    let Some((place, line)) = halt.place().and_then(|place| Some((place, place.line()?))) else {
        return false;
    };
    let Some(Ok(outline)) = templates.outline().templates.get(place.file()) else { return false };
    let mut config_lines =
        outline.reads.iter().filter(|read| is_config(&read.path)).map(|read| read.line);
    // It may have been assigned, or branched on, in any statement above.
    let text = &templates.sources()[place.file()];
    let is_statement =
        |line| text.line_range(line).is_some_and(|range| text.text[range].contains("{%"));
    match halt.kind() {
        Code::Guard => {
            outline.call_near("halt", line).is_some_and(|guard| guard.under.iter().any(is_config))
        }
        Code::DeadLink => {
            let target = outline
                .call_near("rendered", line)
                .and_then(|call| templates.outline().templates.get(call.argument.as_ref()?));
            let mut conditions = target.into_iter().flatten().flat_map(Outline::tested);
            config_lines.any(|at| at == line) || conditions.any(is_config)
        }
        Code::Template | Code::Undefined => {
            config_lines.take(200).any(|at| at == line || (at < line && is_statement(at)))
        }
        _ => false,
    }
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
