//! Line diffs of files, split up so that each run of changed lines is shown once.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use similar::{ChangeTag, DiffOp, DiffTag, TextDiff};

use super::{Shared, Status};
use crate::compare::view::{View, as_text};

const CONTEXT: usize = 3;
/// Past this, a diff is still right but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct FileChange {
    pub name: String,
    pub status: Status,
    /// `None` for a binary file.
    pub hunks: Option<Vec<Hunk>>,
}

pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub tag: ChangeTag,
    /// The text without its line end, in parts; `true` marks the words that changed.
    pub parts: Vec<(bool, String)>,
    pub lacks_newline: bool,
}

impl FileChange {
    /// The lines added and removed.
    pub fn counts(&self) -> (usize, usize) {
        let lines = || self.hunks.iter().flatten().flat_map(|hunk| &hunk.lines);
        let count = |tag| lines().filter(|line| line.tag == tag).count();
        (count(ChangeTag::Insert), count(ChangeTag::Delete))
    }
}

type Contents<'a> = [Option<&'a [u8]>; 2];
type Diff<'a> = TextDiff<'a, 'a, str>;

/// The changes in every file of these variants, each given with its old and new view.
pub fn changes(variants: &[(&String, &View, &View)]) -> Vec<Shared<FileChange>> {
    let names: BTreeSet<&String> = variants
        .iter()
        .flat_map(|(_, old, new)| old.files.keys().chain(new.files.keys()))
        .collect();
    let mut changes = Vec::new();
    for name in names {
        let mut pairs: IndexMap<Contents<'_>, BTreeSet<usize>> = IndexMap::new();
        for (position, (_, old, new)) in variants.iter().enumerate() {
            let contents = [old, new].map(|view| view.files.get(name).map(Vec::as_slice));
            if contents[0] != contents[1] {
                pairs.entry(contents).or_default().insert(position);
            }
        }
        changes.extend(file_changes(name, &pairs).into_iter().map(|(change, positions)| Shared {
            change,
            applies_to:
                positions.into_iter().map(|position| variants[position].0.clone()).collect(),
        }));
    }
    changes
}

fn file_changes(
    name: &str,
    pairs: &IndexMap<Contents<'_>, BTreeSet<usize>>,
) -> Vec<(FileChange, BTreeSet<usize>)> {
    let mut changes = Vec::new();
    let mut diffs: Vec<(Status, Diff<'_>)> = Vec::new();
    // Each run of changed lines, with the diff and the step that first had it, and who shares it.
    let mut runs = IndexMap::new();
    for (contents, positions) in pairs {
        let status = Status::between(contents[0], contents[1]);
        let whole =
            |hunks| (FileChange { name: name.to_owned(), status, hunks }, positions.clone());
        let [Some(old), Some(new)] = contents.map(|bytes| as_text(bytes.unwrap_or_default()))
        else {
            changes.push(whole(None));
            continue;
        };
        if old == new {
            changes.push(whole(Some(Vec::new())));
            continue;
        }
        let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
        let mut repeats = HashMap::new();
        for (step, op) in diff.ops().iter().enumerate().filter(|(_, op)| op.tag() != DiffTag::Equal)
        {
            let removed: String = op.old_range().filter_map(|line| diff.old_slice(line)).collect();
            let added: String = op.new_range().filter_map(|line| diff.new_slice(line)).collect();
            let nth = *repeats
                .entry((removed.clone(), added.clone()))
                .and_modify(|n| *n += 1)
                .or_insert(0_usize);
            let run = runs.entry((status, removed, added, nth)).or_insert((
                diffs.len(),
                step,
                BTreeSet::new(),
            ));
            run.2.extend(positions);
        }
        diffs.push((status, diff));
    }
    let mut groups: IndexMap<(usize, BTreeSet<usize>), Vec<usize>> = IndexMap::new();
    for (diff, step, positions) in runs.into_values() {
        groups.entry((diff, positions)).or_default().push(step);
    }
    for ((diff, positions), steps) in groups {
        let (status, diff) = &diffs[diff];
        changes.push((
            FileChange { name: name.to_owned(), status: *status, hunks: Some(hunks(diff, &steps)) },
            positions,
        ));
    }
    changes
}

/// Hunks for some steps of a diff. Their context stops at the steps left out.
fn hunks(diff: &Diff<'_>, steps: &[usize]) -> Vec<Hunk> {
    let ops = diff.ops();
    let equal_length = |step: Option<usize>| match step.and_then(|step| ops.get(step)) {
        Some(DiffOp::Equal { len, .. }) => *len,
        _ => 0,
    };
    let are_close = |a: &usize, b: &usize| {
        b - a == 1 || (b - a == 2 && (1..=2 * CONTEXT).contains(&equal_length(Some(a + 1))))
    };
    let deadline = Some(Instant::now() + PATIENCE);
    let hunk = |steps: &[usize]| {
        let (first, last) = (steps[0], steps[steps.len() - 1]);
        let before = equal_length(first.checked_sub(1)).min(CONTEXT);
        let after = equal_length(Some(last + 1)).min(CONTEXT);
        let old = ops[first].old_range().start - before..ops[last].old_range().end + after;
        let new = ops[first].new_range().start - before..ops[last].new_range().end + after;
        let leading = DiffOp::Equal { old_index: old.start, new_index: new.start, len: before };
        let trailing =
            DiffOp::Equal { old_index: old.end - after, new_index: new.end - after, len: after };
        let mut lines = Vec::new();
        for op in [leading].iter().chain(&ops[first..=last]).chain([&trailing]) {
            lines.extend(diff.iter_inline_changes_deadline(op, deadline).map(|change| {
                Line {
                    tag: change.tag(),
                    lacks_newline: change.missing_newline(),
                    parts: change
                        .iter_strings_lossy()
                        .map(|(marked, text)| (marked, text.replace('\n', "")))
                        .collect(),
                }
            }));
        }
        Hunk { old, new, lines }
    };
    steps.chunk_by(are_close).map(hunk).collect()
}
