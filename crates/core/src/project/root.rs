//! A project: the folder that holds `_bmad/`, and the layers kept there.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::files::{self, join_slash, layout};
use crate::layers::{Config, Customization, Layer};
use crate::skill::SkillFolder;
use crate::value::Scope;

/// The central config's files, the lowest first.
pub const CONFIG_FILES: [(Scope, &str); 4] = [
    (Scope::Shipped, layout::CONFIG),
    (Scope::Personal, layout::USER_CONFIG),
    (Scope::Team, layout::CUSTOM_CONFIG),
    (Scope::Personal, layout::CUSTOM_USER_CONFIG),
];

/// A folder that holds `_bmad/`.
#[derive(Clone, Debug)]
pub struct Project {
    root: Utf8PathBuf,
    personal: bool,
}

impl Project {
    /// The project at exactly this folder.
    pub fn open(root: impl AsRef<Path>) -> Result<Self> {
        let help = "pass the folder that holds _bmad/ as --project-root";
        let root = files::resolve(root.as_ref()).map_err(|fault| fault.with_help(help))?;
        if !root.join(layout::BMAD).is_dir() {
            let message = format!("{root} has no _bmad/ folder");
            return Err(Diagnostic::new(Code::NoProject, message).with_help(help));
        }
        Ok(Self { root, personal: true })
    }

    /// The nearest project from this folder upward. It never leaves a linked git worktree.
    pub fn find(start: impl AsRef<Path>) -> Result<Self> {
        let start = files::resolve(start.as_ref())?;
        match start.ancestors().find(|folder| folder.join(layout::BMAD).is_dir()) {
            Some(root) if let Some(worktree) = super::worktree::left_for(&start, root) => {
                Err(super::worktree::would_be_left(worktree, root))
            }
            Some(root) => Ok(Self { root: root.into(), personal: true }),
            None => Err(Diagnostic::new(
                Code::NoProject,
                format!("no _bmad/ folder in or above {start}"),
            )
            .with_help("run this inside the project, or pass --project-root")),
        }
    }

    /// The absolute root, with links resolved and forward slashes.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The same project with its personal files (`*.user.toml`) left out.
    pub fn without_user(self) -> Self {
        Self { personal: false, ..self }
    }

    /// Loads and merges the central config.
    pub fn config(&self) -> Result<Config> {
        let mut layers = Vec::new();
        for (scope, name) in CONFIG_FILES {
            match self.layer(scope, &join_slash(&self.root, name))? {
                None if scope == Scope::Shipped => {
                    return Err(Diagnostic::new(Code::NoConfig, format!("{name} does not exist"))
                        .with_help("run the installer again, or create the file"));
                }
                layer => layers.extend(layer),
            }
        }
        Config::new(layers)
    }

    /// Loads and merges a skill's `customize.toml` with the team's and the user's overrides.
    pub fn customization(&self, skill: &SkillFolder) -> Result<Customization> {
        let mut layers = Vec::new();
        for (scope, path) in self.customization_files(skill) {
            layers.extend(self.layer(scope, &path)?);
        }
        Customization::new(layers)
    }
}

/// Not stable: for the other crates of this workspace.
impl Project {
    /// Whether personal files count.
    pub fn includes_user(&self) -> bool {
        self.personal
    }

    /// Loads one layer, unless it is absent, or personal and left out.
    pub fn layer(&self, scope: Scope, path: &Utf8Path) -> Result<Option<Layer>> {
        if scope == Scope::Personal && !self.personal {
            return Ok(None);
        }
        Layer::load_optional(scope, path, files::relative(path, &self.root))
    }

    /// Where a skill's default, team and user layers are or would be.
    pub fn customization_files(&self, skill: &SkillFolder) -> [(Scope, Utf8PathBuf); 3] {
        let files =
            |name: &str| layout::override_files(name).map(|file| join_slash(&self.root, &file));
        // A personal file that is left out must not choose which team file applies.
        let counted = if self.personal { 2 } else { 1 };
        let exist =
            |files: &[Utf8PathBuf]| files.iter().any(|file| file.symlink_metadata().is_ok());
        let own = files(skill.name());
        let [team, user] = match skill.link_name() {
            Some(link) if !exist(&own[..counted]) => files(link),
            _ => own,
        };
        [
            (Scope::Shipped, join_slash(skill.root(), layout::CUSTOMIZE)),
            (Scope::Team, team),
            (Scope::Personal, user),
        ]
    }
}
