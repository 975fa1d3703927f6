//! AGENT-01 to AGENT-08: skills that are a persona with a menu.

use std::collections::BTreeSet;

use regex::Regex;
use render_skill_core::source::text::is_blank;
use render_skill_core::value::Node;
use render_skill_report::Severity;
use serde::Serialize;

use super::paths::{could_be_own, likely_file};
use crate::findings::Findings;
use crate::page::{Heading, Page, tags};
use crate::references::{self, Form, PROJECT_ROOT, SKILL_ROOT, has_extension, is_pattern, resolve};
use crate::rule::Category;
use crate::rule::Rule;
use crate::skill::ParsedSkill;
use crate::text::{self, phrases};

pub fn check(skill: &ParsedSkill, findings: &mut Findings) {
    let table = table(skill);
    if table.is_none() && !skill.skill_page().is_some_and(has_persona) {
        return;
    }
    if let Some(agent) = table {
        metadata(agent, findings);
    }
    for item in menu(skill).iter().take(1000) {
        menu_item(skill, item, findings);
    }
    sections(skill, findings);
    for page in skill.entry_pages() {
        capabilities(skill, page, findings);
    }
    for page in skill.pages.iter().filter(|page| !page.is_sample()) {
        leftovers(page, findings);
    }
    if setting(skill, "agent_type") != Some("stateless") {
        memory(skill, findings);
    }
}

fn table<'a>(skill: &'a ParsedSkill) -> Option<&'a Node> {
    skill.table()?.get("agent").filter(|agent| agent.as_table().is_some())
}

fn setting<'a>(skill: &'a ParsedSkill, key: &str) -> Option<&'a str> {
    table(skill)?.field(key)?.as_str()
}

fn menu<'a>(skill: &'a ParsedSkill) -> &'a [Node] {
    table(skill).and_then(|agent| agent.field("menu")?.as_list()).unwrap_or_default()
}

/// Whether a field is there and says something.
fn is_given(table: &Node, key: &str) -> bool {
    table.field(key).is_some_and(|node| {
        !node.as_str().is_some_and(is_blank) && node.as_list().is_none_or(|items| !items.is_empty())
    })
}

fn section<'a>(page: &'a Page, heading: &Heading) -> &'a str {
    text::after(
        &page.prose,
        heading.range.end,
        heading.section_end.saturating_sub(heading.range.end),
    )
}

/// One such heading is not enough: a skill about users has personas, and any skill has principles.
fn has_persona(page: &Page) -> bool {
    let headed = |topics: &[&str]| {
        page.markdown.headings.iter().find(|heading| topics.contains(&heading.topic().as_str()))
    };
    let identity = headed(&["identity", "persona", "your identity", "identity seed"]);
    let style = headed(&["communication style"]);
    let others = headed(&["principles", "core principles"]).or(headed(&["on activation"]));
    identity.is_some_and(|heading| {
        phrases!("you are|you're|act as").is_match(text::after(section(page, heading), 0, 300))
    }) || [identity, style, others].iter().flatten().count() > 1
}

fn metadata(agent: &Node, findings: &mut Findings) {
    let kind = agent.field("agent_type");
    if let Some(kind) = kind.filter(|kind| {
        !kind.as_str().is_some_and(|kind| matches!(kind, "stateless" | "memory" | "autonomous"))
    }) {
        let detail = format!("{} is not an agent type", kind.value.brief());
        findings.at(
            Rule::UnknownAgentType,
            kind.origin.place(),
            detail,
            "write \"stateless\", \"memory\" or \"autonomous\"",
        );
    }
    let keys = ["title", "icon", "code", "description"];
    for key in keys[..if kind.is_some() { 4 } else { 2 }].iter().filter(|key| !is_given(agent, key))
    {
        let fix = format!("add `{key}`: lists of agents show it");
        findings.at(
            Rule::NoAgentMetadata,
            agent.origin.place(),
            format!("[agent] has no `{key}`"),
            fix,
        );
    }
}

fn menu_item(skill: &ParsedSkill, item: &Node, findings: &mut Findings) {
    let name = item.field("code").and_then(Node::as_str).filter(|code| !is_blank(code));
    let name = name.map_or("a menu item".to_owned(), |code| format!("the menu item `{code}`"));
    let mut report = |problem: &str, fix: &str| {
        findings.at(Rule::BadMenuItem, item.origin.place(), format!("{name} {problem}"), fix);
    };
    for key in ["code", "description"].into_iter().filter(|key| !is_given(item, key)) {
        report(
            &format!("has no `{key}`"),
            "add it: the user picks an item by its code and its description",
        );
    }
    match (is_given(item, "skill"), is_given(item, "prompt")) {
        (true, true) => report("has both `skill` and `prompt`", "keep one of them"),
        (false, false) => report("has neither `skill` nor `prompt`", "add one of them"),
        _ => {}
    }
    let Some((node, prompt)) = item.field("prompt").and_then(|node| Some((node, node.as_str()?)))
    else {
        return;
    };
    for path in references::paths_in(prompt).take(100).map(|range| &prompt[range]) {
        if let Some(file) = missing_file(skill, path).filter(|_| could_be_own(skill, path)) {
            let detail = format!("{name} points to `{path}`, which does not exist");
            findings.at(
                Rule::MissingCapability,
                node.origin.place(),
                detail,
                likely_file(skill, "", &file),
            );
        }
    }
}

/// The file of the skill that a path from its root names, if there is no such file.
fn missing_file(skill: &ParsedSkill, path: &str) -> Option<String> {
    let is_file = has_extension(path)
        && !is_pattern(path.trim_start_matches(SKILL_ROOT))
        && !references::is_absolute(path);
    resolve("", path).filter(|file| is_file && !skill.holds(file))
}

fn capability_sections(page: &Page) -> impl Iterator<Item = &Heading> {
    page.markdown
        .headings
        .iter()
        .filter(|heading| heading.level > 1 && phrases!("capabilities").is_match(&heading.topic()))
}

fn capabilities(skill: &ParsedSkill, page: &Page, findings: &mut Findings) {
    let sections: Vec<_> = capability_sections(page)
        .take(10)
        .map(|heading| heading.range.end..heading.section_end)
        .collect();
    let listed = references::on(page).filter(|reference| {
        sections.iter().any(|section| section.contains(&reference.range.start))
    });
    for reference in listed.take(1000) {
        let (path, at) = (reference.path.as_str(), reference.range.start);
        let is_loaded = || {
            text::backwards(page.lead(at))
                .next()
                .is_some_and(|verb| matches!(verb, "load" | "follow"))
        };
        let is_own = reference.form == Form::Link || could_be_own(skill, path) || is_loaded();
        if let Some(file) = missing_file(skill, path).filter(|_| is_own && !page.is_example(at)) {
            let detail = format!("a capability points to `{path}`, which does not exist");
            findings.on(
                Rule::MissingCapability,
                page,
                reference.range.clone(),
                detail,
                likely_file(skill, "", &file),
            );
        }
    }
}

fn sections(skill: &ParsedSkill, findings: &mut Findings) {
    let Some(page) = skill.skill_page() else { return };
    let headings = || {
        skill
            .entry_pages()
            .flat_map(|page| page.markdown.headings.iter().map(move |heading| (page, heading)))
    };
    let has_section =
        |topic: &Regex| headings().any(|(_, heading)| topic.is_match(&heading.topic()));
    for (title, topic) in
        [("Overview", phrases!("overview")), ("On Activation", phrases!("on activation"))]
    {
        if skill.rendered.is_none() && !has_section(topic) {
            let detail = format!("the agent has no \"{title}\" section");
            if let Some(finding) =
                findings.at(Rule::NoAgentSection, page.whole(), detail, format!("add `## {title}`"))
            {
                finding.severity = Severity::Note;
            }
        }
    }
    let persona = [
        ("identity", phrases!("identity|persona|who you are"), Category::Identity),
        ("communication_style", phrases!("communication|voice"), Category::CommunicationStyle),
        ("principles", phrases!("principles"), Category::Principles),
    ];
    // What a broken customize.toml holds is not known.
    for (key, topic, category) in
        persona.into_iter().filter(|_| !matches!(skill.defaults, Some(Err(_))))
    {
        if !has_section(topic) && !table(skill).is_some_and(|agent| is_given(agent, key)) {
            let detail = format!("the agent has no {}", key.replace('_', " "));
            let fix =
                format!("add a section for it, or set `{key}` under [agent] in customize.toml");
            if let Some(finding) = findings.at(Rule::NoAgentSection, page.whole(), detail, fix) {
                finding.category = category;
            }
        }
    }
    for (page, heading) in
        headings().filter(|(_, heading)| matches!(heading.topic().as_str(), "on exit" | "exiting"))
    {
        let detail =
            format!("\"{}\" never runs: an agent is not told when its session ends", heading.title);
        findings.on(
            Rule::ExitSection,
            page,
            heading.range.clone(),
            detail,
            "do that work as it comes up, and remove the section",
        );
    }
}

fn leftovers(page: &Page, findings: &mut Findings) {
    for tag in tags::scan(page.text()).filter(|tag| tag.form == tags::Form::Single) {
        let name = tag.content();
        let is_leftover = name.trim_start_matches('/').starts_with("if-")
            || matches!(name, "displayName" | "skillName" | "agentName" | "moduleCode");
        if is_leftover && page.prose.as_bytes().get(tag.range.start) == Some(&b'{') {
            let detail = format!("`{{{name}}}` was left by the tool that generated this agent");
            findings.on(
                Rule::GeneratorLeftover,
                page,
                tag.range,
                detail,
                "fill it in, or remove it",
            );
        }
    }
}

/// The folders that a page keeps memory in, each with where it says so.
fn memory_folders(page: &Page) -> impl Iterator<Item = (String, std::ops::Range<usize>)> {
    references::paths_in(&page.prose).filter_map(|range| {
        let written = page.written(&range);
        let path = written.trim_start_matches(PROJECT_ROOT).trim_start_matches('/');
        let parts: Vec<&str> = path.split('/').collect();
        let memory =
            parts.iter().position(|part| matches!(*part, "memory" | "_memory" | ".memory"))?;
        let folder = parts.get(..memory + 2)?.join("/");
        let is_in_project = written.starts_with(PROJECT_ROOT) || path.starts_with("_bmad/");
        (is_in_project && !is_pattern(&folder) && !has_extension(&folder) && !folder.ends_with('/'))
            .then_some((folder, range))
    })
}

/// A file may name other agents' memory too, so it disagrees only if it never names the first's.
fn memory(skill: &ParsedSkill, findings: &mut Findings) {
    let mut first: Option<(&Page, BTreeSet<String>)> = None;
    for page in &skill.pages {
        let Some((folder, range)) = memory_folders(page).next() else { continue };
        let folders: BTreeSet<String> = memory_folders(page).map(|(folder, _)| folder).collect();
        let (source, agreed) = first.get_or_insert_with(|| (page, folders.clone()));
        if let Some(other) = agreed.first().filter(|_| agreed.is_disjoint(&folders)) {
            let detail =
                format!("memory is in `{folder}` here, but in `{other}` in {}", source.name());
            findings.on(Rule::SplitMemory, page, range, detail, "use one folder in every file");
        }
    }
}

/// What BMAD's quality scans record about a skill besides its findings.
#[derive(Serialize)]
pub struct Assessment {
    sections_found: Vec<String>,
    capabilities_count: usize,
    has_memory: bool,
    has_headless: bool,
}

impl Assessment {
    pub fn of(skill: &ParsedSkill) -> Self {
        let headings = skill.entry_pages().flat_map(|page| &page.markdown.headings);
        let sections =
            headings.filter(|heading| heading.level == 2).map(|heading| heading.title.clone());
        let listed = |page: &Page| {
            let lines = capability_sections(page)
                .take(1)
                .flat_map(|heading| section(page, heading).lines());
            let (rows, others): (Vec<&str>, Vec<&str>) =
                lines.partition(|line| line.starts_with('|'));
            // Less a table's header and its rule.
            rows.len().saturating_sub(2)
                + others
                    .iter()
                    .filter(|line| line.starts_with("- ") || line.starts_with("* "))
                    .count()
        };
        let kind = setting(skill, "agent_type").unwrap_or_default();
        Self {
            sections_found: sections.collect(),
            capabilities_count: menu(skill).len().max(skill.entry_pages().map(listed).sum()),
            has_memory: matches!(kind, "memory" | "autonomous")
                || skill.entry_pages().any(|page| memory_folders(page).next().is_some()),
            has_headless: kind == "autonomous"
                || skill.entry_pages().any(|page| phrases!("headless").is_match(&page.prose)),
        }
    }
}
