//! Writing what the code prints: strings, and the numbers of prose.

use minijinja::Value;

use crate::error::Result;
use crate::library::Library;
use crate::lower::PROSE_PER_TEMPLATE;
use crate::{limits, trace};

pub(super) fn write(
    library: &Library,
    out: &mut minijinja::Output<'_>,
    printed: &Value,
) -> Result<()> {
    if let Some(text) = printed.as_str() {
        let is_output = write_text(out, text)?;
        if library.is_traced {
            trace::origins(|tracker| tracker.wrote_string(text, is_output));
        }
        return Ok(());
    }
    let number = u64::try_from(printed.clone())?;
    let (index, number) = (number / PROSE_PER_TEMPLATE, number % PROSE_PER_TEMPLATE);
    write_prose(library, out, index as usize, number as usize)
}

fn write_prose(
    library: &Library,
    out: &mut minijinja::Output<'_>,
    index: usize,
    number: usize,
) -> Result<()> {
    let Some(program) = library.compiled(index) else { return Ok(()) };
    let prose = &program.prose[number];
    let source = &library.source(index)[prose.range.clone()];
    let mut is_output = false;
    for part in library.parts(source) {
        is_output = write_text(out, part)?;
    }
    if library.is_traced {
        trace::reach(index, number);
        trace::origins(|tracker| {
            for (text, line) in source.split_inclusive('\n').zip(prose.line..) {
                let text: String = library.parts(text).collect();
                tracker.wrote_prose(&text, (index, line), is_output);
            }
        });
    }
    Ok(())
}

/// Tells whether the text reached the output. If not, it has been
/// captured by a macro or a `set`, and counts as work.
fn write_text(out: &mut minijinja::Output<'_>, text: &str) -> Result<bool> {
    let before = limits::output_left();
    out.write_str(text)?;
    limits::charge_output(0)?;
    let captured = text.len() - (before - limits::output_left());
    // The engine copies a capture once more when it ends.
    limits::charge_bytes(16 + 2 * captured)?;
    Ok(captured == 0)
}
