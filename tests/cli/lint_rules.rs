//! What each lint rule finds, beside a look-alike that it must leave alone.

use render_skill_lint::{Rule, explain};

use crate::lint_support::{findings, tells_apart};

#[test]
fn every_rule_finds_its_bad_example_and_not_its_good_one() {
    for explanation in explain::of(Rule::all()).unwrap() {
        let id = explanation.rule.id();
        let count = |own: &[(String, String)]| {
            let files = explanation.shared.iter().chain(own);
            let files: Vec<_> = files.map(|(name, text)| (name, written_out(text))).collect();
            findings(id, &files.iter().map(|(name, text)| (&***name, &**text)).collect::<Vec<_>>())
                .len()
        };
        assert!(
            !explanation.good.is_empty() && count(&explanation.good) == 0,
            "{id} accuses its good example"
        );
        assert!(count(&explanation.bad) > 0, "{id} misses its bad example");
    }
}

/// An example stands for a long file by saying how often its line is repeated.
fn written_out(example: &str) -> String {
    example.repeat(if example.contains("(repeated on 501 lines)") { 501 } else { 1 })
}

#[test]
fn the_rules_page_is_current() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/lint-rules.md");
    let expected = snapbox::Data::read_from(page.as_ref(), None).raw();
    snapbox::assert_data_eq!(explain::page().unwrap(), expected);
}

#[test]
fn frontmatter_is_read_as_yaml() {
    tells_apart(
        "SKILL-08",
        "SKILL.md",
        &[],
        &[
            "---\n- a\n---\nx",
            "---\nname: 12\n---\nx",
            "---\ndescription: [a]\n---\nx",
            "---\nname: a\nname: b\n---\nx",
            "---\nname: a\n",
        ],
        &[
            "---\nname: '12'\n---\nx",
            "---\ndescription: >-\n  a: b\n---\nx",
            "---\n---\nx",
            "---\nx: &a b\nname: *a\n---\nx",
        ],
    );
    let described =
        |length: usize| format!("---\ndescription: Use if {}\n---\nx", "é".repeat(length - 7));
    tells_apart(
        "SKILL-06",
        "SKILL.md",
        &[],
        &[&described(1025)],
        &[&described(1024), "---\ndescription: Deprecated.\n---\nx"],
    );
}

#[test]
fn paths_are_resolved_from_their_file() {
    let files = [("steps/b.md", "x"), ("form.md", "x")];
    tells_apart(
        "PATH-01",
        "steps/a.md",
        &files,
        &[
            "Read steps/b.md.",
            "[b](./steps/b.md)",
            "Read `form.md`.",
            "Use `/Users/a/.claude/skills/bmad-notes/form.md`",
            "Use {project-root}/.agents/skills/bmad-notes/form.md",
        ],
        &[
            "Read `../form.md`.",
            "Read `{skill-root}/steps/b.md`.",
            "[b](b.md#top)",
            "```\n./steps/b.md\n```",
            "The `form.md` is short.",
            "Save to `{project-root}/_bmad/memory/bmad-notes/form.md`",
        ],
    );
    let declared = [files[0], ("SKILL.md", "Bare paths resolve from the skill root.")];
    tells_apart(
        "PATH-01",
        "steps/a.md",
        &declared,
        &["Read `./steps/b.md`."],
        &["Read `steps/b.md`."],
    );
    tells_apart(
        "PATH-03",
        "steps/a.md",
        &files,
        &[
            "Read /home/a/notes.txt",
            "[x](../../x.md)",
            "Read `~/.claude/rules.md`.",
            "The guide is `~/work/guide.md`.",
            "Open `C:\\Users\\a\\x.md`.",
        ],
        &[
            "Call `/api/v1/users.json`.",
            "Type `/bmad-help`.",
            "See https://example.com/home/a.md",
            "Send it to /dev/null.",
            "Never use `~/x.md`.",
            "The editor keeps its settings in `~/.editor/config.toml`.",
            "Logs go to `/var/log/app.log`.",
            "Read `{output_folder}/a.md`.",
        ],
    );
    tells_apart(
        "PATH-05",
        "SKILL.md",
        &[("../other/SKILL.md", "x")],
        &["Read `../other/a.md`.", "Read `{project-root}/_bmad/core/bmad-help/steps/a.md`."],
        &[
            "Read `{project-root}/_bmad/custom/bmad-help.toml`.",
            "Read `{project-root}/docs/other/a.md`.",
            "Read `{project-root}/_bmad/bmad-games/config.yaml`.",
            "Write `{output_folder}/bmad-help/a.md`.",
        ],
    );
    tells_apart(
        "REF-02",
        "SKILL.md",
        &[("a b.md", "x"), ("references/a.md", "x")],
        &[
            "![x](img/a.png)",
            "[x](References/a.md)",
            "[x][r]\n\n[r]: gone.md",
            "Read `references/b.md`.",
            "Read `./b.md`.",
            "Load the variables from `./b.md`.",
            "Read and follow `step-03-plan.md`.",
        ],
        &[
            "[x](a%20b.md#top)",
            "[x](#top) [y](mailto:a@example.com) [z](url)",
            "[x](references/)",
            "Read `package.json` and `src/a.ts`.",
            "Write it to `./out.md`.",
            "Read `references/{name}.md`.",
            "As in `step-03-plan.md` of `bmad-build`.",
            "The review's `step-03-plan.md` does the same.",
            "See `steps/step-03-plan.md` in `bmad-build`.",
            "`[x](gone.md)`",
        ],
    );
}

#[test]
fn a_path_variable_in_wide_use_is_low() {
    let severity = |uses| {
        findings("PATH-04", &[("a.md", "---\nform: ./b.md\n---\n{form} {form}"), ("b.md", uses)])[0]
            ["severity"]
            .clone()
    };
    assert_eq!([severity("{form}"), severity("{form} {form}")], ["MEDIUM", "LOW"]);
}

#[test]
fn orders_are_told_from_conditions_and_bans() {
    tells_apart(
        "SEQ-01",
        "SKILL.md",
        &[],
        &["You may skip the review.", "Jump to\nstep 3.", "- If late, hurry.\n- Skip ahead."],
        &[
            "Do NOT skip ahead.",
            "Never:\n\n- skip to step 3",
            "- If it exists:\n  - Load it. Skip to step 5.",
            "Words like \"skip ahead\" are vague.",
        ],
    );
    tells_apart(
        "STEP-04",
        "SKILL.md",
        &[],
        &["## A\n\n**[C]** Continue\n\n## B\n\nWork.\n\n## C\n\nHALT.", "[A] Approve [S] Stop"],
        &[
            "## A\n\n[C] Continue\n\n### Then\n\nWait for input.",
            "## A\n\n[C] Continue\n\n## Take the answer\n\nWait for it.",
            "Always halt at a menu.\n\n## A\n\n[C] Continue",
            "### If [C] Continue\n\nSave.",
            "Always pause for the user.\n\n## A\n\n[C] Continue",
            "- [X] Done\n- [ ] Open",
            "See [A](a.md) and x[I] in it.",
        ],
    );
    tells_apart(
        "STEP-05",
        "step-02-b.md",
        &[],
        &[
            "Before you start, read step-03-c.md.",
            "Load `step-04-d.md` now.",
            "Read all step files.\n\nWork.",
        ],
        &[
            "Work.\n\nRead and follow `step-03-c.md`.",
            "If it fails, load step-04-d.md now.\n\nWork.",
            "Read step-01-a.md now.\n\nWork.",
            "Do not load step-03-c.md yet.\n\nWork.",
            "Read the plan that step 3 uses.\n\nWork.",
        ],
    );
    tells_apart(
        "REF-03",
        "SKILL.md",
        &[],
        &[
            "Read fully and follow `bmad-help`.",
            "Execute bmad-help now.",
            "Load the `other` skill.",
        ],
        &[
            "Tell the user to run `bmad-help`.",
            "Read `bmad-help.csv`.",
            "Run `bmad-method install`.",
            "Run `bmad-notes` again.",
            "Read the `bmad-help` output.",
            "Do not load `bmad-help`.",
            "## Next steps\n\n- Run `bmad-help`",
        ],
    );
    tells_apart(
        "SEQ-02",
        "a.yaml",
        &[],
        &["a: ~10 min", "a: ETA soon", "a: Estimated time"],
        &[
            "a: beta eta",
            "a: take 5 minor items",
            "a: Tell the customer about the courier's ETA",
            "a: Every PR runs the suite (~10 min)",
            "a: Walking to the shop and back can take 40 minutes",
            "a: Never say it takes 5 minutes",
        ],
    );
}

#[test]
fn names_are_checked_in_every_brace_form() {
    let values = ("customize.toml", "[workflow]\ntone = \"plain\"");
    tells_apart(
        "REF-01",
        "workflow.md",
        &[values],
        &[
            "{% if false %}{{ workflow.x }}{% endif %}",
            "{{ workflow.tone }} {agent.x}",
            "```\n{{name}}\n```",
            "{{.user}} {workflow.x}",
        ],
        &[
            "{{ workflow.tone.upper() }}",
            "{% set a = 1 %}{{ a }}",
            "{{ a | default('') }}",
            "{{.user}} {{name}}",
            "{{ workflow.tone }}{# {workflow.x} #}",
        ],
    );
    tells_apart(
        "REF-01",
        "SKILL.md",
        &[values],
        &[
            "Use `{workflow.x}`.",
            "Use {{ workflow.tone }}.",
            "Greet {{.user}}.",
            "Read [[bmad-snapshot:a.md]]",
        ],
        &[
            "Use {workflow.tone} for {{name}}.",
            "```\n{{ workflow.x }}\n```",
            "Use `${{ workflow.x }}`.",
            "`{workflow.<key>}`",
        ],
    );
    tells_apart(
        "REF-02",
        "customize.toml",
        &[("workflow.md", "x"), ("tool.py", "x"), ("assets/a.csv", "x")],
        &["workflow.a = ['Run {skill-root}/tool.py.']"],
        &["workflow.a = ['Read {skill-root}/assets/a.csv.']"],
    );
}

#[test]
fn a_template_for_another_skill_reads_that_skills_keys() {
    let values = [("customize.toml", "[workflow]\ntone = \"plain\"")];
    let text = ["Run each of `{workflow.steps}`."];
    tells_apart("REF-01", "assets/SKILL-template.md", &values, &[], &text);
    tells_apart("REF-01", "assets/report-template.md", &values, &text, &["{workflow.md content}"]);
}

#[test]
fn installed_path_may_be_talked_about() {
    tells_apart(
        "PATH-02",
        "SKILL.md",
        &[],
        &["Load it from `{installed_path}`.", "Do not edit `{installed_path}/a.md`."],
        &["Never use `{installed_path}`."],
    );
}

#[test]
fn a_placeholder_for_config_excuses_only_the_halts_that_it_causes() {
    tells_apart(
        "RENDER-02",
        "workflow.md",
        &[],
        &[
            "{{ config.a }}\n{{ 1 + 'x' }}",
            "{{ config.a }}\n{{ halt('no') }}",
            "{% include 'gone.md' %}",
            "{% if config.a %}x{% endif %}\n{{ 1 + 'x' }}",
            "{% set n = config.a %}\n{{ [].first.name }}",
        ],
        &[
            "{{ config.a + 1 }}",
            "x{% if config.a != 'b' %}{{ halt('no') }}{% endif %}",
            "{% set n = config.a %}\n{{ n * 2 - 1 }}",
        ],
    );
}

#[test]
fn routes_show_which_steps_are_reached_and_end() {
    let values = ("customize.toml", "[workflow]\npace = \"quick\"\nextra = \"\"");
    tells_apart(
        "RENDER-06",
        "workflow.md",
        &[values, ("step-01-a.md", "{{ rendered('step-01-a.md') }}")],
        &["x", "x{# step-01-a.md #}", "x{% if false %}{{ rendered('step-01-a.md') }}{% endif %}"],
        &[
            "x{% if workflow.extra %}{{ rendered('step-01-a.md') }}{% endif %}",
            "{{ rendered('step-01-' ~ 'a.md') }}",
            "{% include 'step-01-a.md' %}",
        ],
    );
    tells_apart(
        "RENDER-07",
        "step-01-a.md",
        &[values, ("workflow.md", "{{ rendered('step-01-a.md') }}"), ("step-02-b.md", "Done.")],
        &[
            "# Step 1\nComplete the form.",
            "x{% if workflow.pace == 'slow' %}{{ rendered('step-02-b.md') }}{% endif %}",
        ],
        &["Then {{ rendered('step-02-b.md') }}", "Workflow complete."],
    );
    let macros = (
        "lib.md",
        "{% macro check(v) %}{% if v not in ['quick'] %}{{ halt('no') }}{% endif %}{% endmacro %}",
    );
    tells_apart(
        "RENDER-04",
        "workflow.md",
        &[values, macros],
        &["x{% if workflow.pace == 'slow' %}{{ halt('not yet') }}{% endif %}"],
        &[
            "{% import 'lib.md' as lib %}{{ lib.check(workflow.pace) }}{{ workflow.pace == 'quick' }}",
            "{{ workflow.extra != '' }}",
        ],
    );
}

#[test]
fn tags_that_lose_text_are_told_from_those_that_do_not() {
    tells_apart(
        "RENDER-09",
        "workflow.md",
        &[],
        &["a{% if true %}b{% endif %}\nc", "a {# note #}\nb"],
        &[
            "a\n{% if true %}\nb\n{% endif %}\nc",
            "a{% if true %}b{% endif %}\n\nc",
            "{% if false %}{{ halt('x') }}{% endif %}\nc",
            "{% set a %}b{% endset %}\nc",
        ],
    );
    tells_apart(
        "RENDER-08",
        "workflow.md",
        &[],
        &["${#a[@]} {# b #}"],
        &["a{#b#}", "a{# {b} #}", "a{#- b} -#}"],
    );
}

#[test]
fn a_persona_makes_an_agent_and_a_stray_heading_does_not() {
    tells_apart(
        "AGENT",
        "SKILL.md",
        &[],
        &[
            "## Identity\n\nYou are a scribe.",
            "## Communication Style\n\nTerse.\n\n## Principles\n\nBe right.",
        ],
        &["## Persona\n\nDescribe the buyer.\n\n## On Exit\n\nSave.", "## Principles\n\nBe right."],
    );
    let agent = [("customize.toml", "[agent]"), ("references/a.md", "x")];
    tells_apart(
        "AGENT-07",
        "SKILL.md",
        &agent,
        &[
            "## Capabilities\n\n| Code | Route |\n| - | - |\n| A | Load `b.md` |",
            "## Capabilities\n\n- [B](b.md)",
        ],
        &["## Capabilities\n\n- Load `references/a.md`, which writes `notes.md`"],
    );
    tells_apart(
        "AGENT-01",
        "customize.toml",
        &[],
        &[
            "agent.menu = [{ code = 'A', description = 'a' }]",
            "agent.menu = [{ code = 'A', skill = 'a' }]",
            "agent.menu = [{ description = 'a', skill = 'a' }]",
        ],
        &["agent.menu = [{ code = 'A', description = 'a', skill = 'a' }]"],
    );
}

#[test]
fn a_key_is_read_by_a_template_by_prose_or_by_a_script() {
    let files =
        [("customize.toml", "[workflow]\ntone = 'a'\nsize = 1"), ("a.md", "{workflow.size}")];
    tells_apart(
        "RENDER-05",
        "SKILL.md",
        &files,
        &["Mind the tone.", "{workflow.tones}"],
        &["{workflow.tone}", "Apply `tone`."],
    );
    tells_apart("RENDER-05", "scripts/a.py", &files, &["tone = 1"], &["values['tone']"]);
}

#[test]
fn prose_may_name_keys_as_a_group() {
    let files =
        [("customize.toml", "[workflow]\nsize = 1\npersistent_facts = []\nstep_1_form = 'a'")];
    let text =
        "{workflow.size}: follow the standard activation, and fill in `{workflow.step_N_form}`.";
    tells_apart("RENDER-05,REF-01", "SKILL.md", &files, &["{workflow.size}"], &[text]);
}

#[test]
fn writes_are_bounded_by_a_place_a_pattern_or_a_question() {
    let skill = |tools, body| format!("---\nallowed-tools: {tools}\n---\n{body}");
    tells_apart(
        "PROC-04",
        "SKILL.md",
        &[],
        &[&skill("[Read, Edit]", "Edit it, and report APPROVED.")],
        &[
            &skill("Edit(docs/**)", "Edit it."),
            &skill("Edit", "Edit `docs/a.md`."),
            &skill("Edit", "Get approval."),
        ],
    );
}

#[test]
fn a_condition_names_a_case() {
    tells_apart(
        "SEQ-01",
        "SKILL.md",
        &[],
        &[
            "You may skip this step if you like.",
            "If you want, you may skip the rest.",
            "Skip ahead whenever you want.",
            "This is not important, so skip to step 3.",
            "For speed, skip to step 4.",
            "Tip: skip to step 4.",
        ],
        &[
            "If you want no tests, skip to step 3.",
            "If it exists, you may skip this if you like.",
            "For a small change, skip to step 4.",
            "- **Yes**: skip to step 5",
            "For a hotfix:\n\n- Skip to step 5.",
        ],
    );
    tells_apart(
        "STEP-05",
        "step-01-a.md",
        &[],
        &[
            "Load `step-03-c.md` before anything else.",
            "For context, read `step-03-c.md`.\n\nWork.",
            "Read all the later steps now.\n\nWork.",
        ],
        &[
            "Else load `step-03-c.md`.\n\nWork.",
            "- On C: load `step-02-b.md`\n- On A: redo it",
            "- **[C]**: load `step-02-b.md`\n- **[A]**: redo it",
        ],
    );
}

#[test]
fn a_menu_is_offered_and_then_waited_for() {
    tells_apart(
        "STEP-04",
        "SKILL.md",
        &[],
        &[
            "[C] Continue [A] Approve\n\nDo not wait.",
            "Once a file is selected, show [C] Continue.",
        ],
        &[
            "[C] Continue [A] Approve\n\nDo not guess: wait.",
            "If the user chose [C] Continue, save the file.",
        ],
    );
}

#[test]
fn what_only_looks_like_a_path_or_a_skill_is_left_alone() {
    let files = [("steps/b.md", "x"), ("README.md", "x")];
    tells_apart("PATH-01", "steps/a.md", &files, &["Read `/steps/b.md`."], &["Read `/README.md`."]);
    tells_apart(
        "PATH-03",
        "SKILL.md",
        &[],
        &["Get /home/feed", "[x](file:///Users/a/x.md)", "Read file:///home/a/x.txt"],
        &[
            "GET /home/feed",
            "| a | b |\n| - | - |\n| /Users/{id} | GET |",
            "Call `POST /private/keys`.",
            "Refuse file:/// URLs.",
        ],
    );
    tells_apart("REF-02", "SKILL.md", &[], &["Read `./form.json`."], &["Read `./package.json`."]);
    tells_apart(
        "REF-03",
        "SKILL.md",
        &[],
        &["Follow `bmad-style`."],
        &["Follow bmad-style naming."],
    );
}

#[test]
fn endings_phases_and_approvals_have_several_wordings() {
    tells_apart(
        "RENDER-07",
        "step-01-a.md",
        &[("workflow.md", "{{ rendered('step-01-a.md') }}")],
        &["# Workflow step\nComplete the form.", "When you are done, save it."],
        &[
            "This completes the workflow.",
            "Save it. The workflow is\ncomplete.",
            "Save it. You are done.",
        ],
    );
    tells_apart(
        "PROC-02",
        "SKILL.md",
        &[],
        &["**Phase 1**: a\n\n**Note 2**: b"],
        &["**Phase 1**: a\n\n**Phase 2**: b"],
    );
    let skill = |body| format!("---\nallowed-tools: Write\n---\n{body}");
    tells_apart(
        "PROC-04",
        "SKILL.md",
        &[],
        &[&skill("Confirm that it builds.")],
        &[&skill("Confirm with the user first.")],
    );
}
