//! What an API is shown to let a request in.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::style::escape;

/// A shorter value would be found in ordinary text.
const SHORTEST_SECRET: usize = 6;
const REDACTED: &[u8] = b"[redacted]";

/// One caller's credentials for the upstream. In a call's [`Context`](crate::Context), they
/// replace all of those in the manifest.
///
/// ```
/// use toolc::{Call, Credentials, Server};
///
/// # fn token_of(_: Option<&toolc::Caller>) -> String { String::new() }
/// let server = Server::new("forge", "1.0.0").hook(|call: Call| async move {
///     let token = token_of(call.context().caller());
///     call.with(Credentials::new().bearer(token)).run().await
/// });
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Credentials {
    pub(super) headers: Vec<(String, String)>,
    pub(super) query: Vec<(String, String)>,
    /// Each spelling that must not come back in a reply.
    secrets: Vec<String>,
}

impl Credentials {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let value = value.into();
        // The secret is what follows a scheme such as `Bearer`.
        self.keep_secret(
            value
                .trim()
                .split_once(' ')
                .map_or(&*value, |(_, secret)| secret),
        );
        self.headers.push((name.into(), value));
        self
    }

    /// Adds a key to the query.
    #[must_use]
    pub fn query(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let value = value.into();
        self.keep_secret(&value);
        self.query.push((name.into(), value));
        self
    }

    /// Adds `Authorization: Bearer TOKEN`.
    #[must_use]
    pub fn bearer(self, token: impl AsRef<str>) -> Self {
        self.header("authorization", format!("Bearer {}", token.as_ref()))
    }

    /// Adds basic authentication.
    #[must_use]
    pub fn basic(mut self, user: impl AsRef<str>, password: impl AsRef<str>) -> Self {
        let user = user.as_ref();
        let password = password.as_ref();
        // With no password, the user's name is a key.
        self.keep_secret(if password.is_empty() { user } else { password });
        let encoded = STANDARD.encode(format!("{user}:{password}"));
        self.header("authorization", format!("Basic {encoded}"))
    }

    pub(super) fn keep_secret(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_SECRET {
            let in_json = crate::json::quoted(secret);
            let in_json = &in_json[1..in_json.len() - 1];
            for spelling in [
                secret,
                &escape(secret),
                in_json,
                &in_json.replace('/', "\\/"),
            ] {
                if !self.secrets.iter().any(|known| known == spelling) {
                    self.secrets.push(spelling.to_owned());
                }
            }
        }
    }

    /// Removes the secrets from what an API has echoed.
    pub(super) fn redact(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        for secret in &self.secrets {
            let mut clean = Vec::new();
            let mut done = 0;
            for at in memchr::memmem::find_iter(&bytes, secret) {
                clean.extend_from_slice(&bytes[done..at]);
                clean.extend_from_slice(REDACTED);
                done = at + secret.len();
            }
            if done > 0 {
                clean.extend_from_slice(&bytes[done..]);
                bytes = clean;
            }
        }
        bytes
    }

    pub(super) fn redact_text(&self, text: impl AsRef<[u8]>) -> String {
        String::from_utf8_lossy(&self.redact(text.as_ref().to_vec())).into_owned()
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}
