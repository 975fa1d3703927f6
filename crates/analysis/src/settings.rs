//! `_bmad/render-skill.toml`: named cases, and the linter's settings.

use render_skill_core::diagnostic::Code;
use render_skill_core::files;
use render_skill_core::source::suggest::{closest, did_you_mean};
use render_skill_core::source::text::is_blank;
use render_skill_core::value::{self, KeyPath, Node, Scope, Table, Value, undeclared};
use render_skill_core::{Customization, Diagnostic, Layer, Place, Project, Result};

use crate::variant::{DEFAULT, folder_name};

pub const FILE: &str = "_bmad/render-skill.toml";

#[derive(Default)]
pub struct Settings {
    pub cases: Vec<Case>,
    pub lint: LintSettings,
}

/// `[lint]`, as written. The linter knows which names are valid.
#[derive(Default)]
pub struct LintSettings {
    pub profile: Option<Written>,
    pub select: Vec<Written>,
    pub ignore: Vec<Written>,
}

/// A string of the file, and where it stands.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    pub place: Place,
}

/// A skill with some values set, and what must then be true.
pub struct Case {
    pub skill: Written,
    pub name: Written,
    set: Option<Node>,
    /// By file, text that it must hold.
    pub contains: Vec<(String, Written)>,
    /// By file, text that it must not hold.
    pub absent: Vec<(String, Written)>,
    pub present: Vec<Written>,
    pub omitted: Vec<Written>,
    /// Text that the halt must hold, which is empty for any halt. `None` if it must not halt.
    pub halts: Option<Written>,
}

impl Settings {
    pub fn load(project: &Project) -> Result<Self> {
        let Some(layer) = project.layer(Scope::Team, &files::join_slash(project.root(), FILE))?
        else {
            return Ok(Self::default());
        };
        let top = Fields::known(layer.table(), &["case", "lint"])?;
        let mut settings = Self::default();
        if let Some(lint) = top.get("lint") {
            let lint = Fields::of(lint, "lint", &["profile", "select", "ignore"])?;
            let profile = lint.get("profile").map(|node| string(node, "profile")).transpose()?;
            settings.lint = LintSettings {
                profile,
                select: lint.strings("select")?,
                ignore: lint.strings("ignore")?,
            };
        }
        let Some(cases) = top.get("case") else { return Ok(settings) };
        for entry in cases.as_list().ok_or_else(|| must_be(cases, "case", "written as [[case]]"))? {
            let case = Case::parse(entry)?;
            // Each case is a folder of the export, and some file systems ignore case.
            let is_taken = |name: &str| name.to_lowercase() == case.name.text.to_lowercase();
            let mut siblings =
                settings.cases.iter().filter(|other| other.skill.text == case.skill.text);
            if is_taken(DEFAULT) || siblings.any(|other| is_taken(&other.name.text)) {
                return Err(fault(
                    format!("the name `{}` is taken", case.name.text),
                    case.name.place,
                )
                .with_help("give each case of a skill its own name, other than `default`"));
            }
            settings.cases.push(case);
        }
        Ok(settings)
    }
}

impl Case {
    fn parse(entry: &Node) -> Result<Self> {
        const KEYS: [&str; 8] =
            ["skill", "name", "set", "contains", "absent", "present", "omitted", "halts"];
        let fields = Fields::of(entry, "case", &KEYS)?;
        let required =
            |key: &str| match fields.get(key) {
                Some(node) => string(node, key),
                None => Err(fault(format!("the case has no `{key}`"), entry.origin.place())
                    .with_help("add it")),
            };
        let halts = match fields.get("halts") {
            None | Some(Node { value: Value::Boolean(false), .. }) => None,
            Some(Node { value: Value::Boolean(true), origin, .. }) => {
                Some(Written { text: String::new(), place: origin.place() })
            }
            Some(reason) => Some(string(reason, "halts")?),
        };
        let set = fields.get("set");
        let sets_something = match set.map(|node| &node.value) {
            Some(Value::Table(table)) => !value::leaves(table).is_empty(),
            _ => !fields.strings("set")?.is_empty(),
        };
        let case = Self {
            skill: required("skill")?,
            name: required("name")?,
            set: set.cloned(),
            contains: fields.by_file("contains")?,
            absent: fields.by_file("absent")?,
            present: fields.strings("present")?,
            omitted: fields.strings("omitted")?,
            halts,
        };
        let about_files =
            case.contains.len() + case.absent.len() + case.present.len() + case.omitted.len();
        if about_files == 0 && !sets_something && fields.get("halts").is_none() {
            return Err(fault(
                "the case asserts nothing and sets nothing to export",
                entry.origin.place(),
            )
            .with_help("add `set`, `contains`, `absent`, `present`, `omitted` or `halts`"));
        }
        match &case.halts {
            Some(halts) if about_files > 0 => {
                Err(fault("a render that halts has no files", halts.place.clone())
                    .with_help("move the assertions about files to a case of their own"))
            }
            _ => Ok(case),
        }
    }

    /// The case's name as a variant, and as a folder of the export.
    pub fn variant(&self) -> String {
        folder_name(&self.name.text)
    }

    /// The values with the case's `set` on top, which the render must read as it must a `--set`.
    pub fn apply(&self, values: &Customization) -> Result<Customization> {
        let mut values = values.clone();
        let Some(set) = &self.set else { return Ok(values) };
        let Some(table) = set.as_table() else {
            let assignments: Vec<String> =
                strings(set, "set")?.into_iter().map(|item| item.text).collect();
            return values.set(&assignments).map_err(|fault| fault.at(set.origin.place()));
        };
        for (path, node) in value::leaves(table) {
            // `"workflow.route" = …` and `workflow.route = …` mean the same here.
            let path = KeyPath::dotted(&path.join("."));
            if value::get(values.defaults(), &path).is_none() {
                return Err(undeclared(values.defaults(), &path).at(node.origin.place()));
            }
            values = values.with(Layer::assigning(Scope::Invocation, &path, node.clone()))?;
        }
        Ok(values)
    }
}

struct Fields<'a>(&'a Table);

impl<'a> Fields<'a> {
    fn of(node: &'a Node, key: &str, known: &[&str]) -> Result<Self> {
        Self::known(node.as_table().ok_or_else(|| must_be(node, key, "a table"))?, known)
    }

    fn known(table: &'a Table, known: &[&str]) -> Result<Self> {
        let Some((key, node)) = table.iter().find(|(key, _)| !known.contains(&key.as_str())) else {
            return Ok(Self(table));
        };
        let help = closest(key, known.iter().copied())
            .map_or_else(|| format!("the keys here are {}", known.join(", ")), did_you_mean);
        Err(fault(format!("unknown key `{key}`"), node.origin.place()).with_help(help))
    }

    fn get(&self, key: &str) -> Option<&'a Node> {
        self.0.get(key)
    }

    fn strings(&self, key: &str) -> Result<Vec<Written>> {
        self.get(key).map_or(Ok(Vec::new()), |node| strings(node, key))
    }

    fn by_file(&self, key: &str) -> Result<Vec<(String, Written)>> {
        let Some(node) = self.get(key) else { return Ok(Vec::new()) };
        let form = "a table by file, such as { \"workflow.md\" = [\"some text\"] }";
        let mut found = Vec::new();
        // An unquoted `workflow.md` is a dotted key, which joining turns back into the name.
        for (path, texts) in value::leaves(node.as_table().ok_or_else(|| must_be(node, key, form))?)
        {
            found.extend(strings(texts, key)?.into_iter().map(|text| (path.join("."), text)));
        }
        Ok(found)
    }
}

/// One string, or a list of them.
fn strings(node: &Node, key: &str) -> Result<Vec<Written>> {
    node.as_list()
        .unwrap_or(std::slice::from_ref(node))
        .iter()
        .map(|item| string(item, key))
        .collect()
}

fn string(node: &Node, key: &str) -> Result<Written> {
    let text = node.as_str().filter(|text| !is_blank(text));
    let text = text.ok_or_else(|| must_be(node, key, "text that is not blank"))?;
    Ok(Written { text: text.to_owned(), place: node.origin.place() })
}

fn must_be(node: &Node, key: &str, form: &str) -> Diagnostic {
    fault(format!("`{key}` must be {form}"), node.origin.place())
}

fn fault(message: impl AsRef<str>, place: Place) -> Diagnostic {
    Diagnostic::new(Code::Settings, message).at(place)
}
