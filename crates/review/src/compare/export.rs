//! Portable snapshots in a folder that is meant to be committed.
//!
//! `<skill>/<variant>/` holds the files and `values.json`, or `halt.txt`. The index at the top
//! marks the folder as ours and lists what may be removed from it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use camino::Utf8Path;
use render_skill_analysis::installed::InstalledSkill;
use render_skill_analysis::parallel;
use render_skill_analysis::routes::{self, MOST_COMBINATIONS};
use render_skill_analysis::settings::{Case, Settings};
use render_skill_analysis::variant::DEFAULT;
use render_skill_core::diagnostic::Code;
use render_skill_core::files::{self, Syntax, join_slash};
use render_skill_core::skill::walk::is_ignored;
use render_skill_core::{Config, Diagnostic, Layer, LayerKind, Project, Result};
use serde::{Deserialize, Serialize};

use crate::compare::view::{MERGED_VALUES, StandIns, Variants, View, Viewer, Views, with_lf};

pub const INDEX: &str = "render-skill-export.json";
const VALUES: &str = "values.json";
const HALT: &str = "halt.txt";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    files: BTreeSet<String>,
}

/// What an export would hold.
#[derive(Default)]
pub struct Export {
    pub views: Views,
    notes: Vec<String>,
    /// Halts that no case asks for, each with its skill.
    pub halts: Vec<(String, Diagnostic)>,
    stood_in: StandIns,
    /// If skills were named, their folders: the rest of the export is left as it is.
    only: Option<BTreeSet<String>>,
}

/// What writing an export did.
pub struct Written {
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

impl Export {
    pub fn render(
        project: &Project,
        subjects: &[InstalledSkill],
        were_named: bool,
        all_routes: bool,
    ) -> Result<Self> {
        let only =
            were_named.then(|| subjects.iter().map(|subject| subject.label.clone()).collect());
        let (config, cases) = (project.config(), Settings::load(project)?.cases);
        let subjects: Vec<&InstalledSkill> =
            subjects.iter().filter(|subject| subject.is_customizable()).collect();
        let mut export = Self { only, ..Self::default() };
        for part in parallel::map(&subjects, |subject| {
            Self::of_skill(project, &config, subject, &cases, all_routes)
        }) {
            let mut part = part?;
            export.views.append(&mut part.views);
            export.notes.append(&mut part.notes);
            export.halts.append(&mut part.halts);
            export.stood_in.add(part.stood_in);
        }
        export.notes.extend(export.stood_in.notes());
        Ok(export)
    }

    fn of_skill(
        project: &Project,
        config: &Result<Config>,
        subject: &InstalledSkill,
        cases: &[Case],
        all_routes: bool,
    ) -> Result<Self> {
        let (mut viewer, values) = Viewer::portable(project, config, subject)?;
        let mut export = Self::default();
        let mut results = vec![(DEFAULT.to_owned(), viewer.view(&values), false)];
        for case in cases.iter().filter(|case| subject.is_called(&case.skill.text)) {
            let chosen = case.apply(&values);
            // A key that no longer exists is not the halt that a case asks for.
            let may_halt = case.halts.is_some() && chosen.is_ok();
            results.push((
                case.variant(),
                chosen.and_then(|values| viewer.view(&values)),
                may_halt,
            ));
        }
        let selectors = if all_routes { viewer.selectors(&values) } else { Vec::new() };
        if !selectors.is_empty() {
            let routes = routes::explore(&selectors, |route| {
                let result = route.apply(&values).and_then(|values| viewer.view(&values));
                (!routes::is_rejected(&result)).then_some(result)
            });
            if routes.is_pairwise {
                let label = &subject.label;
                export.notes.push(format!("{label} has over {MOST_COMBINATIONS} routes, so every pair of values is exported."));
            }
            results.extend(
                routes.found.into_iter().map(|(route, result)| (route.name(), result, false)),
            );
        }
        let mut variants = Variants::new();
        for (name, result, may_halt) in results {
            let view = result.unwrap_or_else(|halt| {
                let view = View::halted(&halt);
                export.halts.extend((!may_halt).then(|| (subject.label.clone(), halt)));
                view
            });
            variants.insert(short_enough(name), view);
        }
        export.views.insert(subject.label.clone(), variants);
        export.stood_in = viewer.stood_in;
        Ok(export)
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for (skill, variants) in &self.views {
            for (variant, view) in variants {
                let mut add =
                    |name: &str, bytes| files.insert(format!("{skill}/{variant}/{name}"), bytes);
                for (name, bytes) in &view.files {
                    add(name, bytes.clone());
                }
                match &view.halt {
                    Some(reason) => add(HALT, format!("{reason}\n").into_bytes()),
                    None if view.files.contains_key(MERGED_VALUES) => None,
                    None => {
                        add(VALUES, format!("{:#}\n", serde_json::json!(view.values)).into_bytes())
                    }
                };
            }
        }
        files
    }

    /// Makes the folder hold this export.
    pub fn write(&self, out: &Utf8Path) -> Result<Written> {
        let earlier = index(out)?.unwrap_or_default();
        let files = self.files();
        let others = earlier.iter().filter(|name| !self.covers(name));
        let wanted: BTreeSet<String> = files.keys().chain(others).cloned().collect();
        wanted.union(&earlier).try_for_each(|name| refuse_links(out, name))?;
        // Listed before they are written, so that an interrupted export leaves no file unowned.
        write_index(out, wanted.union(&earlier).cloned().collect())?;
        let removed: Vec<String> =
            earlier.difference(&wanted).filter(|n| out.join(n).exists()).cloned().collect();
        for name in &removed {
            let path = join_slash(out, name);
            fs::remove_file(&path).map_err(|error| Diagnostic::io("remove", &path, &error))?;
            path.ancestors()
                .skip(1)
                .take_while(|folder| *folder != out && fs::remove_dir(folder).is_ok())
                .count();
        }
        let mut changed = Vec::new();
        for (name, bytes) in files {
            let path = join_slash(out, &name);
            if files::read_plain(&path, u64::MAX).is_none_or(|old| with_lf(&old) != bytes) {
                files::replace(&path, &bytes)?;
                changed.push(name);
            }
        }
        write_index(out, wanted)?;
        Ok(Written { changed, removed })
    }

    /// Whether a path in the export is of a skill that this run is about.
    fn covers(&self, path: &str) -> bool {
        self.only
            .as_ref()
            .is_none_or(|skills| skills.contains(path.split('/').next().unwrap_or(path)))
    }

    /// What the folder holds of the skills that this run is about.
    pub fn stored(&self, out: &Utf8Path) -> Result<Views> {
        Ok(read(out)?.into_iter().filter(|(skill, _)| self.covers(skill)).collect())
    }

    /// The notes, with one for each file in the skills' folders that no export will remove.
    pub fn notes(&self, out: &Utf8Path) -> Result<Vec<String>> {
        let (listed, wanted) = (index(out)?.unwrap_or_default(), self.files());
        let is_stray = |name: &String| {
            self.covers(name) && !listed.contains(name) && !wanted.contains_key(name)
        };
        let strays = stored_files(out).into_iter().filter(is_stray);
        let strays = strays.map(|file| format!("{file} was not written by an export; remove it."));
        Ok(self.notes.iter().cloned().chain(strays).collect())
    }
}

/// A route of many selectors has a name longer than file systems allow.
fn short_enough(variant: String) -> String {
    const LONGEST: usize = 120;
    if variant.len() <= LONGEST {
        variant
    } else {
        render_skill_analysis::variant::folder_name(&variant.replace(['=', ','], "-"))
    }
}

/// What a folder holds. One that does not exist, or is empty, holds nothing.
pub fn read(out: &Utf8Path) -> Result<Views> {
    index(out)?;
    let mut views = Views::new();
    for name in stored_files(out) {
        let (skill, rest) = name.split_once('/').unwrap_or((&name, ""));
        let (variant, file) = rest.split_once('/').unwrap_or((DEFAULT, rest));
        let path = join_slash(out, &name);
        let bytes = files::read_plain(&path, u64::MAX).ok_or_else(|| {
            Diagnostic::new(Code::Io, format!("{path} is not a readable file"))
                .with_help("remove it")
        })?;
        let view =
            views.entry(skill.to_owned()).or_default().entry(variant.to_owned()).or_default();
        let bytes = with_lf(&bytes);
        // A bookkeeping file that no longer parses is compared as text, like any other stray.
        match (file, (file == VALUES).then(|| serde_json::from_slice(&bytes).ok()).flatten()) {
            (_, Some(values)) => view.values = values,
            (HALT, _) => view.halt = Some(String::from_utf8_lossy(&bytes).trim_end().to_owned()),
            _ => {
                if file == MERGED_VALUES
                    && let Ok(layer) = Layer::parse(LayerKind::Default, file, &bytes)
                {
                    view.values = View::of_merged_values(layer.table()).values;
                }
                view.files.insert(file.to_owned(), bytes);
            }
        }
    }
    Ok(views)
}

/// The files in the skills' folders. Those at the top, such as a README, are the team's own.
fn stored_files(out: &Utf8Path) -> Vec<String> {
    let is_skill = |(name, kind): &(String, fs::FileType)| kind.is_dir() && !name.starts_with('.');
    let mut folders: Vec<String> =
        files::entries(out).into_iter().filter(is_skill).map(|(name, _)| name).collect();
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        for (name, kind) in files::entries(&join_slash(out, &folder))
            .into_iter()
            .filter(|(name, _)| !is_ignored(name))
        {
            if kind.is_dir() { &mut folders } else { &mut files }.push(format!("{folder}/{name}"));
        }
    }
    files.sort();
    files
}

/// The files that an earlier export wrote; `None` for a folder that is absent or empty.
fn index(out: &Utf8Path) -> Result<Option<BTreeSet<String>>> {
    let path = join_slash(out, INDEX);
    let Some(bytes) = files::read_optional(&path, path.as_str())? else {
        let is_empty = out.is_dir() && files::entries(out).iter().all(|(name, _)| is_ignored(name));
        if is_empty || out.symlink_metadata().is_err() {
            return Ok(None);
        }
        return Err(Diagnostic::new(
            Code::Export,
            format!("{out} is not empty, and is not an export"),
        )
        .with_help("choose a new or empty folder"));
    };
    let text = files::decode(path.as_str(), None, &bytes, Syntax::Toml)?;
    let fault = |problem: &str| Diagnostic::new(Code::Export, format!("{path} {problem}"));
    match serde_json::from_str::<Index>(&text.text) {
        Ok(index) if index.format != FORMAT => {
            Err(fault("has a newer format").with_help("upgrade render-skill"))
        }
        Ok(index) if index.files.iter().all(|name| files::stays_inside(name)) => {
            Ok(Some(index.files))
        }
        _ => {
            Err(fault("is damaged").with_help("restore it, or delete the folder and export again"))
        }
    }
}

fn write_index(out: &Utf8Path, files: BTreeSet<String>) -> Result<()> {
    if index(out)?.as_ref() == Some(&files) {
        return Ok(());
    }
    let text = format!("{:#}\n", serde_json::json!(Index { format: FORMAT, files }));
    files::replace(&join_slash(out, INDEX), text.as_bytes())
}

/// A committed link must not lead a write or a removal out of the export.
fn refuse_links(out: &Utf8Path, name: &str) -> Result<()> {
    let path = join_slash(out, name);
    match path
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != out)
        .find(|folder| folder.is_symlink())
    {
        Some(link) => {
            Err(Diagnostic::new(Code::Export, format!("{link} is a link")).with_help("remove it"))
        }
        None => Ok(()),
    }
}
