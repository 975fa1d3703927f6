//! Patch files for the generated skill, with every sort of target.

/// So many files, by name, that share so many edits.
pub fn files(count: usize, edits: usize) -> impl Iterator<Item = (String, String)> {
    (0..count).map(move |file| {
        let edits: String = (file..edits).step_by(count).map(edit).collect();
        (format!("patch-{file:02}.toml"), format!("skills = [\"measured\"]\n{edits}"))
    })
}

/// Each one only adds text, so that none takes another's target away.
fn edit(number: usize) -> String {
    let file = format!("file = \"0/step-{}.md\"", number % 7);
    let (part, rule) = (number % 4, number / 5 % 5);
    let target = match number % 5 {
        0 => format!("{file}\nfind = \"Rule {part}.{rule} holds.\""),
        1 => format!("{file}\nblock = \"Rule {part}.{rule} holds.\""),
        2 => format!("{file}\nsection = \"Part {part}\""),
        3 => "key = \"workflow.facts\"".to_owned(),
        _ => format!("key = \"workflow.lenses\"\nitem = \"lens-{rule}\"\nfield = \"instruction\""),
    };
    format!("\n[[edit]]\n{target}\nafter = \"Note the outcome of check {number} in the plan.\"\n")
}
