//! The skills that a command looks at, and which of them are rendered.

use std::path::{Path, PathBuf};

use camino::Utf8PathBuf;
use indexmap::IndexMap;
use render_skill_core::diagnostic::Code;
use render_skill_core::dialect;
use render_skill_core::files::layout::ENTRY;
use render_skill_core::files::{self, Syntax};
use render_skill_core::project::lookup;
use render_skill_core::{Diagnostic, Project, Result, Skill, SkillFolder};

/// An installed skill.
#[derive(Clone, Debug)]
pub struct InstalledSkill {
    /// Its name, with `@tool` added when an earlier skill of that name is different.
    pub label: String,
    pub folder: SkillFolder,
    pub is_rendered: bool,
    was_named: bool,
}

impl InstalledSkill {
    fn new(folder: SkillFolder, was_named: bool) -> Self {
        let shows_jinja = |skill: Skill| {
            skill.sources().values().any(|source| dialect::shows_jinja(&source.text))
        };
        let is_unannounced = |text: &str| {
            let resolves =
                text.contains("resolve_customization.py") || text.contains("render-skill resolve");
            was_named && !resolves && Skill::load(&folder).is_ok_and(shows_jinja)
        };
        // A SKILL.md that cannot be read must not hide the skill's faults.
        let is_rendered = folder.root().join(ENTRY).symlink_metadata().is_ok()
            && instructions(&folder)
                .is_none_or(|text| calls_renderer(&text) || is_unannounced(&text));
        Self { label: folder.name().to_owned(), folder, is_rendered, was_named }
    }

    /// A skill that was asked for. Its Jinja counts even before its `SKILL.md` calls the renderer.
    pub fn named(skill: &Path, project: &Project, roots: &[PathBuf]) -> Result<Self> {
        let folder = SkillFolder::find(skill, Some(project), roots)?;
        if !lookup::has_skill_files(folder.root().as_std_path()) {
            return Err(Diagnostic::new(Code::Usage, format!("{} is not a skill", folder.root()))
                .with_help("pass a folder that has a SKILL.md, or a folder of skills as --root"));
        }
        Ok(Self::new(folder, true))
    }

    /// The same skill in another version of the project.
    pub fn moved_to(&self, root: Utf8PathBuf) -> Self {
        Self::new(self.folder.moved_to(root), self.was_named)
    }

    /// Its label, with `@tool` added for as long as that is taken.
    pub fn label_among(&self, is_taken: impl Fn(&str) -> bool) -> String {
        let mut label = self.label.clone();
        while is_taken(&label) {
            label = format!("{label}@{}", tool(&self.folder));
        }
        label
    }

    /// Whether its `SKILL.md` asks for a render that cannot work, for want of a `workflow.md`.
    pub fn lacks_its_workflow(&self) -> bool {
        let renders_itself = |text: &str| {
            text.lines().any(|line| line.contains("{skill-root}") && calls_renderer(line))
        };
        !self.is_rendered && instructions(&self.folder).is_some_and(|text| renders_itself(&text))
    }

    /// Whether `name` is one of the names that this skill goes by.
    pub fn is_called(&self, name: &str) -> bool {
        name == self.label || name == self.folder.name() || Some(name) == self.folder.link_name()
    }

    /// Whether it has templates or values at all.
    pub fn is_customizable(&self) -> bool {
        self.is_rendered || self.folder.root().join("customize.toml").symlink_metadata().is_ok()
    }
}

/// The skills named, or else all in `roots` and in the project's `.*/skills/`, in name order.
pub fn select(
    project: &Project,
    named: &[PathBuf],
    roots: &[PathBuf],
) -> Result<Vec<InstalledSkill>> {
    let mut subjects = Vec::new();
    if named.is_empty() {
        let mut folders =
            roots.iter().map(|root| files::resolve(root)).collect::<Result<Vec<_>>>()?;
        folders.extend(lookup::tool_folders(project.root()));
        let mut by_name: IndexMap<String, Vec<SkillFolder>> = IndexMap::new();
        for path in folders.iter().flat_map(|folder| lookup::skills_in(folder)) {
            let name = path.file_name().unwrap_or_default().to_owned();
            by_name.entry(name).or_default().push(SkillFolder::open(&path)?);
        }
        subjects.extend(
            by_name
                .into_values()
                .flat_map(lookup::distinct)
                .map(|folder| InstalledSkill::new(folder, false)),
        );
    }
    for skill in named {
        let subject = InstalledSkill::named(skill, project, roots)?;
        if !subjects.iter().any(|other| other.folder == subject.folder) {
            subjects.push(subject);
        }
    }
    subjects.sort_by(|a, b| a.label.cmp(&b.label));
    for position in 1..subjects.len() {
        let is_taken = |label: &str| subjects[..position].iter().any(|other| other.label == label);
        subjects[position].label = subjects[position].label_among(is_taken);
    }
    Ok(subjects)
}

/// `claude` for `.claude/skills/x`; the link's name for a skill reached through one.
fn tool(folder: &SkillFolder) -> &str {
    let hidden =
        folder.root().ancestors().nth(2).and_then(|tool| tool.file_name()?.strip_prefix('.'));
    folder.link_name().or(hidden).unwrap_or("copy")
}

/// Every skill that a name could reach, the home folder's included.
pub fn reachable(project: &Project, roots: &[PathBuf]) -> Vec<SkillFolder> {
    let folders: Vec<Utf8PathBuf> = lookup::scopes(Some(project), roots).flatten().collect();
    let skills = folders.iter().flat_map(|folder| lookup::skills_in(folder));
    skills.filter_map(|path| SkillFolder::open(path).ok()).collect()
}

fn instructions(folder: &SkillFolder) -> Option<std::sync::Arc<str>> {
    let bytes = files::read(&folder.root().join("SKILL.md"), "SKILL.md").ok()?;
    Some(files::decode("SKILL.md", None, &bytes, Syntax::Markdown).ok()?.text.clone())
}

/// Whether a `SKILL.md` calls `render_skill.py`, or `render-skill` with `--skill` and no subcommand.
pub fn calls_renderer(instructions: &str) -> bool {
    const LONGEST_COMMAND: usize = 2000;
    let is_render = |(start, program): (usize, &str)| {
        let rest = &instructions[start + program.len()..];
        let rest = rest[..rest.floor_char_boundary(LONGEST_COMMAND)].replace("\\\n", " ");
        let command = rest.split(['\n', '`']).next().unwrap_or_default();
        let arguments = command.trim_start_matches(".exe").trim_start_matches(['"', '\'']);
        let mut words = arguments.split_whitespace().peekable();
        arguments.starts_with(char::is_whitespace)
            && words.peek().is_some_and(|first| first.starts_with('-'))
            && words.any(|word| matches!(word.split('=').next(), Some("--skill" | "-s")))
    };
    instructions.contains("render_skill.py")
        || instructions.match_indices("render-skill").any(is_render)
}

#[cfg(test)]
mod tests {
    use super::calls_renderer;

    #[test]
    fn only_the_render_command_makes_a_rendered_skill() {
        assert!(calls_renderer("Run `render-skill --skill \"{skill-root}\"`."));
        assert!(calls_renderer("\"bin/render-skill.exe\" --project-root . \\\n  --skill=x"));
        assert!(calls_renderer("uv run _bmad/scripts/render_skill.py"));
        assert!(!calls_renderer("Run `render-skill resolve --skill x`."));
        assert!(!calls_renderer("Run `render-skill --version`, then `other --skill x`."));
    }
}
