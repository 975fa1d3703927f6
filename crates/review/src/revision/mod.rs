//! Compares the project at a git revision with the working tree, on every route.

mod checkout;

use std::collections::BTreeSet;
use std::path::PathBuf;

use camino::Utf8Path;
use render_skill_core::internal::disk;
use render_skill_core::{Config, Customization, Project, Result};

use self::checkout::Checkout;
use crate::diff::Comparison;
use crate::parallel;
use crate::routes::{self, MOST_COMBINATIONS};
use crate::settings::{Case, Settings};
use crate::subject::{self, Subject};
use crate::view::{DEFAULT, Variants, View, Viewer, Views, stand_in_note};

/// One skill on the two sides, the revision first.
type Pair = [Option<Subject>; 2];

pub fn compare(
    project: &Project,
    revision: &str,
    named: &[PathBuf],
    roots: &[PathBuf],
) -> Result<Comparison> {
    let mut current = subject::select(project, &[], roots)?;
    let wanted = choose(project, named, roots, &mut current)?;
    let extra = roots.iter().map(|root| disk::resolve(root)).collect::<Result<Vec<_>>>()?;
    let skill_roots = current.iter().map(|subject| subject.folder.root());
    let folders: Vec<&Utf8Path> =
        extra.iter().map(|root| root.as_path()).chain(skill_roots).collect();
    let checkout = Checkout::new(project, revision, &folders)?;
    let mut borrowed = Vec::new();
    let earlier = checkout.project(project, &mut borrowed)?;
    let twins = extra.iter().filter_map(|root| checkout.twin(root)).filter(|root| root.is_dir());
    let mut before = subject::select(&earlier, &[], &twins.map(PathBuf::from).collect::<Vec<_>>())?;

    let mut untracked = Vec::new();
    for subject in &current {
        let root = subject.folder.root();
        let is_there = before.iter().any(|old| old.is_called(subject.folder.name()));
        if !checkout.tracks(root) {
            untracked.push(subject.clone());
            before.extend((!is_there).then(|| subject.clone()));
        } else if let Some(twin) = checkout.twin(root).filter(|twin| !is_there && twin.is_dir()) {
            before.extend(subject::select(&earlier, &[twin.into()], &[])?);
        }
    }
    let is_wanted =
        |subject: &Subject| wanted.is_empty() || wanted.iter().any(|name| subject.is_called(name));
    if let Some(name) =
        wanted.iter().find(|name| !before.iter().chain(&current).any(|s| s.is_called(name)))
    {
        Subject::named(name.as_ref(), project, roots)?;
    }
    let mut pairs = pair(&before, &current);
    pairs.retain(|(_, pair)| pair.iter().flatten().any(is_wanted));

    let sides = [&earlier, project].map(|project| (project, project.config()));
    let cases = Settings::load(project)?.cases;
    let results = parallel::map(&pairs, |(_, pair)| view_both(&sides, pair, &cases));
    let (mut views, mut notes, mut stood_in) =
        ([Views::new(), Views::new()], Vec::new(), BTreeSet::new());
    for ((label, _), mut result) in pairs.iter().zip(results) {
        for (views, variants) in views.iter_mut().zip(result.variants) {
            views.extend(variants.map(|variants| (label.clone(), variants)));
        }
        stood_in.append(&mut result.stood_in);
        if result.is_pairwise {
            notes.push(format!(
                "{label} has over {MOST_COMBINATIONS} routes, so every pair of values was compared."
            ));
        }
    }
    let untracked: Vec<&str> =
        untracked.iter().filter(|s| is_wanted(s)).map(|s| s.label.as_str()).collect();
    for (what, names) in [("skills", untracked.join(", ")), ("files", borrowed.join(", "))] {
        if !names.is_empty() {
            notes.push(format!("These {what} are not tracked by git, so both sides take them from the working tree: {names}"));
        }
    }
    notes.extend(stand_in_note(&stood_in));
    Ok(Comparison::new([revision, "working tree"], &views[0], &views[1], notes))
}

/// The names asked for. Skills named by a path elsewhere join `current`; a name that is not there
/// now may be a skill that was removed.
fn choose(
    project: &Project,
    named: &[PathBuf],
    roots: &[PathBuf],
    current: &mut Vec<Subject>,
) -> Result<Vec<String>> {
    let mut wanted = Vec::new();
    for skill in named {
        let name = skill.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match Subject::named(skill, project, roots) {
            Ok(subject) => {
                wanted.push(subject.folder.name().to_owned());
                current.retain(|other| other.label != subject.label);
                current.push(subject);
            }
            Err(fault) if fault.code() != "no-skill" => return Err(fault),
            Err(_) => wanted.push(name),
        }
    }
    Ok(wanted)
}

/// Matches skills by label. A copy that has just come to differ is matched with the one it equalled.
fn pair(before: &[Subject], current: &[Subject]) -> Vec<(String, Pair)> {
    let labels: BTreeSet<&String> =
        before.iter().chain(current).map(|subject| &subject.label).collect();
    let find = |subjects: &[Subject], label: &str| {
        let first_copy = label.split('@').next().unwrap_or(label);
        let by = |label| subjects.iter().find(|subject| subject.label == label);
        by(label).or_else(|| by(first_copy)).cloned()
    };
    labels
        .into_iter()
        .map(|label| (label.clone(), [find(before, label), find(current, label)]))
        .collect()
}

#[derive(Default)]
struct Both {
    variants: [Option<Variants>; 2],
    stood_in: BTreeSet<String>,
    is_pairwise: bool,
}

/// A side that cannot be loaded halts on every route.
struct Side(Result<(Viewer, Customization)>);

impl Side {
    fn view(&mut self, choose: impl Fn(&Customization) -> Result<Customization>) -> Result<View> {
        let (viewer, values) = self.0.as_mut().map_err(|fault| fault.clone())?;
        viewer.view(&choose(values)?)
    }
}

fn view_both(projects: &[(&Project, Result<Config>); 2], pair: &Pair, cases: &[Case]) -> Both {
    // A skill with neither templates nor values can only come or go.
    if !pair.iter().flatten().any(Subject::is_customizable) {
        let nothing = |_| Variants::from([(DEFAULT.to_owned(), View::default())]);
        return Both {
            variants: pair.each_ref().map(|subject| subject.as_ref().map(nothing)),
            ..Both::default()
        };
    }
    let mut sides = [0, 1].map(|at| {
        let (project, config) = &projects[at];
        pair[at].as_ref().map(|subject| Side(Viewer::portable(project, config, subject)))
    });
    let loaded = |side: &Option<Side>| {
        side.as_ref()?.0.as_ref().ok().map(|(viewer, values)| viewer.selectors(values))
    };
    let selectors = routes::united(
        loaded(&sides[1]).unwrap_or_default(),
        loaded(&sides[0]).unwrap_or_default(),
    );
    let mut view = |choose: &dyn Fn(&Customization) -> Result<Customization>| {
        sides.each_mut().map(|side| side.as_mut().map(|side| side.view(choose)))
    };
    let mut viewed = vec![(DEFAULT.to_owned(), view(&|values| Ok(values.clone())))];
    let mut is_pairwise = false;
    // One route is enough to read of a skill that comes or goes as a whole.
    if let [Some(_), Some(subject)] = pair {
        for case in cases.iter().filter(|case| subject.is_called(&case.skill.text)) {
            viewed.push((case.variant(), view(&|values| case.apply(values))));
        }
        if !selectors.is_empty() {
            let routes = routes::explore(&selectors, |route| {
                let results = view(&|values| route.apply(values));
                let is_rejected = |result: &Result<View>| {
                    result.as_ref().is_err_and(|halt| halt.code() == "guard")
                };
                (!results.iter().flatten().all(is_rejected)).then_some(results)
            });
            is_pairwise = routes.is_pairwise;
            viewed.extend(routes.found.into_iter().map(|(route, results)| (route.name(), results)));
        }
    }
    let mut variants = pair.each_ref().map(|subject| subject.as_ref().map(|_| Variants::new()));
    for (name, results) in viewed {
        for (variants, result) in variants.iter_mut().zip(results) {
            if let (Some(variants), Some(result)) = (variants, result) {
                variants.insert(name.clone(), result.unwrap_or_else(|halt| View::halted(&halt)));
            }
        }
    }
    let viewers = sides.into_iter().flatten().filter_map(|side| side.0.ok());
    Both {
        variants,
        stood_in: viewers.flat_map(|(viewer, _)| viewer.stood_in).collect(),
        is_pairwise,
    }
}
