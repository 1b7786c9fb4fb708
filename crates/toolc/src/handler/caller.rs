//! Who is calling.

use std::sync::Arc;

use serde_json::Value;

/// A verified caller. Clones are cheap.
///
/// Over HTTP a token gives one. A host or a test puts one in the [`Context`](crate::Context):
///
/// ```
/// use toolc::{Caller, Context};
///
/// let cx = Context::new().with(Caller::new("li").with_scopes(["issues:read"]));
/// assert!(cx.caller().is_some_and(|caller| caller.has_scope("issues:read")));
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Caller(Arc<Inner>);

#[derive(Debug, Clone, Default, PartialEq)]
struct Inner {
    subject: String,
    scopes: Vec<String>,
    has_every_scope: bool,
    claims: Value,
}

impl Caller {
    /// A caller with no scopes. The subject must be unique: confirmations and tasks belong to it.
    pub fn new(subject: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            subject: subject.into(),
            ..Inner::default()
        }))
    }

    /// Adds scopes.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        Arc::make_mut(&mut self.0)
            .scopes
            .extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Gives it every scope, as whoever starts a stdio server has.
    #[must_use]
    pub fn with_every_scope(mut self) -> Self {
        Arc::make_mut(&mut self.0).has_every_scope = true;
        self
    }

    /// Sets what else is known of it, such as its tenant.
    #[must_use]
    pub fn with_claims(mut self, claims: Value) -> Self {
        Arc::make_mut(&mut self.0).claims = claims;
        self
    }

    /// Who it is: a token's `sub`, `local` on stdio, or `token` for a holder of `TOOLC_TOKEN`.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// The scopes that it was given by name. To test for one, use [`Caller::has_scope`].
    pub fn scopes(&self) -> &[String] {
        &self.0.scopes
    }

    /// Whether it has this scope.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0.has_every_scope || self.0.scopes.iter().any(|own| own == scope)
    }

    /// A token's claims, or null.
    pub fn claims(&self) -> &Value {
        &self.0.claims
    }

    /// Who the call slots and subscriptions that it takes are counted against. A shared token
    /// stands for all of a server's clients, so it is not held to one caller's share.
    #[cfg(feature = "http")]
    pub(crate) fn as_owner(&self) -> crate::support::shares::Owner {
        use std::hash::{DefaultHasher, Hash, Hasher};
        let is_everyone = self.0.has_every_scope && matches!(self.subject(), "token" | "local");
        (!is_everyone).then(|| {
            let mut hasher = DefaultHasher::new();
            self.subject().hash(&mut hasher);
            hasher.finish()
        })
    }
}
