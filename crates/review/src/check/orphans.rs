//! Files in `_bmad/custom` that no installed skill will ever load.

use std::collections::BTreeSet;
use std::path::PathBuf;

use render_skill_analysis::installed::{self, InstalledSkill};
use render_skill_core::diagnostic::Code;
use render_skill_core::files::{self, join_slash};
use render_skill_core::skill::walk::is_ignored;
use render_skill_core::source::Document;
use render_skill_core::source::suggest::{closest, did_you_mean};
use render_skill_core::{Diagnostic, Place, Project, SkillFolder};

/// With `only_theirs`, just the files that were likely meant for one of `subjects`.
pub fn find(
    project: &Project,
    subjects: &[InstalledSkill],
    roots: &[PathBuf],
    only_theirs: bool,
) -> Vec<Diagnostic> {
    let files_of = |skill: &SkillFolder| {
        let [_, team, user] = project.customization_files(skill);
        [team, user].map(|(_, path)| path.file_name().unwrap_or_default().to_owned())
    };
    let theirs: BTreeSet<String> =
        subjects.iter().flat_map(|subject| files_of(&subject.folder)).collect();
    let mut loaded: BTreeSet<String> =
        installed::reachable(project, roots).iter().flat_map(files_of).collect();
    loaded.extend(
        theirs.iter().cloned().chain(["config.toml", "config.user.toml"].map(str::to_owned)),
    );

    let folder = join_slash(project.root(), "_bmad/custom");
    let mut found = Vec::new();
    for (name, kind) in files::entries(&folder) {
        let is_left_out = !project.includes_user() && name.ends_with(".user.toml");
        // A folder may hold files that values refer to, but a TOML file named so was meant to apply.
        let is_innocent_folder =
            kind.is_dir() && !folder.join(&name).join("customize.toml").exists();
        if is_innocent_folder || is_ignored(&name) || is_left_out || loaded.contains(&name) {
            continue;
        }
        let lower = name.to_lowercase();
        // Editors add `.txt`, and earlier BMAD releases used YAML.
        let other_ending = [".toml.txt", ".customize.yaml", ".yaml", ".yml", ".tml", ".tmol", ""];
        let as_toml =
            other_ending.iter().find_map(|end| Some(format!("{}.toml", lower.strip_suffix(end)?)));
        let likely = match lower.ends_with(".toml") {
            true => likely(&name, &loaded),
            // Anything else may be a file that a value refers to.
            false => match as_toml.and_then(|meant| {
                loaded.iter().find(|file| file.replace('_', "-") == meant.replace('_', "-"))
            }) {
                Some(meant) => Some(meant.clone()),
                None => continue,
            },
        };
        if only_theirs && !likely.as_ref().is_some_and(|likely| theirs.contains(likely)) {
            continue;
        }
        let document =
            Document::named(format!("_bmad/custom/{name}"), Some(join_slash(&folder, &name)));
        let help =
            likely.map_or("rename it after its skill, or remove it".to_owned(), did_you_mean);
        let warning =
            Diagnostic::new(Code::OrphanedFile, format!("{name} belongs to no installed skill"));
        found.push(warning.at(Place::whole(&document)).with_help(help));
    }
    found
}

/// A near miss, or else the skill whose name gained or lost a prefix or a suffix.
fn likely(name: &str, loaded: &BTreeSet<String>) -> Option<String> {
    if let Some(near) = closest(name, loaded.iter().map(String::as_str)) {
        return Some(near.to_owned());
    }
    let name = name.to_lowercase();
    let ending = if name.ends_with(".user.toml") { ".user.toml" } else { ".toml" };
    let stem = name.strip_suffix(ending)?;
    let skills = loaded.iter().filter_map(|file| file.strip_suffix(".user.toml"));
    let holds = |long: &str, short: &str| format!("-{long}-").contains(&format!("-{short}-"));
    let related = skills.filter(|skill| holds(skill, stem) || holds(stem, skill));
    related
        .min_by_key(|skill| skill.len().abs_diff(stem.len()))
        .map(|skill| format!("{skill}{ending}"))
}
