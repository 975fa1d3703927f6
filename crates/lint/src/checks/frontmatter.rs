//! SKILL-01 to SKILL-11: `SKILL.md` and its frontmatter.

use render_skill_core::source::suggest::{closest, did_you_mean};
use render_skill_core::source::text::{is_blank, shorten};

use crate::findings::Findings;
use crate::page::Page;
use crate::page::frontmatter::{Field, Fields, Yaml};
use crate::rule::Rule;
use crate::selection::is_bmad_name;
use crate::skill::{ParsedSkill, SKILL_FILE};
use crate::text::phrases;

/// Those of the Agent Skills specification, then those that agent hosts add.
const KNOWN_FIELDS: &str = "name|description|license|compatibility|metadata|allowed-tools|\
    agent|alwaysApply|argument-hint|arguments|background|context|disable-model-invocation|\
    disallowed-tools|effort|globs|hooks|mode|model|paths|shell|triggers|user-invocable|version|\
    when_to_use|when-to-use|<<";

/// Whether this is 1 to 64 lower-case letters, digits and single inner hyphens.
pub fn is_valid_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    name.len() <= 64 && name.split('-').all(is_word)
}

pub fn check(skill: &ParsedSkill, findings: &mut Findings) {
    let Some(page) = skill.skill_page() else { return no_skill_file(skill, findings) };
    if is_blank(&page.text()[page.body()..]) {
        let fix = "write the skill's instructions below the frontmatter";
        findings.at(Rule::NoBody, page.whole(), "SKILL.md has no instructions", fix);
    }
    let none = Fields::new();
    let fields = match page.frontmatter.as_ref().map(|frontmatter| &frontmatter.fields) {
        None => &none,
        Some(Ok(fields)) => fields,
        Some(Err((line, reason))) => {
            let fix = "write `key: value` lines between two `---` lines, and quote a value that holds `: `";
            findings.at(
                Rule::BrokenFrontmatter,
                page.on_line(*line),
                format!("the frontmatter {reason}"),
                fix,
            );
            // Unclosed, it is no frontmatter to a host, which then finds no name either.
            if page.body() > 0 { return } else { &none }
        }
    };
    let mut check = Check { skill, page, fields, findings };
    check.name();
    check.description();
    check.optional_fields();
}

fn no_skill_file(skill: &ParsedSkill, findings: &mut Findings) {
    if !skill.unreadable.is_empty() {
        return;
    }
    let fix = match skill.files.iter().find(|name| name.eq_ignore_ascii_case(SKILL_FILE)) {
        Some(miscased) => format!("rename {miscased} to {SKILL_FILE}"),
        None => "add one, with a name, a description and instructions".to_owned(),
    };
    let detail = format!("`{}` has no {SKILL_FILE}", skill.folder.name());
    findings.at(Rule::NoSkillFile, skill.place_of(SKILL_FILE), detail, fix);
}

struct Check<'a, 'f> {
    skill: &'a ParsedSkill<'a>,
    page: &'a Page,
    fields: &'a Fields,
    findings: &'a mut Findings<'f>,
}

impl<'a> Check<'a, '_> {
    fn report(&mut self, rule: Rule, line: usize, detail: impl AsRef<str>, fix: impl AsRef<str>) {
        self.findings.at(rule, self.page.on_line(line), detail, fix);
    }

    /// A field that must be text, with its line.
    fn required(&mut self, key: &str, rule: Rule, fix: &str) -> Option<(&'a str, usize)> {
        match self.fields.get(key) {
            None => {
                self.findings.at(
                    rule,
                    self.page.whole(),
                    format!("the frontmatter has no `{key}`"),
                    fix,
                );
            }
            Some(Field { line, value: Yaml::Text(text) }) if !is_blank(text) => {
                return Some((text, *line));
            }
            Some(Field { line, value: Yaml::Text(_) | Yaml::Null }) => {
                self.report(rule, *line, format!("`{key}` is empty"), fix);
            }
            Some(Field { line, value }) => {
                let detail = format!("`{key}` is {}, not a string", value.type_name());
                self.report(Rule::BrokenFrontmatter, *line, detail, "put it in quotes");
            }
        }
        None
    }

    fn name(&mut self) {
        let folder = self.skill.folder.name();
        let fix = format!("write `name: {folder}` in the frontmatter");
        let Some((name, line)) = self.required("name", Rule::NoName, &fix) else { return };
        let shown = shorten(name, 80);
        if !is_valid_name(name) {
            let fix =
                "use 1 to 64 lower-case letters and digits, with single hyphens between words";
            self.report(Rule::MalformedName, line, format!("`{shown}` is not a valid name"), fix);
        } else if self.skill.is_bmad && !is_bmad_name(name) {
            let fix = format!("call the skill and its folder `bmad-{name}`");
            self.report(
                Rule::MalformedName,
                line,
                format!("`{name}` does not start with `bmad-`"),
                fix,
            );
        }
        if !self.skill.is_called(name) {
            let detail = format!("the name is `{shown}`, but the folder is `{folder}`");
            self.report(Rule::NameUnlikeFolder, line, detail, "rename one to match the other");
        }
    }

    fn description(&mut self) {
        let fix = "add a `description` that says what the skill does and when to use it";
        let Some((text, line)) = self.required("description", Rule::NoDescription, fix) else {
            return;
        };
        self.limit_length(Rule::WeakDescription, "description", 1024);
        let lower = text.trim_start().to_lowercase();
        if self.skill.is_bmad
            && !lower.starts_with("deprecated")
            && !phrases!("use when|use whenever|use if").is_match(&lower)
        {
            let detail = "the description does not say when to use the skill";
            self.report(
                Rule::WeakDescription,
                line,
                detail,
                "add a sentence that starts with \"Use when\"",
            );
        }
        if text.contains(['<', '>']) {
            let fix = "say it in words: some hosts refuse them, or take them for markup";
            self.report(Rule::AngleBrackets, line, "the description has angle brackets", fix);
        }
    }

    fn limit_length(&mut self, rule: Rule, key: &str, limit: usize) {
        let Some(Field { line, value: Yaml::Text(text) }) = self.fields.get(key) else { return };
        let length = text.trim_end().chars().count();
        if length > limit {
            let detail = format!("`{key}` has {length} characters, and the limit is {limit}");
            self.report(rule, *line, detail, "shorten it, and move the detail into the body");
        }
    }

    fn optional_fields(&mut self) {
        self.limit_length(Rule::MalformedField, "compatibility", 500);
        for (key, Field { line, value }) in self.fields {
            match (&**key, value) {
                ("compatibility", Yaml::Text(_)) | ("compatibility" | "metadata", Yaml::Null) => {}
                ("compatibility", _) => {
                    let detail = format!("`compatibility` is {}, not a string", value.type_name());
                    self.report(Rule::MalformedField, *line, detail, "write it as one sentence");
                }
                ("metadata", Yaml::Map(entries)) => {
                    for [key, value] in
                        entries.as_chunks().0.iter().filter(|[_, v]| v.as_str().is_none())
                    {
                        let key = key.as_str().unwrap_or("?");
                        let detail =
                            format!("`metadata.{key}` is {}, not a string", value.type_name());
                        self.report(
                            Rule::MalformedField,
                            *line,
                            detail,
                            "write it as text in quotes",
                        );
                    }
                }
                ("metadata", _) => {
                    let detail = format!("`metadata` is {}, not a map", value.type_name());
                    self.report(
                        Rule::MalformedField,
                        *line,
                        detail,
                        "write indented `key: \"text\"` lines",
                    );
                }
                _ if KNOWN_FIELDS.split('|').any(|known| known == &**key) => {}
                _ => {
                    let fix = closest(key, KNOWN_FIELDS.split('|'))
                        .map_or("move it under `metadata`, or remove it".to_owned(), did_you_mean);
                    self.report(
                        Rule::UnknownField,
                        *line,
                        format!("`{key}` is not a known field"),
                        fix,
                    );
                }
            }
        }
    }
}
