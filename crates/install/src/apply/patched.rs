//! What patches change for a skill, and so what BMAD's Python scripts would get wrong.

use std::sync::Arc;

use render_skill_analysis::launcher::Action;
use render_skill_core::layers::Stack;
use render_skill_core::value::KeyPath;
use render_skill_core::{Project, SkillFolder};

use super::survey::Survey;

/// The keys that patches set or edit.
pub struct PatchedKeys {
    values: Vec<KeyPath>,
    config: Vec<KeyPath>,
    has_edited_files: bool,
}

impl PatchedKeys {
    /// What does not load has none: that is a fault of its own.
    pub fn of(project: &Project, skill: &SkillFolder, survey: &Survey) -> Self {
        let keys = |stack: &Stack| {
            let is_patch = |position: usize| {
                let document = stack.layers()[position].document();
                let mut files = project.patches().into_iter().flat_map(|patches| patches.files());
                files.any(|file| Arc::ptr_eq(file.document(), document))
            };
            let changes = stack.changes().unwrap_or_default().into_iter();
            changes.filter(|change| is_patch(change.layer)).map(|change| change.key).collect()
        };
        Self {
            values: project.customization(skill).map(|v| keys(v.stack())).unwrap_or_default(),
            config: project.config().map(|config| keys(config.stack())).unwrap_or_default(),
            has_edited_files: survey.used.iter().any(|(edited, _)| edited == skill),
        }
    }

    /// Whether the skill is patched, or the script for `action` would read patched config.
    pub fn is_ignored_by(&self, action: Action) -> bool {
        self.has_edited_files
            || !self.values.is_empty()
            || action != Action::Resolve && !self.config.is_empty()
    }

    /// A patched key that a resolver's answer for `asked` would hold.
    pub fn within(&self, resolver: Action, asked: &KeyPath) -> Option<&KeyPath> {
        let keys = if resolver == Action::ResolveConfig { &self.config } else { &self.values };
        keys.iter().find(|key| key.starts_with(asked) || asked.starts_with(key))
    }
}
