//! A TOML value with its origin and what it replaced.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

pub use super::moment::Moment;
use super::{LayerKind, json};
use crate::Place;
use crate::text::{Document, shorten};

/// Keys in the order written.
pub type Table = IndexMap<String, Node>;

/// A value and its history. Nodes are equal when their values are.
#[derive(Clone, Debug)]
pub struct Node {
    /// The value in force.
    pub value: Value,
    /// Where it was written. For a list, the last layer that added to it.
    pub origin: Origin,
    /// What it replaced, the lowest layer first.
    pub shadowed: Vec<Node>,
}

/// The TOML types.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs)]
pub enum Value {
    String(String),
    Integer(i64),
    Float(f64),
    Boolean(bool),
    Moment(Moment),
    List(Vec<Node>),
    Table(Table),
}

/// Where a key or a list item was written.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The kind of its layer.
    pub layer: LayerKind,
    /// Its file.
    pub document: Arc<Document>,
    /// The key or the item; `None` on the command line, which has no lines.
    pub span: Option<Range<usize>>,
}

impl Origin {
    /// The origin as a message names it.
    pub fn place(&self) -> Place {
        match &self.span {
            Some(span) => Place::spanning(&self.document, span.clone()),
            None => Place::whole(&self.document),
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Node {
    /// A value that replaced nothing.
    pub fn new(value: Value, origin: Origin) -> Self {
        Self { value, origin, shadowed: Vec::new() }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// The entries, if this is a table.
    pub fn as_table(&self) -> Option<&Table> {
        if let Value::Table(table) = &self.value { Some(table) } else { None }
    }

    /// A field, if this is a table that has it.
    pub fn field(&self, name: &str) -> Option<&Node> {
        self.as_table()?.get(name)
    }

    /// Whether this is neither a list nor a table.
    pub fn is_scalar(&self) -> bool {
        !matches!(self.value, Value::List(_) | Value::Table(_))
    }
}

impl Value {
    /// The type, with its article: `an integer`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::String(_) => "a string",
            Self::Integer(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Boolean(_) => "a boolean",
            Self::Moment(moment) => moment.type_name(),
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
        }
    }

    /// The value on part of a line, for a message.
    pub fn brief(&self) -> String {
        shorten(&json::to_json(self).to_string(), 80)
    }
}

/// The node at a path of keys.
pub fn get<'a>(table: &'a Table, path: &[impl AsRef<str>]) -> Option<&'a Node> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get(first.as_ref())?, |node, key| node.field(key.as_ref()))
}

/// The keys of a dotted path.
pub fn split(dotted: &str) -> Vec<String> {
    dotted.split('.').map(str::to_owned).collect()
}

/// Everything that is not a table, with its path, in the order written.
pub fn leaves(table: &Table) -> Vec<(Vec<&str>, &Node)> {
    fn visit<'a>(
        table: &'a Table,
        path: &mut Vec<&'a str>,
        found: &mut Vec<(Vec<&'a str>, &'a Node)>,
    ) {
        for (key, node) in table {
            path.push(key);
            match node.as_table() {
                Some(inner) => visit(inner, path, found),
                None => found.push((path.clone(), node)),
            }
            path.pop();
        }
    }
    let mut found = Vec::new();
    visit(table, &mut Vec::new(), &mut found);
    found
}

/// The dotted key of `table` that a missing `path` was most likely meant to be.
pub fn likely_key(table: &Table, path: &[impl AsRef<str>]) -> Option<String> {
    let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let (name, parent) = path.split_last()?;
    let siblings = if parent.is_empty() { Some(table) } else { get(table, parent)?.as_table() };
    let sibling = crate::suggest::closest(name, siblings?.keys().map(String::as_str));
    sibling.map(|sibling| [parent, &[sibling]].concat().join("."))
}

/// As [`likely_key`], but also the same name, or nearly, under another table.
pub fn likely_key_anywhere(table: &Table, path: &[impl AsRef<str>]) -> Option<String> {
    likely_key(table, path).or_else(|| {
        let name = path.last()?.as_ref();
        let leaves = leaves(table);
        let names = || leaves.iter().filter_map(|(path, _)| path.last().copied());
        let meant = names()
            .find(|other| *other == name)
            .or_else(|| crate::suggest::closest(name, names()))?;
        leaves.iter().find(|(path, _)| path.last() == Some(&meant)).map(|(path, _)| path.join("."))
    })
}
