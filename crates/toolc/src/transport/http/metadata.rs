//! What tells a client how to get a token: the document of RFC 9728, and the names of scopes.

use crate::Caller;
use crate::json::Object;

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// OpenID Connect's own scopes belong to no API, so they never have its prefix.
const UNPREFIXED: [&str; 4] = ["openid", "profile", "email", "offline_access"];

#[derive(Clone)]
pub(super) struct Metadata {
    pub issuer: String,
    /// This server's public URL, as it was given.
    pub resource: String,
}

impl Metadata {
    /// The resource, unless it is no URL.
    pub fn resource_uri(&self) -> Option<http::Uri> {
        let uri: http::Uri = self.resource.parse().ok()?;
        (matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some()).then_some(uri)
    }

    /// Where the document is.
    pub fn url(&self) -> Option<String> {
        let uri = self.resource_uri()?;
        let origin = format!("{}://{}", uri.scheme_str()?, uri.authority()?).to_ascii_lowercase();
        Some(format!(
            "{origin}{METADATA_PATH}{}",
            uri.path().trim_end_matches('/')
        ))
    }

    pub fn document(&self, scopes: &[String]) -> String {
        Object::text(|metadata| {
            metadata.string("resource", &self.resource);
            metadata.strings("authorization_servers", [self.issuer.as_str()]);
            metadata.strings("bearer_methods_supported", ["header"]);
            if !scopes.is_empty() {
                metadata.strings("scopes_supported", scopes.iter().map(String::as_str));
            }
        })
    }
}

/// What an issuer puts before the names of this server's scopes.
#[derive(Clone, Default)]
pub(super) struct ScopePrefix(pub String);

impl ScopePrefix {
    /// The name that a client has to ask for.
    pub fn advertised(&self, scope: &str) -> String {
        let is_whole = scope.starts_with(&self.0) || UNPREFIXED.contains(&scope);
        format!("{}{scope}", if is_whole { "" } else { &self.0 })
    }

    /// Tokens and manifests may each have a name with the prefix or without, so the caller gets both.
    pub fn with_both_names(&self, caller: Caller) -> Caller {
        if self.0.is_empty() {
            return caller;
        }
        let other = |scope: &String| {
            scope
                .strip_prefix(&self.0)
                .map_or_else(|| self.advertised(scope), str::to_owned)
        };
        let others: Vec<_> = caller
            .scopes()
            .iter()
            .map(other)
            .filter(|other| !caller.has_scope(other))
            .collect();
        caller.with_scopes(others)
    }
}
