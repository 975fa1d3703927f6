//! `explain`: where each value comes from.

use std::path::PathBuf;

use render_skill_analysis::installed::{self, InstalledSkill};
use render_skill_core::diagnostic::Code;
use render_skill_core::value::KeyPath;
use render_skill_core::{Diagnostic, Result};
use render_skill_review::explain;

use crate::args::{Lookup, NoUser, OneRun, TextOrJson};
use crate::output::{self, Status};

#[derive(clap::Args)]
pub struct Args {
    /// One key or table, such as workflow.route or config.output_folder [default: all of the skill's]
    key: Option<String>,

    /// The skill: its folder, or its name. A config key needs none
    #[arg(short, long)]
    skill: Option<PathBuf>,

    #[command(flatten)]
    one_run: OneRun,

    #[command(flatten)]
    no_user: NoUser,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,

    #[command(flatten)]
    lookup: Lookup,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let project = self.no_user.open(&self.lookup)?;
        let path = self.key.as_deref().map(KeyPath::dotted).unwrap_or_default();
        let explanations = match (path.split_first(), &self.skill) {
            (Some((table, keys)), _) if table == "config" => {
                let subjects =
                    installed::select(&project, self.skill.as_slice(), &self.lookup.roots)?;
                explain::config(&subjects, &project.config()?, keys)?
            }
            (_, Some(skill)) => {
                let subject = InstalledSkill::named(skill, &project, &self.lookup.roots)?;
                let values =
                    self.one_run.apply(&project, project.customization(&subject.folder)?)?;
                let config =
                    if subject.is_rendered { project.config()? } else { Default::default() };
                let (explanations, halt) = explain::customization(
                    &project,
                    &subject,
                    &config,
                    &values,
                    self.key.as_deref(),
                )?;
                halt.iter().for_each(|halt| {
                    output::tell(&format!("warning: an activation would halt: {halt}"))
                });
                explanations
            }
            (_, None) => {
                return Err(Diagnostic::new(
                    Code::Usage,
                    "there is nothing to explain without a skill",
                )
                .with_help("pass --skill, or a key that starts with `config`"));
            }
        };
        match self.format {
            TextOrJson::Text => {
                output::print_styled(&explain::to_text(&explanations, self.key.is_some()))?
            }
            TextOrJson::Json => output::print_json(&explain::to_json(&explanations))?,
        }
        Ok(Status::Fine)
    }
}
