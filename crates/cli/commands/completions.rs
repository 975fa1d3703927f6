//! Shell completions and the manual page, both made from the argument definitions.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use render_skill_core::{Diagnostic, Result};

use super::{Cli, help};
use crate::output::{self, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load it
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "render-skill", &mut script);
        output::print(script)?;
        Ok(Status::Fine)
    }
}

/// One page for everything, since nothing installs a page for each command.
pub fn man_page() -> Result<Status> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    let sections = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    sections
        .iter()
        .try_for_each(|section| section(&man, &mut page))
        .and_then(|()| describe_examples(&command, &mut page))
        .and_then(|()| describe_commands(&command, &mut page))
        .map_err(|error| Diagnostic::io("write", "the manual page", &error))?;
    output::print(page)?;
    Ok(Status::Fine)
}

fn describe_commands(parent: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    for command in parent.get_subcommands() {
        if command.has_subcommands() {
            describe_commands(command, page)?;
            continue;
        }
        let (man, mut sections) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        describe_examples(command, &mut sections)?;
        let title = command.get_bin_name().unwrap_or(command.get_name()).to_uppercase();
        let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
        page.extend(format!(".SH \"{title}\"\n{subsections}").bytes());
    }
    Ok(())
}

fn describe_examples(command: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let words: Vec<&str> = command.get_bin_name().unwrap_or_default().split(' ').skip(1).collect();
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in help::examples(&words) {
        roff.text([roman(example)]);
    }
    roff.control("fi", []).to_writer(page)
}
