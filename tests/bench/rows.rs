//! What is measured. Each function gives a group of rows.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::Row;
use crate::{patches, skill};

const BINARY: &str = env!("CARGO_BIN_EXE_render-skill");

#[derive(clap::Args)]
pub struct Inputs {
    /// A bmad-method 6.12.0 install that may be written to
    install: String,

    /// A folder of skills to lint
    #[arg(requires = "validator")]
    package: Option<String>,

    /// The Python linter to compare `lint` with
    validator: Option<String>,

    /// The agnix linter, which is run on PACKAGE too
    #[arg(long, value_name = "PROGRAM", requires = "package")]
    agnix: Option<String>,

    /// A real skill in the Jinja dialect, which is rendered for INSTALL
    #[arg(long, value_name = "DIR")]
    skill: Option<String>,

    /// An earlier build of render-skill to compare with
    #[arg(long, value_name = "PROGRAM")]
    earlier: Option<String>,

    /// The binary from packaging/build
    #[arg(long, value_name = "PROGRAM")]
    packaged: Option<String>,

    /// npm's launcher for that binary
    #[arg(long, value_name = "PROGRAM", requires = "packaged")]
    npm: Option<String>,
}

pub fn all(inputs: &Inputs, scratch: &Path) -> Vec<Row> {
    let python = interpreter();
    let groups = [
        vec![Row::new("true", &["/bin/true"], &[""; 0])],
        installed(&inputs.install, &python),
        inspecting(&inputs.install),
        real_skill(inputs, &python),
        packaged(inputs),
        growing_skill(scratch),
        patched_skill(inputs, scratch),
        checking(inputs, scratch),
        comparing(inputs, scratch),
        linting(inputs, &python),
    ];
    groups.into_iter().flatten().collect()
}

fn installed(install: &str, python: &str) -> Vec<Row> {
    let skill = |name| activation(install, &format!("{install}/.claude/skills/{name}"));
    let script = |name| format!("{install}/_bmad/scripts/{name}");
    let (renderer, resolver) = (script("render_skill.py"), script("resolve_customization.py"));
    // Cold runs render the other skill of the same size, so that warm runs stay warm.
    let (warm, cold, prd) = (skill("bmad-build"), skill("bmad-build-auto"), skill("bmad-prd"));
    let store = format!("{install}/_bmad/render/bmad-build-auto");
    vec![
        Row::new("warm", &[BINARY], &warm).against("true"),
        Row::new("Python, warm", &[python, &renderer], &warm).against("warm"),
        Row::new("cold", &[BINARY], &cold).cold(&store).against("true"),
        Row::new("Python, cold", &[python, &renderer], &cold).cold(&store).against("cold"),
        Row::new("resolve", &[BINARY, "resolve", "--key", "workflow"], &prd).against("true"),
        Row::new("Python, resolve", &[python, &resolver, "--key", "workflow"], &prd)
            .against("resolve"),
    ]
}

fn inspecting(install: &str) -> Vec<Row> {
    let row = |name, command: &[&str]| {
        Row::new(name, &[&[BINARY], command].concat(), &["--project-root", install])
            .against("check")
    };
    vec![
        row("list", &["list"]),
        row("blame a skill", &["blame", "--skill", "bmad-build"]),
        row("blame a sentence", &["blame", "--find", "No push. No remote ops."]),
        row("blame a common word", &["blame", "--find", "review"]),
    ]
}

fn real_skill(inputs: &Inputs, python: &str) -> Vec<Row> {
    let Inputs { install, skill: Some(skill), earlier, .. } = inputs else { return Vec::new() };
    let real = activation(install, skill);
    // The script cannot render Jinja, so it gets the installed skill.
    let installed = activation(install, &format!("{install}/.claude/skills/bmad-build"));
    let script = format!("{install}/_bmad/scripts/render_skill.py");
    let mut rows = vec![
        Row::new("real Jinja", &[BINARY], &real).against("true").counting_instructions(),
        Row::new("Python, beside real Jinja", &[python, &script], &installed).against("real Jinja"),
    ];
    let earlier = earlier.iter().map(|program| Row::new("earlier, real Jinja", &[program], &real));
    rows.extend(earlier.map(|row| row.against("real Jinja")));
    rows
}

fn packaged(inputs: &Inputs) -> Vec<Row> {
    let Inputs { install, packaged: Some(program), .. } = inputs else { return Vec::new() };
    let warm = activation(install, &format!("{install}/.claude/skills/bmad-build"));
    let mut rows = vec![
        Row::new("packaged, warm", &[program], &warm).against("true"),
        Row::new("packaged, check", &[program, "check", "--strict"], &["--project-root", install])
            .against("check"),
    ];
    let real =
        |skill: &String| Row::new("packaged, real Jinja", &[program], &activation(install, skill));
    rows.extend(inputs.skill.iter().map(|skill| real(skill).against("true")));
    let launched = |launcher: &String| Row::new("packaged, through npm", &[launcher], &warm);
    rows.extend(inputs.npm.iter().map(|launcher| launched(launcher).against("packaged, warm")));
    rows
}

fn growing_skill(scratch: &Path) -> Vec<Row> {
    let sizes =
        [("Jinja", 1, "true"), ("Jinja x10", 10, "Jinja"), ("Jinja x100", 100, "Jinja x10")];
    let row = |(name, scale, baseline): (&str, usize, &str)| {
        let project = scratch.join(scale.to_string());
        eprintln!("{name}: {} KB of templates", skill::write_project(&project, scale) / 1000);
        Row::new(name, &[BINARY], &generated_activation(&project)).against(baseline)
    };
    sizes.map(row).into()
}

fn patched_skill(inputs: &Inputs, scratch: &Path) -> Vec<Row> {
    let with_edits = |edits: usize| {
        let project = scratch.join(format!("edits-{edits}"));
        skill::write_project(&project, 1);
        for (name, text) in patches::files(edits.min(20), edits) {
            let folder = project.join("_bmad/custom/patches");
            fs::create_dir_all(&folder).expect("a folder");
            fs::write(folder.join(name), text).expect("a file");
        }
        generated_activation(&project)
    };
    let unpatched = with_edits(0);
    let mut rows = vec![
        Row::new("patches: none", &[BINARY], &unpatched).against("true"),
        Row::new("patches: 20 files, 50 edits", &[BINARY], &with_edits(50))
            .against("patches: none")
            .counting_instructions(),
        Row::new("patches: 20 files, 500 edits", &[BINARY], &with_edits(500))
            .against("patches: 20 files, 50 edits"),
    ];
    let earlier = |program: &String| Row::new("earlier, patches: none", &[program], &unpatched);
    rows.extend(inputs.earlier.iter().map(|program| earlier(program).against("patches: none")));
    rows
}

fn checking(inputs: &Inputs, scratch: &Path) -> Vec<Row> {
    let check = |name: &str, program: &str, project: &str| {
        Row::new(name, &[program, "check", "--strict"], &["--project-root", project])
    };
    let with_entries = |entries: usize| {
        let project = scratch.join(format!("entries-{entries}"));
        let lenses = |prefix: &str| -> String {
            let lens =
                |n| format!("[[workflow.lenses]]\nid = '{prefix}-{n}'\ninstruction = 'Look.'\n");
            (0..entries).map(lens).collect()
        };
        for (name, text) in [
            ("_bmad/config.toml", String::new()),
            ("_bmad/custom/review.toml", lenses("team")),
            (".agents/skills/review/SKILL.md", "Run `render-skill --skill review`.".to_owned()),
            (".agents/skills/review/workflow.md", "{{ workflow.lenses }}".to_owned()),
            (".agents/skills/review/customize.toml", lenses("shipped")),
        ] {
            let file = project.join(name);
            fs::create_dir_all(file.with_file_name("")).expect("a folder");
            fs::write(file, text).expect("a file");
        }
        check(&format!("check: {entries} entries"), BINARY, &project.to_string_lossy())
    };
    let mut rows = vec![
        check("check", BINARY, &inputs.install).against("true"),
        with_entries(300).against("true"),
        with_entries(3000).against("check: 300 entries"),
    ];
    let earlier = |program: &String| check("earlier, check", program, &inputs.install);
    rows.extend(inputs.earlier.iter().map(|program| earlier(program).against("check")));
    rows
}

/// A repository with 300 copies of the real skill, one of which has changed since the last commit.
fn comparing(inputs: &Inputs, scratch: &Path) -> Vec<Row> {
    let Inputs { install, skill: Some(skill), earlier, .. } = inputs else { return Vec::new() };
    let project = scratch.join("copies").to_string_lossy().into_owned();
    let script = r#"
        mkdir -p "$0/_bmad" "$0/.claude/skills" && cd "$0"
        cp "$1/_bmad/config.toml" _bmad
        for number in $(seq 300); do cp -R "$2" ".claude/skills/copy-$number"; done
        git init --quiet && git add --all
        git -c user.name=Bench -c user.email=bench@example.com commit --quiet --message=Start
        echo 'One more line.' >>.claude/skills/copy-7/workflow.md"#;
    let made = Command::new("sh").args(["-ec", script, &project, install, skill]).status();
    assert!(made.is_ok_and(|status| status.success()), "the repository is made");
    let diff = |name, program| {
        Row::new(name, &[program, "diff", "--base", "HEAD"], &["--project-root", &project])
            .with_findings()
    };
    let mut rows = vec![diff("diff, 300 skills", BINARY).against("true")];
    let earlier = earlier.iter().map(|program| diff("earlier, diff", program));
    rows.extend(earlier.map(|row| row.against("diff, 300 skills")));
    rows
}

fn linting(inputs: &Inputs, python: &str) -> Vec<Row> {
    let (Some(package), Some(validator)) = (&inputs.package, &inputs.validator) else {
        return Vec::new();
    };
    let mut rows = vec![
        Row::new("lint", &[BINARY, "lint", "--json"], &[package]).with_findings().against("true"),
        Row::new("Python, lint", &[python, validator], &["--json"]).against("lint"),
    ];
    rows.extend(inputs.agnix.iter().map(|agnix| {
        Row::new("agnix, lint", &[agnix, "--format", "json"], &[package])
            .with_findings()
            .against("lint")
    }));
    rows
}

fn activation(project: &str, skill: &str) -> [String; 4] {
    ["--project-root", project, "--skill", skill].map(str::to_owned)
}

fn generated_activation(project: &Path) -> [String; 4] {
    let project = project.to_string_lossy();
    activation(&project, &format!("{project}/{}", skill::FOLDER))
}

/// The interpreter itself, and not a shim that would slow it down.
fn interpreter() -> String {
    let output =
        Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]).output();
    String::from_utf8(output.expect("python3 on the PATH").stdout).expect("a UTF-8 path")
}
