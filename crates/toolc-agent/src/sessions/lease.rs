//! A slot that holds a value for as long as this process renews it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::Sessions;
use super::store::AnyStore;

/// The slot of a session's one writer.
pub(crate) const WRITER: &str = "writer";
/// How long a slot outlasts a holder that was killed.
pub(super) const LIFETIME: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_secs(2);
/// How often a slot is looked at by someone who waits for it to change.
pub(crate) const POLL: Duration = Duration::from_millis(100);

/// Dropping it frees the slot.
pub(crate) struct Lease {
    slot: Slot,
    renewal: Option<JoinSet<()>>,
}

#[derive(Clone)]
struct Slot {
    store: Arc<dyn AnyStore>,
    session: String,
    name: String,
    token: String,
}

impl Slot {
    /// A lease that has lapsed is never renewed, since another writer may have come and gone meanwhile.
    async fn keep_for(&self, lifetime: Duration) -> io::Result<bool> {
        self.store
            .swap(
                &self.session,
                &self.name,
                Some(&self.token),
                &self.token,
                lifetime,
            )
            .await
    }
}

impl Lease {
    /// `None` if another holds the slot for all of `patience`.
    pub async fn take(
        sessions: &Sessions,
        session: &str,
        name: &str,
        patience: Duration,
    ) -> io::Result<Option<Self>> {
        let (store, token, began) = (
            &sessions.store,
            uuid::Uuid::new_v4().to_string(),
            Instant::now(),
        );
        // A store's client may repeat a request whose reply was lost, and then finds its own token.
        while !store.swap(session, name, None, &token, LIFETIME).await?
            && store.get(session, name).await?.as_ref() != Some(&token)
        {
            if began.elapsed() >= patience {
                return Ok(None);
            }
            sleep(POLL).await;
        }
        let slot = Slot {
            store: Arc::clone(store),
            session: session.to_owned(),
            name: name.to_owned(),
            token,
        };
        let (mut renewal, renewed) = (JoinSet::new(), slot.clone());
        renewal.spawn(async move {
            sleep(RENEWAL).await;
            while !matches!(renewed.keep_for(LIFETIME).await, Ok(false)) {
                sleep(RENEWAL).await;
            }
        });
        Ok(Some(Self {
            slot,
            renewal: Some(renewal),
        }))
    }

    pub fn session(&self) -> &str {
        &self.slot.session
    }

    pub fn token(&self) -> &str {
        &self.slot.token
    }

    /// Says whether it is still held.
    pub async fn renew(&self) -> io::Result<bool> {
        self.slot.keep_for(LIFETIME).await
    }

    /// Says whether it is still held. If not, nothing is appended.
    pub async fn append(&self, records: &[String]) -> io::Result<bool> {
        let Slot {
            store,
            session,
            name,
            token,
        } = &self.slot;
        store.append_while(session, name, token, records).await
    }

    /// If the store does not take this, the lease lapses by itself.
    pub async fn release(mut self) {
        self.renewal = None;
        let _ = tokio::time::timeout(RENEWAL, self.slot.keep_for(Duration::ZERO)).await;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let (Some(_), Ok(runtime)) = (self.renewal.take(), tokio::runtime::Handle::try_current())
        {
            let slot = self.slot.clone();
            runtime.spawn(async move { slot.keep_for(Duration::ZERO).await });
        }
    }
}
