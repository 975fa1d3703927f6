//! What the words around a place make of it: an order, a condition, a ban or an example.

use std::ops::Range;

use super::{Kind, Page};
use crate::words::{self, has};

/// How far a paragraph or a list is followed from a place.
const REACH: usize = 3000;

const CONDITIONS: &str =
    "if|when|whenever|unless|otherwise|else|in case|depending|provided|→|->|=>";
/// These hold a word of condition, and yet name no case.
const NO_CONDITIONS: &str = "anything else|everything else|something else|nothing else|\
                             if you like|if you want|if you wish|if you prefer|if desired|\
                             whenever you like|whenever you want|whenever you wish";
const NEGATIONS: &str = "not|never|cannot|no|nor|avoid|without|instead of|rather than|don't|don’t|\
                         mustn't|can't|shouldn't|won't";
const BANS: &str = "forbidden|prohibited|not allowed|not permitted|is wrong|failure|❌|🚫";

impl Page {
    /// The paragraph, list item, heading or table row around a byte.
    pub fn paragraph(&self, at: usize) -> Range<usize> {
        let at = self.prose.floor_char_boundary(at);
        let stands_alone = |line: &str| {
            !self.is_markdown()
                || line.trim().is_empty()
                || line.trim_start().starts_with(['#', '|'])
                || line.starts_with("---")
        };
        let mut above = words::before(&self.prose, at, REACH).rsplit('\n');
        let mut below = words::after(&self.prose, at, REACH).split('\n');
        let mut start = at - above.next().map_or(0, str::len);
        let mut end = at + below.next().map_or(0, str::len);
        if stands_alone(&self.prose[start..end]) {
            return start..end;
        }
        for line in above.take_while(|line| !stands_alone(line)) {
            if starts_item(&self.prose[start..end]) {
                break;
            }
            start -= line.len() + 1;
        }
        for line in below.take_while(|line| !stands_alone(line) && !starts_item(line)) {
            end += line.len() + 1;
        }
        start..end
    }

    pub fn sentence(&self, at: usize) -> Range<usize> {
        let paragraph = self.paragraph(at);
        let text = &self.prose[paragraph.clone()];
        let mut sentence = paragraph.clone();
        for stop in memchr::memchr3_iter(b'.', b'!', b'?', text.as_bytes()) {
            let is_short_form =
                ["e.g", "i.e", "etc"].iter().any(|form| text[..stop].ends_with(form));
            let next = words::after(text, stop + 1, 8).trim_start_matches(['*', '"', ')']);
            if is_short_form || !next.starts_with(char::is_whitespace) {
                continue;
            }
            if paragraph.start + stop >= at {
                sentence.end = paragraph.start + stop;
                break;
            }
            sentence.start = paragraph.start + stop + 1;
        }
        sentence
    }

    /// The part of its sentence that comes before a byte.
    pub fn lead(&self, at: usize) -> &str {
        words::before(&self.prose, at, at.saturating_sub(self.sentence(at).start))
    }

    /// The lines that a byte's paragraph hangs from: the items around it, and the line that
    /// introduces them with a colon.
    fn introductions(&self, at: usize) -> Vec<&str> {
        let paragraph = self.paragraph(at);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut depth = indent(&self.prose[paragraph.clone()]);
        let mut in_list = starts_item(&self.prose[paragraph.clone()]);
        let mut found = Vec::new();
        let above = words::before(&self.prose, paragraph.start, REACH).rsplit('\n');
        for line in above.filter(|line| !line.trim().is_empty()) {
            if indent(line) < depth {
                (depth, in_list) = (indent(line), starts_item(line));
                found.push(line);
            } else if indent(line) == depth && !(in_list && starts_item(line)) {
                found.extend(line.trim_end_matches(['*', ' ']).ends_with(':').then_some(line));
                if depth == 0 {
                    break;
                }
            }
        }
        found
    }

    fn heading_has(&self, at: usize, phrases: &str) -> bool {
        let heading = self.markdown.heading_over(at).filter(|heading| heading.level > 1);
        heading.is_some_and(|heading| {
            has(&words::after(&heading.title, 0, 200).to_lowercase(), phrases)
        })
    }

    /// Whether what is said at a byte holds only in some case.
    pub fn is_conditional(&self, at: usize) -> bool {
        let start = self.paragraph(at).start;
        let said = &self.prose[start..self.sentence(at).end];
        // A condition at the very top is around the whole file, and chooses nothing within it.
        let follows_branch = || {
            let above = words::before(self.text(), at, at - start + 200);
            above.rfind("{%").is_some_and(|tag| {
                let between = &above[tag..];
                matches!(super::tags::keyword(between), "if" | "elif" | "else")
                    && between.len() < at
                    && !between.contains("\n#")
            })
        };
        states_condition(said)
            || opens_with_case(self.lead(at))
            || said.starts_with('|')
            || self.introductions(at).iter().any(|line| {
                states_condition(line) || opens_with_case(line) || has(line, "based on")
            })
            || self.heading_has(at, "if|otherwise|routing|route|resum*")
            || (self.kind == Kind::Jinja && follows_branch())
    }

    /// Whether what is said at a byte is something not to do.
    pub fn is_negated(&self, at: usize) -> bool {
        let lead = self.lead(at);
        let clause = lead.rsplit([';', '—']).next().unwrap_or(lead);
        let clause = clause.rsplit(", so ").next().unwrap_or(clause);
        let forbids =
            |line: &&str| has(line, "never|do not|don't|must not|avoid") || has(line, BANS);
        has(clause, NEGATIONS)
            || has(&self.prose[self.sentence(at)], BANS)
            || self.introductions(at).iter().any(forbids)
            || self.heading_has(at, "never|don't|do not|forbidden|anti-pattern*|failure*")
    }

    /// Whether what stands at a byte is offered as an example.
    pub fn is_example(&self, at: usize) -> bool {
        has(self.lead(at), "e.g|example*|for instance|such as|like")
    }

    /// Whether the words at a byte are talked about, rather than said.
    pub fn is_quoted(&self, at: usize) -> bool {
        let lead = words::before(&self.prose, at, 3);
        self.code_at(at).is_some() || (self.is_markdown() && lead.ends_with(['"', '“', '\'', '‘']))
    }
}

fn states_condition(text: &str) -> bool {
    // "If you want a summary" goes on to name a case.
    let is_whole = |found: &Range<usize>| {
        text[found.clone()].ends_with("else")
            || !text[found.end..].trim_start_matches(' ').starts_with(char::is_alphanumeric)
    };
    words::find(text, CONDITIONS).count()
        > words::find(text, NO_CONDITIONS).filter(is_whole).count()
}

/// Whether a sentence starts with the case that it is for: "For a small fix,", "On C:" or "Yes:".
fn opens_with_case(lead: &str) -> bool {
    let Some((opening, _)) = lead.split_once([',', ':']) else { return false };
    let mut words = opening.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    match (words.next(), words.next()) {
        (Some(answer), None) => {
            answer.len() == 1 || words::is_one_of(answer, "yes|no|approve|approved|reject|rejected")
        }
        (Some(first), Some(second)) => {
            // A purpose is not a case.
            let purposes = "speed|efficiency|brevity|context|reference|now|example|convenience|\
                            simplicity|activation|entry|start";
            words::is_one_of(first, "for|on|upon") && !words::is_one_of(second, purposes)
        }
        _ => false,
    }
}

fn starts_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] =
        if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number.strip_prefix(marks).is_some_and(|rest| rest.starts_with(' '))
}
