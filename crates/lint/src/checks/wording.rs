//! PATH-02, SEQ-02 and REF-03: words that BMAD's conventions rule out.

use std::ops::Range;

use super::MOST_CANDIDATES;
use crate::Rule;
use crate::findings::Findings;
use crate::page::{Kind, Page};
use crate::subject::{SKILL_FILE, Subject};
use crate::words::{self, has, is_name_char, is_one_of, leading};

pub fn check(subject: &Subject, findings: &mut Findings) {
    for page in subject.pages.iter().filter(|_| subject.is_bmad) {
        if page.kind != Kind::Toml {
            installed_path(page, findings);
            time_estimates(page, findings);
        }
        if !page.is_sample() {
            skills_as_files(subject, page, findings);
        }
    }
}

fn installed_path(page: &Page, findings: &mut Findings) {
    // The text and not the prose, so that it is also found inside a tag.
    let text = page.text().to_ascii_lowercase();
    for range in words::find(&text, "installed_path").filter(|range| !page.in_fence(range.start)) {
        let fix = "remove it, and write each path from the file that names it";
        findings.on(
            Rule::InstalledPath,
            page,
            range,
            "nothing sets `installed_path` for a skill",
            fix,
        );
    }
}

fn time_estimates(page: &Page, findings: &mut Findings) {
    let prose = page.prose.as_str();
    let durations = words::find(prose, "take|takes|~").filter_map(|lead| {
        Some(lead.start..lead.end + minutes(words::after(prose, lead.end, 60))?)
    });
    let etas = words::find(prose, "eta").filter(|range| page.written(range) == "ETA");
    let mut found: Vec<Range<usize>> =
        durations.chain(etas).chain(words::find(prose, "estimated time")).collect();
    found.sort_by_key(|range| range.start);
    // One for each line.
    found.dedup_by(|later, earlier| {
        !words::after(prose, earlier.start, (later.start - earlier.start).min(1000)).contains('\n')
    });
    for range in found {
        let detail = format!("\"{}\" is a time estimate", page.written(&range));
        findings.on(
            Rule::TimeEstimate,
            page,
            range,
            detail,
            "remove it: agents work at very different speeds",
        );
    }
}

/// The length of the ` about 5-10 minutes` that a text starts with.
fn minutes(text: &str) -> Option<usize> {
    let rest = text.trim_start_matches(' ');
    let hedge = leading(rest, char::is_alphabetic);
    let rest = if is_one_of(hedge, "about|around|roughly|approximately") {
        rest[hedge.len()..].trim_start()
    } else {
        rest
    };
    let number = leading(rest, |c| c.is_ascii_digit() || "-–".contains(c));
    let rest = rest[number.len()..].trim_start_matches(' ');
    let unit = leading(rest, char::is_alphabetic);
    (number.starts_with(|c: char| c.is_ascii_digit()) && is_one_of(unit, "min|mins|minute|minutes"))
        .then_some(text.len() - rest.len() + unit.len())
}

fn skills_as_files(subject: &Subject, page: &Page, findings: &mut Findings) {
    let prose = page.prose.as_str();
    let verbs = words::find(prose, "read|follow|load|run|open|execute");
    let orders = verbs.filter_map(|verb| Some((skill_after(subject, prose, verb.end)?, verb)));
    for (name, verb) in orders.take(MOST_CANDIDATES) {
        let lead = page.lead(verb.start);
        // What the user is told to run is a command to type, and "a run" is no order.
        let is_for_user = has(
            lead,
            "suggest*|recommend*|offer*|tell*|advise*|user to|user can|user should|user may|they|them to",
        );
        let is_noun = words::backwards(lead)
            .next()
            .is_some_and(|word| is_one_of(word, "a|the|each|one|this"));
        if is_for_user
            || is_noun
            || has(&prose[page.sentence(verb.start)], "invok*")
            || page.is_negated(verb.start)
        {
            continue;
        }
        let skill = &prose[name.clone()];
        let detail = format!("the skill `{skill}` is treated as a file or a program");
        findings.on(
            Rule::SkillNotInvoked,
            page,
            verb.start..name.end,
            detail,
            format!("write \"invoke the `{skill}` skill\""),
        );
    }
}

/// The name of another skill, if that is the object of the verb that ends at `at`.
fn skill_after(subject: &Subject, prose: &str, at: usize) -> Option<Range<usize>> {
    let window = words::after(prose, at, 160);
    let (mut rest, mut is_called_skill) = (window, false);
    loop {
        let gap = leading(rest, |c| " :*`".contains(c));
        let word = leading(&rest[gap.len()..], is_name_char);
        let after = &rest[gap.len() + word.len()..];
        if gap.is_empty() || word.is_empty() {
            return None;
        }
        if is_one_of(word, "the|fully|completely|skill") {
            (rest, is_called_skill) = (after, word == "skill");
            continue;
        }
        let is_code = gap.ends_with('`');
        let is_longer = match after.strip_prefix('.') {
            Some(extension) => extension.starts_with(char::is_alphanumeric),
            None => after.starts_with(['/', '{', '<', ':']) || (is_code && !after.starts_with('`')),
        };
        let beyond = after.trim_start_matches(['`', '*']);
        let mut next = beyond.split(' ').skip(1).map(|word| leading(word, char::is_alphabetic));
        let (first, second) = (
            next.next().filter(|_| beyond.starts_with(' ')).unwrap_or_default(),
            next.next().unwrap_or_default(),
        );
        // `bmad-prd`'s output, or the `bmad-prd` report, is a file.
        let is_owner = beyond.starts_with("'s")
            || beyond.starts_with("’s")
            || beyond.starts_with(" skill's")
            || [first, if first == "skill" { second } else { "" }].iter().any(|noun| {
                is_one_of(
                    noun,
                    "output|outputs|report|file|files|folder|docs|config|results|log|script",
                )
            });
        let is_neighbour = || subject.root().with_file_name(word).join(SKILL_FILE).is_file();
        let is_skill = (word.starts_with("bmad-")
            && !is_one_of(word, "bmad-method|bmad-output")
            && (is_code || !is_one_of(word, "bmad-style|bmad-specific|bmad-wide|bmad-compatible"))
            && !word.ends_with('-'))
            || ((is_code || word.contains('-')) && (is_called_skill || first == "skill"))
            || (is_code && word.contains('-') && is_neighbour());
        let end = at + window.len() - after.len();
        return (is_skill && !is_longer && !is_owner && !subject.is_called(word))
            .then_some(end - word.len()..end);
    }
}
