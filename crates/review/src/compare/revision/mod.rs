//! Compares the project at a git revision with the working tree, on every route.

mod checkout;
mod pairing;

use std::path::PathBuf;

use camino::Utf8Path;
use render_skill_analysis::installed::{self, InstalledSkill};
use render_skill_analysis::parallel;
use render_skill_analysis::routes::{self, MOST_COMBINATIONS};
use render_skill_analysis::settings::{Case, Settings};
use render_skill_analysis::variant::DEFAULT;
use render_skill_core::files;
use render_skill_core::project::lookup;
use render_skill_core::{Config, Customization, Project, Result};

use self::checkout::Checkout;
use self::pairing::Pair;
use crate::compare::diff::Comparison;
use crate::compare::view::{StandIns, Variants, View, Viewer, Views};

pub fn compare(
    project: &Project,
    revision: &str,
    named: &[PathBuf],
    roots: &[PathBuf],
) -> Result<Comparison> {
    // A name that is not there now may be that of a skill which was removed.
    let (found, gone): (Vec<PathBuf>, Vec<PathBuf>) = named
        .iter()
        .cloned()
        .partition(|skill| lookup::copies(skill, Some(project), roots).is_ok());
    let current = match found.is_empty() && !gone.is_empty() {
        true => Vec::new(),
        false => installed::select(project, &found, roots)?,
    };
    let extra = roots.iter().map(|root| files::resolve(root)).collect::<Result<Vec<_>>>()?;
    let skill_roots = current.iter().map(|subject| subject.folder.root());
    let folders: Vec<&Utf8Path> =
        extra.iter().map(|root| root.as_path()).chain(skill_roots).collect();
    let checkout = Checkout::new(project, revision, &folders)?;
    let (mut borrowed, mut untracked) = (Vec::new(), Vec::new());
    let earlier = checkout.project(project, &mut borrowed)?;
    for subject in &current {
        let root = subject.folder.root();
        if !checkout.tracks(root) {
            untracked.push(subject.label.as_str());
        } else if subject.is_customizable() && checkout.twin(root).is_some_and(|twin| twin.is_dir())
        {
            let files = checkout.borrow_ignored(root)?;
            borrowed
                .extend(files.iter().map(|file| files::relative(file, project.root()).to_owned()));
        }
    }
    let twins = extra.iter().filter_map(|root| checkout.twin(root)).filter(|root| root.is_dir());
    let before = installed::select(&earlier, &[], &twins.map(PathBuf::from).collect::<Vec<_>>())?;
    let mut pairs = pairing::pair(&checkout, &before, &current, !named.is_empty());
    for skill in gone {
        let name = skill.file_name().unwrap_or_default().to_string_lossy();
        let old = match before.iter().find(|old| old.is_called(&name)) {
            Some(old) => old.clone(),
            None => InstalledSkill::named(&skill, project, roots)?,
        };
        pairs.push(Pair { label: old.label.clone(), sides: [Some(old), None] });
    }

    let (views, mut notes) = view_all([&earlier, project], &pairs)?;
    for (what, names) in [("skills", untracked.join(", ")), ("files", borrowed.join(", "))] {
        if !names.is_empty() {
            notes.push(format!("These {what} are not tracked by git, so both sides take them from the working tree: {names}"));
        }
    }
    Ok(Comparison::new([revision, "working tree"], &views[0], &views[1], notes))
}

/// The views of both sides, and what a reader should know about them.
fn view_all(projects: [&Project; 2], pairs: &[Pair]) -> Result<([Views; 2], Vec<String>)> {
    let cases = Settings::load(projects[1])?.cases;
    let projects = projects.map(|project| (project, project.config()));
    let results = parallel::map(pairs, |pair| view_both(&projects, &pair.sides, &cases));
    let (mut views, mut notes, mut stood_in) =
        ([Views::new(), Views::new()], Vec::new(), StandIns::default());
    for (Pair { label, .. }, both) in pairs.iter().zip(results) {
        if both.is_pairwise {
            notes.push(format!(
                "{label} has over {MOST_COMBINATIONS} routes, so every pair of values was compared."
            ));
        }
        if let Some((variant, reason)) = both.halt_on_both_sides(&cases) {
            notes.push(format!("{label} halts on both sides (on {variant}), so its text there was not compared: {reason}"));
        }
        stood_in.add(both.stood_in);
        for (views, variants) in views.iter_mut().zip(both.variants) {
            views.extend(variants.map(|variants| (label.clone(), variants)));
        }
    }
    notes.extend(stood_in.notes());
    Ok((views, notes))
}

#[derive(Default)]
struct Both {
    variants: [Option<Variants>; 2],
    stood_in: StandIns,
    is_pairwise: bool,
}

impl Both {
    /// The first variant that halts before and after without a case asking for it, and why.
    fn halt_on_both_sides(&self, cases: &[Case]) -> Option<(&String, &String)> {
        let [Some(old), Some(new)] = &self.variants else { return None };
        let is_meant = |variant: &String| {
            cases.iter().any(|case| case.halts.is_some() && case.variant() == *variant)
        };
        let halted = new.iter().filter_map(|(variant, view)| Some((variant, view.halt.as_ref()?)));
        halted
            .filter(|(variant, _)| !is_meant(variant))
            .find(|(variant, _)| old.get(*variant).is_some_and(|v| v.halt.is_some()))
    }
}

/// A side that cannot be loaded halts on every route.
struct Side(Result<(Viewer, Customization)>);

impl Side {
    fn view(&mut self, choose: impl Fn(&Customization) -> Result<Customization>) -> Result<View> {
        let (viewer, values) = self.0.as_mut().map_err(|fault| fault.clone())?;
        viewer.view(&choose(values)?)
    }
}

fn view_both(
    projects: &[(&Project, Result<Config>); 2],
    pair: &[Option<InstalledSkill>; 2],
    cases: &[Case],
) -> Both {
    // A skill with neither templates nor values can only come or go.
    if !pair.iter().flatten().any(InstalledSkill::is_customizable) {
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
                (!results.iter().flatten().all(routes::is_rejected)).then_some(results)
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
    let mut stood_in = StandIns::default();
    sides
        .into_iter()
        .flatten()
        .flat_map(|side| side.0)
        .for_each(|(viewer, _)| stood_in.add(viewer.stood_in));
    Both { variants, stood_in, is_pairwise }
}
