//! Passes the notices of change that one client wants on to it.
//!
//! Under 2026-07-28 the request says what it wants. Before that, a client hears of every list, and
//! of the URIs on its session's watchlist.

use tokio::time::{Instant, timeout_at};

use super::error::RpcError;
use super::peer::Peer;
use super::watchlist::{RENEWAL, Watchlist};
use crate::Server;
use crate::json::Object;
use crate::server::hub::{Notices, notices, split};
use crate::support::counter::Counted;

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
        _ => server.hub().tools_may_change(),
    }
}

/// Whether a client could ever hear of a change.
#[cfg(feature = "http")]
pub(crate) fn may_change(server: &Server) -> bool {
    LISTS.iter().any(|list| list_may_change(server, list.0))
}

pub(crate) struct Listener {
    peer: Peer,
    notices: Notices,
    _counted: Counted,
    /// The id of its `subscriptions/listen`, as JSON text.
    pub(super) id: Option<String>,
    /// Which of [`LISTS`] it wants.
    pub(super) lists: [bool; 3],
    pub(super) uris: Vec<String>,
    watchlist: Option<Watchlist>,
}

impl Listener {
    /// It hears of every change from this moment on.
    pub(super) fn new(server: &Server, peer: Peer) -> Result<Self, RpcError> {
        let limit = server.get_limits().subscriptions;
        let open = &server.hub().subscriptions;
        if open.count() >= limit {
            return Err(RpcError::internal(format!(
                "The server is busy: open subscriptions are at the limit of {limit} (subscriptions)"
            )));
        }
        Ok(Self {
            peer,
            notices: server.hub().listen(server.name()),
            _counted: open.enter(),
            id: None,
            lists: [false; 3],
            uris: Vec::new(),
            watchlist: None,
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
        let mut renewal = Instant::now() + RENEWAL;
        loop {
            let Ok(notice) = timeout_at(renewal, self.notices.next()).await else {
                renewal = Instant::now() + RENEWAL;
                self.reload().await;
                continue;
            };
            let (word, about) = split(&notice);
            let is_missed = word == notices::MISSED;
            if word == notices::CLOSING {
                return;
            }
            let is_own =
                |watchlist: &Watchlist| word == notices::WATCHLIST && watchlist.is_named(about);
            if is_missed || self.watchlist.as_ref().is_some_and(is_own) {
                self.reload().await;
            }
            for (list, _) in self
                .wanted()
                .filter(|list| is_missed || word == notices::LIST && about == list.0)
            {
                self.send(&format!("notifications/{list}/list_changed"), |_| {})
                    .await;
            }
            for uri in self
                .uris
                .iter()
                .filter(|uri| is_missed || word == notices::UPDATED && about == *uri)
            {
                self.send("notifications/resources/updated", |params| {
                    params.string("uri", uri)
                })
                .await;
            }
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
        if let Some(watchlist) = &self.watchlist {
            watchlist.refresh(&mut self.uris).await;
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
