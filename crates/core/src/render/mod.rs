//! Rendering: a pure function of a skill, its values and three roots.

pub(crate) mod host;
mod markdown;
pub(crate) mod pass;
pub mod tokens;

use std::collections::BTreeMap;
use std::sync::Arc;

use render_skill_jinja::{self as jinja, ErrorKind, Literal, Run, Templates};

use self::pass::{PROJECT_ROOT, Pass, Record, SKILL_ROOT};
use crate::layers::node::{self, Node};
use crate::limits::OUTPUT_BYTES;
use crate::skill::ENTRY;
use crate::suggest::{closest, did_you_mean};
use crate::text::{Document, is_blank};
use crate::{Config, Customization, Diagnostic, Dialect, LayerKind, Place, Result, Skill};

/// What portable output has in place of the snapshot's path.
pub const SNAPSHOT_PLACEHOLDER: &str = "{snapshot}";

/// After this many sources have failed, only the entry is still searched for a guard. Wording a
/// fault may compare a name with every other.
const MOST_FAULTS: usize = 8;

/// Which faults a render steps over, for commands that report rather than halt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// None, as in an activation.
    Nothing,
    /// A config key that no layer supplies prints as `{config.key}`.
    MissingConfig,
    /// So does any bad config value; a value of the wrong shape gives way to its default; and
    /// undeclared override keys are ignored.
    BadValues,
}

/// Renders one skill for one project, compiling each template once. It touches no file.
pub struct Renderer {
    skill: Skill,
    config: Config,
    project_root: String,
    /// `None` in the token dialect.
    templates: Option<Templates>,
    tolerance: Tolerance,
}

/// The files of a render: every source that did not come out blank, and the assets.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub(crate) files: BTreeMap<String, Content>,
}

/// A file's bytes, which are not copied where they need not be.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// An asset, or a source that renders to itself.
    Unchanged(Arc<[u8]>),
    Rendered(String),
}

impl Content {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Unchanged(bytes) => bytes,
            Self::Rendered(text) => text.as_bytes(),
        }
    }
}

/// A render with everything that it asked for on the way.
pub struct Trace {
    /// The files, or the halt.
    pub outcome: Result<Rendered>,
    /// What was read, linked and tolerated.
    pub record: Record,
}

impl Rendered {
    /// The rendered `workflow.md`.
    pub fn workflow(&self) -> &str {
        self.text(ENTRY).unwrap_or_default()
    }

    /// One file by its relative name, if it is there and is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.files.get(name)?.bytes()).ok()
    }

    /// Every file with its relative name, sorted.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(name, content)| (name.as_str(), content.bytes()))
    }
}

impl Renderer {
    /// A renderer for the project at `project_root`, which config values know as `{project-root}`.
    pub fn new(skill: &Skill, config: &Config, project_root: impl AsRef<str>) -> Self {
        Self::with_roots(skill, config, project_root.as_ref(), skill.root().as_str())
    }

    fn with_roots(skill: &Skill, config: &Config, project_root: &str, skill_root: &str) -> Self {
        let templates = (skill.dialect() == Dialect::Jinja).then(|| {
            let sources =
                skill.sources().iter().map(|(name, file)| (name.clone(), file.text.clone()));
            Templates::new(
                sources,
                Some(Literal { marker: SKILL_ROOT.into(), text: skill_root.into() }),
            )
        });
        let (skill, config, project_root) =
            (skill.clone(), config.clone(), project_root.to_owned());
        Self { skill, config, project_root, templates, tolerance: Tolerance::Nothing }
    }

    /// Renders the skill as it would stand in the folder `snapshot_root`.
    pub fn render(&self, values: &Customization, snapshot_root: &str) -> Result<Rendered> {
        self.trace(values, snapshot_root).outcome
    }

    pub(crate) fn project_root(&self) -> &str {
        &self.project_root
    }

    fn run(&self, pass: &Arc<Pass>) -> Result<Rendered> {
        if self.templates.is_some()
            && self.tolerance != Tolerance::BadValues
            && let Some(fault) = pass.customization.undeclared_keys().next()
        {
            return Err(fault);
        }
        let mut files = self.render_sources(pass)?;
        let state = pass.state();
        if !files.contains_key(ENTRY) {
            return Err(Diagnostic::new("empty-workflow", "the workflow renders to nothing")
                .at(Place::whole(&self.skill.sources()[ENTRY]))
                .with_help("give it text outside its conditions"));
        }
        let stays = |name: &String| files.contains_key(name);
        if let Some(link) = state.record.links.iter().find(|l| stays(&l.output) && !stays(&l.to)) {
            let message = format!("the link to `{}` is dead: it renders to nothing here", link.to);
            return Err(Diagnostic::new("dead-link", message)
                .at(place_in(&self.skill, &link.from, link.line))
                .with_help("put the link under the same condition as that file"));
        }
        refuse_unread(&pass.customization, &state.record)?;
        let assets = self.skill.assets().iter();
        files.extend(assets.map(|(name, bytes)| (name.clone(), Content::Unchanged(bytes.clone()))));
        Ok(Rendered { files })
    }

    fn render_sources(&self, pass: &Arc<Pass>) -> Result<BTreeMap<String, Content>> {
        let run = Run::new(pass.clone());
        let assets: usize = self.skill.assets().values().map(|bytes| bytes.len()).sum();
        let mut room = (OUTPUT_BYTES as usize).saturating_sub(assets);
        let mut files = BTreeMap::new();
        let (mut first_fault, mut faults) = (None, 0);
        for (name, source) in self.skill.sources() {
            if faults >= MOST_FAULTS && name != ENTRY {
                continue;
            }
            pass.start(name);
            let text = match self.render_source(source, pass, &run, room) {
                Ok(text) => text,
                // A guard names the cause where another file only suffers from it, so it is
                // worth going on to look for one.
                Err(fault) if fault.code() == "guard" => return Err(fault),
                Err(fault) if fault.code() == "limit" || self.templates.is_none() => {
                    return Err(first_fault.unwrap_or(fault));
                }
                Err(fault) => {
                    first_fault.get_or_insert(fault);
                    faults += 1;
                    continue;
                }
            };
            room -= text.len();
            if self.templates.is_none() || !is_blank(&text) {
                let content = match *text == *source.text {
                    true => Content::Unchanged(source.text.clone().into()),
                    false => Content::Rendered(text),
                };
                files.insert(name.clone(), content);
            }
        }
        first_fault.map_or(Ok(files), Err)
    }

    fn render_source(
        &self,
        source: &Arc<Document>,
        pass: &Pass,
        run: &Run,
        room: usize,
    ) -> Result<String> {
        let text = match &self.templates {
            None => tokens::render(source, pass, room)?,
            Some(templates) => {
                match (templates.render(&source.name, run), pass.state().fault.take()) {
                    (Ok(text), None) => text,
                    (Ok(_), Some(fault)) => return Err(fault.at(Place::whole(source))),
                    (Err(error), None) => return Err(template_fault(&self.skill, &error)),
                    (Err(error), Some(fault)) => {
                        return Err(fault.at(place_in(&self.skill, &error.template, error.line)));
                    }
                }
            }
        };
        if text.len() > room {
            Err(pass::too_much_output().at(Place::whole(source)))
        } else {
            Ok(text)
        }
    }

    /// Points a guard's halt at the override that its condition tests.
    fn blame_override(&self, halt: Diagnostic, values: &Customization) -> Diagnostic {
        let culprit = || {
            let place = halt.place().filter(|_| halt.code() == "guard")?;
            let paths = self.skill.analysis().tested_by_guard(place.file(), place.line()?);
            let tested = paths.iter().filter_map(|path| match path.split_first()? {
                (name, keys) if name == "config" => {
                    Some(self.config.find(keys, crate::config::Naming::ExactOrAnywhere).ok()?.1)
                }
                _ => node::get(values.merged(), path),
            });
            // A route is tried, not asked for, so it is nobody's mistake.
            let is_tried = |node: &&Node| {
                let mut tried = values.layers().iter().filter(|layer| layer.is_tried());
                tried.any(|layer| Arc::ptr_eq(layer.document(), &node.origin.document))
            };
            let overridden =
                tested.filter(|node| node.origin.layer != LayerKind::Default && !is_tried(node));
            overridden.max_by_key(|node| node.origin.layer).map(|node| node.origin.place())
        };
        match culprit() {
            Some(cause) => halt.caused_at(cause),
            None => halt,
        }
    }
}

#[doc(hidden)]
impl Renderer {
    /// A renderer whose output is the same on every machine, given [`SNAPSHOT_PLACEHOLDER`].
    pub fn portable(skill: &Skill, config: &Config, tolerance: Tolerance) -> Self {
        Self { tolerance, ..Self::with_roots(skill, config, PROJECT_ROOT, SKILL_ROOT) }
    }

    pub fn skill(&self) -> &Skill {
        &self.skill
    }

    pub fn trace(&self, values: &Customization, snapshot_root: &str) -> Trace {
        let pass = Arc::new(Pass {
            skill: self.skill.clone(),
            config: self.config.clone(),
            customization: values.clone(),
            project_root: self.project_root.clone(),
            snapshot_root: snapshot_root.to_owned(),
            tolerance: self.tolerance,
            state: Default::default(),
        });
        let outcome = self.run(&pass).map_err(|halt| self.blame_override(halt, values));
        let record = std::mem::take(&mut pass.state().record);
        Trace { outcome, record }
    }
}

/// A value given for one render that changes nothing is a request silently ignored.
fn refuse_unread(values: &Customization, record: &Record) -> Result<()> {
    let given = values
        .layers()
        .iter()
        .filter(|layer| layer.kind() >= LayerKind::Overrides && !layer.is_tried());
    for (path, node) in given.flat_map(|layer| node::leaves(layer.table())) {
        let key = path.join(".");
        if record.values.contains_key(&format!("customization.{key}")) {
            continue;
        }
        let fault = match node::get(values.defaults(), &path) {
            None => crate::customization::undeclared(values.defaults(), &path),
            Some(_) => Diagnostic::new("unread-key", format!("this render never reads `{key}`"))
                .with_help("leave it out, or choose a route that uses it"),
        };
        return Err(fault.at(node.origin.place()));
    }
    Ok(())
}

fn place_in(skill: &Skill, source: &str, line: usize) -> Place {
    match skill.sources().get(source) {
        Some(source) => Place::on_line(source, line),
        None => Place::on_line(&Document::named(source, None), line),
    }
}

pub(crate) fn template_fault(skill: &Skill, error: &jinja::Error) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::Syntax => "template-syntax",
        ErrorKind::Undefined => "undefined",
        ErrorKind::Limit => "limit",
        _ => "template",
    };
    let named = error.message.split('`').nth(1).filter(|_| code == "undefined");
    let likely = named.and_then(|name| closest(name.split('.').next()?, host::NAMES));
    let fault =
        Diagnostic::new(code, &error.message).at(place_in(skill, &error.template, error.line));
    match (likely.map(did_you_mean), &error.help) {
        (Some(question), Some(help)) => fault.with_help(format!("{question} If not, {help}")),
        (Some(question), None) => fault.with_help(question),
        (None, Some(help)) => fault.with_help(help),
        (None, None) => fault,
    }
}
