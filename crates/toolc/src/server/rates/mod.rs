//! Limits how often each caller calls a tool, and the server as a whole.
//!
//! A caller's first call opens a window of one period. A call is counted against both of its rates
//! or, if either is used up, against neither.

#[cfg(feature = "redis")]
mod shared;
mod windows;

use std::hash::{BuildHasher, RandomState};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::supervise::Running;
use crate::support::lock;
use crate::support::rate::Rate;
use crate::tool::spec::{Kind, ToolSpec};
use crate::{Caller, Context, Outcome, Server, Status};
use windows::Windows;

/// Adding a period to the time must not overflow.
const LONGEST_PERIOD: Duration = Duration::from_secs(366 * 86_400);

/// A server's counts of calls. Its clones share them.
#[derive(Default)]
pub(crate) struct Rates {
    hasher: RandomState,
    windows: Mutex<Windows>,
    #[cfg(feature = "redis")]
    store_paused_until: Mutex<Option<Instant>>,
}

/// One rate, for one caller.
#[derive(Clone, Copy)]
struct Allowance {
    key: u64,
    /// `None` for the server's rate.
    tool: Option<&'static str>,
    rate: Rate,
}

struct Exceeded {
    allowance: Allowance,
    wait: Duration,
}

impl Rates {
    fn count_here(&self, allowances: &[Allowance]) -> Option<Exceeded> {
        let (mut windows, now) = (lock(&self.windows), Instant::now());
        let exceeded = windows.exceeded(allowances, now);
        if exceeded.is_none() {
            windows.count(allowances, now);
        }
        exceeded
    }
}

impl Exceeded {
    #[cold]
    fn into_outcome(self) -> Outcome {
        let Allowance { tool, rate, .. } = self.allowance;
        let limited = tool.unwrap_or("this server");
        let seconds = self.wait.as_millis().div_ceil(1000).max(1);
        let wait = match seconds {
            0..=120 => format!("{seconds} s"),
            121..=7200 => format!("{} min", seconds.div_ceil(60)),
            _ => format!("{} h", seconds.div_ceil(3600)),
        };
        Outcome::new(
            Status::RateLimited,
            format!(
                "The rate limit of {limited}, {rate}, is reached, so the tool did not run. Try again in {wait}."
            ),
        )
    }
}

impl Server {
    /// Limits each caller's calls of all tools together, in place of the `rate` under `server` in the manifest.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let server = toolc::Server::new("shop", "1.0.0").rate(60, Duration::from_secs(60));
    /// ```
    #[must_use]
    pub fn rate(self, calls: u32, period: Duration) -> Self {
        let rate = Rate {
            calls: calls.max(1),
            period: period.clamp(Duration::from_millis(1), LONGEST_PERIOD),
        };
        self.change(|inner| inner.rate = Some(rate))
    }

    #[inline]
    pub(crate) fn limits_rate_of(&self, spec: &ToolSpec) -> bool {
        (spec.rate.is_some() || self.0.rate.is_some())
            && matches!(spec.kind, Kind::Tool | Kind::Catalog)
            && !self.0.ignores_rates
    }

    /// Counts a call, or gives its refusal. All anonymous callers count as one.
    pub(crate) fn count_call(&self, spec: &ToolSpec, cx: &Context) -> Running<Option<Outcome>> {
        let subject = cx.caller().map_or("", Caller::subject);
        let allowances: Vec<_> = [(Some(spec.name), spec.rate), (None, self.0.rate)]
            .into_iter()
            .filter_map(|(tool, rate)| {
                let rate = rate?;
                let key = self.rates().hasher.hash_one((subject, tool, rate.period));
                Some(Allowance { key, tool, rate })
            })
            .collect();
        #[cfg(feature = "redis")]
        if self.counts_in_store() {
            let (server, subject) = (self.clone(), subject.to_owned());
            return Running::Later(Box::pin(async move {
                let exceeded = server.count_in_store(&subject, &allowances).await;
                exceeded.map(Exceeded::into_outcome)
            }));
        }
        Running::Done(
            self.rates()
                .count_here(&allowances)
                .map(Exceeded::into_outcome),
        )
    }

    fn rates(&self) -> &Rates {
        &self.0.shared.rates
    }
}
