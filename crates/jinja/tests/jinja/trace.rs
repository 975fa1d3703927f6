//! Coverage and origins.

use render_skill_jinja::{Detail, Literal, Step};

use crate::support::{new_run, templates};

/// The stretches that a render of the first source does not reach.
fn missed(sources: &[(&str, &str)]) -> Vec<String> {
    let all = templates(sources, None);
    let (_, trace) = all.trace(sources[0].0, &new_run(), Detail::Coverage);
    assert_eq!(trace.origins, []);
    let mut found = Vec::new();
    for (name, _) in sources {
        for (number, stretch) in all.stretches(name).unwrap().iter().enumerate() {
            if !trace.reached.get(*name).is_some_and(|ran| ran.contains(&number)) {
                found.push(format!("{name} {:?} {:?}", stretch.kind, stretch.lines));
            }
        }
    }
    found
}

/// Each part of the first source's text that is not blank, with its place or its value.
fn origins(sources: &[(&str, &str)]) -> Vec<String> {
    let all = templates(sources, Some(Literal { marker: "{root}".into(), text: "/x\ny".into() }));
    let (text, trace) = all.trace(sources[0].0, &new_run(), Detail::Origins);
    let text = text.unwrap();
    assert_eq!(all.render(sources[0].0, &new_run()).unwrap(), text);
    let parts = trace.origins.iter().map(|origin| &text[origin.range.clone()]);
    assert_eq!(parts.collect::<String>(), text);
    let mut found = Vec::new();
    for origin in trace.origins {
        let mut from = format!("{}:{}", origin.template, origin.line);
        if let Some(value) = origin.value {
            let steps = value.steps.iter().map(|step| match step {
                Step::Item(index) => format!("[{index}]"),
                Step::Field(name) => format!(".{name}"),
            });
            let steps: String = steps.collect();
            from += &format!(" {}{steps}+{}", value.path.join("."), value.offset);
        }
        let part = text[origin.range].trim();
        found.extend((!part.is_empty()).then(|| format!("{part} < {from}")));
    }
    found
}

#[test]
fn a_branch_that_is_not_taken_is_missed_with_its_tags() {
    let source = "top\n{% if false %}\none\n{{ 1 }}\n{% elif true %}\ntwo\n{% else %}\n{% endif %}";
    let expected =
        ["a Body 2..=5", "a Prose 3..=3", "a Tag 4..=4", "a Prose 4..=4", "a Body 7..=8"];
    assert_eq!(missed(&[("a", source)]), expected);
}

#[test]
fn coverage_goes_through_includes_imports_and_parents() {
    let main = "{% extends 'base' %}{% from 'lib' import used %}\
        {% block b %}{{ used() }}{% include 'part' %}{% endblock %}";
    let library = "{% macro used() %}x{% endmacro %}\n{% macro idle() %}{% endmacro %}";
    let base = "{% block b %}{% endblock %}";
    let sources = [("a", main), ("lib", library), ("part", "p"), ("base", base), ("idle", "i\nj")];
    assert_eq!(missed(&sources), ["lib Body 2..=2", "base Body 1..=1", "idle Prose 1..=2"]);
}

#[test]
fn operands_that_are_skipped_are_missed() {
    let source =
        "{{ 'a' if 1 else\n'b' }}\n{{ 1 and 2 }}{{ 0 or 3 }}\n{{ 1 or 2 }}\n{{ 'c' if 0 }}";
    assert_eq!(missed(&[("a", source)]), ["a Operand 1..=2", "a Operand 4..=4", "a Operand 5..=5"]);
}

#[test]
fn an_error_ends_the_coverage() {
    assert_eq!(missed(&[("a", "x\n{{ stop('no') -}}\ny")]), ["a Prose 3..=3"]);
}

#[test]
fn prose_has_its_own_line_and_a_tag_its_first() {
    let source = "one {root}\ntwo\n{{ 1 +\n1 }}{% include 'b' %}";
    let expected = ["one /x < a:1", "y < a:1", "two < a:2", "2 < a:3", "part < b:2"];
    assert_eq!(origins(&[("a", source), ("b", "\npart")]), expected);
    assert_eq!(origins(&[("b", "only\nprose")]), ["only < b:1", "prose < b:2"]);
}

#[test]
fn values_are_known_down_to_items_and_fields() {
    let source = "{% set r = settings.route %}{{ r }}{{ 'full' }}{{ settings.limit }}{{ 3 }}\n\
        {{ settings.facts }}\n{% for m in settings.menu|reverse %}{{ m.id }}{% endfor %}\
        {{ settings.menu[1].tags[1] }}{{ settings.limit }}";
    let expected = [
        "full < a:1 settings.route+0",
        "full < a:1",
        "3 < a:1 settings.limit+0",
        "3 < a:1",
        "- one < a:2 settings.facts+0",
        "- two < a:2 settings.facts+6",
        "a < a:3 settings.menu[1].id+0",
        "b < a:3 settings.menu[0].id+0",
        "y < a:3 settings.menu[1].tags[1]+0",
        "3 < a:3 settings.limit+0",
    ];
    assert_eq!(origins(&[("a", source)]), expected);
}

#[test]
fn origins_survive_macros_and_set_blocks() {
    let library = "{% macro m(v) %}\n{% set kept %}\nkept\n{% endset %}\nsaid {{ v }}\n{{ kept }}\
        {{ caller() }}{% endmacro %}";
    let main = "{% from 'lib' import m %}\n{% call m(folder) %}\nbody\n{% endcall %}";
    let expected = ["said < lib:5", "/out < lib:5 folder+0", "kept < lib:3", "body < a:3"];
    assert_eq!(origins(&[("a", main), ("lib", library)]), expected);
}

#[test]
fn origins_survive_filters_that_keep_the_words() {
    let source = "{{ settings.facts|string|indent(2, true) }}\n{{ settings.facts|join('+') }}\n\
        {{ 'in ' ~ folder }}\n{{ folder|upper }}";
    let expected = [
        "- one < a:1 settings.facts+0",
        "- two < a:1 settings.facts+6",
        "one < a:2 settings.facts[0]+0",
        "+ < a:2",
        "two < a:2 settings.facts[1]+0",
        "in < a:3",
        "/out < a:3 folder+0",
        "/OUT < a:4",
    ];
    assert_eq!(origins(&[("a", source)]), expected);
}

#[test]
fn tracing_spends_none_of_the_budget() {
    let source = "{% macro m(n) %}<{{ n if n or 1 }}>{% endmacro %}\
        {% for n in range(100) %}{% set t %}{{ m(n) }}{% endset %}{{ t }}{% endfor %}";
    let all = templates(&[("a", source)], None);
    let (plain, traced) = (new_run(), new_run());
    assert_eq!(all.render("a", &plain), all.trace("a", &traced, Detail::Origins).0);
    assert_eq!(plain.work_spent(), traced.work_spent());
}

#[test]
fn simple_templates_run_as_they_do_on_the_engine() {
    let sources = [
        "{{ r|d('-') }}{% if settings.limit == 3 %}{% set r = settings.route %}{% endif %}{{ r }}",
        "{{ folder }}{% set folder = folder ~ '/' ~ 1.5 %}{{ folder }}{{ [none, true], () }}",
        "{{ 0 or '' or 'x' }}{{ 0 and nope }}{{ not settings.facts }}{{ 'a' not in 'abc' }}",
        "{{ settings.facts }}{{ settings.day.year }}{{ settings.menu|first is mapping }}",
        "{% if false %}\n{% elif nope.x %}{% endif %}",
        "a\n{{ nope ~ '' ~\nstop('first') }}",
        "{{ settings.inner.absent is defined }}",
        "\n{{ folder|list }}",
        "{{ folder.x.y }}",
        "{{ link(\n'a') }}{{ folder() }}",
        "{% if false %}{{ 1|nope }}{% endif %}ok",
    ];
    for source in sources {
        let all = templates(&[("a", source)], None);
        let on_engine = all.trace("a", &new_run(), Detail::Coverage).0;
        assert_eq!(all.render("a", &new_run()), on_engine, "{source}");
    }
}
