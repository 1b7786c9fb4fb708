//! Access tokens by OAuth's client credentials grant.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::sync::Mutex;

use super::Credentials;
use super::style::escape;
use crate::support::web::read_within;

const LARGEST_REPLY: usize = 1 << 20;
const LONGEST_LIFE: f64 = 24.0 * 3600.0;

pub(super) struct TokenSource {
    url: Url,
    client: Credentials,
    form: String,
    /// Held while a token is fetched, so that calls share one request.
    current: Mutex<Option<(String, Instant)>>,
}

impl TokenSource {
    pub fn new(url: Url, id: &str, secret: &str, scopes: &str) -> Self {
        let scope = if scopes.is_empty() {
            String::new()
        } else {
            format!("&scope={}", escape(scopes))
        };
        let mut client = Credentials::new().basic(escape(id), escape(secret));
        client.keep_secret(secret);
        Self {
            url,
            client,
            form: format!("grant_type=client_credentials{scope}"),
            current: Mutex::default(),
        }
    }

    pub async fn token(&self, client: &Client) -> anyhow::Result<String> {
        let mut current = self.current.lock().await;
        if let Some((token, _)) = current.as_ref().filter(|(_, end)| Instant::now() < *end) {
            return Ok(token.clone());
        }
        let fetched = self
            .fetch(client)
            .await
            .context("cannot get an access token")?;
        Ok(current.insert(fetched).0.clone())
    }

    /// The API has refused the token, so the next call gets a new one.
    pub async fn forget(&self) {
        *self.current.lock().await = None;
    }

    async fn fetch(&self, client: &Client) -> anyhow::Result<(String, Instant)> {
        let mut request = client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, "application/json");
        for (name, value) in &self.client.headers {
            request = request.header(name, value);
        }
        let asked = Instant::now();
        let mut response = request.body(self.form.clone()).send().await?;
        let (body, _) = read_within(&mut response, LARGEST_REPLY).await?;
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        let status = response.status();
        ensure!(
            status.is_success(),
            "the issuer answered {status}: {}",
            self.client.redact_text(reply["error"].to_string())
        );
        let token = reply["access_token"]
            .as_str()
            .context("the issuer's reply has no `access_token`")?;
        let life = reply["expires_in"]
            .as_f64()
            .unwrap_or(LONGEST_LIFE)
            .clamp(0.0, LONGEST_LIFE);
        // It is renewed early, so that it cannot end on its way.
        Ok((
            token.to_owned(),
            asked + Duration::from_secs_f64(life * 0.9),
        ))
    }
}
