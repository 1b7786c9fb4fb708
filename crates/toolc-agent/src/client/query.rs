//! A conversation of one prompt.
//!
//! Callers stop reading at a result. So one is held back until the session is idle and saved, and
//! if background work begins another turn first, it is passed on as a lesser message.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use toolc::Structured;

use super::response::no_result;
use crate::{Client, Error, Message, Options, Prompt, TurnResult};

/// The next message, and the run if more are to come.
type Step = (Result<Message, Error>, Option<Run>);

struct Run {
    client: Client,
    held: Option<TurnResult>,
    /// The message that showed that `held` was not the last.
    next: Option<Message>,
}

/// Asks Claude one thing. Claude Code starts when the stream is first read, and ends with it.
pub fn query(prompt: impl Into<String>, options: Options) -> Query {
    Query::new(prompt.into(), options)
}

/// Asks Claude one thing, and gives its answer as a type from the manifest's `answers`.
///
/// # Errors
///
/// As for a [`query`], and [`Error::NoAnswer`].
pub async fn ask<T: Structured + 'static>(
    prompt: impl Into<Prompt>,
    options: Options,
) -> Result<T, Error> {
    let mut messages = Query::new(prompt, options.answer::<T>());
    let mut earlier = None;
    while let Some(message) = messages.next().await {
        match message? {
            Message::Result(result) => {
                return result
                    .answer()
                    .or_else(|error| earlier.filter(|_| !result.is_error).ok_or(error));
            }
            other => {
                earlier = other
                    .interim_result()
                    .and_then(|result| result.answer().ok())
                    .or(earlier)
            }
        }
    }
    Err(no_result())
}

impl Run {
    async fn step(mut self) -> Step {
        if let Some(message) = self.next.take() {
            return (Ok(message), Some(self));
        }
        let last = loop {
            let mut response = self.client.receive_until_idle();
            let next = response.next().await;
            let is_mid_turn = response.is_mid_turn;
            drop(response);
            let (message, interim) = match next {
                Some(Ok(Message::Result(result))) if result.is_error => break Ok(result),
                Some(Ok(Message::Result(result))) => (None, self.held.replace(result)),
                Some(Ok(init @ Message::Init(_))) if self.held.is_some() => {
                    (Some(init), self.held.take())
                }
                Some(Ok(message)) => return (Ok(message), Some(self)),
                // A message that cannot be read does not end the turn.
                Some(Err(error @ Error::Protocol(_))) if is_mid_turn => {
                    return (Err(error), Some(self));
                }
                Some(Err(error)) => break Err(error),
                None => break self.held.take().ok_or_else(no_result),
            };
            if let Some(interim) = interim {
                self.next = message;
                return (Ok(Message::Other(interim.raw)), Some(self));
            }
        };
        self.client.close().await;
        (last.map(Message::Result), None)
    }
}

/// The messages of a [`query`]. The last is its result, or an error, and comes once no background work is left.
#[must_use = "nothing happens until it is read"]
#[non_exhaustive]
pub struct Query(Option<Pin<Box<dyn Future<Output = Step> + Send>>>);

impl Query {
    /// As [`query`], for a prompt with images or documents.
    pub fn new(prompt: impl Into<Prompt>, options: Options) -> Self {
        let prompt = prompt.into();
        Self(Some(Box::pin(async move {
            let connected = Client::connect(options).await;
            match connected.and_then(|client| client.send(prompt).map(|_| client)) {
                Ok(client) => {
                    Run {
                        client,
                        held: None,
                        next: None,
                    }
                    .step()
                    .await
                }
                Err(error) => (Err(error), None),
            }
        })))
    }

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
        let (message, run) = ready!(pending.as_mut().poll(cx));
        self.0 = run.map(|run| Box::pin(run.step()) as _);
        Poll::Ready(Some(message))
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").finish_non_exhaustive()
    }
}
