//! Central config that works here and now, but not as meant or not for everyone.

use std::collections::BTreeSet;

use render_skill_analysis::git;
use render_skill_core::diagnostic::Code;
use render_skill_core::layers::Naming;
use render_skill_core::skill::Mention;
use render_skill_core::source::suggest::{closest, did_you_mean};
use render_skill_core::value::{self, KeyPath, Scope};
use render_skill_core::{Config, Diagnostic, Layer, Project, Skill};

use super::backslashes;

/// A config value that some route reads, and the name by which a template asks for it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    key: KeyPath,
    written: KeyPath,
    naming: Naming,
}

/// The config values among `keys_read`.
pub fn reads(skill: &Skill, config: &Config, keys_read: &BTreeSet<String>) -> Vec<Read> {
    let read = |mention: &Mention| {
        let written = match mention.path.split_first()? {
            (name, keys) if name == "config" => keys.into(),
            (name, _) if name == "initiative_folder" => KeyPath::dotted("core.output_folder"),
            _ => return None,
        };
        let (key, _) = config.find(&written, mention.naming).ok()?;
        keys_read.contains(&format!("config.{key}")).then_some(Read {
            key,
            written,
            naming: mention.naming,
        })
    };
    skill.outline().mentions.iter().filter_map(read).collect()
}

pub fn warnings(project: &Project, config: &Config, reads: &BTreeSet<Read>) -> Vec<Diagnostic> {
    let mut found = only_personal(project, config, reads);
    for (position, layer) in config.stack().layers().iter().enumerate() {
        if !layer.document().name.starts_with("_bmad/custom/") {
            continue;
        }
        found.extend(backslashes::find(layer.document()));
        let Ok(below) = Config::new(config.stack().layers()[..position].iter().cloned()) else {
            continue;
        };
        let existing: Vec<String> =
            value::leaves(below.merged()).iter().map(|(path, _)| path.join(".")).collect();
        for (path, node) in value::leaves(layer.table()) {
            let key = path.join(".");
            if value::get(below.merged(), &path).is_some() {
                continue;
            }
            let misspelt = closest(&key, existing.iter().map(String::as_str)).map(str::to_owned);
            let is_read = reads.iter().any(|read| read.key == path);
            let likely = misspelt.filter(|other| !is_read && is_slip(&key, other));
            if let Some(likely) = likely.or_else(|| in_another_table(&below, &path)) {
                let warning =
                    Diagnostic::new(Code::NearConfigKey, format!("`{key}` overrides nothing"));
                found.push(warning.at(node.origin.place()).with_help(did_you_mean(likely)));
            }
        }
    }
    found
}

/// Two edits are a slip in a long name, but in `agents.pm` and `agents.qa` they are another name.
fn is_slip(key: &str, other: &str) -> bool {
    key.split('.').zip(other.split('.')).all(|(a, b)| a == b || closest(a, [b]).is_some())
}

/// The one key of this name, when it was put under the wrong table.
fn in_another_table(below: &Config, path: &[String]) -> Option<String> {
    let (name, parent) = path.split_last()?;
    let namesakes = below.scalars_named(name);
    let [(other, _)] = namesakes.as_slice() else { return None };
    // Modules and agents each have their own key of one name.
    let other = other.to_string();
    let is_peer = parent.len() > 1 && other.starts_with(&format!("{}.", parent[0]));
    let key = path.join(".");
    let lost_or_gained_a_table =
        other.ends_with(&format!(".{key}")) || key.ends_with(&format!(".{other}"));
    (lost_or_gained_a_table || (!is_peer && value::get(below.merged(), parent).is_some()))
        .then_some(other)
}

fn only_personal(project: &Project, config: &Config, reads: &BTreeSet<Read>) -> Vec<Diagnostic> {
    let missing_without = |is_left_out: &dyn Fn(&Layer) -> bool| {
        let rest = Config::new(
            config.stack().layers().iter().filter(|layer| !is_left_out(layer)).cloned(),
        )
        .unwrap_or_default();
        let missing = reads.iter().filter(|read| rest.find(&read.written, read.naming).is_err());
        missing.map(|read| &read.key).collect::<BTreeSet<_>>()
    };
    let is_personal = |layer: &Layer| layer.scope() == Scope::Personal;
    // git is asked only when its answer matters.
    if missing_without(&is_personal).is_empty() {
        return Vec::new();
    }
    let is_ignored = |layer: &Layer| {
        is_personal(layer) && git::is_ignored(project.root(), &layer.document().name)
    };
    let warning = |key: &KeyPath| {
        let message = format!(
            "only this git-ignored file supplies `config.{key}`, so a fresh clone will halt"
        );
        let place = value::get(config.merged(), key)?.origin.place();
        let help = "give it a team value in _bmad/custom/config.toml";
        Some(Diagnostic::new(Code::PersonalConfig, message).at(place).with_help(help))
    };
    missing_without(&is_ignored).into_iter().filter_map(warning).collect()
}
