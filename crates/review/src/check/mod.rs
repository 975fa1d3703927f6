//! Finds out, before an agent does, whether every skill renders and every override applies.

mod backslashes;
mod cases;
mod config;
mod edit_routes;
mod lists;
mod orphans;
mod print;
mod renders;

use std::collections::BTreeSet;
use std::path::PathBuf;

use render_skill_analysis::explorer::{Explorer, Roots};
use render_skill_analysis::installed::{self, InstalledSkill};
use render_skill_analysis::parallel;
use render_skill_analysis::settings::{Case, Settings};
use render_skill_core::diagnostic::Code;
use render_skill_core::render::Tolerance;
use render_skill_core::value::{self, Scope, shape};
use render_skill_core::{Config, Customization, Diagnostic, Dialect, Project, Result, Skill};
use render_skill_report::{Finding, Severity};

use self::cases::CaseStatus;

pub struct Report {
    project: Project,
    skills: Vec<SkillReport>,
    /// The skill and the name of each case whose skill is not installed.
    lost_cases: Vec<(String, String)>,
    findings: Vec<Finding>,
}

struct SkillReport {
    subject: InstalledSkill,
    /// Each route, and whether it halts. `None` if the skill is not rendered or cannot be loaded.
    routes: Option<renders::Routes>,
    cases: Vec<(String, CaseStatus)>,
}

/// Checks the skills named, or all of the project's.
pub fn check(project: &Project, named: &[PathBuf], roots: &[PathBuf]) -> Result<Report> {
    let subjects = installed::select(project, named, roots)?;
    let mut findings = Vec::new();
    let config =
        project.config().inspect_err(|fault| findings.push(Finding::error(fault.clone()))).ok();
    let settings =
        Settings::load(project).inspect_err(|fault| findings.push(Finding::error(fault.clone())));
    let cases = settings.unwrap_or_default().cases;

    let checked = parallel::map(&subjects, |subject| {
        let mut checker =
            Checker { project, subject, findings: Vec::new(), config_read: Vec::new() };
        let mut report = SkillReport { subject: subject.clone(), routes: None, cases: Vec::new() };
        if let Err(fault) = checker.run(config.as_ref(), &cases, &mut report) {
            checker.findings.push(Finding::error(fault));
        }
        (report, checker.findings, checker.config_read)
    });
    let (mut skills, mut config_read) = (Vec::new(), BTreeSet::new());
    for (report, found, read) in checked {
        let skill = Some(report.subject.label.clone());
        findings
            .extend(found.into_iter().map(|finding| Finding { skill: skill.clone(), ..finding }));
        config_read.extend(read);
        skills.push(report);
    }

    let mut lost_cases = Vec::new();
    if named.is_empty() {
        for case in
            cases.iter().filter(|case| !subjects.iter().any(|s| s.is_called(&case.skill.text)))
        {
            findings.push(Finding::error(cases::names_no_skill(case, &subjects)));
            lost_cases.push((case.skill.text.clone(), case.name.text.clone()));
        }
    }
    let mut warnings = orphans::find(project, &subjects, roots, !named.is_empty());
    warnings
        .extend(config.iter().flat_map(|config| config::warnings(project, config, &config_read)));
    findings.extend(warnings.into_iter().map(Finding::warning));
    for finding in &mut findings {
        if finding.fault.kind() == Code::MissingConfig && !project.includes_user() {
            let message = format!(
                "{} outside the personal files, which --no-user leaves out",
                finding.fault.message()
            );
            finding.fault = finding.fault.clone().reworded(message);
        }
        finding.fault = finding.fault.clone().named_from(project.root());
    }
    findings.sort_by_key(|finding| finding.severity);
    Ok(Report { project: project.clone(), skills, lost_cases, findings })
}

impl Report {
    pub fn fails(&self, strict: bool) -> bool {
        self.findings.iter().any(|finding| strict || finding.severity == Severity::Error)
    }
}

/// Checks one skill.
struct Checker<'a> {
    project: &'a Project,
    subject: &'a InstalledSkill,
    findings: Vec<Finding>,
    config_read: Vec<config::Read>,
}

impl Checker<'_> {
    fn run(
        &mut self,
        config: Option<&Config>,
        cases: &[Case],
        report: &mut SkillReport,
    ) -> Result<()> {
        let cases: Vec<&Case> =
            cases.iter().filter(|case| self.subject.is_called(&case.skill.text)).collect();
        // Until they have run, they cannot be called current.
        report.cases =
            cases.iter().map(|case| (case.name.text.clone(), CaseStatus::Stale)).collect();
        let values = self.project.customization(&self.subject.folder)?;
        let skill =
            self.subject.is_rendered.then(|| Skill::load(&self.subject.folder)).transpose()?;

        let is_jinja = skill.as_ref().is_some_and(|skill| skill.dialect() == Dialect::Jinja);
        self.findings.extend(values.undeclared_keys().map(if is_jinja {
            Finding::error
        } else {
            Finding::warning
        }));
        let mut warnings = lists::warnings(&values, skill.is_some())?;
        let overrides =
            values.stack().layers().iter().filter(|layer| layer.scope() != Scope::Shipped);
        warnings.extend(overrides.flat_map(|layer| backslashes::find(layer.document())));
        self.findings.extend(warnings.into_iter().map(Finding::warning));

        if self.subject.lacks_its_workflow() {
            let fault = Diagnostic::new(
                Code::NoWorkflow,
                "its SKILL.md calls the renderer, but it has no workflow.md",
            );
            self.findings.push(Finding::warning(
                fault.with_help("restore the file, or reinstall the skill"),
            ));
        }

        let team_values = values.only(|scope| scope != Scope::Personal)?;
        let roots = || Roots::new(self.project.root(), self.subject.folder.root());
        // The fault of a config that does not load is reported once, for the project.
        if let (Some(skill), Some(config)) = (&skill, config) {
            let explorer = Explorer::new(skill, config, roots(), Tolerance::BadValues);
            let found = renders::try_routes(&explorer, &values);
            self.config_read = config::reads(skill, config, &found.keys_read);
            self.findings.extend(found.findings);
            report.routes = Some(found.routes);
            if team_values.stack().layers().len() < values.stack().layers().len() {
                self.warn_of_hidden_faults(renders::try_routes(&explorer, &team_values).findings);
            }
        }
        self.warn_of_unchecked_types(&values);
        if !cases.is_empty() && (config.is_some() || skill.is_none()) {
            // A case pins what holds for everyone, and is exported so.
            let shared = self.project.clone().without_user().config();
            let explorer = skill.map(|skill| {
                shared.map(|config| {
                    Explorer::new(&skill, &config, roots(), Tolerance::MissingConfig).portable()
                })
            });
            let (statuses, faults) = cases::run(&cases, explorer.transpose()?, &team_values);
            report.cases = statuses;
            self.findings.extend(faults.into_iter().map(Finding::error));
        }
        Ok(())
    }

    /// Faults of the team's file that show only without this user's.
    fn warn_of_hidden_faults(&mut self, without_user: Vec<Finding>) {
        for Finding { fault, .. } in without_user {
            if !self.findings.iter().any(|found| found.fault.to_string() == fault.to_string()) {
                let message = format!("without your personal overrides, {}", fault.message());
                self.findings.push(Finding::warning(fault.reworded(message)));
            }
        }
    }

    /// An override of another type halts nothing where no template reads it, but it replaces the
    /// default where its author meant to add to it.
    fn warn_of_unchecked_types(&mut self, values: &Customization) {
        for (path, default) in value::leaves(values.defaults()) {
            let given = value::get(values.merged(), &path)
                .filter(|n| n.value.type_name() != default.value.type_name());
            let Some(Err(fault)) = given.map(|given| shape::check(&path.join("."), given, default))
            else {
                continue;
            };
            if !self.findings.iter().any(|finding| finding.fault.message() == fault.message()) {
                self.findings.push(Finding::warning(fault.at_its_cause()));
            }
        }
    }
}
