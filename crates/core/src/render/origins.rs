//! Where the text of a source in the token dialect came from, as Jinja templates report it.

use render_skill_jinja::{Origin, Trace, ValueOrigin};

use crate::dialect::tokens::Token;
use crate::layers::Config;
use crate::value::KeyPath;

/// Follows the render of one source.
pub(super) struct TokenOrigins<'a> {
    source: &'a str,
    config: &'a Config,
    /// The line of the source that the render has come to.
    line: usize,
    origins: Vec<Origin>,
}

impl<'a> TokenOrigins<'a> {
    pub fn new(source: &'a str, config: &'a Config) -> Self {
        Self { source, config, line: 1, origins: Vec::new() }
    }

    /// Takes note of the next text of the output: prose, or what stands for a token.
    pub fn wrote(&mut self, text: &str, token: Option<&Token<'_>>) {
        let path = token.and_then(|token| self.path_of(token));
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            let start = self.origins.last().map_or(0, |last| last.range.end);
            let value = |path: &KeyPath| ValueOrigin { path: path.to_vec(), steps: vec![], offset };
            self.origins.push(Origin {
                range: start..start + line.len(),
                template: self.source.to_owned(),
                line: self.line,
                value: path.as_ref().map(value),
            });
            offset += line.len();
            self.line += usize::from(token.is_none() && line.ends_with('\n'));
        }
    }

    pub fn finish(self) -> Trace {
        Trace { origins: self.origins, ..Trace::default() }
    }

    fn path_of(&self, token: &Token<'_>) -> Option<KeyPath> {
        match *token {
            Token::Link(_) => None,
            Token::Workflow(path) => Some(KeyPath::dotted(path)),
            Token::Config(path, naming) => {
                Some(self.config.find(&KeyPath::dotted(path), naming).ok()?.0.under("config"))
            }
        }
    }
}
