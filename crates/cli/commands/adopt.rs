//! `adopt`: chooses the files, switches them or switches them back, and says what changed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use render_skill_core::files::{self, Syntax};
use render_skill_core::project::lookup;
use render_skill_core::skill::walk;
use render_skill_core::source::text::{counted, one_line};
use render_skill_core::{Project, Result, SkillFolder};

use crate::adopt::calls;
use crate::adopt::record::{Change, Record};
use crate::args::Lookup;
use crate::output::{self, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Only this skill, which may be outside the project (repeatable) [default: the project's]
    #[arg(short, long = "skill", value_name = "SKILL")]
    skills: Vec<PathBuf>,

    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Restore the files that adopt changed; exit 1 if one was changed since
    #[arg(long)]
    undo: bool,

    #[command(flatten)]
    lookup: Lookup,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let project = self.lookup.project.open()?;
        // Switching only one of a name's equal copies would make them differ, and the name halt.
        let copies = |skill: &PathBuf| lookup::copies(skill, Some(&project), &self.lookup.roots);
        let named = self.skills.iter().map(copies).collect::<Result<Vec<_>>>()?.concat();
        let record = Record::load(&project)?;
        if self.undo {
            self.undo(&project, &named, record)
        } else {
            self.adopt(&project, &named, record)
        }
    }

    fn adopt(
        &self,
        project: &Project,
        named: &[SkillFolder],
        mut record: Record,
    ) -> Result<Status> {
        let mut switched = Vec::new();
        for path in self.markdown_files(project, named)? {
            let name = files::relative(&path, project.root()).to_owned();
            let original = files::read(&path, &name)?;
            let edits = calls::edits(&original);
            if edits.is_empty() {
                note_other_encoding(&name, &original)?;
                continue;
            }
            let adopted = calls::apply(&original, &edits);
            let mut change = Change::new(&original, &edits, &adopted);
            let earlier = record.files.get(&name);
            change.is_partial = earlier.is_some_and(|earlier| earlier.survives_in(&original));
            record.files.insert(name.clone(), change);
            switched.push((path, name, adopted));
        }
        if switched.is_empty() {
            say("Nothing to change: no skill calls the Python scripts.")?;
            return Ok(Status::Fine);
        }
        // The record goes first, so that an interrupted run can still be undone.
        if !self.dry_run {
            record.save(project)?;
        }
        for (path, name, adopted) in &switched {
            self.write(path, adopted)?;
            say(&format!("{} {name}", if self.dry_run { "would change" } else { "changed" }))?;
        }
        let files = counted(switched.len(), "file");
        say(&match self.dry_run {
            true => format!("Would switch {files} to render-skill."),
            false => {
                format!("Switched {files} to render-skill. `render-skill adopt --undo` goes back.")
            }
        })?;
        Ok(Status::Fine)
    }

    /// Every copy of every skill, with links resolved so that each file comes once.
    fn markdown_files(
        &self,
        project: &Project,
        named: &[SkillFolder],
    ) -> Result<BTreeSet<Utf8PathBuf>> {
        let mut allowed = vec![project.root().to_owned()];
        allowed.extend(named.iter().map(|skill| skill.root().to_owned()));
        let mut skills = named.to_vec();
        if named.is_empty() {
            let given = self.lookup.roots.iter().map(|root| files::resolve(root));
            let given = given.collect::<Result<Vec<_>>>()?;
            skills =
                render_skill_analysis::installed::all_copies(project, &[], &self.lookup.roots)?;
            allowed.extend(given);
        }
        let is_allowed = |path: &Utf8Path| allowed.iter().any(|folder| path.starts_with(folder));
        let mut files = BTreeSet::new();
        for skill in skills {
            if !is_allowed(skill.root()) {
                say(&format!(
                    "left alone {}: outside the project; name it with --skill",
                    skill.root()
                ))?;
                continue;
            }
            let found = walk::files(skill.root(), |name| name.ends_with(".md"))?;
            let resolved =
                found.iter().filter_map(|file| files::resolve(file.path.as_std_path()).ok());
            files.extend(resolved.filter(|path| is_allowed(path) && path.is_file()));
        }
        Ok(files)
    }

    fn undo(&self, project: &Project, named: &[SkillFolder], mut record: Record) -> Result<Status> {
        let (mut restored, mut left_alone) = (0, 0);
        let mut remaining = std::collections::BTreeMap::new();
        for (name, change) in std::mem::take(&mut record.files) {
            let path = files::resolve_future(project.root().join(&name).as_std_path())?;
            if !named.is_empty() && !named.iter().any(|skill| path.starts_with(skill.root())) {
                remaining.insert(name, change);
                continue;
            }
            let Some(current) = files::read_optional(&path, &name)? else {
                say(&format!("skipped {name}: it no longer exists"))?;
                continue;
            };
            // A record may come with a checkout, so outside the project it can only undo a real switch.
            let is_genuine = |original: &Vec<u8>| {
                path.starts_with(project.root())
                    || calls::apply(original, &calls::edits(original)) == current
            };
            if let Some(original) = change.undo(&current).filter(is_genuine) {
                self.write(&path, &original)?;
                say(&format!(
                    "{} {name}",
                    if self.dry_run { "would restore" } else { "restored" }
                ))?;
                restored += 1;
                if change.is_partial {
                    say(&format!(
                        "left alone the calls that {name} had switched before it was edited"
                    ))?;
                    left_alone += 1;
                }
            } else if !change.is_undone(&current) {
                say(&format!("left alone {name}: it was changed since"))?;
                remaining.insert(name, change);
                left_alone += 1;
            }
        }
        record.files = remaining;
        if !self.dry_run {
            record.save(project)?;
        }
        let verb = if self.dry_run { "Would restore" } else { "Restored" };
        say(&match (restored, left_alone) {
            (0, 0) => "Nothing to undo.".to_owned(),
            (_, 0) => format!("{verb} {}.", counted(restored, "file")),
            _ => format!("{verb} {}; {left_alone} left alone.", counted(restored, "file")),
        })?;
        Ok(Status::findings_if(left_alone > 0))
    }

    fn write(&self, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
        if self.dry_run { Ok(()) } else { files::replace(path, bytes) }
    }
}

/// A call in UTF-16 is not found byte by byte, and must not be passed over in silence.
fn note_other_encoding(name: &str, bytes: &[u8]) -> Result<()> {
    let is_utf16 = bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]);
    let decoded =
        is_utf16.then(|| files::decode(name, None, bytes, Syntax::Markdown).ok()).flatten();
    if decoded.is_some_and(|document| !calls::edits(document.text.as_bytes()).is_empty()) {
        say(&format!("left alone {name}: it is UTF-16; save it as UTF-8 and adopt again"))?;
    }
    Ok(())
}

fn say(line: &str) -> Result<()> {
    output::print(one_line(line) + "\n")
}
