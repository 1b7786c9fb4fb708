//! One request from the host itself, through the same core as any client's.

use std::fmt::{self, Display};

use serde_json::Value;

use crate::json::{Document, Object};
use crate::protocol::client::Client;
use crate::protocol::error::RpcError;
use crate::protocol::exchange::{Link, Routed};
use crate::protocol::jsonrpc::{self, Message};
use crate::protocol::peer::message;
use crate::protocol::router::{Dispatch, note_request};
use crate::record::Recording;
use crate::support::future::BoxFuture;
use crate::{Context, Server};

/// The JSON-RPC error that a client would have got.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequestError {
    /// Such as -32002 for a resource that is not there.
    pub code: i32,
    /// What the client may be shown.
    pub message: String,
}

impl Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for RequestError {}

impl From<RpcError> for RequestError {
    fn from(error: RpcError) -> Self {
        Self {
            code: error.code,
            message: error.message,
        }
    }
}

impl Server {
    /// Reads a resource as a client would, and gives MCP's result, with its `contents`.
    ///
    /// # Errors
    ///
    /// If there is no such resource for this caller, or its handler fails.
    pub async fn read(&self, uri: &str, cx: &Context) -> Result<Value, RequestError> {
        as_value(request(self, READ, &read_params(uri), cx).await)
    }

    /// Gets a prompt as a client would, and gives MCP's result, with its `messages`.
    /// `arguments` is JSON text or a [`Value`].
    ///
    /// # Errors
    ///
    /// If there is no such prompt for this caller, the arguments are invalid, or its handler fails.
    pub async fn prompt(
        &self,
        name: &str,
        arguments: impl Display,
        cx: &Context,
    ) -> Result<Value, RequestError> {
        let params = prompt_params(name, &arguments.to_string())?;
        as_value(request(self, GET_PROMPT, &params, cx).await)
    }
}

fn as_value(result: Result<String, RpcError>) -> Result<Value, RequestError> {
    serde_json::from_str(&result?).map_err(|error| RpcError::internal(error.to_string()).into())
}

pub(crate) const READ: &str = "resources/read";
pub(crate) const GET_PROMPT: &str = "prompts/get";

/// [`request`], for the command line of a server that has resources or prompts.
pub(crate) struct Direct(pub fn(Server, &'static str, String, Context) -> Answered);

type Answered = BoxFuture<Result<String, RequestError>>;

pub(crate) static DIRECT: Direct = Direct(|server, method, params, cx| {
    Box::pin(async move { Ok(request(&server, method, &params, &cx).await?) })
});

pub(crate) fn read_params(uri: &str) -> String {
    Object::text(|params| params.string("uri", uri))
}

pub(crate) fn prompt_params(name: &str, arguments: &str) -> Result<String, RequestError> {
    // Text that is no single value could add keys to the request.
    if let Err(error) = Document::parse_own(arguments) {
        return Err(RpcError::invalid_params(&format!("the arguments are {error}")).into());
    }
    Ok(Object::text(|params| {
        params.string("name", name);
        params.json("arguments", arguments);
    }))
}

/// The result, as JSON text.
pub(crate) async fn request(
    server: &Server,
    method: &str,
    params: &str,
    host: &Context,
) -> Result<String, RpcError> {
    let mut reply = String::new();
    let cx = host.for_new_call().serving(server);
    let recording = server.begin_record(&cx);
    let routed = route(
        server,
        &message(Some("direct"), method, params),
        cx,
        &recording,
        &mut reply,
    );
    if let Routed::Later(pending) = routed.inspect_err(|error| recording.refuse(error))? {
        let guard = pending.context.cancel_on_drop();
        let joined = pending
            .context
            .cancel_at(host.cancelled(), tokio::spawn(pending.reply))
            .await;
        guard.disarm();
        reply = joined.map_err(|lost| RpcError::internal(lost.to_string()))??;
    }
    let document = Document::parse_own(&reply).ok();
    let result = document
        .as_ref()
        .and_then(|reply| reply.root().get("result"));
    Ok(result.map_or("{}", |result| result.raw()).to_owned())
}

fn route(
    server: &Server,
    text: &str,
    cx: Context,
    recording: &Recording,
    out: &mut String,
) -> Result<Routed, RpcError> {
    let document = jsonrpc::parse(Vec::new(), text.as_bytes(), server.get_limits())
        .map_err(|unreadable| unreadable.error)?;
    let Message::Request(request) =
        Message::read(document.root()).map_err(|unreadable| unreadable.error)?
    else {
        return Err(RpcError::invalid_request("it is no request"));
    };
    note_request(recording, server, &request);
    let link = Link {
        peer: &mut || None,
        watchlist: None,
        recording,
    };
    Dispatch::find(server, &request, Client::UNKNOWN)?.run(server, &request, cx, link, out)
}
