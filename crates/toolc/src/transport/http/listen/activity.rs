//! What a connection is waiting for.
//!
//! Its task only counts changes, and reads no clock. [`super::connections`] notes when it last saw
//! a count move, and may close a connection in any phase but `Serving`.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http_body::{Frame, SizeHint};
use hyper::body::Incoming;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;

use crate::transport::http::response::{Body, Piece, Pieces};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// For the headers of its first request.
    New,
    /// For its next request.
    Idle,
    /// For the rest of that request's headers.
    Headers,
    /// For more of a body.
    Uploading,
    /// For the server.
    Serving,
    Closed,
}

const PHASES: [Phase; 6] = [
    Phase::New,
    Phase::Idle,
    Phase::Headers,
    Phase::Uploading,
    Phase::Serving,
    Phase::Closed,
];

/// A phase in the low bits, and above them, how often it has changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stage(u64);

impl Stage {
    pub fn phase(self) -> Phase {
        PHASES[(self.0 % 8) as usize]
    }

    fn then(self, phase: Phase) -> Self {
        Self((self.0 / 8 + 1) * 8 + phase as u64)
    }
}

#[derive(Default)]
pub(super) struct Activity {
    stage: AtomicU64,
    /// Rises when a write blocks and when it goes on, so it is odd while the client does not read.
    blocks: AtomicU64,
    /// A response to write as the connection is dropped.
    closing_response: OnceLock<String>,
    on_close: Notify,
}

impl Activity {
    pub fn stage(&self) -> Stage {
        Stage(self.stage.load(Relaxed))
    }

    /// A number that identifies the present blockage of the output, or `None` if the output is not blocked.
    pub fn block(&self) -> Option<u64> {
        Some(self.blocks.load(Relaxed)).filter(|blocks| blocks % 2 == 1)
    }

    /// Goes on from `stage`, unless the connection has left it.
    fn advance(&self, stage: Stage, phase: Phase) -> bool {
        stage.phase() != Phase::Closed
            && self
                .stage
                .compare_exchange(stage.0, stage.then(phase).0, Relaxed, Relaxed)
                .is_ok()
    }

    fn enter(&self, phase: Phase) -> bool {
        self.advance(self.stage(), phase)
    }

    /// Marks the connection as closed, unless it has left `stage`.
    pub fn close(&self, stage: Stage, response: Option<String>) -> bool {
        if !self.advance(stage, Phase::Closed) {
            return false;
        }
        if let Some(response) = response {
            let _ = self.closing_response.set(response);
        }
        self.on_close.notify_waiters();
        true
    }

    /// Waits until the connection is marked as closed, and has written what it was given.
    pub async fn dismissed(&self) {
        let notified = self.on_close.notified();
        if self.stage().phase() != Phase::Closed {
            notified.await;
        }
        // The write that is blocked wakes this task.
        std::future::poll_fn(|_| {
            if self.block().is_some() {
                Poll::Pending
            } else {
                Poll::Ready(())
            }
        })
        .await;
    }

    pub fn end_request(&self) {
        self.enter(Phase::Idle);
    }

    /// Says whether the request may run.
    pub fn begin_request(&self) -> bool {
        self.enter(Phase::Serving)
    }

    pub fn watch_upload(&self, body: Incoming) -> Upload<'_> {
        Upload {
            body,
            activity: self,
            has_ended: false,
        }
    }

    /// The request ends when this body has been handed over.
    pub fn end_request_after(self: &Arc<Self>, body: &mut Body) {
        if let Body::Whole(_) = body {
            self.end_request();
        } else {
            let pieces = std::mem::replace(body, Body::Whole(Bytes::new()));
            *body = Body::Pieces(Box::new(Download {
                body: pieces,
                activity: Arc::clone(self),
            }));
        }
    }

    fn note_write<T>(&self, written: Poll<T>) -> Poll<T> {
        if written.is_pending() != self.block().is_some() {
            self.blocks.fetch_add(1, Relaxed);
        }
        written
    }
}

pub(super) struct Upload<'a> {
    body: Incoming,
    activity: &'a Activity,
    has_ended: bool,
}

impl Upload<'_> {
    /// Drops the part of the body that has arrived, and says whether that was all of it.
    #[inline]
    pub fn skip_what_has_arrived(&mut self) -> bool {
        use http_body::Body;
        while !self.has_ended && !self.body.is_end_stream() {
            match Pin::new(&mut self.body).poll_frame(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(Some(Ok(_))) => {}
                Poll::Ready(None) => break,
                Poll::Ready(Some(Err(_))) | Poll::Pending => return false,
            }
        }
        true
    }
}

impl http_body::Body for Upload<'_> {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = Pin::new(&mut self.body).poll_frame(cx);
        self.has_ended = matches!(frame, Poll::Ready(None));
        let phase = if frame.is_pending() {
            Phase::Uploading
        } else {
            Phase::Serving
        };
        if self.activity.stage().phase() != phase && !self.activity.enter(phase) {
            return Poll::Pending;
        }
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

struct Download {
    body: Body,
    activity: Arc<Activity>,
}

impl Pieces for Download {
    fn poll_piece(&mut self, cx: &mut Context<'_>) -> Poll<Piece> {
        self.body.poll_piece(cx)
    }

    fn left(&self) -> Option<usize> {
        self.body.left()
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        self.activity.end_request();
    }
}

pub(super) struct Socket<'a> {
    stream: &'a mut TcpStream,
    activity: &'a Activity,
}

impl<'a> Socket<'a> {
    pub fn new(stream: &'a mut TcpStream, activity: &'a Activity) -> Self {
        Self { stream, activity }
    }
}

impl AsyncRead for Socket<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.stream).poll_read(cx, space);
        if read.is_ready() && self.activity.stage().phase() == Phase::Idle {
            self.activity.enter(Phase::Headers);
        }
        read
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(cx, bytes);
        self.activity.note_write(written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(cx, pieces);
        self.activity.note_write(written)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

impl Drop for Socket<'_> {
    fn drop(&mut self) {
        if let (Some(response), None) =
            (self.activity.closing_response.get(), self.activity.block())
        {
            write_at_once(self.stream, response);
        }
    }
}

/// tokio's own `try_write` refuses a socket that it has not yet seen to be writable.
pub(super) fn write_at_once(stream: &TcpStream, response: &str) {
    let _ = socket2::SockRef::from(stream).send(response.as_bytes());
}
