//! An edit changes nothing outside its target, whatever the text around it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use render_skill_core::{Project, Renderer, Skill, SkillFolder};

/// Renders `page` with one edit to it, given as the fields of an inline table.
fn edited(page: &str, edit: &str) -> render_skill_core::Result<String> {
    let folder = tempfile::tempdir().unwrap();
    let patches = folder.path().join("_bmad/custom/patches");
    std::fs::create_dir_all(&patches).unwrap();
    let patch = format!("skills = ['*']\nedit = [{{ file = 'workflow.md', {edit} }}]");
    std::fs::write(patches.join("p.toml"), patch).unwrap();
    let project = Project::open(folder.path())?.without_user();
    let values = project.customization(&SkillFolder::open(folder.path())?)?;
    let skill = Skill::from_files("/skill", [("workflow.md", page)])?;
    let renderer = Renderer::new(&skill, &project.config()?, "/project");
    Ok(renderer.render(&values, "/out")?.workflow().to_owned())
}

/// A block's text and its heading level. Each holds its own marker, `<n>`.
fn block(kind: u8, n: usize) -> (String, Option<usize>) {
    match kind {
        0..3 => (format!("{} <{n}>", "#".repeat(usize::from(kind) + 1)), Some(kind.into())),
        3 => (format!("Prose é <{n}>\nwrapped.  "), None),
        4 => (format!("```\n# code <{n}>\n\n- more\n```"), None),
        5 => (format!("- item <{n}>\n  goes on\n\n  - nested"), None),
        _ => (format!("| a | <{n}> |\n| - | - |"), None),
    }
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn only_the_target_changes(
        kinds in prop::collection::vec((0..7u8, 2..4usize), 1..9),
        chosen: prop::sample::Index,
        by_find: bool,
        action in prop::sample::select(&["replace", "before", "after", "remove"][..]),
    ) {
        let at = chosen.index(kinds.len());
        let blocks: Vec<_> = kinds.iter().enumerate().map(|(n, (kind, _))| block(*kind, n)).collect();
        let text = |range: std::ops::Range<usize>| -> String {
            range.map(|n| blocks[n].0.clone() + &"\n".repeat(kinds[n].1)).collect()
        };
        let marker = format!("<{at}>");
        let (target, end) = match blocks[at].1 {
            _ if by_find => ("find", at + 1),
            None => ("block", at + 1),
            Some(level) => {
                let ends_it = |n: &usize| blocks[*n].1.is_some_and(|other| other <= level);
                ("section", (at + 1..blocks.len()).find(ends_it).unwrap_or(blocks.len()))
            }
        };
        // The first and the last paragraph keep the workflow from ever being empty.
        let before = format!("Start.\n\n{}", text(0..at));
        let after = format!("{}# End\n", text(end..blocks.len()));
        let old = text(at..end);
        let page = format!("{before}{old}{after}");
        let value = if action == "remove" { "true" } else { "'NEW {{ x }}'" };
        let result = edited(&page, &format!("{target} = '{marker}', {action} = {value}")).unwrap();

        let parts = |old: &str| -> Vec<String> {
            let parts: &[&str] = match action {
                "replace" => &["NEW {{ x }}"],
                "before" => &["NEW {{ x }}", old],
                "after" => &[old, "NEW {{ x }}"],
                _ => &[],
            };
            parts.iter().map(|part| part.to_string()).collect()
        };
        if by_find {
            prop_assert_eq!(result, page.replace(&marker, &parts(&marker).concat()));
        } else {
            // Blank lines change only beside the new text, or where the old was.
            let (kept_before, kept_after) = (before.trim_end_matches('\n'), old.trim_end_matches('\n'));
            let expected = match action {
                "before" => format!("{kept_before}\n\nNEW {{{{ x }}}}\n\n{old}{after}"),
                "after" => format!("{before}{kept_after}\n\nNEW {{{{ x }}}}\n\n{after}"),
                _ => [vec![kept_before.to_owned()], parts(&old), vec![after]].concat().join("\n\n"),
            };
            prop_assert_eq!(result, expected);
        }
    }

    #[test]
    fn no_text_makes_an_edit_panic(
        page in "x[-#=`~<>!*1. \t\né|]{0,40}",
        wanted in "[-#=`*1. é]{1,3}",
        target in prop::sample::select(&["find", "block", "section", "all = true, find"][..]),
        action in prop::sample::select(&["replace = '-'", "before = '#'", "after = '='", "remove = true"][..]),
    ) {
        if let Err(halt) = edited(&page, &format!("{target} = '{wanted}', {action}")) {
            prop_assert_eq!(halt.place().map(|place| place.file()), Some("_bmad/custom/patches/p.toml"));
        }
    }
}
