//! The team's changes to each skill, with what is shipped beneath them.

use render_skill_analysis::hidden::{Address, SharedChange, Shipped, ShippedText, shared_changes};
use render_skill_analysis::installed::InstalledSkill;
use render_skill_core::source::Document;
use render_skill_core::value::{Origin, Scope};
use render_skill_core::{Dialect, Project, Result};

use super::baseline::Baseline;

/// One change to one skill.
pub struct Surveyed {
    pub skill: String,
    pub change: SharedChange,
    /// What is shipped at its address. Looked up only where that matters.
    pub shipped: Option<ShippedText>,
    /// The dialect of that text, if it is a template.
    pub dialect: Option<Dialect>,
}

impl Surveyed {
    /// Its key in the baseline.
    pub fn key(&self) -> (String, Address) {
        (self.skill.clone(), self.change.address.clone())
    }

    /// Where the team's text is kept: a stretch of its file, and any text files.
    pub fn homes(&self) -> impl Iterator<Item = (&str, Option<usize>)> {
        let Origin { document, span, .. } = &self.change.origin;
        let files = self.change.edit.iter().flat_map(|edit| &edit.text_files);
        let own = (document.name.as_str(), span.as_ref().map(|span| span.start));
        files.map(|file| (file.name.as_str(), None)).chain([own])
    }

    /// Whether the baseline keeps what is beneath it. An added entry counts too, since an update
    /// may ship one of the same name.
    pub fn is_watched(&self) -> bool {
        self.change.hides && (self.shipped.is_some() || self.change.is_entry())
    }
}

/// The changes that `project` makes to `skill`, over the text of `version`, which is that skill now
/// or at a revision, with the project that it lies in.
pub fn survey(
    project: &Project,
    skill: &InstalledSkill,
    version: (&Project, &InstalledSkill),
) -> Result<Vec<Surveyed>> {
    let changes = shared_changes(project.customization(&skill.folder)?.stack());
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let shipped = Shipped::load(version.0, version.1)?;
    let survey = |change: SharedChange| {
        let matters = change.hides || change.may_pass_over();
        Ok(Surveyed {
            skill: skill.label.clone(),
            shipped: if matters { shipped.text_at(&change)? } else { None },
            dialect: shipped.dialect_at(&change).filter(|_| matters),
            change,
        })
    };
    changes.into_iter().map(survey).collect()
}

/// The baseline that records these changes.
pub fn baseline_of<'a>(surveyed: impl IntoIterator<Item = &'a Surveyed>) -> Baseline {
    let mut baseline = Baseline::default();
    for it @ Surveyed { skill, change, shipped, .. } in surveyed {
        if it.is_watched() {
            baseline.hidden.insert(it.key(), shipped.clone());
        }
        if change.reach.is_some() && (shipped.is_some() || !change.may_pass_over()) {
            let patch = patch_name(change.origin.scope, &change.origin.document).to_owned();
            baseline
                .reach
                .entry((patch, change.address.clone()))
                .or_default()
                .insert(skill.clone());
        }
    }
    baseline
}

/// An extended folder lies elsewhere on each machine, or under a version's number.
pub fn patch_name(scope: Scope, patch: &Document) -> &str {
    match patch.name.rsplit_once('/') {
        Some((_, file_name)) if scope == Scope::Inherited => file_name,
        _ => &patch.name,
    }
}
