//! A comparison as a pull-request comment: a table first, folded diffs below.

use std::fmt::Write;

use render_skill_analysis::variant::DEFAULT;
use render_skill_core::source::text::{counted, shorten};
use render_skill_report::{markdown_fence, markdown_text};

use super::Comparison;

/// GitHub takes 65,536 characters in a comment; the rest is room for the closing lines.
const BUDGET: usize = 64_000;
/// The table may take this much, so that some diffs always fit.
const TABLE_BUDGET: usize = BUDGET / 2;
const LONGEST_CELL: usize = 300;
/// A diff that is cut shorter than this is not worth unfolding.
const SHORTEST_DIFF: usize = 1_000;

impl Comparison {
    /// The comment. With `stat`, only the table.
    pub fn to_markdown(&self, stat: bool) -> String {
        let mut text = format!("### What agents are told\n\n{}\n", cell(&self.summary()));
        for note in self.notes.iter().take(5) {
            let _ = write!(text, "\n> {}\n", markdown_text(&shorten(note, 1_000)));
        }
        if !self.differs() {
            return text;
        }
        text.push_str("\n| Skill | What | Change | On |\n| --- | --- | --- | --- |\n");
        let mut rows = self.rows().peekable();
        while let Some(row) = rows.next_if(|row| text.len() + row.len() <= TABLE_BUDGET) {
            text.push_str(&row);
        }
        let rows_left_out = rows.count();
        if rows_left_out > 0 {
            let _ =
                writeln!(text, "\n{} cut to fit a comment.", counted(rows_left_out, "more row"));
        }
        if !stat {
            self.write_diffs(&mut text);
        }
        text
    }

    /// Skills and routes as a whole, then values, then files.
    fn rows(&self) -> impl Iterator<Item = String> {
        let events = self.skills.iter().flat_map(|skill| {
            skill.events.iter().map(|e| {
                row(&skill.name, "", &skill.describe(&e.change), skill.scope(&e.applies_to))
            })
        });
        let values = self
            .value_lines()
            .into_iter()
            .map(|line| row(&line.subject(), line.key, &line.change, line.scope));
        let files = self.skills.iter().flat_map(|skill| {
            skill.files.iter().map(|f| {
                row(&skill.name, &f.change.name, &f.change.stat(), skill.scope(&f.applies_to))
            })
        });
        events.chain(values).chain(files)
    }

    /// Short diffs are served first, so that one huge file does not crowd out the others.
    fn write_diffs(&self, text: &mut String) {
        let mut folds = Vec::new();
        for skill in &self.skills {
            for file in skill.files.iter().filter(|file| file.change.counts() != (0, 0)) {
                let title = format!(
                    "{}/{}: {}{}",
                    skill.name,
                    file.change.name,
                    file.change.stat(),
                    skill.aside(file)
                );
                folds.push((cell(&title), file.change.unified(false)));
            }
        }
        let mut by_size: Vec<usize> = (0..folds.len()).collect();
        by_size.sort_by_key(|at| folds[*at].1.len());
        let mut shown = vec![None; folds.len()];
        let (mut room, mut cut) = (BUDGET.saturating_sub(text.len()), 0);
        for at in by_size {
            let (title, diff) = &folds[at];
            let mut length = diff.len();
            let mut fitted = fold(title, diff);
            while fitted.len() > room && length >= SHORTEST_DIFF {
                length = diff.floor_char_boundary(length.min(room) * 9 / 10);
                fitted = fold(title, &format!("{}\n… cut", &diff[..length]));
            }
            cut += usize::from(length < diff.len() || fitted.len() > room);
            if fitted.len() <= room {
                room -= fitted.len();
                shown[at] = Some(fitted);
            }
        }
        text.extend(shown.into_iter().flatten());
        if cut > 0 {
            let _ = writeln!(
                text,
                "\n{} cut to fit a comment. `--format text` shows all.",
                counted(cut, "diff")
            );
        }
    }
}

fn fold(title: &str, diff: &str) -> String {
    format!(
        "\n<details><summary>{title}</summary>\n\n{}\n</details>\n",
        markdown_fence("diff", diff)
    )
}

fn row(skill: &str, what: &str, change: &str, scope: Option<String>) -> String {
    let scope = scope.unwrap_or_else(|| DEFAULT.to_owned());
    format!("| {} | {} | {} | {} |\n", cell(skill), cell(what), cell(change), cell(&scope))
}

fn cell(text: &str) -> String {
    markdown_text(&shorten(text, LONGEST_CELL))
}
