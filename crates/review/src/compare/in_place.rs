//! What patches ask of the files that are not rendered, whether or not `apply` has written it.

use std::collections::BTreeMap;

use render_skill_analysis::installed::InstalledSkill;
use render_skill_analysis::rewrites::{Records, with_text};
use render_skill_core::edit::Edit;
use render_skill_core::files::{self, Syntax, layout};
use render_skill_core::layers::Stack;
use render_skill_core::patch::{self, Texts};
use render_skill_core::{Layer, Project, Result};

use super::content::Content;
use super::view::Files;

/// The files that `apply` would change, each as it would then be. `None` is a removed file.
pub type Pending = BTreeMap<String, Option<Content>>;

/// The edits that are for `apply` to make.
pub fn edits<'a>(skill: &InstalledSkill, stack: &'a Stack) -> Vec<&'a Edit> {
    let applied = stack.edits().filter(|(layer, edit)| is_applied(skill, layer, edit));
    applied.map(|(_, edit)| &**edit).collect()
}

fn is_applied(skill: &InstalledSkill, layer: &Layer, edit: &Edit) -> bool {
    layer.scope().is_shared() && is_for_file_in_place(skill, edit)
}

pub fn is_for_file_in_place(skill: &InstalledSkill, edit: &Edit) -> bool {
    edit.file().is_some_and(|name| !(skill.is_rendered && patch::is_rendered_file(name)))
}

/// What `apply` would do to the installed skill, if these were its layers.
pub fn pending(project: &Project, skill: &InstalledSkill, stack: &Stack) -> Result<Pending> {
    if edits(skill, stack).is_empty() && !project.root().join(layout::APPLY_RECORD).exists() {
        return Ok(Pending::new());
    }
    let installed = Records::load(project)?.files_of(skill.folder.root())?;
    let (mut texts, mut wanted) = (Texts::new(), Pending::new());
    for (name, file) in &installed {
        match file.shipped()?.map(|bytes| files::decode(name, None, bytes, Syntax::Markdown)) {
            Some(Ok(document)) => _ = texts.insert(name.clone(), document.text.clone()),
            // No edit can change what is not text.
            Some(Err(_)) => continue,
            None => {}
        }
        wanted.insert(name.clone(), None);
    }
    patch::edit_installed_files(&mut texts, stack, |layer, edit| is_applied(skill, layer, edit))?;
    for (name, text) in texts {
        let content = match installed.get(&name) {
            Some(file) => {
                Content::new(file.as_adopted(&with_text(file.shipped()?.unwrap_or(b""), &text)))
            }
            None => Content::new(text.as_bytes()),
        };
        wanted.insert(name, Some(content));
    }
    let current = |name: &String| installed.get(name)?.current.as_ref().map(Content::new);
    wanted.retain(|name, content| *content != current(name));
    Ok(wanted)
}

/// Gives one of `files` another content, or removes it.
pub fn set(files: &mut Files, name: &str, content: Option<Content>) {
    match content {
        Some(content) => files.insert(name.to_owned(), content),
        None => files.remove(name),
    };
}
