//! `outline` and `pieces`.

use render_skill_jinja::{ErrorKind, Outline, PieceKind, Read, outline, pieces};

fn of(source: &str) -> Outline {
    outline("a.md", source).unwrap()
}

fn dotted(reads: &[Read]) -> Vec<String> {
    reads.iter().map(|read| format!("{}:{}", read.path.join("."), read.line)).collect()
}

fn comparisons(source: &str) -> Vec<String> {
    let found = of(source).comparisons;
    found.iter().map(|it| format!("{}={}", it.path.join("."), it.literals.join("|"))).collect()
}

#[test]
fn reads_are_the_longest_constant_paths_of_free_names() {
    let source =
        "{{ w.a['b'].upper() }}\n{% if false %}{{ w.list[0].id }}{% endif %}\n{{ range(\nn) }}";
    assert_eq!(dotted(&of(source).reads), ["w.a.b:1", "w.list:2", "n:4"]);
}

#[test]
fn names_of_the_template_are_not_reads() {
    let source = "{% import 'b.md' as lib %}{% macro m(p) %}{{ p }}{{ later }}{{ caller() }}{% endmacro %}\
        {% set later = 1 %}{% for x in [] %}{{ x.y }}{{ loop.index }}{% endfor %}{{ lib.f() }}{{ x }}";
    assert_eq!(dotted(&of(source).reads), ["x:1"]);
}

#[test]
fn reads_go_through_aliases() {
    let source =
        "{% set s = w %}\n{{ s.route }}{% with t = s.table %}\n{{ t.key }}{{ t }}{% endwith %}";
    assert_eq!(dotted(&of(source).reads), ["w:1", "w.route:2", "w.table:2", "w.table.key:3"]);
}

#[test]
fn comparisons_take_every_spelling() {
    let source = "{{ w.a == 'x' }}{{ 'y' != w['b'] }}{{ w.c not in ('p', 'q') }}{{ w.d in {'k': 'v'} }}\
        {{ w.e is eq 'z' }}{% set all = ['m', 'n'] %}{{ w.f is in all }}{{ w.g == 1 }}{{ w.h < 'x' }}";
    assert_eq!(comparisons(source), ["w.a=x", "w.b=y", "w.c=p|q", "w.d=k", "w.e=z", "w.f=m|n"]);
}

#[test]
fn an_alias_stands_for_each_value_of_its_branches() {
    let source = "{% set r = w.old %}{% set r = w.a %}\
        {% if c %}{% set r = w.b %}{% else %}{% set r = 'x' %}{% endif %}{{ r == 'quick' }}";
    assert_eq!(comparisons(source), ["w.a=quick", "w.b=quick"]);
}

#[test]
fn comparisons_go_through_macro_parameters() {
    let source = "{% macro is(value, name) %}{{ value == name }}{% endmacro %}\
        {{ is(w.route, 'full') }}{{ is(name='quick', value=w.route) }}";
    assert_eq!(comparisons(source), ["w.route=full|quick"]);
}

#[test]
fn conditions_are_paths_whose_truth_decides() {
    let source = "{% set lax = not w.a %}{% if lax and w.b or w.no == 'x' %}{% elif w.c is true %}{% endif %}\
        {{ 1 if w.d == false }}{% for x in w.xs if w.e %}{% endfor %}{{ w.shown }}";
    assert_eq!(dotted(&of(source).conditions), ["w.a:1", "w.b:1", "w.c:1", "w.d:1", "w.e:1"]);
}

#[test]
fn calls_know_their_argument_and_the_conditions_above() {
    let source = "{% set r = w.route %}{% if r == 'a' %}{% elif w.strict %}{% else %}\n\
        {{ halt('no ' ~ r) }}{% endif %}\n{{ link(path='b.md') }}";
    let calls = of(source).calls;
    let summary: Vec<_> =
        calls.iter().map(|call| (&*call.function, call.argument.as_deref(), call.line)).collect();
    assert_eq!(summary, [("halt", None, 2), ("link", Some("b.md"), 3)]);
    assert_eq!(calls[0].under, [["w", "route"], ["w", "strict"]]);
    assert!(calls[1].under.is_empty());
}

#[test]
fn a_call_owns_its_innermost_condition_and_an_else_its_whole_chain() {
    let own = |source: &str| -> Vec<String> {
        of(source).calls.iter().map(|call| call.own.concat().join(" ")).collect()
    };
    let tags = "{% if outer %}{% if a %}{{ f() }}{% elif b or c %}{{ f() }}{% else %}{{ f() }}\
        {% endif %}{% if true %}{{ f() }}{% endif %}{% endif %}{{ f() }}";
    assert_eq!(own(tags), ["a", "b c", "a b c", "outer", ""]);
    assert_eq!(own("{{ f() if a else f() if b else f() }}{{ c or f() }}"), ["a", "b", "a b", "c"]);
}

#[test]
fn includes_are_the_constant_targets() {
    let source =
        "{% include ['a', 'b'] %}{% include name %}\r\n{% from 'c' import m %}\r{% extends 'd' %}";
    let expected = [("a", 1), ("b", 1), ("c", 2), ("d", 3)].map(|(name, line)| (name.into(), line));
    assert_eq!(of(source).includes, expected);
}

#[test]
fn an_outline_fails_as_a_render_would() {
    let error = outline("a.md", "\n{{ x | slugify }}").unwrap_err();
    assert_eq!((error.kind, error.line), (ErrorKind::Syntax, 2));
}

#[test]
fn aliases_that_double_reach_a_limit() {
    let source = format!("{{% set a = ['x'] %}}{}", "{% set a = a or a %}".repeat(100));
    assert_eq!(outline("a.md", &source).unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn pieces_cover_the_text() {
    use PieceKind::{Comment, Expression, Raw, Statement, Text};
    let source = "a{{ '}}' }}{# c #}{% raw %}{{ r }}{% endraw %}b{{ open {% if %}";
    let found: Vec<_> = pieces(source).into_iter().map(|it| (it.kind, &source[it.range])).collect();
    let expected = [
        (Text, "a"),
        (Expression, "{{ '}}' }}"),
        (Comment, "{# c #}"),
        (Statement, "{% raw %}"),
        (Raw, "{{ r }}"),
        (Statement, "{% endraw %}"),
        (Text, "b{{ open {% if %}"),
    ];
    assert_eq!(found, expected);
}
