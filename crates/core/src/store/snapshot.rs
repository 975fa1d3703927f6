//! A snapshot's identity and manifest, worked out in memory.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::Value as Json;

use super::relocate::{self, RenderedFile};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::files::{join_slash, sha256};
use crate::layers::Customization;
use crate::render::{Rendered, Renderer};

/// The file that describes a snapshot.
pub const MANIFEST: &str = "manifest.json";
pub const GENERATION_DIGITS: usize = 20;
pub const ROOT_DIGITS: usize = 12;

pub struct Snapshot {
    pub generation_hash: String,
    pub folder: Utf8PathBuf,
    pub rendered: Rendered,
    pub manifest: Vec<u8>,
}

// Fields are in alphabetical order, because the format has sorted keys.
#[derive(Serialize)]
struct Manifest<'a> {
    generation_hash: &'a str,
    inputs: &'a Inputs<'a>,
    outputs: Hashes,
    project_root: &'a str,
    project_slug: &'a str,
    root_hash: &'a str,
    schema_version: u32,
    skill: &'a str,
    snapshot_root: &'a str,
}

#[derive(Serialize)]
struct Inputs<'a> {
    project_root: &'a str,
    resolved_values: BTreeMap<String, Json>,
    skill_root: &'a str,
    source_sha256: &'a Hashes,
}

type Hashes = BTreeMap<String, String>;

impl Snapshot {
    pub fn build(renderer: &Renderer, values: &Customization, store: &Utf8Path) -> Result<Self> {
        let (skill, project_root) = (renderer.skill(), renderer.project_root());
        let (project_slug, root_hash) = &project_names(project_root);
        let parent = join_slash(store, &format!("{}/{project_slug}-{root_hash}", skill.name()));

        // The output holds its own hash, so a draft with zeros for it is what gets hashed.
        let zeros = "0".repeat(GENERATION_DIGITS);
        let draft_folder = join_slash(&parent, &zeros);
        let draft = renderer.trace(values, draft_folder.as_str());
        let mut rendered = draft.outcome?;
        // Only the partials that were loaded, so that a script's own `.jinja` files never count.
        let partials = draft.record.partials.iter().map(|name| (name, &skill.templates()[name]));
        let sources =
            skill.sources().iter().chain(partials).map(|(name, file)| (name, file.text.as_bytes()));
        let assets = skill.assets().iter().map(|(name, bytes)| (name, &**bytes));
        let source_sha256: Hashes =
            sources.chain(assets).map(|(name, bytes)| (name.clone(), sha256(bytes))).collect();
        let hash_outputs = |rendered: &Rendered, changed: &BTreeMap<String, RenderedFile>| {
            let hash =
                |name| changed.get(name).map_or_else(|| &source_sha256[name], |it| &it.sha256);
            rendered.files.keys().map(|name| (name.clone(), hash(name).clone())).collect::<Hashes>()
        };
        let mut resolved_values = draft.record.values;
        resolved_values.values_mut().for_each(Json::sort_all_objects);
        let skill_root = skill.root().as_str();
        let inputs =
            Inputs { project_root, resolved_values, skill_root, source_sha256: &source_sha256 };
        let mut changed = relocate::hash_files(&rendered, draft_folder.as_str());
        let outputs = hash_outputs(&rendered, &changed);
        let identity = serde_json::to_vec(&(&inputs, &outputs)).map_err(unserializable)?;
        let generation_hash = sha256(&identity)[..GENERATION_DIGITS].to_owned();

        let folder = join_slash(&parent, &generation_hash);
        // The zeros may only be replaced if each stands for the hash, and nothing depended on them.
        let can_relocate = draft.record.snapshot_copies == Some(relocate::count_paths(&changed))
            && draft.record.edits.is_empty()
            && memchr::memmem::find(&identity, zeros.as_bytes()).is_none();
        if can_relocate {
            relocate::relocate(&mut rendered, &mut changed, folder.as_str());
        } else if draft.record.used_snapshot {
            rendered.files.clear();
            rendered = renderer.render(values, folder.as_str())?;
            changed = relocate::hash_files(&rendered, draft_folder.as_str());
        }
        let outputs = hash_outputs(&rendered, &changed);
        let mut manifest = serde_json::to_vec_pretty(&Manifest {
            generation_hash: &generation_hash,
            inputs: &inputs,
            outputs,
            project_root,
            project_slug,
            root_hash,
            schema_version: 1,
            skill: skill.name(),
            snapshot_root: folder.as_str(),
        })
        .map_err(unserializable)?;
        manifest.push(b'\n');
        Ok(Self { generation_hash, folder, rendered, manifest })
    }

    /// Every file of the snapshot. The manifest comes last, so a folder that has one was finished.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.rendered.files().chain([(MANIFEST, self.manifest.as_slice())])
    }
}

/// The folder that a snapshot of this skill would have in `store`, with zeros for its hash.
pub fn draft_folder(store: &Utf8Path, project_root: &str, skill: &str) -> Utf8PathBuf {
    let (project_slug, root_hash) = project_names(project_root);
    let zeros = "0".repeat(GENERATION_DIGITS);
    join_slash(store, &format!("{skill}/{project_slug}-{root_hash}/{zeros}"))
}

/// The slug and the hash that tell a project from others in a shared store.
fn project_names(project_root: &str) -> (String, String) {
    let slug = slug(Utf8Path::new(project_root).file_name().unwrap_or_default());
    (slug, sha256(project_root.as_bytes())[..ROOT_DIGITS].to_owned())
}

fn unserializable(error: serde_json::Error) -> Diagnostic {
    Diagnostic::new(Code::Io, format!("cannot write the manifest: {error}"))
}

fn slug(folder_name: &str) -> String {
    let lower = folder_name.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-");
    slug.truncate(80);
    if slug.is_empty() { "project".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn slug_is_short_ascii_and_never_empty() {
        assert_eq!(slug("Mon Projet (été) 项目"), "mon-projet-t");
        assert_eq!(slug("项目"), "project");
        assert_eq!(slug(&format!("{} b", "a".repeat(79))), "a".repeat(79));
    }
}
