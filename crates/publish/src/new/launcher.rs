//! The body of a rendered skill's `SKILL.md`.

use std::collections::BTreeSet;

use render_skill_core::files::layout::SKILL_FILE;

/// Claude Code cuts what a command prints at 30,000 characters. Absolute paths need some room.
const LONGEST_PRINTED: usize = 25_000;

/// `options` follow the command, and `choices` tell the agent which others it may add.
pub fn text(options: &str, choices: &str) -> String {
    include_str!("templates/launcher.md")
        .replace("@options@", options)
        .replace("@choices@", choices)
}

/// The launcher that takes the place of `body`. It makes up for what a host does to that file alone.
pub fn for_copy(head: &str, body: &str, notes: &mut Vec<String>) -> String {
    let is_long = body.chars().count() > LONGEST_PRINTED;
    let mut launcher = text(if is_long { " --print instruction" } else { "" }, "");
    let variables = host_variables(body, head.contains("\nargument-hint:"));
    if !variables.is_empty() {
        launcher +=
            "\nWhere the instructions have one of these after a dollar sign, it stands for:\n\n";
        launcher.extend(variables.iter().map(|name| format!("- {name}: ${name}\n")));
        notes.push(format!(
            "A host fills in its variables only in {SKILL_FILE}, which now hands them on."
        ));
    }
    let is_command = |(at, _)| at == 0 || body[..at].ends_with(char::is_whitespace);
    if body.match_indices("!`").any(is_command) || body.contains("```!") {
        launcher += "\nWhere an exclamation mark starts a command in backticks or a code block, run that command first, and read its output in its place.\n";
        notes.push(format!("A host runs marked commands only in {SKILL_FILE}, so the agent is now told to run them."));
    }
    launcher
}

/// What follows the `$` in each of Claude Code's variables that a text has. `$1` is more often a
/// price or a shell's, so it counts only in a skill that takes arguments.
fn host_variables(text: &str, takes_arguments: bool) -> BTreeSet<&str> {
    let variables = text.split('$').skip(1).filter_map(|rest| {
        let name = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len())];
        let is_position = name.len() == 1 && name.starts_with(|c: char| c.is_ascii_digit());
        if name == "ARGUMENTS" || (is_position && takes_arguments) {
            return Some(name);
        }
        let inside = rest.strip_prefix("{CLAUDE_")?;
        let after = inside.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '_');
        Some(&rest[..rest.len() - after.strip_prefix('}')?.len()])
    });
    variables.collect()
}
