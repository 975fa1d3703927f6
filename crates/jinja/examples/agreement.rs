//! Compares this crate with results recorded from Jinja2.
//!
//! `agreement CASES.json [LEAST_PERCENT]` reads `[{"template", "output", "files"?}]`, where a null
//! output means that Jinja2 fails. It fails if any template renders to other bytes or renders where
//! Jinja2 fails, or if fewer than `LEAST_PERCENT` (95) agree: the same bytes, or both fail.
//! With `--strict` for the percentage, 98 must agree, and the rest must be declared refusals
//! or have `"may_fail": true`. One with `"must_fail": true` has to be refused. A traced render of
//! each case must give the same as a plain one.

use std::process::ExitCode;
use std::sync::Arc;

use render_skill_jinja::{
    Detail, Error, ErrorKind, Host, HostValue, Refusal, Run, Site, Templates,
};
use serde_json::Value;

struct NoNames;

impl Host for NoNames {
    fn lookup(&self, _: &[String]) -> Result<Option<HostValue>, Refusal> {
        Ok(None)
    }

    fn call(&self, function: &str, _: &str, _: Site<'_>) -> Result<String, Refusal> {
        Err(Refusal(format!("there is no function `{function}`")))
    }
}

fn render(case: &Value) -> Result<String, Error> {
    let source = |text: &Value| Arc::from(text.as_str().unwrap_or_default());
    let others = case["files"].as_object().into_iter().flatten();
    let sources = others.map(|(name, text)| (name.clone(), source(text)));
    let sources = sources.chain([("main".to_owned(), source(&case["template"]))]);
    let templates = Templates::new(sources, None);
    let new_run = || Run::new(Arc::new(NoNames));
    let rendered = templates.render("main", &new_run());
    // A traced render runs on the engine, even if the plain one is simple enough not to.
    let (traced, trace) = templates.trace("main", &new_run(), Detail::Origins);
    assert_eq!(traced, rendered, "tracing changes {case}");
    if let Ok(text) = &rendered {
        let parts = trace.origins.into_iter().map(|origin| &text[origin.range]);
        assert_eq!(parts.collect::<String>(), *text, "origins do not cover {case}");
    }
    rendered
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("usage: agreement CASES.json [LEAST_PERCENT | --strict]")?;
    let bar = arguments.next().unwrap_or_else(|| "95".to_owned());
    let strict = bar == "--strict";
    let least_percent = if strict { 98 } else { bar.parse()? };
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(path)?)?;

    let (mut same, mut both_fail, mut refused, mut wrong) = (0, 0, 0, 0);
    for case in &cases {
        let ours = render(case);
        let (count, verdict) = match (&ours, case["output"].as_str()) {
            (Err(_), Some(_)) if case["must_fail"] == true => (&mut refused, None),
            (Ok(_), _) if case["must_fail"] == true => (&mut wrong, Some("MISMATCH")),
            (Ok(ours), Some(theirs)) if ours == theirs => (&mut same, None),
            (Err(_), None) => (&mut both_fail, None),
            (Err(Error { kind: ErrorKind::Unsupported | ErrorKind::Limit, .. }), Some(_)) => {
                (&mut refused, (!strict).then_some("refused"))
            }
            (Err(_), Some(_)) if !strict => (&mut refused, Some("refused")),
            (Err(_), Some(_)) if case["may_fail"] == true => (&mut refused, None),
            _ => (&mut wrong, Some("MISMATCH")),
        };
        *count += 1;
        if let Some(verdict) = verdict {
            println!("{verdict}: {case}\n  ours: {:?}", ours.map_err(|error| error.to_string()));
        }
    }
    let (agree, total) = (same + both_fail, cases.len());
    println!(
        "{agree} of {total} agree ({same} same bytes, {both_fail} both fail), \
         {refused} refused, {wrong} mismatched"
    );
    let passes = total > 0 && wrong == 0 && agree * 100 >= total * least_percent;
    Ok(if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
