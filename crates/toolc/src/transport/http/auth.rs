//! From a request's bearer token to its caller.

use std::pin::Pin;

use http::StatusCode;
use http::header::{self, HeaderValue};
use subtle::ConstantTimeEq;

use super::HttpOptions;
use super::response::{self, Response};
use crate::support::future::catching;
use crate::support::log;
use crate::{Caller, Result, Server};

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// Finds the caller of a bearer token, such as an API key. See [`HttpOptions::verifier`].
///
/// ```
/// use toolc::{Caller, HttpOptions, Verifier};
///
/// struct Keys(std::collections::HashMap<String, Caller>);
///
/// impl Verifier for Keys {
///     async fn verify(&self, token: &str) -> toolc::Result<Option<Caller>> {
///         Ok(self.0.get(token).cloned())
///     }
/// }
///
/// let options = HttpOptions::new().verifier(Keys([].into()));
/// ```
pub trait Verifier: Send + Sync + 'static {
    /// The token's caller, or `None` to answer 401. It runs for every request.
    ///
    /// # Errors
    ///
    /// If the token cannot be judged now. The error is logged, and the client gets 503.
    fn verify(&self, token: &str) -> impl Future<Output = Result<Option<Caller>>> + Send;
}

/// A token's caller, or else which check the token failed.
pub(super) type Verdict = Result<Caller, &'static str>;
pub(super) type Verifying<'a> = Pin<Box<dyn Future<Output = Result<Verdict>> + Send + 'a>>;

const UNKNOWN: &str = "The token is not one that this server knows";

pub(super) trait AnyVerifier: Send + Sync {
    fn judge<'a>(&'a self, token: &'a str) -> Verifying<'a>;
}

impl<V: Verifier> AnyVerifier for V {
    fn judge<'a>(&'a self, token: &'a str) -> Verifying<'a> {
        Box::pin(async move { Ok(self.verify(token).await?.ok_or(UNKNOWN)) })
    }
}

pub(super) struct Gate {
    token_holder: Caller,
    /// Where a client learns how to get a token.
    metadata_url: Option<String>,
    /// The scopes to ask for at first.
    basic_scopes: String,
}

impl Gate {
    pub fn new(server: &Server, options: &HttpOptions) -> Self {
        Self {
            token_holder: Caller::new("token").with_every_scope(),
            metadata_url: options.metadata_url(),
            basic_scopes: server.basic_scopes().join(" "),
        }
    }

    /// The caller, if the options say how to know one.
    pub async fn identify(
        &self,
        options: &HttpOptions,
        authorization: Option<&HeaderValue>,
    ) -> Result<Caller, Box<Response>> {
        let text = authorization.map_or("", |value| value.to_str().unwrap_or_default());
        let (scheme, token) = text.split_once(' ').unwrap_or((text, ""));
        let token = token.trim();
        if !scheme.eq_ignore_ascii_case("bearer") {
            return Err(self.unauthorized("A bearer token is required\n", None));
        }
        let is_it =
            |known: &String| !known.is_empty() && token.as_bytes().ct_eq(known.as_bytes()).into();
        if options.token.as_ref().is_some_and(is_it) {
            return Ok(self.token_holder.clone());
        } else if options.verifiers.is_empty() {
            return Err(self.unauthorized("The bearer token is not this server's\n", None));
        } else if token.is_empty() || token.contains(' ') {
            let refusal = response::refusal(
                StatusCode::BAD_REQUEST,
                "Bad Request: malformed bearer token",
            );
            return Err(Box::new(self.challenge(
                refusal,
                Some("invalid_request"),
                "",
            )));
        }
        let mut refusal = None;
        let mut failed_check = UNKNOWN;
        for verifier in options.verifiers.iter() {
            let cause = match catching(verifier.judge(token)).await {
                Ok(Ok(Ok(caller))) => return Ok(caller),
                Ok(Ok(Err(why))) => {
                    failed_check = if why == UNKNOWN { failed_check } else { why };
                    continue;
                }
                Ok(Err(error)) => format!("{error:?}").replace(token, "[token]"),
                Err(_) => "it panicked".to_owned(),
            };
            let id = log::masked(format_args!("a token could not be verified: {cause}"));
            let error = response::not_run(&format!("tokens cannot be verified now (id {id})"));
            refusal = Some(Box::new(response::unavailable(
                None,
                &error.with_error_id(id),
            )));
        }
        Err(refusal.unwrap_or_else(|| {
            log::warning_now_and_then("refused a request", failed_check);
            self.unauthorized(failed_check, Some("invalid_token"))
        }))
    }

    fn unauthorized(&self, why: &'static str, error: Option<&str>) -> Box<Response> {
        let refusal = response::refusal(StatusCode::UNAUTHORIZED, why);
        let scopes = if self.metadata_url.is_some() {
            &self.basic_scopes
        } else {
            ""
        };
        Box::new(self.challenge_saying(refusal, error, error.and(Some(why)), scopes))
    }

    /// Adds `WWW-Authenticate`.
    pub fn challenge(&self, response: Response, error: Option<&str>, scopes: &str) -> Response {
        self.challenge_saying(response, error, None, scopes)
    }

    fn challenge_saying(
        &self,
        mut response: Response,
        error: Option<&str>,
        description: Option<&'static str>,
        scopes: &str,
    ) -> Response {
        let parameters = [
            ("error", error),
            ("scope", Some(scopes).filter(|scopes| !scopes.is_empty())),
            ("resource_metadata", self.metadata_url.as_deref()),
            ("error_description", description),
        ];
        let given = parameters
            .iter()
            .filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", (*value)?)));
        let challenge =
            HeaderValue::try_from(format!("Bearer{}", given.collect::<Vec<_>>().join(",")));
        response.headers_mut().insert(
            header::WWW_AUTHENTICATE,
            challenge.unwrap_or(HeaderValue::from_static("Bearer")),
        );
        response
    }
}
