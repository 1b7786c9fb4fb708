//! A conversation's messages, as a stream.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;

use crate::control::inbox::Scope;
use crate::{Client, Error, Message, TurnResult};

/// The messages of one turn, or of more. See [`Client::receive_response`].
#[must_use = "read it to get the messages"]
#[non_exhaustive]
pub struct Response<'a> {
    client: &'a Client,
    /// `None` once it is over.
    scope: Option<Scope>,
    /// Whether more of its turn follows the last item.
    pub(super) is_mid_turn: bool,
}

impl<'a> Response<'a> {
    pub(super) fn new(client: &'a Client, scope: Scope) -> Self {
        Self {
            client,
            scope: Some(scope),
            is_mid_turn: false,
        }
    }
}

impl Response<'_> {
    /// The next message, or `None` after the end of the turn.
    pub async fn next(&mut self) -> Option<Result<Message, Error>> {
        std::future::poll_fn(|cx| Pin::new(&mut *self).poll_next(cx)).await
    }

    /// Skips to the next result.
    ///
    /// # Errors
    ///
    /// The first error among the messages, or if they end with no result.
    pub async fn result(mut self) -> Result<TurnResult, Error> {
        while let Some(message) = self.next().await {
            if let Message::Result(result) = message? {
                return Ok(result);
            }
        }
        Err(no_result())
    }
}

pub(crate) fn no_result() -> Error {
    Error::Protocol("the messages ended with no result".to_owned())
}

impl Stream for Response<'_> {
    type Item = Result<Message, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let link = &self.client.link;
        let Some(scope) = &mut self.scope else {
            return Poll::Ready(None);
        };
        let mut inbox = link.inbox();
        let delivery = ready!(inbox.poll(scope, cx));
        let is_done = matches!(scope, Scope::UntilIdle) && inbox.is_idle();
        drop(inbox);
        if delivery
            .as_ref()
            .is_none_or(|delivery| delivery.ends_turn && matches!(scope, Scope::Turn(_)))
        {
            self.scope = None;
        }
        self.is_mid_turn = delivery
            .as_ref()
            .is_some_and(|delivery| !delivery.ends_turn);
        Poll::Ready(match delivery {
            Some(delivery) => Some(delivery.item),
            None if is_done => None,
            None => Some(Err(link.crash())),
        })
    }
}

impl Drop for Response<'_> {
    fn drop(&mut self) {
        if let Some(scope) = &self.scope {
            self.client.link.inbox().reader_left(scope);
        }
    }
}

impl<'a> fmt::Debug for Response<'a> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response")
            .field("is_over", &self.scope.is_none())
            .finish_non_exhaustive()
    }
}
