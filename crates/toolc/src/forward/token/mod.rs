//! The API's access tokens: one for all callers, or one for each caller's own token.
//!
//! Concurrent calls share one request for a token, and its failure too, so that a failing issuer is not flooded.

mod endpoint;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::tables::Grant;
use crate::Caller;
use crate::support::seal::{digest, now};
use crate::support::{lock, log, meter};
pub(super) use endpoint::TokenEndpoint;
use endpoint::{Refusal, Token};

/// The least and the most seconds for which later calls reuse a failure. `Retry-After` chooses between them.
const PAUSE_SECONDS: (u64, u64) = (2, 60);
const MOST_CALLERS: usize = 10_000;

pub(super) struct TokenSource {
    endpoint: Arc<TokenEndpoint>,
    /// The tokens, by the digest of the caller's token that was traded.
    /// The token that all callers share has an empty key.
    holders: Mutex<HashMap<String, Arc<Holder>>>,
}

/// Holds one token.
#[derive(Default)]
struct Holder {
    token: Mutex<Option<Token>>,
    /// Only the holder of this lock may ask the issuer.
    /// It guards the last failure, and the time until which that is reused.
    turn: Arc<tokio::sync::Mutex<Option<(String, Instant)>>>,
}

/// A token that a request is using.
pub(super) struct Lent {
    pub text: String,
    holder: Arc<Holder>,
}

impl Lent {
    /// Drops the token from the cache after the API has refused it, unless a newer token has replaced it already.
    pub fn forget(&self) {
        lock(&self.holder.token).take_if(|token| token.text == self.text);
    }
}

pub(super) enum NoToken {
    /// The grant trades the caller's token, and this caller has none.
    NothingToTrade,
    Failed(String),
}

impl Holder {
    fn fresh(&self) -> Option<String> {
        let token = lock(&self.token);
        Some(
            token
                .as_ref()
                .filter(|token| Instant::now() < token.renewal)?
                .text
                .clone(),
        )
    }
}

impl TokenSource {
    pub fn new(endpoint: TokenEndpoint) -> Self {
        Self {
            endpoint: Arc::new(endpoint),
            holders: Mutex::default(),
        }
    }

    pub async fn token(&self, caller: Option<&Caller>) -> Result<Lent, NoToken> {
        let trader = match self.endpoint.grant {
            Grant::ClientCredentials => None,
            _ => Some(
                caller
                    .filter(|caller| caller.token().is_some())
                    .ok_or(NoToken::NothingToTrade)?,
            ),
        };
        let holder = self.holder(trader.and_then(Caller::token));
        let text = match holder.fresh() {
            Some(text) => text,
            None => self
                .renew(&holder, trader.cloned())
                .await
                .map_err(NoToken::Failed)?,
        };
        Ok(Lent { text, holder })
    }

    fn holder(&self, traded: Option<&str>) -> Arc<Holder> {
        let key = traded
            .map(|token| digest(&[token.as_bytes()]))
            .unwrap_or_default();
        let mut holders = lock(&self.holders);
        if holders.len() >= MOST_CALLERS {
            holders.retain(|_, holder| holder.fresh().is_some());
            if holders.len() > MOST_CALLERS / 4 * 3 {
                holders.clear();
            }
        }
        Arc::clone(holders.entry(key).or_default())
    }

    async fn renew(&self, holder: &Arc<Holder>, trader: Option<Caller>) -> Result<String, String> {
        let mut turn = Arc::clone(&holder.turn).lock_owned().await;
        match (holder.fresh(), &*turn) {
            (Some(token), _) => return Ok(token),
            (None, Some((cause, end))) if Instant::now() < *end => return Err(cause.clone()),
            _ => {}
        }
        let (endpoint, holder) = (Arc::clone(&self.endpoint), Arc::clone(holder));
        // Fetch on a task, so that other calls still get the token if this call times out.
        let fetching = tokio::spawn(async move {
            let traded = trader.as_ref().and_then(Caller::token);
            match meter::timed("issuer", endpoint.fetch(traded), Result::is_ok).await {
                Ok(mut token) => {
                    token.renewal = trader
                        .as_ref()
                        .and_then(expiry)
                        .map_or(token.renewal, |end| end.min(token.renewal));
                    Ok(lock(&holder.token).insert(token).text.clone())
                }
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
}

/// When the caller's own token ends.
fn expiry(caller: &Caller) -> Option<Instant> {
    let end = Duration::try_from_secs_f64(caller.claim("exp")?.as_f64()?).ok()?;
    Instant::now().checked_add(end.saturating_sub(now()))
}
