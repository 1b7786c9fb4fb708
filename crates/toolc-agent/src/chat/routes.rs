//! The routes that a page needs, for axum.

use std::pin::Pin;
use std::task::{Context, Poll};

use axum::extract::{FromRequestParts, Path, RawPathParams, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_core::Stream;
use serde::Deserialize;
use serde_json::{Value, json};
use toolc::Caller;

use super::event::Event;
use super::{Chat, Chats, Events, questions};
use crate::Error;

/// A status, and a sentence that says why.
type Refusal = (StatusCode, &'static str);
type Reply<T> = Result<T, Refusal>;

const NOT_FOUND: Refusal = (StatusCode::NOT_FOUND, "There is no such conversation.");

impl Chats {
    /// Routes to nest in your own router. Your middleware signs the user in, and puts a [`Caller`] in the request's extensions.
    ///
    /// | Route | Takes | Gives |
    /// | --- | --- | --- |
    /// | `POST /` | | `{"id": …}` of a new conversation |
    /// | `GET /{id}` | | Its [history](Chat::history) |
    /// | `POST /{id}` | `{"text": …}` | The turn's events, as server-sent events |
    /// | `POST /{id}/answers/{question}` | `{"action": "accept"}`, `decline` or `cancel`, and a form's `content` | 204, or 409 if the question is not open |
    ///
    /// With no caller the status is 401, for someone else's conversation 404, and if the store fails 503.
    pub fn router<S>(self) -> Router<S> {
        Router::new()
            .route("/", post(create))
            .route("/{chat}", get(history).post(send))
            .route("/{chat}/answers/{question}", post(answer))
            .with_state(self)
    }
}

fn status(error: Error) -> Refusal {
    if let Error::SessionNotFound(_) = error {
        return NOT_FOUND;
    }
    toolc::__private::log_masked(format_args!("a chat's request failed: {error}"));
    (
        StatusCode::SERVICE_UNAVAILABLE,
        "Conversations cannot be reached. Try again shortly.",
    )
}

fn caller(request: &Parts) -> Reply<Caller> {
    request
        .extensions
        .get()
        .cloned()
        .ok_or((StatusCode::UNAUTHORIZED, "No one is signed in."))
}

/// The conversation that the path names, if it is the caller's.
struct Opened(Chat);

impl FromRequestParts<Chats> for Opened {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, chats: &Chats) -> Reply<Self> {
        let caller = caller(request)?;
        let steps = RawPathParams::from_request_parts(request, chats)
            .await
            .map_err(|_| NOT_FOUND)?;
        let id = steps
            .iter()
            .find(|(name, _)| *name == "chat")
            .map_or("", |(_, id)| id);
        chats.open(caller, id).await.map(Self).map_err(status)
    }
}

async fn create(State(chats): State<Chats>, request: Parts) -> Reply<Json<Value>> {
    let chat = chats.create(caller(&request)?).await.map_err(status)?;
    Ok(Json(json!({"id": chat.id()})))
}

async fn history(Opened(chat): Opened) -> Reply<Json<Vec<Event>>> {
    chat.history().await.map(Json).map_err(status)
}

#[derive(Deserialize)]
struct Said {
    text: String,
}

async fn send(Opened(chat): Opened, Json(said): Json<Said>) -> Reply<impl IntoResponse> {
    if said.text.trim().is_empty() {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, "`text` is blank."));
    }
    // A proxy would end a stream that is silent for as long as a question may wait.
    Ok(Sse::new(Sent(chat.send(said.text))).keep_alive(KeepAlive::default()))
}

#[derive(Deserialize)]
struct Asked {
    question: String,
}

async fn answer(
    Opened(chat): Opened,
    Path(asked): Path<Asked>,
    Json(answer): Json<Value>,
) -> Reply<StatusCode> {
    let answer = questions::read_answer(answer).ok_or((
        StatusCode::UNPROCESSABLE_ENTITY,
        "`action` is accept, decline or cancel.",
    ))?;
    let was_open = chat.answer(&asked.question, answer).await.map_err(status)?;
    was_open
        .then_some(StatusCode::NO_CONTENT)
        .ok_or((StatusCode::CONFLICT, "The question is no longer open."))
}

struct Sent(Events);

impl Stream for Sent {
    type Item = Result<sse::Event, axum::Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let next = Pin::new(&mut self.0).poll_next(cx);
        next.map(|event| Some(sse::Event::default().json_data(event?)))
    }
}
