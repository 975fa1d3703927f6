//! What overrides, current or proposed, change in what an agent is told.

use render_skill_analysis::installed::InstalledSkill;
use render_skill_analysis::variant::DEFAULT;
use render_skill_core::diagnostic::Code;
use render_skill_core::render::Tolerance;
use render_skill_core::source::suggest::{closest, did_you_mean};
use render_skill_core::value::{self, Scope};
use render_skill_core::{Customization, Diagnostic, Layer, Project, Result};

use crate::compare::diff::Comparison;
use crate::compare::view::{Variants, View, Viewer, Views};

const SHIPPED: &str = "shipped defaults";

/// The project's layers for a skill, with `stand_ins` in place of the files of their kind.
pub fn with_stand_ins(
    project: &Project,
    subject: &InstalledSkill,
    stand_ins: &[Layer],
) -> Result<Customization> {
    project.customization_with(&subject.folder, stand_ins)
}

/// Shipped against current, or, if `values` is a proposal, current against it.
pub fn compare(
    project: &Project,
    subject: &InstalledSkill,
    values: &Customization,
    is_proposal: bool,
) -> Result<Comparison> {
    let mut viewer = viewer(project, subject)?;
    let new = viewer.view(values)?;
    let current = is_proposal.then(|| {
        let current = project.customization(&subject.folder)?;
        Ok::<_, Diagnostic>((viewer.view(&current)?, current))
    });
    let shipped = values.only(|scope| scope == Scope::Shipped)?;
    let mut notes = Vec::new();
    let (labels, old, before) = match current {
        None => ([SHIPPED, "current overrides"], viewer.view(&shipped), shipped),
        Some(Ok((view, current))) => (["current", "proposed"], Ok(view), current),
        // The proposal may be the very fix.
        Some(Err(halt)) => {
            notes.push(format!(
                "The current overrides halt, so this starts from the {SHIPPED}: {halt}"
            ));
            ([SHIPPED, "proposed"], viewer.view(&shipped), shipped)
        }
    };
    // A skill may ship a default that its guard rejects, so that every team must choose.
    let old = old.unwrap_or_else(|halt| View::halted(&halt));
    notes.extend(viewer.stood_in.notes());
    if subject.is_rendered {
        notes.extend(unread_changes(&before, values, [&old, &new]));
    }
    let views =
        |view| Views::from([(subject.label.clone(), Variants::from([(DEFAULT.to_owned(), view)]))]);
    Ok(Comparison::new(labels, &views(old), &views(new), notes))
}

/// Without this note, an override that matters on another route would look as if it did not apply.
fn unread_changes(
    before: &Customization,
    after: &Customization,
    views: [&View; 2],
) -> Option<String> {
    let changed = value::leaves(after.merged())
        .into_iter()
        .filter(|(path, node)| value::get(before.merged(), path) != Some(node));
    let is_read = |key: &String| {
        views.iter().any(|view| view.values.contains_key(&format!("customization.{key}")))
    };
    let unread: Vec<String> =
        changed.map(|(path, _)| path.join(".")).filter(|key| !is_read(key)).collect();
    (!unread.is_empty()).then(|| {
        format!("These differ too, but this route does not read them: {}", unread.join(", "))
    })
}

/// One file as it would be rendered.
pub fn show(
    project: &Project,
    subject: &InstalledSkill,
    values: &Customization,
    file: &str,
) -> Result<Vec<u8>> {
    let mut viewer = viewer(project, subject)?;
    let mut view = viewer.view(values)?;
    view.files.remove(file).ok_or_else(|| {
        let names: Vec<&str> = view.files.keys().map(String::as_str).collect();
        let is_source =
            viewer.renderer.is_some_and(|renderer| renderer.skill().sources().contains_key(file));
        let help = match closest(file, names.iter().copied()) {
            _ if is_source => "it renders to nothing with these values".to_owned(),
            Some(likely) => did_you_mean(likely),
            None => format!("the files are {}", names.join(", ")),
        };
        Diagnostic::new(Code::Usage, format!("`{file}` is not in the output")).with_help(help)
    })
}

fn viewer(project: &Project, subject: &InstalledSkill) -> Result<Viewer> {
    let tolerance =
        if project.includes_user() { Tolerance::Nothing } else { Tolerance::MissingConfig };
    Viewer::load(subject, &project.config(), tolerance)
}
