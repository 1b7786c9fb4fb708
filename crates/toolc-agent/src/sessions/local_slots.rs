//! Slots in this process's memory, for a store that has none of its own.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::{SessionStore, SharedSessionStore, lock};

pub(super) struct LocalSlots<S> {
    store: S,
    /// Each value and its end, by session and slot.
    slots: Mutex<HashMap<(String, String), (String, Instant)>>,
}

impl<S> LocalSlots<S> {
    pub fn new(store: S) -> Self {
        Self {
            store,
            slots: Mutex::default(),
        }
    }
}

impl<S: SessionStore> SessionStore for LocalSlots<S> {
    async fn append(&self, id: &str, records: &[String]) -> io::Result<()> {
        self.store.append(id, records).await
    }

    async fn load(&self, id: &str) -> io::Result<Vec<String>> {
        self.store.load(id).await
    }

    async fn list(&self) -> io::Result<Vec<String>> {
        self.store.list().await
    }

    async fn delete(&self, id: &str) -> io::Result<()> {
        self.store.delete(id).await
    }
}

impl<S: SessionStore> SharedSessionStore for LocalSlots<S> {
    async fn get(&self, id: &str, slot: &str) -> io::Result<Option<String>> {
        let found = lock(&self.slots)
            .get(&(id.to_owned(), slot.to_owned()))
            .cloned();
        Ok(found
            .filter(|(_, end)| *end > Instant::now())
            .map(|(value, _)| value))
    }

    async fn swap(
        &self,
        id: &str,
        slot: &str,
        old: Option<&str>,
        new: &str,
        lifetime: Duration,
    ) -> io::Result<bool> {
        let (mut slots, key, now) = (
            lock(&self.slots),
            (id.to_owned(), slot.to_owned()),
            Instant::now(),
        );
        slots.retain(|_, (_, end)| *end > now);
        let is_as_expected = slots.get(&key).map(|(value, _)| &**value) == old;
        slots.extend(is_as_expected.then(|| (key, (new.to_owned(), now + lifetime))));
        Ok(is_as_expected)
    }

    async fn append_while(
        &self,
        id: &str,
        slot: &str,
        value: &str,
        records: &[String],
    ) -> io::Result<bool> {
        if self.get(id, slot).await?.as_deref() != Some(value) {
            return Ok(false);
        }
        self.store.append(id, records).await.map(|()| true)
    }
}
