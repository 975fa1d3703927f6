//! Annotations for GitHub Actions.

use std::fmt::Write;

use camino::{Utf8Path, Utf8PathBuf};
use render_skill_core::{Place, files};

use crate::finding::Finding;
use crate::severity::Severity;

/// Writes findings as annotations, whose paths start at the repository's root.
pub struct Annotations {
    base: Utf8PathBuf,
}

impl Annotations {
    /// For the repository around `folder`, or for `folder` itself if there is none.
    pub fn around(folder: &Utf8Path) -> Self {
        let repository = folder.ancestors().find(|folder| folder.join(".git").exists());
        Self { base: repository.unwrap_or(folder).to_owned() }
    }

    /// The path of a place as the repository knows it.
    pub fn path<'a>(&self, place: &'a Place) -> &'a str {
        place.path().map_or(place.file(), |path| files::relative(path, &self.base))
    }

    /// The annotation for a finding.
    ///
    /// GitHub shows only ten annotations of a level, and its log has only the message of each, so
    /// the message starts with the place too.
    pub fn of(&self, finding: &Finding) -> String {
        let fault = finding.in_context().named_from(&self.base);
        let place = fault.place().map(|place| (place.file(), place.line()));
        let diff = finding.diff.as_ref().map(|diff| format!("\n{diff}")).unwrap_or_default();
        annotation(finding.severity, finding.id(), place, &format!("{fault}{diff}"))
    }
}

/// One workflow command, on one line whatever the texts hold.
pub fn annotation(
    severity: Severity,
    title: &str,
    place: Option<(&str, Option<usize>)>,
    message: &str,
) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let level = if severity == Severity::Note { "notice" } else { severity.name() };
    let mut line = format!("::{level} ");
    if let Some((file, number)) = place {
        let _ = write!(line, "file={},", property(file));
        line.extend(number.map(|number| format!("line={number},")));
    }
    let _ = writeln!(line, "title={}::{}", property(title), data(message));
    line
}
