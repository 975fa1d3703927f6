//! Merging and shapes, through the library and in memory.

use render_skill_core::{Config, Customization, Layer, LayerKind, Renderer, Skill};

/// What a template prints of `[workflow]` with a team's override, or the halt's message.
fn render(template: &str, default: &str, team: &str) -> String {
    let layer = |kind, text| Layer::parse(kind, "layer.toml", format!("[workflow]\n{text}"));
    let run = || {
        let values = Customization::new([
            layer(LayerKind::Default, default)?,
            layer(LayerKind::Team, team)?,
        ])?;
        let skill = Skill::from_files("/skill", [("workflow.md", template)])?;
        Renderer::new(&skill, &Config::default(), "/project").render(&values, "/snapshot")
    };
    run().map_or_else(|halt| halt.message().to_owned(), |rendered| rendered.workflow().to_owned())
}

fn printed(default: &str, team: &str) -> String {
    render("{{ workflow.v }}", default, team)
}

#[test]
fn tables_merge_by_key_and_lists_append() {
    assert_eq!(
        render("{{ workflow.t.a }}{{ workflow.t.b }}", "t = { a = 1, b = 2 }", "t.b = 3"),
        "13"
    );
    assert_eq!(printed("v = ['a']", "v = ['b', 'a']"), "- a\n- b\n- a");
    assert_eq!(printed("v = [{ n = 1 }]", "v = [{ n = 1 }]"), "- n: 1\n- n: 1");
}

#[test]
fn keyed_entries_are_replaced_whole_and_in_place() {
    let default = "v = [{ code = 'A', id = 'x', old = 1 }, { code = 'B', id = 'y' }]";
    let team =
        "v = [{ code = 'C', id = 'x' }, { id = 'z', code = 'A' }, { code = 'C', id = 'last' }]";
    assert_eq!(
        printed(default, team),
        "- id: z\n  code: A\n- code: B\n  id: y\n- code: C\n  id: last"
    );
}

#[test]
fn lenses_print_as_sections_and_keep_only_their_fields() {
    let default = "v = [{ id = 'a', instruction = 'One.' }]";
    let team = "v = [{ when = 'often', instruction = ' Two. ', id = 'b', name = 'B', extra = 1 }]";
    assert_eq!(
        printed(default, team),
        "#### a (`a`)\n\nOne.\n\n#### B (`b`)\n\nRun only when: often\n\nTwo."
    );
    assert_eq!(
        render("{{ workflow.v[1] | join(' ') }}", default, team),
        "id name instruction when"
    );
    assert!(
        printed(default, "v = [{ id = 'a', instruction = ' ' }]")
            .starts_with("No active review layers.")
    );
}

#[test]
fn an_empty_default_takes_strings_lenses_or_tables() {
    assert_eq!(printed("v = []", ""), "_None._");
    assert_eq!(printed("v = []", "v = [\"a\\n\\nb\"]"), "- a\n  \n  b");
    assert_eq!(
        printed("v = []", "v = [{ id = 'a', instruction = 'One.' }]"),
        "#### a (`a`)\n\nOne."
    );
    assert_eq!(
        printed("v = []", "v = [{ id = 'a', who = [\"it's\", 2.0], on = true }]"),
        "- id: a\n  who: [\"it's\", 2.0]\n  on: True"
    );
    assert_eq!(
        printed("v = []", "v = ['a', { b = 1 }]"),
        "an item of `workflow.v` must be a string, not a table"
    );
}

#[test]
fn scalars_keep_their_type_and_print_as_python_does() {
    assert_eq!(printed("v = 0.5", "v = 2"), "2.0");
    assert_eq!(printed("v = 1", "v = 0xff"), "255");
    assert_eq!(printed("v = 2026-03-01T09:30:00.25-01:30", ""), "2026-03-01 09:30:00.250000-01:30");
    assert_eq!(printed("v = 1", "v = 2.0"), "`workflow.v` must be an integer, not a float");
    assert_eq!(
        printed("v = 2026-03-01", "v = 09:30:00"),
        "`workflow.v` must be a date, not a time"
    );
}

#[test]
fn only_what_is_read_is_checked() {
    assert_eq!(render("fine", "v = 1", "v = 'wrong'"), "fine");
    assert_eq!(render("[{{ workflow.v }}]", "v = ''", "v = ' '"), "[ ]");
    assert_eq!(
        printed("v = [{ code = 'A' }, { code = 'A' }]", ""),
        "`workflow.v` has code \"A\" twice"
    );
    assert_eq!(
        render("{{ workflow.t.a }}", "t.a = 1", "t = 'x'"),
        "`workflow.t` must be a table, not a string"
    );
}
