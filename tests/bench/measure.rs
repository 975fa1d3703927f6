//! One process, and the ways to measure it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Row {
    pub name: String,
    /// The row that its time is given as a multiple of.
    pub baseline: String,
    command: Vec<String>,
    removed_first: Option<PathBuf>,
    exit_codes: Vec<i32>,
    counts_instructions: bool,
    times: Vec<Duration>,
}

pub struct Instructions {
    pub all: f64,
    /// Valgrind hides the processor's SHA extensions, so this is many times the real number.
    pub hashing: f64,
}

impl Row {
    pub fn new(name: &str, program: &[&str], arguments: &[impl AsRef<str>]) -> Self {
        let words = program.iter().copied().chain(arguments.iter().map(AsRef::as_ref));
        let command = words.map(str::to_owned).collect();
        Self { name: name.to_owned(), command, exit_codes: vec![0], ..Self::default() }
    }

    pub fn against(self, baseline: &str) -> Self {
        Self { baseline: baseline.to_owned(), ..self }
    }

    /// Removes a folder before each run.
    pub fn cold(self, folder: impl Into<PathBuf>) -> Self {
        Self { removed_first: Some(folder.into()), ..self }
    }

    /// Accepts the exit code for findings or differences.
    pub fn with_findings(self) -> Self {
        Self { exit_codes: vec![0, 1], ..self }
    }

    pub fn counting_instructions(self) -> Self {
        Self { counts_instructions: true, ..self }
    }

    fn prepared(&self, wrapper: &[&str]) -> Command {
        self.removed_first.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
        let mut words = wrapper.iter().copied().chain(self.command.iter().map(String::as_str));
        let mut command = Command::new(words.next().expect("a program"));
        // Cargo's library path would slow the loader of every process, `true` most of all.
        command.args(words).stdout(Stdio::null()).env_remove("LD_LIBRARY_PATH");
        command
    }

    fn run(&self) -> Duration {
        let mut command = self.prepared(&[]);
        let start = Instant::now();
        let status = command.status().expect("the program starts");
        let time = start.elapsed();
        let is_expected = status.code().is_some_and(|code| self.exit_codes.contains(&code));
        assert!(is_expected, "{:?} failed", self.command);
        time
    }

    pub fn time_once(&mut self) {
        // The first run brings the program back into the processor's caches.
        self.run();
        self.times.push(self.run());
    }

    pub fn milliseconds(&self) -> f64 {
        let mut times = self.times.clone();
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    }

    pub fn peak_kib(&self) -> Option<f64> {
        let output = self.prepared(&["/usr/bin/time", "--format=%M"]).output().ok()?;
        String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()
    }

    pub fn instructions(&self, scratch: &Path) -> Option<Instructions> {
        let profile = self.counts_instructions.then(|| scratch.join("callgrind.out"))?;
        let destination = format!("--callgrind-out-file={}", profile.display());
        self.prepared(&["valgrind", "--tool=callgrind", &destination]).output().ok()?;
        let mut annotate = Command::new("callgrind_annotate");
        let report = annotate.args(["--auto=no", "--threshold=100"]).arg(profile).output().ok()?;
        let report = String::from_utf8_lossy(&report.stdout);
        let count =
            |line: &str| line.split_whitespace().next()?.replace(',', "").parse::<f64>().ok();
        let sum = |text| report.lines().filter(|line| line.contains(text)).filter_map(count).sum();
        Some(Instructions { all: sum("PROGRAM TOTALS"), hashing: sum("sha2::sha256") })
    }
}
