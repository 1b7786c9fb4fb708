//! One request for an access token.

use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use reqwest::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, Url};
use serde_json::Value;

use crate::forward::Credentials;
use crate::forward::tables::{Api, Grant};
use crate::support::web::{escape, read_json};

const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_LIFE: f64 = 24.0 * 3600.0;

pub(in crate::forward) struct TokenEndpoint {
    url: Url,
    http: Client,
    client: Credentials,
    pub(super) grant: Grant,
    /// The request's form, already escaped, without the caller's token.
    form: String,
}

pub(super) struct Token {
    pub text: String,
    /// When to renew the token. This is before its expiry, so that it cannot expire while a request is on its way.
    pub renewal: Instant,
}

pub(super) struct Refusal {
    pub cause: anyhow::Error,
    pub retry_after: Option<u64>,
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(cause: E) -> Self {
        Self {
            cause: cause.into(),
            retry_after: None,
        }
    }
}

impl TokenEndpoint {
    pub fn new(
        api: &Api,
        url: Url,
        http: Client,
        [id, secret]: [&str; 2],
        params: &[(&str, String)],
    ) -> Self {
        let mut fields = match api.grant {
            Grant::ClientCredentials => vec![("grant_type", "client_credentials")],
            Grant::Exchange => vec![
                (
                    "grant_type",
                    "urn:ietf:params:oauth:grant-type:token-exchange",
                ),
                (
                    "subject_token_type",
                    "urn:ietf:params:oauth:token-type:access_token",
                ),
            ],
            Grant::OnBehalfOf => vec![
                ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
                ("requested_token_use", "on_behalf_of"),
            ],
        };
        fields.retain(|(name, _)| params.iter().all(|param| param.0 != *name));
        fields.extend(
            api.oauth
                .map(|oauth| ("scope", oauth.scopes))
                .filter(|field| !field.1.is_empty()),
        );
        fields.extend(params.iter().map(|(name, value)| (*name, value.as_str())));
        let mut client = Credentials::new();
        if api.sends_secret_in_body {
            fields.extend([("client_id", id), ("client_secret", secret)]);
        } else {
            client = client.basic(escape(id), escape(secret));
        }
        client.secrets.add(secret);
        let fields = fields
            .iter()
            .map(|(name, value)| format!("{}={}", escape(name), escape(value)));
        Self {
            url,
            http,
            client,
            grant: api.grant,
            form: Vec::from_iter(fields).join("&"),
        }
    }

    /// `traded` is the caller's own token, for a grant that takes one.
    pub(super) async fn fetch(&self, traded: Option<&str>) -> Result<Token, Refusal> {
        let mut request = self
            .http
            .post(self.url.clone())
            .timeout(PATIENCE)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, "application/json");
        for (name, value) in &self.client.headers {
            request = request.header(name, value);
        }
        let mut form = self.form.clone();
        let mut secrets = self.client.secrets.clone();
        if let Some(token) = traded {
            let name = if self.grant == Grant::Exchange {
                "subject_token"
            } else {
                "assertion"
            };
            form += &format!("&{name}={}", escape(token));
            secrets.add(token);
        }
        let asked = Instant::now();
        let mut response = request.body(form).send().await?;
        let reply = read_json(&mut response).await;
        if !response.status().is_success() {
            let reply = reply.unwrap_or_default();
            let said = format!("{} {}", reply["error"], reply["error_description"]);
            let retry_after = response.headers().get(RETRY_AFTER);
            return Err(Refusal {
                cause: anyhow!(
                    "the issuer answered {}: {:.1000}",
                    response.status(),
                    secrets.redact(&said)
                ),
                retry_after: retry_after.and_then(|seconds| seconds.to_str().ok()?.parse().ok()),
            });
        }
        let reply = reply.context("cannot read the issuer's reply")?;
        let text = reply["access_token"]
            .as_str()
            .context("the issuer's reply has no `access_token`")?;
        if traded == Some(text) {
            return Err(anyhow!(
                "the issuer gave back the caller's own token, which is never sent to the API"
            )
            .into());
        }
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
