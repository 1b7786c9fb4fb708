//! How a handler asks the client.
//!
//! Asking never waits. It gives the answer if the call has one, and otherwise notes the question
//! and gives an error, which ends the handler. The server then gets the answers, and runs the
//! handler again. That is the only way that 2026-07-28 has, so every transport does the same.

use std::future::{Ready, ready};
use std::sync::Arc;

use serde_json::Value;

use super::error::Failure;
use crate::codec::Decoded;
use crate::json::{Document, Node};
use crate::questions::answerer::Answerer;
use crate::questions::capabilities::Capabilities;
use crate::schema::{Level, Repair, Schema};
use crate::{Answer, Context, Limits, Question, QuestionKind, Result, ToolError};

/// The key of a manifest's `confirm`, and the one that scripts an answer to any confirmation.
pub(crate) const CONFIRM: &str = "confirm";

const EMPTY_FORM: &str = r#"{"type":"object","properties":{}}"#;
const CHECKBOX: &str = r#"{"type":"object","properties":{"confirm":{"type":"boolean","title":"Yes, go ahead","default":false}},"required":["confirm"]}"#;

/// A type that can be asked for. The manifest's `questions` implement it.
#[diagnostic::on_unimplemented(note = "list the type under `questions` in the manifest")]
pub trait Form: Sized {
    #[doc(hidden)]
    const FORM: FormSpec<Self>;
}

/// The schema that a client is shown, the one that its answer is checked by, and the decoder.
#[doc(hidden)]
pub struct FormSpec<T>(
    pub &'static str,
    pub &'static Schema,
    pub fn(Node<'_>) -> Decoded<T>,
);

/// A question that has been put. Await it, or in a `blocking` handler call [`Asked::get`].
///
/// Until it has an answer it gives an error, which the handler must return. The handler then
/// runs again from its start. Questions that are put before any of them is awaited share a round.
#[derive(Debug)]
#[must_use = "await it, and return its error with `?`"]
#[non_exhaustive]
pub struct Asked<T>(Result<T>);

impl<T> Asked<T> {
    /// The answer.
    ///
    /// # Errors
    ///
    /// If there is none yet, the client cannot be asked or stayed silent, or its answer is invalid.
    pub fn get(self) -> Result<T> {
        self.0
    }
}

impl<T> IntoFuture for Asked<T> {
    type Output = Result<T>;
    type IntoFuture = Ready<Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        ready(self.0)
    }
}

fn unconfirmed(reason: &str) -> ToolError {
    ToolError(Failure::Unconfirmed(format!(
        "{reason}, so the request was not carried out."
    )))
}

impl Context {
    /// Asks the person for a yes. Anything else is an error, which tells the model what they said.
    ///
    /// Put a value that the model chose in the text with `{:?}`, so that it cannot reword the question.
    pub fn confirm(&self, text: impl AsRef<str>) -> Asked<()> {
        let text = text.as_ref();
        let digest = crate::support::seal::digest(&[text.as_bytes()]);
        Asked(self.confirm_under(&format!("{CONFIRM}-{}", &digest[..8]), text))
    }

    pub(crate) fn confirm_under(&self, key: &str, text: &str) -> Result<()> {
        let has_checkbox = self.links().has_checkbox;
        let question = Question::for_a_person(QuestionKind::Confirmation, key, text, |params| {
            params.json(
                "requestedSchema",
                if has_checkbox { CHECKBOX } else { EMPTY_FORM },
            );
        });
        let is_ticked =
            |content: Node<'_>| Ok(content.get(CONFIRM).and_then(Node::as_bool) == Some(true));
        match self.elicit(question, Capabilities::FORMS, is_ticked)? {
            Answer::Accepted(false) if has_checkbox => {
                Err(unconfirmed("The user did not tick the box"))
            }
            Answer::Accepted(_) => Ok(()),
            Answer::Declined => Err(unconfirmed("The user declined")),
            Answer::Cancelled => Err(unconfirmed("The user cancelled the confirmation")),
        }
    }

    /// Asks the person to fill in a form, and checks what they give. `key` names it within the call.
    ///
    /// The client sees the answer, so a secret needs [`Context::ask_url`].
    pub fn ask<T: Form>(&self, key: &str, message: impl AsRef<str>) -> Asked<Answer<T>> {
        let FormSpec(shown, schema, decode) = T::FORM;
        let question =
            Question::for_a_person(QuestionKind::Form, key, message.as_ref(), |params| {
                params.json("requestedSchema", shown)
            });
        let lists = if shown.contains(r#""type":"array""#) {
            Capabilities::LISTS
        } else {
            0
        };
        Asked(
            self.elicit(question, Capabilities::FORMS | lists, |content| {
                let read = schema.admit(
                    content,
                    Some(Repair {
                        max_depth: Limits::new().nesting,
                        level: Level::Lossless,
                    }),
                    decode,
                );
                read.map_err(|faults| {
                    ToolError::new(format!("The user's answer is invalid:{faults}"))
                })
            }),
        )
    }

    /// Asks the person to open a page, for a secret or a payment. A yes is consent, not completion.
    pub fn ask_url(
        &self,
        key: &str,
        message: impl AsRef<str>,
        url: impl AsRef<str>,
    ) -> Asked<Answer<()>> {
        let question = Question::for_a_person(QuestionKind::Url, key, message.as_ref(), |params| {
            params.string("mode", "url");
            params.string("url", url.as_ref());
        });
        Asked(self.elicit(question, Capabilities::URLS, |_| Ok(())))
    }

    /// Asks the client's model, with the `params` of `sampling/createMessage`. MCP deprecates this.
    pub fn sample(&self, key: &str, params: &Value) -> Asked<Value> {
        let has_tools = params.get("tools").or(params.get("toolChoice")).is_some();
        let tools = if has_tools {
            Capabilities::SAMPLING_WITH_TOOLS
        } else {
            0
        };
        Asked(self.request(QuestionKind::Sampling, key, params.to_string(), tools))
    }

    /// Asks for the URIs of the client's folders. MCP deprecates this.
    pub fn roots(&self, key: &str) -> Asked<Vec<String>> {
        Asked(
            self.request(QuestionKind::Roots, key, "{}".to_owned(), 0)
                .map(|result| {
                    let roots = result["roots"].as_array().into_iter().flatten();
                    roots
                        .filter_map(|root| Some(root["uri"].as_str()?.to_owned()))
                        .collect()
                }),
        )
    }

    /// Whether someone is there to answer a question of this kind.
    pub fn can_ask(&self, kind: QuestionKind) -> bool {
        self.is_able(Capabilities::needed_for(kind)) || !self.links().script.is_empty()
    }

    /// Scripts the answer to the question with this key, for a test. `"confirm"` answers every confirmation.
    #[must_use]
    pub fn with_answer(mut self, key: impl Into<String>, answer: Answer) -> Self {
        self.links_mut().script.push((key.into(), answer));
        self
    }

    /// Lets the host answer questions, in place of the client. An error or a panic counts as no answer.
    #[must_use]
    pub fn on_question<F>(mut self, answer: impl Fn(Question) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Answer>> + Send + 'static,
    {
        let answer = Arc::new(answer);
        self.links_mut().answerer = Some(Answerer(Arc::new(move |question| {
            let answer = Arc::clone(&answer);
            Box::pin(async move {
                let kind = question.kind;
                answer(question)
                    .await
                    .map_err(host_failure)?
                    .to_result(kind)
            })
        })));
        self
    }

    fn is_able(&self, capabilities: u8) -> bool {
        self.capabilities.has(capabilities) || self.links().answerer.is_some()
    }

    fn request(
        &self,
        kind: QuestionKind,
        key: &str,
        params: String,
        also_needs: u8,
    ) -> Result<Value> {
        let question = Question {
            key: key.to_owned(),
            kind,
            message: String::new(),
            params,
            call: None,
        };
        Ok(serde_json::from_str(&self.answer_or_note(
            question,
            Capabilities::needed_for(kind) | also_needs,
        )?)?)
    }

    fn elicit<T>(
        &self,
        question: Question,
        needs: u8,
        read: impl FnOnce(Node<'_>) -> Result<T>,
    ) -> Result<Answer<T>> {
        let json = self.answer_or_note(question, needs)?;
        let parse = |json| {
            Document::parse_own(json).map_err(|error| ToolError::internal(error.to_string()))
        };
        let result = parse(&json)?.within(Limits::new().message_size);
        Ok(match Answer::read(result.root()) {
            Some(Answer::Accepted(Some(content))) => Answer::Accepted(read(content)?),
            Some(Answer::Accepted(None)) => Answer::Accepted(read(parse("{}")?.root())?),
            Some(Answer::Declined) => Answer::Declined,
            _ => Answer::Cancelled,
        })
    }

    /// The client's result, if the call has it. Otherwise the question is left open.
    fn answer_or_note(&self, question: Question, needs: u8) -> Result<String> {
        let is_confirmation = question.kind == QuestionKind::Confirmation;
        let key = if is_confirmation {
            CONFIRM
        } else {
            &question.key
        };
        let scripted = self.links().script.iter().rfind(|entry| entry.0 == key);
        let is_able = self.is_able(needs);
        self.with_dialogue(|dialogue| {
            let known = scripted.map(|entry| entry.1.to_result(question.kind));
            if let Some(result) = known.or_else(|| dialogue.find(&question)) {
                return result.map_err(|reason| unconfirmed(&reason));
            }
            if is_confirmation && !is_able {
                return Err(unconfirmed(
                    "This needs the user's confirmation, and the client cannot be asked",
                ));
            } else if !is_able {
                dialogue.lacking |= needs;
                return Err(unconfirmed(&format!(
                    "This needs an answer to {}, and the client cannot be asked",
                    question.kind.method()
                )));
            }
            dialogue.open.retain(|earlier| earlier.key != question.key);
            dialogue.open.push(question);
            Err(unconfirmed("A question has no answer yet"))
        })
    }
}

fn host_failure(error: ToolError) -> String {
    match error.shown() {
        Some(reason) => reason.trim_end_matches('.').to_owned(),
        None => {
            let id =
                crate::support::log::masked(format_args!("answering a question failed: {error:?}"));
            format!("The user could not be asked, because of an internal error (id {id})")
        }
    }
}
