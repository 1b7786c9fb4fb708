//! `Mcp-Session-Id`, which a server gives out only if it can ask.
//!
//! Before 2026-07-28 a client says what it can do only in `initialize`, and answers in a POST of
//! its own. The id carries the first, sealed and bound to the caller, so no replica has to remember
//! it. A proxy routes by the id, which brings the second to the process that waits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use http::{HeaderName, HeaderValue};

use crate::handler::ask::question::Abilities;
use crate::protocol::client::Client;
use crate::support::lock;
use crate::support::seal::random_id;
use crate::version::Version;
use crate::{Context, Server};

pub(super) const HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const FORMAT: &str = "1";

#[derive(Clone)]
pub(super) struct Session {
    pub client: Client,
    /// What tells it from all others.
    pub name: String,
}

fn purpose(cx: &Context) -> String {
    cx.caller().map_or("session".to_owned(), |caller| {
        format!("session of {}", caller.subject())
    })
}

impl Session {
    pub fn mint(server: &Server, client: Client, cx: &Context) -> Option<HeaderValue> {
        let text = format!(
            "{FORMAT} {} {} {}",
            client.version.name(),
            client.abilities.0,
            random_id()?
        );
        server
            .state()
            .keys()
            .seal(&purpose(cx), &text)?
            .try_into()
            .ok()
    }

    pub fn open(server: &Server, id: &HeaderValue, cx: &Context) -> Option<Self> {
        let text = server
            .state()
            .keys()
            .open(&purpose(cx), id.to_str().ok()?)?;
        let [FORMAT, version, abilities, name] = text.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let client = Client {
            abilities: Abilities(abilities.parse().ok()?),
            ..Client::remote(Version::parse(version.as_bytes())?)
        };
        Some(Self {
            client,
            name: name.to_owned(),
        })
    }
}

/// The requests in flight that a `notifications/cancelled` can name, by session and id.
#[derive(Clone, Default)]
pub(super) struct Cancellable(Arc<Mutex<HashMap<(String, String), Context>>>);

/// Keeps a request in [`Cancellable`].
pub(super) struct Listed(Cancellable, (String, String));

impl Cancellable {
    pub fn add(&self, session: &Session, id: &str, cx: &Context) -> Listed {
        let key = (session.name.clone(), id.to_owned());
        lock(&self.0).insert(key.clone(), cx.clone());
        Listed(self.clone(), key)
    }

    pub fn cancel(&self, session: &Session, id: &str) {
        if let Some(cx) = lock(&self.0).get(&(session.name.clone(), id.to_owned())) {
            cx.cancel();
        }
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&self.0.0).remove(&self.1);
    }
}
