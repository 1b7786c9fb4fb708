//! Who may reach the HTTP endpoint.

use std::fmt;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::auth::{AnyVerifier, Verifier};
use super::metadata::{Metadata, ScopePrefix};
use super::origin::Origin;
use crate::Context;

const TOKEN_VARIABLE: &str = "TOOLC_TOKEN";

/// The checks on HTTP requests. By default only loopback hosts and origins pass, with no token.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct HttpOptions {
    pub(super) token: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(super) origins: Vec<String>,
    is_behind_proxy: bool,
    pub(super) metadata: Option<Metadata>,
    /// The scopes that clients ask for first, in place of those of the read-only tools.
    pub(super) first_scopes: Option<Vec<String>>,
    pub(super) scope_prefix: ScopePrefix,
    pub(super) verifiers: AsUnwindSafe<Vec<Arc<dyn AnyVerifier>>>,
    #[cfg(feature = "oauth")]
    pub(super) oauth: AsUnwindSafe<Option<super::OAuth>>,
    pub(super) context: AsUnwindSafe<Option<Context>>,
}

/// Keeps `HttpOptions` unwind safe, as its API promises. That is sound, since no option is changed in place.
#[derive(Clone, Default)]
pub(super) struct AsUnwindSafe<T>(pub T);

impl<T> UnwindSafe for AsUnwindSafe<T> {}
impl<T> RefUnwindSafe for AsUnwindSafe<T> {}

impl<T> Deref for AsUnwindSafe<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl HttpOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The defaults, with the bearer token in `TOOLC_TOKEN` if that is set.
    pub fn from_env() -> Self {
        Self::new().with_token_from_env()
    }

    /// Requires `Authorization: Bearer TOKEN`. Its holder has every scope. An empty token lets no one in.
    #[must_use]
    pub fn token(self, token: impl Into<String>) -> Self {
        Self {
            token: Some(token.into()),
            ..self
        }
    }

    /// Also accepts this `Host` header: `tools.example.com`, or with a port to fix that too.
    #[must_use]
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Also accepts this `Origin` header, such as `https://app.example.com`, and lets its pages
    /// read the responses. `:*` at the end stands for any port.
    #[must_use]
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Says that something in front checks callers, so listening beyond loopback needs no token.
    #[must_use]
    pub fn behind_proxy(self) -> Self {
        Self {
            is_behind_proxy: true,
            ..self
        }
    }

    /// Takes the bearer tokens that `verifier` knows, beside any others.
    #[must_use]
    pub fn verifier(mut self, verifier: impl Verifier) -> Self {
        self.verifiers.0.push(Arc::new(verifier));
        self
    }

    /// Takes the access tokens of an issuer, and accepts the resource's host.
    ///
    /// Clients find the issuer under `/.well-known/oauth-protected-resource`. In a router of your
    /// own, give that path and those below it to the same service.
    #[cfg(feature = "oauth")]
    #[must_use]
    pub fn oauth(self, oauth: super::OAuth) -> Self {
        let mut options = self.allow_host(oauth.host());
        options.metadata = Some(oauth.metadata());
        options
            .verifiers
            .0
            .push(Arc::new(super::oauth::Explaining(oauth.clone())));
        Self {
            oauth: AsUnwindSafe(Some(oauth)),
            ..options
        }
    }

    /// Tells clients which issuer gives the tokens that your [`Verifier`] checks, and accepts the resource's host.
    ///
    /// `resource` is this server's public URL. `HttpOptions::oauth` does the same by itself.
    #[must_use]
    pub fn resource_metadata(
        mut self,
        issuer: impl Into<String>,
        resource: impl Into<String>,
    ) -> Self {
        let metadata = self.metadata.insert(Metadata {
            issuer: issuer.into(),
            resource: resource.into(),
        });
        self.hosts.extend(
            metadata
                .resource_uri()
                .and_then(|uri| uri.host().map(str::to_owned)),
        );
        self
    }

    /// The scopes that a client asks for first, as `--scopes` sets them. The default is those of the read-only tools.
    #[must_use]
    pub fn scopes(self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            first_scopes: Some(scopes.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// Puts this before each scope that clients are told of, as `--scope-prefix` does. A token may have it or not.
    #[must_use]
    pub fn scope_prefix(self, prefix: impl Into<String>) -> Self {
        Self {
            scope_prefix: ScopePrefix(prefix.into()),
            ..self
        }
    }

    /// Gives every call the values of `cx`.
    #[must_use]
    pub fn context(self, cx: &Context) -> Self {
        Self {
            context: AsUnwindSafe(Some(cx.clone())),
            ..self
        }
    }

    pub(crate) fn or_context(self, cx: &Context) -> Self {
        if self.context.is_some() {
            self
        } else {
            self.context(cx)
        }
    }

    pub(crate) fn with_token_from_env(self) -> Self {
        match std::env::var_os(TOKEN_VARIABLE) {
            Some(token) => self.token(token.to_string_lossy().trim()),
            None => self,
        }
    }

    pub(crate) fn has_empty_token(&self) -> bool {
        self.token.as_deref() == Some("")
    }

    pub(super) fn checks_tokens(&self) -> bool {
        self.token.is_some() || !self.verifiers.is_empty()
    }

    pub(super) fn can_check_tokens(&self) -> bool {
        #[cfg(feature = "oauth")]
        return self.oauth.as_ref().is_none_or(super::OAuth::has_keys);
        #[cfg(not(feature = "oauth"))]
        true
    }

    pub(super) fn is_guarded(&self) -> bool {
        self.checks_tokens() || self.is_behind_proxy
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let mut names = self
            .first_scopes
            .iter()
            .flatten()
            .chain([&self.scope_prefix.0]);
        if let Some(name) =
            names.find(|name| name.contains(|c: char| !c.is_ascii_graphic() || "\"\\".contains(c)))
        {
            return Err(format!(
                "{name:?} cannot be in a scope, which is ASCII with no spaces, quotes or backslashes"
            ));
        }
        match &self.metadata {
            Some(metadata) if metadata.url().is_none() => {
                return Err(format!(
                    "the resource {:?} is no URL such as https://tools.example.com/mcp",
                    metadata.resource
                ));
            }
            None if self.first_scopes.is_some() => {
                return Err("--scopes needs an issuer for clients to ask".to_owned());
            }
            _ => {}
        }
        match self
            .origins
            .iter()
            .find(|origin| Origin::parse_allowed(origin).is_none())
        {
            Some(origin) => Err(format!(
                "{origin:?} is no origin; give a scheme and a host with no path, such as https://app.example.com"
            )),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for HttpOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpOptions")
            .field("hosts", &self.hosts)
            .field("origins", &self.origins)
            .finish_non_exhaustive()
    }
}
