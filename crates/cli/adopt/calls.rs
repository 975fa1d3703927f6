//! Finds calls of the three scripts in Markdown, and what to write instead.
//!
//! It works on bytes, so that the rest of a file stays as it is whatever its encoding.

use std::ops::Range;

const SCRIPTS: [(&str, &str); 3] = [
    ("render_skill.py", "render-skill"),
    ("resolve_customization.py", "render-skill resolve"),
    ("resolve_config.py", "render-skill resolve-config"),
];
const PATH_FLAGS: [&str; 6] = ["--skill", "-s", "--project-root", "-p", "--overrides", "--root"];
const OTHER_FLAGS: [&str; 3] = ["--key", "-k", "--set"];
/// The options of `uv run` whose value is the next word.
const UV_FLAGS_WITH_VALUE: [&str; 8] = [
    "--python",
    "-p",
    "--with",
    "--project",
    "--directory",
    "--cache-dir",
    "--index",
    "--env-file",
];

/// Bytes to replace, and their replacement.
pub type Edit = (Range<usize>, String);

/// The edits that switch every call, in order. There are none for a text that was switched.
pub fn edits(text: &[u8]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    let mut position = 0;
    while let Some((call, command)) = next_call(text, position..text.len()) {
        edits.push((call.clone(), command.to_owned()));
        position = quote_paths(text, call.end, &mut edits);
    }
    edits
}

/// The text with the edits made.
pub fn apply(text: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (mut result, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        result.extend_from_slice(&text[copied..range.start]);
        result.extend_from_slice(replacement.as_bytes());
        copied = range.end;
    }
    result.extend_from_slice(&text[copied..]);
    result
}

/// The first call that starts in `within`: its launcher and script, and our command.
fn next_call(text: &[u8], mut within: Range<usize>) -> Option<(Range<usize>, &'static str)> {
    let joins = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./\\".contains(byte);
    within.find_map(|start| {
        let launcher = ["uv", "python3", "python"]
            .into_iter()
            .find(|name| text[start..].starts_with(name.as_bytes()));
        let launcher = launcher.filter(|_| !text[..start].last().is_some_and(joins))?;
        let (end, command) = call_at(text, start..start + launcher.len())?;
        Some((start..end, command))
    })
}

/// If a call starts at this launcher: where its script's path ends, and our command.
fn call_at(text: &[u8], launcher: Range<usize>) -> Option<(usize, &'static str)> {
    /// More words than any real launcher has; it keeps the scan linear.
    const MOST_WORDS: usize = 12;
    let mut words = Words { text, position: launcher.end };
    let is_uv = &text[launcher] == b"uv";
    if is_uv && words.next()?.1 != "run" {
        return None;
    }
    for _ in 0..MOST_WORDS {
        let (range, word) = words.next()?;
        if is_uv && UV_FLAGS_WITH_VALUE.contains(&word) {
            words.next()?;
        } else if !(word.starts_with('-') || is_uv && matches!(word, "python" | "python3")) {
            return script(word).map(|(length, command)| (range.start + length, command));
        }
    }
    None
}

/// Only BMAD's shared copies count: a skill may ship another script of the same name.
fn script(word: &str) -> Option<(usize, &'static str)> {
    let word = without_punctuation(word);
    let path = word.replace(['"', '\''], "").replace('\\', "/");
    let (folder, name) = path.rsplit_once('/')?;
    let (_, command) = SCRIPTS.into_iter().find(|(script, _)| *script == name)?;
    (folder == "_bmad/scripts" || folder.ends_with("/_bmad/scripts"))
        .then_some((word.len(), command))
}

/// Quotes the unquoted paths among a call's arguments, and returns where the call ends.
fn quote_paths(text: &[u8], start: usize, edits: &mut Vec<Edit>) -> usize {
    let mut words = Words { text, position: start };
    let mut end = start;
    while let Some((range, word)) = words.next() {
        let flag = word.split('=').next().unwrap_or(word);
        if !PATH_FLAGS.contains(&flag) && !OTHER_FLAGS.contains(&flag) {
            break;
        }
        let attached =
            word.get(flag.len() + 1..).map(|value| (range.start + flag.len() + 1, value));
        let Some((start, value)) =
            attached.or_else(|| words.next().map(|(r, word)| (r.start, word)))
        else {
            break;
        };
        // What looked like a value runs into the next call.
        if next_call(text, start..start + value.len()).is_some() {
            break;
        }
        let value = without_punctuation(value);
        end = start + value.len();
        // Quotes would stop `~` from expanding, and the others bring their own.
        let is_bare =
            !value.is_empty() && !value.starts_with('~') && !value.contains(['"', '\'', '\\', '(']);
        if PATH_FLAGS.contains(&flag) && is_bare {
            edits.push((start..end, format!("\"{value}\"")));
        }
    }
    end
}

/// Drops what ends the sentence or the shell command around a word, but not the path `.` or `..`.
fn without_punctuation(word: &str) -> &str {
    let trimmed = word.trim_end_matches([',', ';', ':', ')', '*']);
    let sentence = trimmed.trim_end_matches(['.', ',', ';', ':', ')', '*']);
    if sentence.is_empty() || sentence.ends_with('/') { trimmed } else { sentence }
}

/// The words of one shell command, which ends with its line or its code span.
struct Words<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = (Range<usize>, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        const LONGEST_WORD: usize = 4096;
        let mut start = self.position;
        loop {
            match self.text[start..] {
                [b' ' | b'\t', ..] => start += 1,
                [b'\\', b'\n', ..] => start += 2,
                [b'\\', b'\r', b'\n', ..] => start += 3,
                _ => break,
            }
        }
        let mut closer = None;
        let in_word = |byte: &&u8| {
            match (closer, **byte) {
                (_, b'\n' | b'\r' | b'`') | (None, b' ' | b'\t') => return false,
                (Some(close), byte) if byte == close => closer = None,
                (None, quote @ (b'"' | b'\'')) => closer = Some(quote),
                // A placeholder such as `<path to skill>` is one word.
                (None, b'<') => closer = Some(b'>'),
                _ => {}
            }
            true
        };
        let length = self.text[start..].iter().take(LONGEST_WORD).take_while(in_word).count();
        let (is_apart, range) = (start > self.position, start..start + length);
        self.position = range.end;
        let word = std::str::from_utf8(&self.text[range.clone()]).ok()?;
        (is_apart && length > 0).then_some((range, word))
    }
}

#[cfg(test)]
mod tests {
    fn switched(text: &str) -> String {
        let result = super::apply(text.as_bytes(), &super::edits(text.as_bytes()));
        assert_eq!(super::edits(&result), [], "switching twice changes nothing");
        String::from_utf8(result).unwrap()
    }

    #[test]
    fn every_launcher_is_replaced() {
        for launcher in
            ["uv run", "uv run --no-cache", "uv run --python 3.11 python", "python", "python3 -B"]
        {
            let call =
                format!("Run `{launcher} {{root}}/_bmad/scripts/resolve_config.py -p {{root}}`.");
            assert_eq!(switched(&call), "Run `render-skill resolve-config -p \"{root}\"`.");
        }
    }

    #[test]
    fn paths_are_quoted_once_and_keys_not_at_all() {
        assert_eq!(
            switched(
                "uv run \"{r}/_bmad/scripts/render_skill.py\" --project-root \"{r}\" --skill={s}\r\n"
            ),
            "render-skill --project-root \"{r}\" --skill=\"{s}\"\r\n"
        );
        assert_eq!(
            switched(
                "python3 _bmad/scripts/resolve_customization.py \\\n  -k <a key> \\\n  -s <its path>."
            ),
            "render-skill resolve \\\n  -k <a key> \\\n  -s \"<its path>\"."
        );
        assert_eq!(
            switched("x=$(python _bmad/scripts/resolve_config.py -p .)"),
            "x=$(render-skill resolve-config -p \".\")"
        );
    }

    #[test]
    fn an_unclosed_placeholder_does_not_hide_the_next_call() {
        let call = "python _bmad/scripts/render_skill.py";
        assert_eq!(
            switched(&format!("{call} -s <a or {call}")),
            "render-skill -s <a or render-skill"
        );
    }

    #[test]
    fn other_scripts_and_mere_mentions_stay() {
        for text in [
            "uv run {root}/_bmad/scripts/memlog.py --skill {s}",
            "uv run {skill-root}/scripts/resolve_config.py",
            "With `uv run`: `{root}/_bmad/scripts/resolve_config.py` merges the config.",
            "ipython {root}/_bmad/scripts/resolve_config.py",
            "uv run\n{root}/_bmad/scripts/resolve_config.py",
        ] {
            assert_eq!(switched(text), text);
        }
    }
}
