//! Access tokens by OAuth's client credentials grant.
//!
//! Calls share one request for a token, and its failure too, so an issuer that is in trouble gets no crowd.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use reqwest::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, Url};
use serde_json::Value;

use super::Credentials;
use super::style::escape;
use crate::support::web::read_json;
use crate::support::{lock, log};

const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_LIFE: f64 = 24.0 * 3600.0;
/// How long a failure stands for later calls. `Retry-After` can make it longer, up to the second.
const PAUSE_SECONDS: (u64, u64) = (2, 60);

pub(super) struct TokenSource {
    url: Url,
    http: Client,
    client: Credentials,
    form: String,
    token: Mutex<Option<Token>>,
    /// Holding this is the right to ask the issuer. It has the last failure, and until when that stands.
    turn: Arc<tokio::sync::Mutex<Option<(String, Instant)>>>,
}

struct Token {
    text: String,
    /// It is renewed early, so that it cannot end on its way.
    renewal: Instant,
}

struct Refusal {
    cause: anyhow::Error,
    retry_after: Option<u64>,
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(cause: E) -> Self {
        Self {
            cause: cause.into(),
            retry_after: None,
        }
    }
}

impl TokenSource {
    pub fn new(url: Url, http: Client, id: &str, secret: &str, scopes: &str) -> Arc<Self> {
        let scope = if scopes.is_empty() {
            String::new()
        } else {
            format!("&scope={}", escape(scopes))
        };
        let mut client = Credentials::new().basic(escape(id), escape(secret));
        client.secrets.add(secret);
        Arc::new(Self {
            url,
            http,
            client,
            form: format!("grant_type=client_credentials{scope}"),
            token: Mutex::default(),
            turn: Arc::default(),
        })
    }

    fn fresh(&self) -> Option<String> {
        let token = lock(&self.token);
        let token = token
            .as_ref()
            .filter(|token| Instant::now() < token.renewal)?;
        Some(token.text.clone())
    }

    /// A token, or why there is none.
    pub async fn token(self: &Arc<Self>) -> Result<String, String> {
        if let Some(token) = self.fresh() {
            return Ok(token);
        }
        let mut turn = Arc::clone(&self.turn).lock_owned().await;
        match (self.fresh(), &*turn) {
            (Some(token), _) => return Ok(token),
            (None, Some((cause, end))) if Instant::now() < *end => return Err(cause.clone()),
            _ => {}
        }
        let source = Arc::clone(self);
        // On a task, so that the others still get it if this call times out.
        let fetching = tokio::spawn(async move {
            match crate::support::meter::timed("issuer", source.fetch(), Result::is_ok).await {
                Ok(token) => Ok(lock(&source.token).insert(token).text.clone()),
                Err(Refusal { cause, retry_after }) => {
                    let cause = format!("cannot get an access token: {cause:#}");
                    log::warning(format_args!("{cause}"));
                    let pause = retry_after
                        .unwrap_or(0)
                        .clamp(PAUSE_SECONDS.0, PAUSE_SECONDS.1);
                    *turn = Some((cause.clone(), Instant::now() + Duration::from_secs(pause)));
                    Err(cause)
                }
            }
        });
        fetching.await.map_err(|lost| lost.to_string())?
    }

    /// The API has refused this token. A newer one is kept.
    pub fn forget(&self, refused: &str) {
        lock(&self.token).take_if(|token| token.text == refused);
    }

    async fn fetch(&self) -> Result<Token, Refusal> {
        let mut request = self
            .http
            .post(self.url.clone())
            .timeout(PATIENCE)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, "application/json");
        for (name, value) in &self.client.headers {
            request = request.header(name, value);
        }
        let asked = Instant::now();
        let mut response = request.body(self.form.clone()).send().await?;
        let reply = read_json(&mut response).await;
        if !response.status().is_success() {
            let reply = reply.unwrap_or_default();
            let said = format!("{} {}", reply["error"], reply["error_description"]);
            let retry_after = response.headers().get(RETRY_AFTER);
            return Err(Refusal {
                cause: anyhow!(
                    "the issuer answered {}: {:.1000}",
                    response.status(),
                    self.client.secrets.redact(&said)
                ),
                retry_after: retry_after.and_then(|seconds| seconds.to_str().ok()?.parse().ok()),
            });
        }
        let reply = reply.context("cannot read the issuer's reply")?;
        let text = reply["access_token"]
            .as_str()
            .context("the issuer's reply has no `access_token`")?;
        let life = seconds(&reply["expires_in"])
            .unwrap_or(LONGEST_LIFE)
            .clamp(0.0, LONGEST_LIFE);
        Ok(Token {
            text: text.to_owned(),
            renewal: asked + Duration::from_secs_f64(life * 0.9),
        })
    }
}

/// Some issuers write the number as a string.
fn seconds(value: &Value) -> Option<f64> {
    let written = || value.as_str()?.trim().parse().ok();
    value
        .as_f64()
        .or_else(written)
        .filter(|seconds| seconds.is_finite())
}
