//! How many calls a caller may make in a period.

use std::fmt;

const PERIODS: [(&str, u64); 4] = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)];

#[derive(Clone, Copy, PartialEq)]
pub struct Rate {
    pub calls: u32,
    pub seconds: u64,
}

impl Rate {
    /// Reads `60/m`.
    pub fn parse(text: &str) -> Option<Self> {
        let (calls, unit) = text.split_once('/')?;
        Some(Self {
            calls: calls.trim().parse().ok().filter(|calls| *calls > 0)?,
            seconds: PERIODS.iter().find(|period| period.0 == unit.trim())?.1,
        })
    }

    /// Whether it refuses some calls that `other` lets through, in a burst or in the long run.
    pub fn is_tighter_than(self, other: Self) -> bool {
        self.calls < other.calls
            || u64::from(self.calls) * other.seconds < u64::from(other.calls) * self.seconds
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = PERIODS.iter().find(|period| period.1 == self.seconds);
        write!(f, "{}/{}", self.calls, period.map_or("", |period| period.0))
    }
}
