//! The names that Jinja templates see.

use render_skill_jinja::{Host, HostValue, Refusal, Site};

use super::pass::{Pass, Read};
use crate::config::Naming;
use crate::text::{is_blank, shorten};
use crate::{Diagnostic, Result};

/// The names that a skill's templates may use besides Jinja's own.
pub const NAMES: [&str; 6] =
    ["workflow", "agent", "config", "initiative_folder", "rendered", "halt"];

impl Host for Pass {
    fn lookup(&self, path: &[String]) -> std::result::Result<Option<HostValue>, Refusal> {
        let Some((name, keys)) = path.split_first() else { return Ok(None) };
        let read = match name.as_str() {
            "rendered" => return Ok(Some(HostValue::Function { parameter: "target" })),
            "halt" => return Ok(Some(HostValue::Function { parameter: "message" })),
            "workflow" | "agent" | "config" if keys.is_empty() => Ok(Read::Table),
            "workflow" | "agent" => self.customization(path),
            "config" => self.config(keys, Naming::ExactOrAnywhere),
            "initiative_folder" => self.initiative_folder(),
            _ => return Ok(None),
        };
        Ok(Some(match self.or_refuse(read)? {
            Read::Table => HostValue::Table,
            Read::Text(text) => HostValue::Text(text),
            Read::Scalar { value, .. } => HostValue::Value(value),
            Read::List { items, printed } => HostValue::List { items, printed },
        }))
    }

    fn call(
        &self,
        function: &str,
        argument: &str,
        site: Site<'_>,
    ) -> std::result::Result<String, Refusal> {
        self.or_refuse(match function {
            "rendered" => self.link(argument, site.template, site.line),
            _ if self.guards_a_stand_in(site) => Ok(String::new()),
            _ if is_blank(argument) => Err(Diagnostic::new("guard", "the skill called halt()")),
            _ => Err(Diagnostic::new("guard", shorten(argument, 4000))),
        })
    }
}

impl Pass {
    /// `{config.key}` stands for a value that a guard would accept, so it must not trip one.
    fn guards_a_stand_in(&self, site: Site<'_>) -> bool {
        let stood_in = &self.state().record.tolerated;
        if stood_in.is_empty() {
            return false;
        }
        let tested = self.skill.analysis().tested_by_guard(site.template, site.line);
        tested.iter().all(|path| path[0] == "config")
            && tested.iter().any(|path| stood_in.contains_key(&path.join(".")))
    }

    fn or_refuse<T>(&self, result: Result<T>) -> std::result::Result<T, Refusal> {
        result.map_err(|fault| {
            let refusal = Refusal(fault.message().to_owned());
            self.state().fault.get_or_insert(fault);
            refusal
        })
    }
}
