//! One file of values.

use std::sync::Arc;

use camino::Utf8Path;

use crate::diagnostic::Result;
use crate::files::{self, Syntax};
use crate::source::Document;
use crate::value::{self, Node, Origin, Scope, Table, Value};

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

    fn scope(self) -> Scope {
        match self {
            Self::Default => Scope::Shipped,
            Self::Team => Scope::Team,
            Self::User => Scope::Personal,
            Self::Overrides | Self::Set => Scope::Invocation,
        }
    }
}

/// One parsed TOML file.
#[derive(Clone, Debug)]
pub struct Layer {
    scope: Scope,
    document: Arc<Document>,
    table: Arc<Table>,
}

impl Layer {
    /// Parses TOML from memory. Messages call it `name`.
    pub fn parse(kind: LayerKind, name: &str, content: impl AsRef<[u8]>) -> Result<Self> {
        let document = files::decode(name, None, content.as_ref(), Syntax::Toml)?;
        Self::of_document(kind.scope(), document, kind != LayerKind::Set)
    }

    /// Reads and parses a file.
    pub fn load(kind: LayerKind, path: impl AsRef<Utf8Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().as_str());
        let document =
            files::decode(name, Some(path.into()), &files::read(path, name)?, Syntax::Toml)?;
        Self::of_document(kind.scope(), document, kind != LayerKind::Set)
    }

    fn of_document(scope: Scope, document: Arc<Document>, has_lines: bool) -> Result<Self> {
        let span = has_lines.then_some(0..0);
        let table = value::parse(&Origin { scope, document: document.clone(), span })?;
        Ok(Self { scope, document, table: Arc::new(table) })
    }
}

/// Not stable: for the other crates of this workspace.
impl Layer {
    /// Reads and parses a file, if there is one. Messages call it `name`.
    pub fn load_optional(scope: Scope, path: &Utf8Path, name: &str) -> Result<Option<Self>> {
        let Some(bytes) = files::read_optional(path, name)? else { return Ok(None) };
        let document = files::decode(name, Some(path.into()), &bytes, Syntax::Toml)?;
        Self::of_document(scope, document, true).map(Some)
    }

    /// A layer that sets one key to a value that was written elsewhere.
    pub fn assigning(scope: Scope, path: &[String], node: Node) -> Self {
        let origin = node.origin.clone();
        let (outermost, inner) = path.split_first().map_or(("", path), |(a, b)| (a.as_str(), b));
        let nested = inner.iter().rev().fold(node, |node, key| {
            Node::new(Value::Table(Table::from([(key.clone(), node)])), origin.clone())
        });
        let table = Arc::new(Table::from([(outermost.into(), nested)]));
        Self { scope, document: origin.document, table }
    }

    /// A layer that tries a value out. It has no file to blame, and the render need not read it.
    pub fn probe(path: &[String], value: Value) -> Self {
        let origin = Origin {
            scope: Scope::Probe,
            document: Document::named("the route", None),
            span: None,
        };
        Self::assigning(Scope::Probe, path, Node::new(value, origin))
    }

    /// Who it speaks for.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// Its file.
    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    /// Its values.
    pub fn table(&self) -> &Table {
        &self.table
    }
}
