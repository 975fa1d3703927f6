//! Lists the files of a skill folder.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::files::limits::{self, FILES};
use crate::files::{self, join_slash, layout};

/// A file or a link below a skill.
pub struct SkillFile {
    /// Relative to the skill, with forward slashes.
    pub name: String,
    /// Where it is.
    pub path: Utf8PathBuf,
    is_linked: bool,
}

/// Whether a name is one that editors, file managers, package tools and killed writes leave behind.
pub fn is_ignored(name: &str) -> bool {
    const NAMES: [&str; 7] =
        [".git", "node_modules", ".venv", "__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"];
    NAMES.contains(&name)
        || name.starts_with("._")
        || name.starts_with(".#")
        || files::is_temporary(name)
}

/// The files whose relative names `wanted` accepts, sorted. Of linked folders, only `assets` is entered.
pub fn files(root: &Utf8Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<SkillFile>> {
    let mut found = Vec::new();
    // Each start, and whether it is reached through a link.
    let mut starts = vec![(root.to_owned(), false)];
    while let Some((start, in_link)) = starts.pop() {
        let walker = WalkDir::new(&start).min_depth(1).into_iter();
        // A skill that is developed as its own project holds its snapshots.
        let is_skipped = |entry: &walkdir::DirEntry| {
            entry.file_name().to_str().is_some_and(is_ignored)
                || entry.path().ends_with(layout::RENDER)
        };
        for entry in walker.filter_entry(|entry| !is_skipped(entry)) {
            let entry = entry.map_err(|error| unlistable(&start, error))?;
            let is_link = entry.path_is_symlink();
            if entry.file_type().is_dir() {
                continue;
            }
            let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
            if is_link && entry.path().is_dir() {
                if relative.as_os_str() == "assets" {
                    starts.push((join_slash(root, "assets"), true));
                }
                continue;
            }
            if !wanted(&relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")) {
                continue;
            }
            if found.len() == FILES {
                return Err(limits::exceeded("the skill", "20,000 files")
                    .with_help("move what is not part of the skill out of its folder"));
            }
            let name = files::with_forward_slashes(relative.to_owned())?.into_string();
            found.push(SkillFile {
                path: join_slash(root, &name),
                name,
                is_linked: is_link || in_link,
            });
        }
    }
    found.sort_by(|a, b| a.name.split('/').cmp(b.name.split('/')));
    Ok(found)
}

fn unlistable(start: &Utf8Path, error: walkdir::Error) -> Diagnostic {
    let path = error.path().unwrap_or(start.as_std_path()).display().to_string();
    let error = error.into_io_error().unwrap_or_else(|| std::io::Error::other("links form a loop"));
    Diagnostic::io("list", path, &error).with_help("make it readable, or move it out of the skill")
}

impl SkillFile {
    /// Reads the file, unless a link takes it out of the skill at `root`.
    pub fn read(&self, root: &Utf8Path) -> Result<Vec<u8>> {
        if self.is_linked {
            let target = files::resolve(self.path.as_std_path());
            if !target.map_err(|_| files::broken_link(&self.name))?.starts_with(root) {
                let message = format!("{} is a link that leaves the skill", self.name);
                return Err(
                    Diagnostic::new(Code::Io, message).with_help("copy the file into the skill")
                );
            }
        }
        files::read(&self.path, &self.name)
    }
}

/// Whether two folders hold the same files, ignored files aside. What cannot be compared differs.
pub fn same_contents(a: &Utf8Path, b: &Utf8Path) -> bool {
    let (Ok(a), Ok(b)) = (files(a, |_| true), files(b, |_| true)) else { return false };
    let same = |(a, b): (&SkillFile, &SkillFile)| {
        let same_link =
            || matches!((fs::read_link(&a.path), fs::read_link(&b.path)), (Ok(a), Ok(b)) if a == b);
        a.name == b.name && same_bytes(&a.path, &b.path).unwrap_or_else(|_| same_link())
    };
    a.len() == b.len() && a.iter().zip(&b).all(same)
}

/// Compares two regular files piece by piece, so that their size does not matter.
fn same_bytes(a: &Utf8Path, b: &Utf8Path) -> io::Result<bool> {
    let (a_facts, b_facts) = (fs::metadata(a)?, fs::metadata(b)?);
    // Asked before opening, since opening a pipe waits for a writer.
    if !a_facts.is_file() || !b_facts.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    if a_facts.len() != b_facts.len() {
        return Ok(false);
    }
    let (mut a, mut b) = (BufReader::new(File::open(a)?), BufReader::new(File::open(b)?));
    loop {
        let (ours, theirs) = (a.fill_buf()?, b.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}
