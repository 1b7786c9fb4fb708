//! Counts of calls that replicas share.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::{Allowance, Exceeded};
use crate::Server;
use crate::support::seal::digest;
use crate::support::{lock, log};

/// A call waits this long for the store's count, and is then counted here.
const PATIENCE: Duration = Duration::from_millis(250);
/// After a failure the store is left alone this long, so that an outage delays few calls.
const PAUSE: Duration = Duration::from_secs(5);

impl Server {
    pub(super) fn counts_in_store(&self) -> bool {
        self.store_in_use().0.is_shared()
            && lock(&self.rates().store_paused_until).is_none_or(|end| end <= Instant::now())
    }

    pub(super) async fn count_in_store(
        &self,
        subject: &str,
        allowances: &[Allowance],
    ) -> Option<Exceeded> {
        // The braces put one caller's keys in one slot of a cluster.
        let caller = digest(&[self.name().as_bytes(), subject.as_bytes()]);
        let keyed = |allowance: &Allowance| {
            let (tool, period) = (allowance.tool.unwrap_or_default(), allowance.rate.period);
            let key = format!("rate:{{{caller}}}:{}:{tool}", period.as_millis());
            (key, allowance.rate)
        };
        let counters: Vec<_> = allowances.iter().map(keyed).collect();
        let counted = timeout(PATIENCE, self.store_in_use().0.count(&counters)).await;
        match counted.unwrap_or_else(|late| Err(late.into())) {
            Ok(None) => {
                // Count here too, so that an outage of the store gives no caller a new allowance.
                lock(&self.rates().windows).count(allowances, Instant::now());
                None
            }
            Ok(Some((place, wait))) => Some(Exceeded {
                allowance: *allowances.get(place)?,
                wait,
            }),
            Err(error) => {
                let (now, mut paused_until) =
                    (Instant::now(), lock(&self.rates().store_paused_until));
                if paused_until
                    .replace(now + PAUSE)
                    .is_none_or(|end| end <= now)
                {
                    log::warning(format_args!(
                        "the store failed, so this replica counts rates by itself: {error}"
                    ));
                }
                self.rates().count_here(allowances)
            }
        }
    }
}
