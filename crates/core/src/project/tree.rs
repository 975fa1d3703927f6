//! Folders to search for skills: those on the disk, or those of a list of paths.

use std::collections::BTreeMap;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::Gitignore;

use super::worktree;
use crate::files::{self, join_slash};

/// What a name in a folder is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Folder,
    LinkToFolder,
    BrokenLink,
}

/// A folder's entries, in name order.
pub type Entries = BTreeMap<String, Kind>;

pub trait Tree {
    fn entries(&self, folder: &Utf8Path) -> io::Result<Entries>;

    /// The folder with links resolved.
    fn resolved(&self, folder: &Utf8Path) -> Utf8PathBuf {
        folder.to_owned()
    }

    /// The rules of the folder's `.gitignore`.
    fn ignore_rules(&self, _folder: &Utf8Path) -> Gitignore {
        Gitignore::empty()
    }

    fn is_linked_worktree(&self, _folder: &Utf8Path) -> bool {
        false
    }
}

pub struct Disk;

impl Tree for Disk {
    fn entries(&self, folder: &Utf8Path) -> io::Result<Entries> {
        let mut entries = Entries::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_dir() => Kind::Folder,
                kind if !kind.is_symlink() => Kind::File,
                _ => match fs::metadata(entry.path()) {
                    Ok(target) if target.is_dir() => Kind::LinkToFolder,
                    Ok(_) => Kind::File,
                    Err(_) => Kind::BrokenLink,
                },
            };
            entries.insert(entry.file_name().to_string_lossy().into_owned(), kind);
        }
        Ok(entries)
    }

    fn resolved(&self, folder: &Utf8Path) -> Utf8PathBuf {
        files::resolve(folder.as_std_path()).unwrap_or_else(|_| folder.to_owned())
    }

    fn ignore_rules(&self, folder: &Utf8Path) -> Gitignore {
        let file = join_slash(folder, ".gitignore");
        // As in git, a line that is no pattern is passed over.
        if file.is_file() { Gitignore::new(file).0 } else { Gitignore::empty() }
    }

    fn is_linked_worktree(&self, folder: &Utf8Path) -> bool {
        worktree::common_git_folder(folder).is_some()
    }
}

/// The folders that a list of files implies.
pub struct Listing(BTreeMap<Utf8PathBuf, Entries>);

impl Listing {
    /// Each path is from `root`, with whether it is a link. A link is taken to lead to a folder.
    pub fn new<'a>(root: &Utf8Path, paths: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let mut folders: BTreeMap<Utf8PathBuf, Entries> = BTreeMap::new();
        for (path, is_link) in paths {
            let mut kind = if is_link { Kind::LinkToFolder } else { Kind::File };
            let whole = join_slash(root, path);
            for entry in whole.ancestors().take_while(|entry| *entry != root) {
                let (Some(folder), Some(name)) = (entry.parent(), entry.file_name()) else { break };
                if folders.entry(folder.into()).or_default().insert(name.into(), kind).is_some() {
                    break;
                }
                kind = Kind::Folder;
            }
        }
        Self(folders)
    }
}

impl Tree for Listing {
    fn entries(&self, folder: &Utf8Path) -> io::Result<Entries> {
        Ok(self.0.get(folder).cloned().unwrap_or_default())
    }
}
