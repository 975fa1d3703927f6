//! PATH-01, PATH-03, PATH-05 and REF-02: where the paths in a skill's text lead.

use render_skill_core::source::suggest::{closest, did_you_mean};

use crate::findings::Findings;
use crate::page::Page;
use crate::references::{
    self, Form, PROJECT_ROOT, Reference, SKILL_ROOT, has_extension, is_absolute, is_dotted,
    is_pattern, relative, resolve,
};
use crate::rule::Rule;
use crate::skill::{ParsedSkill, SKILL_FILE};
use crate::text::{self, phrases, regex};

/// Each takes a look at the disk, and a real page has tens.
const MOST_REFERENCES: usize = 5000;

pub fn check(skill: &ParsedSkill, findings: &mut Findings) {
    let paths = Paths { skill, starts_at_root: skill.entry_pages().any(declares_root) };
    let all =
        skill.pages.iter().flat_map(|page| references::on(page).map(move |found| (page, found)));
    let looked_at = all.filter(|(_, reference)| skill.is_bmad || reference.form == Form::Link);
    for (page, reference) in looked_at.take(MOST_REFERENCES) {
        if let Some((rule, detail, fix)) = paths.fault(page, &reference) {
            findings.on(rule, page, reference.range, detail, fix);
        }
    }
}

/// Whether a page says that paths start at the skill's folder.
fn declares_root(page: &Page) -> bool {
    phrases!("paths|path").find_iter(&page.prose).map(|found| found.range()).take(200).any(
        |found| {
            let sentence = &page.prose[page.sentence(found.start)];
            phrases!(r"bare|relative|resolv\w*|start\w*").is_match(sentence)
                && (phrases!("skill root|skill-root|its root").is_match(sentence)
                    || (phrases!("skill|this").is_match(sentence)
                        && phrases!("root|directory|folder|dir").is_match(sentence)
                        && !phrases!("project root|project-root").is_match(sentence)))
        },
    )
}

struct Paths<'a> {
    skill: &'a ParsedSkill<'a>,
    starts_at_root: bool,
}

type Fault = (Rule, String, String);

impl Paths<'_> {
    fn fault(&self, page: &Page, reference: &Reference) -> Option<Fault> {
        let (path, at) = (reference.path.as_str(), reference.range.start);
        let fault = match self.skill.is_bmad {
            true => self.absolute_own(page, path).or_else(|| self.outside(page, reference)),
            false => None,
        };
        let fault = fault.or_else(|| self.inside(page, reference))?;
        let is_meant = reference.form == Form::Link
            || !(page.is_example(at)
                || phrases!("never|don't|do not|avoid|instead of").is_match(page.lead(at)));
        is_meant.then_some(fault)
    }

    fn absolute_own(&self, page: &Page, path: &str) -> Option<Fault> {
        if !is_absolute(path) && !path.starts_with(PROJECT_ROOT) {
            return None;
        }
        // A lone `/README.md` may be the project's.
        let from_root = path.strip_prefix('/').filter(|file| file.contains('/'));
        if let Some(file) = from_root.filter(|file| self.skill.files.contains(*file)) {
            let detail = format!("`{path}` starts at the root of the disk, and not of the skill");
            let fix = format!("write `{}`", relative(page.folder(), file));
            return Some((Rule::MisplacedPath, detail, fix));
        }
        let name = self.skill.folder.name();
        let (above, file) = path.rsplit_once(&format!("/{name}/"))?;
        let is_own = above.ends_with("/skills")
            || (!is_state_folder(above) && self.skill.files.contains(file));
        is_own.then(|| {
            let detail = format!("`{path}` names the skill's own file by where it is installed");
            (Rule::MisplacedPath, detail, format!("write `{}`", relative(page.folder(), file)))
        })
    }

    fn outside(&self, page: &Page, reference: &Reference) -> Option<Fault> {
        let path = reference.path.as_str();
        if let Some(other) = self.other_skill(page, path) {
            let fix =
                format!("invoke the `{other}` skill, or move what both need into the project");
            return Some((
                Rule::ForeignPath,
                format!("`{path}` leads into the skill `{other}`"),
                fix,
            ));
        }
        let leaves = match path.strip_prefix('/') {
            Some(rest) => {
                let (top, below) = rest.split_once('/')?;
                let is_system = is_system_folder(top) && !below.is_empty();
                let lead = text::before(page.text(), reference.range.start, 10);
                let is_request = text::backwards(lead).next().is_some_and(|word| {
                    matches!(word, "GET" | "POST" | "PUT" | "PATCH" | "DELETE")
                });
                !is_request && ((is_system && !below.starts_with("bin/")) || path.ends_with(".md"))
            }
            None if is_absolute(path) => !path.ends_with(":/") && path != "~/",
            None => {
                (path.starts_with("../")
                    || path.starts_with("./../")
                    || path.starts_with(SKILL_ROOT))
                    && path.contains(char::is_alphanumeric)
                    && !page.is_sample()
                    && resolve(page.folder(), path).is_none()
            }
        };
        (leaves && !path.contains('…') && !path.contains("...")).then(|| {
            let detail =
                format!("`{path}` depends on the machine, or on where the skill is installed");
            (Rule::UnanchoredPath, detail, "start it with {project-root} or a config value".into())
        })
    }

    /// The name of the other skill whose folder a path leads into.
    fn other_skill(&self, page: &Page, path: &str) -> Option<String> {
        let root = self.skill.root();
        let climbs = path.contains("../") && resolve(page.folder(), path).is_none();
        let parts: Vec<&str> = path.split('/').collect();
        let is_skill = |position: usize| {
            let (above, name, below) =
                (&parts[..position], parts[position], &parts[position + 1..]);
            let is_candidate = super::frontmatter::is_valid_name(name)
                && !self.skill.is_called(name)
                && !is_state_folder(&above.join("/"));
            let is_installed =
                matches!(above, [.., tool, "skills"] if tool.starts_with('.') && *tool != "..");
            let is_among_skills =
                climbs || above.is_empty() || above.contains(&"_bmad") || above.contains(&"skills");
            let is_bmad = name.starts_with("bmad-")
                && !matches!(name, "bmad-method" | "bmad-output" | "bmad-code-org");
            let is_neighbour = || {
                let folder = root.with_file_name(name);
                (is_among_skills || path.starts_with(PROJECT_ROOT))
                    && (above.last() == Some(&"..") || has_extension(path))
                    && folder.join(SKILL_FILE).is_file()
                    && (climbs || folder.join(below.join("/")).is_file())
            };
            is_candidate
                && (is_installed
                    || (is_among_skills
                        && (is_bmad || (below == [SKILL_FILE] && !above.is_empty())))
                    || is_neighbour())
        };
        let is_own = || resolve(page.folder(), path).is_some_and(|own| self.skill.holds(&own));
        let position = (0..parts.len() - 1).find(|position| is_skill(*position))?;
        (!is_own()).then(|| parts[position].to_owned())
    }

    fn inside(&self, page: &Page, reference: &Reference) -> Option<Fault> {
        let skill = self.skill;
        let path = reference.path.as_str();
        let is_rooted = path.starts_with(SKILL_ROOT);
        if !page.is_markdown()
            || page.is_sample()
            || is_absolute(path)
            || is_pattern(path.trim_start_matches(SKILL_ROOT))
        {
            return None;
        }
        let is_link = reference.form == Form::Link;
        // `[text](url)` shows the form of a link, and `and/or` is no path.
        if !has_extension(path) && !(is_link && (path.contains('/') || path.starts_with("LICEN"))) {
            return None;
        }
        let here = resolve(page.folder(), path)?;
        if skill.holds(&here) {
            return None;
        }
        // A prompt may carry a file's text with it, as in `<reference path="a/b.md">`.
        if !is_link && page.text().contains(&format!("path=\"{path}\">")) {
            return None;
        }
        let lead = page.lead(reference.range.start);
        let verb = text::backwards(lead).next().unwrap_or_default();
        let is_name = !is_link && !path.contains('/');
        let is_bare = !is_dotted(path) && !is_rooted;
        if let Some(file) = resolve("", path).filter(|file| skill.holds(file)) {
            // The Agent Skills specification itself has paths start at the skill's folder.
            let is_fine = is_bare && (self.starts_at_root || !skill.is_bmad);
            if is_fine
                || (is_name && !matches!(verb, "read" | "follow" | "load" | "open"))
                || (is_bare && reference.form == Form::Word && !path.ends_with(".md"))
            {
                return None;
            }
            let rule = if skill.is_bmad { Rule::MisplacedPath } else { Rule::MissingFile };
            let detail = format!(
                "`{path}` resolves from the skill's folder, but not from `{}/`",
                page.folder()
            );
            return Some((rule, detail, format!("write `{}`", relative(page.folder(), &file))));
        }
        let is_expected = match reference.form {
            Form::Link => true,
            Form::Word => false,
            Form::Code if is_name => {
                let is_elsewhere =
                    || skill.files.iter().any(|file| file.ends_with(&format!("/{path}")));
                (path.starts_with("step-")
                    || (verb == "follow" && path.starts_with(char::is_lowercase)))
                    && !is_elsewhere()
            }
            Form::Code => {
                let sentence = &page.prose[page.sentence(reference.range.start)];
                could_be_own(skill, path)
                    && !is_project_file(path.trim_start_matches("./"))
                    && !is_output(lead)
                    && !phrases!("exists|present|optional").is_match(sentence)
            }
        };
        is_expected.then(|| {
            (
                Rule::MissingFile,
                format!("`{path}` does not exist"),
                likely_file(skill, page.folder(), &here),
            )
        })
    }
}

/// The top folders of a machine, as opposed to the first part of a URL's path or a slash command.
fn is_system_folder(name: &str) -> bool {
    regex!("^(Users|home|root|etc|opt|var|usr|tmp|mnt|srv|private|Volumes|Library)$").is_match(name)
}

/// With `./` before them, these still mean the project's.
fn is_project_file(name: &str) -> bool {
    let names = regex!(concat!(
        r"^((package|tsconfig)\.json|(Cargo|pyproject)\.toml|requirements\.txt|go\.mod|pom\.xml",
        r"|(AGENTS|CLAUDE)\.md)$",
    ));
    names.is_match(name)
}

/// Whether folders named after skills are kept here, which are not the skills' own.
fn is_state_folder(folder: &str) -> bool {
    folder.split('/').any(|part| matches!(part, "memory" | "_memory" | "custom" | "render"))
}

/// Whether a relative path reads as one into the skill, rather than into the project.
pub fn could_be_own(skill: &ParsedSkill, path: &str) -> bool {
    let (top, _) = path.split_once('/').unwrap_or_default();
    is_dotted(path)
        || top == SKILL_ROOT
        || matches!(top, "references" | "steps")
        || (!top.is_empty() && !matches!(top, "docs" | "src" | "tests") && skill.holds(top))
        || (matches!(top, "assets" | "templates" | "prompts") && path.ends_with(".md"))
}

/// Whether these words lead up to a file that is yet to be made.
fn is_output(lead: &str) -> bool {
    let last: Vec<&str> = text::backwards(lead).take(2).collect();
    let maker = phrases!("writes?|creates?|saves?|output|generate|append");
    last.iter().any(|word| maker.is_match(word))
        || (last.first().is_some_and(|word| matches!(*word, "to" | "into" | "as" | "at"))
            && maker.is_match(lead))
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
