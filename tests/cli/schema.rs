//! `schema` and `explain --format toml`. `.ci/schemas.py` tries the schemas with real TOML tools.

use snapbox::str;

use crate::support::{Project, SKILL, TEAM, pinned};

#[test]
fn a_skills_schema_has_its_keys_shapes_comments_and_guarded_values() {
    let project = Project::routed();
    project.write(TEAM, "[broken\n");
    pinned!(
        project.run("schema --skill demo").json(0),
        str![[
            r#"{"$schema":"http://json-schema.org/draft-07/schema#","title":"Overrides of demo","type":"object","properties":{"workflow":{"type":"object","properties":{"route":{"description":"Which way to go.","type":"string","pattern":"\\S","enum":["full","quick"],"default":"full"},"note":{"type":"string","pattern":"\\S","default":"Keep it small."},"extra":{"type":"string","default":""},"facts":{"description":"Items are added after those that the list already has.","type":"array","items":{"type":"string","pattern":"\\S"}},"none":{"description":"Items are added after those that the list already has.","type":"array","items":{"anyOf":[{"type":"string","pattern":"\\S"},{"type":"object","additionalProperties":true}]}},"strict":{"type":"boolean","default":true},"limit":{"type":"integer","default":3},"ratio":{"type":"number","default":0.5},"lenses":{"description":"An entry replaces the one with the same `id` whole, or is added.","type":"array","items":{"type":"object","properties":{"id":{"type":"string","pattern":"\\S","examples":["edges"]},"name":{"type":"string","pattern":"\\S"},"when":{"type":"string","pattern":"\\S"},"instruction":{"description":"An empty instruction switches the entry off.","type":"string"}},"required":["id","instruction"],"additionalProperties":false}}},"additionalProperties":false}},"additionalProperties":false}"#
        ]]
    );
}

#[test]
fn a_selector_without_a_guard_only_suggests_values() {
    let project = Project::new("{% if workflow.route == \"quick\" %}Hurry.{% endif %}Go.\n");
    let schema = project.run("schema --skill demo").json(0);
    let route = &schema["properties"]["workflow"]["properties"]["route"];
    assert!(route["enum"].is_null());
    assert_eq!(route["examples"].to_string(), r#"["full","quick"]"#);
}

#[test]
fn the_schemas_of_patches_and_settings_need_no_project() {
    let nowhere = Project::empty("empty");
    assert!(nowhere.run("schema patch").json(0)["properties"]["edit"].is_object());
    let settings = nowhere.run("schema settings").json(0);
    let case = &settings["properties"]["case"]["items"];
    assert_eq!(case["required"].to_string(), r#"["skill","name"]"#);
    assert_eq!(case["properties"]["max_bytes"]["minimum"], 1);
    assert_eq!(settings["properties"]["lint"]["properties"]["profile"]["enum"][0], "spec");
}

#[test]
fn the_starting_file_explains_each_key() {
    pinned!(
        Project::routed().run("explain --skill demo --format toml").ok(),
        str![[r###"
## Save this as _bmad/custom/demo.toml for the team, or as
## _bmad/custom/demo.user.toml for yourself.
## The values are the defaults. To change one, take the "# " off its lines and edit it.

[workflow]

## Which way to go.
## One of: "full", "quick".
# route = "full"

# note = "Keep it small."

# extra = ""

## Items are added after those that the list already has.
##   "Tests run offline."
# facts = []

# none = []

# strict = true

# limit = 3

# ratio = 0.5

## An entry replaces the one with the same `id` whole, or is added.
# [[workflow.lenses]]
# id = "edges"
# name = "Edge cases"
# when = "code changed"
# instruction = "Look at the edges."

"###]]
    );
}

#[test]
fn the_starting_file_changes_nothing_as_it_is_or_uncommented() {
    let project = Project::routed();
    let odd = "\n[workflow.\"odd table\"]\n# A comment.\n#\n# x = 1\n\"a.b\" = \"\"\"\n#:not a comment\n\n  \\\"\\\"\\\" ''' \\r \\u001b \\\\\n\"\"\"\nday = 2024-02-29\nbig = 1e16\nrows = [{ a = \"x\\ny\" }]\n[[agent.menu]]\ncode = \"A\"\ntags = [\"x\", { y = 1 }]\n";
    let defaults = format!("top = 1\n{}{odd}", project.read(&format!("{SKILL}/customize.toml")));
    project.source("customize.toml", defaults);
    let told = || (project.snapshot(""), project.run("resolve --skill demo").ok());
    let before = told();
    let file = project.run("explain --skill demo --format toml").ok();
    project.write(TEAM, &file).run("check --strict").ok();
    assert_eq!(told(), before);

    let uncomment = |line: &str| {
        let rest = line.strip_prefix("# ").unwrap_or(if line == "#" { "" } else { line });
        format!("{rest}\n")
    };
    project.write(TEAM, file.lines().map(uncomment).collect::<String>());
    assert!(project.read(TEAM).contains("\nroute = \"full\"\n"));
    assert_eq!(told(), before);
}

#[test]
fn bad_input_gets_a_clear_error() {
    let project = Project::routed();
    project.write(".claude/skills/bare/SKILL.md", "Go.\n");
    let errors = [
        "schema --skill bare",
        "explain --skill bare --format toml",
        "explain config --format toml",
        "explain --skill demo --format toml --set workflow.route=quick",
    ];
    pinned!(
        errors.map(|arguments| project.run(arguments).error(2)).concat(),
        str![[r#"
error: bare has no customize.toml with values to override; change its text with a patch file in _bmad/custom/patches
error: bare has no customize.toml with values to override; change its text with a patch file in _bmad/custom/patches
error: --format toml prints one skill's defaults; pass --skill, and no --set, --overrides or config key
error: --format toml prints one skill's defaults; pass --skill, and no --set, --overrides or config key

"#]]
    );
    assert!(project.run("schema").error(2).contains("required"));
    assert!(project.run("schema patches").error(2).contains("possible values: patch, settings"));
}
