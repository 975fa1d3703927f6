//! The files of a new skill.
//!
//! What is written is itself Jinja, so the blanks in `templates/` are `@name@`. Only names that
//! passed [`is_valid_name`] fill them, and those are plain text in Markdown, YAML, TOML and Jinja.

use render_skill_core::diagnostic::Code;
use render_skill_core::files::layout::ENTRY;
use render_skill_core::source::text::shorten;
use render_skill_core::{Diagnostic, Result};
use render_skill_lint::is_valid_name;

/// The least central config with which the new skill renders.
pub const CONFIG: &str = include_str!("templates/config.toml");

/// Steps are numbered with two digits.
const MOST_STEPS: usize = 99;

pub struct Scaffold<'a> {
    name: &'a str,
    steps: Vec<&'a str>,
    is_agent: bool,
}

impl<'a> Scaffold<'a> {
    pub fn new(name: &'a str, steps: &'a [String], is_agent: bool) -> Result<Self> {
        let refuse = |message: String, help: &str| {
            Err(Diagnostic::new(Code::Usage, message).with_help(help))
        };
        let form = "use 1 to 64 lower-case letters and digits, with single hyphens between words";
        let steps: Vec<&str> = steps.iter().map(|step| step.trim()).collect();
        if !is_valid_name(name) {
            return refuse(format!("`{}` cannot be a skill's name", shorten(name, 80)), form);
        }
        if name == "config" {
            let message =
                "a skill named `config` would take _bmad/custom/config.toml for its overrides";
            return refuse(message.to_owned(), "choose another name");
        }
        if steps.len() > MOST_STEPS {
            return refuse(
                format!("a skill has at most {MOST_STEPS} steps"),
                "split it into several skills",
            );
        }
        for (position, step) in steps.iter().enumerate() {
            if !is_valid_name(step) {
                return refuse(format!("`{}` cannot be a step's name", shorten(step, 80)), form);
            }
            if steps[..position].contains(step) {
                return refuse(
                    format!("the step `{step}` is given twice"),
                    "give each step its own name: its document is named after it",
                );
            }
        }
        Ok(Self { name, steps, is_agent })
    }

    /// Each file's name and text.
    pub fn files(&self) -> Vec<(String, String)> {
        let (description, opening, values) = match self.is_agent {
            true => (
                "Guides the user through the @name@ steps, as an agent with a menu. Use when the user asks for the @name@ agent.",
                include_str!("templates/agent.md"),
                include_str!("templates/agent.toml"),
            ),
            false => (
                "Takes a request through the @name@ steps, with a document for each. Use when the user asks for @name@.",
                include_str!("templates/workflow.md"),
                include_str!("templates/workflow.toml"),
            ),
        };
        let files = [
            (
                "SKILL.md",
                include_str!("templates/skill.md")
                    .replace("@description@", description)
                    .replace("@yaml name@", &self.yaml_name()),
            ),
            (ENTRY, [include_str!("templates/guard.md"), opening].concat()),
            (
                "customize.toml",
                include_str!("templates/customize.toml").replace("@tables@\n", values),
            ),
        ];
        let files = files.into_iter().map(|(name, text)| (name.to_owned(), text));
        let steps =
            (0..self.steps.len()).map(|position| (self.step_file(position), self.step(position)));
        let fill = |text: String| {
            text.replace("@hooks@\n", include_str!("templates/hooks.toml"))
                .replace("@activation@\n", include_str!("templates/activation.md"))
                .replace("@table@", if self.is_agent { "agent" } else { "workflow" })
                .replace("@name@", self.name)
                .replace("@first@", &self.step_file(0))
        };
        files.chain(steps).map(|(name, text)| (name, fill(text))).collect()
    }

    /// The name, quoted where YAML could take it for a number, a date, a boolean or null.
    fn yaml_name(&self) -> String {
        let is_keyword =
            "true false null yes no on off y n".split(' ').any(|word| word == self.name);
        match is_keyword || self.name.starts_with(|c: char| c.is_ascii_digit()) {
            true => format!("\"{}\"", self.name),
            false => self.name.to_owned(),
        }
    }

    fn step_file(&self, position: usize) -> String {
        format!("step-{:02}-{}.md", position + 1, self.steps.get(position).unwrap_or(&""))
    }

    fn step(&self, position: usize) -> String {
        let step = self.steps[position];
        let input = match position.checked_sub(1) {
            None => "the user's request".to_owned(),
            Some(previous) => {
                format!("`{{{{ initiative_folder }}}}/@name@-{}.md`", self.steps[previous])
            }
        };
        let ending = match position + 1 < self.steps.len() {
            true => format!(
                "Read and follow `{{{{ rendered(\"{}\") }}}}`.",
                self.step_file(position + 1)
            ),
            false => {
                "Tell the user what was made and where it is. The workflow is complete.".to_owned()
            }
        };
        let waiver = match step.contains("template") {
            true => {
                "{# <!-- lint-ignore-file TPL-01: this is a step, and no document is made from it --> #}\n"
            }
            false => "",
        };
        [waiver, include_str!("templates/step.md")]
            .concat()
            .replace("@number@", &(position + 1).to_string())
            .replace("@step@", step)
            .replace("@input@", &input)
            .replace("@ending@", &ending)
    }
}
