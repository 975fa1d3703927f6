//! What `adopt` changed, so that `--undo` can restore the exact bytes.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use render_skill_core::diagnostic::Code;
use render_skill_core::files::{self, sha256};
use render_skill_core::{Diagnostic, Project, Result};
use serde::{Deserialize, Serialize};

use super::calls::{self, Edit};

pub const FILE: &str = "_bmad/render-skill-adopt.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// By path from the project; absolute for a skill outside it.
    pub files: BTreeMap<String, Change>,
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    original_sha256: String,
    adopted_sha256: String,
    undo: Vec<Undo>,
    /// The original was itself adopted and then edited, so undoing does not switch every call back.
    #[serde(default, rename = "partial")]
    pub is_partial: bool,
}

/// A range of the adopted file, and what stood there.
#[derive(Serialize, Deserialize)]
struct Undo {
    start: usize,
    end: usize,
    text: String,
}

impl Record {
    pub fn load(project: &Project) -> Result<Self> {
        let Some(bytes) = files::read_optional(&path(project), FILE)? else {
            return Ok(Self { format: FORMAT, files: BTreeMap::new() });
        };
        let fault =
            |problem: String| Diagnostic::new(Code::AdoptRecord, format!("{FILE} {problem}"));
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(record) if record.format == FORMAT => Ok(record),
            Ok(record) => {
                Err(fault(format!("has format {}", record.format))
                    .with_help("upgrade render-skill"))
            }
            Err(error) => Err(fault(format!("is damaged: {error}"))
                .with_help("restore it, or delete it and do without --undo for earlier changes")),
        }
    }

    /// Writes the record, or removes it when nothing is left to undo.
    pub fn save(&self, project: &Project) -> Result<()> {
        let path = path(project);
        if !self.files.is_empty() {
            return files::replace(&path, format!("{:#}\n", serde_json::json!(self)).as_bytes());
        }
        match std::fs::remove_file(&path) {
            Err(error) if path.exists() => Err(Diagnostic::io("remove", FILE, &error)),
            _ => Ok(()),
        }
    }
}

fn path(project: &Project) -> Utf8PathBuf {
    files::join_slash(project.root(), FILE)
}

impl Change {
    pub fn new(original: &[u8], edits: &[Edit], adopted: &[u8]) -> Self {
        let (mut old_end, mut new_end) = (0, 0);
        let undo = edits.iter().map(|(range, replacement)| {
            let start = new_end + (range.start - old_end);
            (old_end, new_end) = (range.end, start + replacement.len());
            Undo {
                start,
                end: new_end,
                text: String::from_utf8_lossy(&original[range.clone()]).into(),
            }
        });
        Self {
            original_sha256: sha256(original),
            adopted_sha256: sha256(adopted),
            undo: undo.collect(),
            is_partial: false,
        }
    }

    /// Whether a file that has new calls still has the switched ones, which an update would not.
    pub fn survives_in(&self, current: &[u8]) -> bool {
        let has_our_call = ["render-skill resolve", "render-skill -"]
            .map(|call| String::from_utf8_lossy(current).contains(call));
        has_our_call.contains(&true) && (self.is_partial || !self.is_undone(current))
    }

    pub fn is_undone(&self, current: &[u8]) -> bool {
        sha256(current) == self.original_sha256
    }

    /// The original bytes, if `current` is still what `adopt` wrote.
    pub fn undo(&self, current: &[u8]) -> Option<Vec<u8>> {
        let bounds = self.undo.iter().flat_map(|undo| [undo.start, undo.end]);
        if sha256(current) != self.adopted_sha256 || !bounds.chain([current.len()]).is_sorted() {
            return None;
        }
        let edits: Vec<Edit> = self.undo.iter().map(|u| (u.start..u.end, u.text.clone())).collect();
        Some(calls::apply(current, &edits)).filter(|original| self.is_undone(original))
    }
}
