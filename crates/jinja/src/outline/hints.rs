//! What templates do with each path, for a program that makes up values to reach every branch.

use std::rc::Rc;

use minijinja::machinery::ast::{Expr, Stmt};

use super::{Meaning, Names, Outliner, Path, Scope, size_of_strings};
use crate::syntax::skeleton::Skeleton;
use crate::syntax::{self, walk};

/// In the path of a [`Hint`], the key that stands for any item of a list that is looped over.
pub const EACH_ITEM: &str = "[]";

/// Includes and imports are followed so many levels deep.
const MOST_LEVELS: usize = 8;

/// One thing that a template does with a path.
#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub struct Hint {
    /// The name and its keys, which may hold [`EACH_ITEM`].
    pub path: Vec<String>,
    /// What is done with it, or with something computed from it.
    pub kind: HintKind,
}

/// The sorts of [`Hint`].
#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub enum HintKind {
    /// It is read. Only given for items and their fields, which an outline does not show.
    Read,
    /// A condition depends on it.
    Tested,
    /// It is compared with this string.
    Equals(String),
    /// It is compared with this number.
    Number(f64),
    /// Its length is compared with this number. Any use of its length gives 0.
    Length(usize),
    /// It is looped over.
    Looped,
    /// It is given to `default`, or tested with `is defined`, `is undefined` or `is none`.
    Optional,
    /// It is tested with `startswith`.
    Prefix(String),
    /// It is tested with `endswith`.
    Suffix(String),
    /// This string is looked for in it with `in`, as a part of a string or as an item.
    Contains(String),
}

/// The hints of a set of templates, given as names and sources. They are sorted, without repeats.
///
/// Unlike an outline, they follow values into included templates and imported macros, and out of
/// imported variables. A template that does not parse gives none. The work is bounded, so those
/// of an absurdly large set are incomplete.
pub fn hints<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Hint> {
    let sources: Vec<_> =
        sources.into_iter().map(|(name, text)| (name, text, syntax::with_lf(text))).collect();
    let skeletons: Vec<Skeleton<'_>> = sources
        .iter()
        .filter_map(|(name, text, lf)| {
            Skeleton::new(name, lf.as_deref().unwrap_or(text), None, false).ok()
        })
        .collect();
    let parsed: Vec<Parsed<'_, '_>> =
        skeletons.iter().filter_map(|skeleton| Some((skeleton, skeleton.parse().ok()?))).collect();
    let (mut found, mut bytes) = (Vec::new(), 0);
    for (skeleton, tree) in &parsed {
        let mut outliner = Outliner { others: &parsed, bytes, ..Outliner::new(skeleton) };
        outliner.scope(Vec::new(), |this| this.statements(walk::parts(tree).bodies[0]));
        bytes = outliner.bytes;
        found.append(&mut outliner.hints);
        let items = outliner.found.reads.into_iter().map(|read| read.path);
        let items = items.filter(|path| path.iter().any(|key| key == EACH_ITEM));
        found.extend(items.map(|path| Hint { path, kind: HintKind::Read }));
    }
    // A literal is never `nan`.
    found.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    found.dedup();
    found
}

pub(super) type Parsed<'t, 's> = (&'t Skeleton<'s>, Stmt<'s>);

impl<'t, 's> Outliner<'t, 's> {
    pub(super) fn wants_hints(&self) -> bool {
        !self.others.is_empty()
    }

    pub(super) fn hint(&mut self, paths: &[Path], kind: &HintKind) {
        use HintKind::{Contains, Equals, Prefix, Suffix};
        for path in paths {
            if !self.wants_hints() || self.is_full() {
                return;
            }
            self.bytes += size_of::<Hint>() + size_of_strings(path);
            if let Equals(text) | Prefix(text) | Suffix(text) | Contains(text) = kind {
                self.bytes += text.len();
            }
            self.hints.push(Hint { path: path.clone(), kind: kind.clone() });
        }
    }

    /// Gives a hint for each string that `literals` is or holds.
    pub(super) fn hint_strings(
        &mut self,
        subject: &Meaning,
        literals: &Meaning,
        kind: fn(String) -> HintKind,
    ) {
        if self.wants_hints() && !subject.sources.is_empty() {
            for text in literals.strings.iter().chain(&literals.members) {
                self.hint(subject.nearest_paths(), &kind(text.clone()));
            }
        }
    }

    pub(super) fn hint_numbers(&mut self, subject: &Meaning, literals: &Meaning) {
        for &number in &literals.numbers {
            match &subject.lengths[..] {
                [] => self.hint(subject.nearest_paths(), &HintKind::Number(number)),
                lengths => self.hint(lengths, &HintKind::Length(number as usize)),
            }
        }
    }

    /// What the variable of a loop over `list` stands for.
    pub(super) fn item_of(&mut self, list: &Meaning) -> Meaning {
        self.hint(list.nearest_paths(), &HintKind::Looped);
        let lists = list.nearest_paths().iter().filter(|_| self.wants_hints());
        let item = |list: &Path| list.iter().cloned().chain([EACH_ITEM.to_owned()]).collect();
        Meaning::of_paths(lists.map(item).collect())
    }

    /// Follows an `include`, an import or an `extends`, and binds what it imports.
    pub(super) fn follow(&mut self, statement: &'t Stmt<'s>, templates: &[String]) {
        for template in templates {
            let Some(names) = self.enter(template) else { continue };
            match statement {
                Stmt::Import(node) => {
                    let module = Meaning { module: Some(names), ..Meaning::default() };
                    for name in walk::names_bound(&node.name) {
                        self.assign(name, module.clone());
                    }
                }
                Stmt::FromImport(node) => {
                    for (name, alias) in &node.names {
                        if let (Expr::Var(name), Expr::Var(alias)) =
                            (name, alias.as_ref().unwrap_or(name))
                            && let Some(meaning) = names.get(name.id)
                        {
                            self.bytes += meaning.size();
                            self.assign(alias.id, meaning.clone());
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Outlines another template in place, and gives the names that it defines.
    fn enter(&mut self, template: &str) -> Option<Rc<Names>> {
        self.bytes += 16 * self.others.len();
        let (skeleton, tree) = self.others.iter().find(|(other, _)| other.name == template)?;
        if self.entered.len() == MOST_LEVELS || self.entered.contains(&skeleton.name) {
            return None;
        }
        self.bytes += 256 * skeleton.tokens;
        self.entered.push(skeleton.name);
        self.scopes.push(Scope::default());
        self.statements(walk::parts(tree).bodies[0]);
        self.entered.pop();
        let Scope { names, waiting, .. } = self.scopes.pop()?;
        let names: Names = names.into_iter().map(|(name, it)| (name.to_owned(), it)).collect();
        let names = Rc::new(names);
        // Its macros wait for the calls that the importer makes.
        for &index in &waiting {
            self.macros[index].module.get_or_insert_with(|| names.clone());
        }
        self.scopes.last_mut()?.waiting.extend(waiting);
        Some(names)
    }
}
