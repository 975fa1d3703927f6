//! What templates can and cannot do with the host's tables, strings, lists and functions.

use std::sync::Arc;

use render_skill_jinja::{ErrorKind, Run, Templates};

use crate::support::{Settings, assert_renders, failure, render_first, templates};

fn log(sources: &[(&str, &str)]) -> Vec<String> {
    let host = Arc::new(Settings::default());
    templates(sources, None).render(sources[0].0, &Run::new(host.clone())).unwrap();
    host.log.lock().unwrap().clone()
}

#[test]
fn templates_and_runs_can_be_shared_between_threads() {
    let shared: Templates = templates(&[("a", "{{ settings.limit + 1 }}")], None);
    let run = crate::support::new_run();
    std::thread::scope(|scope| {
        let renders = [(); 4].map(|()| scope.spawn(|| shared.render("a", &run)));
        for render in renders {
            assert_eq!(render.join().unwrap().as_deref(), Ok("4"));
        }
    });
}

#[test]
fn names_are_looked_up_on_use_only() {
    let source = "{% macro unused() %}{{ folder }}{% endmacro %}{% if false %}{{ folder }}{% endif %}\
        {% set link = 1 %}{{ link }}{{ settings.route }}{{ settings['route'] }}";
    assert_eq!(log(&[("a", source)]), ["settings", "settings.route"]);
}

#[test]
fn an_unknown_key_halts_even_where_undefined_would_pass() {
    for expr in [
        "settings.nope | default(1)",
        "settings.nope is defined",
        "settings['nope'] is defined",
        "settings | attr('nope') is defined",
        "[settings] | selectattr('nope', 'defined') | list",
        "[settings] | map(attribute='nope', default=1) | list",
        "'{0.nope}'.format(settings)",
        "settings.nope()",
    ] {
        let error = failure(&format!("\n{{{{ {expr} }}}}"));
        assert_eq!(
            (error.kind, error.line, &*error.message),
            (ErrorKind::Refused, 2, "no key settings.nope")
        );
    }
}

#[test]
fn a_name_in_a_table_is_always_a_key() {
    assert_renders(&[("{{ settings.inner.items }} {{ 'yes' if settings }}", "full yes")]);
    assert_eq!(failure("{{ settings.items() }}").message, "no key settings.items");
}

#[test]
fn a_whole_table_is_refused_by_name() {
    for expr in [
        "T",
        "[T]",
        "'a' in T",
        "T | list",
        "T | upper",
        "T | length",
        "T | tojson",
        "T ~ ''",
        "T + 1",
        "T | int",
        "T[0]",
    ] {
        let error = failure(&format!("\n{{{{ {} }}}}", expr.replace('T', "settings.inner")));
        assert!(
            error.line == 2 && error.message.contains("`settings.inner` is a table"),
            "{expr}: {error}"
        );
    }
}

#[test]
fn a_host_string_refuses_to_be_looped_over() {
    for source in [
        "{% for c in settings.route %}{% endfor %}",
        "{% set alias = settings.route | default('') | string %}{% for c in alias %}{% endfor %}",
        "{% macro m(xs) %}{{ xs | join }}{% endmacro %}{{ m(settings.route) }}",
        "{{ ', '.join(settings.route) }}",
        "{{ settings.route | map('upper') | first }}",
        "{{ settings.route | sort }}",
        "{% set a, b, c, d = settings.route %}",
    ] {
        assert!(failure(source).message.starts_with("`settings.route` is a string"), "{source}");
    }
}

#[test]
fn a_host_string_is_otherwise_a_string() {
    assert_renders(&[
        ("{{ settings.route == 'full' }} {{ 'ul' in settings.route }}", "True True"),
        (
            "{{ settings.route | last }} {{ settings.route | reverse }} {{ settings.route[0] }}",
            "l lluf f",
        ),
        ("{{ settings.route | trim | join('.') }} {{ 'full' | first }}", "f.u.l.l f"),
    ]);
}

#[test]
fn a_host_list_has_its_own_printed_form_until_it_is_copied() {
    assert_renders(&[
        ("{{ settings.facts }}|{{ settings.facts | upper }}", "- one\n- two|- ONE\n- TWO"),
        ("{{ '%s' % settings.facts }}|{{ '' ~ settings.facts }}", "- one\n- two|- one\n- two"),
        ("{{ [settings.facts] }} {{ settings.facts[1:] }}", "[['one', 'two']] ['two']"),
        ("{{ settings.facts == ['one', 'two'] }}", "True"),
    ]);
}

#[test]
fn settings_cannot_be_changed_but_copies_can() {
    for change in
        ["settings.facts.append(1)", "settings.menu[0].pop('id')", "settings.menu[1].tags.clear()"]
    {
        assert_eq!(failure(&format!("{{{{ {change} }}}}")).kind, ErrorKind::Unsupported);
    }
    assert_renders(&[("{% set c = settings.facts.copy() %}{{ c.pop() }} {{ c }}", "two ['one']")]);
}

#[test]
fn a_field_of_a_record_hides_the_method_unless_it_is_called() {
    assert_renders(&[
        ("{{ settings.menu[0].items }}", "three"),
        ("{{ settings.menu[0].items() | first }}", "('id', 'b')"),
        ("{{ settings.menu[1] }}", "{'id': 'a', 'tags': ['x', 'y']}"),
    ]);
}

#[test]
fn dates_print_and_compare_within_their_sort() {
    assert_renders(&[
        (
            "{{ settings.day }} {{ settings.day.year }} {{ settings.eve < settings.day }}",
            "2026-03-01 2026 True",
        ),
        ("{{ settings.utc == settings.east }} {{ settings.day == '2026-03-01' }}", "True False"),
        ("{{ settings.utc.isoformat() }}", "2026-02-28T23:30:00+00:00"),
    ]);
    assert_eq!(failure("{{ settings.day < settings.utc }}").kind, ErrorKind::Other);
    assert_eq!(failure("{{ [settings.day] }}").kind, ErrorKind::Unsupported);
    assert_eq!(failure("{{ settings.day.weekday() }}").kind, ErrorKind::Unsupported);
}

#[test]
fn a_call_knows_the_template_and_the_line_that_hold_it() {
    let sources = [
        ("a", "{% from 'b' import m %}\n{{ m() }}{{ link(target=1) }}"),
        ("b", "\n\n{% macro m() %}{{ link('x') }}{% endmacro %}"),
    ];
    assert_eq!(render_first(&sources).as_deref(), Ok("/to/x/to/1"));
    assert_eq!(log(&sources), ["link", "link at b:3", "link at a:2"]);
}

#[test]
fn a_function_takes_one_argument_and_may_refuse() {
    for call in ["link()", "link(1, 2)", "link(path=1)"] {
        assert_eq!(failure(&format!("{{{{ {call} }}}}")).kind, ErrorKind::Other);
    }
    let error = failure("{{ stop('no\n' ~ settings.limit) | default(1) }}");
    assert_eq!((error.kind, &*error.message), (ErrorKind::Refused, "no 3"));
}

#[test]
fn an_import_sees_the_hosts_values_only_with_context() {
    let library = ("b", "{% macro m() %}{{ settings.limit }}{% endmacro %}");
    let with = render_first(&[("a", "{% import 'b' as b with context %}{{ b.m() }}"), library]);
    assert_eq!(with.as_deref(), Ok("3"));
    let without = render_first(&[("a", "{% import 'b' as b %}{{ b.m() }}"), library]).unwrap_err();
    assert_eq!((without.kind, &*without.template), (ErrorKind::Undefined, "b"));
    assert!(without.help.unwrap().contains("with context"));
}

#[test]
fn a_watched_text_is_counted_while_it_is_only_printed() {
    let copies = |source| {
        let run = crate::support::new_run().watching("/to/");
        crate::support::templates(&[("a", source)], None).render("a", &run).unwrap();
        run.watched_copies()
    };
    assert_eq!(copies("/to/ {{ link('a') }}{% set b = link('b') %}{{ b or 1 }}{{ b }}"), Some(3));
    assert_eq!(copies("{{ settings.route in ('a', 'b') }}{{ settings.facts }}"), Some(0));
    for source in [
        "{{ link('a')|length }}",
        "{{ link('a') == 'x' }}",
        "{{ [link('a')] }}",
        "{% set upper = link('a').upper %}{{ upper() }}",
        "{{ link(link('a')) }}",
        "{{ '/to/' }}",
        "{{ '/t' ~ 'o/' }}",
        "{{ settings.facts|first }}",
        "{% for n in [1] %}{% endfor %}",
    ] {
        assert_eq!(copies(source), None, "{source}");
    }
}
