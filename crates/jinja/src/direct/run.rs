//! Running the statements of a simple template. Each runs at most once.

use minijinja::Value;

use super::tree::{Expression, Operation, Statement};
use super::watch::Watch;
use crate::arguments::Arguments;
use crate::error::{Error, Result};
use crate::host::Site;
use crate::library::{Library, Program};
use crate::value::{self, Object, access, compare, print};
use crate::{filters, limits, predicates, runtime};

/// Renders the template with this index, whose names come from `context`.
pub(crate) fn run(
    library: &Library,
    index: usize,
    program: &Program,
    context: Value,
    watch: Option<&Watch>,
) -> Result<String, Error> {
    // With room for the values that it prints, so that it is seldom moved.
    let output = String::with_capacity(program.prose_length() + 4096);
    let mut runner = Runner { library, index, program, context, watch, output, line: 1 };
    match runner.statements(program.simple.as_deref().unwrap_or_default()) {
        Ok(()) => {
            runner.output.shrink_to_fit();
            Ok(runner.output)
        }
        Err(error) => Err(library.explain(library.name(index), runner.line, &error)),
    }
}

struct Runner<'a> {
    library: &'a Library,
    index: usize,
    program: &'a Program,
    context: Value,
    watch: Option<&'a Watch>,
    output: String,
    /// The line of the statement that is running.
    line: usize,
}

impl Runner<'_> {
    fn statements(&mut self, body: &[Statement]) -> Result<()> {
        for statement in body {
            match statement {
                Statement::Prose(number) => {
                    let (library, prose) = (self.library, &self.program.prose[*number]);
                    self.line = prose.line;
                    let source = &library.source(self.index)[prose.range.clone()];
                    library.parts(source).try_for_each(|part| self.write(part))?;
                }
                Statement::Print { line, value } => {
                    self.line = *line;
                    let value = self.evaluate(value)?;
                    let text = print::to_text(&value)?;
                    self.write(&text)?;
                    self.watch.inspect(|watch| watch.printed(&text));
                }
                Statement::Set { line, name, value } => {
                    self.line = *line;
                    runtime::set_name(&self.context, name, self.evaluate(value)?, false)?;
                }
                Statement::If { line, test, then, otherwise } => {
                    self.line = *line;
                    let holds = value::truth(&self.evaluate(test)?)?;
                    self.statements(if holds { then } else { otherwise })?;
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, text: &str) -> Result<()> {
        limits::charge_output(text.len())?;
        self.output.push_str(text);
        Ok(())
    }

    fn evaluate(&self, expression: &Expression) -> Result<Value> {
        limits::charge_steps(2)?;
        match expression {
            Expression::Constant(value) => Ok(self.computed(value.clone())),
            Expression::Name(name) => runtime::lookup(&self.context, name),
            Expression::Attribute { owner, name, label } => {
                let owner = self.computed(self.evaluate(owner)?);
                access::attribute(&owner, name)?.map_or_else(|| access::missing(&owner, label), Ok)
            }
            Expression::ShortCircuit { operands, goes_on_if } => {
                let first = self.evaluate(&operands[0])?;
                if value::truth(&first)? == *goes_on_if {
                    self.evaluate(&operands[1])
                } else {
                    Ok(first)
                }
            }
            Expression::Apply(operation, operands) => {
                let mut values = Vec::with_capacity(operands.len());
                for operand in operands {
                    values.push(self.computed(self.evaluate(operand)?));
                }
                let is_the_hosts = matches!(operation, Operation::Call { .. })
                    && matches!(value::object(&values[0]), Some(Object::HostFunction(..)));
                let result = self.apply(operation, values)?;
                Ok(if is_the_hosts { result } else { self.computed(result) })
            }
        }
    }

    /// Shows the watch a value that is not simply on its way from the host to the output.
    fn computed(&self, value: Value) -> Value {
        self.watch.inspect(|watch| watch.computed(&value));
        value
    }

    fn apply(&self, operation: &Operation, values: Vec<Value>) -> Result<Value> {
        let arguments = || Arguments::from_engine(&values[1..]);
        match operation {
            Operation::Not => value::truth(&values[0]).map(|truth| Value::from(!truth)),
            Operation::Compare(symbol) => {
                compare::compare(&values[0], symbol, &values[1]).map(Value::from)
            }
            Operation::Concatenate => print::concatenate(&values),
            Operation::List => value::list(values),
            Operation::Tuple => value::tuple(values),
            Operation::Filter(name) => filters::apply(name, &values[0], arguments()),
            Operation::Test(name) => {
                predicates::apply(name, &values[0], arguments()).map(Value::from)
            }
            Operation::Call { line } => {
                let site = Site { template: self.library.name(self.index), line: *line };
                runtime::call_function(&values[0], arguments(), site)
            }
        }
    }
}
