//! Times whole processes side by side. It prints figures, and passes or fails nothing.
//!
//!     cargo bench --bench speed -- --help
//!
//! To measure something more, add a row in `rows.rs`.

mod measure;
mod patches;
mod rows;
mod skill;

use clap::Parser;

use crate::measure::Row;
use crate::rows::Inputs;

/// Give absolute paths. Peak memory needs GNU time, and instructions need valgrind.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    inputs: Inputs,

    /// Only the rows whose names hold this text, and those that they are compared with
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,

    /// How often each row is timed
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,

    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let options = Options::parse();
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let mut rows = rows::all(&options.inputs, scratch.path());
    let chosen = rows.iter().filter(|row| row.name.contains(&options.only));
    let wanted: Vec<String> =
        chosen.flat_map(|row| [row.name.clone(), row.baseline.clone()]).collect();
    rows.retain(|row| wanted.contains(&row.name));
    // In turn, so that a busy moment of the machine slows all alike.
    for _ in 0..options.rounds {
        rows.iter_mut().for_each(Row::time_once);
    }
    println!("| Process | Median | Against | Times as long | Peak memory | Instructions |");
    println!("| --- | --: | --- | --: | --: | --- |");
    for row in &rows {
        let baseline = rows.iter().find(|other| other.name == row.baseline);
        let ratio = baseline.map(|other| row.milliseconds() / other.milliseconds());
        let instructions = row.instructions(scratch.path()).map(|count| {
            format!("{:.1} M, {:.1} M of them SHA-256", count.all / 1e6, count.hashing / 1e6)
        });
        let cells = [
            Some(row.name.clone()),
            Some(format!("{:.2} ms", row.milliseconds())),
            baseline.map(|other| other.name.clone()),
            ratio.map(|ratio| format!("{ratio:.2}")),
            row.peak_kib().map(|kib| format!("{:.1} MiB", kib / 1024.0)),
            instructions,
        ];
        println!("| {} |", cells.map(Option::unwrap_or_default).join(" | "));
    }
}
