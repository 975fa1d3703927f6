//! The part of a git revision that skills can see, in a temporary folder.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use render_skill_analysis::git::{self, Blob, Git};
use render_skill_core::files::{self, join_slash};
use render_skill_core::project::CONFIG_FILES;
use render_skill_core::skill::walk;
use render_skill_core::{Diagnostic, Project, Result};
use tempfile::TempDir;

/// Mirrors the repository's layout, so that links between its folders lead where they did.
pub struct Checkout {
    git: Git,
    /// Stands for the repository's root.
    root: Utf8PathBuf,
    /// The paths of the revision and of the index.
    tracked: BTreeSet<String>,
    /// Folders whose files another repository tracks.
    submodules: Vec<String>,
    _folder: TempDir,
}

impl Checkout {
    /// Copies the project's `_bmad/` and `.*/skills/`, the `extra` folders, and what links lead to.
    pub fn new(project: &Project, revision: &str, extra: &[&Utf8Path]) -> Result<Self> {
        let git = Git::around(project.root())?;
        let blobs = git.blobs(revision)?;
        let folder = tempfile::tempdir()
            .map_err(|error| Diagnostic::io("create", "a temporary folder", &error))?;
        let root = files::resolve(folder.path())?;
        let (files, submodules) = git.index()?;
        let tracked = files.into_iter().chain(blobs.iter().map(|blob| blob.path.clone())).collect();
        let checkout = Self { git, root, tracked, submodules, _folder: folder };

        let prefix = project.root().strip_prefix(&checkout.git.root).unwrap_or(Utf8Path::new(""));
        let is_visible = |blob: &Blob| {
            let Ok(path) = Utf8Path::new(&blob.path).strip_prefix(prefix) else { return false };
            match path.iter().take(2).collect::<Vec<_>>()[..] {
                ["_bmad", "render"] => false,
                ["_bmad", ..] => true,
                [tool, "skills"] => tool.starts_with('.'),
                [tool] => tool.starts_with('.') && blob.is_link,
                _ => false,
            }
        };
        let mut targets: Vec<Utf8PathBuf> = extra
            .iter()
            .filter_map(|path| Some(path.strip_prefix(&checkout.git.root).ok()?.into()))
            .collect();
        let mut waiting: Vec<&Blob> = blobs.iter().collect();
        let mut links = Vec::new();
        loop {
            let is_needed = |blob: &&Blob| {
                let path = Utf8Path::new(&blob.path);
                is_visible(blob)
                    || targets
                        .iter()
                        .any(|target| path.starts_with(target) || target.starts_with(path))
            };
            let needed: Vec<&Blob> = waiting.extract_if(.., |blob| is_needed(&&**blob)).collect();
            if needed.is_empty() {
                break;
            }
            checkout.git.read(&needed, |blob, content| {
                if blob.is_link {
                    let target = checkout.link_target(&blob.path, &io::read_to_string(content)?);
                    targets.extend(target.strip_prefix(&checkout.root).map(Utf8Path::to_owned));
                    links.push((join_slash(&checkout.root, &blob.path), target));
                    return Ok(());
                }
                io::copy(content, &mut create(&join_slash(&checkout.root, &blob.path))?).map(drop)
            })?;
        }
        // Links come last, so that no file is written through one.
        for (path, target) in links {
            if checkout.is_own(&path) {
                link(&target, &path)
                    .map_err(|error| Diagnostic::io("recreate the link", &path, &error))?;
            }
        }
        Ok(checkout)
    }

    /// Where a link of the revision leads: into the checkout for what git tracks, else to the disk.
    fn link_target(&self, link: &str, written: &str) -> Utf8PathBuf {
        let mut target = Utf8PathBuf::new();
        let from = join_slash(&self.git.root, link).with_file_name("").join(written);
        for component in from.components() {
            if component == Utf8Component::ParentDir {
                target.pop();
            } else {
                target.push(component);
            }
        }
        self.twin(&target).filter(|_| self.tracks(&target)).unwrap_or(target)
    }

    /// Whether writing here stays in the temporary folder.
    fn is_own(&self, path: &Utf8Path) -> bool {
        let parent = path.parent().map(|parent| files::resolve_future(parent.as_std_path()));
        parent.is_some_and(|parent| parent.is_ok_and(|parent| parent.starts_with(&self.root)))
    }

    /// The place in the checkout of a path of the work tree.
    pub fn twin(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        Some(join_slash(&self.root, path.strip_prefix(&self.git.root).ok()?.as_str()))
    }

    /// The place in the work tree of a path of the checkout.
    pub fn original(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        Some(join_slash(&self.git.root, path.strip_prefix(&self.root).ok()?.as_str()))
    }

    /// Whether git is not meant to have this file, as opposed to not having it yet.
    fn is_kept_out(&self, file: &Utf8Path) -> bool {
        let Ok(relative) = file.strip_prefix(&self.git.root) else { return true };
        self.submodules.iter().any(|folder| relative.starts_with(folder))
            || git::is_ignored(&self.git.root, relative.as_str())
    }

    /// Copies a file that git does not track from the work tree. `true` if it did.
    fn borrow(&self, file: &Utf8Path, even_if_new: bool) -> Result<bool> {
        let (Ok(real), Some(copy)) = (files::resolve(file.as_std_path()), self.twin(file)) else {
            return Ok(false);
        };
        let is_absent =
            !self.tracks(&real) && copy.symlink_metadata().is_err() && self.is_own(&copy);
        if !is_absent || !(even_if_new || self.is_kept_out(&real)) {
            return Ok(false);
        }
        files::replace(&copy, &files::read(file, file.as_str())?).map(|()| true)
    }

    /// Copies the git-ignored sources and assets of a tracked skill, and returns their paths.
    pub fn borrow_ignored(&self, skill: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
        let is_read = |name: &str| {
            name.ends_with(".md")
                || name.ends_with(".jinja")
                || name.starts_with("assets/")
                || name == "customize.toml"
        };
        let mut borrowed = Vec::new();
        for file in walk::files(skill, is_read).unwrap_or_default() {
            borrowed.extend(self.borrow(&file.path, false)?.then_some(file.path));
        }
        Ok(borrowed)
    }

    /// Whether the revision or the index has this file, or anything in this folder.
    pub fn tracks(&self, path: &Utf8Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.git.root) else { return false };
        let folder =
            if relative.as_str().is_empty() { String::new() } else { format!("{relative}/") };
        self.tracked.contains(relative.as_str())
            || self
                .tracked
                .range(folder.clone()..)
                .next()
                .is_some_and(|next| next.starts_with(&folder))
    }

    /// The project as it was. Layers that git is not meant to have are taken from the work tree,
    /// and are named in `borrowed`.
    pub fn project(&self, current: &Project, borrowed: &mut Vec<String>) -> Result<Project> {
        let root = self.twin(current.root()).unwrap_or(self.root.clone());
        let custom = files::entries(&current.root().join("_bmad/custom")).into_iter();
        let overrides = custom.map(|(name, _)| format!("_bmad/custom/{name}"));
        let installed = CONFIG_FILES.map(|(_, name)| name.to_owned());
        let mut layers: BTreeSet<String> =
            overrides.chain(installed).filter(|n| n.ends_with(".toml")).collect();
        layers.retain(|name| current.includes_user() || !name.ends_with(".user.toml"));
        for name in layers {
            // A team's new file is part of the change even before it is added.
            let is_team_file = name.starts_with("_bmad/custom/") && !name.ends_with(".user.toml");
            if self.borrow(&join_slash(current.root(), &name), !is_team_file)? {
                borrowed.push(name);
            }
        }
        let folder = root.join("_bmad");
        if folder.symlink_metadata().is_err() {
            fs::create_dir_all(&folder)
                .map_err(|error| Diagnostic::io("create", &folder, &error))?;
        }
        let project = Project::open(&root)?;
        Ok(if current.includes_user() { project } else { project.without_user() })
    }
}

fn create(path: &Utf8Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

fn link(target: &Utf8Path, path: &Utf8Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    return match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, path),
        false => std::os::windows::fs::symlink_file(target, path),
    };
}
