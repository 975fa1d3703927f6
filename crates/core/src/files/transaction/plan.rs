//! The files to write and to remove, each with what it is expected to hold now.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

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
}

impl Plan {
    /// Takes a file from `old` to `new`, where `None` is no file. The commit fails if the file is
    /// not as `old` says. Folders are made as needed, and permissions are kept.
    pub fn change(&mut self, path: &Utf8Path, old: Option<Vec<u8>>, new: Option<Vec<u8>>) {
        if old != new {
            self.changes.push(FileChange { path: path.to_owned(), old, new });
        }
    }

    /// Writes a file that now holds `old`, or with `None` one that must not exist yet.
    pub fn write(&mut self, path: &Utf8Path, old: Option<Vec<u8>>, new: impl Into<Vec<u8>>) {
        self.change(path, old, Some(new.into()));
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
