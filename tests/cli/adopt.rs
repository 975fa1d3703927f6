//! `adopt` and `adopt --undo`.

use snapbox::str;

use crate::support::{Project, files, pinned};

const FILE: &str = ".claude/skills/demo/SKILL.md";
const BEFORE: &[u8] =
    b"\xEF\xBB\xBFcaf\xE9\r\nRun `uv run {root}/_bmad/scripts/resolve_customization.py --skill {skill-root} --key agent`.\r\n";
const AFTER: &[u8] =
    b"\xEF\xBB\xBFcaf\xE9\r\nRun `render-skill resolve --skill \"{skill-root}\" --key agent`.\r\n";

fn installed() -> Project {
    let project = Project::new("x");
    project.write(FILE, BEFORE).write(".agents/skills/demo/SKILL.md", BEFORE);
    project
}

#[test]
fn changes_only_the_calls_and_undoes_them_exactly() {
    let project = installed();
    let before = files(&project.root);
    let dry_run = project.run("adopt --dry-run").ok();
    assert_eq!(files(&project.root), before);
    let adopted = project.run("adopt").ok();
    assert_eq!(files(&project.root)[FILE], AFTER);
    let again = project.run("adopt").ok();
    pinned!(
        dry_run + &adopted + &again + &project.run("adopt --undo").ok(),
        str![[r#"
would change .agents/skills/demo/SKILL.md
would change .claude/skills/demo/SKILL.md
Would switch 2 files to render-skill.
changed .agents/skills/demo/SKILL.md
changed .claude/skills/demo/SKILL.md
Switched 2 files to render-skill. `render-skill adopt --undo` goes back.
Nothing to change: no skill calls the Python scripts.
restored .agents/skills/demo/SKILL.md
restored .claude/skills/demo/SKILL.md
Restored 2 files.

"#]]
    );
    assert_eq!(files(&project.root), before);
}

#[test]
fn after_an_update_undo_gives_the_updated_file() {
    let project = installed();
    project.run("adopt").ok();
    let updated = [b"New line.\n", BEFORE].concat();
    project.write(FILE, &updated).run("adopt").ok();
    project.run("adopt --undo").ok();
    assert_eq!(files(&project.root)[FILE], updated);
}

#[test]
fn undo_leaves_and_names_a_file_that_was_changed_since() {
    let project = installed();
    project.run("adopt").ok();
    pinned!(
        project.write(FILE, "mine").run("adopt --undo").exits(1),
        str![[r#"
restored .agents/skills/demo/SKILL.md
left alone .claude/skills/demo/SKILL.md: it was changed since
Restored 1 file; 1 left alone.

"#]]
    );
    assert_eq!(project.read(FILE), "mine");
}

#[cfg(unix)]
#[test]
fn a_skill_outside_the_project_is_touched_only_when_named() {
    let project = Project::new("x");
    project
        .write("../shared/far/SKILL.md", BEFORE)
        .link(".claude/skills/far", "../../../shared/far");
    let content = || files(&project.outside)["shared/far/SKILL.md"].clone();
    pinned!(
        project.run("adopt").ok(),
        str![[r#"
left alone <OUTSIDE>/shared/far: outside the project; name it with --skill
Nothing to change: no skill calls the Python scripts.

"#]]
    );
    assert_eq!(content(), BEFORE);
    project.run("adopt --skill far").ok();
    assert_eq!(content(), AFTER);
    project.run("adopt --undo").ok();
    assert_eq!(content(), BEFORE);
}

#[test]
fn undo_says_when_an_earlier_switch_was_edited_over() {
    let project = installed();
    project.run("adopt").ok();
    let edited = [AFTER, b"python _bmad/scripts/resolve_config.py"].concat();
    project.write(FILE, &edited).run("adopt").ok();
    pinned!(
        project.run("adopt --undo").exits(1),
        str![[r#"
restored .agents/skills/demo/SKILL.md
restored .claude/skills/demo/SKILL.md
left alone the calls that .claude/skills/demo/SKILL.md had switched before it was edited
Restored 2 files; 1 left alone.

"#]]
    );
    assert_eq!(files(&project.root)[FILE], edited);
}

#[test]
fn a_name_switches_all_its_copies() {
    let project = installed();
    assert!(project.run("adopt --skill demo").ok().contains("Switched 2 files"));
}
