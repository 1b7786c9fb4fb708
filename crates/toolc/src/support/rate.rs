//! How many calls a caller may make in a period.

use std::fmt;
use std::time::Duration;

const PERIODS: [(&str, &str, u64); 4] = [
    ("s", "a second", 1),
    ("m", "a minute", 60),
    ("h", "an hour", 3600),
    ("d", "a day", 86_400),
];

#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub calls: u32,
    pub period: Duration,
}

impl Rate {
    /// Reads `60/m`.
    pub fn parse(text: &str) -> Option<Self> {
        let (calls, unit) = text.split_once('/')?;
        let (.., seconds) = PERIODS.iter().find(|period| period.0 == unit.trim())?;
        Some(Self {
            calls: calls.trim().parse().ok().filter(|calls| *calls > 0)?,
            period: Duration::from_secs(*seconds),
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.calls == 1 { "" } else { "s" };
        write!(f, "{} call{plural} ", self.calls)?;
        match PERIODS
            .iter()
            .find(|period| Duration::from_secs(period.2) == self.period)
        {
            Some((_, words, _)) => f.write_str(words),
            None => write!(f, "in {:?}", self.period),
        }
    }
}
