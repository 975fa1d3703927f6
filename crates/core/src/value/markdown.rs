//! How lists print when a template inserts them whole.

use render_skill_jinja::python;

use super::node::{Node, Value};
use super::shape::{LENS_FIELDS, ListShape};

/// Agents and existing skills match on this sentence, so it is part of the format.
const NO_LENSES: &str =
    "No active review layers. HALT with blocking condition `no active review layers`.";

/// The place in a list that some printed text is from, or that it stands before.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// The item's position.
    pub item: usize,
    /// The item's field, if it is a table.
    pub field: Option<&'a str>,
    /// Where in the text of that item or field.
    pub offset: usize,
}

/// A piece of a printed list.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// The list's own text.
    Quoted(Spot<'a>),
    /// A bullet, a label or a line break.
    Markup(Spot<'a>),
    /// What a list with nothing to print says.
    Nothing,
}

/// A list as Markdown: bullets, or a section for each lens.
pub fn list(items: &[Node], shape: ListShape) -> String {
    let mut printed = String::new();
    print_list(items, shape, &mut |text, _| printed.push_str(text));
    printed
}

/// As [`list`], a piece at a time.
pub fn print_list(items: &[Node], shape: ListShape, print: &mut dyn FnMut(&str, Piece<'_>)) {
    match shape {
        ListShape::Lenses => lenses(items, print),
        _ if items.is_empty() => print("_None._", Piece::Nothing),
        _ => items.iter().enumerate().for_each(|(position, item)| bullet(position, item, print)),
    }
}

fn bullet(position: usize, item: &Node, print: &mut dyn FnMut(&str, Piece<'_>)) {
    let fields: Vec<(Option<&str>, &Node)> = match item.as_table() {
        Some(table) => table.iter().map(|(name, node)| (Some(name.as_str()), node)).collect(),
        None => vec![(None, item)],
    };
    let spot = |field, offset| Spot { item: position, field, offset };
    let first = fields.first().and_then(|(name, _)| *name);
    print(if position == 0 { "- " } else { "\n- " }, Piece::Markup(spot(first, 0)));
    let mut line_break = "";
    for (number, (field, node)) in fields.iter().enumerate() {
        let label = field.map_or(String::new(), |name| format!("{name}: "));
        let end = if number + 1 < fields.len() { "\n" } else { "" };
        let text = [&label, &plain(&node.value), end].concat();
        for line in python::splitlines(&text) {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            let (markup, quoted) = line.split_at(label.len().saturating_sub(start).min(line.len()));
            let spot = spot(*field, start.saturating_sub(label.len()));
            print(std::mem::replace(&mut line_break, "\n  "), Piece::Markup(spot));
            print(markup, Piece::Markup(spot));
            print(quoted, Piece::Quoted(spot));
        }
    }
}

fn lenses(items: &[Node], print: &mut dyn FnMut(&str, Piece<'_>)) {
    let mut is_first = true;
    for (item, lens) in items.iter().enumerate() {
        let [Some(id), Some(name), Some(whole), when] =
            LENS_FIELDS.map(|field| lens.field(field).and_then(Node::as_str))
        else {
            continue;
        };
        let instruction = whole.trim_matches(python::is_space);
        if instruction.is_empty() {
            continue;
        }
        let mut field = |field, before, text, offset, after| {
            let spot = Spot { item, field: Some(field), offset };
            print(before, Piece::Markup(spot));
            print(text, Piece::Quoted(spot));
            print(after, Piece::Markup(spot));
        };
        field(
            "name",
            if std::mem::take(&mut is_first) { "#### " } else { "\n\n#### " },
            name,
            0,
            "",
        );
        field("id", " (`", id, 0, "`)\n\n");
        if let Some(when) = when {
            field("when", "Run only when: ", when, 0, "\n\n");
        }
        let indent = whole.len() - whole.trim_start_matches(python::is_space).len();
        field("instruction", "", instruction, indent, "");
    }
    if is_first {
        print(NO_LENSES, Piece::Nothing);
    }
}

/// As Python's `str()` prints it, except that a date inside a list is its text.
pub fn plain(value: &Value) -> String {
    let quoted = |node: &Node| match &node.value {
        Value::String(text) => python::string_repr(text),
        other => plain(other),
    };
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => python::float_repr(*number),
        Value::Boolean(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Value::Moment(moment) => moment.printed(),
        Value::List(items) => {
            format!("[{}]", items.iter().map(quoted).collect::<Vec<_>>().join(", "))
        }
        Value::Table(table) => {
            let fields = table
                .iter()
                .map(|(key, node)| format!("{}: {}", python::string_repr(key), quoted(node)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
