//! The facts that a traced render gives.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

/// How much a traced render finds out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Which stretches ran.
    Coverage,
    /// That, and where each byte of the text came from.
    Origins,
}

/// What one render did, up to its end or its error.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trace {
    /// For each template that ran, the positions in [`Templates::stretches`] of those that ran.
    /// Text that a macro or a `set` captured has run, even if it was never printed.
    ///
    /// [`Templates::stretches`]: crate::Templates::stretches
    pub reached: BTreeMap<String, BTreeSet<usize>>,
    /// With [`Detail::Origins`], the whole rendered text in order.
    pub origins: Vec<Origin>,
}

/// A part of a template that may or may not run. Stretches nest and share lines, so a line has
/// run in full only if every stretch on it has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stretch {
    /// What it is.
    pub kind: StretchKind,
    /// Its first and last line, from 1.
    pub lines: RangeInclusive<usize>,
}

/// The sorts of [`Stretch`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StretchKind {
    /// Text between tags, or in a raw block.
    Prose,
    /// A tag other than `elif`, `else` and the end tags.
    Tag,
    /// One branch of an `if`, or the body of a loop, a macro or the like, with the tags on both
    /// its sides. It has run once it is entered.
    Body,
    /// An arm of an inline `if`, or what follows `and` or `or`. It has the lines of its whole tag.
    Operand,
}

/// Where some bytes of the rendered text came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    /// The bytes. Only the last of them can be a line end.
    pub range: Range<usize>,
    /// The template with the prose, or with the tag that printed them.
    pub template: String,
    /// The line of the prose, or the first line of the tag.
    pub line: usize,
    /// The host's value that they are from. A line of a value is followed through variables,
    /// macros, operators and filters for as long as only the space around it changes.
    pub value: Option<ValueOrigin>,
}

/// A place in one of the host's values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ValueOrigin {
    /// The path that the host was asked for.
    pub path: Vec<String>,
    /// The way from a list to a string in it. Empty for the value itself.
    pub steps: Vec<Step>,
    /// Where the bytes start in that string, or in the printed form of a list printed whole.
    pub offset: usize,
}

/// One step into a list or a record.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// An item, from 0.
    Item(usize),
    /// A field.
    Field(String),
}
