//! Questions under 2026-07-28: a call ends with them, and the client repeats it with the answers.
//!
//! What earlier rounds asked and heard travels in a sealed `requestState`. The seal covers the
//! caller, the method, the tool and the arguments, so the state opens for no other request. One
//! that involves a confirmation also holds a ticket, which the store lets through only once.

use std::collections::BTreeSet;
use std::time::Duration;

use super::error::RpcError;
use super::jsonrpc::Request;
use crate::handler::ask::dialogue::{Answered, Dialogue};
use crate::json::kinds::{NUMBER, OBJECT, STRING};
use crate::json::{Document, Node, Object, canonical};
use crate::support::seal::{Keys, digest, now, peek, random_id};
use crate::{Context, Outcome, Question, QuestionKind, Server, Status};

const FORMAT: &str = "1";
/// Clocks of replicas differ, so a ticket is remembered this long past its expiry.
const SKEW: Duration = Duration::from_secs(60);

/// What a state is bound to.
pub(super) struct Purpose {
    /// With each number as the client wrote it. Replicas of 1afed82 know only this.
    as_written: String,
    /// With each number in one spelling, since a client may repeat `1.0` as `1`.
    by_value: String,
}

impl Purpose {
    pub fn new(method: &str, name: &str, arguments: &str, cx: &Context) -> Self {
        let caller = cx
            .caller()
            .map(|caller| format!("={}", caller.subject()))
            .unwrap_or_default();
        let arguments = Document::parse_own(arguments).ok();
        let with = |spell: Spell| {
            let arguments = arguments
                .as_ref()
                .map(|arguments| fingerprint(arguments.root(), spell));
            digest(
                &[
                    "state",
                    &caller,
                    method,
                    name,
                    &arguments.unwrap_or_default(),
                ]
                .map(str::as_bytes),
            )
        };
        Self {
            as_written: with(str::to_owned),
            by_value: with(canonical),
        }
    }

    /// Where the two purposes differ, the state holds a copy of itself that is sealed by value.
    fn seal(&self, keys: &Keys, mut state: String) -> Option<String> {
        if self.by_value != self.as_written {
            let copy = keys.seal(&self.by_value, &state)?;
            Object::extend(&mut state, |more| more.string("byValue", &copy));
        }
        keys.seal(&self.as_written, &state)
    }

    fn open(&self, keys: &Keys, sealed: &str) -> Option<String> {
        let copy = || {
            let unchecked = peek(sealed)?;
            let copy = Document::parse_own(&unchecked)
                .ok()?
                .root()
                .get("byValue")?
                .as_str()?
                .into_owned();
            keys.open(&self.by_value, &copy)
        };
        keys.open(&self.as_written, sealed)
            .or_else(|| keys.open(&self.by_value, sealed))
            .or_else(copy)
    }
}

type Spell = fn(&str) -> String;

/// The same text for the same value, however a client spaces, escapes or orders it.
fn fingerprint(value: Node<'_>, spell_number: Spell) -> String {
    let fingerprint = |value| fingerprint(value, spell_number);
    if value.is(NUMBER) {
        return spell_number(value.raw());
    } else if !value.is_container() {
        return value
            .as_str()
            .map_or_else(|| value.raw().to_owned(), |text| crate::json::quoted(&text));
    }
    let mut whole = String::from(&value.raw()[..1]);
    if value.is(OBJECT) {
        let mut members = BTreeSet::new();
        for (key, value) in value.members() {
            members.insert(fingerprint(key) + &fingerprint(value));
        }
        whole.extend(members.iter().flat_map(|member| [member.as_str(), ","]));
    } else {
        whole.extend(value.items().map(|item| fingerprint(item) + ","));
    }
    whole + "]"
}

pub(super) fn is_retry(request: &Request<'_>) -> bool {
    request
        .param("requestState")
        .or(request.param("inputResponses"))
        .is_some()
}

/// Puts a retry's answers in `cx`, and gives the ticket that must be redeemed before they are used.
pub(super) fn resume(
    server: &Server,
    request: &Request<'_>,
    purpose: &Purpose,
    cx: &Context,
) -> Result<Option<String>, RpcError> {
    let responses = request.param("inputResponses");
    if responses.is_some_and(|responses| !responses.is(OBJECT)) {
        return Err(RpcError::invalid_params("inputResponses must be an object"));
    }
    let response = |key: &str| responses?.get(key).map(|result| result.raw().to_owned());
    let Some(sealed) = request.param("requestState") else {
        const MOST_UNASKED: usize = 64;
        let unasked = responses
            .into_iter()
            .flat_map(Node::members)
            .take(MOST_UNASKED);
        let records = unasked.map(|(key, result)| Answered {
            key: key.text().into_owned(),
            question: None,
            result: Ok(result.raw().to_owned()),
        });
        cx.with_dialogue(|dialogue| dialogue.records.extend(records));
        return Ok(None);
    };
    let invalid = || {
        RpcError::invalid_params("requestState is not one that this server gave for this request")
    };
    let text = sealed
        .is(STRING)
        .then(|| purpose.open(server.state().keys(), &sealed.text()));
    let text = text.flatten().ok_or_else(invalid)?;
    let state = Document::parse_own(&text).map_err(|_| invalid())?;
    let state = state.root();
    state
        .get("format")
        .filter(|format| format.raw() == FORMAT)
        .ok_or_else(invalid)?;
    let time = |key| Some(Duration::from_millis(state.get(key)?.raw().parse().ok()?));
    let text_of = |node: Node<'_>, key| Some(node.get(key)?.as_str()?.into_owned());
    let ticket = text_of(state, "ticket");
    let is_known = |issued| ticket.is_none() || server.state().store.0.knows_tickets_of(issued);
    if time("expiresMs").is_none_or(|expiry| expiry <= now())
        || !time("issuedMs").is_some_and(is_known)
    {
        return Err(RpcError::invalid_params(
            "requestState has expired; send the request anew",
        ));
    }
    cx.with_dialogue(|dialogue| {
        dialogue.has_confirmation = ticket.is_some();
        for entry in state.get("questions").into_iter().flat_map(Node::items) {
            let key = text_of(entry, "key").unwrap_or_default();
            let earlier = entry.get("result").map(|result| result.raw().to_owned());
            if let Some(result) = earlier.or_else(|| response(&key)) {
                dialogue.record(Answered {
                    key,
                    question: text_of(entry, "digest"),
                    result: Ok(result),
                });
            }
        }
    });
    Ok(ticket)
}

/// Uses a ticket up. The outcome is for a call that may not go on because the store is down.
pub(super) async fn redeem(server: &Server, ticket: &str) -> Result<Option<Outcome>, RpcError> {
    let lifetime = server.get_limits().answer_timeout + SKEW;
    match server.state().store.0.redeem(ticket, lifetime).await {
        Ok(true) => Ok(None),
        Ok(false) => Err(RpcError::invalid_params(
            "requestState has been used, or the store has lost it. This request was not carried out, though an earlier one with that state may have been; check, and send the request anew",
        )),
        Err(error) => Ok(Some(store_is_down(&error))),
    }
}

fn store_is_down(error: &std::io::Error) -> Outcome {
    let id = crate::support::log::masked(format_args!("the store failed: {error}"));
    let message = format!(
        "Confirmations cannot be recorded now (id {id}), so this request was not carried out. Shortly, make the call anew without any answer, to be asked again."
    );
    Outcome::new(Status::Unconfirmed, message)
}

/// The open questions of a call, and the state to repeat it with.
pub(super) struct InputRequired {
    questions: Vec<Question>,
    state: String,
}

impl InputRequired {
    pub async fn new(server: &Server, purpose: &Purpose, cx: &Context) -> Result<Self, Outcome> {
        let no_randomness =
            || store_is_down(&std::io::Error::other("the system gives no random bytes"));
        let lifetime = server.get_limits().answer_timeout;
        let dialogue = cx.with_dialogue(std::mem::take);
        let confirms = |question: &Question| question.kind == QuestionKind::Confirmation;
        let mut ticket = None;
        if dialogue.has_confirmation || dialogue.open.iter().any(confirms) {
            let ticket = ticket.insert(random_id().ok_or_else(no_randomness)?);
            server
                .state()
                .store
                .0
                .issue(ticket, lifetime)
                .await
                .map_err(|error| store_is_down(&error))?;
        }
        let state = write_state(&dialogue, ticket.as_deref(), lifetime);
        let state = purpose
            .seal(server.state().keys(), state)
            .ok_or_else(no_randomness)?;
        Ok(Self {
            questions: dialogue.open,
            state,
        })
    }

    pub fn write(&self, result: &mut Object<'_>) {
        result.object("inputRequests", |requests| {
            for question in &self.questions {
                requests.named(&question.key, &write_request(question));
            }
        });
        result.string("requestState", &self.state);
    }
}

pub(super) fn write_request(question: &Question) -> String {
    Object::text(|request| {
        request.string("method", question.kind.method());
        request.json("params", &question.params);
    })
}

fn write_state(dialogue: &Dialogue, ticket: Option<&str>, lifetime: Duration) -> String {
    let answered = dialogue.records.iter().map(|record| {
        (
            &record.key,
            record.question.clone(),
            record.result.as_deref().ok(),
        )
    });
    let is_open = |key: &String| dialogue.open.iter().any(|question| question.key == *key);
    let open = dialogue
        .open
        .iter()
        .map(|question| (&question.key, Some(question.digest()), None));
    Object::text(|state| {
        state.json("format", FORMAT);
        state.integer("issuedMs", now().as_millis());
        state.integer("expiresMs", (now() + lifetime).as_millis());
        state.optional("ticket", ticket);
        let entries = answered.filter(|(key, ..)| !is_open(key)).chain(open);
        state.array("questions", entries, |out, (key, digest, result)| {
            Object::write(out, |entry| {
                entry.string("key", key);
                entry.optional("digest", digest.as_deref());
                if let Some(result) = result {
                    entry.json("result", result);
                }
            });
        });
    })
}
