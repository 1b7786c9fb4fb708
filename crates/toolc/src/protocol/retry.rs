//! Questions under 2026-07-28: a call ends with them, and the client repeats it with the answers.

use super::error::RpcError;
use super::jsonrpc::Request;
use super::responder::Responder;
use crate::json::Node;
use crate::json::kinds::OBJECT;
use crate::questions::dialogue::Answered;
use crate::questions::sealed::{Purpose, Unusable};
use crate::server::call::ActiveCall;
use crate::{Outcome, Question, Status};

/// The most answers that are taken from a request with no `requestState`.
const MOST_UNASKED: usize = 64;

pub(super) fn is_retry(request: &Request<'_>) -> bool {
    request
        .param("requestState")
        .or(request.param("inputResponses"))
        .is_some()
}

fn purpose(method: &str, call: &ActiveCall<'_>) -> Purpose {
    let caller = call.cx.caller().map(|caller| caller.subject());
    match call.bound_values() {
        // A yes for one tenant must not count for another, though the person is the same.
        Some(Ok(values)) => Purpose::new(
            caller,
            method,
            &format!("{values}{}", call.name()),
            call.arguments(),
        ),
        _ => Purpose::new(caller, method, call.name(), call.arguments()),
    }
}

/// Gives the call the answers of a retry. They may be used only once the ticket, if there is one, is redeemed.
pub(super) fn resume(
    method: &str,
    call: &ActiveCall<'_>,
    request: &Request<'_>,
) -> Result<Option<String>, RpcError> {
    let responses = request.param("inputResponses");
    if responses.is_some_and(|responses| !responses.is(OBJECT)) {
        return Err(RpcError::invalid_params("inputResponses must be an object"));
    }
    let Some(sealed) = request.param("requestState") else {
        let unasked = responses
            .into_iter()
            .flat_map(Node::members)
            .take(MOST_UNASKED);
        let answers = unasked.map(|(key, result)| Answered {
            key: key.text().into_owned(),
            question: None,
            result: Ok(result.raw().to_owned()),
        });
        call.cx
            .with_dialogue(|dialogue| dialogue.answers.extend(answers));
        return Ok(None);
    };
    let sealed = sealed.as_str().unwrap_or_default();
    let opened = call
        .server()
        .trust()
        .open(&purpose(method, call), &sealed, responses);
    let (earlier, ticket) = opened.map_err(|unusable| {
        RpcError::invalid_params(match unusable {
            Unusable::Foreign => "requestState is not one that this server gave for this request",
            Unusable::Expired => "requestState has expired; send the request anew",
        })
    })?;
    call.cx.with_dialogue(|dialogue| *dialogue = earlier);
    Ok(ticket)
}

/// Redeems a ticket. Gives `None` if the call may go on, a refusal if the store is down,
/// and an error if the ticket was used before.
pub(super) async fn refusal_of(
    call: &ActiveCall<'_>,
    ticket: &str,
) -> Result<Option<Outcome>, RpcError> {
    let server = call.server();
    match server
        .trust()
        .redeem(ticket, server.get_limits().answer_timeout)
        .await
    {
        Ok(true) => Ok(None),
        Ok(false) => Err(RpcError::invalid_params(
            "requestState has been used, or the store has lost it. This request was not carried out, though an earlier one with that state may have been; check, and send the request anew",
        )),
        Err(error) => Ok(Some(store_is_down(&error))),
    }
}

/// The reply that ends a call with its questions, and with the state to repeat it with.
pub(super) async fn input_required(
    responder: Responder<'_>,
    method: &str,
    call: &ActiveCall<'_>,
    questions: &[Question],
) -> Result<String, Outcome> {
    let server = call.server();
    let mut dialogue = call.cx.with_dialogue(std::mem::take);
    // A retry is not counted against a rate, so a client must not be able to repeat one.
    dialogue.is_single_use |= call.is_rated();
    let lifetime = server.get_limits().answer_timeout;
    let state = server
        .trust()
        .seal(&purpose(method, call), &dialogue, questions, lifetime)
        .await;
    let state = state.map_err(|error| store_is_down(&error))?;
    let mut reply = String::new();
    responder.write_as("input_required", &mut reply, |result| {
        result.object("inputRequests", |requests| {
            for question in questions {
                requests.named(&question.key, &question.to_request());
            }
        });
        result.string("requestState", &state);
    });
    Ok(reply)
}

fn store_is_down(error: &std::io::Error) -> Outcome {
    let id = crate::support::log::masked(format_args!("the store failed: {error}"));
    let message = format!(
        "Confirmations cannot be recorded now (id {id}), so this request was not carried out. Shortly, make the call anew without any answer, to be asked again."
    );
    Outcome::new(Status::Unconfirmed, message).with_error_id(Some(id))
}
