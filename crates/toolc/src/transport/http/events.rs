//! A request that has to wait. Its response is plain JSON if the reply comes first and soon, and
//! else an event stream, which is never silent for longer than a proxy would bear.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http::header::{self, HeaderName, HeaderValue};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, Sleep, sleep, timeout};

use super::response::{self, Body, Piece, Pieces, Response};
use crate::handler::context::CancelOnDrop;
use crate::protocol::error::RpcError;
use crate::protocol::peer::Outgoing;

const KEEP_ALIVE: &str = ":\n\n";

/// Work on a task of its own. Dropping this, as a client does by hanging up, cancels it.
pub(super) struct Awaited {
    task: JoinHandle<Response>,
    response: Option<Response>,
    messages: Option<mpsc::Receiver<Outgoing>>,
    cancels: Vec<CancelOnDrop>,
}

enum Event {
    Message(String),
    Reply(Response),
}

impl Awaited {
    pub fn spawn(
        work: impl Future<Output = Response> + Send + 'static,
        messages: Option<mpsc::Receiver<Outgoing>>,
        cancels: Vec<CancelOnDrop>,
    ) -> Self {
        Self {
            task: tokio::spawn(work),
            response: None,
            messages,
            cancels,
        }
    }

    fn poll_event(&mut self, cx: &mut Context<'_>) -> Poll<Event> {
        if self.response.is_none()
            && let Poll::Ready(joined) = Pin::new(&mut self.task).poll(cx)
        {
            self.cancels.drain(..).for_each(CancelOnDrop::disarm);
            let lost = |_| response::error(None, &RpcError::abandoned());
            self.response = Some(joined.unwrap_or_else(lost));
        }
        if let Some(messages) = &mut self.messages {
            if self.response.is_some() {
                messages.close();
            }
            if let Some(message) = ready!(messages.poll_recv(cx)) {
                return Poll::Ready(Event::Message(message.text));
            }
        }
        self.response.take().map_or(Poll::Pending, |response| {
            Poll::Ready(Event::Reply(response))
        })
    }

    /// For a client that takes only JSON.
    pub async fn reply(mut self) -> Response {
        loop {
            if let Event::Reply(response) = poll_fn(|cx| self.poll_event(cx)).await {
                return response;
            }
        }
    }

    pub async fn reply_or_stream(mut self, keep_alive: Duration) -> Response {
        let first = match timeout(keep_alive, poll_fn(|cx| self.poll_event(cx))).await {
            Ok(Event::Reply(response)) => return response,
            Ok(Event::Message(message)) => event(Body::Whole(message.into())),
            Err(_) => return self.stream_now(keep_alive),
        };
        self.stream_after(first, keep_alive)
    }

    pub fn stream_now(self, keep_alive: Duration) -> Response {
        self.stream_after([Body::Whole(KEEP_ALIVE.into())].into(), keep_alive)
    }

    fn stream_after(self, first: VecDeque<Body>, keep_alive: Duration) -> Response {
        let silence = Silence {
            interval: keep_alive,
            timer: Box::pin(sleep(keep_alive)),
        };
        stream(Stream {
            queued: first,
            source: Some((self, silence)),
        })
    }
}

/// A finished response, for a client that takes only event streams.
pub(super) fn as_stream(response: Response) -> Response {
    let is_result = response.status() == StatusCode::OK && response.body().left().is_some();
    if !is_result {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let (own, body) = stream(Stream {
        queued: event(body),
        source: None,
    })
    .into_parts();
    parts.headers.extend(own.headers);
    Response::from_parts(parts, body)
}

fn event(data: Body) -> VecDeque<Body> {
    match data {
        Body::Whole(data) if data.is_empty() => VecDeque::new(),
        Body::Whole(data) => [Body::Whole([b"data: ", &*data, b"\n\n"].concat().into())].into(),
        large => [
            Body::Whole("data: ".into()),
            large,
            Body::Whole("\n\n".into()),
        ]
        .into(),
    }
}

fn stream(stream: Stream) -> Response {
    let media_type = HeaderValue::from_static("text/event-stream; charset=utf-8");
    let response = response::typed(StatusCode::OK, media_type, Body::Pieces(Box::new(stream)));
    let response = response::with(response, header::CACHE_CONTROL, "no-cache");
    response::with(response, HeaderName::from_static("x-accel-buffering"), "no")
}

struct Silence {
    interval: Duration,
    timer: Pin<Box<Sleep>>,
}

struct Stream {
    queued: VecDeque<Body>,
    /// The running work and its keep-alive timer, until the reply is queued.
    source: Option<(Awaited, Silence)>,
}

impl Pieces for Stream {
    fn poll_piece(&mut self, cx: &mut Context<'_>) -> Poll<Piece> {
        loop {
            while let Some(body) = self.queued.front_mut() {
                if let Some(piece) = ready!(body.poll_piece(cx)) {
                    return Poll::Ready(Some(piece));
                }
                self.queued.pop_front();
            }
            let Some((awaited, silence)) = &mut self.source else {
                return Poll::Ready(None);
            };
            let step = awaited.poll_event(cx);
            if step.is_pending() {
                ready!(silence.timer.as_mut().poll(cx));
            }
            silence
                .timer
                .as_mut()
                .reset(Instant::now() + silence.interval);
            match step {
                Poll::Ready(Event::Message(message)) => {
                    self.queued = event(Body::Whole(message.into()))
                }
                Poll::Ready(Event::Reply(response)) => {
                    self.queued = event(response.into_body());
                    self.source = None;
                }
                Poll::Pending => return Poll::Ready(Some(Ok(Bytes::from(KEEP_ALIVE)))),
            }
        }
    }
}
