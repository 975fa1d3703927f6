//! Seeded properties over arbitrary text.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use render_skill_jinja::{outline, pieces};

use crate::literal::render_with;

const FRAGMENTS: &str = "{{ }} {% %} {# #} {{- -}} {%+ -%} +%} { } ( ) [ ] ' \" \\ , : . | = == < + - * ** % ~ \
    raw endraw if elif else endif for in endfor recursive set endset with endwith macro endmacro call \
    endcall filter endfilter block endblock include import from as extends print is not and or x loop \
    self super caller settings range namespace 0 1 1.5 1e 0x 'a' 'main.md' {root} map join format é \n \r";

/// Mostly pieces of template syntax, so that the parser gets past the first word.
fn sources() -> impl Strategy<Value = String> {
    let fragment = prop::sample::select(FRAGMENTS.split(' ').collect::<Vec<_>>());
    let words = prop::collection::vec(fragment, 0..7);
    let piece = prop_oneof![
        words.clone().prop_map(|words| format!("{{{{ {} }}}}", words.join(" "))),
        words.clone().prop_map(|words| format!("{{% {} %}}", words.join(" "))),
        words.prop_map(|words| words.concat()),
        any::<String>(),
    ];
    prop::collection::vec(piece, 0..4).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_renders_or_fails_on_one_of_its_lines(source in sources()) {
        let lines = 1..=1 + source.matches(['\n', '\r']).count();
        for error in [render_with(&source, "/p").err(), outline("a", &source).err()].into_iter().flatten() {
            prop_assert!(lines.contains(&error.line), "{error}");
            prop_assert!(!error.message.is_empty() && !error.message.contains('\n'));
        }
    }

    #[test]
    fn pieces_cover_any_text(source in sources()) {
        let joined: String = pieces(&source).into_iter().map(|piece| &source[piece.range]).collect();
        prop_assert_eq!(joined, source);
    }

    #[test]
    fn any_literal_text_comes_out_as_it_is(text in sources()) {
        prop_assert_eq!(render_with("{root}{{- '{root}' }}", &text), Ok(text.repeat(2)));
    }
}
