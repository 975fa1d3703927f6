//! Reports for programs: JSON, BMAD's scan, GitHub's annotations and SARIF.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use render_skill_report::Annotations;
use serde_json::{Value as Json, json};

use super::{Report, SkillReport, tally, verdict};
use crate::findings::Finding;
use crate::rule::Rule;

impl Report {
    pub fn to_json(&self) -> Json {
        let entry = |(skill, finding): (&SkillReport, &Finding)| {
            json!({
                "skill": skill.path,
                "rule": finding.rule.id(),
                "title": finding.rule.title(),
                "severity": finding.severity.name().to_uppercase(),
                "file": finding.file(),
                "line": finding.line(),
                "detail": finding.fault.message(),
                "fix": finding.fix(),
            })
        };
        self.findings().into_iter().map(entry).collect()
    }

    /// One line of JSON for each skill.
    pub fn to_scans(&self) -> String {
        self.skills.iter().map(|skill| format!("{}\n", skill.to_scan())).collect()
    }

    pub fn to_annotations(&self) -> String {
        let annotations = Annotations::around(&self.here);
        let annotation = |(_, finding): (_, &Finding)| {
            let found =
                render_skill_report::Finding::new(finding.severity.level(), finding.fault.clone());
            annotations.of(&render_skill_report::Finding { rule: Some(finding.rule.id()), ..found })
        };
        self.findings().into_iter().map(annotation).collect()
    }

    pub fn to_sarif(&self) -> Json {
        let repository = Annotations::around(&self.here);
        let findings = self.findings();
        let rules: BTreeSet<Rule> = findings.iter().map(|(_, finding)| finding.rule).collect();
        let describe = |rule: &Rule| {
            json!({
                "id": rule.id(),
                "shortDescription": { "text": rule.title() },
                "help": { "text": format!("Run `render-skill lint --explain {}`.", rule.id()) },
                "defaultConfiguration": { "level": rule.severity().level().name() },
            })
        };
        let result = |(_, finding): &(_, &Finding)| {
            let path = finding.fault.place().map_or(finding.file(), |place| repository.path(place));
            let mut location = json!({ "artifactLocation": { "uri": uri(path) } });
            if let Some(line) = finding.line() {
                location["region"] = json!({ "startLine": line });
            }
            json!({
                "ruleId": finding.rule.id(),
                "ruleIndex": rules.range(..finding.rule).count(),
                "level": finding.severity.level().name(),
                "message": { "text": format!("{}; {}", finding.fault.message(), finding.fix()) },
                "locations": [{ "physicalLocation": location }],
                "properties": { "severity": finding.severity.name() },
            })
        };
        let driver = json!({
            "name": "render-skill",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().map(describe).collect::<Json>(),
        });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{ "tool": { "driver": driver }, "results": findings.iter().map(result).collect::<Json>() }],
        })
    }
}

impl SkillReport {
    fn to_scan(&self) -> Json {
        let entry = |finding: &Finding| {
            json!({
                "file": finding.file(),
                "line": finding.line(),
                "severity": finding.severity.name(),
                "category": finding.category.name(),
                "title": format!("{}: {}", finding.rule.id(), finding.rule.title()),
                "detail": finding.fault.message(),
                "action": finding.fix(),
            })
        };
        let by_severity =
            tally(self.findings.iter()).map(|(severity, count)| (severity.name(), count));
        let mut by_category: BTreeMap<&str, usize> = BTreeMap::new();
        for finding in &self.findings {
            *by_category.entry(finding.category.name()).or_default() += 1;
        }
        json!({
            "scanner": "structure",
            "skill_path": self.path,
            "findings": self.findings.iter().map(entry).collect::<Json>(),
            "assessments": {
                "sections_found": self.assessment.sections,
                "capabilities_count": self.assessment.capabilities,
                "has_memory": self.assessment.has_memory,
                "has_headless": self.assessment.has_headless,
            },
            "summary": {
                "total_findings": self.findings.len(),
                "by_severity": Json::from_iter(by_severity),
                "by_category": by_category,
                "assessment": format!("{} has {}.", self.name, verdict(self.findings.iter())),
            },
        })
    }
}

/// A path as a URI: relative if it is, and otherwise with the `file` scheme.
fn uri(path: &str) -> String {
    let is_absolute = camino::Utf8Path::new(path).is_absolute();
    let mut uri = match (is_absolute, path.starts_with('/')) {
        (false, _) => String::new(),
        (true, true) => "file://".to_owned(),
        (true, false) => "file:///".to_owned(),
    };
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || (is_absolute && byte == b':')
        {
            uri.push(char::from(byte));
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
