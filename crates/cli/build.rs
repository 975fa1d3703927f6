//! Link settings that cannot live in `.cargo/config.toml`, which `cargo install --git` ignores.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=crates/cli/build.rs");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let is_native = setting("HOST") == setting("TARGET");
    match (setting("CARGO_CFG_TARGET_OS").as_str(), setting("CARGO_CFG_TARGET_ENV").as_str()) {
        ("linux", "gnu") if is_native => {
            // Relocating the linter's tables would cost every activation about 5%. The price is a
            // fixed address for the program itself; libraries, heap and stack stay randomized.
            println!("cargo::rustc-link-arg-bins=-no-pie");
            // Loading libgcc_s costs as much again, and its static twin makes it unneeded.
            if has_static_unwinder() {
                println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
            }
        }
        // The nesting limits assume the 8 MiB stack that other systems give a main thread.
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:8388608"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608"),
        _ => {}
    }
}

fn has_static_unwinder() -> bool {
    let answer = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    answer
        .is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_absolute())
}
