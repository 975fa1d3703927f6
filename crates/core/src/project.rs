//! A project: the folder that holds `_bmad/`, and the layers kept there.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use crate::disk::{self, below};
use crate::{Config, Customization, Diagnostic, Layer, LayerKind, Result, SkillFolder};

/// The central config's files, the lowest first.
pub const CONFIG_FILES: [(LayerKind, &str); 4] = [
    (LayerKind::Default, "_bmad/config.toml"),
    (LayerKind::User, "_bmad/config.user.toml"),
    (LayerKind::Team, "_bmad/custom/config.toml"),
    (LayerKind::User, "_bmad/custom/config.user.toml"),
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
        let root = disk::resolve(root.as_ref()).map_err(|fault| fault.with_help(help))?;
        if !root.join("_bmad").is_dir() {
            let message = format!("{root} has no _bmad/ folder");
            return Err(Diagnostic::new("no-project", message).with_help(help));
        }
        Ok(Self { root, personal: true })
    }

    /// The nearest project from this folder upward.
    pub fn find(start: impl AsRef<Path>) -> Result<Self> {
        let start = disk::resolve(start.as_ref())?;
        match start.ancestors().find(|folder| folder.join("_bmad").is_dir()) {
            Some(root) => Ok(Self { root: root.into(), personal: true }),
            None => {
                Err(Diagnostic::new("no-project", format!("no _bmad/ folder in or above {start}"))
                    .with_help("run this inside the project, or pass --project-root"))
            }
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
        for (kind, name) in CONFIG_FILES {
            match self.layer(kind, &below(&self.root, name))? {
                None if kind == LayerKind::Default => {
                    return Err(Diagnostic::new("no-config", format!("{name} does not exist"))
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
        for (kind, path) in self.customization_files(skill) {
            layers.extend(self.layer(kind, &path)?);
        }
        Customization::new(layers)
    }
}

#[doc(hidden)]
impl Project {
    pub fn includes_user(&self) -> bool {
        self.personal
    }

    /// Loads one layer, unless it is absent, or personal and left out.
    pub fn layer(&self, kind: LayerKind, path: &Utf8Path) -> Result<Option<Layer>> {
        if kind == LayerKind::User && !self.personal {
            return Ok(None);
        }
        Layer::load_optional(kind, path, disk::relative(path, &self.root))
    }

    /// Where a skill's default, team and user layers are or would be.
    pub fn customization_files(&self, skill: &SkillFolder) -> [(LayerKind, Utf8PathBuf); 3] {
        let files = |name: &str| {
            ["toml", "user.toml"]
                .map(|end| below(&self.root, &format!("_bmad/custom/{name}.{end}")))
        };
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
            (LayerKind::Default, below(skill.root(), "customize.toml")),
            (LayerKind::Team, team),
            (LayerKind::User, user),
        ]
    }
}
