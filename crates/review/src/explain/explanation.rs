//! What `explain` knows about a key.

use std::collections::BTreeSet;

use render_skill_analysis::explorer::Allowed;
use render_skill_core::value::{KeyPath, Node};

/// All that is known about one key.
pub struct Explanation {
    /// The key, which starts with `config` if it is the central config's.
    pub key: KeyPath,
    /// The value in force, with what it replaced.
    pub node: Node,
    /// The files that read it.
    pub read_by: BTreeSet<String>,
    /// What it may be set to, if it is a selector.
    pub allowed: Option<Allowed>,
    /// What its author wrote above it.
    pub comment: Option<String>,
    /// Whether the skill ships it. Any config key counts as declared.
    pub is_declared: bool,
}
