//! An issuer's public keys, found through its metadata.
//!
//! They are fetched again in the background as they age, and at once for an unknown key id. Anyone
//! can send one of those, so such fetches are spaced out. If a fetch fails, the old keys serve on.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use jsonwebtoken::{DecodingKey, Header};
use reqwest::Url;
use serde_json::Value;

use crate::support::web::{Clients, is_loopback, read_json};
use crate::support::{is_untrusted_certificate, lock, log, meter};

const MOST_AGE: Duration = Duration::from_secs(300);
const SPACING: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct KeySet {
    /// Each key as it was published, and ready for use.
    keys: Vec<(Value, DecodingKey)>,
    /// The metadata's `introspection_endpoint`.
    pub introspection: Option<Url>,
}

impl KeySet {
    /// The keys that may have signed a token with this header.
    pub fn fitting(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let algorithm = format!("{:?}", header.alg);
        let fits = move |published: &Value| {
            header
                .kid
                .as_ref()
                .is_none_or(|id| published["kid"] == **id)
                && published.get("alg").is_none_or(|own| *own == *algorithm)
        };
        self.keys
            .iter()
            .filter(move |key| fits(&key.0))
            .map(|key| &key.1)
    }
}

pub(super) struct Issuer {
    pub name: String,
    url: Url,
    pub clients: Arc<Clients>,
    /// Whether tokens are introspected. If so, the issuer must have that endpoint, and need have no keys.
    is_introspected: bool,
    /// The keys, and when they are next due to be fetched.
    current: Mutex<Option<(Arc<KeySet>, Instant)>>,
    /// When a token last caused a fetch. Holding the lock is the right to fetch.
    last_fetch: tokio::sync::Mutex<Option<Instant>>,
}

impl Issuer {
    pub fn new(name: &str) -> Result<Self, String> {
        let url =
            Url::parse(name).map_err(|error| format!("the issuer {name:?} is no URL: {error}"))?;
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
            return Err(format!(
                "the issuer {name:?} must be https; plain http is for loopback only"
            ));
        }
        let clients = Clients::new(|builder| builder.timeout(PATIENCE));
        clients.for_url(&url)?;
        Ok(Self {
            name: name.to_owned(),
            url,
            clients: Arc::new(clients),
            is_introspected: false,
            current: Mutex::default(),
            last_fetch: Default::default(),
        })
    }

    pub fn introspected(&self) -> Self {
        Self {
            name: self.name.clone(),
            url: self.url.clone(),
            clients: Arc::clone(&self.clients),
            is_introspected: true,
            current: Mutex::default(),
            last_fetch: Default::default(),
        }
    }

    /// The cached keys. If they are due for renewal, a fetch starts in the background.
    pub fn keys(self: &Arc<Self>) -> Option<Arc<KeySet>> {
        let mut current = lock(&self.current);
        let (keys, due) = current.as_mut()?;
        if *due <= Instant::now() {
            *due = Instant::now() + SPACING;
            let issuer = Arc::clone(self);
            tokio::spawn(async move { issuer.update().await });
        }
        Some(Arc::clone(keys))
    }

    pub async fn keys_for(self: &Arc<Self>, header: &Header) -> anyhow::Result<Arc<KeySet>> {
        match self
            .keys()
            .filter(|keys| keys.fitting(header).next().is_some())
        {
            Some(keys) => Ok(keys),
            None => self.refreshed().await,
        }
    }

    /// The keys, fetched anew unless that was just tried.
    pub async fn refreshed(self: &Arc<Self>) -> anyhow::Result<Arc<KeySet>> {
        let before = self.keys().is_some();
        let mut last_fetch = self.last_fetch.lock().await;
        let came_meanwhile = !before && self.keys().is_some();
        if !came_meanwhile && last_fetch.is_none_or(|last| last.elapsed() >= SPACING) {
            // The time is noted before the fetch too, since a client that hangs up drops this future.
            *last_fetch = Some(Instant::now());
            let is_first = self.update().await && !before;
            *last_fetch = (!is_first).then(Instant::now);
        }
        self.keys()
            .ok_or_else(|| anyhow!("there are no keys from {}", self.name))
    }

    pub fn refresh_in_background(self: &Arc<Self>) {
        if self.last_fetch.try_lock().is_ok() {
            let issuer = Arc::clone(self);
            tokio::spawn(async move { issuer.refreshed().await.is_ok() });
        }
    }

    /// Gets the keys. It fails only if the issuer answers, and can never give them.
    pub async fn check(&self) -> Result<(), String> {
        match self.fetch().await {
            Err(error) if !is_outage(&error) => Err(self.no_keys(&error)),
            fetched => {
                self.keep(fetched);
                Ok(())
            }
        }
    }

    fn no_keys(&self, error: &anyhow::Error) -> String {
        format!("cannot get the keys of the issuer {}: {error:#}", self.name)
    }

    /// Says whether it got keys.
    async fn update(&self) -> bool {
        self.keep(self.fetch().await)
    }

    fn keep(&self, fetched: anyhow::Result<KeySet>) -> bool {
        let fetched =
            fetched.inspect_err(|error| log::warning(format_args!("{}", self.no_keys(error))));
        let Ok(keys) = fetched else { return false };
        *lock(&self.current) = Some((Arc::new(keys), Instant::now() + MOST_AGE));
        true
    }

    async fn fetch(&self) -> anyhow::Result<KeySet> {
        meter::timed("issuer", self.find_keys(), Result::is_ok).await
    }

    async fn find_keys(&self) -> anyhow::Result<KeySet> {
        let metadata = self.metadata().await?;
        ensure!(
            metadata["issuer"] == *self.name,
            "its metadata calls it {}, which must be the same text",
            metadata["issuer"]
        );
        let introspection = self
            .is_introspected
            .then(|| self.endpoint(&metadata, "introspection_endpoint"))
            .transpose()?;
        if self.is_introspected && metadata.get("jwks_uri").is_none() {
            return Ok(KeySet {
                keys: Vec::new(),
                introspection,
            });
        }
        let url = self.endpoint(&metadata, "jwks_uri")?;
        let document = self.get(url.as_str()).await?;
        let published = document["keys"].as_array().into_iter().flatten();
        let signing = published.filter(|key| key.get("use").is_none_or(|purpose| purpose == "sig"));
        // A key of a kind that is not known must not spoil the others.
        let usable = signing.filter_map(|key| {
            let parsed = serde_json::from_value(key.clone()).ok()?;
            Some((key.clone(), DecodingKey::from_jwk(&parsed).ok()?))
        });
        let keys: Vec<_> = usable.collect();
        ensure!(
            self.is_introspected || !keys.is_empty(),
            "{url} has no key for signatures"
        );
        Ok(KeySet {
            keys,
            introspection,
        })
    }

    fn endpoint(&self, metadata: &Value, key: &str) -> anyhow::Result<Url> {
        let url = Url::parse(
            metadata[key]
                .as_str()
                .with_context(|| format!("its metadata has no {key}"))?,
        )?;
        ensure!(
            url.scheme() == "https" || is_loopback(&url) && is_loopback(&self.url),
            "{url} is not https"
        );
        Ok(url)
    }

    /// Looks where RFC 8414 and OpenID Connect put it, in the order that MCP gives.
    async fn metadata(&self) -> anyhow::Result<Value> {
        let origin = self.url.origin().ascii_serialization();
        let path = self.url.path().trim_end_matches('/');
        let mut places = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let mut found = Err(anyhow!("it has no metadata"));
        for place in places {
            let here = self.get(&place).await;
            match &here {
                Ok(metadata) if metadata.get("jwks_uri").is_some() => return here,
                // If the issuer does not answer at all, trying its other URLs would only repeat the wait.
                Err(error) if request_error(error).is_some_and(|error| !error.is_status()) => {
                    return here;
                }
                _ if found.as_ref().is_err_and(is_outage) => {}
                _ => found = here,
            }
        }
        found
    }

    async fn get(&self, url: &str) -> anyhow::Result<Value> {
        let client = self.clients.for_url(&Url::parse(url)?);
        let response = client.map_err(anyhow::Error::msg)?.get(url).send().await?;
        ensure!(
            !response.status().is_redirection(),
            "{url} answers {}, and a redirect is not followed for keys or metadata",
            response.status()
        );
        let document = read_json(&mut response.error_for_status()?).await;
        document.with_context(|| format!("cannot read {url}"))
    }
}

fn request_error(error: &anyhow::Error) -> Option<&reqwest::Error> {
    error.chain().find_map(|cause| cause.downcast_ref())
}

/// Whether the error may pass with time, and without a change to this server's settings.
pub(super) fn is_outage(error: &anyhow::Error) -> bool {
    let is_passing = |status: reqwest::StatusCode| {
        status.is_server_error() || matches!(status.as_u16(), 408 | 429)
    };
    request_error(error).is_some_and(|error| error.status().is_none_or(is_passing))
        && !is_untrusted_certificate(&format!("{error:#}"))
}
