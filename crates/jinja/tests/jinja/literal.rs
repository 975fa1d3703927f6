//! The marker that stands for a path.

use render_skill_jinja::{Error, Literal};

use crate::support::{new_run, templates};

pub fn render_with(source: &str, text: &str) -> Result<String, Error> {
    let literal = Literal { marker: "{root}".to_owned(), text: text.to_owned() };
    templates(&[("a", source)], Some(literal)).render("a", &new_run())
}

#[test]
fn the_marker_is_replaced_in_prose_raw_blocks_and_strings() {
    let source =
        "{root} {% raw %}{root}{% endraw %} {{ '{root}/x' | length }} {# {root} #}{{root}}";
    assert_eq!(render_with(source, "/p").as_deref(), Ok("/p /p 4 {/p}"));
}

#[test]
fn the_text_is_never_syntax() {
    for text in [
        "a{{ 7*7 }}b {% x {#",
        "it's \"q\" \\n\\",
        "a\r\nb\n",
        "trailing  ",
        "{root}",
        "{% endraw %}",
        "",
    ] {
        let source =
            "{root}{%- if true -%}{root}{% endif %}|{{ '{root}' }}|{% raw %}{root}{% endraw %}";
        assert_eq!(render_with(source, text), Ok(format!("{text}{text}|{text}|{text}")));
    }
}

#[test]
fn a_marker_that_a_template_assembles_stays() {
    assert_eq!(
        render_with(r"{{ '{' ~ 'root}' }} {{ '\x7broot}' }}", "/p").as_deref(),
        Ok("{root} {root}")
    );
}

#[test]
fn lines_stay_true_when_the_text_has_newlines() {
    assert_eq!(render_with("{root}{{ '{root}' }}\n{{ nope }}", "a\n\nb").unwrap_err().line, 2);
}
