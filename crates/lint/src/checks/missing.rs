//! Files that a skill names and does not have.
//!
//! A relative path may as well mean a file of the project, or one that is yet to be made. So apart
//! from links, a path counts only where something shows that it means the skill's own file.

use std::cell::LazyCell;

use render_skill_core::files::layout::SKILL_FILE;
use render_skill_core::source::suggest::{closest, did_you_mean};

use crate::findings::Fault;
use crate::page::Page;
use crate::references::{
    Form, Reference, below_root, has_extension, is_absolute, is_dotted, is_pattern, relative,
    resolve,
};
use crate::rule::Rule;
use crate::skill::ParsedSkill;
use crate::text::{self, phrases, regex};

pub struct MissingFiles<'a> {
    skill: &'a ParsedSkill<'a>,
    /// Whether bare paths may start at the skill's folder in any of its files. The Agent Skills
    /// specification says so, and BMAD's conventions ask a skill to declare it.
    starts_at_root: bool,
}

impl<'a> MissingFiles<'a> {
    pub fn new(skill: &'a ParsedSkill<'a>) -> Self {
        Self { skill, starts_at_root: !skill.is_bmad || skill.entry_pages().any(declares_root) }
    }

    pub fn fault(&self, page: &Page, reference: &Reference) -> Option<Fault> {
        let (skill, path) = (self.skill, reference.path.as_str());
        let is_link = reference.form == Form::Link;
        // `[text](url)` shows the form of a link, and `and/or` is no path.
        let is_file = has_extension(path)
            || below_root(path).is_some()
            || (is_link && (path.contains('/') || path.starts_with("LICEN")))
            || (reference.form == Form::Program && path.starts_with("scripts/"));
        if !is_file
            || !page.is_markdown()
            || page.is_sample()
            || is_absolute(path)
            || is_pattern(path)
        {
            return None;
        }
        let Some(here) = resolve(page.folder(), path) else {
            return self.missing_sibling(page, reference);
        };
        if skill.holds(&here) {
            return None;
        }
        if let Some(file) = resolve("", path).filter(|file| skill.holds(file)) {
            return self.misplaced(page, reference, &file);
        }
        let is_missing = if is_link {
            !is_in_a_pattern(page, reference.range.start)
        } else {
            self.means_own_file(page, reference) && !self.is_excused(page, reference)
        };
        is_missing.then(|| {
            let fix = likely_file(skill, page.folder(), &here);
            (Rule::MissingFile, format!("`{path}` does not exist"), fix)
        })
    }

    /// A path that leads to `file` from the skill's folder, but not from its own page.
    fn misplaced(&self, page: &Page, reference: &Reference, file: &str) -> Option<Fault> {
        let (path, at) = (reference.path.as_str(), reference.range.start);
        let is_bare = !is_dotted(path);
        let is_fine = match reference.form {
            _ if is_bare && self.starts_at_root => true,
            Form::Link => false,
            // A command starts from the working directory, wherever it is written.
            Form::Program | Form::Argument => true,
            _ if !self.skill.is_bmad || is_inlined(page, path) => true,
            _ if self.skill.is_lesson(page) && !is_order(page.word_before(at)) => true,
            _ if !path.contains('/') => {
                !matches!(page.word_before(at), "read" | "follow" | "load" | "open")
            }
            form => is_bare && form == Form::Word && !path.ends_with(".md"),
        };
        (!is_fine).then(|| {
            let rule = if self.skill.is_bmad { Rule::MisplacedPath } else { Rule::MissingFile };
            let folder = page.folder();
            let detail =
                format!("`{path}` resolves from the skill's folder, but not from `{folder}/`");
            (rule, detail, format!("write `{}`", relative(folder, file)))
        })
    }

    fn missing_sibling(&self, page: &Page, reference: &Reference) -> Option<Fault> {
        let path = reference.path.as_str();
        let is_skill_file = path.ends_with(&format!("/{SKILL_FILE}"));
        // From a folder that stands for the skill, to see where among its siblings the path ends.
        let from = if below_root(path).is_some() { "" } else { page.folder() };
        let rest = below_root(path).unwrap_or(path);
        let target = match resolve(&format!("{}/{from}", self.skill.folder.name()), rest) {
            Some(sibling) if sibling.contains('/') || !has_extension(&sibling) => {
                self.skill.root().parent()?.join(sibling)
            }
            None if is_skill_file => {
                self.skill.root().join(from).join(rest.trim_start_matches('/'))
            }
            _ => return None,
        };
        let is_meant =
            reference.form == Form::Link || (is_skill_file && reference.form == Form::Code);
        // The specification lets a path in any file start at the skill's folder.
        let is_from_root = || self.skill.root().join(path).exists();
        (is_meant && !target.exists() && !is_from_root()).then(|| {
            let detail = format!("`{path}` leads out of the skill, to a file that does not exist");
            (
                Rule::MissingSibling,
                detail,
                "correct the path, or invoke that skill by its name".into(),
            )
        })
    }

    fn means_own_file(&self, page: &Page, reference: &Reference) -> bool {
        let (skill, path, at) = (self.skill, reference.path.as_str(), reference.range.start);
        let is_ordered = LazyCell::new(|| is_order(page.word_before(at)));
        let is_own = match reference.form {
            _ if below_root(path).is_some() => true,
            Form::Link => true,
            Form::Word | Form::Argument => false,
            Form::Code if !path.contains('/') => return self.is_own_name(page, reference),
            // `./` is the working directory to a shell, and often to an author.
            _ if is_dotted(path)
                && !(path.starts_with("./") && could_be_own(skill, &path[2..])) =>
            {
                let is_page = path.ends_with(".md");
                let is_meant =
                    if skill.is_bmad { is_page || *is_ordered } else { is_page && *is_ordered };
                reference.form == Form::Code && is_meant && !is_project_file(path)
            }
            // Projects have folders of these names too.
            _ if ["templates", "prompts"]
                .iter()
                .any(|top| path.starts_with(top) && !skill.holds(top)) =>
            {
                *is_ordered && could_be_own(skill, path)
            }
            // Most repositories have scripts, so the skill's own are told by how they are named.
            Form::Code if path.starts_with("scripts/") => {
                could_be_own(skill, path) && (*is_ordered || is_offered(page, at))
            }
            Form::Code | Form::Program => could_be_own(skill, path),
        };
        if !is_own {
            false
        } else if skill.is_lesson(page) {
            page.word_before(at) == "see"
        } else if skill.is_about_skills() {
            *is_ordered
        } else {
            *is_ordered || reference.form == Form::Program || !page.is_among_examples(at)
        }
    }

    /// Whether a name without a folder, which the agent is told to read, is one of the skill's.
    fn is_own_name(&self, page: &Page, reference: &Reference) -> bool {
        let (name, at) = (reference.path.as_str(), reference.range.start);
        let (files, verb) = (&self.skill.files, page.word_before(at));
        let is_elsewhere = || files.iter().any(|file| file.ends_with(&format!("/{name}")));
        let is_step = name.starts_with("step-")
            && (is_order(verb) || phrases!("next|proceed|continue|go").is_match(page.lead(at)));
        let is_followed =
            self.skill.is_bmad && verb == "follow" && name.starts_with(char::is_lowercase);
        let is_slip = || {
            let names = files.iter().map(String::as_str).take(500);
            is_order(verb)
                && !is_project_file(name)
                && closest(name, names).is_some_and(|near| near != SKILL_FILE)
        };
        (is_step || is_followed || is_slip()) && !is_elsewhere()
    }

    /// Whether the text or the disk explains why the file is not in the skill.
    fn is_excused(&self, page: &Page, reference: &Reference) -> bool {
        let (path, at) = (reference.path.as_str(), reference.range.start);
        let sentence = page.sentence(at);
        let near =
            sentence.start.max(at.saturating_sub(60))..sentence.end.min(reference.range.end + 60);
        let sentence = text::after(&page.prose, near.start, near.len());
        let may_lack = phrases!(
            "exists?|present|optional|if available|missing|removed|deleted",
            "no longer|coming soon|planned"
        );
        let is_placeholder =
            regex!(r"(?i)(^|/)(foo|bar|x|file|filename|name|example|(my|your|some)[_-]\w+)\.");
        if may_lack.is_match(sentence) || is_placeholder.is_match(path) || is_inlined(page, path) {
            return true;
        }
        let file = below_root(path).unwrap_or(path).trim_start_matches(['.', '/']);
        if self.skill.markdown_pages().any(|page| makes(page, file)) {
            return true;
        }
        match below_root(path) {
            // No host defines this one, and some authors mean their plugin by it.
            Some(_) => path.starts_with("{baseDir}") && self.is_above(file),
            None => {
                self.is_anothers(page, reference)
                    || self.is_in_a_checkout(page, reference)
                    || self.skill.files.iter().any(|held| held.ends_with(&format!("/{file}")))
            }
        }
    }

    /// Whether a script may be one of a repository that the skill has the agent clone or enter.
    fn is_in_a_checkout(&self, page: &Page, reference: &Reference) -> bool {
        let path = reference.path.trim_start_matches("./");
        let Some((folder, _)) = path
            .rsplit_once('/')
            .filter(|_| reference.form == Form::Program || path.starts_with("scripts/"))
        else {
            return false;
        };
        let enters = regex!(r"\bgit clone\b|\bdocker (run|exec)\b|(?m)^\s*cd\s+[\w/~]");
        let mut pages = self.skill.skill_page().into_iter().chain([page]);
        !self.skill.holds(folder) || pages.any(|page| page.speaks_of(enters))
    }

    /// Whether the path starts in the plugin or the repository that holds the skill.
    fn is_above(&self, path: &str) -> bool {
        self.skill.root().ancestors().skip(1).take(4).any(|folder| folder.join(path).exists())
    }

    /// Whether a relative path is said or seen to start in another skill, or in a repository.
    fn is_anothers(&self, page: &Page, reference: &Reference) -> bool {
        let (path, root) = (reference.path.as_str(), self.skill.root());
        let said = &page.prose[page.paragraph(reference.range.start)];
        let elsewhere = phrases!(
            r"repo|repository|upstream|codebase|(project|plugin)('s| root)|(your|the user's) project",
            r"(each|other|another|that|its|their) (\w+ )?skills?|the \w+ skill's|checkout|container",
        );
        let names = regex!(r"\b[a-z0-9]+(-[a-z0-9]+)+\b|`[a-z]+`");
        let is_sibling = |name: &str| {
            !self.skill.is_called(name)
                && (name.starts_with("bmad-") || root.with_file_name(name).join(path).exists())
        };
        let owner = regex!(r"\b(\w+)(?:'|’)s\s+(`(?u:[^`])*`(,|\s+and)\s+)*`?$")
            .captures(page.lead(reference.range.start));
        owner.is_some_and(|owner| &owner[1] != "skill")
            || elsewhere.is_match(said)
            || names
                .find_iter(said)
                .take(20)
                .any(|name| is_sibling(name.as_str().trim_matches('`')))
            || regex!(r"[a-z0-9]-[a-z0-9]+[`*]* skill\b").is_match(said)
            || self.is_above(path)
    }
}

/// Whether a page says that paths start at the skill's folder.
fn declares_root(page: &Page) -> bool {
    phrases!("paths?").find_iter(&page.prose).take(200).any(|found| {
        let sentence = &page.prose[page.sentence(found.start())];
        phrases!(r"bare|relative|resolv\w*|start\w*").is_match(sentence)
            && (phrases!("skill root|skill-root|its root").is_match(sentence)
                || (phrases!("skill|this").is_match(sentence)
                    && phrases!("root|directory|folder|dir").is_match(sentence)
                    && !phrases!("project root|project-root").is_match(sentence)))
    })
}

fn is_order(verb: &str) -> bool {
    ["read", "see", "load", "follow", "run", "open", "consult", "execute", "apply"].contains(&verb)
}

/// Whether what stands at a byte is an entry of a list, or something to use.
fn is_offered(page: &Page, at: usize) -> bool {
    let before = &page.prose[page.paragraph(at).start..at];
    let is_listed = (page.is_in_row(at) || !before.contains(char::is_alphabetic))
        && page.heading_has(at, phrases!("scripts?|resources|files|tools|helpers|utilities"));
    is_listed
        || phrases!("use|using|uses|with|via|run|runs|call|invoke|script|helper|bundled")
            .is_match(page.lead(at))
}

/// Whether a link belongs to a document that the agent is to write, which the page shows in place.
fn is_in_a_pattern(page: &Page, at: usize) -> bool {
    let nearby = text::before(page.text(), at + 500, 1000);
    regex!(r#"\{\{[#/](if|each|unless)\b"#).is_match(nearby)
        || regex!(r#"(example|"): "?(- )?$"#).is_match(page.lead(at))
}

/// A prompt may carry a file's text with it, as in `<reference path="a/b.md">`.
fn is_inlined(page: &Page, path: &str) -> bool {
    page.text().contains(&format!("path=\"{path}\">"))
}

/// Whether a page tells the agent to make this file, or shows its text under its name.
fn makes(page: &Page, file: &str) -> bool {
    let maker = regex!(concat!(
        r"(?i)(\b(writ|creat|sav|generat|append|add|put|stor|output|record|log|copy)\w*\b",
        r"((?u:.)*\b(to|into|as|at|in))?(\s+(a|the|new|file|script))*",
        r"|>|\s-o|--out[\w-]*|\b(touch|tee|mkdir( -p)?|cp\s+[!-~]+)|^\s*(#|//))",
        r#"[\s:*`"'=]*[\w{}$./-]*$"#,
    ));
    memchr::memmem::find_iter(page.text().as_bytes(), file).take(20).any(|at| {
        let line = text::trailing(text::before(page.text(), at, 120), |c| c != '\n');
        let clause = line.rsplit(". ").next().unwrap_or(line);
        maker.is_match(clause) && !is_order(page.word_before(at))
    })
}

/// These mean the project's, even with `./` before them.
fn is_project_file(path: &str) -> bool {
    let names = regex!(concat!(
        r"^(\./)?((package|tsconfig)\.json|(Cargo|pyproject)\.toml|requirements\.txt|go\.mod",
        r"|pom\.xml|(AGENTS|CLAUDE|README|CONTRIBUTING)\.md)$",
    ));
    names.is_match(path)
}

/// Whether a relative path reads as one into the skill, rather than into the project.
pub fn could_be_own(skill: &ParsedSkill, path: &str) -> bool {
    let (top, _) = path.split_once('/').unwrap_or_default();
    match top {
        "." | ".." | "references" | "steps" => true,
        "" | "docs" | "src" | "tests" | "test" | "lib" | "config" => false,
        "assets" | "templates" | "prompts" if path.ends_with(".md") => true,
        _ => below_root(path).is_some() || (!top.starts_with('.') && skill.holds(top)),
    }
}

/// What to do about a missing file, which is `wanted` from the skill's folder.
pub fn likely_file(skill: &ParsedSkill, folder: &str, wanted: &str) -> String {
    let mut files = skill.files.iter().map(String::as_str).take(500);
    let file_name = wanted.rsplit('/').next();
    let likely = closest(wanted, files.clone())
        .or_else(|| files.find(|file| file.rsplit('/').next() == file_name));
    likely.map_or("add the file, or correct the path".to_owned(), |file| {
        did_you_mean(relative(folder, file))
    })
}
