//! From a request's bearer token to its caller.

use std::pin::Pin;

use http::StatusCode;
use http::header::{self, HeaderValue};
use subtle::ConstantTimeEq;

use super::HttpOptions;
use super::metadata::{Metadata, ScopePrefix};
use super::response::{self, Response};
use crate::support::future::catching;
use crate::support::log;
use crate::{Caller, Result, Server};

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
    /// The scopes to ask for at first, as they are advertised.
    pub first_scopes: Vec<String>,
    prefix: ScopePrefix,
}

impl Gate {
    pub fn new(server: &Server, options: &HttpOptions) -> Self {
        let first_scopes = options
            .first_scopes
            .clone()
            .unwrap_or_else(|| server.basic_scopes());
        let prefix = options.scope_prefix.clone();
        Self {
            token_holder: Caller::operator("token"),
            metadata_url: options.metadata.as_ref().and_then(Metadata::url),
            first_scopes: first_scopes
                .iter()
                .map(|scope| prefix.advertised(scope))
                .collect(),
            prefix,
        }
    }

    /// The scopes that a caller should ask for after a refusal: those `needed`, and those that it holds. A client asks
    /// for exactly these, so it would lose any that were left out.
    pub fn step_up(&self, server: &Server, caller: Option<&Caller>, needed: &str) -> String {
        let is_known = |scope: &&str| {
            server.knows_scope(scope) || self.first_scopes.iter().any(|first| first == scope)
        };
        let held = caller
            .map_or(&[][..], Caller::scopes)
            .iter()
            .map(String::as_str)
            .filter(is_known);
        let mut scopes = Vec::new();
        for scope in needed
            .split(' ')
            .chain(held)
            .map(|scope| self.prefix.advertised(scope))
        {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes.join(" ")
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
                Ok(Ok(Ok(caller))) => return Ok(self.prefix.with_both_names(caller)),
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
        let scopes = self
            .metadata_url
            .as_ref()
            .map(|_| self.first_scopes.join(" "));
        Box::new(self.challenge_saying(
            refusal,
            error,
            error.and(Some(why)),
            &scopes.unwrap_or_default(),
        ))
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
