//! What the patches make of one skill's installed files.

use std::collections::BTreeMap;
use std::sync::Arc;

use render_skill_analysis::rewrites::{InstalledFile, with_text};
use render_skill_core::diagnostic::Code;
use render_skill_core::edit::{Action, Edit};
use render_skill_core::files::{self, Syntax};
use render_skill_core::layers::{Reach, Stack};
use render_skill_core::patch::{self, EditOutcome, Texts};
use render_skill_core::value::{Origin, Scope};
use render_skill_core::{Diagnostic, Result};

use super::mishaps;

/// A skill's Markdown, and which of it is read in place.
pub struct SkillFiles {
    pub files: BTreeMap<String, InstalledFile>,
    pub is_rendered: bool,
}

/// What the shared edits do to a skill.
pub struct Edited {
    /// The files that then differ from the shipped ones. `None` is a removed file.
    pub contents: BTreeMap<String, Option<Vec<u8>>>,
    /// The edits that found their target, and those that are for a render to make.
    pub used: Vec<Origin>,
    /// The edits whose text is there already.
    pub repeats: Vec<Diagnostic>,
}

impl SkillFiles {
    /// Makes the edits of a stack that has no personal layer.
    pub fn edit(&self, stack: &Stack) -> Result<Edited> {
        let edits = || stack.edits().map(|(_, edit)| &**edit);
        let mut shipped = Texts::new();
        for (name, file) in &self.files {
            let Some(bytes) = file.shipped()? else { continue };
            let is_target = edits().any(|edit| self.target_of(edit) == Some(name));
            let text = decode(file, bytes);
            // Of a file that no edit is for, only the links matter.
            shipped.insert(name.clone(), if is_target { text? } else { text.unwrap_or_default() });
        }
        let mut texts = shipped.clone();
        let is_wanted = |_: &_, edit: &Edit| self.target_of(edit).is_some();
        let records = patch::edit_installed_files(&mut texts, stack, is_wanted)?;
        mishaps::broken_frontmatter(&shipped, &records).map_or(Ok(()), Err)?;
        let repeats = mishaps::repeats(&shipped, &texts, &records);

        let removed = shipped.keys().filter(|name| !texts.contains_key(*name));
        let mut contents: BTreeMap<_, _> = removed.map(|name| (name.clone(), None)).collect();
        let usual = self.files.values().next().map(|file| file.usual_line_end).unwrap_or_default();
        for (name, text) in texts.iter().filter(|(name, text)| shipped.get(*name) != Some(text)) {
            let original = self.files.get(name).map(InstalledFile::shipped).transpose()?.flatten();
            let bytes = match original {
                Some(original) => with_text(original, text),
                None => usual.convert(text.as_bytes()),
            };
            contents.insert(name.clone(), Some(bytes));
        }
        let made = records.iter().filter(|record| matches!(record.outcome, EditOutcome::Made(_)));
        let for_a_render = edits().filter(|edit| {
            self.target_of(edit).is_none()
                && edit.file().is_some_and(|name| self.would_change(edit, name))
        });
        let used = made.map(|record| &*record.edit).chain(for_a_render);
        Ok(Edited { contents, used: used.map(|edit| edit.origin.clone()).collect(), repeats })
    }

    /// A fault for each personal edit that is meant for a file which is read in place.
    pub fn personal_edits(&self, stack: &Stack) -> Vec<Diagnostic> {
        let personal = stack.edits().filter(|(layer, _)| layer.scope() == Scope::Personal);
        let fault = |edit: &Edit, name: &str| {
            let message = format!(
                "a personal patch cannot edit {name}: the file is not rendered, so it is shared"
            );
            Diagnostic::new(Code::PersonalEdit, message)
                .at(edit.origin.place())
                .with_help("move the edit to one of the team's patches, or set a value instead")
        };
        let faults = personal.filter_map(|(layer, edit)| {
            let name = self.target_of(edit)?;
            let is_meant = layer.reach() == Some(Reach::Named) || self.would_change(edit, name);
            is_meant.then(|| fault(edit, name))
        });
        faults.collect()
    }

    /// The file that an edit is for, if the agent reads that in place.
    fn target_of<'a>(&self, edit: &'a Edit) -> Option<&'a str> {
        edit.file().filter(|name| !(self.is_rendered && patch::is_rendered_file(name)))
    }

    fn would_change(&self, edit: &Edit, name: &str) -> bool {
        self.files.contains_key(name) || matches!(edit.action, Action::Create(_))
    }
}

/// An edit's UTF-8 cannot go into a file of another encoding.
fn decode(file: &InstalledFile, bytes: &[u8]) -> Result<Arc<str>> {
    let document = files::decode(&file.name, Some(file.path.clone()), bytes, Syntax::Markdown)?;
    match std::str::from_utf8(bytes) {
        Ok(_) => Ok(document.text.clone()),
        Err(_) => Err(Diagnostic::new(Code::Encoding, format!("{} is UTF-16", file.name))
            .with_help("save the file as UTF-8")),
    }
}
