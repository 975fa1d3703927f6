//! The lint rules for any skill: what hosts drop, missing files, and text that goes astray.

use crate::lint_support::{findings, tells_apart};

/// Tries each line as the one more field of a frontmatter.
#[track_caller]
fn tells_fields_apart(rule: &str, guilty: &[&str], innocent: &[&str]) {
    let skills = |fields: &[&str]| -> Vec<String> {
        fields.iter().map(|field| format!("---\nname: notes\n{field}\n---\nTake notes.")).collect()
    };
    let (guilty, innocent) = (skills(guilty), skills(innocent));
    let [guilty, innocent] =
        [&guilty, &innocent].map(|all| all.iter().map(String::as_str).collect::<Vec<_>>());
    tells_apart(rule, "SKILL.md", &[], &guilty, &innocent);
}

#[test]
fn whatever_stands_before_the_frontmatter_is_the_one_finding() {
    for before in ["\n", " ", "# Notes\n\n", "<!-- licence -->\n"] {
        let skill = format!("{before}---\nname: notes\ndescription: Use when asked.\n---\nx");
        let found = findings("SKILL", &[("SKILL.md", &skill)]);
        assert_eq!(found.iter().map(|one| &one["rule"]).collect::<Vec<_>>(), ["SKILL-12"]);
    }
    let lesson = "Write this:\n\n```\n---\nname: notes\n---\n```";
    assert!(findings("SKILL-12", &[("SKILL.md", lesson)]).is_empty());
}

#[test]
fn a_description_is_whole_and_says_when() {
    tells_fields_apart(
        "SKILL-13",
        &[
            "description: Counts the # of notes",
            "description: Sorts notes\n  in #general",
            "description: Sorts. # Use when asked.",
        ],
        &[
            "description: 'Sorts #tags'",
            "description: >\n  Sorts #tags",
            "description: Sorts. # keep it short",
            "description: Sorts\n# remark",
        ],
    );
    tells_fields_apart(
        "SKILL-16",
        &["description: Sorts notes."],
        &[
            "description: Use for sorting notes.",
            "description: Sorts notes.\nwhen_to_use: Asked to.",
            "description: Sorts notes.\ndisable-model-invocation: true",
            "description: 整理会议笔记",
        ],
    );
}

#[test]
fn the_fields_of_hosts_have_their_values() {
    tells_fields_apart(
        "SKILL-14",
        &[
            "context: Fork",
            "context: [fork]",
            "user-invocable: sure",
            "effort: huge",
            "shell: fish",
            "hooks: none",
            "model: [a]",
            "model: sonet",
            "agent: Explore",
        ],
        &[
            "context: fork",
            "user-invocable: False",
            "effort: xhigh",
            "effort: 4",
            "context:",
            "model: any-model",
            "model: sonnet4",
            "agent: Explore\ncontext: fork",
        ],
    );
    let severity = |value| {
        let skill = format!("---\nuser-invocable: {value}\n---\nx");
        findings("SKILL-14", &[("SKILL.md", &skill)])[0]["severity"].clone()
    };
    assert_eq!([severity("yes"), severity("'true'"), severity("2")], ["LOW", "LOW", "MEDIUM"]);
    tells_fields_apart(
        "SKILL-15",
        &[
            "allowed-tools: Bash (git:*)",
            "allowed-tools: Read; Write",
            "allowed-tools: Bash(git:*))x",
            "allowed-tools: Read)",
            "allowed-tools: Gerp",
            "allowed-tools: Bash()",
            "allowed-tools: [Read, 3]",
            "allowed-tools:\n  Read: true",
            "disallowed-tools: Bash[rm]",
        ],
        &[
            "allowed-tools: Read, Bash(git commit -m *) mcp__docs__*",
            "allowed-tools: [Read, 'Bash(echo $(date))']",
            "allowed-tools: '*'",
            "allowed-tools: bash Tasks Deploy",
            "allowed-tools: Bash(${CLAUDE_SKILL_DIR}/é.sh *)",
        ],
    );
    tells_fields_apart("SKILL-11", &["colour: blue"], &["icon: rocket\ncolor: blue"]);
}

#[test]
fn a_missing_file_is_found_wherever_it_is_clearly_the_skills() {
    tells_apart(
        "REF-02@spec",
        "SKILL.md",
        &[
            ("scripts/a.py", "x"),
            ("assets/a.png", "x"),
            ("forms.md", "x"),
            ("../../scripts/release.sh", "x"),
            ("../pdf-tools/scripts/split.py", "x"),
        ],
        &[
            "The details are in `references/gone.md`.",
            "Use `assets/logo.svg`.",
            "## Scripts\n\n- `scripts/gone.py`: sorts them",
            "Sort them with `scripts/gone.py`.",
            "Run `python scripts/gone.py --all`.",
            "```bash\nuv run scripts/gone.py\n```",
            "```\nnode ./scripts/gone.mjs\n```",
            "```sh\nscripts/gone\n```",
            "```sh\ncat \"${CLAUDE_SKILL_DIR}/data/list.parquet\"\n```",
            "Run {skill-root}/bin/tool.",
            "See `FORMS.md`.",
        ],
        &[
            "Run `python scripts/a.py out/gone.json`.",
            "Run `scripts/release.sh`.",
            "Run `scripts/split.py` of pdf-tools.",
            "Create `scripts/new.py`, then run `python scripts/new.py`.",
            "```sh\ngit clone https://example.com/x && cd x\npython scripts/train.py\n```",
            "```sh\nsort notes > ${CLAUDE_SKILL_DIR}/sorted.txt\n```",
            "```python\nopen('scripts/gone.py')\n```",
            "If `references/team.md` exists, read it.",
            "Put long text in a file, such as `references/finance.md`.",
            "Edit `src/main.rs`, `./config.json` and `docs/guide.md`.",
            "See `README.md`.",
            "{{#if api}}\n- [API](./api.md)\n{{/if}}",
            "- Example: [API](./api.md)",
            "Use reviewer's `references/a.md` and `references/b.md`.",
            "- `scripts/site.js` stays as it is.",
            "The image must contain `scripts/train.py`.",
            "Run `scripts/tools/fetch.sh`.",
            "See the build skill's `references/schema.md`.",
            "![alt](path/to/image.png)",
            "Read `references/[topic].md`.",
        ],
    );
    let commands = "```sh\npython scripts/gone.py a\npython scripts/gone.py b\n```";
    assert_eq!(findings("REF-02", &[("SKILL.md", commands), ("scripts/a.py", "x")]).len(), 1);
}

#[test]
fn a_skill_about_skills_names_files_that_it_need_not_have() {
    let maker = ("SKILL.md", "---\ndescription: Builds, edits and checks agent skills.\n---\nx");
    tells_apart(
        "REF-02",
        "references/a.md",
        &[maker],
        &["See `references/gone.md`."],
        &["It should load `references/setup.md`."],
    );
}

#[test]
fn links_lead_to_headings_and_siblings() {
    tells_apart(
        "REF-04",
        "SKILL.md",
        &[(
            "a.md",
            "# Q & A: `x`\n\n## Twice\n\n## Twice\n\n## Named {#own}\n\n<a id=\"here\"></a>\n\n## Über",
        )],
        &["[x](a.md#gone)", "[x](#twice)"],
        &[
            "[x](a.md#q--a-x) [x](a.md#twice-1) [x](a.md#own) [x](a.md#here) [x](a.md#%C3%BCber)",
            "[x](#top) [x](#) [x](a.md#L3) [x](https://example.com/#gone)",
        ],
    );
    tells_apart(
        "REF-05@spec",
        "references/a.md",
        &[("../other/SKILL.md", "x")],
        &["[x](../../gone/SKILL.md)", "[x](../../other/gone.md)", "Read `../../gone/SKILL.md`."],
        &["[x](../../other/SKILL.md)", "[x](../../other/)", "[x](../../../docs/guide.md)"],
    );
}

#[test]
fn a_reference_file_is_mentioned_by_name_folder_or_script() {
    let file = [("references/house-style.md", "See house-style.md.")];
    tells_apart(
        "REF-06",
        "SKILL.md",
        &file,
        &["Read `references/other.md`."],
        &["Keep to house-style.", "Read all of `references/`.", "Read `references/{topic}.md`."],
    );
    tells_apart("REF-06", "scripts/a.py", &file, &["x"], &["open('house-style.md')"]);
}

#[test]
fn fences_are_paired_as_a_reader_pairs_them() {
    tells_apart(
        "TEXT-01",
        "a.md",
        &[],
        &["```sh\nls\n\nThen:\n\n```sh\nls\n```\n", "````\nls\n```\nx", "- a\n  ~~~\n  ls"],
        &[
            "```markdown\n```sh\nls\n```\n```\nx",
            "````\n```sh\n````\nx",
            "> ```\n> ls\n> ```",
            "```\nls\n```\n```code``` here",
            "1. ```sh\n   ls\n   ```",
        ],
    );
}

#[test]
fn conflict_markers_may_be_shown_by_a_page_about_merging() {
    let conflict = "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```";
    let lesson = format!("A conflict looks like this:\n\n{conflict}");
    tells_apart("TEXT-02", "a.md", &[], &[conflict, "a\n>>>>>>> main"], &[&lesson, "a\n======="]);
}

#[test]
fn a_home_belongs_to_somebody() {
    tells_apart(
        "PATH-06@spec",
        "SKILL.md",
        &[],
        &[
            "It is in C:\\Users\\ann\\a.csv.",
            "```sh\ncd /home/ann/work\n```",
            "[x](file:///Users/ann/a.md)",
        ],
        &[
            "Read /Users/you/a.md, /home/<name>/a or /home/runner/work.",
            "Wrong: `/Users/ann/a`",
            "GET /home/feed/new",
            "Over ssh, go to /home/devkit/work.",
            "See https://example.com/home/ann/a",
        ],
    );
}

#[test]
fn a_dollar_and_a_digit_may_be_meant_as_an_argument() {
    tells_apart(
        "TEXT-03",
        "SKILL.md",
        &[],
        &[
            "It costs $5.",
            "```sh\necho \"$1\"\n```",
            "Sort $ARGUMENTS with `awk '{print $2}'`.",
            "---\nargument-hint: x\n---\nIt is $0.10 each.",
        ],
        &[
            "It costs \\$5, $50 or $5M.",
            "`${1}`",
            "---\nargument-hint: x\n---\nSort $0 into $1.",
            "---\ndescription: Under $5\n---\nx",
        ],
    );
    tells_apart("TEXT-03", "references/a.md", &[], &[], &["It costs $5."]);
}
