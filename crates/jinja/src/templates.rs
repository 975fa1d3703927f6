//! The way in: a set of templates, and a pass over them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use minijinja::{Environment, Value};

use crate::direct::Watch;
use crate::error::{Error, Fault};
use crate::host::{Host, HostCache};
use crate::library::{self, Library, Program};
use crate::limits::{self, Allowance};
use crate::trace::{self, Detail, Stretch, Trace};
use crate::value::lock;
use crate::{direct, runtime, session};

/// Templates that may include, import and extend each other, and nothing else.
///
/// Each is compiled when first used, and at most once.
pub struct Templates {
    plain: Compiled,
    traced: OnceLock<Compiled>,
}

/// The templates in one of their two forms, with the engine that runs them.
struct Compiled {
    library: Arc<Library>,
    engine: OnceLock<Environment<'static>>,
}

/// A marker that stands for a text in prose, raw blocks and string literals.
///
/// The result is that of replacing the marker before the source is read, except that the text is
/// never taken for template syntax.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Literal {
    /// What the source says.
    pub marker: String,
    /// What it stands for.
    pub text: String,
}

/// One pass over any number of templates: the host, and one budget for all its renders.
pub struct Run {
    host: Arc<dyn Host>,
    allowance: Mutex<Allowance>,
    budget: Arc<CompileBudget>,
    watch: Option<Watch>,
}

/// The templates that a pass has paid for. It pays even for those that an earlier pass compiled,
/// so that the outcome does not depend on what ran before.
#[derive(Default)]
pub(crate) struct CompileBudget(Mutex<(BTreeMap<usize, usize>, usize)>);

impl CompileBudget {
    /// Pays for what is not yet paid of a template's tokens.
    pub fn charge(&self, template: usize, tokens: usize) -> Result<(), Fault> {
        let (paid, total) = &mut *lock(&self.0);
        let paid = paid.entry(template).or_default();
        let due = tokens.saturating_sub(*paid);
        if *total + due > limits::TOKENS {
            return Err(limits::too_many_tokens());
        }
        *total += due;
        *paid += due;
        limits::charge_tokens(due)
    }
}

impl Run {
    /// Starts a pass with a full budget.
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, allowance: Mutex::new(Allowance::FULL), budget: Arc::default(), watch: None }
    }

    /// The same pass, keeping an eye on a text that the host's answers may hold.
    pub fn watching(self, text: &str) -> Self {
        Self { watch: Some(Watch::new(text)), ..self }
    }

    /// How often the watched text was printed from the host's answers, if it is certain that no
    /// template did anything else with it or made it by itself. Prose is not counted.
    pub fn watched_copies(&self) -> Option<usize> {
        self.watch.as_ref()?.copies()
    }

    /// The units of work at which a pass halts. One unit is about two nanoseconds, or one byte.
    pub const WORK_LIMIT: usize = limits::WORK;

    /// The units of work that this pass has spent so far, and one for each byte of its output.
    ///
    /// It depends on the templates and the host's answers alone, so it is the same on any machine.
    pub fn work_spent(&self) -> usize {
        let left = *lock(&self.allowance);
        (Allowance::FULL.work - left.work) + (Allowance::FULL.output - left.output)
    }

    /// Runs `render` on this pass's budget.
    fn metered<T>(&self, render: impl FnOnce() -> T) -> T {
        let before = *lock(&self.allowance);
        let outer = limits::exchange(before);
        let result = render();
        let after = limits::exchange(outer);
        let mut shared = lock(&self.allowance);
        shared.work = shared.work.saturating_sub(before.work - after.work);
        shared.output = shared.output.saturating_sub(before.output - after.output);
        result
    }
}

impl Templates {
    /// Takes sources by name. CR and CRLF in them become LF.
    pub fn new(
        sources: impl IntoIterator<Item = (String, Arc<str>)>,
        literal: Option<Literal>,
    ) -> Self {
        Self { plain: Compiled::new(Library::new(sources, literal)), traced: OnceLock::new() }
    }

    /// Renders one template as part of a pass.
    pub fn render(&self, name: &str, run: &Run) -> Result<String, Error> {
        self.plain.render(name, run)
    }

    /// Whether a pass has rendered, included, imported or extended this template so far.
    pub fn is_loaded(&self, name: &str, run: &Run) -> bool {
        let (paid, _) = &*lock(&run.budget.0);
        self.plain.library.find(name).is_some_and(|index| paid.contains_key(&index))
    }

    /// Does what [`Self::render`] does, and reports on it.
    ///
    /// It always runs on the engine, where a simple template counts as a little more work.
    pub fn trace(&self, name: &str, run: &Run, detail: Detail) -> (Result<String, Error>, Trace) {
        let traced = self.traced();
        trace::record(detail, |index| traced.library.name(index), || traced.render(name, run))
    }

    /// Every stretch of a template that could run. [`Trace::reached`] has positions in this list.
    pub fn stretches(&self, name: &str) -> Result<&[Stretch], Error> {
        let library = &self.traced().library;
        let index = library.find(name).ok_or_else(|| library::missing(name).at(name, 1))?;
        let outer = limits::exchange(Allowance::FULL);
        let code = library.code(index, &CompileBudget::default());
        limits::exchange(outer);
        Ok(&code?.stretches)
    }

    fn traced(&self) -> &Compiled {
        self.traced.get_or_init(|| Compiled::new(self.plain.library.traced()))
    }
}

impl Compiled {
    fn new(library: Library) -> Self {
        Self { library: Arc::new(library), engine: OnceLock::new() }
    }

    fn render(&self, name: &str, run: &Run) -> Result<String, Error> {
        let index = self.library.find(name).ok_or_else(|| library::missing(name).at(name, 1))?;
        run.metered(|| {
            let program = self.library.program(index, &run.budget)?;
            session::within(|| {
                let cache = HostCache::new(run.host.clone());
                let context = runtime::root_context(&self.library, &run.budget, &cache);
                let text = match program.simple {
                    Some(_) => {
                        direct::run(&self.library, index, program, context, run.watch.as_ref())
                    }
                    None => self.run_engine(index, run, context),
                };
                cache.close();
                text
            })
        })
    }

    fn run_engine(&self, index: usize, run: &Run, context: Value) -> Result<String, Error> {
        run.watch.iter().for_each(Watch::give_up);
        self.library.code(index, &run.budget)?;
        let engine = self.engine.get_or_init(|| runtime::environment(&self.library));
        let name = self.library.name(index);
        let prose = self.library.compiled(index).map_or(0, Program::prose_length);
        let mut output = MeteredOutput(Vec::with_capacity(prose + 1024));
        let variables = minijinja::context! { context };
        engine
            .get_template(name)
            .and_then(|template| template.render_captured_to(variables, &mut output).map(drop))
            .map_err(|error| self.library.explain(name, 1, &error))?;
        Ok(String::from_utf8(output.0).expect("the engine writes whole strings"))
    }
}

/// Sees exactly what reaches the rendered text, and nothing that a macro or a `set` captures.
struct MeteredOutput(Vec<u8>);

impl std::io::Write for MeteredOutput {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        // An error from here would lose its line, so the formatter raises it.
        if limits::charge_output(bytes.len()).is_ok() {
            self.0.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
