//! The files to write and to remove, each with what it is expected to hold now.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::files::mode;

/// Changes to files, made in the order given. Paths are absolute and resolved, and each comes once.
#[derive(Default)]
pub struct Plan {
    pub(super) changes: Vec<FileChange>,
    pub(super) emptied_folders: BTreeSet<Utf8PathBuf>,
}

/// `None` stands for a file that does not exist.
pub(super) struct FileChange {
    pub path: Utf8PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
    /// `None` keeps the mode as it is.
    pub is_executable: Option<bool>,
}

impl Plan {
    /// Takes a file from `old` to `new`, where `None` is no file. The commit fails if the file is
    /// not as `old` says. Folders are made as needed, and permissions are kept.
    pub fn change(&mut self, path: &Utf8Path, old: Option<Vec<u8>>, new: Option<Vec<u8>>) {
        if old != new {
            self.changes.push(FileChange { path: path.to_owned(), old, new, is_executable: None });
        }
    }

    /// Writes a file that now holds `old`, or with `None` one that must not exist yet.
    pub fn write(&mut self, path: &Utf8Path, old: Option<Vec<u8>>, new: impl Into<Vec<u8>>) {
        self.change(path, old, Some(new.into()));
    }

    /// As [`Self::write`], and says whether the file can be run, on systems that record it.
    pub fn write_with_mode(
        &mut self,
        path: &Utf8Path,
        old: Option<Vec<u8>>,
        new: Vec<u8>,
        is_executable: bool,
    ) {
        if old.as_ref() != Some(&new) || mode::is_executable(path) != is_executable {
            let (new, is_executable) = (Some(new), Some(is_executable));
            self.changes.push(FileChange { path: path.to_owned(), old, new, is_executable });
        }
    }

    /// Removes a file that now holds `old`.
    pub fn remove(&mut self, path: &Utf8Path, old: Vec<u8>) {
        self.change(path, Some(old), None);
    }

    /// Also removes the folders below `base` that the removals planned so far leave empty.
    pub fn remove_emptied_folders(&mut self, base: &Utf8Path) {
        let removed = self.changes.iter().filter(|change| change.new.is_none());
        let folders = removed.flat_map(|change| change.path.ancestors().skip(1));
        let inside = folders.filter(|folder| folder.starts_with(base) && *folder != base);
        self.emptied_folders.extend(inside.map(Utf8Path::to_owned));
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}
