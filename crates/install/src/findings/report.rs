//! Gathers the findings.

use std::path::PathBuf;

use render_skill_analysis::parallel;
use render_skill_analysis::rewrites::Records;
use render_skill_core::{Project, Result, SkillFolder};
use render_skill_report::Finding;

use super::{config, hand_edits, scripts};
use crate::manifest::Manifest;
use crate::selection::Selection;

/// What is wrong with the installed files of the skills named, or else of all.
pub fn findings(project: &Project, named: &[PathBuf], roots: &[PathBuf]) -> Result<Vec<Finding>> {
    let selection = Selection::new(project, named, roots)?;
    let mut findings = config::unread_user_config(project);
    let manifest = Manifest::load(project).unwrap_or_else(|fault| {
        findings.push(Finding::warning(fault));
        Manifest::default()
    });
    findings.extend(hand_edits::in_scripts(project, &manifest));
    let records = match Records::load(project) {
        Ok(records) => records,
        Err(fault) => return Ok([findings, vec![Finding::error(fault)]].concat()),
    };
    let skills: Vec<&SkillFolder> = selection.skills.iter().chain(&selection.outside).collect();
    let of_skill = |skill: &&SkillFolder| {
        // The other checks name a file that cannot be read, if anything reads it.
        let files = records.files_of(skill.root()).unwrap_or_default();
        let mut found = scripts::missing(project, &files);
        found.extend(scripts::adopt_undone(&records, skill, &files));
        found.extend(hand_edits::in_skill(&records, &manifest, skill, &files));
        found.iter_mut().for_each(|finding| finding.skill = Some(skill.name().to_owned()));
        found
    };
    findings.extend(parallel::map(&skills, of_skill).into_iter().flatten());
    Ok(findings)
}
