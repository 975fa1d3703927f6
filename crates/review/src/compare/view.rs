//! What an agent is told, in a form that is the same on every machine.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use render_skill_analysis::installed::InstalledSkill;
use render_skill_analysis::routes::{self, Selector};
use render_skill_core::render::{SNAPSHOT_PLACEHOLDER, Tolerance, Trace};
use render_skill_core::value::{self, Table, json};
use render_skill_core::{Config, Customization, Diagnostic, Project, Renderer, Result, Skill};
use serde_json::Value as Json;

/// The one file of a skill that is not rendered.
pub const MERGED_VALUES: &str = "values.toml";

/// One skill on one route or case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub files: BTreeMap<String, Vec<u8>>,
    /// The values read, under their keys in a manifest.
    pub values: BTreeMap<String, Json>,
    /// Why it halts, without a line number, which any edit above would change.
    pub halt: Option<String>,
}

/// A skill's views by variant: `default`, a case's name or a route's.
pub type Variants = IndexMap<String, View>;
/// Views by skill.
pub type Views = BTreeMap<String, Variants>;

impl View {
    pub fn halted(halt: &Diagnostic) -> Self {
        let file = halt.place().map(|place| format!("{}: ", place.file()));
        Self { halt: Some(file.unwrap_or_default() + halt.message()), ..Self::default() }
    }

    pub fn of_merged_values(merged: &Table) -> Self {
        let text = crate::compare::merged::to_toml(merged);
        let leaves = value::leaves(merged).into_iter();
        let values =
            leaves.map(|(path, node)| (path.join("."), json::to_json(&node.value))).collect();
        Self { files: [(MERGED_VALUES.to_owned(), text.into_bytes())].into(), values, halt: None }
    }
}

/// A skill that is loaded and ready to be viewed.
pub struct Viewer {
    /// `None` for a skill that is not rendered.
    pub renderer: Option<Renderer>,
    pub stood_in: StandIns,
}

impl Viewer {
    /// `config` may be a fault: a skill that is not rendered does not need it.
    pub fn load(
        subject: &InstalledSkill,
        config: &Result<Config>,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let load = || {
            let skill = Skill::load(&subject.folder)?;
            Ok(Renderer::portable(&skill, config.as_ref().map_err(Clone::clone)?, tolerance))
        };
        Ok(Self {
            renderer: subject.is_rendered.then(load).transpose()?,
            stood_in: StandIns::default(),
        })
    }

    /// As [`Self::load`], with the project's values, for output that must not need a personal file.
    pub fn portable(
        project: &Project,
        config: &Result<Config>,
        subject: &InstalledSkill,
    ) -> Result<(Self, Customization)> {
        Ok((
            Self::load(subject, config, Tolerance::MissingConfig)?,
            project.customization(&subject.folder)?,
        ))
    }

    pub fn selectors(&self, values: &Customization) -> Vec<Selector> {
        self.renderer
            .iter()
            .flat_map(|renderer| routes::selectors(renderer.skill(), values))
            .collect()
    }

    pub fn view(&mut self, values: &Customization) -> Result<View> {
        let Some(renderer) = &self.renderer else {
            return Ok(View::of_merged_values(values.merged()));
        };
        let Trace { outcome, record } = renderer.trace(values, SNAPSHOT_PLACEHOLDER);
        for key in record.tolerated.into_keys() {
            let outlines = renderer.skill().outline().templates.values().flatten();
            let is_tested =
                outlines.flat_map(|outline| outline.tested()).any(|path| **path == *key);
            let key = key.to_string();
            self.stood_in.tested.extend(is_tested.then(|| key.clone()));
            self.stood_in.keys.insert(key);
        }
        let rendered = outcome?;
        let files =
            rendered.files().map(|(name, bytes)| (name.to_owned(), with_lf(bytes))).collect();
        Ok(View { files, values: record.values, halt: None })
    }
}

/// The config keys that have been printed as `{config.key}`.
#[derive(Default)]
pub struct StandIns {
    keys: BTreeSet<String>,
    /// Those that a template also branches on.
    tested: BTreeSet<String>,
}

impl StandIns {
    pub fn add(&mut self, other: Self) {
        self.keys.extend(other.keys);
        self.tested.extend(other.tested);
    }

    pub fn notes(&self) -> Vec<String> {
        let listed = |keys: &BTreeSet<String>| {
            let placeholders: Vec<String> = keys.iter().map(|key| format!("{{{key}}}")).collect();
            (!keys.is_empty()).then(|| placeholders.join(", "))
        };
        let printed = listed(&self.keys).map(|keys| {
            format!("No layer in use supplies these, so they print as placeholders: {keys}")
        });
        let tested = listed(&self.tested).map(|keys| {
            format!("Templates branch on {keys}. Only the branch that the placeholder takes is shown; a team value would show the real one.")
        });
        printed.into_iter().chain(tested).collect()
    }
}

/// The content as text, unless it is binary.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    std::str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

/// Text with LF line ends, whichever a checkout gave it.
pub fn with_lf(bytes: &[u8]) -> Vec<u8> {
    let Some(text) = as_text(bytes).filter(|text| text.contains("\r\n")) else {
        return bytes.to_vec();
    };
    let lines = text.split_inclusive('\n');
    let bare = lines.flat_map(|line| match line.strip_suffix('\n') {
        Some(content) => [content.trim_end_matches('\r'), "\n"],
        None => [line, ""],
    });
    bare.collect::<String>().into_bytes()
}
