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
