//! The real binary, end to end, in throwaway projects. One test program means one link step.

mod accept;
mod adopt;
mod agreement;
mod apply;
mod architecture;
mod blame;
mod blame_properties;
mod branches;
mod build;
mod check;
mod check_advice;
mod check_install;
mod check_overrides;
mod check_patches;
mod check_project;
mod compare;
mod diff_patches;
mod discovery;
mod docs;
mod edit_routes;
mod explain;
mod explorer;
mod export;
mod formats;
mod git;
mod halts;
mod help;
mod install_support;
mod limits;
mod lint;
mod lint_agents;
mod lint_missing;
mod lint_names;
mod lint_paths;
mod lint_plain;
mod lint_prose;
mod lint_rendered;
mod lint_rules;
mod lint_support;
mod list;
mod mutation;
mod new;
mod new_from;
mod no_project;
mod partials;
mod patch_edits;
mod patch_files;
mod patch_locks;
mod patch_mistakes;
mod preview;
mod render;
mod resolve;
mod revision;
mod schema;
mod settings;
mod snapshots;
mod store;
mod support;
mod tokens;
mod told;
mod windows;

#[test]
fn no_test_file_is_left_out() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli");
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        let is_declared = include_str!("main.rs").contains(&format!("mod {module};"));
        assert!(module == "main" || is_declared, "add `mod {module};` to main.rs");
    }
}
