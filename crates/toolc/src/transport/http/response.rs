//! Responses, and their bodies.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytes::Bytes;
use http::StatusCode;
use http::header::{self, HeaderValue};
use http_body::{Frame, SizeHint};

use super::budget::{Budget, Lease};
use crate::Status;
use crate::protocol::error::{Blame, RpcError};
use crate::record::Refusal;
use crate::support::lock;
use crate::transport::SMALL;

pub(super) type Response = http::Response<Body>;
pub(super) type Piece = Option<io::Result<Bytes>>;

/// A body that is made as it is sent.
pub(super) trait Pieces: Send {
    fn poll_piece(&mut self, cx: &mut Context<'_>) -> Poll<Piece>;

    /// How many bytes are left, if that is known.
    fn left(&self) -> Option<usize> {
        None
    }
}

pub(super) enum Body {
    Whole(Bytes),
    Pieces(Box<dyn Pieces>),
}

impl Pieces for Body {
    #[inline]
    fn poll_piece(&mut self, cx: &mut Context<'_>) -> Poll<Piece> {
        match self {
            Self::Whole(bytes) => {
                Poll::Ready((!bytes.is_empty()).then(|| Ok(std::mem::take(bytes))))
            }
            Self::Pieces(pieces) => pieces.poll_piece(cx),
        }
    }

    #[inline]
    fn left(&self) -> Option<usize> {
        match self {
            Self::Whole(bytes) => Some(bytes.len()),
            Self::Pieces(pieces) => pieces.left(),
        }
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = io::Error;

    #[inline]
    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.get_mut().poll_piece(cx).map_ok(Frame::data)
    }

    fn is_end_stream(&self) -> bool {
        self.left() == Some(0)
    }

    fn size_hint(&self) -> SizeHint {
        self.left()
            .map_or_else(SizeHint::new, |left| SizeHint::with_exact(left as u64))
    }
}

/// A large reply. It is handed out in copies, so that the budget can take the rest back.
struct Large {
    text: Arc<Mutex<String>>,
    size: usize,
    sent: usize,
    lease: Lease,
}

impl Pieces for Large {
    fn poll_piece(&mut self, _: &mut Context<'_>) -> Poll<Piece> {
        let range = self.sent..self.size.min(self.sent + SMALL);
        if range.is_empty() {
            return Poll::Ready(None);
        }
        self.sent = range.end;
        self.lease.await_client();
        let piece = lock(&self.text)
            .as_bytes()
            .get(range)
            .map(Bytes::copy_from_slice);
        Poll::Ready(Some(piece.ok_or_else(|| {
            io::Error::other("the client stalled, and others needed its memory")
        })))
    }

    fn left(&self) -> Option<usize> {
        Some(self.size - self.sent)
    }
}

pub(super) fn empty(status: StatusCode) -> Response {
    let mut response = Response::new(Body::Whole(Bytes::new()));
    *response.status_mut() = status;
    response
}

#[inline]
pub(super) fn typed(status: StatusCode, media_type: HeaderValue, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, media_type);
    response
}

const JSON: HeaderValue = HeaderValue::from_static("application/json");

pub(super) fn text(status: StatusCode, text: &'static str) -> Response {
    typed(
        status,
        HeaderValue::from_static("text/plain; charset=utf-8"),
        Body::Whole(text.into()),
    )
}

/// A refusal before any message is read. Its extensions hold the `Refusal` for the request's record.
pub(super) fn refusal(status: StatusCode, message: &'static str) -> Response {
    let mut response = text(status, message);
    response.extensions_mut().insert(Refusal {
        status: match status {
            StatusCode::UNAUTHORIZED => Status::Unauthenticated,
            StatusCode::FORBIDDEN => Status::Forbidden,
            _ => Status::InvalidRequest,
        },
        code: None,
        message: message.to_owned(),
        error_id: None,
    });
    response
}

pub(super) fn json(status: StatusCode, json: String) -> Response {
    typed(status, JSON, Body::Whole(json.into()))
}

/// A result, unless it is large and the budget has no room for it.
#[inline]
pub(super) fn result(reply: String, budget: &Arc<Budget>) -> Option<Response> {
    let size = reply.len();
    if size <= SMALL {
        return Some(json(StatusCode::OK, reply));
    }
    let text = Arc::new(Mutex::new(reply));
    let shared = Arc::clone(&text);
    let lease = budget.lease(move || *lock(&shared) = String::new());
    lease.try_grow(size).then(|| {
        lease.await_client();
        typed(
            StatusCode::OK,
            JSON,
            Body::Pieces(Box::new(Large {
                text,
                size,
                sent: 0,
                lease,
            })),
        )
    })
}

pub(super) fn error(id: Option<&str>, error: &RpcError) -> Response {
    let status = match error.blame {
        Blame::Answer => StatusCode::OK,
        Blame::Malformed => StatusCode::BAD_REQUEST,
        Blame::NoMethod => StatusCode::NOT_FOUND,
        Blame::Scope { is_known: true, .. } => StatusCode::FORBIDDEN,
        Blame::Scope {
            is_known: false, ..
        } => StatusCode::UNAUTHORIZED,
    };
    error_as(status, id, error)
}

/// A JSON-RPC error with this status. Its extensions hold the `Refusal` for the request's record.
pub(super) fn error_as(status: StatusCode, id: Option<&str>, error: &RpcError) -> Response {
    let mut response = json(status, error.to_reply(id));
    response.extensions_mut().insert(Refusal::from(error));
    response
}

/// For a request that found no room in time.
pub(super) fn busy(id: Option<&str>, why: &str) -> Response {
    unavailable(id, &not_run(why))
}

pub(super) fn unavailable(id: Option<&str>, error: &RpcError) -> Response {
    with(
        error_as(StatusCode::SERVICE_UNAVAILABLE, id, error),
        header::RETRY_AFTER,
        "1",
    )
}

pub(super) fn with(
    mut response: Response,
    name: header::HeaderName,
    value: &'static str,
) -> Response {
    response
        .headers_mut()
        .insert(name, HeaderValue::from_static(value));
    response
}

pub(super) fn not_run(why: &str) -> RpcError {
    RpcError::busy(format!(
        "The server is busy, and did not run the request: {why}"
    ))
}
