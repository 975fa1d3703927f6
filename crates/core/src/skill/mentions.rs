//! What a skill's sources read, in every branch and without running them.

use indexmap::IndexMap;
use render_skill_jinja::{self as jinja, Outline};

use crate::config::Naming;
use crate::layers::node;
use crate::render::tokens::{self, Token};
use crate::{Diagnostic, Dialect, Place, Result, Skill};

/// The static view of a skill.
pub struct Analysis {
    /// Each Jinja source's outline, or its syntax error. Empty in the token dialect.
    pub outlines: IndexMap<String, Result<Outline>>,
    /// Every name that a source reads, in both dialects.
    pub mentions: Vec<Mention>,
}

/// One place where a source reads a name.
#[derive(Debug)]
pub struct Mention {
    /// The keys, starting with `workflow`, `agent`, `config` or a free name.
    pub path: Vec<String>,
    /// How the rest of a `config` path is looked up.
    pub naming: Naming,
    /// The source and its line.
    pub place: Place,
}

impl Analysis {
    pub(super) fn of(skill: &Skill) -> Self {
        let mut analysis = Self { outlines: IndexMap::new(), mentions: Vec::new() };
        for (name, source) in skill.sources() {
            if skill.dialect() == Dialect::Tokens {
                let (mut line, mut counted) = (1, 0);
                for (span, token) in tokens::scan(&source.text) {
                    line += source.text[counted..span.start].matches('\n').count();
                    counted = span.start;
                    let (path, naming) = match token {
                        Token::Config(path, naming) => (format!("config.{path}"), naming),
                        Token::Workflow(path) => (path.to_owned(), Naming::Exact),
                        Token::Link(_) => continue,
                    };
                    let (path, place) = (node::split(&path), Place::on_line(source, line));
                    analysis.mentions.push(Mention { path, naming, place });
                }
                continue;
            }
            let outline = jinja::outline(name, &source.text)
                .map_err(|error| crate::render::template_fault(skill, &error));
            let reads = outline.iter().flat_map(|outline| &outline.reads);
            analysis.mentions.extend(reads.map(|read| Mention {
                path: read.path.clone(),
                naming: Naming::ExactOrAnywhere,
                place: Place::on_line(source, read.line),
            }));
            analysis.outlines.insert(name.clone(), outline);
        }
        analysis
    }

    /// The paths that the conditions around a `halt()` read.
    pub fn tested_by_guard(&self, source: &str, line: usize) -> &[Vec<String>] {
        let outline = self.outlines.get(source).and_then(|outline| outline.as_ref().ok());
        let guard = outline.and_then(|outline| outline.call_near("halt", line));
        guard.map_or(&[], |guard| &guard.under)
    }

    /// The sources that do not parse.
    pub fn syntax_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.outlines.values().filter_map(|outline| outline.as_ref().err())
    }
}

impl std::fmt::Debug for Analysis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Analysis").field("mentions", &self.mentions).finish_non_exhaustive()
    }
}
