//! What a server needs to trust state that has been away: its keys and its store.

use std::sync::{Arc, OnceLock};

use crate::Store;
use crate::support::log;
use crate::support::seal::Keys;

const KEY_VARIABLE: &str = "TOOLC_STATE_KEY";
const SHORTEST_SOUND_KEY: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct Trust {
    pub store: Store,
    /// The keys from `Server::state_keys`, which replace those of the environment.
    pub given_keys: Option<Vec<String>>,
    pub keys: Arc<OnceLock<Keys>>,
}

impl Trust {
    fn shared_keys(&self) -> Vec<String> {
        let listed = std::env::var_os(KEY_VARIABLE).unwrap_or_default();
        let from_environment = || {
            listed
                .to_string_lossy()
                .split(',')
                .map(|key| key.trim().to_owned())
                .collect()
        };
        let mut keys = self.given_keys.clone().unwrap_or_else(from_environment);
        keys.retain(|key| !key.is_empty());
        keys
    }

    pub fn has_shared_key(&self) -> bool {
        !self.shared_keys().is_empty()
    }

    pub fn keys(&self) -> &Keys {
        self.keys.get_or_init(|| Keys::new(&self.shared_keys()))
    }

    /// Warns of a shared store with no shared key. It is no error, since a single process needs no key.
    #[cfg(feature = "redis")]
    pub fn warn_of_missing_key(&self) {
        if self.store.0.is_shared() && !self.has_shared_key() {
            log::warning_once(format_args!(
                "the store is shared and {KEY_VARIABLE} is not set, so another replica, or this one after a restart, will refuse the answers to its questions"
            ));
        }
    }

    /// Logs what is unsafe about the set-up. A server does this as it starts.
    pub fn warn_of_risks(&self, is_only_for_cursors: impl FnOnce() -> bool) {
        let keys = self.shared_keys();
        // `toolc dev` sets a key so that state outlasts a rebuild, and has no replicas.
        let is_alone = || is_only_for_cursors() || std::env::var_os("TOOLC_DEV").is_some();
        if !keys.is_empty() && !self.store.0.is_shared() && !is_alone() {
            log::warning_once(format_args!(
                "{KEY_VARIABLE} is set with no shared store, so one yes could be used once on each replica; add --store redis://…"
            ));
        }
        if keys.iter().any(|key| key.len() < SHORTEST_SOUND_KEY) {
            log::warning_once(format_args!(
                "a key in {KEY_VARIABLE} could be guessed; use at least {SHORTEST_SOUND_KEY} random characters"
            ));
        }
    }
}
