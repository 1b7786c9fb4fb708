//! Reads a request's body within the limits on size, time and memory.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::StatusCode;
use http_body::Body;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::budget::{Budget, Lease};
use super::response::{self, Response};
use crate::Limits;
use crate::protocol::error::{INVALID_REQUEST, RpcError};
use crate::support::future::run_until;
use crate::transport::SMALL;

/// A client must send this much to count as moving, or a byte now and then would do.
const STEP: usize = 16 << 10;

pub(super) trait Upload: Body<Data = Bytes> + Unpin + Send {}

impl<B: Body<Data = Bytes> + Unpin + Send> Upload for B {}

/// A body, and its share of the budget if it is large.
pub(super) type Received = (Bytes, Option<Lease>);

/// The next piece of the body, or `None` at its end.
fn poll_piece(body: &mut impl Upload, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes, ()>>> {
    let frame = Pin::new(body).poll_frame(cx);
    frame
        .map_ok(|frame| frame.into_data().unwrap_or_default())
        .map_err(drop)
}

pub(super) async fn receive(
    body: &mut impl Upload,
    budget: &Arc<Budget>,
    limits: &Limits,
) -> Result<Received, Box<Response>> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > limits.message_size {
        return Err(too_large(limits));
    }
    // Most bodies arrive with their headers, and need no timer and no copy.
    let first = match poll_piece(body, &mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Some(Ok(piece)))
            if body.is_end_stream() && piece.len() <= SMALL.min(limits.message_size) =>
        {
            return Ok((piece, None));
        }
        Poll::Ready(piece) => piece,
        Poll::Pending => Some(Ok(Bytes::new())),
    };
    Box::pin(receive_in_pieces(first, body, budget, limits)).await
}

async fn receive_in_pieces(
    mut next: Option<Result<Bytes, ()>>,
    body: &mut impl Upload,
    budget: &Arc<Budget>,
    limits: &Limits,
) -> Result<Received, Box<Response>> {
    let evicted = Arc::new(Notify::new());
    let mut lease: Option<Lease> = None;
    let mut bytes = Vec::new();
    let mut deadline = Instant::now() + limits.stall_timeout;
    while let Some(piece) = next {
        let piece = piece
            .map_err(|()| refusal(StatusCode::BAD_REQUEST, "The body was cut short".to_owned()))?;
        let size = bytes.len() + piece.len();
        if size > limits.message_size {
            return Err(too_large(limits));
        }
        if size / STEP > bytes.len() / STEP {
            if size >= SMALL {
                let evicted = Arc::clone(&evicted);
                let lease = lease.get_or_insert_with(|| budget.lease(move || evicted.notify_one()));
                if !lease.grow(size, limits.queue_timeout).await {
                    return Err(Box::new(response::busy(None, &no_room(limits))));
                }
                lease.await_client();
            }
            deadline = Instant::now() + limits.stall_timeout;
        }
        bytes.extend_from_slice(&piece);
        let arrival = timeout_at(deadline, poll_fn(|cx| poll_piece(body, cx)));
        next = match run_until(evicted.notified(), arrival).await {
            Some(Ok(next)) => next,
            Some(Err(_)) => {
                return Err(stalled(format!(
                    "for {:?} (stall_timeout)",
                    limits.stall_timeout
                )));
            }
            None => return Err(stalled(format!("while {}", no_room(limits)))),
        };
    }
    Ok((bytes.into(), lease))
}

pub(super) async fn discard(mut body: impl Upload) {
    while let Some(Ok(_)) = poll_fn(|cx| poll_piece(&mut body, cx)).await {}
}

pub(super) fn no_room(limits: &Limits) -> String {
    format!(
        "requests in flight are at the limit of {} bytes (from message_size)",
        limits.bytes_in_flight()
    )
}

fn stalled(how: String) -> Box<Response> {
    refusal(
        StatusCode::REQUEST_TIMEOUT,
        format!("The body stalled {how}"),
    )
}

fn too_large(limits: &Limits) -> Box<Response> {
    refusal(StatusCode::PAYLOAD_TOO_LARGE, limits.too_large())
}

fn refusal(status: StatusCode, problem: String) -> Box<Response> {
    Box::new(response::error_as(
        status,
        None,
        &RpcError::new(INVALID_REQUEST, problem),
    ))
}
