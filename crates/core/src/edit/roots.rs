//! The absolute folders in a rendered text, which an edit knows only by their placeholders.

use std::cell::LazyCell;
use std::ops::Range;

use super::budget::Budget;
use super::find::{matches, replace_root, whole_paths};
use crate::diagnostic::Result;
use crate::files::layout::{PROJECT_ROOT, SKILL_ROOT};

/// What a text has for each folder.
#[derive(Clone, Copy)]
pub struct Roots<'a> {
    /// What `{skill-root}` in an edit stands for.
    pub snapshot: &'a str,
    pub installed: &'a str,
    pub project: &'a str,
}

impl Roots<'_> {
    /// Those of a value, or of a file that is not rendered.
    pub const AS_TYPED: Self =
        Self { snapshot: SKILL_ROOT, installed: SKILL_ROOT, project: PROJECT_ROOT };

    pub fn is_rendered(&self) -> bool {
        self.snapshot != SKILL_ROOT
    }

    /// Every place where an edit's `wanted` stands in `text`. None starts or ends inside a root:
    /// a word must not match because the checkout's path happens to have it.
    pub fn places(
        &self,
        text: &str,
        wanted: &str,
        budget: &mut Budget,
    ) -> Result<Vec<Range<usize>>> {
        if !self.is_rendered() {
            return matches(text, wanted, budget);
        }
        budget.charge(wanted.matches(SKILL_ROOT).count() * self.snapshot.len())?;
        let wanted = wanted.replace(SKILL_ROOT, self.snapshot);
        let mut places = matches(text, &wanted, budget)?;
        // Prose keeps `{project-root}`, but a config value has it filled in.
        if wanted.contains(PROJECT_ROOT) && self.project != PROJECT_ROOT {
            budget.charge(wanted.matches(PROJECT_ROOT).count() * self.project.len())?;
            places.extend(matches(text, &wanted.replace(PROJECT_ROOT, self.project), budget)?);
            places.sort_by_key(|place| place.start);
        }
        for root in [self.snapshot, self.installed, self.project] {
            let paths = LazyCell::new(|| Vec::from_iter(whole_paths(text, root)));
            let is_inside = |offset: usize| {
                // Few edges have a root's bytes on both sides, and only those need the search.
                let around = text.as_bytes().get(offset.saturating_sub(1)..=offset);
                if !root.as_bytes().windows(2).any(|pair| Some(pair) == around) {
                    return false;
                }
                let next = paths.partition_point(|path| path.end <= offset);
                paths.get(next).is_some_and(|path| path.start < offset)
            };
            places.retain(|place| !is_inside(place.start) && !is_inside(place.end));
        }
        Ok(places)
    }

    /// A text as an edit would quote it.
    pub fn as_quoted(&self, text: &str) -> String {
        let linked = replace_root(text, self.snapshot, SKILL_ROOT);
        replace_root(&linked, self.project, PROJECT_ROOT)
    }
}
