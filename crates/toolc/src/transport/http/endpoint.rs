//! What the requests to one MCP endpoint share.

use std::sync::Arc;

use http::Method;
use http::request::Parts;

use super::HttpOptions;
use super::auth::Gate;
use super::budget::Budget;
use super::headers::Accepts;
use super::metadata::METADATA_PATH;
use super::origin::Origin;
use super::session::{Cancellable, HttpSession, LogLevels, Sessions};
use crate::protocol::watchlist::Watchlist;
use crate::questions::unanswered::Unanswered;
use crate::support::shares::{Owner, Share, Shares};
use crate::version::Version;
use crate::{Context, Limits, Server};

pub(super) struct Endpoint {
    pub server: Server,
    pub limits: Limits,
    pub options: HttpOptions,
    pub origins: Vec<Origin>,
    pub slots: Arc<Shares>,
    pub requests: Arc<Budget>,
    pub replies: Arc<Budget>,
    pub gate: Gate,
    pub sessions: Sessions,
    pub log_levels: LogLevels,
    /// The values that every call gets.
    pub host: Context,
    pub unanswered: Arc<Unanswered>,
    pub cancellable: Cancellable,
    /// Cancelled when the grace period begins.
    pub stopping: Context,
    /// Cancelled when the grace period ends with calls still in flight.
    pub abandoning: Context,
}

/// What a request's headers settle, once they have passed the checks.
pub(super) struct Negotiated {
    pub accepts: Accepts,
    /// The revision of `MCP-Protocol-Version`, or `None` for one that is not known.
    pub version: Option<Version>,
    pub session: Option<Box<HttpSession>>,
}

impl Endpoint {
    pub fn new(server: &Server, options: HttpOptions) -> Self {
        let limits = *server.get_limits();
        server.prepare();
        Self {
            gate: Gate::new(server, &options),
            sessions: Sessions::of(server),
            log_levels: LogLevels::default(),
            host: options
                .context
                .clone()
                .0
                .unwrap_or_default()
                .serving(server),
            // A call keeps its slot while it waits for an answer, so unanswered questions may take only half.
            unanswered: Unanswered::new(limits.calls_in_flight.div_ceil(2)),
            cancellable: Cancellable::default(),
            stopping: Context::new(),
            abandoning: Context::new(),
            server: server.clone(),
            limits,
            origins: options
                .origins
                .iter()
                .filter_map(|origin| Origin::parse_allowed(origin))
                .collect(),
            options,
            slots: Arc::default(),
            requests: Budget::new(limits.bytes_in_flight(), limits.message_size),
            replies: Budget::new(limits.unread_replies, 0),
        }
    }

    /// Whether a call could begin now.
    pub fn has_room(&self) -> bool {
        self.slots.taken() < self.limits.calls_in_flight
    }

    #[inline]
    pub fn free_slot(&self, caller: Owner) -> Option<Share> {
        self.slots.try_take(caller, self.limits.calls_in_flight)
    }

    pub fn no_slot(&self) -> String {
        let limit = self.limits.calls_in_flight;
        let reached = if self.has_room() {
            "this caller's share of the limit"
        } else {
            "the limit"
        };
        format!("calls in flight are at {reached} of {limit} (calls_in_flight)")
    }

    /// The document that tells a client how to get a token, if that is what the request is for.
    pub fn metadata(&self, parts: &Parts) -> Option<String> {
        let is_asked = parts.method != Method::POST && parts.uri.path().starts_with(METADATA_PATH);
        let metadata = self.options.metadata.as_ref().filter(|_| is_asked)?;
        Some(metadata.document(&self.gate.first_scopes))
    }

    pub fn watchlist(&self, session: &HttpSession) -> Watchlist {
        Watchlist::new(self.server.store_in_use().clone(), &session.name)
    }
}
