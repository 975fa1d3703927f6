//! The one type for everything that goes wrong: halts, and the findings of other commands.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use camino::Utf8Path;

use crate::text::{Document, one_line};

/// The result of any step of a render.
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A fault, with its place and the next step.
///
/// It displays as one line: `file:line: message (set at file:line); help`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: &'static str,
    message: String,
    place: Option<Place>,
    cause: Option<Place>,
    help: Option<String>,
}

impl Diagnostic {
    /// A short, stable name for the kind of fault, such as `guard` or `wrong-shape`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// What is wrong, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the fault showed.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// Where the value at fault was set, when that is somewhere else.
    pub fn cause(&self) -> Option<&Place> {
        self.0.cause.as_ref()
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

#[doc(hidden)]
impl Diagnostic {
    pub fn new(code: &'static str, message: impl AsRef<str>) -> Self {
        let message = one_line(message.as_ref());
        Self(Box::new(Details { code, message, place: None, cause: None, help: None }))
    }

    /// `cannot <action> <path>: <reason>`, without the OS error number.
    pub fn io(action: &str, path: impl fmt::Display, error: &std::io::Error) -> Self {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default().to_lowercase();
        Self::new("io", format!("cannot {action} {path}: {reason}"))
    }

    pub fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub fn caused_at(mut self, cause: Place) -> Self {
        self.0.cause = Some(cause);
        self
    }

    pub fn with_help(mut self, help: impl AsRef<str>) -> Self {
        self.0.help = Some(one_line(help.as_ref()));
        self
    }

    pub fn reworded(mut self, message: impl AsRef<str>) -> Self {
        self.0.message = one_line(message.as_ref());
        self
    }

    /// Names its files by their paths from `base`, for reports about many skills.
    pub fn named_from(mut self, base: &Utf8Path) -> Self {
        for place in self.0.place.iter_mut().chain(&mut self.0.cause) {
            let Document { path, text, .. } = &*place.document;
            if let Some(path) = path {
                let name = crate::disk::relative(path, base).to_owned();
                place.document =
                    Arc::new(Document { name, path: Some(path.clone()), text: text.clone() });
            }
        }
        self
    }

    /// Moves the fault to the line that has to change, if that is a value's.
    pub fn at_its_cause(mut self) -> Self {
        if let Some(cause) = self.0.cause.take().filter(|cause| cause.line.is_some()) {
            self.0.place = Some(cause);
        }
        self
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        match &self.cause {
            Some(cause) if cause.line.is_some() => write!(f, " (set at {cause})")?,
            Some(cause) => write!(f, " (set by {cause})")?,
            None => {}
        }
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// A file, and usually a line in it. It displays as `file:line`.
#[derive(Clone)]
pub struct Place {
    document: Arc<Document>,
    line: Option<usize>,
    span: Option<Range<usize>>,
}

impl Place {
    /// The file's name: relative to the skill for a template, to the project for a TOML layer.
    pub fn file(&self) -> &str {
        &self.document.name
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

#[doc(hidden)]
impl Place {
    pub fn whole(document: &Arc<Document>) -> Self {
        Self { document: document.clone(), line: None, span: None }
    }

    pub fn on_line(document: &Arc<Document>, line: usize) -> Self {
        Self { document: document.clone(), line: Some(line), span: None }
    }

    pub fn spanning(document: &Arc<Document>, span: Range<usize>) -> Self {
        let line = Some(document.line_at(span.start));
        Self { document: document.clone(), line, span: Some(span) }
    }

    /// Where the file is on disk, if it came from there.
    pub fn path(&self) -> Option<&Utf8Path> {
        self.document.path.as_deref()
    }

    /// The text of the line, and the part of it to underline.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        let text = &*self.document.text;
        let line = self.document.line_range(self.line?)?;
        let content = &text[line.clone()];
        let underlined = match &self.span {
            Some(span) => {
                let within = |offset: usize| offset.clamp(line.start, line.end) - line.start;
                content.floor_char_boundary(within(span.start))
                    ..content.ceil_char_boundary(within(span.end.max(span.start)))
            }
            None => content.len() - content.trim_start().len()..content.len(),
        };
        Some((content, underlined))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(self.file()))?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
