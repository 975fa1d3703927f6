//! `resolve` and `resolve-config`.

use snapbox::str;

use crate::support::{Project, SKILL, TEAM, pinned};

#[test]
fn prints_the_merge_as_python_would_without_checking_it() {
    let project = Project::new("x");
    project.source("customize.toml", "[b.inner]\nx = 1\n[a]\nlist = ['é']\n[b]\nempty = {}\n");
    project.write(TEAM, "a.list = [[], 1e16, -inf, \"\\u0001\"]\nnew = 2026-03-01T09:30:00Z");
    pinned!(
        project.run("resolve -s demo").ok(),
        str![[r#"
{
  "b": {
    "inner": {
      "x": 1
    },
    "empty": {}
  },
  "a": {
    "list": [
      "é",
      [],
      1e+16,
      -Infinity,
      "\u0001"
    ]
  },
  "new": "2026-03-01T09:30:00+00:00"
}

"#]]
    );
}

#[test]
fn keys_make_a_flat_object_without_unknown_ones() {
    let project = Project::new("x");
    let keys = project
        .run("resolve -s demo -k workflow.limit -k nope -k workflow.facts -k workflow.limit")
        .ok();
    pinned!(
        keys + &project.run("resolve-config -p . -k core.output_folder").ok()
            + &project.run("resolve-config -k x").ok(),
        str![[r#"
{
  "workflow.limit": 3,
  "workflow.facts": [
    "Tests run offline."
  ]
}
{
  "core.output_folder": "{project-root}/out"
}
{}

"#]]
    );
}

#[test]
fn errors_go_to_stderr_with_exit_1() {
    let project = Project::new("x");
    let gone = project.run("resolve -s demo -p gone").error(1);
    assert!(gone.starts_with("error: cannot open gone: "), "{gone}");
    pinned!(
        project.write(TEAM, "x = y").run("resolve -s demo").error(1),
        str![[r#"
error: _bmad/custom/demo.toml:1: `y` is not a TOML value; put text in quotes

"#]]
    );
}

#[test]
fn outside_a_project_it_looks_upward_from_the_skill() {
    let project = Project::new("x");
    project.write(TEAM, "workflow.limit = 9");
    let limit = || {
        let mut command = project.command(&format!("resolve -s project/{SKILL} -k workflow.limit"));
        project.finish(command.current_dir(&project.outside)).json(0)["workflow.limit"].clone()
    };
    assert_eq!(limit(), 9);
    std::fs::remove_dir_all(project.path("_bmad")).unwrap();
    assert_eq!(limit(), 3);
}
