//! `explain`.

use serde_json::json;
use snapbox::str;

use crate::support::{Project, TEAM, USER, files, pinned};

fn overridden() -> Project {
    let project = Project::routed().with_plain_skill();
    project.write(TEAM, "[workflow]\nroute = 'quick'\nfacts = ['Ours.']\n[[workflow.lenses]]\nid = 'edges'\ninstruction = ''");
    project.write(USER, "\n\nworkflow.route = 'full'");
    project
}

#[test]
fn the_table_has_every_key_and_nothing_is_written() {
    let project = overridden();
    let before = files(&project.root);
    pinned!(
        project.run("explain --skill demo --set workflow.note=Now").ok(),
        str![[r#"
KEY              VALUE                 LAYER    SET AT                         READ BY
workflow.route   "full"                user     _bmad/custom/demo.user.toml:3  review.md, workflow.md
  shadows        "quick"               team     _bmad/custom/demo.toml:2
  shadows        "full"                default  customize.toml:3
  one of         full, quick
workflow.note    "Now"                 set      --set workflow.note            workflow.md
  shadows        "Keep it small."      default  customize.toml:4
workflow.extra   ""                    default  customize.toml:5               -
workflow.facts   2 items               team     _bmad/custom/demo.toml:3       workflow.md
  item           "Tests run offline."  default  customize.toml:6
  item           "Ours."               team     _bmad/custom/demo.toml:3
workflow.none    []                    default  customize.toml:7               -
workflow.strict  true                  default  customize.toml:8               -
workflow.limit   3                     default  customize.toml:9               -
workflow.ratio   0.5                   default  customize.toml:10              -
workflow.lenses  1 item                team     _bmad/custom/demo.toml:4       review.md
  item           id = "edges" (off)    team     _bmad/custom/demo.toml:4
    shadows      id = "edges"          default  customize.toml:12

"#]]
    );
    assert_eq!(files(&project.root), before);
}

#[test]
fn one_key_comes_with_its_comment() {
    pinned!(
        overridden().run("explain --skill demo workflow.route").ok(),
        str![[r##"
# Which way to go.
workflow.route = "full"

           VALUE    LAYER    SET AT
in force   "full"   user     _bmad/custom/demo.user.toml:3
  shadows  "quick"  team     _bmad/custom/demo.toml:2
  shadows  "full"   default  customize.toml:3

One of: full, quick
Read by: review.md, workflow.md

"##]]
    );
}

#[test]
fn json_has_the_history_of_values_and_items() {
    let project = overridden();
    pinned!(
        project.run("explain --skill demo workflow.route --no-user --format json").ok(),
        str![[r#"
[
  {
    "key": "workflow.route",
    "value": "quick",
    "layer": "team",
    "file": "_bmad/custom/demo.toml",
    "line": 2,
    "shadowed": [
      {
        "value": "full",
        "layer": "default",
        "file": ".claude/skills/demo/customize.toml",
        "line": 3
      }
    ],
    "items": [],
    "read_by": [
      "review.md",
      "workflow.md"
    ],
    "allowed": [
      "full",
      "quick"
    ],
    "guarded": true,
    "comment": "Which way to go.",
    "declared": true
  }
]

"#]]
    );
    let facts = project
        .run("explain --skill demo workflow.facts --set workflow.facts=['x'] --format json")
        .json(0);
    let items = facts[0]["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| json!([item["layer"], item["line"]]));
    assert_eq!(
        items.collect::<serde_json::Value>(),
        json!([["default", 6], ["team", 3], ["set", null]])
    );
}

#[test]
fn config_keys_need_no_skill() {
    let project = overridden();
    project.write("_bmad/custom/config.user.toml", "core.output_folder = 'mine'");
    pinned!(
        project.run("explain config.output_folder").ok(),
        str![[r#"
config.core.output_folder = "mine"

           VALUE                 LAYER    SET AT
in force   "mine"                user     _bmad/custom/config.user.toml:1
  shadows  "{project-root}/out"  default  _bmad/config.toml:3

Read by: demo/workflow.md

"#]]
    );
}

#[test]
fn plain_and_token_skills_have_readers_too() {
    let project = Project::new("{workflow.note}").with_plain_skill();
    let readers = |arguments: &str| {
        project.run(&format!("explain --format json {arguments}")).json(0)[0]["read_by"].clone()
    };
    assert_eq!(readers("--skill plain workflow.greeting"), json!(["SKILL.md"]));
    assert_eq!(readers("--skill demo workflow.note"), json!(["workflow.md"]));
    assert_eq!(readers("--skill demo workflow.route"), json!([]));
}

#[test]
fn an_unknown_key_is_an_error_and_a_halt_is_a_warning() {
    let project = Project::routed();
    let unknown = project.run("explain --skill demo workflow.rout").error(2);
    let halting = project.run("explain --skill demo workflow.route --set workflow.route=x");
    assert!(halting.code == 0 && halting.stdout.contains("One of: full, quick\n"));
    pinned!(
        unknown + &halting.stderr,
        str![[r#"
error: `workflow.rout` is not declared in customize.toml; did you mean `workflow.route`?
warning: an activation would halt: workflow.md:1: no route x (set by --set workflow.route)

"#]]
    );
}

#[test]
fn a_selector_without_a_guard_is_not_said_to_be_limited() {
    let text = Project::new("{{ workflow.route == 'quick' }}")
        .run("explain --skill demo workflow.route")
        .ok();
    assert!(text.contains("One of: full, quick (no guard rejects others)\n"), "{text}");
}

#[test]
fn a_comment_above_a_blank_line_counts_if_it_is_about_the_key() {
    let project = Project::new("Go.");
    project.source(
        "customize.toml",
        "# The file's header.\n\nfirst = 1\n\n[workflow]\n# About the table.\n\nin_table = 1\n\n\
         # What it does.\n# Empty = nothing.\n\nkept = 1\n# About the line above.\n\nnext = 1\n\n\
         # --- Output ---\n# All of these are paths.\n\nbanner = 1\n\n\
         # The model.\n# model = 'x'\n\nafter_example = 1\n\n# only = 2\n\nonly = 1\n\n\
         # Such as:\n# own = 2\n#   other = 3\n\nown = 1\n\n# Far away.\n\n\nfar = 1\n\n\
         # -----\n# Lenses.\n\n[[workflow.lenses]]\nid = 'a'\n\n\
         # == More ==\n\n[[workflow.more]]\nid = 'a'\n",
    );
    let keys = project.run("explain --skill demo --format json").json(0);
    let commented = keys.as_array().unwrap().iter().filter(|key| !key["comment"].is_null());
    assert_eq!(
        commented.map(|key| json!([key["key"], key["comment"]])).collect::<Vec<_>>(),
        [
            json!(["workflow.kept", "What it does.\nEmpty = nothing."]),
            json!(["workflow.own", "Such as:\nown = 2\n  other = 3"]),
            json!(["workflow.lenses", "-----\nLenses."]),
        ]
    );
}

#[test]
fn values_for_one_run_are_never_ignored_beside_a_config_key() {
    let project = Project::routed();
    project.write("try.toml", "config.core.project_name = 'Other'");
    let told = |arguments: &str| {
        let run = project.run(&format!("explain config.project_name {arguments}"));
        format!("exit {}\n{}", run.code, run.stderr)
    };
    pinned!(
        [
            told("--set config.project_name=Other"),
            told("--skill demo --set config.project_name=Other"),
            told("--skill demo --overrides gone.toml"),
            told("--skill demo --overrides try.toml"),
            told("--skill demo --set workflow.route=quick"),
        ]
        .concat(),
        str![[r#"
exit 2
error: --set and --overrides change a skill's own values, and never the central config; leave them out, and set config in _bmad/custom/config.toml
exit 2
error: --set config.project_name: `config.project_name` is not declared in customize.toml; remove it, or use a key that `render-skill explain` lists
exit 2
error: gone.toml does not exist; --overrides takes a path from the working directory
exit 0
warning: an activation would halt: try.toml:1: `config.core.project_name` is not declared in customize.toml; remove it, or use a key that `render-skill explain` lists
note: --set and --overrides change a skill's own values, and never the central config
exit 0
note: --set and --overrides change a skill's own values, and never the central config

"#]]
    );
}
