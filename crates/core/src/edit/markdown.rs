//! The sections, paragraphs, list items and table rows of a Markdown text.
//!
//! An activation looks here once for each edit, so this reads only how lines start. A full parser
//! takes ten times as long, and sees no heading inside the XML-like tags that skills are full of.

use std::ops::Range;

/// A heading and all that is below it.
pub struct Section<'a> {
    pub heading: &'a str,
    pub range: Range<usize>,
    /// The position of the section that encloses it.
    pub parent: Option<usize>,
    level: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Text,
    /// The first line of a list item.
    Item,
    /// `# Heading`, with its level.
    Heading(usize),
    /// `===` or `---` below a paragraph, which makes that a heading of this level.
    Underline(usize),
    Rule,
    /// The first line of a code fence, a comment or the frontmatter.
    Opening,
    /// A further line of one of those.
    Verbatim,
}

struct Line {
    /// Without its line end.
    range: Range<usize>,
    indent: usize,
    kind: Kind,
}

/// What ends the lines that are not Markdown.
#[derive(Clone, Copy)]
enum Closer {
    Fence { mark: char, length: usize, indent: usize },
    Comment,
}

/// Where the text starts once its frontmatter is over.
pub fn body_start(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let Some(first) = lines.next().filter(|line| line.trim_end() == "---") else { return 0 };
    let mut end = first.len();
    // A text may also start with a rule, but then a blank line follows.
    for (number, line) in lines.enumerate() {
        end += line.len();
        match line.trim_end() {
            "---" | "..." => return end,
            "" if number == 0 => break,
            _ => {}
        }
    }
    0
}

/// Every section, in order.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    let lines = lines(text);
    let mut sections: Vec<Section<'_>> = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let (level, start, heading) = match line.kind {
            Kind::Heading(level) => {
                (level, line.range.start, heading_text(&text[line.range.clone()]))
            }
            Kind::Underline(level) => {
                let start = lines[run_start(&lines, number - 1)].range.start;
                (level, start, text[start..line.range.start].trim())
            }
            _ => continue,
        };
        let mut parent = sections.len().checked_sub(1);
        while let Some(open) = parent.filter(|open| sections[*open].level >= level) {
            sections[open].range.end = start;
            parent = sections[open].parent;
        }
        sections.push(Section { heading, range: start..text.len(), parent, level });
    }
    sections
}

/// For each stretch, the table row or the innermost list item that holds it, or else its paragraph,
/// heading or fence. `None` if it runs over several.
pub fn blocks(text: &str, stretches: &[Range<usize>]) -> Vec<Option<Range<usize>>> {
    let lines = lines(text);
    let line_at =
        |offset| lines.partition_point(|line| line.range.end < offset).min(lines.len() - 1);
    let block = |stretch: &Range<usize>| {
        let (first, last) = (line_at(stretch.start), line_at(stretch.end));
        let line = &lines[first];
        let row = (line.kind == Kind::Text && is_row(text, &line.range)).then(|| first..first + 1);
        let items = enclosing_items(&lines, first);
        let mut candidates = row.into_iter().chain(items).chain([paragraph(&lines, first)]);
        let block = candidates.find(|block| block.contains(&first) && block.contains(&last))?;
        Some(lines[block.start].range.start..lines[block.end - 1].range.end)
    };
    stretches.iter().map(block).collect()
}

/// Whether a stretch of whole lines is one row of a table, below its head.
pub fn is_row(text: &str, stretch: &Range<usize>) -> bool {
    let row = &text[stretch.clone()];
    let ends_head =
        |line: &str| line.contains('-') && line.bytes().all(|byte| b"|-: \t".contains(&byte));
    let mut above = text[..stretch.start].lines().rev().take_while(|line| is_table_line(line));
    is_table_line(row) && !row.contains('\n') && above.any(ends_head)
}

pub fn is_table_line(line: &str) -> bool {
    line.trim_ascii_start().starts_with('|')
}

pub fn starts_with_heading(text: &str) -> bool {
    matches!(kind_of(text.lines().next().unwrap_or_default(), 0, false), Kind::Heading(_))
}

/// The items that may hold this line, the innermost first, as line numbers.
fn enclosing_items(lines: &[Line], number: usize) -> impl Iterator<Item = Range<usize>> {
    let mut indent = usize::MAX;
    (0..=number).rev().filter_map(move |start| {
        let line = &lines[start];
        (line.kind == Kind::Item && line.indent < indent).then(|| {
            indent = line.indent;
            start..item_end(lines, start)
        })
    })
}

fn item_end(lines: &[Line], start: usize) -> usize {
    let mut end = start + 1;
    for (number, line) in lines.iter().enumerate().skip(end) {
        let continues_paragraph =
            line.kind == Kind::Text && matches!(lines[number - 1].kind, Kind::Text | Kind::Item);
        match line.kind {
            Kind::Blank => {}
            Kind::Verbatim => end = number + 1,
            _ if line.indent > lines[start].indent + 1 || continues_paragraph => end = number + 1,
            _ => break,
        }
    }
    end
}

fn paragraph(lines: &[Line], number: usize) -> Range<usize> {
    let (start, continuation) = match lines[number].kind {
        Kind::Text => (run_start(lines, number), Kind::Text),
        Kind::Opening => (number, Kind::Verbatim),
        Kind::Verbatim => (run_start(lines, number).saturating_sub(1), Kind::Verbatim),
        _ => return number..number + 1,
    };
    let end =
        number + 1 + lines[number + 1..].iter().take_while(|l| l.kind == continuation).count();
    start..end + usize::from(lines.get(end).is_some_and(|l| matches!(l.kind, Kind::Underline(_))))
}

/// The first of the unbroken lines of one kind that this line is among.
fn run_start(lines: &[Line], number: usize) -> usize {
    number - lines[..number].iter().rev().take_while(|l| l.kind == lines[number].kind).count()
}

fn lines(text: &str) -> Vec<Line> {
    let body = body_start(text);
    let mut lines: Vec<Line> = Vec::new();
    let (mut start, mut closer, mut in_paragraph) = (0, None, false);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let content = text[start..end].trim_ascii_start();
        let margin = &text.as_bytes()[start..end - content.len()];
        let indent = margin.iter().map(|byte| if *byte == b'\t' { 4 } else { 1 }).sum();
        let kind = match closer {
            _ if start < body => {
                if start == 0 {
                    Kind::Opening
                } else {
                    Kind::Verbatim
                }
            }
            Some(open) => {
                closer = (!closes(open, content, indent)).then_some(open);
                Kind::Verbatim
            }
            None => {
                let kind = kind_of(content.trim_ascii_end(), indent, in_paragraph);
                let inner = after_item_mark(content).unwrap_or(content);
                closer = opens(inner, indent + content.len() - inner.len());
                if closer.is_some() && kind != Kind::Item { Kind::Opening } else { kind }
            }
        };
        // Only a paragraph of its own can be underlined: not an item's, a quote or a table.
        let continues =
            lines.last().is_some_and(|last| matches!(last.kind, Kind::Text | Kind::Item));
        let starts = indent < 2 && !content.starts_with(['>', '|', '<']);
        in_paragraph = kind == Kind::Text && if continues { in_paragraph } else { starts };
        lines.push(Line { range: start..end, indent, kind });
        start = end + 1;
    }
    lines
}

fn kind_of(content: &str, indent: usize, in_paragraph: bool) -> Kind {
    let Some(first) = content.bytes().next() else { return Kind::Blank };
    let run = content.bytes().take_while(|byte| *byte == first).count();
    let is_rule = || {
        let marks = || content.bytes().filter(|byte| *byte != b' ');
        marks().all(|byte| byte == first) && marks().count() >= 3
    };
    match first {
        b'#' if indent < 4 && run <= 6 && ends_word(&content[run..]) => Kind::Heading(run),
        b'=' | b'-' if indent < 4 && in_paragraph && run == content.len() => {
            Kind::Underline(if first == b'=' { 1 } else { 2 })
        }
        b'-' | b'*' | b'_' if is_rule() => Kind::Rule,
        _ if after_item_mark(content).is_some() => Kind::Item,
        _ => Kind::Text,
    }
}

fn after_item_mark(content: &str) -> Option<&str> {
    let rest = match content.bytes().take_while(u8::is_ascii_digit).count() {
        0 => content.strip_prefix(['-', '*', '+']),
        digits => content[digits..].strip_prefix(['.', ')']),
    };
    rest.filter(|rest| ends_word(rest)).map(str::trim_ascii_start)
}

fn opens(content: &str, indent: usize) -> Option<Closer> {
    if content.starts_with("<!--") {
        return (!content.contains("-->")).then_some(Closer::Comment);
    }
    let mark = content.chars().next().filter(|first| matches!(first, '`' | '~'))?;
    let info = content.trim_start_matches(mark);
    let length = content.len() - info.len();
    (length >= 3 && (mark == '~' || !info.contains('`'))).then_some(Closer::Fence {
        mark,
        length,
        indent,
    })
}

fn closes(closer: Closer, content: &str, indent: usize) -> bool {
    match closer {
        Closer::Comment => content.contains("-->"),
        Closer::Fence { mark, length, indent: opening } => {
            let marks = content.trim_ascii_end();
            indent < opening + 4 && marks.len() >= length && marks.chars().all(|c| c == mark)
        }
    }
}

fn heading_text(line: &str) -> &str {
    let text = line.trim().trim_start_matches('#');
    let unclosed = text.trim_end_matches('#');
    if unclosed.ends_with([' ', '\t']) { unclosed.trim() } else { text.trim() }
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t'])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Parser, Tag};

    use super::{blocks, sections};

    const PIECES: [&str; 16] = [
        "# One\n",
        "## Two ##\n",
        "   ### C#\n",
        "#hashtag\n",
        "Some prose.\n",
        "\n",
        "\nUnderlined\n===\n",
        "\nTwo\nlines\n---\n",
        "\n---\n\n",
        "```sh\n# comment\n```\n",
        "````\n```\n# inner\n```\n````\n",
        "~~~\n```\n# tilde\n~~~\n",
        "\n    # indented\n\n",
        "<!--\n# hidden\n-->\n",
        "\n- item\n  ```\n  # in an item\n  ```\n\nAfter.\n",
        "``` inline ``` code\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn headings_are_those_of_commonmark(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12)) {
            let text = pieces.concat();
            let line_of = |offset: usize| text[..offset].matches('\n').count();
            let expected = Parser::new(&text).into_offset_iter().filter_map(|(event, range)| match event {
                Event::Start(Tag::Heading { level, .. }) => Some((line_of(range.start), level as usize)),
                _ => None,
            });
            let found: Vec<_> = sections(&text).iter().map(|s| (line_of(s.range.start), s.level)).collect();
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_block_is_the_innermost_item_or_else_the_paragraph() {
        let text = "Intro\nwrapped.\n1. First\nlazy\n\n   Second part.\n   - nested\n     more\n   - other\n\n   ```\n   code\n\nflush\n   ```\n2. Last\n\nOutro.\n## End\n";
        let block = |wanted: &str| {
            let start = text.find(wanted).unwrap();
            let stretch = start..start + wanted.len();
            blocks(text, &[stretch]).remove(0).map(|range| &text[range])
        };
        let first = &text[text.find("1.").unwrap()..text.find("\n2.").unwrap()];
        assert_eq!(block("wrapped"), Some("Intro\nwrapped."));
        assert_eq!(block("more"), Some("   - nested\n     more"));
        for inside in ["First", "lazy", "Second", "code", "flush", "more\n   - other"] {
            assert_eq!(block(inside), Some(first), "{inside}");
        }
        assert_eq!(block("Last"), Some("2. Last"));
        assert_eq!(block("Outro"), Some("Outro."));
        assert_eq!(block("Last\n\nOutro"), None);
    }
}
