//! Who may reach the HTTP endpoint.

use std::fmt;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::auth::{AnyVerifier, Verifier};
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
    pub(super) verifiers: AsUnwindSafe<Vec<Arc<dyn AnyVerifier>>>,
    #[cfg(feature = "oauth")]
    pub(super) oauth: AsUnwindSafe<Option<super::OAuth>>,
    pub(super) context: AsUnwindSafe<Option<Context>>,
}

/// The options are promised to be `UnwindSafe`. Nothing of theirs is changed in place.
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
        options
            .verifiers
            .0
            .push(Arc::new(super::oauth::Explaining(oauth.clone())));
        Self {
            oauth: AsUnwindSafe(Some(oauth)),
            ..options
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

    #[cfg_attr(not(feature = "oauth"), expect(unused_variables))]
    pub(super) fn metadata(&self, scopes: &[&str]) -> Option<String> {
        #[cfg(feature = "oauth")]
        return self.oauth.as_ref().map(|oauth| oauth.metadata(scopes));
        #[cfg(not(feature = "oauth"))]
        None
    }

    pub(super) fn metadata_url(&self) -> Option<String> {
        #[cfg(feature = "oauth")]
        return self.oauth.as_ref().map(super::OAuth::metadata_url);
        #[cfg(not(feature = "oauth"))]
        None
    }

    pub(crate) fn check(&self) -> Result<(), String> {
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
