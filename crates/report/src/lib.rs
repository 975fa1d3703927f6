//! The ways to print a diagnostic, and to keep users' text as text wherever it is printed.
//!
//! This crate is part of the `render-skill` program. It has no stable interface.

#![allow(missing_docs)]

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use anstyle::Style;
use camino::{Utf8Path, Utf8PathBuf};
use render_skill_core::files;
use render_skill_core::source::text::one_line;
use render_skill_core::{Diagnostic, Place};
use unicode_width::UnicodeWidthStr;

pub const BOLD: Style = Style::new().bold();

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// The diagnostic with its source lines, a caret and the help, in ANSI styles.
pub fn snippet(severity: Severity, id: Option<&str>, fault: &Diagnostic) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut title = level.primary_title(fault.message());
    if let Some(id) = id {
        title = title.id(id);
    }
    let place = fault.place().map(|place| excerpt(place, AnnotationKind::Primary, None));
    let cause =
        fault.cause().map(|cause| excerpt(cause, AnnotationKind::Context, Some("set here")));
    let help = fault.help().map(|help| Level::HELP.message(help).into());
    let drawn =
        Renderer::styled().render(&[title.elements([place, cause, help].into_iter().flatten())]);
    drawn.replace(LEGACY_COMMAND, DEFUSED_LEGACY_COMMAND)
}

fn excerpt<'a>(place: &'a Place, kind: AnnotationKind, label: Option<&'a str>) -> Element<'a> {
    /// Drawing takes time and memory for each character, shown or not.
    const LONGEST_LINE: usize = 100_000;
    match (place.line(), place.excerpt()) {
        (Some(line), Some((text, underlined)))
            if !text.is_empty() && text.len() <= LONGEST_LINE =>
        {
            let snippet = Snippet::source(text).path(one_line(place.file())).line_start(line);
            snippet.annotation(kind.span(underlined).label(label)).into()
        }
        _ => Origin::path(place.to_string()).into(),
    }
}

/// Writes GitHub Actions annotations, whose paths start at the repository's root.
pub struct Annotations {
    base: Utf8PathBuf,
}

impl Annotations {
    /// For the repository around `folder`, or for `folder` itself if there is none.
    pub fn around(folder: &Utf8Path) -> Self {
        let repository = folder.ancestors().find(|folder| folder.join(".git").exists());
        Self { base: repository.unwrap_or(folder).to_owned() }
    }

    /// The path of a place as the repository knows it.
    pub fn path<'a>(&self, place: &'a Place) -> &'a str {
        place.path().map_or(place.file(), |path| files::relative(path, &self.base))
    }

    pub fn of(&self, severity: Severity, title: &str, fault: &Diagnostic) -> String {
        let mut message = fault.message().to_owned();
        message.extend(fault.help().map(|help| format!("; {help}")));
        let place = fault.place().map(|place| (self.path(place), place.line()));
        annotation(severity, title, place, &message)
    }
}

/// One workflow command, on one line whatever the texts hold.
pub fn annotation(
    severity: Severity,
    title: &str,
    place: Option<(&str, Option<usize>)>,
    message: &str,
) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut line =
        format!("::{} ", if severity == Severity::Note { "notice" } else { severity.name() });
    if let Some((file, number)) = place {
        let _ = write!(line, "file={},", property(file));
        line.extend(number.map(|number| format!("line={number},")));
    }
    let _ = writeln!(line, "title={}::{}", property(title), data(message));
    line
}

/// GitHub's runner also obeys this older form of command, anywhere in a line.
const LEGACY_COMMAND: &str = "##[";
const DEFUSED_LEGACY_COMMAND: &str = "##\u{200B}[";

/// Text for a terminal or a log: control characters become their pictures, such as `␛`.
pub fn visible(text: &str) -> String {
    let picture = |character: char| match character {
        '\t' => '\t',
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(character)).unwrap_or('\u{FFFD}'),
        _ if character.is_control() => '\u{FFFD}',
        _ => character,
    };
    text.replace(LEGACY_COMMAND, DEFUSED_LEGACY_COMMAND).chars().map(picture).collect()
}

/// Text as one Markdown code span. In a table's cell, also pass it through [`markdown_cell`].
pub fn markdown_code(text: &str) -> String {
    let text = visible(&one_line(text));
    let marks = "`".repeat(longest_backtick_run(&text) + 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{marks}{padding}{text}{padding}{marks}")
}

/// Markdown that stays inside one cell of a table.
pub fn markdown_cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// Text on one line of Markdown or HTML, where nothing in it is markup or a mention.
pub fn markdown_text(text: &str) -> String {
    let text = one_line(text);
    let escaped = |(at, character): (usize, char)| match character {
        // Inside a word it is never emphasis, and keys are full of them.
        '_' if text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric) =>
        {
            character.to_string()
        }
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '`' | '*' | '_' | '[' | ']' | '|' | '\\' | '~' | '$' | '#' => {
            format!("&#{};", u32::from(character))
        }
        '@' => "@\u{200B}".to_owned(),
        _ => character.to_string(),
    };
    text.char_indices().map(escaped).collect()
}

/// A code block that nothing in `body` can close.
pub fn markdown_fence(language: &str, body: &str) -> String {
    let fence = "`".repeat(3.max(longest_backtick_run(body) + 1));
    format!("{fence}{language}\n{}\n{fence}\n", body.trim_end_matches('\n'))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// Text as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./=:,@+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', "'\\''"))
}

/// Aligned columns under a bold header.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header: Vec<String> = header.iter().map(|title| (*title).to_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(header)
        .chain(rows.map(|row| row.iter().map(|cell| visible(cell)).collect()))
        .collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let mut text = String::new();
    for (number, row) in rows.iter().enumerate() {
        let pad =
            |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width + 2 - cell.width());
        let line: String = row.iter().zip(&widths).map(pad).collect();
        let style = if number == 0 { BOLD } else { Style::new() };
        let _ = writeln!(text, "{style}{}{style:#}", line.trim_end());
    }
    text
}
