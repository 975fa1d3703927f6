//! The way to a value through its tables.

use std::fmt;
use std::ops::Deref;

/// Keys from the outermost table inward. It displays with dots: `workflow.route`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyPath(Vec<String>);

impl KeyPath {
    /// The keys of a dotted path.
    pub fn dotted(path: &str) -> Self {
        path.split('.').collect()
    }

    /// The same path below the table `name`.
    pub fn under(&self, name: &str) -> Self {
        std::iter::once(name).chain(self.iter().map(String::as_str)).collect()
    }

    /// The rest of the path, if it starts at the table `name`.
    pub fn within(&self, name: &str) -> Option<Self> {
        let (first, rest) = self.split_first()?;
        (first == name).then(|| rest.into())
    }
}

impl Deref for KeyPath {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl From<&[String]> for KeyPath {
    fn from(keys: &[String]) -> Self {
        Self(keys.to_vec())
    }
}

impl<Key: Into<String>> FromIterator<Key> for KeyPath {
    fn from_iter<Keys: IntoIterator<Item = Key>>(keys: Keys) -> Self {
        Self(keys.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.join("."))
    }
}

impl serde::Serialize for KeyPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
