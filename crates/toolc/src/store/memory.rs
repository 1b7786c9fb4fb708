//! The store of one process.

use std::collections::{BTreeSet, VecDeque};
use std::future::ready;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Backend, Stored};
use crate::support::lock;

/// Forgetting a used ticket early would let it be used again, so past this, new ones are refused.
const MOST_USED: usize = 500_000;

#[derive(Default)]
pub(super) struct Memory {
    used: Mutex<Used>,
}

#[derive(Default)]
struct Used {
    tickets: BTreeSet<String>,
    /// When each may be forgotten, oldest first.
    ends: VecDeque<(Instant, String)>,
}

impl Backend for Memory {
    fn is_shared(&self) -> bool {
        false
    }

    /// Only used tickets are kept, so that one which another replica issued is still good here.
    fn issue<'a>(&'a self, _: &'a str, _: Duration) -> Stored<'a, ()> {
        Box::pin(ready(Ok(())))
    }

    fn redeem<'a>(&'a self, ticket: &'a str, lifetime: Duration) -> Stored<'a, bool> {
        let mut used = lock(&self.used);
        let now = Instant::now();
        while let Some((_, old)) = used.ends.pop_front_if(|(end, _)| *end < now) {
            used.tickets.remove(&old);
        }
        if used.tickets.len() >= MOST_USED {
            return Box::pin(ready(Err(io::Error::other(
                "too many confirmations are in use",
            ))));
        }
        let is_first = used.tickets.insert(ticket.to_owned());
        if is_first {
            used.ends.push_back((now + lifetime, ticket.to_owned()));
        }
        Box::pin(ready(Ok(is_first)))
    }
}
