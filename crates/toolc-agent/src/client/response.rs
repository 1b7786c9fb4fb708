//! One turn of a conversation, as a stream.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;

use crate::{Client, Error, Message};

/// The messages of one turn.
#[derive(Debug)]
#[must_use = "read it to get the messages"]
#[non_exhaustive]
pub struct Response<'a> {
    pub(crate) client: &'a Client,
    pub(crate) is_over: bool,
}

impl Response<'_> {
    /// The next message, or `None` after the end of the turn.
    pub async fn next(&mut self) -> Option<Result<Message, Error>> {
        std::future::poll_fn(|cx| Pin::new(&mut *self).poll_next(cx)).await
    }
}

impl Stream for Response<'_> {
    type Item = Result<Message, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.is_over {
            return Poll::Ready(None);
        }
        let (message, is_last) = ready!(self.client.poll_delivery(cx));
        self.is_over = is_last;
        Poll::Ready(Some(message))
    }
}
