//! The credentials that a request to an API carries.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::secrets::Secrets;
use super::tables::Place;

/// One caller's credentials for the upstream. In a call's [`Context`](crate::Context), they replace those in the
/// manifest. A manifest's header with `${caller.…}` is still sent,
/// unless these credentials have a header of the same name.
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
    pub(super) secrets: Secrets,
}

impl Credentials {
    /// Empty credentials.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a header. Its value is a secret, which is redacted where a reply echoes it.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let value = value.into();
        // The secret is what follows a scheme such as `Bearer`.
        self.secrets.add(
            value
                .trim()
                .split_once(' ')
                .map_or(&*value, |(_, secret)| secret),
        );
        self.plain_header(name, value)
    }

    /// Adds a header that is no secret, such as a user's name.
    #[must_use]
    pub fn plain_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Adds a key to the query.
    #[must_use]
    pub fn query(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let value = value.into();
        self.secrets.add(&value);
        self.query.push((name.into(), value));
        self
    }

    /// Adds `Authorization: Bearer TOKEN`.
    #[must_use]
    pub fn bearer(self, token: impl AsRef<str>) -> Self {
        self.header("authorization", format!("Bearer {}", token.as_ref()))
    }

    pub(super) fn list_of(&mut self, place: Place) -> &mut Vec<(String, String)> {
        if place == Place::Header {
            &mut self.headers
        } else {
            &mut self.query
        }
    }

    /// Appends other credentials. In a request, their values replace any of the same name.
    pub(super) fn extend(&mut self, others: &Self) {
        self.headers.extend_from_slice(&others.headers);
        self.query.extend_from_slice(&others.query);
        self.secrets.extend(&others.secrets);
    }

    /// Adds basic authentication.
    #[must_use]
    pub fn basic(mut self, user: impl AsRef<str>, password: impl AsRef<str>) -> Self {
        let user = user.as_ref();
        let password = password.as_ref();
        // With no password, the user's name is a key.
        self.secrets
            .add(if password.is_empty() { user } else { password });
        let encoded = STANDARD.encode(format!("{user}:{password}"));
        self.header("authorization", format!("Basic {encoded}"))
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}
