//! The checks, a file for each part of a skill.

pub mod agent;
mod customize;
pub mod frontmatter;
mod names;
mod paths;
mod procedure;
mod routes;
mod sequence;
mod snapshot;
mod steps;
mod templates;
mod variables;
mod wording;

use crate::findings::Findings;
use crate::subject::{SKILL_FILE, Subject};
use crate::{Rule, Severity};

/// How many places on one page a rule reads the surroundings of. A real page has a few.
const MOST_CANDIDATES: usize = 2000;

pub fn run(subject: &Subject, findings: &mut Findings) {
    for fault in &subject.unreadable {
        if let Some(finding) = findings.add(Rule::Unreadable, fault.clone())
            && finding.file() == SKILL_FILE
        {
            finding.severity = Severity::Critical;
        }
    }
    frontmatter::check(subject, findings);
    if subject.skill_page().is_none() {
        // Nothing else was looked at, so no other rule may be said to have passed.
        findings.rules.retain(|rule| matches!(rule, Rule::NoSkillFile | Rule::Unreadable));
        return;
    }
    paths::check(subject, findings);
    variables::check(subject, findings);
    snapshot::check(subject, findings);
    wording::check(subject, findings);
    sequence::check(subject, findings);
    names::check(subject, findings);
    customize::check(subject, findings);
    templates::check(subject, findings);
    agent::check(subject, findings);
    procedure::check(subject, findings);
    // Last, so that a halt is left out where a rule above has named its cause.
    routes::check(subject, findings);
}
