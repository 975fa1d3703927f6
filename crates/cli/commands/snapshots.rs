//! `snapshots list`, `verify` and `prune`.

use std::fmt::Write;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, Subcommand};
use render_skill_core::files::join_slash;
use render_skill_core::source::text::{counted, one_line};
use render_skill_core::store::inventory::{self, Entry};
use render_skill_core::{Result, Store};
use render_skill_report::table;
use serde::Serialize;

use crate::args::{ProjectArg, StoreArg, TextOrJson};
use crate::output::{self, Status};

#[derive(Subcommand)]
pub enum Command {
    /// List each snapshot's skill, hash, size and last use
    List(Common),
    /// Name every damaged file; exit 1 if there is one
    Verify(Common),
    /// Remove snapshots that are both old and superseded, and stale staging folders
    Prune(Prune),
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    project: ProjectArg,

    #[command(flatten)]
    store: StoreArg,

    /// Use the snapshots of renders outside any project [default when this is run outside one]
    #[arg(long, conflicts_with_all = ["project_root", "render_dir"])]
    cache: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

#[derive(Args)]
pub struct Prune {
    /// Keep each skill's N most recently used snapshots
    #[arg(long, value_name = "N", default_value_t = 3)]
    keep: usize,

    /// Keep what was used within this time (units: s, m, h, d)
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = duration)]
    older_than: Duration,

    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    common: Common,
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::List(common) => list(&common),
            Self::Verify(common) => verify(&common),
            Self::Prune(prune) => prune.run(),
        }
    }
}

impl Common {
    fn store(&self) -> Result<Store> {
        if self.cache {
            return Store::in_cache();
        }
        self.store.open(|| self.project.open_or_use_working_directory())
    }

    fn print(&self, text: &str, json: &impl Serialize) -> Result<()> {
        match self.format {
            TextOrJson::Text => output::print_styled(text),
            TextOrJson::Json => output::print_json(json),
        }
    }
}

fn list(common: &Common) -> Result<Status> {
    let store = common.store()?;
    let entries = inventory::snapshots(&store)?;
    let text = if entries.is_empty() {
        format!("No snapshots in {}\n", store.root())
    } else {
        rows(&entries)
    };
    common.print(&text, &describe(&entries))?;
    Ok(Status::Fine)
}

fn verify(common: &Common) -> Result<Status> {
    let entries = inventory::snapshots(&common.store()?)?;
    let (mut text, mut damaged) = (String::new(), Vec::new());
    for entry in &entries {
        for (file, problem) in entry.damage() {
            let path = join_slash(&entry.folder, &file);
            let _ = writeln!(text, "{} {problem}", one_line(path.as_str()));
            let (skill, hash) = (&entry.skill, entry.hash.as_deref());
            damaged.push(DamageJson { skill, hash, file, path, problem });
        }
    }
    let verdict = match damaged.len() {
        0 => "all whole".to_owned(),
        count => {
            format!("{}. The next render that needs one repairs it", counted(count, "damaged file"))
        }
    };
    let _ = writeln!(text, "Verified {}: {verdict}.", counted(entries.len(), "snapshot"));
    common.print(&text, &VerifyJson { verified: entries.len(), damaged: &damaged })?;
    Ok(Status::findings_if(!damaged.is_empty()))
}

impl Prune {
    fn run(self) -> Result<Status> {
        let mut status = Status::Fine;
        let mut removed = inventory::prunable(&self.common.store()?, self.keep, self.older_than)?;
        if !self.dry_run {
            removed.retain(|entry| {
                entry.remove().unwrap_or_else(|fault| {
                    output::error(&fault);
                    status = Status::CouldNotRun;
                    false
                })
            });
        }
        let freed: u64 = removed.iter().map(|entry| entry.size).sum();
        let verb = if self.dry_run { "Would free" } else { "Freed" };
        let text = match removed.len() {
            0 => "Nothing to remove.\n".to_owned(),
            count => format!(
                "{}{verb} {} in {}.\n",
                rows(&removed),
                size(freed),
                counted(count, "folder")
            ),
        };
        let json = PruneJson { dry_run: self.dry_run, removed: describe(&removed), freed };
        self.common.print(&text, &json)?;
        Ok(status)
    }
}

fn rows(entries: &[Entry]) -> String {
    let row = |entry: &Entry| {
        let hash = entry.hash.clone().unwrap_or_else(|| "(staging)".to_owned());
        vec![entry.skill.clone(), hash, size(entry.size), last_used(entry)]
    };
    table(&["SKILL", "HASH", "SIZE", "LAST USED"], entries.iter().map(row))
}

#[derive(Serialize)]
struct EntryJson<'a> {
    skill: &'a str,
    hash: Option<&'a str>,
    size: u64,
    last_used: String,
    path: &'a Utf8Path,
}

#[derive(Serialize)]
struct VerifyJson<'a> {
    verified: usize,
    damaged: &'a [DamageJson<'a>],
}

#[derive(Serialize)]
struct DamageJson<'a> {
    skill: &'a str,
    hash: Option<&'a str>,
    file: String,
    path: Utf8PathBuf,
    problem: &'a str,
}

#[derive(Serialize)]
struct PruneJson<'a> {
    dry_run: bool,
    removed: Vec<EntryJson<'a>>,
    freed: u64,
}

fn describe(entries: &[Entry]) -> Vec<EntryJson<'_>> {
    let described = entries.iter().map(|entry| EntryJson {
        skill: &entry.skill,
        hash: entry.hash.as_deref(),
        size: entry.size,
        last_used: last_used(entry),
        path: &entry.folder,
    });
    described.collect()
}

fn last_used(entry: &Entry) -> String {
    // humantime refuses times outside 1970 to 9999, which a file system may hold.
    const END_OF_9999: Duration = Duration::from_secs(253_402_300_799);
    let since_1970 = entry.last_used.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    humantime::format_rfc3339_seconds(std::time::UNIX_EPOCH + since_1970.min(END_OF_9999))
        .to_string()
}

fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let units = [('s', 1), ('m', 60), ('h', 60 * 60), ('d', 24 * 60 * 60)];
    let seconds =
        |(unit, seconds)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(seconds);
    let seconds = units.into_iter().find_map(seconds);
    seconds.map(Duration::from_secs).ok_or("write a whole number and s, m, h or d, such as 30d")
}
