//! A template without its prose, which is all that MiniJinja's parser gets to see.
//!
//! Whitespace control, comments and raw blocks are settled here. Each stretch of prose becomes its
//! number, so neither its length nor its content matters to anything later.

use std::fmt::Write;
use std::ops::Range;

use minijinja::machinery::{self, Span, ast};

use super::blocks::OpenBlocks;
use super::grammar::{self, Modifiers};
use super::pieces::{self, Mark, MarkKind, Unclosed};
use super::tokens::{self, Token, TokenKind};
use super::{keywords, strings};
use crate::error::{Error, Fault};
use crate::limits;
use crate::python::is_space;
use crate::templates::Literal;
use crate::trace::{Stretch, StretchKind};

pub(super) const RAW_HELP: &str = "if this is meant as text, wrap it in {% raw %}...{% endraw %}";

/// The engine sets aside about as much memory for a block as for this many tokens.
const TOKENS_PER_BLOCK: usize = 50;
/// A string literal counts as one more token for each so many bytes.
const BYTES_PER_TOKEN: usize = 64;

pub(crate) struct Skeleton<'s> {
    pub name: &'s str,
    pub source: &'s str,
    pub prose: Vec<Prose>,
    /// Whether empty prose is added to mark each tag and each body, for a traced render.
    pub is_traced: bool,
    /// If so, what each of `prose` stands for.
    pub stretches: Vec<Stretch>,
    pub tokens: usize,
    /// How many `block` and `extends` tags it has.
    pub inheritance_tags: usize,
    text: String,
    places: Vec<Place>,
}

/// A stretch of the source that is printed as it is.
pub(crate) struct Prose {
    pub range: Range<usize>,
    pub line: usize,
}

/// What is known of the skeleton's text from an offset on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    offset: usize,
    pub line: usize,
    pub tag_line: usize,
    pub tag_last_line: usize,
    pub modifiers: Modifiers,
    runaway_string_line: Option<usize>,
}

impl<'s> Skeleton<'s> {
    pub fn new(
        name: &'s str,
        source: &'s str,
        literal: Option<&'s Literal>,
        is_traced: bool,
    ) -> Result<Self, Error> {
        let skeleton = Self {
            name,
            source,
            prose: Vec::new(),
            is_traced,
            stretches: Vec::new(),
            tokens: 0,
            inheritance_tags: 0,
            text: String::new(),
            places: Vec::new(),
        };
        let mut builder = Builder {
            skeleton,
            literal,
            open: OpenBlocks::default(),
            open_bodies: Vec::new(),
            cursor: (0, 1),
        };
        builder.read().map_err(|(fault, line)| fault.at(name, line))?;
        Ok(builder.skeleton)
    }

    pub fn parse(&self) -> Result<ast::Stmt<'_>, Error> {
        machinery::parse(&self.text, self.name, Default::default()).map_err(|error| {
            let place = self.place_at(error.range().map_or(self.text.len(), |range| range.start));
            let detail = error.detail().unwrap_or("this is not valid Jinja");
            if let Some(line) = place.runaway_string_line {
                return unclosed_string().at(self.name, line);
            }
            parser_fault(detail).at(self.name, place.line)
        })
    }

    /// Where a node of the syntax tree starts.
    pub fn place(&self, span: Span) -> Place {
        self.place_at(span.start_offset as usize)
    }

    fn place_at(&self, offset: usize) -> Place {
        let after = self.places.partition_point(|place| place.offset <= offset);
        self.places[..after].last().copied().unwrap_or_default()
    }

    /// The numbers of the prose that a text node of the syntax tree stands for.
    pub fn prose_numbers(node: &ast::EmitRaw<'_>) -> impl Iterator<Item = usize> {
        node.raw.split(' ').filter_map(|number| number.parse().ok())
    }
}

fn parser_fault(detail: &str) -> Fault {
    if detail.contains("recursion") {
        limits::nested_too_deeply()
    } else if detail.contains("too large") {
        crate::value::huge_integer()
    } else if detail.contains("block tags in macros") {
        Fault::unsupported("a `block` inside a macro", "move the block out of the macro")
    } else {
        let detail =
            detail.replace("end of variable block", "`}}`").replace("end of block", "`%}`");
        Fault::syntax(format!("syntax error: {}", detail.replace("identifier", "name")))
            .help(RAW_HELP)
    }
}

fn unclosed_string() -> Fault {
    Fault::syntax("a string is never closed").help("add the closing quote")
}

/// A fault and its line.
type Failure = (Fault, usize);

struct Builder<'s> {
    skeleton: Skeleton<'s>,
    literal: Option<&'s Literal>,
    open: OpenBlocks<'s>,
    /// The stretches of the bodies that have not ended yet.
    open_bodies: Vec<usize>,
    /// An offset and its line, so that lines are counted once.
    cursor: (usize, usize),
}

impl<'s> Builder<'s> {
    fn line(&mut self, offset: usize) -> usize {
        let (known, line) = self.cursor;
        let between = &self.skeleton.source.as_bytes()[known.min(offset)..known.max(offset)];
        let count = memchr::memchr_iter(b'\n', between).count();
        self.cursor = (offset, if offset < known { line - count } else { line + count });
        self.cursor.1
    }

    fn read(&mut self) -> Result<(), Failure> {
        let source = self.skeleton.source;
        let marker = self.literal.map(|literal| literal.marker.as_str());
        let mut at = 0;
        while let Some(mark) =
            pieces::next_mark(source, at, marker).map_err(|what| self.unclosed(what))?
        {
            let is_block = !matches!(mark.kind, MarkKind::Expression);
            self.add_prose(at..prose_end(source, at..mark.range.start, is_block));
            let mut last_tag = mark.range.clone();
            match &mark.kind {
                MarkKind::Comment => {}
                MarkKind::Raw { body } => {
                    let start = prose_start(source, mark.range.start..body.start, false);
                    self.add_prose(start..prose_end(source, start..body.end, true));
                    last_tag.start = body.end;
                }
                MarkKind::Expression | MarkKind::Statement => {
                    self.add_tag(&mark).map_err(|failure| match mark.runaway_string {
                        Some(offset) => self.unclosed(Unclosed::String(offset)),
                        None => failure,
                    })?;
                }
            }
            if self.skeleton.tokens > limits::TOKENS {
                return Err((limits::too_many_tokens(), self.line(mark.range.start)));
            }
            at = prose_start(source, last_tag, is_block);
        }
        self.add_prose(at..source.len());
        self.open.unclosed().map_or(Ok(()), Err)
    }

    fn unclosed(&mut self, what: Unclosed) -> Failure {
        let (fault, offset) = match what {
            Unclosed::Comment(offset) => {
                let fault = Fault::syntax("`{#` opens a comment that is never closed");
                (fault.help(format!("close it with `#}}`; {RAW_HELP}")), offset)
            }
            Unclosed::Raw(offset) => {
                (Fault::syntax("this `raw` is never closed").help("add {% endraw %}"), offset)
            }
            Unclosed::Tag(offset) => {
                let opener = &self.skeleton.source[offset..offset + 2];
                let closer = if opener == "{{" { "}}" } else { "%}" };
                let fault = Fault::syntax(format!("`{opener}` is never closed"));
                (fault.help(format!("close it with `{closer}`; {RAW_HELP}")), offset)
            }
            Unclosed::String(offset) => (unclosed_string(), offset),
        };
        (fault, self.line(offset))
    }

    fn add_prose(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let line = self.line(range.start);
        if self.skeleton.is_traced {
            let lines = line..=self.line(range.end - 1);
            self.skeleton.stretches.push(Stretch { kind: StretchKind::Prose, lines });
        }
        self.write_prose(Prose { range, line });
        self.count(1);
    }

    fn write_prose(&mut self, prose: Prose) {
        let _ = write!(self.skeleton.text, "{} ", self.skeleton.prose.len());
        self.skeleton.prose.push(prose);
    }

    /// Adds empty prose, which tells a traced render that it has come to this point.
    fn add_stretch(&mut self, kind: StretchKind, tag: Place) {
        self.write_prose(Prose { range: 0..0, line: tag.tag_line });
        self.skeleton.stretches.push(Stretch { kind, lines: tag.tag_line..=tag.tag_last_line });
    }

    /// Writes a tag, with the stretches that it starts and ends.
    fn write_traced_tag(
        &mut self,
        delimiters: [&str; 2],
        tokens: &[Token<'s>],
        place: Place,
    ) -> Result<(), Failure> {
        if !self.skeleton.is_traced {
            return self.write_tag(delimiters, tokens, place);
        }
        let is_branch = delimiters[0] == "{%" && matches!(tokens[0].text, "elif" | "else");
        let ends_body = is_branch || self.open.depth() < self.open_bodies.len();
        match self.open_bodies.pop_if(|_| ends_body) {
            Some(body) => {
                let lines = &mut self.skeleton.stretches[body].lines;
                *lines = *lines.start()..=place.tag_last_line;
            }
            None => self.add_stretch(StretchKind::Tag, place),
        }
        self.write_tag(delimiters, tokens, place)?;
        if self.open.depth() > self.open_bodies.len() {
            self.open_bodies.push(self.skeleton.stretches.len());
            self.add_stretch(StretchKind::Body, place);
        }
        Ok(())
    }

    /// Each tag around a token has it looked at once more.
    fn count(&mut self, tokens: usize) {
        self.skeleton.tokens += tokens * (1 + self.open.depth() / 6);
    }

    fn add_tag(&mut self, mark: &Mark) -> Result<(), Failure> {
        let source = self.skeleton.source;
        let line = self.line(mark.range.start);
        let most = limits::TOKENS.saturating_sub(self.skeleton.tokens);
        let mut tokens = tokens::tokenize(source, inside(source, mark.range.clone()), most)
            .and_then(|mut tokens| {
                keywords::classify(&mut tokens, matches!(mark.kind, MarkKind::Statement));
                grammar::check_shape(&tokens).map(|()| tokens)
            })
            .map_err(|(fault, offset)| (fault, self.line(offset)))?;
        let Some(first) = tokens.first().map(|token| token.text) else {
            return Err((Fault::syntax("this tag is empty").help(RAW_HELP), line));
        };
        let mut place = Place { line, tag_line: line, ..Place::default() };
        place.tag_last_line = self.line(mark.range.end - 1);
        place.runaway_string_line = mark.runaway_string.map(|offset| self.line(offset));
        if matches!(mark.kind, MarkKind::Expression) {
            grammar::adapt_expression(&mut tokens);
            return self.write_traced_tag(["{{", " }}"], &tokens, place);
        }
        self.open.visit(&tokens, line).map_err(|fault| (fault, line))?;
        place.modifiers = grammar::adapt_statement(&mut tokens).map_err(|fault| (fault, line))?;
        match first {
            "block" => {
                self.skeleton.tokens += TOKENS_PER_BLOCK;
                self.skeleton.inheritance_tags += 1;
            }
            "extends" => self.skeleton.inheritance_tags += 1,
            "print" if grammar::find_outside_brackets(&tokens, 1, &[","]).is_none() => {
                return self.write_traced_tag(["{{", " }}"], &tokens[1..], place);
            }
            "print" => {
                let what = "`print` with several values";
                return Err((Fault::unsupported(what, "write {{ a }}{{ b }}"), line));
            }
            _ => {}
        }
        self.write_traced_tag(["{%", " %}"], &tokens, place)
    }

    fn write_tag(
        &mut self,
        [opener, closer]: [&str; 2],
        tokens: &[Token<'s>],
        mut place: Place,
    ) -> Result<(), Failure> {
        place.offset = self.skeleton.text.len();
        self.skeleton.places.push(place);
        self.skeleton.text.push_str(opener);
        self.count(1 + tokens.len());
        for token in tokens {
            let is_one_line = place.tag_line == place.tag_last_line;
            let line = if is_one_line { place.line } else { self.line(token.offset) };
            let skeleton = &mut self.skeleton;
            skeleton.text.push(' ');
            if line != place.line {
                place = Place { offset: skeleton.text.len(), line, ..place };
                skeleton.places.push(place);
            }
            if token.kind != TokenKind::String {
                skeleton.tokens += token.text.len() / BYTES_PER_TOKEN;
                skeleton.text.push_str(token.text);
                continue;
            }
            let value = strings::decode(&token.text[1..token.text.len() - 1], self.literal)
                .map_err(|fault| (fault, line))?;
            skeleton.tokens += value.len() / BYTES_PER_TOKEN;
            if skeleton.tokens > limits::TOKENS {
                return Err((limits::too_many_tokens(), line));
            }
            strings::encode(&value, &mut skeleton.text);
        }
        self.skeleton.text.push_str(closer);
        Ok(())
    }
}

/// A tag or a comment without its delimiters and their whitespace signs.
fn inside(source: &str, tag: Range<usize>) -> Range<usize> {
    let text = &source[tag.start + 2..tag.end - 2];
    let text = text.strip_prefix(['-', '+']).unwrap_or(text);
    let start = tag.end - 2 - text.len();
    let signs: &[char] = if source[tag].starts_with("{{") { &['-'] } else { &['-', '+'] };
    start..start + text.strip_suffix(signs).unwrap_or(text).len()
}

/// Where prose resumes after a tag: `-` takes all space, and `trim_blocks` one newline.
fn prose_start(source: &str, tag: Range<usize>, trims_newline: bool) -> usize {
    let rest = &source[tag.end..];
    let kept = match &source[inside(source, tag.clone()).end..tag.end - 2] {
        "-" => rest.trim_start_matches(is_space),
        "" if trims_newline => rest.strip_prefix('\n').unwrap_or(rest),
        _ => rest,
    };
    source.len() - kept.len()
}

/// Where prose stops before a tag: `-` takes all space, and `lstrip_blocks` a blank line start.
fn prose_end(source: &str, prose: Range<usize>, strips_indent: bool) -> usize {
    let text = &source[prose.clone()];
    match source.as_bytes()[prose.end + 2] {
        b'-' => prose.start + text.trim_end_matches(is_space).len(),
        sign if sign != b'+' && strips_indent => {
            let end = prose.start + text.trim_end_matches(|c| c != '\n' && is_space(c)).len();
            if end == 0 || source[..end].ends_with('\n') { end } else { prose.end }
        }
        _ => prose.end,
    }
}
