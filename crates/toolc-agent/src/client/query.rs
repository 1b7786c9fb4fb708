//! A conversation of one turn.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;

use crate::{Client, Error, Message, Options};

/// The next message, and the client if more are to come.
type Step = (Result<Message, Error>, Option<Client>);

/// Asks Claude one thing. Claude Code starts when the stream is first read, and ends with it.
pub fn query(prompt: impl Into<String>, options: Options) -> Query {
    let prompt = prompt.into();
    Query(Some(Box::pin(async move {
        match Client::connect(options)
            .await
            .and_then(|client| client.query(prompt).map(|()| client))
        {
            Ok(client) => step(client).await,
            Err(error) => (Err(error), None),
        }
    })))
}

async fn step(client: Client) -> Step {
    match poll_fn(|cx| client.poll_delivery(cx)).await {
        (message, false) => (message, Some(client)),
        (message, true) => {
            // Callers stop reading at the result, so the session must be saved before they get it.
            client.close().await;
            (message, None)
        }
    }
}

/// The messages of a [`query`]. The last is its result, or an error.
#[must_use = "nothing happens until it is read"]
#[non_exhaustive]
pub struct Query(Option<Pin<Box<dyn Future<Output = Step> + Send>>>);

impl Query {
    /// The next message, or `None` at the end.
    pub async fn next(&mut self) -> Option<Result<Message, Error>> {
        poll_fn(|cx| Pin::new(&mut *self).poll_next(cx)).await
    }
}

impl Stream for Query {
    type Item = Result<Message, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(pending) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let (message, client) = ready!(pending.as_mut().poll(cx));
        self.0 = client.map(|client| Box::pin(step(client)) as _);
        Poll::Ready(Some(message))
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").finish_non_exhaustive()
    }
}
