//! Finds a skill by path or by name.

use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};

use crate::disk::{self, below};
use crate::skill::{ENTRY, walk};
use crate::suggest::{closest, did_you_mean};
use crate::{Diagnostic, Project, Result};

/// Read directly: `home_dir` may load the system's user database, which a static binary must not.
const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

/// Where a skill is installed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkillFolder {
    root: Utf8PathBuf,
    link_name: Option<String>,
}

impl SkillFolder {
    /// The skill in exactly this folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let root = disk::resolve(path)?;
        let given = path.file_name().and_then(|name| name.to_str());
        let link_name = given.filter(|name| Some(*name) != root.file_name()).map(str::to_owned);
        Ok(Self { root, link_name })
    }

    /// The folder `skill` if there is one. Otherwise its last component is a name, looked up in
    /// each of `roots`, then in the project's `.*/skills/`, then in the home folder's.
    pub fn find(
        skill: impl AsRef<Path>,
        project: Option<&Project>,
        roots: &[PathBuf],
    ) -> Result<Self> {
        let skill = skill.as_ref();
        match distinct(copies(skill, project, roots)?).as_slice() {
            [only] => Ok(only.clone()),
            several => Err(several_copies(skill, several)),
        }
    }

    /// The absolute folder, with links resolved and forward slashes.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The resolved folder's name.
    pub fn name(&self) -> &str {
        self.root.file_name().unwrap_or("skill")
    }

    /// The same skill in another checkout, or in another version of this one.
    #[doc(hidden)]
    pub fn moved_to(&self, root: Utf8PathBuf) -> Self {
        Self { root, link_name: self.link_name.clone() }
    }

    /// The name of the link that it was reached through, if that is another name.
    #[doc(hidden)]
    pub fn link_name(&self) -> Option<&str> {
        self.link_name.as_deref()
    }
}

/// Every copy of `skill` in the first scope that has one.
pub fn copies(
    skill: &Path,
    project: Option<&Project>,
    roots: &[PathBuf],
) -> Result<Vec<SkillFolder>> {
    // A bare name may also be that of an unrelated folder in the working directory.
    let is_a_path = skill.components().count() > 1;
    if skill.is_dir() && (is_a_path || has_skill_files(skill)) {
        return Ok(vec![SkillFolder::open(skill)?]);
    }
    let name = skill.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let mut searched = Vec::new();
    for scope in scopes(project, roots) {
        let folders = scope.iter().map(|folder| below(folder, name));
        let folders = folders.filter(|folder| !name.is_empty() && is_skill(folder));
        let found = folders.map(SkillFolder::open).collect::<Result<Vec<_>>>()?;
        if !found.is_empty() {
            return Ok(found);
        }
        searched.extend(scope);
    }
    if skill.is_dir() {
        Ok(vec![SkillFolder::open(skill)?])
    } else {
        Err(not_found(skill, name, &searched))
    }
}

/// Whether a folder has any of the files that make a skill.
pub fn has_skill_files(folder: &Path) -> bool {
    ["SKILL.md", ENTRY, "customize.toml"]
        .iter()
        .any(|name| folder.join(name).symlink_metadata().is_ok())
}

/// Groups of folders that hold skills, in the order searched. Each is listed only when reached.
pub fn scopes(
    project: Option<&Project>,
    roots: &[PathBuf],
) -> impl Iterator<Item = Vec<Utf8PathBuf>> {
    let given = roots.iter().filter_map(|root| Some(vec![disk::resolve(root).ok()?]));
    let home =
        std::iter::once_with(|| disk::resolve(std::env::var_os(HOME)?.as_ref()).ok()).flatten();
    let bases = project.map(|project| project.root().to_owned()).into_iter().chain(home);
    given.chain(bases.map(|base| tool_folders(&base)))
}

/// Every `.*/skills` below a project or a home folder, in name order.
pub fn tool_folders(base: &Utf8Path) -> Vec<Utf8PathBuf> {
    let hidden = disk::entries(base).into_iter().filter(|(name, _)| name.starts_with('.'));
    hidden.map(|(name, _)| below(base, &format!("{name}/skills"))).filter(|f| f.is_dir()).collect()
}

/// The skills directly in a folder, in name order, as they are reached: links are not resolved.
pub fn skills_in(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let inside = disk::entries(folder).into_iter().map(|(name, _)| below(folder, &name));
    inside.filter(|folder| is_skill(folder)).collect()
}

fn is_skill(folder: &Utf8Path) -> bool {
    folder.join("SKILL.md").is_file()
}

/// The first of each set of copies. Links to one folder, and equal contents, count once.
pub fn distinct(copies: Vec<SkillFolder>) -> Vec<SkillFolder> {
    let mut distinct: Vec<SkillFolder> = Vec::new();
    for copy in copies {
        let same = |other: &SkillFolder| {
            other.root == copy.root || walk::same_contents(&other.root, &copy.root)
        };
        if !distinct.iter().any(same) {
            distinct.push(copy);
        }
    }
    distinct
}

fn several_copies(given: &Path, copies: &[SkillFolder]) -> Diagnostic {
    let name = given.file_name().unwrap_or_default().display();
    let places: Vec<&str> = copies.iter().map(|copy| copy.root.as_str()).collect();
    Diagnostic::new("no-skill", format!("`{name}` has different copies: {}", places.join(", ")))
        .with_help("pass the folder of one as --skill, or the folder above it as --root")
}

fn not_found(given: &Path, name: &str, searched: &[Utf8PathBuf]) -> Diagnostic {
    let installed: Vec<Utf8PathBuf> =
        searched.iter().flat_map(|folder| skills_in(folder)).collect();
    let help = match closest(name, installed.iter().filter_map(|skill| skill.file_name())) {
        Some(likely) => did_you_mean(likely),
        None if given.is_file() => "pass the folder that holds this file".to_owned(),
        None if name.contains("skill-root") => {
            "replace {skill-root} with the skill's folder".into()
        }
        None => "pass the skill's folder as --skill, or the folder above it as --root".to_owned(),
    };
    let message = format!("`{}` is neither a folder nor an installed skill", given.display());
    Diagnostic::new("no-skill", message).with_help(help)
}
