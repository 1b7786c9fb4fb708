//! The store of one process.

use std::collections::HashMap;
use std::future::ready;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Backend, SLACK, Stored};
use crate::support::lock;
use crate::support::seal::now;

/// Past this, new records are refused. Forgetting a used ticket early would let it be used again.
const MOST_BYTES: usize = 256 << 20;
const OVERHEAD: usize = 128;

pub(super) struct Memory {
    /// When the store was made, as time since the epoch.
    started: Duration,
    used: Mutex<Records>,
    records: Mutex<Records>,
}

impl Memory {
    pub fn new() -> Self {
        Self {
            started: now(),
            used: Mutex::default(),
            records: Mutex::default(),
        }
    }
}

#[derive(Default)]
struct Records {
    /// Each with the end of its lifetime.
    all: HashMap<String, (String, Instant)>,
    bytes: usize,
    last_sweep: Option<Instant>,
}

impl Records {
    fn get(&self, key: &str) -> Option<&str> {
        self.all
            .get(key)
            .filter(|record| record.1 > Instant::now())
            .map(|record| record.0.as_str())
    }

    fn set(&mut self, key: &str, value: &str, lifetime: Option<Duration>) -> io::Result<()> {
        let now = Instant::now();
        let size = |key: &str, value: &str| key.len() + value.len() + OVERHEAD;
        if self
            .last_sweep
            .is_none_or(|last| now - last > Duration::from_secs(1))
        {
            self.all.retain(|_, record| record.1 > now);
            self.bytes = self
                .all
                .iter()
                .map(|(key, record)| size(key, &record.0))
                .sum();
            self.last_sweep = Some(now);
        }
        let others = self.bytes - self.all.get(key).map_or(0, |old| size(key, &old.0));
        let old = self.all.get(key);
        let is_within_slack = old.is_some_and(|old| value.len() <= old.0.len() + SLACK);
        let end = lifetime.map_or(old.map_or(now, |old| old.1), |lifetime| now + lifetime);
        if value.is_empty() {
            self.all.remove(key);
            self.bytes = others;
        } else if others + size(key, value) > MOST_BYTES && !is_within_slack {
            return Err(io::Error::new(
                io::ErrorKind::StorageFull,
                "the store in memory is at its limit of 256 MiB",
            ));
        } else {
            self.all.insert(key.to_owned(), (value.to_owned(), end));
            self.bytes = others + size(key, value);
        }
        Ok(())
    }
}

impl Backend for Memory {
    fn is_shared(&self) -> bool {
        false
    }

    fn capacity(&self) -> usize {
        MOST_BYTES
    }

    /// A ticket from before this store was made may have been used before a restart.
    fn knows_tickets_of(&self, issued: Duration) -> bool {
        issued.as_millis() >= self.started.as_millis()
    }

    fn get<'a>(&'a self, key: &'a str) -> Stored<'a, Option<String>> {
        Box::pin(ready(Ok(lock(&self.records).get(key).map(str::to_owned))))
    }

    fn swap<'a>(
        &'a self,
        key: &'a str,
        old: Option<&'a str>,
        new: &'a str,
        lifetime: Option<Duration>,
    ) -> Stored<'a, bool> {
        let mut records = lock(&self.records);
        let swapped = if records.get(key) == old {
            records.set(key, new, lifetime).map(|()| true)
        } else {
            Ok(false)
        };
        Box::pin(ready(swapped))
    }

    /// Only used tickets are kept, so that one which another replica issued is still good here.
    fn issue<'a>(&'a self, _: &'a str, _: Duration) -> Stored<'a, ()> {
        Box::pin(ready(Ok(())))
    }

    fn redeem<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, bool> {
        let mut used = lock(&self.used);
        let is_first = match used.get(ticket) {
            Some(_) => Ok(false),
            None => used.set(ticket, "used", Some(lifetime)).map(|()| true),
        };
        Box::pin(ready(is_first))
    }
}
