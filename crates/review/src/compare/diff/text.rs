//! A comparison as a unified diff for people.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use render_skill_core::source::text::one_line;
use render_skill_report::{BOLD, table, visible};
use similar::ChangeTag;

use super::lines::{FileChange, Line};
use super::{Comparison, Shared, SkillChange};

impl Comparison {
    /// The text, in ANSI styles. With `stat`, a line for each file in place of its diff.
    pub fn to_text(&self, stat: bool) -> String {
        let mut text = String::new();
        for skill in &self.skills {
            let name = visible(&skill.name);
            for event in &skill.events {
                let line = format!("{}{}", skill.describe(&event.change), skill.aside(event));
                let _ = writeln!(text, "{BOLD}{name}{BOLD:#}: {}", visible(&line));
            }
        }
        for line in self.value_lines() {
            let _ = writeln!(
                text,
                "{BOLD}{}{BOLD:#}: {}",
                visible(&line.subject()),
                visible(&line.sentence())
            );
        }
        if !text.is_empty() {
            text.push('\n');
        }
        let files = || {
            self.skills.iter().flat_map(|skill| skill.files.iter().map(move |file| (skill, file)))
        };
        if stat && files().next().is_some() {
            let row = |(skill, file): (&SkillChange, &Shared<FileChange>)| {
                let mut row =
                    vec![format!("{}/{}", skill.name, file.change.name), file.change.stat()];
                row.extend(skill.scope(&file.applies_to));
                row
            };
            let rows: Vec<Vec<String>> = files().map(row).collect();
            let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
            text.push_str(&table(&["FILE", "LINES", "ON"][..columns], rows.into_iter()));
            text.push('\n');
        } else {
            files().for_each(|(skill, file)| self.write_file(&mut text, skill, file));
        }
        for note in &self.notes {
            let _ = writeln!(text, "Note: {}", visible(&one_line(note)));
        }
        text + &visible(&self.summary()) + "\n"
    }

    fn write_file(&self, text: &mut String, skill: &SkillChange, file: &Shared<FileChange>) {
        let path = visible(&format!("{}/{}", skill.name, file.change.name));
        let kind = if file.change.hunks.is_some() { "" } else { "binary file " };
        let status = file.change.status.name();
        let _ =
            writeln!(text, "{BOLD}{status} {kind}{path}{}{BOLD:#}", visible(&skill.aside(file)));
        if file.change.hunks.as_ref().is_some_and(|hunks| !hunks.is_empty()) {
            for (marks, label) in ["---", "+++"].into_iter().zip(&self.labels) {
                let _ = writeln!(text, "{BOLD}{marks} {path} ({}){BOLD:#}", visible(label));
            }
        }
        text.push_str(&file.change.unified(true));
        text.push('\n');
    }
}

impl FileChange {
    /// The hunks, with control characters made visible, and in ANSI styles if `styled`.
    pub(super) fn unified(&self, styled: bool) -> String {
        let colour = |colour: AnsiColor| if styled { colour.on_default() } else { Style::new() };
        let mut text = String::new();
        for hunk in self.hunks.iter().flatten() {
            let style = colour(AnsiColor::Cyan);
            let _ =
                writeln!(text, "{style}@@ -{} +{} @@{style:#}", range(&hunk.old), range(&hunk.new));
            for line in &hunk.lines {
                let (sign, style) = match line.tag {
                    ChangeTag::Delete => ('-', colour(AnsiColor::Red)),
                    ChangeTag::Insert => ('+', colour(AnsiColor::Green)),
                    ChangeTag::Equal => (context_sign(line), Style::new()),
                };
                let _ = write!(text, "{style}{sign}");
                if styled
                    && line.parts.iter().any(|(is_marked, _)| *is_marked)
                    && !whole(line).contains("##[")
                {
                    for (is_marked, part) in &line.parts {
                        let (marked, part) = (style.invert(), visible(part));
                        let _ = if *is_marked {
                            write!(text, "{marked}{part}{marked:#}{style}")
                        } else {
                            write!(text, "{part}")
                        };
                    }
                } else {
                    text.push_str(&visible(&whole(line)));
                }
                let _ = writeln!(text, "{style:#}");
                if line.lacks_newline {
                    text.push_str("\\ No newline at end of file\n");
                }
            }
        }
        text
    }
}

fn whole(line: &Line) -> String {
    line.parts.iter().map(|(_, part)| part.as_str()).collect()
}

/// GitHub's runner obeys a logged line that starts with `::`, even after spaces.
fn context_sign(line: &Line) -> char {
    if whole(line).trim_start().starts_with("::") { '·' } else { ' ' }
}

fn range(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        length => format!("{},{length}", lines.start + 1),
    }
}
