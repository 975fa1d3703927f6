//! Turning the draft of a snapshot into the real one without rendering it again.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use sha2::{Digest, Sha256};

use crate::render::{Content, Rendered};

/// What is known of a file that was rendered for the draft's folder.
pub struct RenderedFile {
    pub sha256: String,
    /// Where the folder's path stands in it.
    paths: Vec<usize>,
    /// The hasher just before the first of them, as the real file is the same up to there.
    head: Sha256,
}

/// Hashes the files of a draft, except for those that are their sources unchanged.
pub fn hash_files(draft: &Rendered, folder: &str) -> BTreeMap<String, RenderedFile> {
    let finder = Finder::new(folder);
    let hash = |(name, content): (&String, &Content)| {
        let Content::Rendered(text) = content else { return None };
        let paths: Vec<usize> = finder.find_iter(text.as_bytes()).collect();
        let (head, tail) = text.split_at(paths.first().copied().unwrap_or(text.len()));
        let head = Sha256::new_with_prefix(head);
        let sha256 = hex::encode(head.clone().chain_update(tail).finalize());
        Some((name.clone(), RenderedFile { sha256, paths, head }))
    };
    draft.files.iter().filter_map(hash).collect()
}

/// How often the draft's folder stands in these files.
pub fn count_paths(files: &BTreeMap<String, RenderedFile>) -> usize {
    files.values().map(|file| file.paths.len()).sum()
}

/// Puts `folder` in place of the draft's, which is as long, and brings the hashes up to date.
pub fn relocate(draft: &mut Rendered, files: &mut BTreeMap<String, RenderedFile>, folder: &str) {
    for (name, file) in files {
        if let (Some(Content::Rendered(text)), Some(&first)) =
            (draft.files.get_mut(name), file.paths.first())
        {
            file.paths.iter().for_each(|&at| text.replace_range(at..at + folder.len(), folder));
            file.sha256 = hex::encode(file.head.clone().chain_update(&text[first..]).finalize());
        }
    }
}
