//! The language, by example. Every expected text is what Jinja2 3.1.6 gives.

use crate::support::{assert_renders, render_first};

#[test]
fn whitespace_follows_jinja2() {
    assert_renders(&[
        ("a\r\nb\rc", "a\nb\nc"),
        ("- a\n  {% if true %}\n  b\n  {% endif +%}\nc", "- a\n  b\n\nc"),
        ("a{% raw %}\n{{ x }}\n  {% endraw %}\nb", "a\n{{ x }}\nb"),
        ("a{% raw %} {% endraw %}b", "a b"),
        ("a \x1c{#- c -#}\u{a0}b", "ab"),
        ("\u{a0}{% if true %}a{% endif %} {{+ 1 }}", "a 1"),
    ]);
}

#[test]
fn literals_are_read_as_python_reads_them() {
    assert_renders(&[
        ("{{ ['a\\/b', '\\a\\101\\x41\\U0001F600', 'x' 'y'] }}", "['a\\\\/b', '\\x07AA😀', 'xy']"),
        ("{{ 1_000, 0x1f, 1e3, +true, [[7]].0.0 }}", "(1000, 31, 1000.0, 1, 7)"),
        ("{{ '\\é' }}", "\\xe9"),
        ("{% if 1: %}{% print 2 is odd - 1 %}{% endif %}", "-1"),
    ]);
}

#[test]
fn values_print_as_in_python() {
    assert_renders(&[
        (
            "{{ 1e16 }} {{ 0.00001 }} {{ 0.5 ** 25 }} {{ -0.0 }} {{ 1e308 * 10 }}",
            "1e+16 1e-05 2.9802322387695312e-08 -0.0 inf",
        ),
        (
            "{{ [\"it's\", '\\u200b', none, (1,), {1: true}] }}",
            "[\"it's\", '\\u200b', None, (1,), {1: True}]",
        ),
        (
            "{{ range(1, 9, 2)[1:] }} {{ {'a': 1}.items() }}",
            "range(3, 9, 2) dict_items([('a', 1)])",
        ),
        ("<{{ 1 if false }}>", "<>"),
    ]);
}

#[test]
fn operators_follow_python() {
    assert_renders(&[
        (
            "{{ -7 // 2 }} {{ -7 % 2 }} {{ 7.5 % -2 }} {{ 2 ** -1 }} {{ true + 1 }}",
            "-4 1 -0.5 0.5 2",
        ),
        (
            "{{ 1 < 2 < 3 }} {{ 2 < 1 < 1 / 0 }} {{ [1] == (1,) }} {{ 1.0 in {1: 0} }}",
            "True False False True",
        ),
        ("{{ [] or () or 'x' }} {{ 'ab' * 2 }} {{ 'héllo'[-2::-1] }}", "x abab lléh"),
        ("{{ '<' + '<' | e }} {{ '<' ~ '<' | e }} {{ '<' | e | e }}", "&lt;&lt; <&lt; &lt;"),
    ]);
}

#[test]
fn formats_follow_python() {
    assert_renders(&[
        (
            "{{ '%-4s|%+05d|%.2e|%#x|%r|%%' % ('a', 7.9, 1234.5, 255, 'b') }}",
            "a   |+0007|1.23e+03|0xff|'b'|%",
        ),
        ("{{ '%(a)s' | format(a=[1]) }} {{ '%g %g' % (1e-5, 100000.0) }}", "[1] 1e-05 100000"),
        (
            "{{ '{:*^7}|{:08,}|{:.0%}|{:.3}|{!r:>{w}}'.format('a', 1234, 0.125, 100.0, 'b', w=4) }}",
            "***a***|0,001,234|12%|1e+02| 'b'",
        ),
    ]);
}

#[test]
fn text_filters_follow_jinja2() {
    assert_renders(&[
        ("{{ 'a\\n\\nb\\n' | indent(2) }}|{{ '\\na' | indent('> ', true) }}", "a\n\n  b\n|> \n> a"),
        (
            "{{ \"it's a-b\" | title }} {{ \"it's a-b\".title() }} {{ 'ǆß' | capitalize }}",
            "It's A-B It'S A-B ǅß",
        ),
        (
            "{{ 'one two three four' | truncate(12, leeway=0) }} [{{ 'ab' | center(5) }}]",
            "one two... [  ab ]",
        ),
        (
            "{{ 'a well-known extraordinarily long-ish word' | wordwrap(9, wrapstring='|') }}",
            "a well-|known ext|raordinar|ily long-|ish word",
        ),
        (
            "{{ 'x\\x1f' | trim }} {{ 'a_b, c' | wordcount }} {{ 'ab' | replace('', '-', 2) }}",
            "x 2 -a-b",
        ),
    ]);
}

#[test]
fn markup_filters_follow_jinja2() {
    assert_renders(&[
        (
            "{{ {'b': [1.0, none], 'a': 'é<'} | tojson }} {{ [[], 1] | tojson(1) }}",
            "{\"a\": \"\\u00e9\\u003c\", \"b\": [1.0, null]} [\n [],\n 1\n]",
        ),
        (
            "{{ '<b>R&D</b>  &amp; <!-- x -->&#65;' | striptags }} {{ {'q': 'a b/'} | urlencode }}",
            "R&D & A q=a+b%2F",
        ),
        (
            "{{ '(see www.a.io/x_(y)), me@b.org.' | urlize }}",
            "(see <a href=\"https://www.a.io/x_(y)\" rel=\"noopener\">www.a.io/x_(y)</a>), <a href=\"mailto:me@b.org\">me@b.org</a>.",
        ),
        ("{{ {'a': '<', 'b': none} | xmlattr }}", " a=\"&lt;\""),
        (
            "{{ {'z': 'word ' * 16, 'a': 1} | pprint }}",
            "{'a': 1,\n 'z': 'word word word word word word word word word word word word word word '\n      'word word '}",
        ),
    ]);
}

#[test]
fn number_filters_follow_jinja2() {
    assert_renders(&[
        (
            "{{ 2.5 | round }} {{ 2.675 | round(2) }} {{ 25 | round(-1) }} {{ 3 | round(0, 'ceil') }}",
            "2.0 2.67 20 3.0",
        ),
        (
            "{{ ' 1_0 ' | int }} {{ '3.9' | int }} {{ 'x' | int(7) }} {{ '0x1f' | int(base=16) }}",
            "10 3 7 31",
        ),
        ("{{ '-inf' | float }} {{ 'nan' | float }} {{ 'inf' | int }}", "-inf nan 0"),
        (
            "{{ 'x' | float }} {{ 1500 | filesizeformat }} {{ 2048 | filesizeformat(true) }}",
            "0.0 1.5 kB 2.0 KiB",
        ),
    ]);
}

#[test]
fn list_filters_follow_jinja2() {
    assert_renders(&[
        (
            "{{ ['b', 'A', 'a'] | sort(true) }} {{ ['b', 'A', 'a'] | unique | list }} {{ ['b', 'C'] | max }}",
            "['b', 'A', 'a'] ['b', 'A'] C",
        ),
        (
            "{{ [('B', 1), ('a', 2), ('b', 3)] | groupby(0) }} {{ {'b': 1, 'a': 2} | dictsort }}",
            "[('a', [('a', 2)]), ('B', [('B', 1), ('b', 3)])] [('a', 2), ('b', 1)]",
        ),
        (
            "{{ range(5) | batch(2, '-') | list }} {{ range(5) | slice(2, '-') | list }}",
            "[[0, 1], [2, 3], [4, '-']] [[0, 1, 2], [3, 4, '-']]",
        ),
    ]);
}

#[test]
fn filter_results_are_lazy_true_and_used_up() {
    assert_renders(&[
        (
            "{{ 'yes' if [] | select }} {{ [{'a': 1}, {}] | selectattr('a') | first }}",
            "yes {'a': 1}",
        ),
        (
            "{% set g = [1, 2, 3] | map('string') %}{{ g | first }} {{ g | list }} {{ g | list }}",
            "1 ['2', '3'] []",
        ),
    ]);
}

#[test]
fn methods_follow_python() {
    assert_renders(&[
        (
            "{{ ' a b  c '.rsplit(none, 1) }} {{ 'a\\fb'.splitlines() }} {{ 'a=b=c'.rpartition('=') }}",
            "[' a b', 'c'] ['a', 'b'] ('a=b', '=', 'c')",
        ),
        (
            "{{ 'éab'.find('b', 1) }} {{ '-7'.zfill(4) }} {{ '½'.isdigit() }} {{ 'ab'.endswith(('x', 'b')) }}",
            "2 -007 False True",
        ),
        (
            "{% set xs = [3] %}{% set _ = xs.extend([1, 2]) %}{% set _ = xs.sort() %}{{ xs.pop(0) }} {{ xs }}",
            "1 [2, 3]",
        ),
        (
            "{% set d = {'a': 1} %}{% set _ = d.update(b=2) %}{{ d.setdefault('a', 9) }} {{ d }}",
            "1 {'a': 1, 'b': 2}",
        ),
    ]);
}

#[test]
fn scopes_follow_jinja2() {
    assert_renders(&[
        ("{% set a = 1 %}{% with a = 2, b = a %}{{ b }}{% endwith %}", "1"),
        ("{% set n = 0 %}{% for _ in 'ab' %}{% set n = n + 1 %}{{ n }}{% endfor %}{{ n }}", "110"),
        ("{% set a = 1 %}{% filter upper %}{% set a = 2 %}{% endfilter %}{{ a }}", "1"),
        (
            "{% macro m() %}{% set a = a[1:] %}{{ a }}{% endmacro %}{% set a = 'xy' %}{{ m() }}{{ a }}",
            "yxy",
        ),
        ("{% for a in [1] %}{% block b %}{{ a is defined }}{% endblock %}{% endfor %}", "False"),
    ]);
}

#[test]
fn a_loop_tests_each_item_when_it_gets_there() {
    assert_renders(&[
        (
            "{% set ns = namespace(on=true) %}{% for x in 'abc' if ns.on %}{{ x }}{% set ns.on = x < 'b' %}{% endfor %}",
            "ab",
        ),
        (
            "{% for x in range(5) if x is odd %}{{ loop.revindex }}{{ loop.nextitem | d('$') }}{% endfor %}",
            "231$",
        ),
        (
            "{% for x in [[0, 1], 0] if x recursive %}{{ loop(x) if x is sequence else loop.depth }}{% endfor %}",
            "2",
        ),
    ]);
}

#[test]
fn macros_take_arguments_as_in_jinja2() {
    assert_renders(&[
        (
            "{% macro m(a, b=a) %}{{ b }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }} {{ m(*[1, 2, 3], c=4) }}",
            "1(){} 2(3,){'c': 4}",
        ),
        (
            "{% macro m() %}[{{ caller(1) }}]{% endmacro %}{% call(a, b=2) m() %}{{ a }}{{ b }}{% endcall %}",
            "[12]",
        ),
        ("{% if false %}{{ 1 | no_such_filter }}{% endif %}forgiven", "forgiven"),
    ]);
}

#[test]
fn an_include_sees_variables_but_cannot_change_them() {
    let sources = [
        ("a", "{% set x = 0 %}{% for y in [1] %}{% include 'b' %}{% endfor %}{{ x }}"),
        ("b", "{{ x }}{{ y }}{{ loop is defined }}{% set x = 2 %}"),
    ];
    assert_eq!(render_first(&sources).as_deref(), Ok("01False0"));
}

#[test]
fn a_parameter_left_out_hides_the_outer_name_from_an_include() {
    let sources = [
        ("a", "{% set x = 0 %}{% macro m(x) %}{% include 'b' %}{% endmacro %}{{ m() }}"),
        ("b", "{{ x is defined }}"),
    ];
    assert_eq!(render_first(&sources).as_deref(), Ok("False"));
}

#[test]
fn an_import_shows_public_names_only() {
    let sources = [
        ("a", "{% import 'b' as b %}{{ b.x }}{{ b._y is defined }}{{ b }}"),
        ("b", "{% set x, _y = 1, 2 %}text"),
    ];
    assert_eq!(render_first(&sources).as_deref(), Ok("1Falsetext"));
}

#[test]
fn a_child_fills_the_blocks_of_its_parent() {
    let sources = [
        (
            "a",
            "{% extends 'b' %}{{ dropped }}{% set x = 1 %}{% block t %}{{ super() }}{{ x }}{% endblock %}",
        ),
        ("b", "[{% block t %}base{% endblock %}|{{ self.t() }}]"),
    ];
    assert_eq!(render_first(&sources).as_deref(), Ok("[base1|base1]"));
}

#[test]
fn names_may_be_spelled_like_keywords() {
    assert_renders(&[
        ("{% set d = {'in': 10, 'not': 1} %}{{ d.in + 7 // 2 }} {{ d.not + 7 // 2 }}", "13 4"),
        ("{% set d = {'is': 1} %}{{ d.is and -2 }} {{ d.is if d.is is odd }}", "-2 1"),
        ("{% set or = 10 %}{{ or + 7 // 2 }} {{ or or +1 }}", "13 10"),
        (
            "{% for k in dict(a=1, in=2, if=3, not=4, true=5) %}{{ k }} {% endfor %}",
            "a in if not true ",
        ),
        ("{% set recursive = 2 %}{% for n in 1, recursive %}{{ n }}{% endfor %}", "12"),
    ]);
}
