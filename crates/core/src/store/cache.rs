//! The user's cache folder, which holds the snapshots of renders outside any project.

use std::env;
use std::path::PathBuf;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::files::layout::OWN_PREFIX;

/// Our folder in `$XDG_CACHE_HOME`, or else in the place that the system has for caches.
pub fn folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = |path| env::home_dir().map(|home| home.join(path));
    let usual = || match env::consts::OS {
        "windows" => variable("LOCALAPPDATA").or_else(|| in_home("AppData/Local")),
        "macos" => in_home("Library/Caches"),
        _ => in_home(".cache"),
    };
    let caches = variable("XDG_CACHE_HOME").or_else(usual).ok_or_else(|| {
        Diagnostic::new(Code::Io, "there is no project, and no home folder to keep snapshots in")
            .with_help("name a folder with --render-dir or RENDER_SKILL_DIR")
    })?;
    Ok(caches.join(OWN_PREFIX))
}
