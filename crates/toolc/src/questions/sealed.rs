//! The `requestState` of 2026-07-28: what earlier rounds asked and heard, which the client keeps.
//!
//! The seal covers the caller, the method, the tool and the arguments, so the state opens for no
//! other request. One that involves a confirmation also holds a ticket, which the store lets
//! through only once.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use super::dialogue::{Answered, Dialogue};
use super::question::{Question, QuestionKind};
use super::trust::Trust;
use crate::json::kinds::{NUMBER, OBJECT};
use crate::json::{Document, Node, Object, canonical};
use crate::support::seal::{Keys, digest, now, peek, random_id};

const FORMAT: &str = "1";
/// Clocks of replicas differ, so a ticket is remembered this long past its expiry.
const SKEW: Duration = Duration::from_secs(60);

/// What a state is bound to.
pub(crate) struct Purpose {
    /// The purpose with each number as the client wrote it. Replicas of the older release 1afed82 know only this form.
    as_written: String,
    /// The purpose with each number in one spelling, since a client may repeat `1.0` as `1`.
    by_value: String,
}

impl Purpose {
    pub fn new(caller: Option<&str>, method: &str, name: &str, arguments: &str) -> Self {
        let caller = caller
            .map(|subject| format!("={subject}"))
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
pub(crate) fn fingerprint(value: Node<'_>, spell_number: Spell) -> String {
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

/// Why a state cannot be used.
pub(crate) enum Unusable {
    /// The state is for another request, is from another server, or has been changed.
    Foreign,
    Expired,
}

impl Trust {
    /// The `requestState` for a round that ends with `open`.
    pub async fn seal(
        &self,
        purpose: &Purpose,
        dialogue: &Dialogue,
        open: &[Question],
        lifetime: Duration,
    ) -> io::Result<String> {
        let no_randomness = || io::Error::other("the system gives no random bytes");
        let confirms = |question: &Question| question.kind == QuestionKind::Confirmation;
        let mut ticket = None;
        if dialogue.is_single_use || open.iter().any(confirms) {
            let ticket = ticket.insert(random_id().ok_or_else(no_randomness)?);
            self.store.0.issue(ticket, lifetime).await?;
        }
        let state = write_state(dialogue, open, ticket.as_deref(), lifetime);
        purpose.seal(self.keys(), state).ok_or_else(no_randomness)
    }

    /// The dialogue so far, with the `responses` to its open questions, and its ticket if it has one.
    pub fn open(
        &self,
        purpose: &Purpose,
        sealed: &str,
        responses: Option<Node<'_>>,
    ) -> Result<(Dialogue, Option<String>), Unusable> {
        let text = purpose.open(self.keys(), sealed).ok_or(Unusable::Foreign)?;
        let state = Document::parse_own(&text).map_err(|_| Unusable::Foreign)?;
        let state = state.root();
        state
            .get("format")
            .filter(|format| format.raw() == FORMAT)
            .ok_or(Unusable::Foreign)?;
        let time = |key| Some(Duration::from_millis(state.get(key)?.raw().parse().ok()?));
        let text_of = |node: Node<'_>, key| Some(node.get(key)?.as_str()?.into_owned());
        let ticket = text_of(state, "ticket");
        let is_known = |issued| ticket.is_none() || self.store.0.knows_tickets_of(issued);
        if time("expiresMs").is_none_or(|expiry| expiry <= now())
            || !time("issuedMs").is_some_and(is_known)
        {
            return Err(Unusable::Expired);
        }
        let mut dialogue = Dialogue {
            is_single_use: ticket.is_some(),
            rounds: state
                .get("rounds")
                .and_then(|rounds| rounds.raw().parse().ok())
                .unwrap_or_default(),
            ..Dialogue::default()
        };
        for entry in state.get("questions").into_iter().flat_map(Node::items) {
            let key = text_of(entry, "key").unwrap_or_default();
            let earlier = entry.get("result").map(|result| result.raw().to_owned());
            if let Some(result) = earlier.or_else(|| Some(responses?.get(&key)?.raw().to_owned())) {
                dialogue.add(Answered {
                    key,
                    question: text_of(entry, "digest"),
                    result: Ok(result),
                });
            }
        }
        Ok((dialogue, ticket))
    }

    /// Says whether this is the ticket's first use. `lifetime` is that of its state.
    pub async fn redeem(&self, ticket: &str, lifetime: Duration) -> io::Result<bool> {
        self.store.0.redeem(ticket, lifetime + SKEW).await
    }
}

fn write_state(
    dialogue: &Dialogue,
    open: &[Question],
    ticket: Option<&str>,
    lifetime: Duration,
) -> String {
    let is_open = |key: &String| open.iter().any(|question| question.key == *key);
    let answered = dialogue
        .answers
        .iter()
        .filter(|answered| !is_open(&answered.key));
    let answered = answered.map(|answered| {
        (
            &answered.key,
            answered.question.clone(),
            answered.result.as_deref().ok(),
        )
    });
    let open = open
        .iter()
        .map(|question| (&question.key, Some(question.digest()), None));
    Object::text(|state| {
        state.json("format", FORMAT);
        state.integer("issuedMs", now().as_millis());
        state.integer("expiresMs", (now() + lifetime).as_millis());
        state.optional("ticket", ticket);
        state.integer("rounds", dialogue.rounds + 1);
        state.array(
            "questions",
            answered.chain(open),
            |out, (key, digest, result)| {
                Object::write(out, |entry| {
                    entry.string("key", key);
                    entry.optional("digest", digest.as_deref());
                    if let Some(result) = result {
                        entry.json("result", result);
                    }
                });
            },
        );
    })
}
