//! The `render-skill` command.

fn main() {}
