//! Rules that must hold for any input. The seed is fixed, so a failure repeats.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use render_skill_core::{Config, Customization, Layer, LayerKind, Renderer, Result, Skill, Store};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

fn layer(kind: LayerKind, text: impl AsRef<[u8]>) -> Result<Layer> {
    Layer::parse(kind, "layer.toml", text)
}

fn render(root: &str, source: &[u8], values: &Customization) -> Result<String> {
    let skill = Skill::from_files(root, [("workflow.md", source)])?;
    let config =
        Config::new([layer(LayerKind::Default, "core.output_folder = '{project-root}/out'")?])?;
    Ok(Renderer::new(&skill, &config, root).render(values, root)?.workflow().to_owned())
}

/// Text made of the pieces that mean something to a template or to TOML.
fn awkward() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(vec![
        "{{",
        "}}",
        "{%",
        "%}",
        "{#",
        "#}",
        "{",
        "}",
        "-",
        "+",
        " ",
        "\n",
        "\r",
        "\"",
        "'",
        "\\",
        "|",
        "(",
        ")",
        "[",
        "]",
        "=",
        ".",
        ",",
        "raw",
        "endraw",
        "if ",
        "endif",
        "for x in ",
        "workflow",
        "workflow.v",
        "config.",
        "1",
        "é",
        "\0",
        "{project-root}",
        "{workflow.v}",
        "{{.a}}",
        "[[bmad-snapshot:",
        ".md]]",
        "\\x",
        "\"\"\"",
        "\u{FEFF}",
    ]);
    prop_oneof![prop::collection::vec(pieces, 0..24).prop_map(|pieces| pieces.concat()), ".{0,24}"]
}

fn bytes() -> impl Strategy<Value = Vec<u8>> {
    let marks = prop::sample::select(vec![&b""[..], b"\xFF\xFE", b"\xFE\xFF", b"\xEF\xBB\xBF"]);
    let noise = (marks, prop::collection::vec(any::<u8>(), 0..40))
        .prop_map(|(mark, rest)| [mark, &rest].concat());
    prop_oneof![3 => awkward().prop_map(String::into_bytes), 1 => noise]
}

/// What goes into a snapshot. The template reads the first two values and not the third.
#[derive(Clone, Debug, PartialEq)]
struct Inputs {
    printed: u8,
    in_condition: u8,
    comment: u8,
    asset: u8,
    skill_root: u8,
    project_root: u8,
}

fn inputs() -> impl Strategy<Value = Inputs> {
    prop::array::uniform6(prop::bool::weighted(0.1).prop_map(u8::from)).prop_map(
        |[printed, in_condition, comment, asset, skill_root, project_root]| Inputs {
            printed,
            in_condition,
            comment,
            asset,
            skill_root,
            project_root,
        },
    )
}

fn hash(store: &Store, inputs: &Inputs, unread: u8, kind: LayerKind) -> String {
    let Inputs { printed, in_condition, comment, asset, skill_root, project_root } = inputs;
    let files = [
        ("workflow.md", format!("{{# {comment} #}}{{{{ workflow.a }}}}")),
        ("omitted.md", "{% if workflow.b > 5 %}never{% endif %}".to_owned()),
        ("assets/a.bin", asset.to_string()),
        ("notes.txt", unread.to_string()),
    ];
    let skill = Skill::from_files(format!("/{skill_root}/skill"), files).unwrap();
    let values = Customization::new([
        layer(LayerKind::Default, "workflow = { a = 0, b = 0, c = 0 }").unwrap(),
        layer(kind, format!("workflow = {{ c = {unread}, b = {in_condition}, a = {printed} }}"))
            .unwrap(),
    ]);
    let config =
        Config::new([layer(LayerKind::Default, format!("unread = {unread}")).unwrap()]).unwrap();
    let renderer = Renderer::new(&skill, &config, format!("/{project_root}"));
    store.publish(&renderer, &values.unwrap()).unwrap().generation_hash
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_hash_changes_exactly_when_something_read_changes(a in inputs(), b in inputs(), unread in 0..3_u8) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path()).unwrap();
        let same_hash = hash(&store, &a, 0, LayerKind::Team) == hash(&store, &b, unread, LayerKind::User);
        prop_assert_eq!(same_hash, a == b);
    }

    #[test]
    fn merging_keeps_its_rules(layers in prop::collection::vec(prop::collection::vec(0..5_u8, 0..5), 1..5)) {
        let mut stack = vec![layer(LayerKind::Default, "workflow = { last = -1, all = [], keyed = [] }").unwrap()];
        let (mut all, mut keyed) = (String::new(), Vec::<(u8, String)>::new());
        for (number, ids) in layers.iter().enumerate() {
            let mut entries = Vec::new();
            for (position, id) in ids.iter().enumerate() {
                let mark = format!("{id}@{number}.{position} ");
                entries.push(format!("{{ id = '{id}', mark = '{mark}' }}"));
                all.push_str(&id.to_string());
                match keyed.iter_mut().find(|(other, _)| other == id) {
                    Some(entry) => entry.1 = mark,
                    None => keyed.push((*id, mark)),
                }
            }
            let strings: Vec<String> = ids.iter().map(u8::to_string).collect();
            let text = format!("[workflow]\nlast = {number}\nall = {strings:?}\nkeyed = [{}]", entries.join(","));
            stack.push(layer(LayerKind::Team, text).unwrap());
        }
        let source = b"{{ workflow.last }}|{{ workflow.all | join }}|{% for e in workflow.keyed %}{{ e.mark }}{% endfor %}";
        let marks: String = keyed.into_iter().map(|(_, mark)| mark).collect();
        let merged = render("/root", source, &Customization::new(stack).unwrap()).unwrap();
        prop_assert_eq!(merged, format!("{}|{all}|{marks}", layers.len() - 1));
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn text_in_a_value_comes_out_the_same(text in awkward()) {
        let escaped: String = text.chars().map(|c| format!("\\U{:08X}", u32::from(c))).collect();
        let layers = [(LayerKind::Default, ""), (LayerKind::Team, &escaped)];
        let values = Customization::new(layers.map(|(kind, v)| layer(kind, format!("workflow.v = \"{v}\"")).unwrap()));
        for source in ["<{{ workflow.v }}>", "<{workflow.v}>"] {
            prop_assert_eq!(render("/root", source.as_bytes(), values.as_ref().unwrap()).unwrap(), format!("<{text}>"));
        }
    }

    #[test]
    fn text_in_a_path_comes_out_the_same(name in awkward()) {
        let root = format!("/{name}");
        let source = b"{skill-root}{% raw %}{skill-root}{% endraw %}{{ '{skill-root}' }}{{ initiative_folder }}{{ rendered('workflow.md') }}";
        let expected = format!("{root}{root}{root}{root}/out{root}/workflow.md");
        prop_assert_eq!(render(&root, source, &Customization::default()).unwrap(), expected);
    }

    #[test]
    fn any_source_layer_or_assignment_gives_text_or_one_line(source in bytes(), toml in bytes(), typed in awkward()) {
        let defaults = Customization::new([layer(LayerKind::Default, "workflow = { v = 'x', n = 1, l = [] }").unwrap()]).unwrap();
        let reads_all = b"{{ workflow.v }}{{ workflow.n }}{{ workflow.l }}";
        let mut results = vec![render("/root", &source, &defaults)];
        for text in [toml.clone(), [b"workflow.l = ", &toml[..]].concat()] {
            results.push(layer(LayerKind::Team, text).and_then(|team| render("/root", reads_all, &defaults.clone().with(team)?)));
        }
        for key in ["", "workflow.v=", "workflow.n=", "workflow.l="] {
            results.push(defaults.clone().set(&[format!("{key}{typed}")]).and_then(|values| render("/root", reads_all, &values)));
        }
        for halt in results.into_iter().filter_map(Result::err) {
            prop_assert!(!halt.to_string().contains(char::is_control), "{halt:?}");
            let excerpt = halt.place().and_then(|place| place.excerpt());
            prop_assert!(excerpt.is_none_or(|(line, underlined)| line.get(underlined).is_some()));
        }
    }
}
