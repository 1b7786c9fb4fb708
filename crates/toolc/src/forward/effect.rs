//! What a request has changed so far. Every error about it takes its wording from here.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use reqwest::StatusCode;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    /// The request is no write.
    ReadOnly,
    NotSent,
    Unknown,
    Done,
}

impl Effect {
    /// What is added to an error.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::ReadOnly => "",
            Self::NotSent => " The write was not sent, so it changed nothing.",
            Self::Unknown => {
                " The request may have taken effect, so its outcome is unknown. Check before you call it again."
            }
            Self::Done => {
                " The API took the write, and only getting its result failed. Do not repeat it."
            }
        }
    }

    /// The effect if the reply may not be the API's own: a write that seemed done is then unknown.
    pub fn in_doubt(self) -> Self {
        if self == Self::Done {
            Self::Unknown
        } else {
            self
        }
    }
}

/// Follows the effect of one request, through its redirects.
pub(super) struct Delivery {
    effect: Effect,
    /// Whether a connection has taken the write that has no answer yet.
    is_taken: Option<Arc<AtomicBool>>,
}

impl Delivery {
    pub fn new(is_read_only: bool) -> Self {
        let effect = if is_read_only {
            Effect::ReadOnly
        } else {
            Effect::NotSent
        };
        Self {
            effect,
            is_taken: None,
        }
    }

    /// The body to send. For a write, it is wrapped to record whether a connection ever took the request.
    pub fn watch(&mut self, bytes: Bytes) -> reqwest::Body {
        if self.effect != Effect::NotSent {
            return bytes.into();
        }
        let is_taken = Arc::clone(self.is_taken.insert(Arc::default()));
        reqwest::Body::wrap(Watched {
            body: bytes.into(),
            is_taken,
        })
    }

    pub fn note_answer(&mut self, status: StatusCode) {
        if self.is_taken.take().is_some() {
            self.effect = match status.as_u16() {
                200..300 | 303 => Effect::Done,
                // These redirects ask for the same request at another URL, where it has not been sent yet.
                307 | 308 => Effect::NotSent,
                _ => Effect::Unknown,
            };
        }
    }

    pub fn effect(&mut self) -> Effect {
        // A body that has not been dropped may yet be taken, on another thread.
        let may_be_taken =
            |flag| Arc::<AtomicBool>::get_mut(flag).is_none_or(|flag| *flag.get_mut());
        if self.is_taken.as_mut().is_some_and(may_be_taken) {
            Effect::Unknown
        } else {
            self.effect
        }
    }
}

struct Watched {
    body: reqwest::Body,
    is_taken: Arc<AtomicBool>,
}

impl Body for Watched {
    type Data = Bytes;
    type Error = reqwest::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<reqwest::Result<Frame<Bytes>>>> {
        self.is_taken.store(true, Ordering::SeqCst);
        Pin::new(&mut self.body).poll_frame(cx)
    }

    /// hyper calls this just before it writes a request's head, so a request with no body is marked as taken too.
    fn is_end_stream(&self) -> bool {
        self.is_taken.store(true, Ordering::SeqCst);
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
