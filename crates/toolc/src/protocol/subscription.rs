//! Passes the notices of change that one client wants on to it.
//!
//! Under 2026-07-28 the request says what it wants. Before that, a client hears of every list, and
//! of the URIs on its session's watchlist.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::error::RpcError;
use super::peer::Peer;
use super::watchlist::Watchlist;
use crate::Server;
use crate::json::Object;
use crate::server::hub::Notices;
use crate::server::notice::Notice;
use crate::support::shares::Share;
use crate::support::uri::is_alike;

const RENEWAL: Duration = Duration::from_secs(600);
const RETRY: Duration = Duration::from_secs(1);

pub(super) const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
/// Each list, and the flag that asks for its changes.
pub(super) const LISTS: [(&str, &str); 3] = [
    ("tools", "toolsListChanged"),
    ("prompts", "promptsListChanged"),
    ("resources", "resourcesListChanged"),
];

pub(super) fn list_may_change(server: &Server, list: &str) -> bool {
    match list {
        "prompts" => !server.registry().prompts.is_empty(),
        "resources" => !server.registry().resources.is_empty(),
        _ => server.tools_may_change(),
    }
}

/// Whether a client could ever hear of a change.
#[cfg(feature = "http")]
pub(crate) fn may_change(server: &Server) -> bool {
    LISTS.iter().any(|list| list_may_change(server, list.0))
}

pub(crate) struct Subscription {
    peer: Peer,
    notices: Notices,
    _share: Share,
    /// The id of its `subscriptions/listen`, as JSON text.
    pub(super) id: Option<String>,
    /// Which of [`LISTS`] it wants.
    pub(super) lists: [bool; 3],
    pub(super) uris: Vec<String>,
    watchlist: Option<Watchlist>,
    /// When the watchlist is next read and renewed.
    next_reload: Instant,
    /// Whether the last reload of the watchlist failed, so that the session may watch URIs that are not known here.
    is_stale: bool,
}

impl Subscription {
    /// Subscribes to every change from now on, unless the limit on subscriptions is reached.
    pub(super) fn new(server: &Server, peer: Peer) -> Result<Self, RpcError> {
        let limit = server.get_limits().subscriptions;
        let open = &server.hub().subscriptions;
        let Some(share) = open.try_take(peer.caller, limit) else {
            let reached = if open.taken() < limit {
                "this caller's share of the limit"
            } else {
                "the limit"
            };
            return Err(RpcError::busy(format!(
                "The server is busy: open subscriptions are at {reached} of {limit} (subscriptions)"
            )));
        };
        Ok(Self {
            peer,
            notices: server.hub().listen(),
            _share: share,
            id: None,
            lists: [false; 3],
            uris: Vec::new(),
            watchlist: None,
            next_reload: Instant::now(),
            is_stale: false,
        })
    }

    pub fn for_session(
        server: &Server,
        peer: Peer,
        watchlist: Watchlist,
    ) -> Result<Self, RpcError> {
        let lists = LISTS.map(|list| list_may_change(server, list.0));
        Ok(Self {
            lists,
            watchlist: Some(watchlist),
            ..Self::new(server, peer)?
        })
    }

    /// Runs until the server closes.
    pub async fn run(mut self) {
        self.acknowledge().await;
        self.reload().await;
        loop {
            match timeout_at(self.next_reload, self.notices.next()).await {
                Err(_) => self.reload().await,
                Ok(Notice::Closing) => return,
                Ok(Notice::Missed) => {
                    self.reload().await;
                    self.announce(|_| true, |_| true).await;
                }
                Ok(Notice::List(changed)) => {
                    self.announce(|list| *list == *changed, |_| false).await
                }
                Ok(Notice::Updated(changed)) => {
                    self.announce(|_| false, |uri| is_alike(uri, &changed))
                        .await
                }
                Ok(Notice::Watchlist(key))
                    if self.watchlist.as_ref().is_some_and(|own| own.has_key(&key)) =>
                {
                    self.reload().await
                }
                Ok(Notice::Watchlist(_) | Notice::Task(_)) => {}
            }
        }
    }

    /// Tells the client of those lists and URIs that it wants, and that have changed.
    async fn announce(
        &self,
        is_changed_list: impl Fn(&str) -> bool,
        is_changed_uri: impl Fn(&str) -> bool,
    ) {
        for (list, _) in self.wanted().filter(|list| is_changed_list(list.0)) {
            self.send(&format!("notifications/{list}/list_changed"), |_| {})
                .await;
        }
        for uri in self.uris.iter().filter(|uri| is_changed_uri(uri)) {
            self.send("notifications/resources/updated", |params| {
                params.string("uri", uri)
            })
            .await;
        }
    }

    fn wanted(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        LISTS
            .into_iter()
            .zip(self.lists)
            .filter(|list| list.1)
            .map(|list| list.0)
    }

    async fn acknowledge(&self) {
        let honoured = |params: &mut Object<'_>| {
            params.object("notifications", |honoured| {
                for (_, flag) in self.wanted() {
                    honoured.flag(flag, true);
                }
                if !self.uris.is_empty() {
                    honoured.strings(
                        "resourceSubscriptions",
                        self.uris.iter().map(String::as_str),
                    );
                }
            });
        };
        if self.id.is_some() {
            self.send("notifications/subscriptions/acknowledged", honoured)
                .await;
        }
    }

    async fn reload(&mut self) {
        let was_stale = self.is_stale;
        if let Some(watchlist) = &self.watchlist {
            self.is_stale = watchlist.refresh(&mut self.uris).await.is_err();
        }
        self.next_reload = Instant::now() + if self.is_stale { RETRY } else { RENEWAL };
        if was_stale && !self.is_stale {
            self.announce(|_| false, |_| true).await;
        }
    }

    async fn send(&self, method: &str, members: impl FnOnce(&mut Object<'_>)) {
        let params = Object::text(|params| {
            members(params);
            if let Some(id) = &self.id {
                params.object("_meta", |meta| meta.json(SUBSCRIPTION_KEY, id));
            }
        });
        self.peer.notify_in_turn(method, &params).await;
    }
}
