//! What one pass may spend, and the meter that counts it.
//!
//! Work is counted in units of about one byte of memory or two nanoseconds, whichever is more, so
//! one budget bounds both. MiniJinja's fuel cannot serve: it is per render and blind to our helpers.
//! The meter is thread-local because every operation on a value pays, down to iterators that
//! MiniJinja drives without its state.

use std::cell::Cell;

use crate::error::{ErrorKind, Fault, Result};

const MIB: usize = 1 << 20;

/// Units of work in a pass.
pub(crate) const WORK: usize = 128 * MIB;
/// Units for one operation, or for one item put in a list.
const STEP: usize = 32;
/// Bytes of output in a pass.
pub(crate) const OUTPUT: usize = 128 * MIB;
/// Bytes in one string that a template builds.
pub(crate) const TEXT: usize = 32 * MIB;
/// Words, symbols, tags and stretches of prose in all the templates of a pass. What takes more
/// than its share to compile counts for more.
pub(crate) const TOKENS: usize = 500_000;
/// Bytes in a name, which is compared at each use.
pub(crate) const NAME: usize = 256;
/// Operators in one chain, which the parser and the compiler follow by recursion.
pub(crate) const CHAIN: usize = 400;
/// `elif` branches open at once, for the same reason.
pub(crate) const BRANCHES: usize = 500;
/// Tags inside each other, and brackets inside each other.
pub(crate) const NESTING: usize = 64;
/// Levels of lists, dicts and filters inside each other.
pub(crate) const VALUE_DEPTH: usize = 100;

/// What is left to spend.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Allowance {
    pub work: usize,
    /// One more than may be written, so that 0 means too much has been.
    pub output: usize,
}

impl Allowance {
    pub const FULL: Self = Self { work: WORK, output: OUTPUT + 1 };
}

thread_local! {
    static WORK_LEFT: Cell<usize> = const { Cell::new(0) };
    static OUTPUT_LEFT: Cell<usize> = const { Cell::new(0) };
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Sets the meter, and returns what it showed before.
pub(crate) fn exchange(new: Allowance) -> Allowance {
    Allowance { work: WORK_LEFT.replace(new.work), output: OUTPUT_LEFT.replace(new.output) }
}

pub(crate) fn exceeded(message: impl Into<String>, help: &str) -> Fault {
    Fault::new(ErrorKind::Limit, message).help(help)
}

/// Pays for bytes about to be written or read one by one.
pub(crate) fn charge_bytes(count: usize) -> Result<()> {
    Ok(charge_work(count)?)
}

/// Pays for compiling a template.
pub(crate) fn charge_tokens(count: usize) -> Result<(), Fault> {
    charge_work(count * 4 * STEP)
}

fn charge_work(count: usize) -> Result<(), Fault> {
    let left = WORK_LEFT.get().checked_sub(count);
    WORK_LEFT.set(left.unwrap_or(0));
    left.map(drop).ok_or_else(|| {
        let help =
            "look for a loop or a recursion that runs far too long, or a value that keeps growing";
        exceeded("the limit on template work is reached", help)
    })
}

/// Pays for one comparison, count or search, over so many bytes.
pub(crate) fn charge_scan(count: usize) -> Result<()> {
    charge_bytes(count / 8 + 8)
}

/// Pays for bytes that each need Unicode tables or a small parser.
pub(crate) fn charge_parse(count: usize) -> Result<()> {
    charge_bytes(count.saturating_mul(8))
}

/// Pays for operations or items.
pub(crate) fn charge_steps(count: usize) -> Result<()> {
    charge_bytes(count.saturating_mul(STEP))
}

/// Pays for a string that is about to be built.
pub(crate) fn charge_text(length: usize) -> Result<()> {
    check_text(length)?;
    charge_bytes(length)
}

pub(crate) fn check_text(length: usize) -> Result<()> {
    if length <= TEXT {
        return Ok(());
    }
    let message = format!("a string would pass the limit of {} MiB", TEXT / MIB);
    Err(exceeded(message, "look for a huge width or count, or a string that keeps growing").into())
}

pub(crate) fn output_left() -> usize {
    OUTPUT_LEFT.get()
}

/// Pays for bytes that reach the rendered text. Once it has failed, it fails for 0 bytes too.
pub(crate) fn charge_output(count: usize) -> Result<(), Fault> {
    OUTPUT_LEFT.set(OUTPUT_LEFT.get().saturating_sub(count));
    if OUTPUT_LEFT.get() > 0 {
        return Ok(());
    }
    let message = format!("the output passes the limit of {} MiB", OUTPUT / MIB);
    Err(exceeded(message, "look for a loop or an include that repeats too much text"))
}

pub(crate) fn too_many_tokens() -> Fault {
    let message = format!("the templates pass the limit of {TOKENS} words and symbols in tags");
    exceeded(message, "write repeated tags as a loop, or put literal text in a raw block")
}

pub(crate) fn nested_too_deeply() -> Fault {
    let help =
        "look for a template or a macro that uses itself without end, or flatten the nesting";
    exceeded("the limit on nesting of tags, brackets, includes and macros is reached", help)
}

pub(crate) fn value_too_deep() -> minijinja::Error {
    let message = format!("a value passes the limit of {VALUE_DEPTH} levels of nesting");
    exceeded(message, "look for a list or a dict that is put inside itself").into()
}

/// Runs one level of a walk through a value, which may hold itself.
pub(crate) fn descend<T>(walk: impl FnOnce() -> Result<T>) -> Result<T> {
    let depth = DEPTH.get();
    if depth > VALUE_DEPTH {
        return Err(value_too_deep());
    }
    charge_steps(1)?;
    DEPTH.set(depth + 1);
    let result = walk();
    DEPTH.set(depth);
    result
}

/// A string that is paid for as it grows.
#[derive(Debug, Default)]
pub(crate) struct Buffer(String);

impl Buffer {
    pub fn push(&mut self, text: &str) -> Result<()> {
        check_text(self.0.len() + text.len())?;
        charge_bytes(text.len() + 4)?;
        self.0.push_str(text);
        Ok(())
    }

    pub fn push_char(&mut self, c: char) -> Result<()> {
        self.push(c.encode_utf8(&mut [0; 4]))
    }

    pub fn repeat(&mut self, text: &str, count: usize) -> Result<()> {
        check_text(text.len().saturating_mul(count))?;
        self.push(&text.repeat(count))
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl From<Buffer> for minijinja::Value {
    fn from(buffer: Buffer) -> Self {
        Self::from(buffer.0)
    }
}
