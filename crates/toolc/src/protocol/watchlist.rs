//! What a session before 2026-07-28 has subscribed to. Over HTTP that is in the store, because the
//! request that subscribes and the stream that listens may reach different replicas.

use std::time::Duration;

use super::error::RpcError;
use crate::server::hub::notices;
use crate::{Server, Store};

pub(super) const MOST_URIS: usize = 256;
const WATCHLIST_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// The URIs that a session has subscribed to, one a line. The transport puts it in the context.
#[derive(Clone)]
pub(crate) struct Watchlist {
    pub(super) store: Store,
    pub(super) key: String,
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
            let others = list
                .unwrap_or_default()
                .lines()
                .filter(|known| *known != uri);
            let uris: Vec<_> = others.chain(is_wanted.then_some(uri)).collect();
            is_full = uris.len() > MOST_URIS;
            (!is_full).then(|| uris.join("\n"))
        };
        self.store
            .update(&self.key, WATCHLIST_LIFETIME, &mut change)
            .await
            .map_err(RpcError::store_failed)?;
        if is_full {
            return Err(RpcError::invalid_params(&format!(
                "the session is at the limit of {MOST_URIS} subscriptions"
            )));
        }
        server.tell_all(notices::WATCHLIST, &self.key);
        Ok(())
    }
}
