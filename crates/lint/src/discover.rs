//! Finds the skills to lint.

use std::collections::HashSet;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use render_skill_analysis::installed;
use render_skill_core::diagnostic::Code;
use render_skill_core::files;
use render_skill_core::files::layout::SKILL_FILE;
use render_skill_core::project::search::Search;
use render_skill_core::skill::walk;
use render_skill_core::{Diagnostic, Project, Result, SkillFolder};

use crate::skill::holds_samples;

/// The project's installed skills; failing those, the skills below its root or below `here`.
pub fn by_default(project: Option<&Project>, here: &Utf8Path) -> Result<Vec<SkillFolder>> {
    let mut skills = project.map(installed_in).transpose()?.unwrap_or_default();
    let start = project.map_or(here, Project::root);
    if skills.is_empty() {
        skills = below(SkillFolder::open(start)?);
    }
    if skills.is_empty() {
        return Err(Diagnostic::new(
            Code::NoSkill,
            format!("there is no skill in or below {start}"),
        )
        .with_help("pass a skill's folder, or start one with `render-skill new`"));
    }
    Ok(skills)
}

/// Equal copies count once, and a skill that cannot be read is linted to say why.
fn installed_in(project: &Project) -> Result<Vec<SkillFolder>> {
    let found = installed::find(&Search::of(project.root())?, &[])?;
    let readable = installed::of_paths(&found.skills)?.into_iter().map(|skill| skill.folder);
    let unreadable = found.unreadable.iter().filter(|(path, _)| path.is_dir());
    Ok(readable.chain(unreadable.filter_map(|(path, _)| SkillFolder::open(path).ok())).collect())
}

/// The skills in or below a folder, or the skill that holds a file. A folder that has none is
/// taken for a skill that lacks its `SKILL.md`. A file may be in none, since a commit hook passes
/// whatever changed.
pub fn at(path: &Path) -> Result<Vec<SkillFolder>> {
    let start = SkillFolder::open(path)?;
    if path.is_dir() {
        let found = below(start.clone());
        return Ok(if found.is_empty() { vec![start] } else { found });
    }
    Ok(holder(start.root()).map(SkillFolder::open).transpose()?.into_iter().collect())
}

/// The innermost skill around a file. A sample of a skill is part of the skill that shows it.
fn holder(file: &Utf8Path) -> Option<&Utf8Path> {
    let is_skill = |folder: &&Utf8Path| {
        folder.join(SKILL_FILE).is_file() || is_named_after(folder, "skill.md")
    };
    file.ancestors().skip(1).filter(is_skill).reduce(|inner, outer| {
        let is_sample = files::relative(inner, outer).split('/').any(holds_samples);
        if is_sample { outer } else { inner }
    })
}

/// Whether a file gives its folder's name as its own, which a page about skills does not.
fn is_named_after(folder: &Utf8Path, file: &str) -> bool {
    let bytes = files::read(&files::join_slash(folder, file), file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut names = text.lines().take(20).filter_map(|line| line.strip_prefix("name:"));
    names.next().is_some_and(|name| Some(name.trim_matches([' ', '"', '\''])) == folder.file_name())
}

fn below(start: SkillFolder) -> Vec<SkillFolder> {
    let mut found = Vec::new();
    let mut entered: HashSet<Utf8PathBuf> = HashSet::new();
    // Each folder, and whether it is inside a skill.
    let mut waiting = vec![(start.root().to_owned(), false)];
    while let Some((folder, is_inside)) = waiting.pop() {
        let entries = files::entries(&folder);
        // Among installed skills, a miscased or unlistable one is a skill at fault.
        let is_installed = folder.parent().and_then(Utf8Path::file_name) == Some("skills");
        let is_miscased = |name: &str| {
            name.eq_ignore_ascii_case(SKILL_FILE)
                && (is_installed || (!is_inside && is_named_after(&folder, name)))
        };
        let is_skill = entries.iter().any(|(name, _)| name == SKILL_FILE || is_miscased(name))
            || (entries.is_empty() && !is_inside && is_installed && folder.read_dir().is_err());
        if is_skill && folder == start.root() {
            found.push(start.clone());
        } else if is_skill {
            found.extend(SkillFolder::open(&folder));
        }
        let is_inside = is_inside || is_skill;
        for (name, kind) in entries.iter().rev() {
            if kind.is_file() || walk::is_ignored(name) || (is_inside && holds_samples(name)) {
                continue;
            }
            let path = files::join_slash(&folder, name);
            // Other links may lead anywhere, and are not followed.
            let mut links_to_skills = || {
                !is_inside
                    && (name == "skills" || path.join(SKILL_FILE).exists())
                    && files::resolve(path.as_std_path()).is_ok_and(|real| entered.insert(real))
            };
            if kind.is_dir() || links_to_skills() {
                waiting.push((path, is_inside));
            }
        }
    }
    found
}
