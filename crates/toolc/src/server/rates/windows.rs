//! Counts of calls in this process, in a bounded amount of memory.

use std::collections::BTreeMap;
use std::time::Instant;

use super::{Allowance, Exceeded};
use crate::support::log;

/// The most windows that are kept, which take some 3 MB.
const MOST: usize = 1 << 16;

/// A period that began with a caller's first call.
#[derive(Clone, Copy)]
struct Window {
    ends: Instant,
    calls: u32,
}

#[derive(Default)]
pub(super) struct Windows(BTreeMap<u64, Window>);

impl Windows {
    /// Of the allowances that are used up, the one with the longest wait.
    pub fn exceeded(&self, allowances: &[Allowance], now: Instant) -> Option<Exceeded> {
        let used_up = allowances.iter().filter_map(|allowance| {
            let window = self.0.get(&allowance.key)?;
            (window.ends > now && window.calls >= allowance.rate.calls).then(|| Exceeded {
                allowance: *allowance,
                wait: window.ends - now,
            })
        });
        used_up.max_by_key(|exceeded| exceeded.wait)
    }

    pub fn count(&mut self, allowances: &[Allowance], now: Instant) {
        if self.0.len() >= MOST {
            self.make_room(now);
        }
        for allowance in allowances {
            let new = Window {
                ends: now + allowance.rate.period,
                calls: 0,
            };
            let window = self.0.entry(allowance.key).or_insert(new);
            if window.ends <= now {
                *window = new;
            }
            window.calls = window.calls.saturating_add(1);
        }
    }

    /// Forgets the windows that have ended, and then those with the fewest calls, which limit least.
    #[cold]
    fn make_room(&mut self, now: Instant) {
        let mut excess = MOST / 4;
        let mut fewest = 0_u32;
        while excess > 0 {
            self.0.retain(|_, window| {
                let is_dropped = window.ends <= now || excess > 0 && window.calls <= fewest;
                excess = excess.saturating_sub(is_dropped.into());
                !is_dropped
            });
            fewest = fewest.saturating_mul(2).max(1);
        }
        if fewest > 1 {
            log::warning_once(format_args!(
                "rates are counted for more than {MOST} pairs of a caller and a tool, so the smallest counts are forgotten"
            ));
        }
    }
}
