//! Times whole processes side by side. It prints figures, and passes or fails nothing.
//!
//!     cargo bench --bench speed -- INSTALL [PACKAGE VALIDATOR]
//!
//! INSTALL is a bmad-method 6.12.0 install that may be written to. PACKAGE is a folder of skills
//! and VALIDATOR the Python linter to compare `lint` with. Peak memory needs GNU time.

mod skill;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

const BINARY: &str = env!("CARGO_BIN_EXE_render-skill");
const ROUNDS: usize = 60;

struct Contender {
    name: String,
    command: Vec<String>,
    /// Removed before each run, to make it a cold one.
    store: Option<PathBuf>,
    /// The contender that its time is given as a multiple of.
    baseline: &'static str,
    times: Vec<Duration>,
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let Some(install) = arguments.first() else {
        eprintln!("usage: cargo bench --bench speed -- INSTALL [PACKAGE VALIDATOR]");
        std::process::exit(2);
    };
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let mut contenders = contenders(install, &arguments[1..], scratch.path());
    // In turn, so that a busy moment of the machine slows all alike.
    for _ in 0..ROUNDS {
        for contender in &mut contenders {
            // The first run brings the program back into the processor's caches.
            contender.time();
            let time = contender.time();
            contender.times.push(time);
        }
    }
    println!(
        "| Process | Median | Against | Times as long | Peak memory |\n| --- | --: | --- | --: | --: |"
    );
    for contender in &contenders {
        let baseline = contenders.iter().find(|other| other.name == contender.baseline);
        let ratio =
            baseline.map(|other| format!("{:.1}", contender.milliseconds() / other.milliseconds()));
        let memory = contender.peak_kib().map(|kib| format!("{:.1} MiB", kib / 1024.0));
        let (name, time, against) = (&contender.name, contender.milliseconds(), contender.baseline);
        println!(
            "| {name} | {time:.2} ms | {against} | {} | {} |",
            ratio.unwrap_or_default(),
            memory.unwrap_or_default()
        );
    }
}

fn contenders(install: &str, linting: &[String], scratch: &Path) -> Vec<Contender> {
    let python = interpreter();
    let script = |name: &str| format!("{install}/_bmad/scripts/{name}");
    let (build, prd) = (
        format!("{install}/.claude/skills/bmad-build"),
        format!("{install}/.claude/skills/bmad-prd"),
    );
    let render = ["--project-root", install, "--skill", &build];
    let resolve = ["--project-root", install, "--skill", &prd, "--key", "workflow"];
    let (renderer, resolver) = (script("render_skill.py"), script("resolve_customization.py"));
    // Cold runs render the other skill of the same size, so that warm runs stay warm.
    let auto = format!("{build}-auto");
    let cold = ["--project-root", install, "--skill", &auto];
    let store = Some(Path::new(install).join("_bmad/render/bmad-build-auto"));

    let mut all = vec![
        Contender::new("true", &["/bin/true"], &[], ""),
        Contender::new("warm", &[BINARY], &render, "true"),
        Contender::new("Python, warm", &[&python, &renderer], &render, "warm"),
        Contender { store: store.clone(), ..Contender::new("cold", &[BINARY], &cold, "true") },
        Contender { store, ..Contender::new("Python, cold", &[&python, &renderer], &cold, "cold") },
        Contender::new("resolve", &[BINARY, "resolve"], &resolve, "true"),
        Contender::new("Python, resolve", &[&python, &resolver], &resolve, "resolve"),
        Contender::new(
            "check",
            &[BINARY, "check", "--strict"],
            &["--project-root", install],
            "true",
        ),
    ];
    for (name, scale, baseline) in
        [("Jinja", 1, "true"), ("Jinja x10", 10, "Jinja"), ("Jinja x100", 100, "Jinja x10")]
    {
        let project = scratch.join(scale.to_string());
        let bytes = skill::write_project(&project, scale);
        eprintln!("{name}: {} KB of templates", bytes / 1000);
        let project = project.to_string_lossy();
        let folder = format!("{project}/{}", skill::FOLDER);
        all.push(Contender::new(
            name,
            &[BINARY],
            &["--project-root", &project, "--skill", &folder],
            baseline,
        ));
    }
    if let [package, validator] = linting {
        all.push(Contender::new("lint", &[BINARY, "lint", "--json"], &[package], "true"));
        all.push(Contender::new("Python, lint", &[&python, validator, "--json"], &[], "lint"));
    }
    all
}

/// The interpreter itself, and not a shim that would slow it down.
fn interpreter() -> String {
    let output =
        Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]).output();
    String::from_utf8(output.expect("python3 on the PATH").stdout).expect("a UTF-8 path")
}

impl Contender {
    fn new(name: &str, program: &[&str], arguments: &[&str], baseline: &'static str) -> Self {
        let command = program.iter().chain(arguments).map(|word| (*word).to_owned()).collect();
        Self { name: name.to_owned(), command, store: None, baseline, times: Vec::new() }
    }

    fn prepared(&self, wrapper: &[&str]) -> Command {
        self.store.iter().for_each(|store| _ = fs::remove_dir_all(store));
        let mut words = wrapper.iter().copied().chain(self.command.iter().map(String::as_str));
        let mut command = Command::new(words.next().expect("a program"));
        // Cargo's library path would slow the loader of every process, `true` most of all.
        command.args(words).stdout(Stdio::null()).env_remove("LD_LIBRARY_PATH");
        command
    }

    fn time(&self) -> Duration {
        let mut command = self.prepared(&[]);
        let start = Instant::now();
        let status = command.status().expect("the program starts");
        let time = start.elapsed();
        let has_findings = self.name == "lint" && status.code() == Some(1);
        assert!(status.success() || has_findings, "{:?} failed", self.command);
        time
    }

    fn milliseconds(&self) -> f64 {
        let mut times = self.times.clone();
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    }

    fn peak_kib(&self) -> Option<f64> {
        let output = self.prepared(&["/usr/bin/time", "--format=%M"]).output().ok()?;
        String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()
    }
}
