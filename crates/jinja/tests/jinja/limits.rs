//! Runaway templates stop with the limit's name, and large honest ones render.

use render_skill_jinja::{ErrorKind, Literal};

use crate::support::{failure, new_run, on_main_stack, render, render_first, templates};

const MIB: usize = 1 << 20;

/// Each source, put on line 2, must stop there at the limit that `words` name.
#[track_caller]
fn assert_stops<S: AsRef<str>>(words: &str, sources: &[S]) {
    for source in sources.iter().map(S::as_ref) {
        let error = failure(&format!("\n{source}"));
        assert_eq!((error.kind, error.line), (ErrorKind::Limit, 2), "{source:.200}: {error}");
        assert!(error.message.contains(words), "{source:.200}: {error}");
    }
}

/// Sets `ns.x` to `step` so many times, and then prints `end`.
fn grown(start: &str, step: &str, times: usize, end: &str) -> String {
    format!(
        "{{% set ns = namespace(x={start}) %}}{{% for _ in range({times}) %}}\
         {{% set ns.x = {step} %}}{{% endfor %}}{{{{ {end} }}}}"
    )
}

/// Uses most of the budget cheaply, so that a debug build soon gets to the end of it.
const HEAD_START: &str = "{% for _ in range(7) %}{% set _ = 'x' * 18000000 %}{% endfor %}";

fn assert_runs_out_of_work(sources: &[&str]) {
    let late: Vec<String> = sources.iter().map(|source| format!("{HEAD_START}{source}")).collect();
    assert_stops("template work", &late);
}

#[test]
fn loops_and_recursion_run_out_of_work() {
    assert_runs_out_of_work(&[
        "{% for i in range(10**12) %}{% endfor %}",
        "{% for i in range(10**12) if false %}{% endfor %}",
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{% set xs = [1] %}{% for x in xs %}{{ xs.append(1) or '' }}{% endfor %}",
        "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(50) }}",
        "{% set x %}{% for i in range(10**9) %}captured text{% endfor %}{% endset %}",
    ]);
}

#[test]
fn filters_and_operators_run_out_of_work() {
    assert_runs_out_of_work(&[
        "{{ range(10**12) | list }}",
        "{{ range(10**12) | sum }}",
        "{{ range(10**12) | reject('number') | first }}",
        "{{ 'a' in range(10**12) }}",
        "{{ [0] * 10**12 }}",
        "{{ ([[0]] * 9999) | sum(start=[]) }}",
        "{{ [1] | batch(10**12, 0) | list }}",
        "{{ [1] | slice(10**12) | list }}",
        "{{ ('a' * 99999).replace('', 'b' * 99999) }}",
        "{{ ('a' * 99999).strip('b' * 99999 ~ 'a') }}",
        "{{ ('<!---->' * 99999) | striptags }}",
        "{{ ('a ' ~ '\u{a0}' * 99999 ~ 'a') | wordwrap(1) }}",
        "{{ ([0] * 9999) | join('x' * 99999) }}",
    ]);
}

#[test]
fn values_shared_exponentially_run_out_of_work() {
    let uses = ["ns.x", "ns.x | tojson", "ns.x | pprint", "{ns.x: 1}"];
    let mut sources = uses.map(|end| grown("1", "(ns.x, ns.x)", 60, end)).to_vec();
    sources.push(grown("[1, 1]", "[[ns.x[0]] * 2, [ns.x[1]] * 2]", 60, "ns.x[0] == ns.x[1]"));
    assert_runs_out_of_work(&sources.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn the_budget_is_shared_by_a_pass_and_fresh_for_the_next() {
    let shared = templates(&[("a", HEAD_START)], None);
    let run = new_run();
    assert_eq!(shared.render("a", &run).as_deref(), Ok(""));
    assert_eq!(shared.render("a", &run).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!(shared.render("a", &new_run()).as_deref(), Ok(""));
}

#[test]
fn huge_widths_and_counts_are_refused_before_memory_is_taken() {
    assert_stops(
        "32 MiB",
        &[
            "{{ 'x' * 10**9 }}",
            "{{ '{:9999999999}'.format('a') }}",
            "{{ '{:99999999999999999999999}'.format(1) }}",
            "{{ '%9999999999s' % 'a' }}",
            "{{ '%.9999999999d' % 1 }}",
            "{{ '%*s' % (10**30, 'a') }}",
            "{{ 'a' | center(10**12) }}",
            "{{ 'a' | indent(10**12) }}",
            "{{ 'a'.zfill(10**12) }}",
            "{{ '\t'.expandtabs(10**12) }}",
            "{{ [1] | tojson(10**12) }}",
            &grown("'x'", "ns.x + ns.x", 99, "1"),
        ],
    );
    assert_stops("decimals", &["{{ '%.99999f' % 1 }}", "{{ '{:.99999e}'.format(1) }}"]);
}

#[test]
fn values_cannot_nest_without_end() {
    on_main_stack(|| {
        let steps = ["[ns.x]", "{'k': ns.x}", "ns.x | select", "namespace(x=ns.x)", "cycler(ns.x)"];
        assert_stops("100 levels", &steps.map(|step| grown("[]", step, 9999, "1")));
        let cycle = "{% set a, b = [], [] %}{{ a.append(a) or b.append(b) or '' }}";
        assert_stops(
            "100 levels",
            &["{{ a }}", "{{ a == b }}", "{{ a | tojson }}"].map(|end| [cycle, end].concat()),
        );
    });
}

#[test]
fn long_chains_made_by_changing_values_are_freed() {
    let source = "{% set ns = namespace(last=none) %}{% for _ in range(30000) %}{% set link = [] %}\
        {% set _ = link.append(ns.last) %}{% set ns.last = link %}{% endfor %}done";
    assert_eq!(render(source).as_deref(), Ok("done"));
}

#[test]
fn templates_cannot_nest_without_end() {
    on_main_stack(|| {
        let around =
            |opener: &str, closer: &str| [opener.repeat(9999), closer.repeat(9999)].join("1");
        assert_stops(
            "nesting",
            &[
                "{% include 'main.md' %}",
                "{% import 'main.md' as m %}",
                "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
                "{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}",
                "{% block b %}{{ self.b() }}{% endblock %}",
                &around("{% if 1 %}", "{% endif %}"),
                &around("{% for x in [1] %}", "{% endfor %}"),
                &format!("{{{{ {} }}}}", around("(", ")")),
                &format!("{{{{ 1{} }}}}", " if 1".repeat(390)),
                &format!("{{% set {} = 1 %}}", around("(", ")")),
            ],
        );
        assert!(failure("{% extends 'main.md' %}").message.contains("already being extended"));
    });
}

const CHAIN_LINKS: [&str; 9] =
    ["+1", "~1", " or 1", "|abs", "<2", "[0]", "()", ".a", " if 0 else 1"];

#[test]
fn long_chains_are_refused_before_they_are_parsed() {
    assert_stops(
        "400 chained",
        &CHAIN_LINKS.map(|link| format!("{{{{ 1{} }}}}", link.repeat(20_000))),
    );
    assert_stops(
        "400 chained",
        &["-", "+", "not "].map(|sign| format!("{{{{ {}1 }}}}", sign.repeat(20_000))),
    );
    assert_stops(
        "500 branches",
        &[format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(5000))],
    );
}

#[test]
fn the_deepest_template_allowed_fits_the_stack() {
    on_main_stack(|| {
        let mut chains = CHAIN_LINKS.map(|link| format!("1{}", link.repeat(199))).to_vec();
        chains
            .extend(["()", ".a", "|abs", "*1", "~1"].map(|link| format!("1{}", link.repeat(399))));
        chains.extend(["-", "+", "not "].map(|sign| sign.repeat(199) + "1"));
        let before =
            format!("{}{{% if 0 %}}{}", "{% with %}".repeat(60), "{% elif 0 %}".repeat(500));
        let after = format!("{{% endif %}}ok{}", "{% endwith %}".repeat(60));
        // It is compiled when the stack is already deep.
        let main = "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{% else %}{% include 'b' %}{% endif %}\
                    {% endmacro %}{{ m(65) }}";
        for chain in chains {
            let deepest = format!("{before}{{{{ {chain} }}}}{after}");
            let rendered = render_first(&[("a", main), ("b", &deepest)]);
            assert_eq!(rendered.as_deref(), Ok("ok"), "{chain:.20}");
            assert!(render_skill_jinja::outline("b", &deepest).is_ok());
        }
    });
}

#[test]
fn huge_numbers_of_tags_are_refused() {
    let list = format!("{{{{ [{}] }}}}", "1,".repeat(MIB));
    let blocks: String =
        (0..20_000).map(|n| format!("{{% block b{n} %}}{{% endblock %}}")).collect();
    assert_stops("500000 words", &["{{1}}".repeat(MIB), "a{##}".repeat(MIB), list, blocks]);
}

#[test]
fn tags_count_across_the_templates_of_a_pass() {
    let half = "a{##}".repeat(260_000);
    let shared = templates(&[("a", &half), ("b", &half)], None);
    let run = new_run();
    assert!(shared.render("a", &run).is_ok() && shared.render("a", &run).is_ok());
    assert_eq!(shared.render("b", &run).unwrap_err().kind, ErrorKind::Limit);
    assert!(shared.render("b", &new_run()).is_ok());
}

#[test]
fn includes_cannot_multiply_the_variables_in_scope() {
    let names: String = (0..1000).map(|n| format!("{{% set v{n} = 1 %}}")).collect();
    let includes = "{% include 'x' %}".repeat(1000);
    assert_stops("500000 words", &[format!("{{% with %}}{names}{includes}{{% endwith %}}")]);
}

#[test]
fn a_name_cannot_be_long() {
    assert_stops("256 bytes", &[format!("{{{{ {} }}}}", "a".repeat(257))]);
}

#[test]
fn calls_cost_more_among_many_blocks() {
    let blocks: String = (0..1000).map(|n| format!("{{% block b{n} %}}{{% endblock %}}")).collect();
    let calls = "{% macro m() %}{% endmacro %}{% for _ in range(2000) %}{{ m() }}{% endfor %}";
    assert_eq!(render(calls).as_deref(), Ok(""));
    assert_stops("template work", &[blocks + calls]);
}

#[test]
fn a_pass_may_write_128_mib_and_no_more() {
    let plain = "x".repeat(16 * MIB);
    let shared = templates(
        &[("plain", &plain), ("tagged", "{% include 'plain' %}"), ("one", "{##}\n{{ 1 }}")],
        None,
    );
    let run = new_run();
    for name in ["plain", "tagged"].repeat(4) {
        assert_eq!(shared.render(name, &run).unwrap().len(), 16 * MIB);
    }
    for (name, line) in [("one", 2), ("plain", 1)] {
        let error = shared.render(name, &run).unwrap_err();
        assert!(error.line == line && error.message.contains("128 MiB"), "{error}");
    }
}

#[test]
fn markers_cannot_multiply_a_long_text() {
    for source in ["@".repeat(9999), format!("{{{{ '{}' }}}}", "@".repeat(9999))] {
        let literal = Literal { marker: "@".to_owned(), text: "x".repeat(MIB) };
        let error =
            templates(&[("a", &source)], Some(literal)).render("a", &new_run()).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Limit);
    }
}

#[test]
fn eight_megabytes_of_ordinary_template_render() {
    let prose = "Some prose, as a skill has it.\n".repeat(40);
    let section =
        format!("{{% if settings.route == 'full' %}}\n{prose}{{{{ link('a') }}}}\n{{% endif %}}\n");
    assert_eq!(render(&section.repeat(7000)), Ok(format!("{prose}/to/a\n").repeat(7000)));
}

#[test]
fn a_run_reports_its_work_whatever_was_compiled_before() {
    use crate::support::{new_run, templates};
    let looping = |turns| format!("{{% for n in range({turns}) %}}{{{{ n }}}}{{% endfor %}}");
    let (short, long, endless) = (looping(10), looping(1000), looping(1_000_000_000));
    let all = templates(&[("short", &short), ("long", &long), ("endless", &endless)], None);
    let spent = |name| {
        let run = new_run();
        let _ = all.render(name, &run);
        run.work_spent()
    };
    assert_eq!(new_run().work_spent(), 0);
    assert_eq!(spent("short"), spent("short"));
    assert!(spent("long") > 10 * spent("short"));
    assert!(spent("endless") >= render_skill_jinja::Run::WORK_LIMIT);
}
