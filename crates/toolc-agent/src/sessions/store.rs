//! Where sessions are kept.

use std::io;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;

use crate::lock;

/// A list of records for each session. Implement it with `async fn` to keep sessions in your own database.
///
/// A record is one line of text, which holds the version of its format. An id is a UUID.
pub trait SessionStore: Send + Sync + 'static {
    /// Adds records after those that the session has. After a failure, the same ones are offered
    /// again, and repeats do no harm.
    fn append(
        &self,
        session_id: &str,
        records: &[String],
    ) -> impl Future<Output = io::Result<()>> + Send;

    /// The session's records, in order. An unknown session has none.
    fn load(&self, session_id: &str) -> impl Future<Output = io::Result<Vec<String>>> + Send;

    /// The ids of the sessions. The one that was last added to comes first.
    fn list(&self) -> impl Future<Output = io::Result<Vec<String>>> + Send;

    /// Forgets a session, if it is there.
    fn delete(&self, session_id: &str) -> impl Future<Output = io::Result<()>> + Send;
}

/// A store that several processes can use at once, with one writer for each session. See [`Sessions::shared`](crate::Sessions::shared).
///
/// Beside its records, a session has *slots*: short texts that expire. They hold the writer's lease, each open
/// question and how the latest turn ended. Each method must be atomic, and must go by the store's clock. A slot that has expired is empty.
pub trait SharedSessionStore: SessionStore {
    /// What the slot holds.
    fn get(
        &self,
        session_id: &str,
        slot: &str,
    ) -> impl Future<Output = io::Result<Option<String>>> + Send;

    /// If the slot holds `old`, or is empty for `None`, puts `new` there for `lifetime`, which may be zero. Says whether it did.
    fn swap(
        &self,
        session_id: &str,
        slot: &str,
        old: Option<&str>,
        new: &str,
        lifetime: Duration,
    ) -> impl Future<Output = io::Result<bool>> + Send;

    /// Appends the records only if the slot holds `value`, and says whether it did. Whoever fills the slot next must find them there.
    fn append_while(
        &self,
        session_id: &str,
        slot: &str,
        value: &str,
        records: &[String],
    ) -> impl Future<Output = io::Result<bool>> + Send;
}

pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = io::Result<T>> + Send + 'a>>;

/// Both traits, as an object.
pub(crate) trait AnyStore: Send + Sync {
    fn append<'a>(&'a self, id: &'a str, records: &'a [String]) -> Pending<'a, ()>;
    fn load<'a>(&'a self, id: &'a str) -> Pending<'a, Vec<String>>;
    fn list(&self) -> Pending<'_, Vec<String>>;
    fn delete<'a>(&'a self, id: &'a str) -> Pending<'a, ()>;
    fn get<'a>(&'a self, id: &'a str, slot: &'a str) -> Pending<'a, Option<String>>;
    fn swap<'a>(
        &'a self,
        id: &'a str,
        slot: &'a str,
        old: Option<&'a str>,
        new: &'a str,
        lifetime: Duration,
    ) -> Pending<'a, bool>;
    fn append_while<'a>(
        &'a self,
        id: &'a str,
        slot: &'a str,
        value: &'a str,
        records: &'a [String],
    ) -> Pending<'a, bool>;
}

impl<S: SharedSessionStore> AnyStore for S {
    fn get<'a>(&'a self, id: &'a str, slot: &'a str) -> Pending<'a, Option<String>> {
        Box::pin(SharedSessionStore::get(self, id, slot))
    }

    fn swap<'a>(
        &'a self,
        id: &'a str,
        slot: &'a str,
        old: Option<&'a str>,
        new: &'a str,
        lifetime: Duration,
    ) -> Pending<'a, bool> {
        Box::pin(SharedSessionStore::swap(self, id, slot, old, new, lifetime))
    }

    fn append_while<'a>(
        &'a self,
        id: &'a str,
        slot: &'a str,
        value: &'a str,
        records: &'a [String],
    ) -> Pending<'a, bool> {
        Box::pin(SharedSessionStore::append_while(
            self, id, slot, value, records,
        ))
    }

    fn append<'a>(&'a self, id: &'a str, records: &'a [String]) -> Pending<'a, ()> {
        Box::pin(SessionStore::append(self, id, records))
    }

    fn load<'a>(&'a self, id: &'a str) -> Pending<'a, Vec<String>> {
        Box::pin(SessionStore::load(self, id))
    }

    fn list(&self) -> Pending<'_, Vec<String>> {
        Box::pin(SessionStore::list(self))
    }

    fn delete<'a>(&'a self, id: &'a str) -> Pending<'a, ()> {
        Box::pin(SessionStore::delete(self, id))
    }
}

/// The newest is last.
#[derive(Default)]
pub(super) struct Memory(Mutex<Vec<(String, Vec<String>)>>);

impl SessionStore for Memory {
    async fn append(&self, id: &str, records: &[String]) -> io::Result<()> {
        let mut sessions = lock(&self.0);
        let place = sessions.iter().position(|session| session.0 == id);
        let mut session = place.map_or_else(
            || (id.to_owned(), Vec::new()),
            |place| sessions.remove(place),
        );
        session.1.extend_from_slice(records);
        sessions.push(session);
        Ok(())
    }

    async fn load(&self, id: &str) -> io::Result<Vec<String>> {
        let sessions = lock(&self.0);
        Ok(sessions
            .iter()
            .find(|session| session.0 == id)
            .map(|session| session.1.clone())
            .unwrap_or_default())
    }

    async fn list(&self) -> io::Result<Vec<String>> {
        Ok(lock(&self.0)
            .iter()
            .rev()
            .map(|session| session.0.clone())
            .collect())
    }

    async fn delete(&self, id: &str) -> io::Result<()> {
        lock(&self.0).retain(|session| session.0 != id);
        Ok(())
    }
}
