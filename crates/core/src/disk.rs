//! Careful reading, and paths in the form that snapshots hold.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};

use crate::limits::{self, FILE_BYTES, MIB};
use crate::{Diagnostic, Result};

/// Reads a regular file within the size limit. Messages call it `name`.
pub fn read(path: &Utf8Path, name: &str) -> Result<Vec<u8>> {
    read_optional(path, name)?.ok_or_else(|| {
        Diagnostic::new("io", format!("{name} does not exist")).with_help("check the path")
    })
}

/// As [`read`], but only a file that is really absent gives `None`; a dangling link does not.
pub fn read_optional(path: &Utf8Path, name: &str) -> Result<Option<Vec<u8>>> {
    let unreadable =
        |error| Diagnostic::io("read", name, &error).with_help("make it readable, or remove it");
    let mut metadata = match fs::symlink_metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            // The link that dangles may be the folder, and hide every file in it.
            return match path.parent() {
                Some(folder) if folder.is_symlink() && !folder.exists() => {
                    Err(broken_link(&format!("the folder of {name}")))
                }
                _ => Ok(None),
            };
        }
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => return Ok(None),
        Err(error) => return Err(unreadable(error)),
    };
    if metadata.is_symlink() {
        metadata = fs::metadata(path).map_err(|_| broken_link(name))?;
    }
    // Asked before opening, since opening a pipe waits for a writer.
    if !metadata.is_file() {
        return Err(Diagnostic::new("io", format!("{name} is not a regular file"))
            .with_help("replace it with a file, or remove it"));
    }
    if metadata.len() > FILE_BYTES {
        return Err(too_large(name));
    }
    let file = File::open(path).map_err(unreadable)?;
    let bytes = read_up_to(file, metadata.len(), FILE_BYTES + 1).map_err(unreadable)?;
    if bytes.len() as u64 > FILE_BYTES { Err(too_large(name)) } else { Ok(Some(bytes)) }
}

/// Reads a stream, such as standard input, within the size limit of a file.
pub fn read_stream(stream: impl Read, name: &str) -> Result<Vec<u8>> {
    let bytes =
        read_up_to(stream, 0, FILE_BYTES + 1).map_err(|e| Diagnostic::io("read", name, &e))?;
    if bytes.len() as u64 > FILE_BYTES { Err(too_large(name)) } else { Ok(bytes) }
}

/// Reads a regular file of at most `limit` bytes that is not a link; `None` for anything else.
pub fn read_plain(path: &Utf8Path, limit: u64) -> Option<Vec<u8>> {
    let metadata = fs::symlink_metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() > limit {
        return None;
    }
    read_up_to(File::open(path).ok()?, metadata.len(), metadata.len()).ok()
}

fn read_up_to(stream: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(usize::try_from(expected).unwrap_or(0));
    stream.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn broken_link(name: &str) -> Diagnostic {
    Diagnostic::new("io", format!("{name} is a link that leads nowhere"))
        .with_help("point it at something that exists, or remove it")
}

fn too_large(name: &str) -> Diagnostic {
    limits::exceeded(name, format_args!("{} MiB a file", FILE_BYTES / MIB))
        .with_help("split it, or move it away")
}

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

/// The absolute path with links resolved and forward slashes.
pub fn resolve(path: &Path) -> Result<Utf8PathBuf> {
    let resolved = dunce::canonicalize(path).map_err(|error| {
        Diagnostic::io("open", path.display(), &error).with_help("check the path")
    })?;
    with_forward_slashes(resolved)
}

/// As [`resolve`], for a path whose end need not exist yet. Creating it does not change the answer.
pub fn resolve_future(path: &Path) -> Result<Utf8PathBuf> {
    let absolute = std::path::absolute(path)
        .map_err(|error| Diagnostic::io("open", path.display(), &error))?;
    let mut resolved = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if resolved.has_root()
            && let Ok(real) = dunce::canonicalize(&resolved)
        {
            resolved = real;
        }
    }
    with_forward_slashes(resolved)
}

/// The path as text, with forward slashes on every system.
pub fn with_forward_slashes(path: PathBuf) -> Result<Utf8PathBuf> {
    let path = Utf8PathBuf::from_path_buf(path).map_err(|path| {
        Diagnostic::new("encoding", format!("the path {} is not UTF-8", path.display()))
            .with_help("rename it")
    })?;
    if !cfg!(windows) {
        return Ok(path);
    }
    let text = path.as_str().replace('\\', "/");
    let shared = text.strip_prefix("//?/UNC/").map(|share| format!("//{share}"));
    Ok(shared.unwrap_or_else(|| text.trim_start_matches("//?/").to_owned()).into())
}

/// `folder/name` with a forward slash, which `join` would not give on Windows.
pub fn below(folder: &Utf8Path, name: &str) -> Utf8PathBuf {
    [folder.as_str().trim_end_matches('/'), "/", name].concat().into()
}

/// The path from `base` if it is below it, and otherwise the whole path.
pub fn relative<'a>(path: &'a Utf8Path, base: &Utf8Path) -> &'a str {
    path.strip_prefix(base).unwrap_or(path).as_str()
}

/// Whether a name taken from a file stays inside the folder that it is joined to.
pub fn stays_inside(name: &str) -> bool {
    let mut components = Path::new(name).components().peekable();
    components.peek().is_some() && components.all(|part| matches!(part, Component::Normal(_)))
}

/// A folder's entries that have UTF-8 names, sorted; none if it cannot be listed.
pub fn entries(folder: &Utf8Path) -> Vec<(String, fs::FileType)> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> = listed
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)))
        .collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries
}

/// The working directory, resolved.
pub fn working_directory() -> Result<Utf8PathBuf> {
    resolve(Path::new("."))
}
