//! Where a skill is installed.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use crate::diagnostic::Result;
use crate::files;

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
        Ok(Self::resolved(files::resolve(path)?, path.file_name().and_then(|name| name.to_str())))
    }

    /// The absolute folder, with links resolved and forward slashes.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The resolved folder's name.
    pub fn name(&self) -> &str {
        self.root.file_name().unwrap_or("skill")
    }
}

/// Not stable: for the other crates of this workspace.
impl SkillFolder {
    /// The skill in a folder whose links are already resolved, and which was reached by this name.
    pub fn resolved(root: Utf8PathBuf, name: Option<&str>) -> Self {
        let link_name = name.filter(|name| Some(*name) != root.file_name()).map(str::to_owned);
        Self { root, link_name }
    }

    /// The same skill in another checkout, or in another version of this one.
    pub fn moved_to(&self, root: Utf8PathBuf) -> Self {
        Self { root, link_name: self.link_name.clone() }
    }

    /// The name of the link that it was reached through, if that is another name.
    pub fn link_name(&self) -> Option<&str> {
        self.link_name.as_deref()
    }
}
