//! The scripted model's HTTP server. It has a thread of its own, so a test may block.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::sync::oneshot;

use super::{Request, Turn};
use crate::json::parse;
use crate::message::text;

type Script = Arc<dyn Fn(&Request) -> Turn + Send + Sync>;
type Response = Result<hyper::Response<String>, Box<dyn std::error::Error + Send + Sync>>;

pub(super) struct Api {
    pub address: SocketAddr,
    _stop: oneshot::Sender<()>,
}

impl Api {
    pub fn start(script: Script) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            runtime.spawn(accept(listener, script));
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
            io::Result::Ok(())
        })?;
        Ok(Self {
            address,
            _stop: stop,
        })
    }
}

async fn accept(listener: std::net::TcpListener, script: Script) -> io::Result<()> {
    let listener = tokio::net::TcpListener::from_std(listener)?;
    loop {
        let (stream, _) = listener.accept().await?;
        let script = Arc::clone(&script);
        let service = service_fn(move |request| answer(request, Arc::clone(&script)));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(request: hyper::Request<Incoming>, script: Script) -> Response {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    match head.uri.path() {
        "/v1/messages" => {}
        "/v1/messages/count_tokens" => {
            return respond(
                200,
                "application/json",
                json!({"input_tokens": body.len() / 4}),
            );
        }
        _ => return fail(404, "not a scripted request"),
    }
    let headers = head.headers.iter().map(|(name, value)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    });
    let request = Request {
        raw: parse(&String::from_utf8_lossy(&body))?,
        headers: headers.collect(),
    };
    let model = request.model().to_owned();
    let is_streamed = request.raw["stream"] == true;
    let turn = tokio::task::spawn_blocking(move || script(&request)).await;
    let turn = turn.unwrap_or_else(|panic| Turn::failure(400, panic.to_string()));
    match &turn.failure {
        Some((status, message)) => fail(*status, message),
        None if is_streamed => {
            let frames = turn
                .events(&model)
                .into_iter()
                .map(|event| format!("event: {}\ndata: {event}\n\n", text(&event["type"])));
            respond(200, "text/event-stream", frames.collect::<String>())
        }
        None => respond(200, "application/json", turn.message(&model)),
    }
}

fn fail(status: u16, message: &str) -> Response {
    let kind = match status {
        401 => "authentication_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    respond(
        status,
        "application/json",
        json!({"type": "error", "error": {"type": kind, "message": message}}),
    )
}

fn respond(status: u16, media_type: &str, body: impl ToString) -> Response {
    Ok(hyper::Response::builder()
        .status(status)
        .header("content-type", media_type)
        .body(body.to_string())?)
}
