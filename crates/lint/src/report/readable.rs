//! Reports for people: text and Markdown.

use std::fmt::Write;

use render_skill_core::source::text::counted;
use render_skill_report::{markdown_code, markdown_text, snippet};

use super::{Report, SkillReport, tally, verdict};
use crate::Profile;

impl Report {
    /// Each finding with its source line, then a summary, in ANSI styles.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        let findings = self.skills.iter().flat_map(|skill| &skill.findings);
        for finding in findings.clone() {
            let message = format!("{} ({})", finding.fault.message(), finding.severity.name());
            let fault = finding.fault.clone().reworded(message).named_from(&self.here);
            let _ = writeln!(
                text,
                "{}\n",
                snippet(finding.severity.level(), Some(finding.rule.id()), &fault)
            );
        }
        // Otherwise a rule that was asked for would seem to have passed.
        for profile in [Profile::Bmad, Profile::Procedure] {
            let asked_for = self.asked_for.iter().filter(|rule| rule.profile() == profile);
            let idle = asked_for
                .filter(|rule| self.skills.iter().all(|skill| !skill.rules.contains(rule)));
            let idle: Vec<&str> = idle.map(|rule| rule.id()).collect();
            if !idle.is_empty() {
                let _ = writeln!(
                    text,
                    "Not run without --profile {}: {}.",
                    profile.name(),
                    idle.join(", ")
                );
            }
        }
        let _ = writeln!(
            text,
            "Linted {}: {}.",
            counted(self.skills.len(), "skill"),
            verdict(findings)
        );
        text
    }

    pub fn to_markdown(&self) -> String {
        self.skills.iter().map(SkillReport::to_markdown).collect::<Vec<_>>().join("\n")
    }
}

impl SkillReport {
    fn to_markdown(&self) -> String {
        let mut text = format!(
            "# Lint report: {}\n\nFolder: {}\n\n",
            markdown_text(&self.name),
            markdown_code(&self.path)
        );
        text += "## Summary\n\n| Severity | Count |\n| --- | --- |\n";
        for (severity, count) in tally(self.findings.iter()) {
            let _ = writeln!(text, "| {} | {count} |", severity.name().to_uppercase());
        }
        text +=
            if self.findings.is_empty() { "\n## Findings\n\nNone.\n" } else { "\n## Findings\n" };
        let mut passed = Vec::new();
        for rule in &self.rules {
            let mut findings =
                self.findings.iter().filter(|finding| finding.rule == *rule).peekable();
            if findings.peek().is_none() {
                passed.push(rule.id());
                continue;
            }
            let _ = writeln!(text, "\n### {}: {}", rule.id(), rule.title());
            for finding in findings {
                let _ =
                    writeln!(text, "\n- **Severity:** {}", finding.severity.name().to_uppercase());
                let _ = writeln!(text, "- **File:** {}", markdown_code(finding.file()));
                text.extend(finding.line().map(|line| format!("- **Line:** {line}\n")));
                let _ =
                    writeln!(text, "- **Detail:** {}", with_code_spans(finding.fault.message()));
                let _ = writeln!(text, "- **Fix:** {}", with_code_spans(finding.fix()));
            }
        }
        let passed = if passed.is_empty() { "None.".to_owned() } else { passed.join(", ") };
        format!("{text}\n## Passed rules\n\n{passed}\n")
    }
}

/// A message whose backticks still mark code, and in which nothing else is markup.
fn with_code_spans(message: &str) -> String {
    let parts: Vec<&str> = message.split('`').collect();
    // Backticks in the user's own text leave no way to tell code from the rest.
    if parts.len().is_multiple_of(2) || message.contains("``") {
        return markdown_text(message);
    }
    let piece = |(position, part): (usize, &&str)| match position % 2 {
        1 => markdown_code(part),
        _ if part.trim().is_empty() => " ".repeat(part.len().min(1)),
        _ => markdown_text(part),
    };
    parts.iter().enumerate().map(piece).collect()
}
