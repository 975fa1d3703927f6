//! Which layer set each value, what it shadowed, and who reads it.

use std::collections::BTreeSet;
use std::fmt::Write;

use render_skill_analysis::explorer::{Allowed, Explorer, Roots};
use render_skill_analysis::installed::InstalledSkill;
use render_skill_core::files::{self, Syntax};
use render_skill_core::layers::Naming;
use render_skill_core::render::Tolerance;
use render_skill_core::skill::walk;
use render_skill_core::source::Document;
use render_skill_core::source::text::{counted, one_line, shorten};
use render_skill_core::value::{
    self, KEY_FIELDS, KeyPath, Node, Origin, Scope, Value, json, undeclared,
};
use render_skill_core::{Config, Customization, Diagnostic, Project, Result, Skill};
use render_skill_report::{BOLD, table, visible};
use serde_json::{Value as Json, json};

/// All that is known about one key.
pub struct Explanation {
    key: String,
    node: Node,
    read_by: BTreeSet<String>,
    /// For a selector, the values that are on some route.
    allowed: Option<Allowed>,
    comment: Option<String>,
    is_declared: bool,
}

/// The customization keys of a skill at or below `key`, and the halt that an activation would meet.
pub fn customization(
    project: &Project,
    subject: &InstalledSkill,
    config: &Config,
    values: &Customization,
    key: Option<&str>,
) -> Result<(Vec<Explanation>, Option<Diagnostic>)> {
    let wanted = key.map(KeyPath::dotted).unwrap_or_default();
    if key.is_some() && value::get(values.merged(), &wanted).is_none() {
        let fault = undeclared(values.defaults(), &wanted);
        return Err(match value::likely_key_anywhere(values.defaults(), &wanted) {
            Some(_) => fault,
            None => fault
                .with_help("leave the key out to list them all; config keys start with `config.`"),
        });
    }
    let skill = subject.is_rendered.then(|| Skill::load(&subject.folder)).transpose()?;
    let prose = if skill.is_some() { Vec::new() } else { prose(subject)? };
    let roots = Roots::new(project.root(), subject.folder.root());
    let explorer =
        skill.as_ref().map(|skill| Explorer::new(skill, config, roots, Tolerance::MissingConfig));
    let halt = explorer.as_ref().and_then(|it| it.attempt(values).outcome.certain_halt().cloned());
    let allowed = explorer.map(|explorer| explorer.allowed_values(values)).unwrap_or_default();
    let leaves = value::leaves(values.merged()).into_iter();
    let explain = |(path, node): (KeyPath, &Node)| {
        let key = path.join(".");
        let mentions = skill.iter().flat_map(|skill| &skill.outline().mentions);
        let templates = mentions.filter(|mention| starts_with(&mention.path, &path));
        let mut read_by: BTreeSet<String> =
            templates.map(|mention| mention.place.file().into()).collect();
        read_by.extend(
            prose.iter().filter(|file| names_key(&file.text, &key)).map(|file| file.name.clone()),
        );
        let allowed = allowed.iter().find(|allowed| allowed.path == path).cloned();
        let default = value::get(values.defaults(), &path);
        let comment = default.and_then(|default| comment_above(&default.origin));
        Explanation {
            key,
            node: node.clone(),
            read_by,
            allowed,
            comment,
            is_declared: default.is_some(),
        }
    };
    Ok((leaves.filter(|(path, _)| starts_with(path, &wanted)).map(explain).collect(), halt))
}

/// The config keys that `path` (without `config`) names, and which of `subjects` read them.
pub fn config(
    subjects: &[InstalledSkill],
    config: &Config,
    path: &[String],
) -> Result<Vec<Explanation>> {
    let leaves = value::leaves(config.merged()).into_iter();
    let below = leaves.filter(|(leaf, _)| starts_with(leaf, path));
    let mut found: Vec<(KeyPath, &Node)> = below.collect();
    if let ([name], true) = (path, found.is_empty()) {
        found = config.scalars_named(name);
    }
    if found.is_empty() && !path.is_empty() {
        config.find(path, Naming::ExactOrAnywhere)?;
    }
    let rendered = subjects.iter().filter(|subject| subject.is_rendered);
    let skills: Vec<_> =
        rendered.filter_map(|s| Some((&s.label, Skill::load(&s.folder).ok()?))).collect();
    let explain = |(key, node): (KeyPath, &Node)| {
        let key = key.to_string();
        let mut read_by = BTreeSet::new();
        for (label, skill) in &skills {
            let mentions = skill
                .outline()
                .mentions
                .iter()
                .filter(|m| reads_config(config, &m.path, m.naming, &key));
            let prefix = if subjects.len() > 1 { format!("{label}/") } else { String::new() };
            read_by.extend(mentions.map(|mention| format!("{prefix}{}", mention.place.file())));
        }
        let comment = comment_above(&node.shadowed.first().unwrap_or(node).origin);
        let key = format!("config.{key}");
        Explanation { key, node: node.clone(), read_by, allowed: None, comment, is_declared: true }
    };
    Ok(found.into_iter().map(explain).collect())
}

fn reads_config(config: &Config, path: &[String], naming: Naming, key: &str) -> bool {
    match path {
        [name, ..] if name == "initiative_folder" => {
            matches!(key, "core.output_folder" | "core.active_initiative")
        }
        [table, name] if table == "config" && naming != Naming::Exact => {
            let is_top_level = naming != Naming::Anywhere && config.merged().contains_key(name);
            key == name || (!is_top_level && key.rsplit('.').next() == Some(name))
        }
        [table, keys @ ..] => table == "config" && keys.join(".") == key,
        [] => false,
    }
}

fn starts_with(path: &[impl AsRef<str>], start: &[impl AsRef<str>]) -> bool {
    path.len() >= start.len() && path.iter().zip(start).all(|(a, b)| a.as_ref() == b.as_ref())
}

/// The Markdown of a skill that is not rendered, where the agent fills in `{workflow.key}` itself.
fn prose(subject: &InstalledSkill) -> Result<Vec<std::sync::Arc<Document>>> {
    let root = subject.folder.root();
    let files = walk::files(root, |name| name.ends_with(".md"))?;
    let read = |file: &walk::SkillFile| {
        files::decode(&file.name, None, &file.read(root)?, Syntax::Markdown)
    };
    Ok(files.iter().filter_map(|file| read(file).ok()).collect())
}

fn names_key(text: &str, key: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(key).any(|(start, _)| !text[start + key.len()..].starts_with(continues))
}

fn comment_above(origin: &Origin) -> Option<String> {
    let text = &origin.document.text;
    let line = origin.document.line_range(origin.place().line()?)?;
    let is_header = text[line.clone()].trim_start().starts_with('[');
    let above = text[..line.start].lines().rev().map(str::trim);
    // People leave a blank line between a comment and the `[[table]]` that it is about.
    let comment = above
        .skip_while(|line| is_header && line.is_empty())
        .map_while(|line| line.strip_prefix('#'));
    let mut lines: Vec<&str> = comment.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    lines.reverse();
    Some(lines.join("\n").trim().to_owned()).filter(|comment| !comment.is_empty())
}

pub fn to_json(explanations: &[Explanation]) -> Json {
    let one = |explanation: &Explanation| {
        let items = explanation.node.as_list().unwrap_or_default();
        let allowed = explanation.allowed.as_ref();
        let mut fields =
            serde_json::Map::from_iter([("key".to_owned(), explanation.key.as_str().into())]);
        fields.extend(history(&explanation.node).as_object().cloned().unwrap_or_default());
        let mut object = Json::from(fields);
        object["items"] = items.iter().map(history).collect();
        object["read_by"] = json!(explanation.read_by);
        object["allowed"] = json!(allowed.map(|all| {
            all.choices.iter().map(|c| json::to_json(&c.value())).collect::<Json>()
        }));
        object["guarded"] = json!(allowed.map(|all| all.is_guarded));
        object["comment"] = json!(explanation.comment);
        object["declared"] = json!(explanation.is_declared);
        object
    };
    explanations.iter().map(one).collect()
}

fn history(node: &Node) -> Json {
    let mut object = setting(node);
    object["shadowed"] = node.shadowed.iter().rev().map(setting).collect();
    object
}

fn setting(node: &Node) -> Json {
    let place = node.origin.place();
    json!({
        "value": json::to_json(&node.value),
        "layer": node.origin.layer_name(),
        "file": place.line().map(|_| place.file()),
        "line": place.line(),
    })
}

/// A table of all keys, or everything about the one that was asked for.
pub fn to_text(explanations: &[Explanation], in_full: bool) -> String {
    match explanations {
        [] => "There are no values to explain.\n".to_owned(),
        [only] if in_full => details(only),
        _ => table(
            &["KEY", "VALUE", "LAYER", "SET AT", "READ BY"],
            explanations.iter().flat_map(rows),
        ),
    }
}

fn rows(explanation: &Explanation) -> Vec<Vec<String>> {
    let mut rows = history_rows(&explanation.key, &explanation.node);
    let readers: Vec<&str> = explanation.read_by.iter().map(String::as_str).collect();
    rows[0].push(match readers.as_slice() {
        _ if !explanation.is_declared => "(not declared)".to_owned(),
        [] => "-".to_owned(),
        [_] | [_, _] => readers.join(", "),
        [first, rest @ ..] => format!("{first} and {} more", rest.len()),
    });
    rows.extend(
        explanation
            .allowed
            .iter()
            .map(|all| vec!["  one of".to_owned(), shorten(&choices(all), 44)]),
    );
    rows
}

/// The value, then a row for each item and for each thing that was replaced.
fn history_rows(label: &str, node: &Node) -> Vec<Vec<String>> {
    let row = |label: &str, node: &Node| {
        let place = node.origin.place();
        // The defaults' folder is the same on every row, and is long.
        let is_default = node.origin.scope == Scope::Shipped;
        let place = match place.to_string().rsplit_once('/') {
            Some((_, file)) if is_default && file.starts_with("customize.toml") => file.to_owned(),
            _ => place.to_string(),
        };
        vec![label.to_owned(), summary(node), node.origin.layer_name().to_owned(), place]
    };
    let mut rows = vec![row(label, node)];
    for item in node.as_list().unwrap_or_default() {
        rows.push(row("  item", item));
        rows.extend(item.shadowed.iter().rev().map(|old| row("    shadows", old)));
    }
    rows.extend(node.shadowed.iter().rev().map(|old| row("  shadows", old)));
    rows
}

fn summary(node: &Node) -> String {
    let keyed = KEY_FIELDS.into_iter().find_map(|field| Some((field, node.field(field)?)));
    let is_off =
        node.field("instruction").and_then(Node::as_str).is_some_and(|text| text.trim().is_empty());
    let text = match (&node.value, keyed) {
        (Value::List(items), _) if !items.is_empty() => counted(items.len(), "item"),
        (_, Some((field, key))) => {
            format!("{field} = {}{}", key.value.brief(), if is_off { " (off)" } else { "" })
        }
        (value, None) => value.brief(),
    };
    shorten(&text, 44)
}

fn choices(allowed: &Allowed) -> String {
    let listed: Vec<String> =
        allowed.choices.iter().map(|choice| one_line(&choice.to_string())).collect();
    listed.join(", ") + if allowed.is_guarded { "" } else { " (no guard rejects others)" }
}

fn details(explanation: &Explanation) -> String {
    let Explanation { key, node, .. } = explanation;
    let mut text = String::new();
    for line in explanation.comment.iter().flat_map(|comment| comment.lines()) {
        let _ = writeln!(text, "{}", format!("# {}", visible(line)).trim_end());
    }
    let value = format!("{:#}", json::to_json(&node.value));
    let value: Vec<String> = value.lines().map(visible).collect();
    let _ = writeln!(text, "{BOLD}{}{BOLD:#} = {}\n", visible(key), value.join("\n"));
    text.push_str(&table(
        &["", "VALUE", "LAYER", "SET AT"],
        history_rows("in force", node).into_iter(),
    ));
    text.push('\n');
    if let Some(all) = &explanation.allowed {
        let _ = writeln!(text, "One of: {}", visible(&choices(all)));
    }
    let readers: Vec<String> = explanation.read_by.iter().map(|file| visible(file)).collect();
    let _ = writeln!(
        text,
        "Read by: {}",
        if readers.is_empty() { "no template".into() } else { readers.join(", ") }
    );
    if !explanation.is_declared {
        text.push_str("It is not declared in customize.toml.\n");
    }
    text
}
