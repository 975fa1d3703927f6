//! Following text from prose and the host's values to the output.
//!
//! Strings are known by their address, as a wrapper would not be a real string. What a helper
//! makes of known strings is searched for their lines.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use minijinja::Value;

use super::report::{Origin, Step, ValueOrigin};
use crate::value::{Object, SeqKind, View, view};

/// Bytes that may be searched in one render. Past them, text falls back on the tag that prints it.
const MOST_EFFORT: usize = 256 << 20;
/// What keeping one piece counts for.
const EFFORT_PER_PIECE: usize = 256;

/// What a helper does with the strings that it is given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// Its result is no new string.
    Passes,
    /// Its result may be a string made from them.
    Builds,
    /// As `Builds`, or its result is what a macro wrote.
    Calls,
    /// It ends the capture that [`Tracker::begin_capture`] began, and is given the text.
    EndsCapture,
}

/// The index of a template, and a line.
type Place = (usize, usize);

/// Bytes of a string, within one line.
#[derive(Clone)]
struct Piece {
    range: Range<usize>,
    /// `None` until it is printed.
    place: Option<Place>,
    /// The value, and the offset in it.
    value: Option<(Rc<ValueOrigin>, usize)>,
}

/// The pieces of a text that is being written.
#[derive(Default)]
struct Written {
    pieces: Vec<Piece>,
    length: usize,
}

/// A number, boolean or date that the host has just given. These have no address.
pub(crate) struct Scalar(Value, Vec<String>);

#[derive(Default)]
pub(crate) struct Tracker {
    output: Written,
    /// What the macros and `set` blocks that are running have written, innermost last.
    captures: Vec<Written>,
    /// Strings by address. Holding them keeps an address from being reused.
    known: BTreeMap<usize, (Arc<str>, Rc<[Piece]>)>,
    scalar: Option<Scalar>,
    /// The tag that is about to print.
    tag: Place,
    effort: usize,
}

impl Tracker {
    /// Takes note of the host's answer for `path`.
    pub fn supply(&mut self, path: &[String], value: &Value) {
        match view(value) {
            View::Str(_) | View::Seq(_) => self.supply_part(path, &[], value),
            _ => self.scalar = Some(Scalar(value.clone(), path.to_vec())),
        }
    }

    fn supply_part(&mut self, path: &[String], steps: &[Step], value: &Value) {
        let below = |step| [steps, &[step]].concat();
        match view(value) {
            View::Str(_) => value.to_str().iter().for_each(|it| self.supply_text(path, steps, it)),
            View::Seq(list) => {
                if let SeqKind::Supplied { printed: Some(printed) } = &list.kind {
                    self.supply_text(path, steps, printed);
                }
                for (index, item) in list.items().iter().enumerate() {
                    self.supply_part(path, &below(Step::Item(index)), item);
                }
            }
            View::Dict(record) => {
                for (name, field) in record.pairs() {
                    self.supply_part(path, &below(Step::Field(name.to_string())), &field);
                }
            }
            _ => {}
        }
    }

    fn supply_text(&mut self, path: &[String], steps: &[Step], text: &Arc<str>) {
        let origin = Rc::new(ValueOrigin { path: path.to_vec(), steps: steps.to_vec(), offset: 0 });
        let pieces = lines(text, 0..text.len()).map(|range| Piece {
            value: Some((origin.clone(), range.start)),
            place: None,
            range,
        });
        self.remember(text, pieces.collect());
    }

    fn remember(&mut self, text: &Arc<str>, pieces: Vec<Piece>) {
        self.effort += EFFORT_PER_PIECE * pieces.len();
        self.known.insert(text.as_ptr().addr(), (text.clone(), pieces.into()));
    }

    fn pieces_of(&self, text: &str) -> Option<Rc<[Piece]>> {
        self.known.get(&text.as_ptr().addr()).map(|(_, pieces)| pieces.clone())
    }

    pub fn begin_capture(&mut self) {
        self.captures.push(Written::default());
    }

    pub fn print_at(&mut self, template: usize, line: usize) {
        self.tag = (template, line);
    }

    /// Called before each helper. It gives the scalar that the helper before it looked up.
    pub(super) fn before(&mut self, usage: Use) -> Option<Scalar> {
        if usage == Use::Calls {
            self.begin_capture();
        }
        self.scalar.take()
    }

    /// Called after each helper. It may give an equal result, whose origins are now known.
    pub(super) fn after(
        &mut self,
        usage: Use,
        given: &[Value],
        result: &Value,
        scalar: Option<Scalar>,
    ) -> Option<Value> {
        let captured = match usage {
            Use::Passes => return None,
            Use::Builds => None,
            Use::Calls | Use::EndsCapture => self.captures.pop(),
        };
        if self.pieces_of(result.as_str()?).is_some() || self.effort > MOST_EFFORT {
            return None;
        }
        // A short string is kept inside its value, and only has an address after this.
        let text = result.to_str()?;
        match (scalar, captured) {
            (Some(Scalar(value, path)), None) if given == [value.clone()] => {
                self.supply_text(&path, &[], &text);
            }
            // It is longer if the engine captured some of it apart, as it does for `super()`.
            (_, Some(captured)) if captured.length == text.len() => {
                self.remember(&text, captured.pieces);
            }
            _ => {
                let mut found = Written::default();
                given.iter().for_each(|input| self.search(input, &text, &mut found, 2));
                if found.pieces.is_empty() {
                    return None;
                }
                self.remember(&text, found.pieces);
            }
        }
        (!result.is_safe()).then(|| text.into())
    }

    /// Looks for the lines of `input` in what follows the part of `text` that is already `found`.
    fn search(&mut self, input: &Value, text: &str, found: &mut Written, depth: usize) {
        match view(input) {
            View::Str(input) => {
                for piece in self.pieces_of(input).iter().flat_map(|pieces| pieces.iter()) {
                    self.search_piece(&input[piece.range.clone()], piece, text, found);
                }
            }
            View::Seq(list) if depth > 0 && self.effort <= MOST_EFFORT => {
                if let SeqKind::Supplied { printed: Some(printed) } = &list.kind
                    && text[found.length..].contains(&**printed)
                {
                    return self.search(&printed.clone().into(), text, found, 0);
                }
                self.effort += list.len() * 16;
                list.items().iter().for_each(|item| self.search(item, text, found, depth - 1));
            }
            View::Object(Object::Method(owner, _)) => self.search(owner, text, found, 0),
            _ => {}
        }
    }

    fn search_piece(&mut self, line: &str, piece: &Piece, text: &str, found: &mut Written) {
        if self.effort > MOST_EFFORT {
            return;
        }
        let rest = &text[found.length..];
        let wanted = if rest.starts_with(line) { line } else { line.trim() };
        let start = rest.find(wanted).filter(|_| !wanted.is_empty());
        self.effort += line.len() + start.unwrap_or(rest.len());
        let Some(start) = start.map(|start| found.length + start) else { return };
        let indent = wanted.as_ptr().addr() - line.as_ptr().addr();
        let value = piece.value.clone().map(|(origin, offset)| (origin, offset + indent));
        found.length = start + wanted.len();
        found.pieces.push(Piece { range: start..found.length, place: piece.place, value });
    }

    /// Takes note of written prose, which lies within one line of its template.
    pub fn wrote_prose(&mut self, text: &str, place: Place, is_output: bool) {
        self.wrote(text, &[], place, is_output);
    }

    /// Takes note of what a tag wrote.
    pub fn wrote_string(&mut self, text: &str, is_output: bool) {
        let known = self.pieces_of(text).filter(|_| is_output || self.effort <= MOST_EFFORT);
        self.wrote(text, known.as_deref().unwrap_or_default(), self.tag, is_output);
    }

    fn wrote(&mut self, text: &str, known: &[Piece], place: Place, is_output: bool) {
        self.scalar = None;
        let target = match self.captures.last_mut() {
            _ if is_output => &mut self.output,
            Some(capture) if self.effort <= MOST_EFFORT => capture,
            _ => return,
        };
        let unknown = |gap| lines(text, gap).map(|range| Piece { range, place: None, value: None });
        let mut pieces = Vec::new();
        let mut end = 0;
        for piece in known {
            pieces.extend(unknown(end..piece.range.start).chain([piece.clone()]));
            end = piece.range.end;
        }
        pieces.extend(unknown(end..text.len()));
        self.effort += if is_output { 0 } else { EFFORT_PER_PIECE * pieces.len() };
        let base = target.length;
        target.pieces.extend(pieces.into_iter().map(|piece| Piece {
            range: base + piece.range.start..base + piece.range.end,
            place: piece.place.or(Some(place)),
            value: piece.value,
        }));
        target.length += text.len();
    }

    pub(super) fn finish<'a>(self, name: impl Fn(usize) -> &'a str) -> Vec<Origin> {
        let origin = |Piece { range, place, value }| {
            let (template, line) = place.unwrap_or_default();
            let value = value.map(|(origin, offset)| ValueOrigin { offset, ..(*origin).clone() });
            Origin { range, template: name(template).to_owned(), line, value }
        };
        self.output.pieces.into_iter().map(origin).collect()
    }
}

/// A range of `text`, cut after each line end.
fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut end = range.start;
    text[range].split_inclusive('\n').map(move |line| {
        end += line.len();
        end - line.len()..end
    })
}
