//! An OAuth resource server: it checks the access tokens of one issuer, and issues none.

mod claims;
mod introspection;
mod keys;

use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasherDefault, DefaultHasher, Hasher};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use reqwest::Url;
use serde_json::Value;

use super::auth::{AnyVerifier, Verdict, Verifying};
use super::metadata::Metadata;
use crate::support::seal::now;
use crate::support::{lock, log};
use crate::{Caller, Result, Verifier};
use claims::{ClaimRules, EXPIRED, NO_ACCESS_TOKEN, OTHER_ISSUER};
use introspection::{Introspection, Judged};
use keys::{Issuer, KeySet};

/// Only public-key algorithms, so that no one who can verify a token can also make one.
const ALGORITHMS: [Algorithm; 9] = {
    use Algorithm::{ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512};
    [
        RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA,
    ]
};

const MOST_CACHED_BYTES: usize = 8 << 20;

/// The issuer whose access tokens a server takes. See [`HttpOptions::oauth`](crate::HttpOptions::oauth).
#[derive(Clone)]
#[non_exhaustive]
pub struct OAuth {
    issuer: Arc<Issuer>,
    /// The resource's URL exactly as it was given, since clients compare it as text.
    resource: String,
    rules: ClaimRules,
    introspection: Option<Arc<Introspection>>,
    algorithms: Vec<Algorithm>,
    verified: Arc<Mutex<Verified>>,
}

/// Tokens whose signatures have been checked, with their callers and expiries.
#[derive(Default)]
struct Verified {
    tokens: HashMap<String, (Caller, Duration), BuildHasherDefault<EndHasher>>,
    bytes: usize,
    /// The keys that checked them.
    keys: Option<Arc<KeySet>>,
}

/// Hashes only the end of a token. That is a part of its signature, which tells verified tokens apart as well as the whole does.
#[derive(Default)]
struct EndHasher(DefaultHasher);

impl Hasher for EndHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(&bytes[bytes.len().saturating_sub(24)..]);
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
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
            rules: ClaimRules {
                resource: parsed.ok_or_else(|| {
                    invalid(format!(
                        "the resource {resource:?} is no URL such as https://tools.example.com/mcp"
                    ))
                })?,
                audiences: Vec::new(),
                role_claims: Vec::new(),
            },
            introspection: None,
            algorithms: ALGORITHMS.into(),
            verified: Arc::default(),
        })
    }

    /// Takes only these algorithms, such as `["ES256"]`. The default is all of RS and PS, ES256, ES384 and EdDSA.
    ///
    /// # Errors
    ///
    /// If a name is not among the default algorithms.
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

    /// Also takes tokens with this `aud`, as `--audience` does. A token that has no `aud` passes if this is its `client_id`.
    #[must_use]
    pub fn audience(mut self, audience: impl Into<String>) -> Self {
        self.rules.audiences.push(audience.into());
        Self {
            verified: Arc::default(),
            ..self
        }
    }

    /// Reads roles from this claim, such as `realm_access.roles`, and no longer from `roles` and `groups`. It may be repeated.
    #[must_use]
    pub fn roles_claim(mut self, path: impl Into<String>) -> Self {
        self.rules.role_claims.push(path.into());
        Self {
            verified: Arc::default(),
            ..self
        }
    }

    /// Asks the issuer about each token that is no JWT, by RFC 7662, as the client with this id and secret.
    /// An answer is remembered for 10 seconds.
    #[must_use]
    pub fn introspect(self, client_id: &str, client_secret: &str) -> Self {
        Self {
            issuer: Arc::new(self.issuer.introspected()),
            introspection: Some(Arc::new(Introspection::new(client_id, client_secret))),
            ..self
        }
    }

    pub(super) async fn check(&self) -> io::Result<()> {
        self.issuer.check().await.map_err(invalid)?;
        let Some(introspection) = self
            .introspection
            .as_ref()
            .filter(|_| self.issuer.keys().is_some())
        else {
            return Ok(());
        };
        let Err(error) = self
            .introspected(introspection, "toolc-checks-its-client-secret")
            .await
        else {
            return Ok(());
        };
        let problem =
            format!("the issuer does not introspect tokens for TOOLC_CLIENT_ID: {error:#}");
        if !keys::is_outage(&error) {
            return Err(invalid(problem));
        }
        log::warning(format_args!("{problem}"));
        Ok(())
    }

    /// Whether the issuer's keys are cached. If not, a fetch starts in the background.
    pub(super) fn has_keys(&self) -> bool {
        let has_keys = self.issuer.keys().is_some();
        if !has_keys {
            self.issuer.refresh_in_background();
        }
        has_keys
    }

    pub(super) fn host(&self) -> &str {
        self.rules.resource.host_str().unwrap_or_default()
    }

    pub(super) fn metadata(&self) -> Metadata {
        let is_plain = self.resource.parse::<http::Uri>().is_ok() && self.resource.is_ascii();
        Metadata {
            issuer: self.issuer.name.clone(),
            resource: if is_plain {
                self.resource.clone()
            } else {
                self.rules.resource.to_string()
            },
        }
    }

    async fn introspected(
        &self,
        introspection: &Introspection,
        token: &str,
    ) -> anyhow::Result<Judged> {
        let published = match self.issuer.keys() {
            Some(published) => published,
            None => self.issuer.refreshed().await?,
        };
        let endpoint = published
            .introspection
            .as_ref()
            .ok_or_else(|| anyhow::anyhow!("it has no endpoint for that"))?;
        let http = self
            .issuer
            .clients
            .for_url(endpoint)
            .map_err(anyhow::Error::msg)?;
        Ok(match introspection.ask(http, endpoint, token).await? {
            None => Err("The issuer says that the token is not active"),
            Some(claims)
                if claims
                    .get("iss")
                    .is_some_and(|issuer| *issuer != *self.issuer.name) =>
            {
                Err(OTHER_ISSUER)
            }
            Some(claims) => self.rules.caller(claims, token),
        })
    }

    async fn verdict_on_opaque(&self, token: &str) -> Result<Verdict> {
        let Some(introspection) = &self.introspection else {
            return Ok(Err(
                "The token is not a JWT with a signature that this server can check",
            ));
        };
        let answer = introspection.answer_for(token);
        Ok(
            match answer
                .get_or_try_init(|| self.introspected(introspection, token))
                .await?
            {
                Ok((_, Some(expiry))) if *expiry <= now() => Err(EXPIRED),
                judged => judged.clone().map(|(caller, _)| caller),
            },
        )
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
        validation.set_required_spec_claims(&["iss", "exp"]);
        validation.set_issuer(&[&self.issuer.name]);
        validation.validate_aud = false;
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
            Err(_) => return self.verdict_on_opaque(token).await,
        };
        // RFC 8725: a type such as `logout+jwt` says that the token is for something else.
        let kind = header
            .typ
            .as_deref()
            .unwrap_or_default()
            .to_ascii_lowercase();
        if kind.ends_with("+jwt") && !kind.ends_with("at+jwt") {
            return Ok(Err(NO_ACCESS_TOKEN));
        }
        let mut keys = self.issuer.keys_for(&header).await?;
        let mut claims = self.claims(token, &header, &keys);
        if claims == Err(UNSIGNED) && header.kid.is_none() {
            // With no key id, only a failure can show that the keys have changed.
            keys = self.issuer.refreshed().await?;
            claims = self.claims(token, &header, &keys);
        }
        let entry = claims
            .and_then(|claims| self.rules.caller(claims, token))
            .and_then(|(caller, expiry)| Ok((caller, expiry.ok_or(NO_EXPIRY)?)));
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
const NO_EXPIRY: &str = "The token has no expiry (exp)";

fn failed_claim(error: &ErrorKind) -> Option<&'static str> {
    Some(match error {
        ErrorKind::ExpiredSignature => EXPIRED,
        ErrorKind::InvalidIssuer => OTHER_ISSUER,
        ErrorKind::MissingRequiredClaim(claim) if claim == "iss" => "The token has no issuer (iss)",
        ErrorKind::MissingRequiredClaim(_) => NO_EXPIRY,
        ErrorKind::InvalidClaimFormat(_) => "A claim of the token is malformed",
        _ => return None,
    })
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth")
            .field("issuer", &self.issuer.name)
            .field("resource", &self.resource)
            .finish_non_exhaustive()
    }
}
