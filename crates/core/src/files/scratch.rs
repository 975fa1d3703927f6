//! A temporary folder that goes away even if its files are read-only.

use std::io;
use std::path::{Path, PathBuf};

use super::displace::remove_folder;

/// Removed when it is dropped.
pub struct ScratchFolder(PathBuf);

impl ScratchFolder {
    /// A new folder in `parent`, whose name is `prefix` and some random letters.
    pub fn new(parent: impl AsRef<Path>, prefix: &str) -> io::Result<Self> {
        let made = tempfile::Builder::new().prefix(prefix).tempdir_in(parent);
        // The random path that tempfile adds to its errors tells the user nothing.
        Ok(Self(made.map_err(|error| error.kind())?.keep()))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the folder for good, and gives its path.
    pub fn keep(self) -> PathBuf {
        std::mem::take(&mut std::mem::ManuallyDrop::new(self).0)
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        let _ = remove_folder(&self.0);
    }
}
