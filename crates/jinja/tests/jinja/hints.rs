//! The facts from which values are made up.

use render_skill_jinja::{HintKind, hints, outline};

/// The hints other than `Tested`.
fn of(sources: &[(&str, &str)]) -> Vec<String> {
    let found = hints(sources.iter().copied()).into_iter();
    let found = found.filter(|hint| hint.kind != HintKind::Tested);
    found.map(|hint| format!("{} {:?}", hint.path.join("."), hint.kind)).collect()
}

#[test]
fn numbers_and_lengths() {
    let source = "{% set most = 3 %}{{ a > most }}{{ -1.5 <= b|float }}{{ c in (1, 2) }}\
        {{ d|length > 2 }}{{ e == true }}";
    let expected = [
        "a Number(3.0)",
        "b Number(-1.5)",
        "c Number(1.0)",
        "c Number(2.0)",
        "d Length(0)",
        "d Length(2)",
    ];
    assert_eq!(of(&[("a", source)]), expected);
}

#[test]
fn parts_of_strings_and_optional_values() {
    let source = "{{ a.startswith('x') }}{{ b.lower().endswith(('y', 'z')) }}{{ 'k' in c }}\
        {{ d is defined }}{{ e|default('') }}{{ f.strip() == 'v' }}";
    let expected = [
        r#"a Prefix("x")"#,
        r#"b Suffix("y")"#,
        r#"b Suffix("z")"#,
        r#"c Contains("k")"#,
        "d Optional",
        "e Optional",
        r#"f Equals("v")"#,
    ];
    assert_eq!(of(&[("a", source)]), expected);
}

#[test]
fn loops_and_the_fields_of_their_items() {
    let source = "{% for x in w.xs|reverse %}{{ x.id }}{{ x.mode == 'm' }}{% endfor %}";
    let expected =
        ["w.xs Looped", "w.xs.[].id Read", "w.xs.[].mode Read", r#"w.xs.[].mode Equals("m")"#];
    assert_eq!(of(&[("a", source)]), expected);
}

#[test]
fn whatever_a_condition_reads_is_tested() {
    let found = hints([("a", "{% if a.strip() or b == c %}{{ shown }}{% endif %}")]);
    assert!(found.iter().all(|hint| hint.kind == HintKind::Tested));
    assert_eq!(found.iter().map(|hint| hint.path.concat()).collect::<Vec<_>>(), ["a", "b", "c"]);
}

#[test]
fn values_are_followed_through_imports_and_includes_but_not_in_an_outline() {
    let library = "{% set ALL = ['p'] %}{% macro inner(v) %}{{ v in ALL }}{% endmacro %}\
        {% macro check(v) %}{{ inner(v) }}{% endmacro %}";
    let main = "{% from 'lib' import check, ALL as all %}{% import 'lib' as lib %}\
        {{ check(w.a) }}{{ w.b in all }}{{ lib.check(v=w.c) }}{{ w.d in lib.ALL }}\
        {% set r = w.e %}{% include 'part' %}";
    let part = "{% include 'main' %}{{ r == 'p' }}";
    let found = of(&[("main", main), ("lib", library), ("part", part), ("bad", "{% if %}")]);
    let expected = ["r", "w.a", "w.b", "w.c", "w.d", "w.e"];
    assert_eq!(found, expected.map(|path| format!(r#"{path} Equals("p")"#)));
    assert_eq!(outline("main", main).unwrap().comparisons, []);
}

#[test]
fn includes_that_multiply_come_to_an_end() {
    let names: Vec<String> = (0..20).map(|number| number.to_string()).collect();
    let all: String = names.iter().map(|name| format!("{{% include '{name}' %}}")).collect();
    let source = format!("{{{{ a > 1 }}}}{all}");
    let sources: Vec<_> = names.iter().map(|name| (name.as_str(), source.as_str())).collect();
    assert_eq!(of(&sources), ["a Number(1.0)"]);
}
