//! TOML files as layers of values that remember where they were written.

pub mod json;
pub(crate) mod merge;
mod mistakes;
mod moment;
pub mod node;
mod parse;
pub(crate) mod set;

use std::sync::Arc;

use camino::Utf8Path;

use self::node::{Node, Table};
use crate::text::{Document, Syntax};
use crate::{Result, disk};

/// Who a layer speaks for, from the lowest precedence to the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LayerKind {
    /// What was shipped or installed. For a skill, it declares the keys and their shapes.
    Default,
    /// A file that the team commits.
    Team,
    /// A personal file.
    User,
    /// A file given for one render, which must read every key in it.
    Overrides,
    /// One `KEY=VALUE` given for one render, which must read it.
    Set,
}

impl LayerKind {
    /// The name that reports use: `default`, `team`, `user`, `overrides` or `set`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Team => "team",
            Self::User => "user",
            Self::Overrides => "overrides",
            Self::Set => "set",
        }
    }
}

/// One parsed TOML file.
#[derive(Clone, Debug)]
pub struct Layer {
    kind: LayerKind,
    document: Arc<Document>,
    table: Arc<Table>,
    is_tried: bool,
}

impl Layer {
    /// Parses TOML from memory. Messages call it `name`.
    pub fn parse(kind: LayerKind, name: &str, content: impl AsRef<[u8]>) -> Result<Self> {
        Self::of_document(kind, Document::decode(name, None, content.as_ref(), Syntax::Toml)?)
    }

    /// Reads and parses a file.
    pub fn load(kind: LayerKind, path: impl AsRef<Utf8Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::of_file(kind, path, path.as_str(), &disk::read(path, path.as_str())?)
    }

    fn of_file(kind: LayerKind, path: &Utf8Path, name: &str, bytes: &[u8]) -> Result<Self> {
        Self::of_document(kind, Document::decode(name, Some(path.into()), bytes, Syntax::Toml)?)
    }

    fn of_document(kind: LayerKind, document: Arc<Document>) -> Result<Self> {
        let table = parse::table(&document, kind)?;
        Ok(Self::of_table(kind, document, table))
    }

    fn of_table(kind: LayerKind, document: Arc<Document>, table: Table) -> Self {
        Self { kind, document, table: Arc::new(table), is_tried: false }
    }

    pub(crate) fn is_tried(&self) -> bool {
        self.is_tried
    }
}

#[doc(hidden)]
impl Layer {
    pub fn load_optional(kind: LayerKind, path: &Utf8Path, name: &str) -> Result<Option<Self>> {
        let bytes = disk::read_optional(path, name)?;
        bytes.map(|bytes| Self::of_file(kind, path, name, &bytes)).transpose()
    }

    /// A layer that sets one key to a value that was written elsewhere.
    pub fn assigning(path: &[String], node: Node) -> Self {
        let origin = node.origin.clone();
        let (outermost, inner) = path.split_first().map_or(("", path), |(a, b)| (a.as_str(), b));
        let nested = inner.iter().rev().fold(node, |node, key| {
            Node::new(node::Value::Table(Table::from([(key.clone(), node)])), origin.clone())
        });
        Self::of_table(LayerKind::Set, origin.document, Table::from([(outermost.into(), nested)]))
    }

    /// Marks the layer as part of a route that is being tried, whose keys may go unread.
    pub fn tried(self) -> Self {
        Self { is_tried: true, ..self }
    }

    pub fn kind(&self) -> LayerKind {
        self.kind
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub fn table(&self) -> &Table {
        &self.table
    }
}
