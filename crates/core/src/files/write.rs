//! Writing a file in one step.

use std::fs::{self, File};
use std::io;

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Result};

/// Replaces a file in one step and keeps its permissions, so that a failure loses nothing.
pub fn replace(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_str().is_empty());
        let folder = folder.unwrap_or(Utf8Path::new("."));
        fs::create_dir_all(folder)?;
        // Made by hand so that it follows the umask; a temporary file is private.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        io::Write::write_all(file.as_file_mut(), bytes)?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| {
        Diagnostic::io("write", path, &error).with_help("check its permissions and the free space")
    })
}
