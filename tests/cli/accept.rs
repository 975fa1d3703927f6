//! An update to text that the team hides is noticed, shown and merged.

use snapbox::str;

use crate::support::{Project, SKILL, TEAM, USER, pinned};

const BASELINE: &str = "_bmad/render-skill-baseline.toml";
const SHIPPED: &str = "[workflow]\nnote = 'Keep it small.'\nfacts = []\n\n[[workflow.lenses]]\nid = 'edges'\ninstruction = '''\nRead {diff_output}.\n\nList the edges.\n\nBe brief.\n'''\n";
const OVERRIDE: &str = "# Ours.\n[[workflow.lenses]]\nid   = \"edges\"  # aligned\ninstruction = '''\nRead {diff_output}.\n\nList the edges.\n\nBe thorough.\n'''  # why\n";
const WORKFLOW: &str = "# Work\n\n{{ workflow.note }}\n\n{{ workflow.facts }}\n\n{{ workflow.lenses }}\n\n## End\n\nWrite to {{ config.output_folder }}.\n\nRead {{ rendered('last.md') }}.\n\nSay bye.\n";
const PLAIN: &str = ".claude/skills/plain/SKILL.md";

fn overridden() -> Project {
    let project = Project::new(WORKFLOW);
    project.source("customize.toml", SHIPPED).source("last.md", "Done.\n").write(TEAM, OVERRIDE);
    project
}

fn update(project: &Project, file: &str, old: &str, new: &str) {
    project.edit(&format!("{SKILL}/{file}"), old, new);
}

fn codes(project: &Project) -> Vec<String> {
    let report = project.run("check --format json").stdout;
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["code"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn check_shows_what_changed_beneath_an_override_until_it_is_accepted() {
    let project = overridden();
    project.write(USER, "workflow.note = 'Mine.'\n");
    project.run("accept --dry-run").ok();
    assert!(!project.path(BASELINE).exists());
    project.run("accept").ok();
    assert!(!project.read(BASELINE).contains("note"));
    project.run("check --strict").ok();

    update(&project, "customize.toml", "List the edges.", "Count the edges.");
    project.render("");
    pinned!(
        project.run("check --strict").exits(1),
        str![[r#"
warning[upstream-changed]: `demo` has changed "edges" in `workflow.lenses`, which this hides
 --> _bmad/custom/demo.toml:2:1
  |
2 | [[workflow.lenses]]
  | ^^^^^^^^^^^^^^^^^^^
  |
  = help: run `render-skill accept --skill demo --merge` to take the change into your text, or `render-skill accept --skill demo` to keep yours
   | --- shipped, as accepted
   | +++ shipped now
   | @@ -2,7 +2,7 @@
   |  instruction = """
   |  Read {diff_output}.
   |
   | -List the edges.
   | +Count the edges.
   |
   |  Be brief.
   |  """

SKILL  ROUTES  CASES
demo   1       -

Checked 1 skill and 1 route: 0 errors, 1 warning.

"#]]
    );
    pinned!(
        project.run("accept").ok(),
        str![[r#"
accepted _bmad/custom/demo.toml:2: "edges" in `workflow.lenses` of `demo`
Recorded 1 shipped text in _bmad/render-skill-baseline.toml. Commit it.

"#]]
    );
    project.run("check --strict").ok();
    assert_eq!(project.read(TEAM), OVERRIDE);
}

#[test]
fn merge_keeps_comments_layout_and_line_ends() {
    let project = overridden();
    let as_saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    project.write(TEAM, as_saved(OVERRIDE)).run("accept").ok();
    update(&project, "customize.toml", "{diff_output}", "{diff_file}");
    update(&project, "customize.toml", "id = 'edges'", "id = 'edges'\nwhen = 'code changed'");
    project.run("accept --merge --dry-run").ok();
    assert_eq!(project.read(TEAM), as_saved(OVERRIDE));
    project.run("accept --merge").ok();
    let merged = OVERRIDE.replace("{diff_output}", "{diff_file}") + "when = \"code changed\"\n";
    assert_eq!(project.read(TEAM), as_saved(&merged));
    project.run("check --strict").ok();
}

#[test]
fn a_conflict_leaves_its_override_and_its_baseline_and_the_rest_merges() {
    let project = overridden();
    project
        .write(TEAM, format!("workflow.note = \"Keep it small.\"\n{OVERRIDE}"))
        .run("accept")
        .ok();
    update(&project, "customize.toml", "Be brief.", "Be very brief.");
    update(&project, "customize.toml", "small", "tiny");
    pinned!(
        project.run("accept --merge").exits(1),
        str![[r#"
error[merge-conflict]: cannot merge the update to "edges" in `workflow.lenses` of `demo`: in `instruction`, you and the update have changed the same lines
 --> _bmad/custom/demo.toml:3:1
  |
3 | [[workflow.lenses]]
  | ^^^^^^^^^^^^^^^^^^^
  |
  = help: change your text as you see fit, then run `render-skill accept`
   | Read {diff_output}.
   |
   | List the edges.
   |
   | <<<<<<< yours
   | Be thorough.
   | ||||||| shipped, as accepted
   | Be brief.
   | =======
   | Be very brief.
   | >>>>>>> shipped now

merged _bmad/custom/demo.toml:1: `workflow.note` of `demo`
Recorded 2 shipped texts in _bmad/render-skill-baseline.toml. Commit it.
Left 1 conflict for you to resolve.

"#]]
    );
    assert_eq!(project.read(TEAM), format!("workflow.note = \"Keep it tiny.\"\n{OVERRIDE}"));
    assert_eq!(codes(&project), ["upstream-changed"]);
}

#[test]
fn a_lens_that_is_switched_off_stays_off() {
    let project = overridden();
    let off = "[[workflow.lenses]]\nid = 'edges'\ninstruction = ''\n";
    project.write(TEAM, off).run("accept").ok();
    update(&project, "customize.toml", "Be brief.", "Be brief.\nBe kind.");
    project.run("accept --merge").exits(1);
    assert_eq!(project.read(TEAM), off);
}

#[test]
fn a_replaced_section_merges_into_its_text_file_but_takes_no_template_in() {
    let project = overridden();
    let ours = "## End\n\nWrite to the wiki.\n\nRead {skill-root}/last.md.\n\nSay bye.\n";
    project.write("_bmad/custom/patches/text/end.md", ours);
    project.patch(
        "p.toml",
        "edit = [{ file = 'workflow.md', section = 'End', replace = { from = 'text/end.md' } }]",
    );
    project.run("accept").ok();
    project.edit("_bmad/config.toml", "/out", "/elsewhere");
    update(&project, "workflow.md", "# Work", "# Labour");
    assert_eq!(codes(&project), [""; 0]);

    update(&project, "workflow.md", "Say bye.", "Say bye, after {{ rendered('last.md') }}.");
    assert_eq!(codes(&project), ["upstream-changed"]);
    project.run("accept --merge").ok();
    let merged = ours.replace("bye.", "bye, after {skill-root}/last.md.");
    assert_eq!(project.read("_bmad/custom/patches/text/end.md"), merged);

    update(&project, "workflow.md", "Say bye", "Say {{ config.project_name }}");
    assert!(
        project
            .run("accept --merge")
            .exits(1)
            .contains("a template, which a patch would not render")
    );
    assert_eq!(project.read("_bmad/custom/patches/text/end.md"), merged);
}

#[test]
fn what_apply_wrote_is_not_taken_for_an_update() {
    let project = overridden().with_plain_skill();
    project.write(PLAIN, "# Plain\n\n## Steps\n\nGreet.\n\nAsk.\n\nLeave.\n");
    let edit = "skills = ['plain']\n[[edit]]\nfile = 'SKILL.md'\nsection = 'Steps'\nreplace = \"## Steps\\n\\nWave.\\n\\nAsk.\\n\\nLeave.\"\n";
    project.write("_bmad/custom/patches/p.toml", edit).run("accept").ok();
    project.run("apply").ok();
    assert_eq!(codes(&project), [""; 0]);
    project.write(PLAIN, "# Plain\n\n## Steps\n\nGreet.\n\nAsk.\n\nThank, and leave.\n");
    assert!(project.run("accept --merge").ok().contains("Run `render-skill apply`"));
    project.run("apply").ok();
    assert_eq!(project.read(PLAIN), "# Plain\n\n## Steps\n\nWave.\n\nAsk.\n\nThank, and leave.\n");
}

#[test]
fn text_that_two_skills_share_is_merged_only_if_both_changed_alike() {
    let project = overridden().with_plain_skill();
    project.write(".claude/skills/plain/customize.toml", SHIPPED).write(TEAM, "");
    let patch = format!("skills = ['*']\n{OVERRIDE}");
    project.write("_bmad/custom/patches/p.toml", &patch).run("accept").ok();
    update(&project, "customize.toml", "Read", "Open");
    assert!(project.run("accept --merge --skill demo").exits(1).contains("also serves"));
    project.edit(".claude/skills/plain/customize.toml", "Read", "Open").run("accept --merge").ok();
    assert_eq!(project.read("_bmad/custom/patches/p.toml"), patch.replace("Read", "Open"));
}

#[test]
fn check_notices_an_entry_that_comes_or_goes_beneath_the_teams() {
    let project = overridden();
    project.write(TEAM, OVERRIDE.replace("\"edges\"", "\"own\"")).run("accept").ok();
    update(&project, "customize.toml", "'edges'", "'own'");
    assert!(project.run("check").ok().contains("`demo` now ships \"own\" in `workflow.lenses`"));
    project.run("accept").ok();
    update(&project, "customize.toml", "'own'", "'other'");
    assert!(project.run("check").ok().contains("`demo` no longer ships \"own\""));
}

#[test]
fn a_change_that_is_newer_than_the_baseline_gets_a_note() {
    let project = overridden();
    project.run("accept").ok();
    project.patch("p.toml", "workflow.note = 'Ours.'");
    assert_eq!(codes(&project), ["not-in-baseline"]);
    project.run("check --strict").ok();
}

#[test]
fn check_warns_when_a_patch_no_longer_reaches_a_skill() {
    let project = overridden().with_plain_skill();
    project
        .write("_bmad/custom/patches/p.toml", "skills = ['*']\nworkflow.facts = ['B.']\n")
        .run("accept")
        .ok();
    project.edit(".claude/skills/plain/customize.toml", "facts", "truths");
    let report = project.run("check --strict").exits(1);
    assert!(
        report.contains("this change to `workflow.facts` no longer reaches `plain`"),
        "{report}"
    );
    project.run("accept --skill demo").ok();
    assert_eq!(codes(&project), ["patch-lost-skill"]);
    project.run("accept").ok();
    assert_eq!(codes(&project), [""; 0]);
}

#[test]
fn base_takes_the_shipped_text_from_before_the_update() {
    let project = overridden();
    project.commit();
    update(&project, "customize.toml", "Read", "Open");
    assert!(project.run("accept --merge").error(2).contains("add --base"));
    project.run("accept --base HEAD").ok();
    assert_eq!(codes(&project), ["upstream-changed"]);
    std::fs::remove_file(project.path(BASELINE)).unwrap();
    project.run("accept --base HEAD --merge").ok();
    assert_eq!(project.read(TEAM), OVERRIDE.replace("Read", "Open"));
}

#[test]
fn base_refuses_skills_that_git_does_not_have() {
    let project = overridden();
    project.write(".gitignore", ".claude\n").commit();
    assert!(project.run("accept --base HEAD").error(2).contains("git does not track `demo`"));
}

/// Frozen: a baseline of format 1 must keep this meaning.
#[test]
fn format_1_is_read_and_a_later_one_is_refused() {
    let project = overridden();
    project.patch("p.toml", "workflow.note = 'Ours.'\nedit = [{ file = 'workflow.md', section = ['Work', 'End'], block = 'bye', remove = true }]");
    let frozen = r#"format = 1

[[hidden]]
skill = "demo"
file = "workflow.md"
section = ["Work", "End"]
block = "bye"
shipped = "Say bye."

[[hidden]]
skill = "demo"
key = "workflow.lenses"
item = "edges"

[hidden.shipped]
id = "edges"
instruction = """
Read {diff_output}.

List the edges.

Be brief.
"""

[[hidden]]
skill = "demo"
key = "workflow.note"
shipped = "Keep it big."

[[reach]]
patch = "_bmad/custom/patches/p.toml"
key = "workflow.note"
skills = ["demo", "gone"]
"#;
    project.write(BASELINE, frozen);
    assert_eq!(codes(&project), ["upstream-changed", "patch-lost-skill"]);
    project.edit(BASELINE, "format = 1", "format = 2");
    assert!(project.run("accept").error(2).contains("has format 2; upgrade render-skill"));
    project.write(BASELINE, "<<<<<<< HEAD\n");
    assert!(project.run("check").exits(1).contains("conflict markers"));
    project.render("");
}
