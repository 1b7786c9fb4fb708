//! Asks the issuer about opaque tokens, by RFC 7662, and remembers its answers briefly.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::sync::{OnceCell, Semaphore};

use crate::Caller;
use crate::support::seal::digest;
use crate::support::web::{escape, read_json};
use crate::support::{lock, meter};

/// A revoked token stops working within this time.
const MEMORY: Duration = Duration::from_secs(10);
const MOST_REMEMBERED: usize = 10_000;
/// The most introspection requests at once, since anyone can send a new token with each request.
const MOST_AT_ONCE: usize = 64;
const PATIENCE: Duration = Duration::from_secs(5);

/// A token's caller and expiry, or which check it failed.
pub(super) type Judged = Result<(Caller, Option<Duration>), &'static str>;

pub(super) struct Introspection {
    client_id: String,
    client_secret: String,
    /// By the token's digest, with the time of asking. Requests with one token share one question.
    answers: Mutex<HashMap<String, Asked>>,
    turns: Semaphore,
}

impl Introspection {
    pub fn new(client_id: &str, client_secret: &str) -> Self {
        Self {
            client_id: escape(client_id),
            client_secret: escape(client_secret),
            answers: Mutex::default(),
            turns: Semaphore::new(MOST_AT_ONCE),
        }
    }

    /// Where the answer about this token is, or is to be put.
    pub fn answer_for(&self, token: &str) -> Arc<OnceCell<Judged>> {
        let (mut answers, now) = (lock(&self.answers), Instant::now());
        if answers.len() >= MOST_REMEMBERED {
            answers.retain(|_, (asked, answer)| {
                now - *asked < MEMORY && matches!(answer.get(), Some(Ok(_)))
            });
            if answers.len() > MOST_REMEMBERED / 4 * 3 {
                answers.clear();
            }
        }
        let entry = answers
            .entry(digest(&[token.as_bytes()]))
            .or_insert_with(|| (now, Arc::default()));
        if now - entry.0 >= MEMORY {
            *entry = (now, Arc::default());
        }
        Arc::clone(&entry.1)
    }

    /// The token's claims, unless it is not active.
    pub async fn ask(
        &self,
        http: &Client,
        endpoint: &Url,
        token: &str,
    ) -> anyhow::Result<Option<Value>> {
        let request = http
            .post(endpoint.clone())
            .basic_auth(&self.client_id, Some(&self.client_secret))
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(ACCEPT, "application/json")
            .body(format!(
                "token={}&token_type_hint=access_token",
                escape(token)
            ));
        let _turn = tokio::time::timeout(PATIENCE, self.turns.acquire())
            .await
            .context("too many tokens wait for the issuer")?;
        let asking = async {
            let mut response = request.send().await?.error_for_status()?;
            ensure!(
                response.status().is_success(),
                "{endpoint} answered {}",
                response.status()
            );
            read_json(&mut response).await
        };
        let reply = meter::timed("issuer", asking, Result::is_ok).await?;
        let is_active = reply["active"]
            .as_bool()
            .context("the issuer's reply has no `active`")?;
        Ok(is_active.then_some(reply))
    }
}

/// An answer that has come or is on its way, and when it was asked for.
type Asked = (Instant, Arc<OnceCell<Judged>>);
