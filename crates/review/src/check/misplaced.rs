//! Overrides in places where nothing looks for them. A patch does what each was meant to do.

use camino::Utf8Path;
use render_skill_analysis::references::{Base, Target, references};
use render_skill_core::Diagnostic;
use render_skill_core::diagnostic::Code;
use render_skill_core::files;
use render_skill_core::files::layout::{self, CUSTOM, CUSTOMIZE, PATCHES};
use render_skill_core::skill::walk;
use render_skill_core::value::{self, Scope};

use super::survey::{Survey, fault_at};

/// `[workflow]` or `[agent]` in the central config, in the hope that every skill gets it.
pub fn in_central_config(survey: &Survey) -> Vec<Diagnostic> {
    let is_read = |table: &str| {
        let mention = format!("config.{table}");
        survey.subjects.iter().any(|subject| subject.text().mentions(&mention))
    };
    let mut found = Vec::new();
    for (_, layer) in survey.config_overrides() {
        for table in ["workflow", "agent"] {
            let keys = layer.table().get(table).and_then(|node| node.as_table()).map(value::leaves);
            let Some((key, node)) = keys.iter().flatten().next().filter(|_| !is_read(table)) else {
                continue;
            };
            let file = if layer.scope() == Scope::Personal { "all.user.toml" } else { "all.toml" };
            let message = format!(
                "no skill gets `{table}.{key}`, as the central config holds no skill's values"
            );
            found.push(fault_at(node, Code::MisplacedOverride, message).with_help(format!(
                "move [{table}] to a patch, such as {PATCHES}/{file}, below the line skills = [\"*\"]"
            )));
        }
    }
    found
}

/// Files in subfolders of `_bmad/custom` that look like overrides, and that nothing names.
pub fn in_subfolders(survey: &Survey) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (folder, _) in files::entries(&survey.path(CUSTOM)) {
        let path = format!("{CUSTOM}/{folder}");
        if folder.starts_with('.') || walk::is_ignored(&folder) || !survey.path(&path).is_dir() {
            continue;
        }
        let inside = walk::files(&survey.path(&path), |_| true).unwrap_or_default();
        let names = inside.iter().map(|file| format!("{path}/{}", file.name));
        let mut stray = names.filter_map(|name| Some((how_to_apply(survey, &name)?, name)));
        // One finding stands for a folder, which may be a copy of a whole skill.
        if let Some((help, name)) = stray.find(|(_, name)| !is_used(survey, name)) {
            let message = format!("nothing reads {name}, so it changes no skill");
            let warning =
                Diagnostic::new(Code::MisplacedOverride, message).at(survey.place_of(&name));
            found.push(warning.with_help(help));
        }
    }
    found
}

/// How to get the effect that a file was meant to have. `None` if it does not look like an override.
fn how_to_apply(survey: &Survey, path: &str) -> Option<String> {
    let parts: Vec<&str> = path.strip_prefix(CUSTOM)?.trim_start_matches('/').split('/').collect();
    let (name, folders) = parts.split_last()?;
    let is_left_out = !survey.project.includes_user() && name.ends_with(layout::PERSONAL_ENDING);
    if is_left_out || name.starts_with('.') || name.starts_with("README") {
        return None;
    }
    let is_skill = |name: &str| match survey.is_whole_project {
        true => {
            survey.catalog.names().contains(name)
                || survey.catalog.only_in_manifest().contains(name)
        }
        false => survey.subjects.iter().any(|subject| subject.installed.is_called(name)),
    };
    let stem = name.split('.').next().unwrap_or_default();
    let in_skill = folders.iter().position(|folder| is_skill(folder));
    let is_toml = name.to_lowercase().contains(".toml");
    if path.starts_with(&format!("{PATCHES}/")) {
        let is_patch_like =
            is_toml || (folders.len() == 1 && (name.ends_with(".yaml") || name.ends_with(".yml")));
        return (is_patch_like && survey.is_whole_project).then(|| {
            format!("only the *.toml files directly in {PATCHES}/ are patches: put it there, or name its folder in `extends`")
        });
    }
    Some(match in_skill {
        Some(at) if *name == CUSTOMIZE => {
            format!("move its values to {CUSTOM}/{}.toml, or to a patch in {PATCHES}/", parts[at])
        }
        _ if is_toml && is_skill(stem) => {
            format!("move its values to {CUSTOM}/{name}, or to a patch in {PATCHES}/")
        }
        Some(at) if !is_toml => format!(
            "to change a skill's file, write a patch in {PATCHES}/ with skills = [\"{}\"] and an [[edit]] with file = \"{}\"",
            parts[at],
            parts[at + 1..].join("/")
        ),
        _ if is_toml
            && (survey.is_whole_project || in_skill.is_some())
            && sets_skill_values(survey, path) =>
        {
            format!(
                "make it a patch: move it to {PATCHES}/, with a first line such as skills = [\"*\"]"
            )
        }
        _ => return None,
    })
}

fn sets_skill_values(survey: &Survey, path: &str) -> bool {
    let layer = survey.project.layer(Scope::Team, &survey.path(path)).ok().flatten();
    let keys = ["workflow", "agent", "edit", "skills", "core", "modules"];
    layer.is_some_and(|layer| keys.iter().any(|key| layer.table().contains_key(*key)))
}

/// Whether a file is a patch or part of a skill, or a patch, a value or a skill leads to it.
fn is_used(survey: &Survey, name: &str) -> bool {
    let Ok(patches) = survey.project.patches() else { return true };
    let real =
        files::resolve(survey.path(name).as_std_path()).unwrap_or_else(|_| survey.path(name));
    let is_in_extended =
        |folder: &Utf8Path| folder != survey.path(PATCHES) && real.starts_with(folder);
    if patches.files().any(|file| file.document().name == name)
        || patches.folders().any(is_in_extended)
    {
        return true;
    }
    let config = survey.config.clone().unwrap_or_default();
    let from_custom = name.trim_start_matches(CUSTOM);
    let is_named_by_a_value = survey.subjects.iter().any(|subject| {
        // What the values of a skill that does not load would name is not known.
        let Ok(values) = subject.values(survey.project) else { return true };
        let mut texts = values.merged().values().flat_map(|node| node.value.strings());
        let mut edits = values.stack().edits().flat_map(|(_, edit)| edit.texts());
        texts.any(|text| text.contains(from_custom))
            || edits.any(|text| text.contains(from_custom))
            || references(values, &config, subject.root()).iter().any(|reference| match &reference
                .target
            {
                Target::File(file) => {
                    file.meanings.iter().any(|it| it.base == Base::Project && it.is_match(name))
                }
                Target::Skill(_) => false,
            })
    });
    let folder = name.split_inclusive('/').take(3).collect::<String>();
    let is_named_by_a_skill = || {
        let mut files = survey.catalog.texts().iter().flat_map(|text| text.instructions());
        folder != format!("{PATCHES}/") && files.any(|file| file.text.contains(&folder))
    };
    is_named_by_a_value
        || survey.catalog.folders().iter().any(|skill| real.starts_with(skill.root()))
        || is_named_by_a_skill()
}
