//! Reading that neither hangs on a pipe nor takes in more than the limit.

use std::fs::{self, File};
use std::io::{self, Read};

use camino::Utf8Path;

use super::limits::{self, FILE_BYTES, MIB};
use crate::diagnostic::{Code, Diagnostic, Result};

/// Reads a regular file within the size limit. Messages call it `name`.
pub fn read(path: &Utf8Path, name: &str) -> Result<Vec<u8>> {
    read_optional(path, name)?.ok_or_else(|| {
        Diagnostic::new(Code::Io, format!("{name} does not exist")).with_help("check the path")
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
        return Err(Diagnostic::new(Code::Io, format!("{name} is not a regular file"))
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
    Diagnostic::new(Code::Io, format!("{name} is a link that leads nowhere"))
        .with_help("point it at something that exists, or remove it")
}

fn too_large(name: &str) -> Diagnostic {
    limits::exceeded(name, format_args!("{} MiB a file", FILE_BYTES / MIB))
        .with_help("split it, or move it away")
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
