//! A link setting that cannot live in `.cargo/config.toml`, which `cargo install --git` ignores.

fn main() {
    println!("cargo::rerun-if-changed=crates/cli/build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.contains("windows") {
        // The nesting limits assume the 8 MiB stack that other systems give a main thread.
        let flag = if target.ends_with("msvc") { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);
    }
}
