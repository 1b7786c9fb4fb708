//! A question for the client, and its answer.

use std::sync::Arc;

use serde_json::Value;

use crate::json::{Node, Object};

/// What a question asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QuestionKind {
    /// A yes or a no.
    Confirmation,
    /// The fields of [`Question::schema`].
    Form,
    /// Consent to open [`Question::url`].
    Url,
    /// A message from the client's model.
    Sampling,
    /// The client's folders.
    Roots,
}

impl QuestionKind {
    pub(crate) fn is_for_a_person(self) -> bool {
        matches!(self, Self::Confirmation | Self::Form | Self::Url)
    }

    pub(crate) fn method(self) -> &'static str {
        match self {
            Self::Confirmation | Self::Form | Self::Url => "elicitation/create",
            Self::Sampling => "sampling/createMessage",
            Self::Roots => "roots/list",
        }
    }
}

/// A question, as a host that answers them gets it. See [`Context::on_question`](crate::Context::on_question).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Question {
    pub(crate) key: String,
    pub(crate) kind: QuestionKind,
    pub(crate) message: String,
    /// The `params` of MCP's request, as JSON text.
    pub(crate) params: String,
    /// The call that asks. It is set when the question is put to the host.
    pub(crate) call: Option<Arc<AskingCall>>,
}

/// The call that a question belongs to.
#[derive(Debug, PartialEq)]
pub(crate) struct AskingCall {
    pub name: &'static str,
    /// JSON text, after any repair.
    pub arguments: String,
    /// The values of its bound fields.
    pub bound: Option<String>,
    pub id: Option<String>,
}

impl Question {
    pub(crate) fn for_a_person(
        kind: QuestionKind,
        key: &str,
        message: &str,
        more: impl FnOnce(&mut Object<'_>),
    ) -> Self {
        let params = Object::text(|params| {
            params.string("message", message);
            more(params);
        });
        Self {
            key: key.to_owned(),
            kind,
            message: message.to_owned(),
            params,
            call: None,
        }
    }

    /// What it asks for.
    pub fn kind(&self) -> QuestionKind {
        self.kind
    }

    /// The key that the handler asked under.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The name of the tool that asks, or of the resource or prompt.
    pub fn tool(&self) -> &str {
        self.call.as_ref().map_or("", |call| call.name)
    }

    /// The arguments of the call that asks, after any repair and without its bound fields. [`Question::parse`] gives them typed.
    pub fn arguments(&self) -> Value {
        let arguments = self
            .call
            .as_ref()
            .and_then(|call| serde_json::from_str(&call.arguments).ok());
        arguments.unwrap_or_default()
    }

    /// The id of the model's call, where Claude Code is the client.
    pub fn call_id(&self) -> Option<&str> {
        self.call.as_ref()?.id.as_deref()
    }

    /// What to show the person.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The flat JSON Schema of a form.
    pub fn schema(&self) -> Option<Value> {
        self.params().get_mut("requestedSchema").map(Value::take)
    }

    /// The address to open.
    pub fn url(&self) -> Option<String> {
        Some(self.params().get("url")?.as_str()?.to_owned())
    }

    /// The whole question, as the `params` of MCP's request.
    pub fn params(&self) -> Value {
        serde_json::from_str(&self.params).unwrap_or_default()
    }

    /// As one of the `inputRequests` of a result or a task.
    pub(crate) fn to_request(&self) -> String {
        Object::text(|request| {
            request.string("method", self.kind.method());
            request.json("params", &self.params);
        })
    }

    /// A digest of the question, so that an answer counts only for the very question that it was given to.
    pub(crate) fn digest(&self) -> String {
        crate::support::seal::digest(&[&[self.kind as u8], self.params.as_bytes()])
    }
}

/// What a person said.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer<T = Value> {
    /// Yes, with the form's fields if there is a form.
    Accepted(T),
    /// No.
    Declined,
    /// They dismissed the question.
    Cancelled,
}

impl<T> Answer<T> {
    /// What was accepted, if anything was.
    pub fn accepted(self) -> Option<T> {
        match self {
            Self::Accepted(value) => Some(value),
            Self::Declined | Self::Cancelled => None,
        }
    }
}

impl Answer {
    /// A yes to a confirmation or a URL.
    pub fn yes() -> Self {
        Self::Accepted(Value::Null)
    }

    /// The result that an MCP client would send, or why there is none.
    pub(crate) fn to_result(&self, kind: QuestionKind) -> Result<String, String> {
        let (action, content) = match self {
            Self::Accepted(result) if !kind.is_for_a_person() => return Ok(result.to_string()),
            _ if !kind.is_for_a_person() => return Err("The client declined".to_owned()),
            // The host is trusted, so its plain yes also ticks the confirmation's checkbox, if there is one.
            Self::Accepted(Value::Null) if kind == QuestionKind::Confirmation => {
                return Ok(r#"{"action":"accept","content":{"confirm":true}}"#.to_owned());
            }
            Self::Accepted(content) => ("accept", Some(content)),
            Self::Declined => ("decline", None),
            Self::Cancelled => ("cancel", None),
        };
        Ok(Object::text(|result| {
            result.string("action", action);
            if let Some(content) = content {
                result.json("content", &content.to_string());
            }
        }))
    }
}

impl<'a> Answer<Option<Node<'a>>> {
    /// Reads the result of `elicitation/create`.
    pub(crate) fn read(result: Node<'a>) -> Option<Self> {
        match &*result.get("action")?.as_str()? {
            "accept" => Some(Self::Accepted(
                result
                    .get("content")
                    .filter(|content| !content.is(crate::json::kinds::NULL)),
            )),
            "decline" => Some(Self::Declined),
            "cancel" => Some(Self::Cancelled),
            _ => None,
        }
    }
}
