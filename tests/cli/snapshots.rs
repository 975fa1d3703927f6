//! `snapshots list`, `verify` and `prune`.

use render_skill_core::files::remove_file;
use snapbox::str;

use crate::support::{Project, pinned};

#[test]
fn verify_names_each_damaged_file() {
    let project = Project::routed();
    let snapshot = project.snapshot("");
    pinned!(
        project.run("snapshots verify").ok(),
        str![[r#"
Verified 1 snapshot: all whole.

"#]]
    );
    project.write(snapshot.join("workflow.md").as_str(), "edited");
    remove_file(snapshot.join("review.md")).unwrap();
    pinned!(
        project.run("snapshots verify").exits(1),
        str![[r#"
<PROJECT>/_bmad/render/demo/project-<HASH>/<HASH>/review.md is missing
<PROJECT>/_bmad/render/demo/project-<HASH>/<HASH>/workflow.md was changed
Verified 1 snapshot: 2 damaged files. The next render that needs one repairs it.

"#]]
    );
    let manifest = snapshot.join("manifest.json");
    for damaged in
        [project.read(manifest.as_str()).replace("\"review.md", "\"../review.md"), "{".into()]
    {
        let report =
            project.write(manifest.as_str(), damaged).run("snapshots verify --format json").json(1);
        assert_eq!(report["damaged"][0]["file"], "manifest.json");
    }
}

#[test]
fn a_command_that_cannot_run_exits_2() {
    let project = Project::empty("project");
    pinned!(
        project.run("snapshots list -p .").error(2),
        str![[r#"
error: <PROJECT> has no _bmad/ folder; pass the folder that holds _bmad/ as --project-root

"#]]
    );
    assert!(project.run("snapshots prune --older-than 30").error(2).contains("such as 30d"));
}

mod by_age {
    use std::fs::File;
    use std::time::{Duration, SystemTime};

    use camino::{Utf8Path, Utf8PathBuf};
    use render_skill_core::store::{Store, inventory};

    use crate::support::{Project, files};

    fn age(folder: &Utf8Path, days: u64) {
        let mut options = File::options();
        options.read(true);
        #[cfg(windows)]
        {
            use std::os::windows::fs::OpenOptionsExt;
            const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
            const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
            options.access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        }
        options
            .open(folder)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(days * 86_400))
            .unwrap();
    }

    fn aged_snapshots(days: &[u64]) -> (Project, Vec<Utf8PathBuf>) {
        let project = Project::new("{{ workflow.limit }}");
        let publish = |days: &u64| {
            let snapshot = project.snapshot(&format!("--set workflow.limit={days}"));
            age(&snapshot, *days);
            snapshot
        };
        let snapshots = days.iter().map(publish).collect();
        (project, snapshots)
    }

    fn remaining(snapshots: &[Utf8PathBuf]) -> Vec<bool> {
        snapshots.iter().map(|snapshot| snapshot.exists()).collect()
    }

    #[test]
    fn reuse_moves_a_snapshot_to_the_top_without_touching_its_files() {
        let (project, snapshots) = aged_snapshots(&[5, 9]);
        let written = || snapshots[1].join("workflow.md").metadata().unwrap().modified().unwrap();
        let before = written();
        project.render("--set workflow.limit=9");
        let listed = project.command("snapshots list --format json").output().unwrap().stdout;
        let listed: serde_json::Value = serde_json::from_slice(&listed).unwrap();
        assert_eq!(listed[0]["path"], snapshots[1].as_str());
        assert_eq!(listed[0]["size"], files(&snapshots[1]).values().map(Vec::len).sum::<usize>());
        assert_eq!(written(), before);
    }

    #[test]
    fn prune_removes_only_what_is_both_superseded_and_old() {
        let (project, snapshots) = aged_snapshots(&[1, 2, 3, 20, 40, 50]);
        assert!(project.run("snapshots prune --dry-run").ok().contains("Would free"));
        assert_eq!(remaining(&snapshots), [true; 6]);
        project.run("snapshots prune --keep 5").ok();
        assert_eq!(remaining(&snapshots), [true, true, true, true, true, false]);
        let size: usize = files(&snapshots[4]).values().map(Vec::len).sum();
        assert_eq!(project.run("snapshots prune --format json").json(0)["freed"], size);
        assert_eq!(remaining(&snapshots), [true, true, true, true, false, false]);
        project.run("snapshots prune --keep 0 --older-than 36h").ok();
        assert_eq!(project.snapshots(), [snapshots[0].clone()]);
    }

    #[test]
    fn prune_spares_a_snapshot_that_a_render_used_after_it_was_listed() {
        let project = Project::new("Hello.");
        let snapshot = project.snapshot("");
        age(&snapshot, 40);
        let store = Store::at(project.path("_bmad/render")).unwrap();
        let listed = inventory::prunable(&store, 0, Duration::from_secs(60)).unwrap();
        project.render("");
        assert!(!listed[0].remove().unwrap());
        assert_eq!(project.snapshots(), [snapshot]);
    }

    #[cfg(unix)] // It makes links, which Wine 8 cannot.
    #[test]
    fn prune_leaves_links_live_staging_and_what_is_not_ours() {
        let (project, snapshots) = aged_snapshots(&[40]);
        let names = [".staging-old", ".staging-live", "notes", &"a".repeat(20), &"b".repeat(20)];
        let folders = names.map(|name| snapshots[0].with_file_name(name));
        for folder in &folders[..4] {
            project.write(folder.join("file").as_str(), "x");
            age(folder, if folder.ends_with(".staging-live") { 0 } else { 40 });
        }
        project
            .write("mine/manifest.json", "{}")
            .link(folders[4].as_str(), project.path("mine").as_str());
        project.link(snapshots[0].join("link").as_str(), project.path("mine").as_str());
        project.run("snapshots prune --keep 0 --older-than 0s").ok();
        assert_eq!(remaining(&folders), [false, true, true, true, true]);
        assert!(!snapshots[0].exists() && project.path("mine/manifest.json").exists());
    }
}
