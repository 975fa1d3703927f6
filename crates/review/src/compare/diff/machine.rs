//! A comparison for programs: JSON, and GitHub Actions annotations.

use render_skill_core::source::text::shorten;
use render_skill_report::{Severity, annotation};
use serde_json::{Value as Json, json};

use super::{Comparison, Event, SkillChange};

impl Comparison {
    /// With `stat`, files have no `diff`.
    pub fn to_json(&self, stat: bool) -> Json {
        json!({
            "old": self.labels[0],
            "new": self.labels[1],
            "differs": self.differs(),
            "skills": self.skills.iter().map(|skill| skill.to_json(stat)).collect::<Json>(),
            "notes": self.notes,
        })
    }

    /// An annotation for each change. With `stat`, they hold no diff.
    pub fn to_annotations(&self, stat: bool, severity: Severity) -> String {
        const LONGEST_DIFF: usize = 4_000;
        let lines = self.value_lines().into_iter();
        let mut text: String = lines
            .map(|line| annotation(severity, &line.subject(), None, &line.sentence()))
            .collect();
        for skill in &self.skills {
            for event in &skill.events {
                let is_halt = matches!(event.change, Event::StartsHalting(_));
                let message = skill.describe(&event.change) + &skill.aside(event);
                let severity = if is_halt { severity.min(Severity::Warning) } else { severity };
                text.push_str(&annotation(severity, &skill.name, None, &message));
            }
            for file in &skill.files {
                let title = format!("{}/{}", skill.name, file.change.name);
                let mut message = format!("{title}: {}{}", file.change.stat(), skill.aside(file));
                if !stat {
                    message = format!(
                        "{message}\n{}",
                        shorten(&file.change.unified(false), LONGEST_DIFF)
                    );
                }
                text.push_str(&annotation(severity, &title, None, message.trim_end()));
            }
        }
        text.extend(
            self.notes.iter().map(|note| annotation(Severity::Note, "render-skill", None, note)),
        );
        text
    }
}

impl SkillChange {
    fn to_json(&self, stat: bool) -> Json {
        let events = self.events.iter().map(|event| {
            let (kind, reason) = match &event.change {
                Event::Added => ("added", None),
                Event::Removed => ("removed", None),
                Event::StartsHalting(reason) => ("starts-halting", Some(reason)),
                Event::StopsHalting(reason) => ("stops-halting", Some(reason)),
                Event::HaltsDifferently(reason) => ("halts-differently", Some(reason)),
            };
            json!({ "event": kind, "reason": reason, "applies_to": event.applies_to })
        });
        let values = self.values.iter().map(|value| {
            let change = &value.change;
            json!({ "key": change.key, "old": change.old, "new": change.new, "applies_to": value.applies_to })
        });
        let files = self.files.iter().map(|file| {
            let (added, removed) = file.change.counts();
            let mut object = json!({
                "file": file.change.name,
                "status": file.change.status.name(),
                "binary": file.change.hunks.is_none(),
                "added": added,
                "removed": removed,
                "applies_to": file.applies_to,
            });
            if !stat {
                object["diff"] = file.change.unified(false).into();
            }
            object
        });
        json!({
            "name": self.name,
            "status": self.status.name(),
            "events": events.collect::<Json>(),
            "values": values.collect::<Json>(),
            "files": files.collect::<Json>(),
        })
    }
}
