//! The questions that legacy clients have been sent as requests, and have not answered.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::oneshot;

use crate::json::Node;
use crate::support::lock;
use crate::support::shares::Owner;

pub(crate) const GONE: &str = "The client left without an answer";
pub(crate) const STOPPED: &str = "The server stopped before an answer came";

/// The server's requests that have no response yet.
pub(crate) struct Unanswered {
    /// The open requests, by session and id. After `close`, the error says why there are none.
    waits: Mutex<Result<HashMap<String, Wait>, &'static str>>,
    /// How many questions other calls may have open, before an old question is dropped for a new one.
    most: usize,
}

pub(crate) struct Wait {
    /// The session and the id of the client's request.
    call: String,
    caller: Owner,
    since: Instant,
    /// `None` once the question has been dropped for a newer one.
    waiter: Option<oneshot::Sender<Result<String, String>>>,
}

impl Wait {
    pub fn new(
        call: String,
        caller: Owner,
        waiter: oneshot::Sender<Result<String, String>>,
    ) -> Self {
        Self {
            call,
            caller,
            since: Instant::now(),
            waiter: Some(waiter),
        }
    }

    fn end(&mut self, result: Result<String, String>) {
        if let Some(waiter) = self.waiter.take() {
            let _ = waiter.send(result);
        }
    }
}

impl Unanswered {
    pub fn new(most: usize) -> Arc<Self> {
        Arc::new(Self {
            waits: Mutex::new(Ok(HashMap::new())),
            most,
        })
    }

    pub fn add(&self, key: String, new: Wait) -> Result<(), &'static str> {
        let mut waits = lock(&self.waits);
        let waits = waits.as_mut().map_err(|reason| *reason)?;
        let is_rival = |wait: &Wait| wait.waiter.is_some() && wait.call != new.call;
        if waits.len() >= self.most
            && let rivals = Vec::from_iter(waits.values_mut().filter(|wait| is_rival(wait)))
            && rivals.len() >= self.most
            && let Some(oldest) = oldest_of_the_greediest(rivals, new.caller)
        {
            oldest.end(Err(format!(
                "No answer came before open questions reached the limit of {} (half of calls_in_flight)",
                self.most
            )));
        }
        waits.insert(key, new);
        Ok(())
    }

    /// Hands a response to its request, and says whether `session` has such a request. An error has no `result`.
    pub fn deliver(&self, session: &str, id: Option<Node<'_>>, result: Option<Node<'_>>) -> bool {
        let id = id.and_then(Node::as_str);
        let Some(mut wait) = id.and_then(|id| self.take(&format!("{session}{id}"))) else {
            return false;
        };
        let result = result.map(|result| result.raw().to_owned());
        wait.end(result.ok_or_else(|| "The client answered with an error".to_owned()));
        true
    }

    /// Ends every wait, now and from now on.
    pub fn close(&self, reason: &'static str) {
        let open = std::mem::replace(&mut *lock(&self.waits), Err(reason));
        for mut wait in open.into_iter().flat_map(HashMap::into_values) {
            wait.end(Err(reason.to_owned()));
        }
    }

    pub fn take(&self, key: &str) -> Option<Wait> {
        lock(&self.waits).as_mut().ok()?.remove(key)
    }
}

/// The oldest question of the caller who has the most open, counting the one that `asking` is about to add.
fn oldest_of_the_greediest(waits: Vec<&mut Wait>, asking: Owner) -> Option<&mut Wait> {
    let mut open = BTreeMap::<_, usize>::new();
    for caller in waits.iter().map(|wait| wait.caller).chain([asking]) {
        *open.entry(caller).or_default() += 1;
    }
    waits
        .into_iter()
        .min_by_key(|wait| (Reverse(open.get(&wait.caller)), wait.since))
}
