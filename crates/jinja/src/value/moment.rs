//! Dates and times, known by the way Python prints them.

use minijinja::Value;

use crate::error::{Result, unsupported};

pub(crate) struct Moment {
    pub printed: String,
}

/// A point that compares with others of its sort.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Instant {
    /// Whether it has a date, a time and an offset from UTC.
    pub sort: [bool; 3],
    pub microseconds: i64,
}

impl Moment {
    pub fn new(printed: String) -> Self {
        Self { printed }
    }

    /// The date, the time and the offset as printed, each empty if there is none.
    fn parts(&self) -> [&str; 3] {
        let (date, rest) = match self.printed.split_once(' ') {
            Some(both) => both,
            None if self.printed.contains(':') => ("", self.printed.as_str()),
            None => (self.printed.as_str(), ""),
        };
        let (time, offset) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
        [date, time, offset]
    }

    fn field(&self, name: &str) -> Option<i64> {
        let [date, time, _] = self.parts();
        let (part, range) = match name {
            "year" => (date, 0..4),
            "month" => (date, 5..7),
            "day" => (date, 8..10),
            "hour" => (time, 0..2),
            "minute" => (time, 3..5),
            "second" => (time, 6..8),
            "microsecond" if time.len() == 8 => return Some(0),
            "microsecond" => (time, 9..15),
            _ => return None,
        };
        part.get(range)?.parse().ok()
    }

    pub fn attribute(&self, name: &str) -> Result<Value> {
        self.field(name).map(Value::from).ok_or_else(|| {
            let instead = "use its fields, such as `year` and `hour`, or slice it after `| string`";
            unsupported(format!("`{name}` of this date or time"), instead)
        })
    }

    pub fn instant(&self) -> Result<Instant> {
        let parts = self.parts();
        let field = |name| self.field(name).unwrap_or(0);
        // Counting from March puts the leap day last.
        let months = field("year") * 12 + field("month") + 9;
        let (year, month) = (months / 12 + 399, months % 12);
        let days =
            year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + field("day");
        let offset = match parts[2].split_once(':') {
            None => 0,
            Some((hours, minutes)) => match (hours.parse::<i8>(), minutes.parse::<i8>()) {
                (Ok(h), Ok(m)) if hours.starts_with('-') => i64::from(h) * 60 - i64::from(m),
                (Ok(h), Ok(m)) => i64::from(h) * 60 + i64::from(m),
                _ => return Err(unsupported("comparing this time", "compare it as a string")),
            },
        };
        let minutes = (days * 24 + field("hour")) * 60 + field("minute") - offset;
        Ok(Instant {
            sort: parts.map(|part| !part.is_empty()),
            microseconds: (minutes * 60 + field("second")) * 1_000_000 + field("microsecond"),
        })
    }
}
