//! Gives the reply to a request: from the cache if it is there, and otherwise from the provider.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::api::{Api, Reply};
use super::cache::Slot;
use super::provider::Provider;

/// After this many failures in a row, the provider is taken to be down.
const MOST_FAILURES: usize = 8;

pub struct Replies {
    pub api: Api,
    pub provider: Provider,
    pub cache: Option<PathBuf>,
    pub is_replay: bool,
    pub usage: Mutex<Usage>,
    pub failures_in_a_row: AtomicUsize,
}

/// Counts of requests and tokens. Cached replies add no tokens.
#[derive(Default)]
pub struct Usage {
    pub sent: usize,
    pub cached: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Replies {
    fn slot(&self, body: &str, repeat: usize) -> Option<Slot> {
        Some(Slot::new(
            self.cache.as_ref()?,
            &self.provider.url,
            body,
            repeat,
        ))
    }

    pub fn cached(&self, body: &str, repeat: usize) -> Option<Reply> {
        self.api.read(&self.slot(body, repeat)?.get()?)
    }

    pub fn get(&self, body: &str, repeat: usize) -> Result<Reply, String> {
        let usage = || {
            self.usage
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner)
        };
        if let Some(reply) = self.cached(body, repeat) {
            usage().cached += 1;
            return Ok(reply);
        }
        if self.is_replay {
            return Err("its request is not in the cache; run once without --replay".to_owned());
        }
        if self.failures_in_a_row.load(Relaxed) >= MOST_FAILURES {
            return Err(format!(
                "it was not sent, since {MOST_FAILURES} requests in a row had failed"
            ));
        }
        let answer = self.provider.send(body).inspect_err(|_| {
            self.failures_in_a_row.fetch_add(1, Relaxed);
        })?;
        self.failures_in_a_row.store(0, Relaxed);
        let reply = self.api.read(&answer).ok_or("the reply cannot be read")?;
        let mut usage = usage();
        usage.sent += 1;
        usage.input_tokens = usage.input_tokens.saturating_add(reply.input_tokens);
        usage.output_tokens = usage.output_tokens.saturating_add(reply.output_tokens);
        // Two cases may have sent one request at once. Both get the reply that a replay will find.
        if let Some(earlier) = self.cached(body, repeat) {
            return Ok(earlier);
        }
        let stored = self
            .slot(body, repeat)
            .map_or(Ok(()), |slot| slot.put(&answer));
        stored
            .map(|()| reply)
            .map_err(|error| format!("cannot write to the cache: {error}"))
    }
}
