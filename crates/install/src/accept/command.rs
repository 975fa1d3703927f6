//! Plans one run of `accept`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use render_skill_analysis::catalog::Catalog;
use render_skill_analysis::installed::{self, InstalledSkill};
use render_skill_analysis::parallel;
use render_skill_analysis::revision::{Changes, Checkout, Side};
use render_skill_core::diagnostic::Code;
use render_skill_core::files::Plan;
use render_skill_core::files::layout::BASELINE;
use render_skill_core::project::search::Search;
use render_skill_core::value::Scope;
use render_skill_core::{Diagnostic, Project, Result};
use render_skill_report::Finding;

use super::baseline::{Baseline, BaselineFile};
use super::findings::{diff, lost_reach};
use super::merge::{Conflict, Merged, merge};
use super::survey::{Surveyed, baseline_of, survey};
use super::team_files::TeamFiles;

/// What `accept` is asked to do.
pub struct Request<'a> {
    /// Only these skills, if any are named.
    pub named: &'a [PathBuf],
    /// More folders of skills.
    pub roots: &'a [PathBuf],
    /// Take the shipped text that the team wrote against from this git revision.
    pub base: Option<&'a str>,
    /// Merge what has changed since into the team's text.
    pub merge: bool,
}

/// What a run does.
#[derive(Default)]
pub struct Accepted {
    /// The warnings of `check` that end with nothing merged, each as its place and its subject.
    pub dismissed: Vec<String>,
    /// The changes of the team that take an update in, likewise.
    pub merged: Vec<String>,
    /// Those that stay as they are, with their baseline.
    pub conflicts: Vec<Finding>,
    /// An edit to a file was merged, which `apply` may have to write.
    pub has_merged_file_edit: bool,
    /// How many shipped texts the baseline has.
    pub hidden_texts: usize,
    /// Whether the baseline differs from the one before.
    pub baseline_changed: bool,
}

/// Fills `plan` with the new baseline, and with the team's files if an update is merged into them.
pub fn accept(project: &Project, request: &Request<'_>, plan: &mut Plan) -> Result<Accepted> {
    let project = &project.clone().without_user();
    project.patches()?;
    let chosen = installed::select(project, request.named, request.roots)?;
    if chosen.is_empty() {
        return Err(Diagnostic::new(Code::NoSkill, "the project has no skills to accept")
            .with_help("install them first, or name their folder with --root"));
    }
    let catalog = Catalog::new(project, Search::of(project.root())?, request.roots);
    // What is recorded of a skill that is gone for good goes too.
    let is_chosen = |name: &str| {
        chosen.iter().any(|skill| skill.label == name)
            || (request.named.is_empty() && !catalog.only_in_manifest().contains(name))
    };
    let surveyed =
        flattened(parallel::map(&chosen, |skill| survey(project, skill, (project, skill))))?;
    let now = baseline_of(&surveyed);

    let file = BaselineFile::load(project)?;
    if request.merge && request.base.is_none() && file.baseline.is_none() {
        return Err(Diagnostic::new(
            Code::Baseline,
            format!("there is no {BASELINE} to merge from"),
        )
        .with_help("add --base with the git revision before the update"));
    }
    let mut baseline = file.baseline.clone().unwrap_or_default();
    let mut outcome = Accepted::default();
    if let Some(revision) = request.base {
        baseline.take_from(at_revision(project, &chosen, revision)?, is_chosen);
    }
    if request.merge || request.base.is_none() {
        let lost = lost_reach(project, &baseline, &now, is_chosen);
        outcome.dismissed.extend(lost.iter().map(|it| {
            format!(
                "{}: {}",
                it.fault.place().map(ToString::to_string).unwrap_or_default(),
                it.fault.message()
            )
        }));
        let accepted = baseline.clone();
        baseline.take_from(now, is_chosen);
        let updated = surveyed.iter().filter(|it| is_updated(&accepted, it));
        if request.merge {
            let kept = merge_all(project, request, &accepted, &surveyed, &mut outcome, plan)?;
            baseline.hidden.extend(kept.hidden);
        } else {
            outcome.dismissed.extend(updated.map(describe));
        }
    }
    outcome.hidden_texts = baseline.hidden.values().flatten().count();
    outcome.baseline_changed = file.save(project, &baseline, plan)?;
    Ok(outcome)
}

fn flattened(surveys: Vec<Result<Vec<Surveyed>>>) -> Result<Vec<Surveyed>> {
    Ok(surveys.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn is_updated(accepted: &Baseline, it: &Surveyed) -> bool {
    it.change.hides && accepted.hidden.get(&it.key()).is_some_and(|text| *text != it.shipped)
}

fn describe(it: &Surveyed) -> String {
    format!("{}: {} of `{}`", it.change.origin.place(), it.change.address, it.skill)
}

/// The baseline of today's changes over the skills as they were shipped at a revision.
fn at_revision(project: &Project, skills: &[InstalledSkill], revision: &str) -> Result<Baseline> {
    let changes = Arc::new(Changes::since(project.root(), revision)?);
    let checkout = Checkout::new(&changes, Side::Revision)?;
    let earlier = checkout.project(project)?;
    let of_skill = |skill: &InstalledSkill| {
        let now = survey(project, skill, (project, skill))?;
        if !now.iter().any(Surveyed::is_watched) && !now.iter().any(|it| it.change.may_pass_over())
        {
            return Ok(now);
        }
        if !changes.tracks(skill.folder.root()) {
            let message = format!(
                "git does not track `{}`, so its text at {revision} is not known",
                skill.label
            );
            return Err(Diagnostic::new(Code::Git, message)
                .with_help("leave --base out, or choose the other skills with --skill"));
        }
        match checkout.skill(skill.folder.root(), Some(skill))? {
            Some(then) => survey(project, skill, (&earlier, &then)),
            None => Ok(now),
        }
    };
    Ok(baseline_of(&flattened(skills.iter().map(of_skill).collect())?))
}

/// Merges each update that can be. Returns the baseline of those that cannot.
fn merge_all(
    project: &Project,
    request: &Request<'_>,
    accepted: &Baseline,
    chosen: &[Surveyed],
    outcome: &mut Accepted,
    plan: &mut Plan,
) -> Result<Baseline> {
    // A patch's text is also that of the skills which were not named.
    let others = if request.named.is_empty() {
        Vec::new()
    } else {
        installed::select(project, &[], request.roots)?
    };
    let others = others.iter().filter(|skill| chosen.iter().all(|it| it.skill != skill.label));
    let others: Vec<Surveyed> =
        others.flat_map(|skill| survey(project, skill, (project, skill))).flatten().collect();
    let mut users_of_text: BTreeMap<_, Vec<&Surveyed>> = BTreeMap::new();
    for it in
        chosen.iter().chain(&others).filter(|it| it.shipped.is_some() || !it.change.may_pass_over())
    {
        for home in it.homes() {
            users_of_text.entry(home).or_default().push(it);
        }
    }

    let (mut files, mut kept) = (TeamFiles::default(), Baseline::default());
    for it in chosen.iter().filter(|it| is_updated(accepted, it)) {
        let base = accepted.hidden.get(&it.key()).cloned().flatten();
        let sharers = it.homes().filter_map(|home| users_of_text.get(&home)).flatten().copied();
        match merge_for_all(it, sharers, accepted) {
            Ok(Merged { node, value }) => {
                files.set(node, &value, it.change.edit.as_deref())?;
                outcome.merged.push(describe(it));
                outcome.has_merged_file_edit |=
                    it.change.address.file.is_some() && it.dialect.is_none();
            }
            Err(Conflict { reason, marked }) => {
                let message = format!(
                    "cannot merge the update to {} of `{}`: {reason}",
                    it.change.address, it.skill
                );
                let fault = Diagnostic::new(Code::MergeConflict, message)
                    .at(it.change.origin.place())
                    .with_help("change your text as you see fit, then run `render-skill accept`");
                let diff = marked.or_else(|| Some(diff(base.as_ref(), it.shipped.as_ref())));
                outcome.conflicts.push(Finding { diff, ..Finding::error(fault) });
                kept.hidden.insert(it.key(), base);
            }
        }
    }
    files.save(plan)?;
    Ok(kept)
}

/// Merges, if the result is right for every skill that is given the same text.
fn merge_for_all<'a>(
    it: &'a Surveyed,
    mut sharers: impl Iterator<Item = &'a Surveyed>,
    accepted: &Baseline,
) -> std::result::Result<Merged<'a>, Conflict> {
    if it.change.origin.scope != Scope::Team {
        return Err(Conflict::because(
            "the patch is one that the project extends, so it is changed where it is kept",
        ));
    }
    let merged_for =
        |it| merge(it, accepted.hidden.get(&Surveyed::key(it)).and_then(Option::as_ref));
    let merged = merged_for(it)?;
    match sharers.find(|other| !merged_for(other).is_ok_and(|theirs| theirs.value == merged.value))
    {
        Some(other) => Err(Conflict::because(format!(
            "your text also serves {} of `{}`, which the update did not change alike",
            other.change.address, other.skill
        ))),
        None => Ok(merged),
    }
}
