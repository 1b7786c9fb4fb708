//! Many users' conversations behind a web service, on any number of replicas.

pub(crate) mod event;
mod last_turn;
mod pool;
mod questions;
#[cfg(feature = "axum")]
mod routes;
mod turn;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, io};

use futures_core::Stream;
use tokio::sync::mpsc;
use toolc::{Answer, Caller};

use crate::sessions::lease::WRITER;
use crate::sessions::{entries, transcript};
use crate::{Error, Options, Prompt, Sessions};
use event::Event;
use pool::Pool;

/// The conversations of a service. Make one for the whole program; clones share its processes.
///
/// ```no_run
/// # async fn example(options: toolc_agent::Options, user: toolc::Caller) -> Result<(), toolc_agent::Error> {
/// let chats = toolc_agent::Chats::new(options, toolc_agent::Sessions::memory());
/// let chat = chats.create(user).await?;
/// let mut events = chat.send("Where is A1002?");
/// while let Some(event) = events.next().await {
///     println!("{}", toolc::json!(event));
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Chats {
    options: Arc<Options>,
    sessions: Sessions,
    pool: Arc<Pool>,
    warmth: Duration,
    patience: Duration,
}

impl Chats {
    /// Each conversation has these options. Its caller, its session and `on_question` are set for it.
    pub fn new(options: Options, sessions: Sessions) -> Self {
        Self {
            options: Arc::new(options),
            sessions,
            pool: Pool::new(8),
            warmth: Duration::from_secs(300),
            patience: Duration::from_secs(60),
        }
    }

    /// The most Claude Code processes at once. Further turns wait in a queue. The default is 8.
    #[must_use]
    pub fn processes(self, most: usize) -> Self {
        Self {
            pool: Pool::new(most),
            ..self
        }
    }

    /// How long a conversation keeps its process after a turn, unless another needs the place. The default is five minutes.
    #[must_use]
    pub fn keep_warm(self, warmth: Duration) -> Self {
        Self { warmth, ..self }
    }

    /// How long a message waits for its conversation's earlier turn, and again for a process. The default is 60 seconds.
    #[must_use]
    pub fn queue_timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    fn chat(&self, caller: Caller, id: String) -> Chat {
        Chat {
            chats: self.clone(),
            sessions: self.sessions.owned_by(caller.subject()),
            caller,
            id,
        }
    }

    /// Begins a conversation, which belongs to the caller's subject. No process starts yet.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn create(&self, caller: Caller) -> Result<Chat, Error> {
        let chat = self.chat(caller, uuid::Uuid::new_v4().to_string());
        let stored = self
            .sessions
            .store
            .append(&chat.id, chat.sessions.owner_record().as_slice())
            .await;
        stored.map(|()| chat).map_err(Error::Store)
    }

    /// Finds one of the caller's conversations.
    ///
    /// # Errors
    ///
    /// [`Error::SessionNotFound`] if there is no such conversation, or it is someone else's. Also if the store fails.
    pub async fn open(&self, caller: Caller, id: &str) -> Result<Chat, Error> {
        let chat = self.chat(caller, id.to_owned());
        match chat.sessions.existing(id).await {
            Ok(_) => Ok(chat),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Error::SessionNotFound(error.to_string()))
            }
            Err(error) => Err(Error::Store(error)),
        }
    }
}

/// One conversation, opened by its owner. It holds no process, so open it anew for each request.
#[derive(Clone)]
#[non_exhaustive]
pub struct Chat {
    chats: Chats,
    /// As the caller sees them.
    sessions: Sessions,
    caller: Caller,
    id: String,
}

impl Chat {
    /// The id to [open](Chats::open) it by, which is also its session's.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Sends the user's message, after any turn that is under way. The last event is [`Event::End`].
    ///
    /// The turn runs on a task of its own, and goes on if the events are dropped, as when a page is reloaded.
    pub fn send(&self, prompt: impl Into<Prompt>) -> Events {
        let (chat, prompt) = (self.clone(), prompt.into());
        let (sender, events) = mpsc::unbounded_channel();
        tokio::spawn(async move { sender.send(chat.run_turn(prompt, &sender).await).ok() });
        Events(events)
    }

    /// All that is saved so far, and then any open question. It ends with [`Event::End`] unless a turn is under way, on any replica.
    /// For a day after a turn has failed, that event has the turn's error.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn history(&self) -> Result<Vec<Event>, Error> {
        let read = async {
            // A turn may end, or begin, while the records are read.
            let was_idle = self.is_idle().await?;
            let records = self.sessions.existing(&self.id).await?;
            let error = last_turn::error(&self.sessions, &self.id).await?;
            let is_over = was_idle && self.is_idle().await?;
            let open = if is_over {
                Vec::new()
            } else {
                questions::open(&self.sessions, &self.id, &records).await?
            };
            let messages = transcript::messages(&entries(records, str::is_empty));
            let end = is_over.then_some(Event::End { error });
            Ok(messages
                .iter()
                .flat_map(event::of_stored)
                .chain(open)
                .chain(end)
                .collect())
        };
        read.await.map_err(Error::Store)
    }

    async fn is_idle(&self) -> io::Result<bool> {
        let holder = |slot| self.sessions.store.get(&self.id, slot);
        Ok(holder(last_turn::UNDER_WAY).await?.is_none() && holder(WRITER).await?.is_none())
    }

    /// Answers an [`Event::Question`], whichever replica asked it. It gives `false` if the question is not open: it was
    /// answered before, its time is up, or its process has ended.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub async fn answer(&self, question_id: &str, answer: Answer) -> Result<bool, Error> {
        questions::answer(&self.sessions, &self.id, question_id, answer)
            .await
            .map_err(Error::Store)
    }
}

/// The events of one turn, as a stream.
#[derive(Debug)]
#[non_exhaustive]
pub struct Events(mpsc::UnboundedReceiver<Event>);

impl Events {
    /// The next event, or `None` after the end.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.recv().await
    }
}

impl Stream for Events {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Event>> {
        self.0.poll_recv(cx)
    }
}

impl fmt::Debug for Chats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chats")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Chat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chat")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}
