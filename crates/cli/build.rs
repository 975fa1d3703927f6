//! Link settings that cannot live in `.cargo/config.toml`, which `cargo install --git` ignores.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=crates/cli/build.rs");
    println!("cargo::rerun-if-env-changed=RENDER_SKILL_LINK");
    let target = setting("TARGET");
    let is_native_gnu = target.ends_with("linux-gnu") && setting("HOST") == target;
    let arguments = if target.contains("windows") {
        // The nesting limits assume the 8 MiB stack that other systems give a main thread.
        let flag = if target.ends_with("msvc") { "/STACK:" } else { "-Wl,--stack," };
        vec![format!("{flag}{}", 8 << 20)]
    } else if is_native_gnu
        && setting("PROFILE") == "release"
        && setting("RENDER_SKILL_LINK") != "dynamic"
    {
        // Loading libraries and relocating tables would be a sixth of an activation.
        static_link(Path::new(&setting("OUT_DIR"))).unwrap_or_default()
    } else {
        Vec::new()
    };
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The arguments for a static link, if a program that is linked with them runs on this machine.
///
/// `-C target-feature=+crt-static` would do this, but a package cannot ask for it.
fn static_link(folder: &Path) -> Option<Vec<String>> {
    // rustc asks for the shared libraries by name, and finds these linker scripts first.
    for (name, archives) in
        [("c", "-l:libc.a -lgcc -lgcc_eh"), ("m", "-l:libm.a"), ("gcc_s", "-lgcc_eh")]
    {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({archives})")).ok()?;
    }
    let arguments = vec![format!("-L{}", folder.to_str()?), "-no-pie".into(), "-static".into()];

    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    let code = "fn main() { std::thread::spawn(|| std::hint::black_box(2_f64).powf(0.5)).join().unwrap(); }";
    fs::write(&source, code).ok()?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1F'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|done| done.status.success());
    (succeeds(&mut rustc) && succeeds(&mut Command::new(program))).then_some(arguments)
}
