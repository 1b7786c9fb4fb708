//! An OAuth resource server: it checks the JWT access tokens of one issuer, and issues none.

mod keys;

use std::collections::HashMap;
use std::fmt;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use reqwest::Url;
use serde_json::Value;

use super::auth::{AnyVerifier, METADATA_PATH, Verdict, Verifying};
use crate::json::Object;
use crate::support::lock;
use crate::support::seal::now;
use crate::{Caller, Result, Verifier};
use keys::{Issuer, KeySet};

/// Only those with a public key, so that no one who can verify a token can also make one.
const ALGORITHMS: [Algorithm; 9] = {
    use Algorithm::{ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512};
    [
        RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA,
    ]
};
/// How far the issuer's clock may be ahead. An expiry gets no such slack.
const SKEW: Duration = Duration::from_secs(60);
const MOST_CACHED_BYTES: usize = 8 << 20;

/// The issuer whose access tokens a server takes. See [`HttpOptions::oauth`](crate::HttpOptions::oauth).
#[derive(Clone)]
#[non_exhaustive]
pub struct OAuth {
    issuer: Arc<Issuer>,
    /// As it was given, since audiences are compared as text.
    resource: String,
    resource_url: Url,
    algorithms: Vec<Algorithm>,
    verified: Arc<Mutex<Verified>>,
}

/// Tokens whose signatures have been checked, with their callers and expiries.
#[derive(Default)]
struct Verified {
    tokens: HashMap<String, (Caller, Duration)>,
    bytes: usize,
    /// The keys that checked them.
    keys: Option<Arc<KeySet>>,
}

fn invalid(problem: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, problem)
}

impl OAuth {
    /// `issuer` is the tokens' `iss`. `resource` is this server's public URL, and their `aud`.
    ///
    /// # Errors
    ///
    /// If either is no URL, or the issuer is plain `http` beyond loopback.
    pub fn new(issuer: &str, resource: &str) -> io::Result<Self> {
        let parsed = Url::parse(resource)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.fragment().is_none());
        Ok(Self {
            issuer: Arc::new(Issuer::new(issuer).map_err(invalid)?),
            resource: resource.to_owned(),
            resource_url: parsed.ok_or_else(|| {
                invalid(format!(
                    "the resource {resource:?} is no URL such as https://tools.example.com/mcp"
                ))
            })?,
            algorithms: ALGORITHMS.into(),
            verified: Arc::default(),
        })
    }

    /// Takes only these algorithms, such as `["ES256"]`. The default is all of RS, PS, ES and EdDSA.
    ///
    /// # Errors
    ///
    /// If one is not among those.
    pub fn algorithms(self, names: impl IntoIterator<Item: AsRef<str>>) -> io::Result<Self> {
        let parse = |name: &str| {
            let known = name
                .parse()
                .ok()
                .filter(|algorithm| ALGORITHMS.contains(algorithm));
            known.ok_or_else(|| invalid(format!("{name:?} is none of {ALGORITHMS:?}")))
        };
        let algorithms = names
            .into_iter()
            .map(|name| parse(name.as_ref()))
            .collect::<io::Result<_>>()?;
        Ok(Self {
            algorithms,
            verified: Arc::default(),
            ..self
        })
    }

    pub(super) async fn check(&self) -> io::Result<()> {
        self.issuer.check().await.map_err(invalid)
    }

    /// If it has none, it sends for them.
    pub(super) fn has_keys(&self) -> bool {
        let has_keys = self.issuer.keys().is_some();
        if !has_keys {
            self.issuer.refresh_in_background();
        }
        has_keys
    }

    pub(super) fn host(&self) -> &str {
        self.resource_url.host_str().unwrap_or_default()
    }

    pub(super) fn metadata_url(&self) -> String {
        let url = &self.resource_url;
        format!(
            "{}{METADATA_PATH}{}",
            url.origin().ascii_serialization(),
            url.path().trim_end_matches('/')
        )
    }

    /// The document of RFC 9728.
    pub(super) fn metadata(&self, scopes: &[&str]) -> String {
        Object::text(|metadata| {
            metadata.string("resource", &self.resource);
            metadata.strings("authorization_servers", [self.issuer.name.as_str()]);
            metadata.strings("bearer_methods_supported", ["header"]);
            if !scopes.is_empty() {
                metadata.strings("scopes_supported", scopes.iter().copied());
            }
        })
    }

    fn cached(&self, token: &str) -> Option<Caller> {
        let keys = self.issuer.keys()?;
        let verified = lock(&self.verified);
        verified
            .keys
            .as_ref()
            .filter(|used| Arc::ptr_eq(used, &keys))?;
        let (caller, expiry) = verified.tokens.get(token)?;
        (now() < *expiry).then(|| caller.clone())
    }

    fn remember(&self, token: &str, keys: Arc<KeySet>, entry: (Caller, Duration)) {
        let mut verified = lock(&self.verified);
        let has_same_keys = verified
            .keys
            .as_ref()
            .is_some_and(|used| Arc::ptr_eq(used, &keys));
        if !has_same_keys || verified.bytes > MOST_CACHED_BYTES {
            *verified = Verified {
                keys: Some(keys),
                ..Verified::default()
            };
        }
        verified.bytes += token.len();
        verified.tokens.insert(token.to_owned(), entry);
    }

    /// The claims of a token that one of the keys signed for this server.
    fn claims(
        &self,
        token: &str,
        header: &jsonwebtoken::Header,
        keys: &KeySet,
    ) -> Result<Value, &'static str> {
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.set_issuer(&[&self.issuer.name]);
        validation.set_audience(&[&self.resource, self.resource_url.as_str()]);
        for key in keys.fitting(header) {
            match jsonwebtoken::decode(token, key, &validation) {
                Ok(token) => return Ok(token.claims),
                // The claims are judged only once a key has been found to fit.
                Err(error) => failed_claim(error.kind()).map_or(Ok(()), Err)?,
            }
        }
        Err(UNSIGNED)
    }

    async fn verdict(&self, token: &str) -> Result<Verdict> {
        if let Some(caller) = self.cached(token) {
            return Ok(Ok(caller));
        }
        let header = match jsonwebtoken::decode_header(token) {
            Ok(header) if self.algorithms.contains(&header.alg) => header,
            Ok(_) => {
                return Ok(Err(
                    "The token's algorithm (alg) is not one that this server takes",
                ));
            }
            Err(_) => return Ok(Err("The token is not a signed JWT")),
        };
        let mut keys = self.issuer.keys_for(&header).await?;
        let mut claims = self.claims(token, &header, &keys);
        if claims == Err(UNSIGNED) && header.kid.is_none() {
            // With no key id, only a failure can show that the keys have changed.
            keys = self.issuer.refreshed().await?;
            claims = self.claims(token, &header, &keys);
        }
        let entry = claims.and_then(caller_and_expiry);
        Ok(entry
            .inspect(|entry| self.remember(token, keys, entry.clone()))
            .map(|entry| entry.0))
    }
}

impl Verifier for OAuth {
    async fn verify(&self, token: &str) -> Result<Option<Caller>> {
        Ok(self.verdict(token).await?.ok())
    }
}

/// An issuer as a verifier that says which check a token failed.
pub(super) struct Explaining(pub OAuth);

impl AnyVerifier for Explaining {
    fn judge<'a>(&'a self, token: &'a str) -> Verifying<'a> {
        Box::pin(self.0.verdict(token))
    }
}

const UNSIGNED: &str = "The token's signature is not by any key of this server's issuer";
const EXPIRED: &str = "The token has expired (exp)";

fn failed_claim(error: &ErrorKind) -> Option<&'static str> {
    Some(match error {
        ErrorKind::ExpiredSignature => EXPIRED,
        ErrorKind::InvalidIssuer => "The token's issuer (iss) is not this server's",
        ErrorKind::InvalidAudience => "The token's audience (aud) is not this server's resource",
        ErrorKind::MissingRequiredClaim(claim) => match claim.as_str() {
            "aud" => "The token has no audience (aud)",
            "iss" => "The token has no issuer (iss)",
            _ => "The token has no expiry (exp)",
        },
        ErrorKind::InvalidClaimFormat(_) => "A claim of the token is malformed",
        _ => return None,
    })
}

fn caller_and_expiry(claims: Value) -> Result<(Caller, Duration), &'static str> {
    let time = |name: &str| Duration::try_from_secs_f64(claims[name].as_f64()?).ok();
    let expiry = time("exp")
        .filter(|expiry| now() < *expiry)
        .ok_or(EXPIRED)?;
    if time("nbf").is_some_and(|start| start > now() + SKEW) {
        return Err("The token is not valid yet (nbf)");
    }
    let subject = claims["sub"].as_str().or(claims["client_id"].as_str());
    let subject = subject.ok_or("The token names no subject (sub or client_id)")?;
    // RFC 9068 has `scope` as text. Entra and Okta have `scp`, as text or a list.
    let listed = claims.get("scope").unwrap_or(&claims["scp"]);
    let texts = listed
        .as_array()
        .map_or(std::slice::from_ref(listed), Vec::as_slice);
    let scopes = texts
        .iter()
        .filter_map(Value::as_str)
        .flat_map(str::split_whitespace);
    let caller = Caller::new(subject).with_scopes(scopes);
    Ok((caller.with_claims(claims), expiry))
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth")
            .field("issuer", &self.issuer.name)
            .field("resource", &self.resource)
            .finish_non_exhaustive()
    }
}
