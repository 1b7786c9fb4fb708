//! `Mcp-Session-Id`, which a server gives out only if it can ask, log, or announce changes.
//!
//! Before 2026-07-28 a client gives its capabilities only in `initialize`, and answers a question in a POST of its own.
//! If the server can ask, the id carries the capabilities, sealed and bound to the caller, so no replica has to
//! remember them. A proxy routes by the id, which brings each answer to the process that waits for it. For any other
//! server the id is only a name, which replicas take with no shared key. If tools can be added to such a server, they
//! may ask, so the name then carries the capabilities too.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use http::{HeaderName, HeaderValue};

use crate::protocol::client::Client;
use crate::protocol::subscription;
use crate::questions::capabilities::Capabilities;
use crate::support::lock;
use crate::support::seal::{digest, random_id};
use crate::version::Version;
use crate::{Context, LogLevel, Server};

pub(super) const HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const FORMAT: &str = "1";

#[derive(Clone)]
pub(super) struct HttpSession {
    pub client: Client,
    /// The session's unique name.
    pub name: String,
}

fn purpose(cx: &Context) -> String {
    cx.caller().map_or("session".to_owned(), |caller| {
        format!("session of {}", caller.subject())
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sessions {
    None,
    Named,
    Sealed,
}

impl Sessions {
    pub fn of(server: &Server) -> Self {
        if server.may_ask() {
            Self::Sealed
        } else if subscription::may_change(server) || server.identity().has_logging {
            Self::Named
        } else {
            Self::None
        }
    }

    pub fn mint(self, server: &Server, client: Client, cx: &Context) -> Option<HeaderValue> {
        let name = random_id()?;
        let text = format!(
            "{FORMAT} {} {} {name}",
            client.version.name(),
            client.capabilities.0
        );
        match self {
            Self::None => None,
            Self::Named if server.tools_may_change() => text.replace(' ', ".").try_into().ok(),
            Self::Named => name.try_into().ok(),
            Self::Sealed => server
                .trust()
                .keys()
                .seal(&purpose(cx), &text)?
                .try_into()
                .ok(),
        }
    }

    pub fn open(self, server: &Server, id: &HeaderValue, cx: &Context) -> Option<HttpSession> {
        if self != Self::Sealed {
            let name = digest(&[purpose(cx).as_bytes(), id.as_bytes()]);
            // A client may claim any capabilities in `initialize`, so those in the id need no seal.
            let described = id.to_str().ok().filter(|_| server.tools_may_change());
            let client = described.and_then(|id| Some(read(id, '.')?.client));
            return Some(HttpSession {
                client: client.unwrap_or(Client::remote(Version::V2025_03_26)),
                name,
            });
        }
        let text = server
            .trust()
            .keys()
            .open(&purpose(cx), id.to_str().ok()?)?;
        read(&text, ' ')
    }
}

fn read(text: &str, separator: char) -> Option<HttpSession> {
    let [FORMAT, version, capabilities, name] = text.split(separator).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let client = Client {
        capabilities: Capabilities(capabilities.parse().ok()?),
        ..Client::remote(Version::parse(version.as_bytes())?)
    };
    Some(HttpSession {
        client,
        name: name.to_owned(),
    })
}

/// The log levels that sessions have set in this process.
#[derive(Default)]
pub(super) struct LogLevels(Mutex<HashMap<String, Option<LogLevel>>>);

impl LogLevels {
    /// Sessions never say that they have ended, so all are forgotten now and then.
    const MOST: usize = 10_000;

    pub fn set(&self, session: &HttpSession, level: Option<LogLevel>) {
        let mut levels = lock(&self.0);
        if levels.len() >= Self::MOST {
            levels.clear();
        }
        levels.insert(session.name.clone(), level);
    }

    pub fn apply(&self, session: &mut HttpSession) {
        if let Some(level) = lock(&self.0).get(&session.name) {
            session.client.log_level = *level;
        }
    }
}

/// The requests in flight that a `notifications/cancelled` can name, by session and id.
#[derive(Clone, Default)]
pub(super) struct Cancellable(Arc<Mutex<HashMap<(String, String), Context>>>);

/// Keeps a request in [`Cancellable`].
pub(super) struct Listed(Cancellable, (String, String));

impl Cancellable {
    fn key(session: &HttpSession, id: &str) -> (String, String) {
        (session.name.clone(), id.to_owned())
    }

    pub fn add(&self, session: &HttpSession, id: &str, cx: &Context) -> Listed {
        let key = Self::key(session, id);
        lock(&self.0).insert(key.clone(), cx.clone());
        Listed(self.clone(), key)
    }

    pub fn has(&self, session: &HttpSession, id: &str) -> bool {
        lock(&self.0).contains_key(&Self::key(session, id))
    }

    pub fn cancel(&self, session: &HttpSession, id: &str) {
        if let Some(cx) = lock(&self.0).get(&Self::key(session, id)) {
            cx.cancel();
        }
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&self.0.0).remove(&self.1);
    }
}
