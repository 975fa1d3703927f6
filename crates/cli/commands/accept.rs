//! `accept`: records the shipped text beneath the team's changes, or merges an update into them.

use render_skill_core::Result;
use render_skill_core::files::layout::BASELINE;
use render_skill_core::source::text::counted;
use render_skill_install::accept::{Accepted, Request, accept};
use render_skill_install::{Mode, plan_and_write};

use crate::args::ManySkills;
use crate::output::{self, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Take the shipped text from this git revision, if you have already updated
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// Merge what an update changed into your text; exit 1 on a conflict
    #[arg(long)]
    merge: bool,

    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    which: ManySkills,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let ManySkills { skills, lookup } = &self.which;
        let project = lookup.project.open()?;
        let request = Request {
            named: skills,
            roots: &lookup.roots,
            base: self.base.as_deref(),
            merge: self.merge,
        };
        let mode = if self.dry_run { Mode::DryRun } else { Mode::Write };
        let outcome = plan_and_write(&project, mode, |plan| accept(&project, &request, plan))?;
        for conflict in &outcome.conflicts {
            output::print_styled(&format!("{}\n\n", conflict.to_snippet()))?;
        }
        output::print_lines(&self.report(&outcome))?;
        Ok(Status::findings_if(!outcome.conflicts.is_empty()))
    }

    fn report(&self, outcome: &Accepted) -> Vec<String> {
        let tense = |done, planned| if self.dry_run { planned } else { done };
        let merged =
            outcome.merged.iter().map(|what| format!("{} {what}", tense("merged", "would merge")));
        let dismissed = outcome
            .dismissed
            .iter()
            .map(|what| format!("{} {what}", tense("accepted", "would accept")));
        let mut lines: Vec<String> = merged.chain(dismissed).collect();
        let texts = counted(outcome.hidden_texts, "shipped text");
        lines.push(match outcome.baseline_changed {
            true if self.dry_run => format!("Would record {texts} in {BASELINE}."),
            true => format!("Recorded {texts} in {BASELINE}. Commit it."),
            false => format!("{BASELINE} stays as it is, with {texts}."),
        });
        if outcome.has_merged_file_edit && !self.dry_run {
            lines.push(
                "Run `render-skill apply` to write the merged edits into the skills.".to_owned(),
            );
        }
        if !outcome.conflicts.is_empty() {
            lines.push(format!(
                "Left {} for you to resolve.",
                counted(outcome.conflicts.len(), "conflict")
            ));
        }
        lines
    }
}
