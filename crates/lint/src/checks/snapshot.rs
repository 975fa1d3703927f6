//! REF-02 in a rendered skill: links and values that name what the snapshot will not hold.

use render_skill_core::Skill;
use render_skill_core::dialect::tokens::{self, Token};
use render_skill_core::source::suggest::{closest, did_you_mean};

use super::paths::likely_file;
use crate::findings::Findings;
use crate::limits::MOST_CANDIDATES;
use crate::page::Kind;
use crate::references::{self, SKILL_ROOT, is_pattern, resolve};
use crate::rule::Rule;
use crate::skill::ParsedSkill;

pub fn check(skill: &ParsedSkill, findings: &mut Findings) {
    if let Some(templates) = skill.templates() {
        rendered_links(skill, templates, findings);
        snapshot_paths(skill, templates, findings);
    }
}

fn rendered_links(skill: &ParsedSkill, templates: &Skill, findings: &mut Findings) {
    let fault = |target: &str| {
        let names = templates.sources().keys().map(String::as_str).take(500);
        (!templates.sources().contains_key(target)).then(|| {
            let help = "name a .md file other than SKILL.md, by its path from the skill's folder";
            let fix = closest(target, names).map_or(help.to_owned(), did_you_mean);
            (format!("the link to `{target}` names no source of this skill"), fix)
        })
    };
    for page in &skill.pages {
        let outline = templates
            .outline()
            .templates
            .get(page.name())
            .and_then(|outline| outline.as_ref().ok());
        for call in outline
            .iter()
            .flat_map(|outline| &outline.calls)
            .filter(|call| call.function == "rendered")
        {
            let target = call.argument.as_deref().filter(|_| findings.wants(Rule::MissingFile));
            if let Some((detail, fix)) = target.and_then(fault) {
                findings.at(Rule::MissingFile, page.on_line(call.line), detail, fix);
            }
        }
        for (range, token) in tokens::scan(if page.kind == Kind::Tokens { page.text() } else { "" })
        {
            if let Token::Link(target) = token
                && findings.wants(Rule::MissingFile)
                && let Some((detail, fix)) = fault(target)
            {
                findings.on(Rule::MissingFile, page, range, detail, fix);
            }
        }
    }
}

/// In a value, `{skill-root}` is the snapshot, which holds less than the skill's folder does.
fn snapshot_paths(skill: &ParsedSkill, templates: &Skill, findings: &mut Findings) {
    let values = skill.strings().into_iter();
    let paths = values
        .flat_map(|(node, text)| references::paths_in(text).map(move |range| (node, &text[range])));
    for (node, path) in paths.filter(|(_, path)| path.starts_with(SKILL_ROOT)).take(MOST_CANDIDATES)
    {
        let Some(file) = resolve("", path).filter(|file| !file.is_empty() && !is_pattern(file))
        else {
            continue;
        };
        let mut held = templates.sources().keys().chain(templates.assets().keys());
        let holds = |name: &String| {
            name.strip_prefix(&file).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if !findings.wants(Rule::MissingFile) || held.any(holds) {
            continue;
        }
        let fix = match skill.holds(&file) {
            true => "a snapshot holds only the .md sources and assets/: move the file there, or name it in a source".to_owned(),
            false => likely_file(skill, "", &file).replace("`./", "`{skill-root}/"),
        };
        findings.at(
            Rule::MissingFile,
            node.origin.place(),
            format!("the snapshot will not hold `{path}`"),
            fix,
        );
    }
}
