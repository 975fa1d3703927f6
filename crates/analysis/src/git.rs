//! Questions for the `git` program. None of them changes the index, the work tree or a ref.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Output, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use render_skill_core::diagnostic::Code;
use render_skill_core::files;
use render_skill_core::{Diagnostic, Result};

/// A repository's work tree.
pub struct Git {
    pub root: Utf8PathBuf,
}

/// A file or a link in a commit.
pub struct Blob {
    /// From the repository's root.
    pub path: String,
    pub is_link: bool,
    id: String,
}

fn command(folder: &Utf8Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
    // A hook in a linked worktree gets GIT_DIR alone, which makes any working directory the root.
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        command.env_remove("GIT_DIR");
    }
    command
}

fn run(folder: &Utf8Path, arguments: &[&str]) -> Result<Output> {
    command(folder, arguments).output().map_err(cannot_run)
}

fn cannot_run(error: std::io::Error) -> Diagnostic {
    Diagnostic::io("run", "git", &error).with_help("install git, and put it on the PATH")
}

/// Standard output, or git's own complaint.
fn answer(folder: &Utf8Path, arguments: &[&str]) -> Result<String> {
    let output = run(folder, arguments)?;
    if !output.status.success() {
        return Err(Diagnostic::new(
            Code::Git,
            format!("git: {}", String::from_utf8_lossy(&output.stderr)),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Whether git ignores a file below `folder`. Outside a repository, nothing is ignored.
pub fn is_ignored(folder: &Utf8Path, file: &str) -> bool {
    run(folder, &["check-ignore", "--quiet", "--", file])
        .is_ok_and(|output| output.status.success())
}

/// The files that git tracks in `path`, named from `folder`. Outside a repository there are none.
pub fn tracked_in(folder: &Utf8Path, path: &str) -> Vec<String> {
    paths_in(answer(folder, &["ls-files", "-z", "--", path]))
}

/// As [`tracked_in`], but the files that git ignores.
pub fn ignored_in(folder: &Utf8Path, path: &str) -> Vec<String> {
    paths_in(answer(
        folder,
        &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", path],
    ))
}

fn paths_in(listing: Result<String>) -> Vec<String> {
    listing.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
}

impl Git {
    pub fn around(folder: &Utf8Path) -> Result<Self> {
        let root =
            answer(folder, &["rev-parse", "--show-toplevel"]).map_err(|fault| {
                match fault.help() {
                    Some(_) => fault,
                    None => fault.with_help("--base needs a project in a git repository"),
                }
            })?;
        Ok(Self { root: files::resolve(root.trim_end_matches(['\r', '\n']).as_ref())? })
    }

    /// Every file and link of a revision.
    pub fn blobs(&self, revision: &str) -> Result<Vec<Blob>> {
        let verify =
            |name: &str| answer(&self.root, &["rev-parse", "--verify", "--end-of-options", name]);
        let tree = verify(revision)
            .and_then(|id| verify(&format!("{}^{{tree}}", id.trim())))
            .map_err(|_| {
                Diagnostic::new(
                    Code::Git,
                    format!("`{revision}` is not a revision of this repository"),
                )
                .with_help("check the name; a shallow clone must fetch it first")
            })?;
        let listing = answer(&self.root, &["ls-tree", "-r", "-z", "--full-tree", tree.trim()])?;
        let blob = |line: &str| {
            let (details, path) = line.split_once('\t')?;
            let [mode, "blob", id] = details.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            files::stays_inside(path).then(|| Blob {
                path: path.into(),
                is_link: mode == "120000",
                id: id.into(),
            })
        };
        Ok(listing.split('\0').filter_map(blob).collect())
    }

    /// The files and the submodules in the index, from the repository's root.
    pub fn index(&self) -> Result<(Vec<String>, Vec<String>)> {
        let (mut files, mut submodules) = (Vec::new(), Vec::new());
        for line in answer(&self.root, &["ls-files", "--stage", "-z"])?.split('\0') {
            let paths = if line.starts_with("160000") { &mut submodules } else { &mut files };
            paths.extend(line.split_once('\t').map(|(_, path)| path.to_owned()));
        }
        Ok((files, submodules))
    }

    /// Hands each blob's content to `take` as a stream, in order.
    pub fn read(
        &self,
        blobs: &[&Blob],
        mut take: impl FnMut(&Blob, &mut dyn Read) -> std::io::Result<()>,
    ) -> Result<()> {
        let mut batch = command(&self.root, &["cat-file", "--batch"]);
        let mut child = batch
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(cannot_run)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let result = pipes.map_or(Ok(()), |(mut requests, replies)| {
            let mut replies = BufReader::new(replies);
            blobs.iter().try_for_each(|blob| {
                let mut exchange = || {
                    requests.write_all(format!("{}\n", blob.id).as_bytes())?;
                    let mut header = String::new();
                    replies.read_line(&mut header)?;
                    let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
                    let size =
                        size.ok_or_else(|| std::io::Error::other("git does not have its content"))?;
                    let mut content = (&mut replies).take(size);
                    take(blob, &mut content)?;
                    std::io::copy(&mut content, &mut std::io::sink())?;
                    replies.read_exact(&mut [0])
                };
                exchange()
                    .map_err(|error| Diagnostic::io("copy the revision's", &blob.path, &error))
            })
        });
        child.wait().map_err(cannot_run)?;
        result
    }
}
