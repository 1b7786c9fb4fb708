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

type Reply<T> = Result<T, StatusCode>;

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

fn status(error: Error) -> StatusCode {
    if let Error::SessionNotFound(_) = error {
        return StatusCode::NOT_FOUND;
    }
    toolc::__private::log_masked(format_args!("a chat's request failed: {error}"));
    StatusCode::SERVICE_UNAVAILABLE
}

fn caller(request: &Parts) -> Reply<Caller> {
    request
        .extensions
        .get()
        .cloned()
        .ok_or(StatusCode::UNAUTHORIZED)
}

/// The conversation that the path names, if it is the caller's.
struct Opened(Chat);

impl FromRequestParts<Chats> for Opened {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, chats: &Chats) -> Reply<Self> {
        let caller = caller(request)?;
        let steps = RawPathParams::from_request_parts(request, chats)
            .await
            .map_err(|_| StatusCode::NOT_FOUND)?;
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
        return Err(StatusCode::UNPROCESSABLE_ENTITY);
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
    let answer = questions::read_answer(answer).ok_or(StatusCode::UNPROCESSABLE_ENTITY)?;
    let was_open = chat.answer(&asked.question, answer).await.map_err(status)?;
    Ok(if was_open {
        StatusCode::NO_CONTENT
    } else {
        StatusCode::CONFLICT
    })
}

struct Sent(Events);

impl Stream for Sent {
    type Item = Result<sse::Event, axum::Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let next = Pin::new(&mut self.0).poll_next(cx);
        next.map(|event| Some(sse::Event::default().json_data(event?)))
    }
}
