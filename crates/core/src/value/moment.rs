//! TOML dates and times, written as Python writes them.

use toml::value::{Datetime, Offset};

/// A date, a time, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment(pub Datetime);

impl Moment {
    pub(crate) fn type_name(&self) -> &'static str {
        match (self.0.date, self.0.time) {
            (Some(_), Some(_)) => "a date with a time",
            (Some(_), None) => "a date",
            _ => "a time",
        }
    }

    /// As `str()` gives it: `2026-03-01 09:30:00+00:00`.
    pub fn printed(&self) -> String {
        self.format(" ")
    }

    /// As `isoformat()` gives it: `2026-03-01T09:30:00+00:00`.
    pub fn iso(&self) -> String {
        self.format("T")
    }

    fn format(&self, separator: &str) -> String {
        let date = self.0.date.map(|date| date.to_string());
        let time = self.0.time.map(|time| {
            let fraction = match time.nanosecond.unwrap_or(0) / 1000 {
                0 => String::new(),
                microseconds => format!(".{microseconds:06}"),
            };
            let offset = match self.0.offset {
                None => String::new(),
                Some(Offset::Z) => "+00:00".to_owned(),
                Some(Offset::Custom { minutes }) => {
                    let sign = if minutes < 0 { '-' } else { '+' };
                    format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
                }
            };
            let second = time.second.unwrap_or(0);
            format!("{:02}:{:02}:{second:02}{fraction}{offset}", time.hour, time.minute)
        });
        date.into_iter().chain(time).collect::<Vec<_>>().join(separator)
    }
}
