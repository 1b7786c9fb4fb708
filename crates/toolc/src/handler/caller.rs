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
    /// Whoever started the process, or holds its one token.
    is_operator: bool,
    /// With `None`, the roles come from the claims.
    roles: Option<Vec<String>>,
    claims: Arc<Value>,
    token: Option<Token>,
}

#[derive(Clone, PartialEq)]
struct Token(Arc<str>);

impl std::fmt::Debug for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[token]")
    }
}

const ROLE_CLAIMS: [&str; 2] = ["roles", "groups"];

/// A claim that is one text, or a list of them.
pub(crate) fn texts(claim: &Value) -> impl Iterator<Item = &str> {
    let items = claim
        .as_array()
        .map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

/// A key may itself hold dots, as Auth0's URLs do.
fn at_path<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let inside = |(dot, _)| at_path(value.get(&path[..dot])?, &path[dot + 1..]);
    value
        .get(path)
        .or_else(|| path.match_indices('.').find_map(inside))
}

impl Caller {
    /// A caller with no scopes. The subject must be unique: confirmations and tasks belong to it.
    pub fn new(subject: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            subject: subject.into(),
            ..Inner::default()
        }))
    }

    pub(crate) fn operator(subject: &str) -> Self {
        let mut caller = Self::new(subject).with_every_scope();
        Arc::make_mut(&mut caller.0).is_operator = true;
        caller
    }

    /// Adds scopes.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        Arc::make_mut(&mut self.0)
            .scopes
            .extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Gives the caller every scope, as whoever starts a stdio server has.
    #[must_use]
    pub fn with_every_scope(mut self) -> Self {
        Arc::make_mut(&mut self.0).has_every_scope = true;
        self
    }

    /// Sets the caller's claims, such as its tenant.
    #[must_use]
    pub fn with_claims(mut self, claims: Value) -> Self {
        Arc::make_mut(&mut self.0).claims = Arc::new(claims);
        self
    }

    /// Adds roles. A caller that is given none has those of its claims `roles` and `groups`.
    #[must_use]
    pub fn with_roles(mut self, roles: impl IntoIterator<Item: Into<String>>) -> Self {
        let own = Arc::make_mut(&mut self.0).roles.get_or_insert_default();
        own.extend(roles.into_iter().map(Into::into));
        self
    }

    /// Sets the access token that the caller presented, which an upstream's `grant` trades for a token of the API.
    /// Nothing else can read it.
    #[must_use]
    pub fn with_token(mut self, token: &str) -> Self {
        Arc::make_mut(&mut self.0).token = Some(Token(token.into()));
        self
    }

    #[cfg(feature = "forward")]
    pub(crate) fn token(&self) -> Option<&str> {
        Some(&self.0.token.as_ref()?.0)
    }

    /// Whether the caller has this role.
    /// The callers `local` and `token` have every role, unless their claims name some.
    pub fn has_role(&self, role: &str) -> bool {
        if let Some(roles) = &self.0.roles {
            return roles.iter().any(|own| own == role);
        }
        let mut listed = ROLE_CLAIMS
            .iter()
            .filter_map(|name| self.claims().get(name))
            .peekable();
        self.0.is_operator && listed.peek().is_none()
            || listed.flat_map(texts).any(|own| own == role)
    }

    /// The claim at a path such as `realm_access.roles`, unless it is absent or null.
    pub fn claim(&self, path: &str) -> Option<&Value> {
        at_path(self.claims(), path).filter(|claim| !claim.is_null())
    }

    /// Who the caller is: a token's `sub`, `local` on stdio, or `token` for a holder of `TOOLC_TOKEN`.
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

    /// The owner that this caller's call slots and subscriptions count against. The operator has none: a shared token
    /// stands for all of a server's clients, so it is not held to one caller's share.
    #[cfg(feature = "http")]
    pub(crate) fn as_owner(&self) -> crate::support::shares::Owner {
        use std::hash::{DefaultHasher, Hash, Hasher};
        (!self.0.is_operator).then(|| {
            let mut hasher = DefaultHasher::new();
            self.subject().hash(&mut hasher);
            hasher.finish()
        })
    }
}
