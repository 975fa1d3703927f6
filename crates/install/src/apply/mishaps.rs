//! What an edit may do to an installed file although it found its target.

use render_skill_core::Diagnostic;
use render_skill_core::diagnostic::Code;
use render_skill_core::edit::{Action, body_start, find, spliced};
use render_skill_core::files::layout::SKILL_FILE;
use render_skill_core::patch::{EditOutcome, EditRecord, Texts};
use saphyr_parser::Parser;

/// The fault of the edit after which `SKILL.md`'s frontmatter is no longer YAML.
pub fn broken_frontmatter(shipped: &Texts, records: &[EditRecord]) -> Option<Diagnostic> {
    let mut text = shipped.get(SKILL_FILE).filter(|text| yaml_error(text).is_none())?.to_string();
    let mut breakage = None;
    for EditRecord { edit, outcome } in records {
        let (Some(SKILL_FILE), EditOutcome::Made(splices)) = (edit.file(), outcome) else {
            continue;
        };
        let is_in_frontmatter = splices.iter().any(|it| it.range.start < body_start(&text));
        text = spliced(&text, splices);
        if is_in_frontmatter {
            // One edit may open a quote that the next one closes.
            breakage = yaml_error(&text).map(|error| breakage.unwrap_or((edit, error)));
        }
    }
    let (edit, error) = breakage?;
    let message = format!(
        "after this edit the frontmatter of {SKILL_FILE} is not YAML ({error}), so hosts may drop the skill"
    );
    let help = "put the whole value in quotes, or word it without a colon or a quote";
    Some(Diagnostic::new(Code::BadPatch, message).at(edit.origin.place()).with_help(help))
}

fn yaml_error(text: &str) -> Option<String> {
    let error = Parser::new_from_str(&text[..body_start(text)]).find_map(Result::err)?;
    Some(error.info().to_owned())
}

/// A warning for each edit that inserts text right beside the same text. Either an update has taken
/// the edit over, or the record is lost and a patched file is being taken for the shipped one.
pub fn repeats(shipped: &Texts, edited: &Texts, records: &[EditRecord]) -> Vec<Diagnostic> {
    let repeat = |EditRecord { edit, .. }: &EditRecord| {
        let (Some(name), Action::Insert(_, node)) = (edit.file(), &edit.action) else {
            return None;
        };
        let text = node.as_str()?;
        let has = |texts: &Texts, wanted: &str| {
            texts.get(name).is_some_and(|it| find::places(it, wanted).is_ok_and(|p| !p.is_empty()))
        };
        let twice = [text.repeat(2), format!("{0} {0}", text.trim())];
        let is_doubled = |twice: &String| has(edited, twice) && !has(shipped, twice);
        (has(shipped, text.trim()) && twice.iter().any(is_doubled)).then(|| {
            let message = format!("{name} already has this edit's text there, and gets it twice");
            Diagnostic::new(Code::EditTarget, message).at(edit.origin.place()).with_help(
                "if an update brought the text, remove the edit; if the record of `apply` was lost, install the skill again",
            )
        })
    };
    records.iter().filter_map(repeat).collect()
}
