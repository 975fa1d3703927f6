//! Compares the installed files with what the patches make of them. `apply` and `check` both go by it.

use std::collections::{BTreeMap, BTreeSet};

use render_skill_analysis::installed::InstalledSkill;
use render_skill_analysis::rewrites::{InstalledFile, LineEnd, Records};
use render_skill_core::diagnostic::Code;
use render_skill_core::files::join_slash;
use render_skill_core::value::Origin;
use render_skill_core::{Diagnostic, Place, Project, Result, SkillFolder};

use super::edits::SkillFiles;

/// How the skills stand to the shared patches.
#[derive(Default)]
pub struct Survey {
    /// The Markdown of every skill that a patch reaches or once reached, by its name in the records.
    files: BTreeMap<String, Wanted>,
    /// Why the edits cannot be made in a skill.
    pub faults: Vec<(SkillFolder, Diagnostic)>,
    /// Why a skill's values or patches cannot be loaded.
    pub unloadable: Vec<Diagnostic>,
    /// The personal edits that are meant for shared files, and the edits that repeat a file's text.
    pub warnings: Vec<(SkillFolder, Diagnostic)>,
    /// Each edit to a file that has an effect, with its skill.
    pub used: Vec<(SkillFolder, Origin)>,
}

/// A file, and what it should hold before `adopt`'s changes. `None` is no file.
pub struct Wanted {
    pub skill: SkillFolder,
    pub file: InstalledFile,
    pub shipped: Option<Vec<u8>>,
    pub patched: Option<Vec<u8>>,
    /// The skill holds it as a link.
    pub is_link: bool,
}

impl Wanted {
    /// Line ends do not count: a checkout may have converted them since.
    pub fn is_outdated(&self) -> bool {
        let text = |bytes: &Option<Vec<u8>>| bytes.as_deref().map(|b| LineEnd::Lf.convert(b));
        text(&self.patched) != text(&self.file.before_adopt)
    }
}

impl Survey {
    /// It is a fault only if the shared patch files cannot be loaded.
    pub fn of<'a>(
        project: &Project,
        records: &Records,
        skills: impl IntoIterator<Item = &'a SkillFolder>,
    ) -> Result<Self> {
        let shared = project.clone().without_user();
        // A mistake in one person's patches must not stop the team's.
        let everyones = if project.patches().is_ok() { project } else { &shared };
        let patches = everyones.patches()?;
        let (mut survey, mut seen) = (Self::default(), BTreeSet::new());
        for skill in skills {
            let is_inside = |name: &String| records.root().join(name).starts_with(skill.root());
            if (patches.files().any(|file| file.reach(skill).is_some())
                || records.apply.files.keys().any(is_inside))
                && let Err(fault) = survey.add(&shared, everyones, records, skill)
            {
                // Copies of a skill mostly fail alike, and then the first stands for all.
                if seen.insert((skill.name(), fault.to_string())) {
                    survey.faults.push((skill.clone(), naming(records, skill, fault)));
                }
            }
        }
        Ok(survey)
    }

    /// Every file that was looked at.
    pub fn files(&self) -> impl Iterator<Item = &Wanted> {
        self.files.values()
    }

    fn add(
        &mut self,
        shared: &Project,
        everyones: &Project,
        records: &Records,
        skill: &SkillFolder,
    ) -> Result<()> {
        let Ok(values) = shared.customization(skill).map_err(|fault| self.unloadable.push(fault))
        else {
            return Ok(());
        };
        let is_rendered = InstalledSkill::found(skill.clone()).is_rendered;
        let mut markdown = SkillFiles { files: records.files_of(skill.root())?, is_rendered };
        if let Ok(values) = everyones.customization(skill) {
            let faults = markdown.personal_edits(values.stack());
            self.warnings.extend(faults.into_iter().map(|fault| (skill.clone(), fault)));
        }
        let mut edited = markdown.edit(values.stack())?;
        self.warnings.extend(edited.repeats.into_iter().map(|fault| (skill.clone(), fault)));
        self.used.extend(edited.used.into_iter().map(|origin| (skill.clone(), origin)));
        for name in edited.contents.keys() {
            if !markdown.files.contains_key(name) {
                markdown.files.insert(name.clone(), records.file(skill.root(), name)?);
            }
        }
        for (name, file) in markdown.files {
            let shipped = file.shipped()?.map(<[u8]>::to_vec);
            let patched = edited.contents.remove(&name).unwrap_or_else(|| shipped.clone());
            let is_link = join_slash(skill.root(), &name).is_symlink();
            self.want(Wanted { skill: skill.clone(), file, shipped, patched, is_link })?;
        }
        Ok(())
    }

    /// Through links, two skills may share a file.
    fn want(&mut self, wanted: Wanted) -> Result<()> {
        let name = wanted.file.name.clone();
        if wanted.is_link && wanted.patched.is_none() {
            let message =
                format!("a patch removes {name}, which `{}` only links to", wanted.skill.name());
            return Err(
                Diagnostic::new(Code::Io, message).with_help("replace the link with a copy")
            );
        }
        match self.files.get(&name).filter(|other| other.patched != other.shipped) {
            None => drop(self.files.insert(name, wanted)),
            Some(other) if wanted.patched != wanted.shipped && wanted.patched != other.patched => {
                let (one, other) = (wanted.skill.name(), other.skill.name());
                let message =
                    format!("`{one}` and `{other}` share {name}, but are patched differently");
                return Err(
                    Diagnostic::new(Code::Io, message).with_help("give each a copy of its own")
                );
            }
            Some(_) => {}
        }
        Ok(())
    }
}

/// A fault in a patch does not say by itself which of its skills it showed in.
fn naming(records: &Records, skill: &SkillFolder, fault: Diagnostic) -> Diagnostic {
    let path = fault.place().and_then(Place::path);
    if path.is_none_or(|path| path.starts_with(skill.root())) {
        return fault;
    }
    let message = format!("in {}, {}", records.name_of(skill.root()), fault.message());
    fault.reworded(message)
}
