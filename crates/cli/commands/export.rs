//! `export`: portable snapshots to commit, and the check that they are current.

use std::path::{Path, PathBuf};

use camino::Utf8Path;
use render_skill_analysis::installed;
use render_skill_core::diagnostic::Code;
use render_skill_core::files;
use render_skill_core::source::text::{counted, one_line};
use render_skill_core::{Diagnostic, Result};
use render_skill_report::{Severity, shell_word};
use render_skill_review::compare::diff::Comparison;
use render_skill_review::compare::export::Export;

use crate::args::{DiffFormat, ManySkills, WithUser};
use crate::output::{self, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The export's folder: new, empty, or an earlier export
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Export every route, not only the default and the named cases
    #[arg(long)]
    all_routes: bool,

    /// Write nothing; print what would change, and exit 1 if anything would
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    with_user: WithUser,

    #[command(flatten)]
    format: DiffFormat,

    #[command(flatten)]
    which: ManySkills,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let ManySkills { skills, lookup } = &self.which;
        let project = self.with_user.open(lookup)?;
        let out = files::resolve_future(&self.out)?;
        let subjects = installed::select(&project, skills, &lookup.roots)?;
        if let Some(inside) = subjects.iter().find(|subject| out.starts_with(subject.folder.root()))
        {
            return Err(Diagnostic::new(
                Code::Usage,
                format!("{out} is inside the skill `{}`", inside.label),
            )
            .with_help("choose another folder, or the export would become the skill's sources"));
        }
        let export = Export::render(&project, &subjects, !skills.is_empty(), self.all_routes)?;
        if self.check { self.check(&export, &out) } else { self.write(&export, &out) }
    }

    fn check(&self, export: &Export, out: &Utf8Path) -> Result<Status> {
        let mut comparison = Comparison::new(
            ["exported", "current"],
            &export.stored(out)?,
            &export.views,
            export.notes(out)?,
        );
        if comparison.differs() {
            comparison
                .notes
                .insert(0, format!("To update the export, run: {}", self.update_command()));
        }
        self.format.print(&comparison, Severity::Error)?;
        Ok(Status::findings_if(comparison.differs()))
    }

    fn write(&self, export: &Export, out: &Utf8Path) -> Result<Status> {
        // Committing a halt as if it were a baseline would hide it from every later check.
        if let Some((skill, halt)) = export.halts.first() {
            return Err(halt.clone().reworded(format!(
                "`{skill}` halts, so nothing was exported: {}",
                halt.message()
            )));
        }
        let before = self.format.is_asked_for().then(|| export.stored(out)).transpose()?;
        let written = export.write(out)?;
        let notes = export.notes(out)?;
        if let Some(before) = before {
            self.format.print(
                &Comparison::new(["exported", "current"], &before, &export.views, notes),
                Severity::Note,
            )?;
            return Ok(Status::Fine);
        }
        let notes: String =
            notes.iter().map(|note| format!("Note: {}\n", one_line(note))).collect();
        output::print(format!(
            "{notes}Exported {} to {}: {} written, {} removed.\n",
            counted(export.views.len(), "skill"),
            one_line(&self.out.to_string_lossy()),
            counted(written.changed.len(), "file"),
            written.removed.len(),
        ))?;
        Ok(Status::Fine)
    }

    /// This command without `--check`, to paste into a shell.
    fn update_command(&self) -> String {
        let ManySkills { skills, lookup } = &self.which;
        let option =
            |flag: &str, path: &Path| format!(" {flag} {}", shell_word(&path.to_string_lossy()));
        let mut command = format!("render-skill export{}", option("--out", &self.out));
        command.extend(skills.iter().map(|skill| option("--skill", skill)));
        command.extend(self.all_routes.then_some(" --all-routes"));
        command.extend(self.with_user.with_user.then_some(" --with-user"));
        command
            .extend(lookup.project.project_root.iter().map(|root| option("--project-root", root)));
        command.extend(lookup.roots.iter().map(|root| option("--root", root)));
        command
    }
}
