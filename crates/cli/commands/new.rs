//! `new`: a rendered skill to start from.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use render_skill_core::diagnostic::Code;
use render_skill_core::files;
use render_skill_core::value;
use render_skill_core::{Diagnostic, Project, Result};
use render_skill_report::{shell_word, visible};

use crate::args::ProjectArg;
use crate::output::{self, Status};
use crate::scaffold::{self, Scaffold};

#[derive(clap::Args)]
pub struct Args {
    /// The skill's folder, such as .agents/skills/my-skill; its last part is the skill's name
    path: PathBuf,

    /// Write an agent: a persona whose menu starts the steps
    #[arg(long)]
    agent: bool,

    /// The names of the steps, in order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "plan,build,review")]
    steps: Vec<String>,

    #[command(flatten)]
    project: ProjectArg,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let (here, folder) = (files::working_directory()?, files::resolve_future(&self.path)?);
        let scaffold =
            Scaffold::new(folder.file_name().unwrap_or_default(), &self.steps, self.agent)?;
        let shown = |path: &Utf8Path| {
            visible(if path == here { "." } else { files::relative(path, &here) })
        };
        let is_free = folder
            .read_dir()
            .map_or(folder.symlink_metadata().is_err(), |mut entries| entries.next().is_none());
        if !is_free {
            return Err(Diagnostic::new(
                Code::Usage,
                format!("`{}` already exists", shown(&folder)),
            )
            .with_help("nothing is overwritten: choose another name, or move it away"));
        }
        let root = self.project_root(&folder, &here)?;

        let mut report = format!("Created {}:\n", shown(&folder));
        for (name, text) in scaffold.files() {
            create(&files::join_slash(&folder, &name), &text)?;
            report += &format!("  {name}\n");
        }
        let config = files::join_slash(&root, "_bmad/config.toml");
        if config.symlink_metadata().is_err() {
            create(&config, scaffold::CONFIG)?;
            report += &format!("Also created {}, since a render needs one.\n", shown(&config));
        } else if let Ok(values) = Project::open(&root)?.config()
            && value::get(values.merged(), &["core", "output_folder"]).is_none()
        {
            report += &format!(
                "Before it renders, set `output_folder` under [core] in {}.\n",
                shown(&config)
            );
        }
        let skill = shell_word(&shown(&folder));
        let elsewhere = if here.starts_with(&root) {
            String::new()
        } else {
            format!(" -p {}", shell_word(&shown(&root)))
        };
        report += &format!(
            "\nEdit the description and the steps, then try it:\n  render-skill --skill {skill}{elsewhere}\n  render-skill lint {skill}\n"
        );
        output::print(report)?;
        Ok(Status::Fine)
    }

    /// The project that the skill belongs to, or the folder that is to become one.
    fn project_root(&self, folder: &Utf8Path, here: &Utf8Path) -> Result<Utf8PathBuf> {
        if self.project.project_root.is_some() {
            return Ok(self.project.open()?.root().to_owned());
        }
        let existing = folder.ancestors().find(|folder| folder.is_dir()).unwrap_or(here);
        if let Ok(project) = Project::find(existing).or_else(|_| Project::find(here)) {
            return Ok(project.root().to_owned());
        }
        let parent = folder.parent().unwrap_or(here);
        let tool = parent.parent().filter(|tool| {
            parent.ends_with("skills") && tool.file_name().is_some_and(|name| name.starts_with('.'))
        });
        Ok(match tool.and_then(Utf8Path::parent) {
            Some(root) => root,
            None if parent.starts_with(here) => here,
            None => parent,
        }
        .to_owned())
    }
}

/// Writes a file that must not exist yet.
fn create(path: &Utf8Path, text: &str) -> Result<()> {
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        File::create_new(path)?.write_all(text.as_bytes())
    };
    write().map_err(|error| {
        Diagnostic::io("create", path, &error).with_help("choose a folder that you can write to")
    })
}
