//! What a session before 2026-07-28 has subscribed to. Over HTTP that is in the store, because the
//! request that subscribes and the stream that listens may reach different replicas.

use std::time::Duration;

use super::error::RpcError;
use crate::server::notice::Notice;
use crate::support::uri::normal;
use crate::{Server, Store};

pub(super) const MOST_URIS: usize = 256;
/// A listener renews it, so only a session that has gone loses its list.
const LIFETIME: Duration = Duration::from_secs(3600);

/// The URIs that a session has subscribed to, one a line.
#[derive(Clone)]
pub(crate) struct Watchlist {
    store: Store,
    key: String,
}

impl Watchlist {
    pub fn new(store: Store, session: &str) -> Self {
        Self {
            store,
            key: format!("watchlist:{session}"),
        }
    }

    pub(super) async fn set(
        &self,
        server: &Server,
        uri: &str,
        is_wanted: bool,
    ) -> Result<(), RpcError> {
        let mut is_full = false;
        let mut change = |list: Option<&str>| {
            let others =
                read(list.unwrap_or_default()).filter(|known| normal(known) != normal(uri));
            let uris: Vec<_> = others.chain(is_wanted.then_some(uri)).collect();
            is_full = uris.len() > MOST_URIS;
            (!is_full).then(|| write(&uris))
        };
        self.store
            .update(&self.key, LIFETIME, &mut change)
            .await
            .map_err(RpcError::store_failed)?;
        if is_full {
            return Err(RpcError::invalid_params(&format!(
                "the session is at the limit of {MOST_URIS} subscriptions"
            )));
        }
        server
            .tell_all_in_order(Notice::Watchlist(self.key.as_str().into()))
            .await;
        Ok(())
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        key == self.key
    }

    /// Brings `uris` up to date, and renews the record.
    /// If the store is down or has lost the record, `uris` stays as it is.
    pub(super) async fn refresh(&self, uris: &mut Vec<String>) -> std::io::Result<()> {
        let mut renew = |list: Option<&str>| match list {
            Some(list) => {
                *uris = read(list).map(str::to_owned).collect();
                Some(list.to_owned())
            }
            None => (!uris.is_empty()).then(|| write(uris)),
        };
        self.store.update(&self.key, LIFETIME, &mut renew).await
    }
}

fn read(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|uri| !uri.is_empty())
}

/// The list as the store holds it. The text is never empty, so that an emptied list differs from a lost one.
fn write(uris: &[impl std::borrow::Borrow<str>]) -> String {
    uris.join("\n") + "\n"
}
