//! Sends one request, under a deadline, and follows its redirects.
//!
//! A write that may have arrived is never sent again. A read is repeated once, if its connection
//! broke before any answer.

use std::fmt::Display;

use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Response, StatusCode, Url};

use super::connection::ApiClient;
use super::effect::{Delivery, Effect};
use super::failure::{self, ended};
use super::outbound::Outbound;
use super::reply::{UpstreamReply, media_type};
use super::request::ApiRequest;
use super::tables::Api;
use super::token::{Lent, NoToken};
use super::{Credentials, capacity, decode};
use crate::support::{log, meter};
use crate::{Context, Result, Server, Status, ToolError};

const MOST_REDIRECTS: usize = 5;

pub(super) async fn send(
    api: &'static Api,
    mut request: ApiRequest,
    cx: &Context,
) -> Result<UpstreamReply> {
    // A handler's own test has no server, and gets the defaults.
    let server = cx.server().cloned().unwrap_or_else(|| Server::new("", ""));
    let connection = ApiClient::of(&server, api).map_err(ToolError::internal)?;
    let deadline = request
        .timeout
        .unwrap_or(server.get_limits().upstream_timeout);
    let mut exchange = ApiCall {
        server: &server,
        connection: &connection,
        credentials: Credentials {
            secrets: connection.secrets.clone(),
            ..Credentials::new()
        },
        token: None,
        label: format!("{} {}", request.method, request.path),
        delivery: Delivery::new(request.is_read_only),
        is_page: false,
        errors: std::mem::take(&mut request.errors),
    };
    let finished = tokio::time::timeout(deadline, exchange.run(request, cx)).await;
    finished.unwrap_or_else(|_| {
        let message = format!(
            "The call timed out: the API's answer was not complete after {deadline:?}.{}",
            exchange.effect().sentence()
        );
        Err(ended(Status::TimedOut, message))
    })
}

struct ApiCall<'a> {
    server: &'a Server,
    connection: &'a ApiClient,
    credentials: Credentials,
    /// The access token in the request's credentials, if it came from the upstream's `oauth`.
    token: Option<Lent>,
    /// For the log. It has no query, where a key may be.
    label: String,
    delivery: Delivery,
    /// Whether the reply is HTML, which a sign-in page in front of the API may have sent.
    is_page: bool,
    errors: Vec<(&'static str, String)>,
}

impl ApiCall<'_> {
    fn effect(&mut self) -> Effect {
        let effect = self.delivery.effect();
        if self.is_page {
            effect.in_doubt()
        } else {
            effect
        }
    }

    async fn run(&mut self, request: ApiRequest, cx: &Context) -> Result<UpstreamReply> {
        if request.has_credentials {
            self.sign_in(cx).await?;
        }
        let mut outbound = Outbound::new(request, self.connection, &self.credentials).await?;
        if let Some(trace) = &cx.links().trace {
            outbound.carry(trace)?;
        }
        let _socket = capacity::socket().await;
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send(&outbound).await?;
            let status = response.status();
            let is_redirect = status.is_redirection() && status != StatusCode::NOT_MODIFIED;
            let location = response.headers().get(LOCATION).filter(|_| is_redirect);
            let Some(target) = location.and_then(|to| outbound.url.join(to.to_str().ok()?).ok())
            else {
                return self.finish(response).await;
            };
            if let Err(reason) = outbound.redirect(status, &target, self.connection) {
                return Err(self.not_followed(status, &target, reason));
            }
        }
        Err(ToolError::new(format!(
            "The API redirected more than {MOST_REDIRECTS} times.{}",
            self.effect().sentence()
        )))
    }

    async fn sign_in(&mut self, cx: &Context) -> Result<()> {
        let connection = self.connection;
        for own in &connection.of_caller {
            let value = own
                .value(cx.caller())
                .map_err(|why| ended(Status::Forbidden, why))?;
            self.credentials
                .list_of(own.place)
                .extend(value.map(|value| (own.name.to_owned(), value)));
        }
        let given = cx.get::<Credentials>();
        self.credentials
            .extend(given.unwrap_or(&connection.credentials));
        let Some(tokens) = connection.tokens.as_ref().filter(|_| given.is_none()) else {
            return Ok(());
        };
        let token = tokens.token(cx.caller()).await.map_err(|lack| match lack {
            NoToken::NothingToTrade => ended(
                Status::Forbidden,
                "This acts as the person who signed in, and the caller has no access token."
                    .to_owned(),
            ),
            NoToken::Failed(cause) => {
                self.masked("The server could not sign in to the API.", cause)
            }
        })?;
        self.credentials
            .extend(&Credentials::new().bearer(&self.token.insert(token).text));
        Ok(())
    }

    async fn send(&mut self, outbound: &Outbound) -> Result<Response> {
        let client = self.connection.clients.for_url(&outbound.url);
        let client = client.map_err(|cause| self.masked("The API could not be reached.", cause))?;
        let mut may_repeat = matches!(self.delivery.effect(), Effect::ReadOnly | Effect::Done);
        loop {
            let request = outbound.to_request(|body| self.delivery.watch(body));
            let is_ok = |sent: &reqwest::Result<Response>| {
                sent.as_ref()
                    .is_ok_and(|response| !response.status().is_server_error())
            };
            match meter::timed("api", client.execute(request), is_ok).await {
                Ok(response) => {
                    self.delivery.note_answer(response.status());
                    return Ok(response);
                }
                // The API may have closed an idle connection just as it was used again.
                Err(error) if may_repeat && !error.is_connect() => may_repeat = false,
                Err(error) => return Err(self.broken(error)),
            }
        }
    }

    async fn finish(&mut self, mut response: Response) -> Result<UpstreamReply> {
        let status = response.status();
        if !status.is_success() && status != StatusCode::NOT_MODIFIED {
            return Err(self.refused(response).await);
        }
        let content_type = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        self.is_page = media_type(content_type.unwrap_or_default()) == "text/html";
        let limit = self.server.get_limits().upstream_reply_size;
        let body = self.connection.replies.read(&mut response, limit).await;
        let body = body.map_err(|error| self.broken(error))?;
        let effect = self.effect();
        let too_large = || failure::too_large(status, limit, effect);
        let unreadable = |problem: String| failure::unreadable(status, &problem, effect);
        let body = decode::decompress(body.ok_or_else(too_large)?, response.headers(), limit)
            .map_err(unreadable)?;
        if body.len() > limit {
            return Err(too_large());
        }
        UpstreamReply::new(
            &response,
            body,
            &self.credentials.secrets,
            self.delivery.effect(),
        )
        .map_err(unreadable)
    }

    async fn refused(&mut self, mut response: Response) -> ToolError {
        let status = response.status();
        if status == StatusCode::UNAUTHORIZED
            && let Some(token) = &self.token
        {
            token.forget();
        }
        if matches!(status.as_u16(), 401 | 403) && !self.connection.unset.is_empty() {
            log::warning_once(format_args!(
                "the upstream answered {status}, and {} is not set",
                self.connection.unset.join(" or ")
            ));
        }
        let advice = failure::retry_advice(&response);
        let body = failure::error_body(&mut response, &self.credentials.secrets).await;
        let worded = |cause: &str| {
            self.errors
                .iter()
                .find(|own| own.0 == cause)
                .map(|own| own.1.clone())
        };
        let worded =
            worded(status.as_str()).or_else(|| worded(&format!("{}xx", status.as_u16() / 100)));
        if status.as_u16() >= 500 {
            return self.masked(
                &format!("{}{advice}", worded.as_deref().unwrap_or("The API failed.")),
                format_args!("{status}: {body:?}"),
            );
        }
        // A 4xx is the API's own answer about the write, so the error does not call the outcome unknown.
        let effect = match self.effect() {
            Effect::Unknown if status.is_client_error() => "",
            effect => effect.sentence(),
        };
        match worded {
            Some(worded) => ToolError::new(format!("{worded}{effect}{advice}")),
            None => ToolError::new(
                format!("The API answered {status}.{effect}{advice}\n{body}").trim_end(),
            ),
        }
    }

    fn not_followed(&mut self, status: StatusCode, target: &Url, reason: &str) -> ToolError {
        let effect = self.effect().sentence();
        let target = self.credentials.secrets.redact(target.as_str());
        ToolError::new(format!(
            "The API answered {status}, with a redirect to {target}. It was not followed: {reason}.{effect}"
        ))
    }

    fn broken(&mut self, error: reqwest::Error) -> ToolError {
        let said = if error.is_connect() {
            "The API could not be reached."
        } else {
            "The connection to the API broke."
        };
        self.masked(
            said,
            format_args!("{:#}", anyhow::Error::from(error.without_url())),
        )
    }

    fn masked(&mut self, said: &str, cause: impl Display) -> ToolError {
        let said = format!("{said}{}", self.effect().sentence());
        self.server.policy().internal_error(
            &said,
            format_args!("the upstream failed {}: {cause}", self.label),
        )
    }
}
