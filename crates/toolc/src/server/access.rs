//! A server's own rules on callers and their confirmations.

use crate::{Caller, Server};

impl Server {
    /// Gives every caller who has `scope` the `others` too, as `impliedScopes` in the manifest does.
    #[must_use]
    pub fn scope_implies(self, scope: &str, others: impl IntoIterator<Item: Into<String>>) -> Self {
        let pairs = others
            .into_iter()
            .map(|other| (scope.to_owned(), other.into()));
        self.change(|inner| inner.policy.implied_scopes.extend(pairs))
    }

    /// Puts a box in each confirmation that the person must tick, as `confirmCheckbox` in the manifest does.
    /// Use it for clients that accept an empty form without showing it.
    #[must_use]
    pub fn confirm_with_checkbox(self) -> Self {
        self.change(|inner| inner.policy.has_checkbox = true)
    }

    /// The caller with the scopes that its own imply, or `None` if that adds no scope.
    pub(crate) fn with_implied_scopes(&self, caller: &Caller) -> Option<Caller> {
        let mut wider: Option<Caller> = None;
        loop {
            let known = wider.as_ref().unwrap_or(caller);
            let mut implied = self.policy().implied_scopes.iter();
            match implied.find(|(held, other)| known.has_scope(held) && !known.has_scope(other)) {
                Some((_, other)) => wider = Some(known.clone().with_scopes([other])),
                None => return wider,
            }
        }
    }

    /// The scopes of all read-only operations, which a client should ask for first.
    #[cfg(feature = "http")]
    pub(crate) fn basic_scopes(&self) -> Vec<String> {
        let reading = self
            .registry()
            .all()
            .filter(|operation| operation.is_read_only());
        let scopes =
            std::collections::BTreeSet::from_iter(reading.flat_map(crate::tool::Operation::scopes));
        scopes
            .into_iter()
            .map(|scope| (*scope).to_owned())
            .collect()
    }

    /// Whether a scope means anything to this server.
    #[cfg(feature = "http")]
    pub(crate) fn knows_scope(&self, scope: &str) -> bool {
        self.registry()
            .all()
            .any(|operation| operation.scopes().contains(&scope))
            || self
                .policy()
                .implied_scopes
                .iter()
                .any(|(held, _)| held == scope)
    }
}
