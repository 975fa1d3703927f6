//! A small host, and short ways to render with it.

use std::sync::{Arc, Mutex};

use minijinja::Value;
use render_skill_jinja::{
    Error, Host, HostValue, Literal, Refusal, Run, Site, Templates, moment, record,
};

/// Has the table `settings`, the string `folder`, and the functions `link` and `stop`.
#[derive(Default)]
pub struct Settings {
    /// Each lookup and call, in order.
    pub log: Mutex<Vec<String>>,
}

fn menu() -> Vec<Value> {
    let fields = |pairs: Vec<(&str, Value)>| {
        record(pairs.into_iter().map(|(name, value)| (name.to_owned(), value)))
    };
    vec![
        fields(vec![("id", "b".into()), ("items", "three".into())]),
        fields(vec![("id", "a".into()), ("tags", Value::from(vec!["x", "y"]))]),
    ]
}

impl Host for Settings {
    fn lookup(&self, path: &[String]) -> Result<Option<HostValue>, Refusal> {
        let dotted = path.join(".");
        self.log.lock().unwrap().push(dotted.clone());
        let date = |printed: &str| HostValue::Value(moment(printed.to_owned()));
        Ok(Some(match dotted.as_str() {
            "settings" | "settings.inner" => HostValue::Table,
            "settings.route" | "settings.inner.items" => HostValue::Text("full".into()),
            "settings.limit" => HostValue::Value(3.into()),
            "settings.facts" => HostValue::List {
                items: vec!["one".into(), "two".into()],
                printed: "- one\n- two".into(),
            },
            "settings.menu" => HostValue::List { items: menu(), printed: "(menu)".into() },
            "settings.day" => date("2026-03-01"),
            "settings.eve" => date("2026-02-28"),
            "settings.utc" => date("2026-02-28 23:30:00+00:00"),
            "settings.east" => date("2026-03-01 01:00:00+01:30"),
            "folder" => HostValue::Text("/out".into()),
            "link" | "stop" => HostValue::Function { parameter: "target" },
            _ if path.len() == 1 => return Ok(None),
            _ => return Err(Refusal(format!("no key {dotted}"))),
        }))
    }

    fn call(&self, function: &str, argument: &str, site: Site<'_>) -> Result<String, Refusal> {
        self.log.lock().unwrap().push(format!("{function} at {}:{}", site.template, site.line));
        if function == "stop" {
            Err(Refusal(argument.to_owned()))
        } else {
            Ok(format!("/to/{argument}"))
        }
    }
}

pub fn templates(sources: &[(&str, &str)], literal: Option<Literal>) -> Templates {
    Templates::new(sources.iter().map(|&(name, text)| (name.to_owned(), text.into())), literal)
}

pub fn new_run() -> Run {
    Run::new(Arc::new(Settings::default()))
}

/// Renders the first of the sources.
pub fn render_first(sources: &[(&str, &str)]) -> Result<String, Error> {
    templates(sources, None).render(sources[0].0, &new_run())
}

pub fn render(source: &str) -> Result<String, Error> {
    render_first(&[("main.md", source)])
}

#[track_caller]
pub fn failure(source: &str) -> Error {
    match render(source) {
        Ok(output) => panic!("{source:.200} rendered as {output:.200}"),
        Err(error) => error,
    }
}

/// Checks pairs of template and output.
#[track_caller]
pub fn assert_renders(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(render(source).as_deref(), Ok(*expected), "{source}");
    }
}

/// Runs a test on a stack the size of a main thread's.
pub fn on_main_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}
